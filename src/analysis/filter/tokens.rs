//! Splits a filter into its words, brackets and comparisons.

use super::Fault;
use crate::trace::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Open,
    Close,
    And,
    Or,
    Not,
    /// A word alone, such as `wrong`.
    Flag(String),
    /// `field`, then one of `: = != < <= > >=`, then a value. Quoted text alone is `text:` that text.
    Test {
        field: String,
        operator: String,
        value: String,
    },
}

const OPERATOR_MARKS: [char; 5] = [':', '=', '<', '>', '!'];

pub fn tokens(filter: &str) -> Result<Vec<(Token, Span)>, Fault> {
    let mut reader = Reader { chars: filter.chars().collect(), at: 0 };
    let mut tokens = Vec::new();
    loop {
        reader.take_while(char::is_whitespace);
        let start = reader.at;
        let Some(token) = reader.token()? else { return Ok(tokens) };
        tokens.push((token, Span::new(start, reader.at)));
    }
}

struct Reader {
    chars: Vec<char>,
    at: usize,
}

impl Reader {
    fn token(&mut self) -> Result<Option<Token>, Fault> {
        let mark = match self.chars.get(self.at) {
            None => return Ok(None),
            Some('(') => Token::Open,
            Some(')') => Token::Close,
            Some('-' | '!') => Token::Not,
            Some(&c) if is_quote(c) => {
                let (field, operator) = ("text".to_owned(), ":".to_owned());
                return Ok(Some(Token::Test { field, operator, value: self.value()? }));
            }
            Some(_) => return self.term().map(Some),
        };
        self.at += 1;
        Ok(Some(mark))
    }

    fn term(&mut self) -> Result<Token, Fault> {
        let start = self.at;
        let word = self.take_while(|c| !ends_word(c) && !OPERATOR_MARKS.contains(&c)).to_lowercase();
        let end = self.at;
        self.take_while(char::is_whitespace);
        let operator = self.take_while(|c| OPERATOR_MARKS.contains(&c));
        // A lone "!" belongs to the next word.
        if operator.is_empty() || (operator == "!" && !word.is_empty()) {
            self.at = end;
            return Ok(match word.as_str() {
                "and" | "&" | "&&" => Token::And,
                "or" | "|" | "||" => Token::Or,
                "not" => Token::Not,
                _ => Token::Flag(word),
            });
        }
        if word.is_empty() {
            return Err(Fault::new(
                Span::new(start, self.at),
                format!("put a field before “{operator}”, as in hops>1"),
            ));
        }
        self.take_while(char::is_whitespace);
        Ok(Token::Test { field: word, operator, value: self.value()? })
    }

    fn value(&mut self) -> Result<String, Fault> {
        let start = self.at;
        if !self.chars.get(start).copied().is_some_and(is_quote) {
            return Ok(self.take_while(|c| !ends_word(c)));
        }
        self.at += 1;
        let value = self.take_while(|c| !is_quote(c));
        if self.at == self.chars.len() {
            return Err(Fault::new(Span::new(start, self.at), "this quote is not closed"));
        }
        self.at += 1;
        Ok(value)
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> String {
        let taken: String = self.chars[self.at..].iter().take_while(|c| belongs(**c)).collect();
        self.at += taken.chars().count();
        taken
    }
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”')
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || c == '(' || c == ')'
}
