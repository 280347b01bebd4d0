//! Splits text into the words that the parser expects, and joins its answers into a tree.

use unicode_segmentation::UnicodeSegmentation;

use super::titles::{label_length, titles};
use crate::trace::{Span, Tree, Word};

/// The parser has not met titles like "How to Train Your Dragon", so it gets a plain name in their place.
const PLAIN_NAME: &str = "Jordan";
const NEGATIONS: [&str; 10] =
    ["not", "never", "no", "cannot", "nothing", "none", "nobody", "nowhere", "neither", "nor"];
const CLITICS: [&str; 7] = ["n't", "'s", "'re", "'ve", "'ll", "'d", "'m"];

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub span: Span,
    /// What the parser reads. `None` for a remark in brackets, which stays out of the parse.
    pub form: Option<String>,
    is_name: bool,
}

/// `word` is in lower case.
pub fn is_negation(word: &str) -> bool {
    NEGATIONS.contains(&word) || word.ends_with("n't") || word.ends_with("n’t")
}

/// Each of `names` stays one word, as does what is spelled as a title. A label that opens the text is left out.
pub fn split_words(text: &str, names: &[Span]) -> Vec<Token> {
    let chars: Vec<char> = text.chars().collect();
    let is_unknown = |title: &Span| names.iter().all(|name| !name.overlaps(*title) || title.contains(*name));
    let names: Vec<_> = titles(text).into_iter().filter(is_unknown).chain(names.iter().copied()).collect();
    let (mut tokens, start): (Vec<Token>, _) = (Vec::new(), label_length(text));
    let mut end = 0;
    for piece in text.split_word_bounds() {
        let span = Span::new(end, end + piece.chars().count());
        end = span.end;
        if piece.trim().is_empty() || end <= start || tokens.last().is_some_and(|last| last.span.end >= span.end) {
            continue;
        }
        let form = piece.replace('’', "'");
        let word = |span, form: &str| Token { span, form: Some(form.to_owned()), is_name: false };
        let clitic =
            CLITICS.iter().find(|clitic| form.len() > clitic.len() && form.to_ascii_lowercase().ends_with(*clitic));
        let (stem, ending) = form.split_at(form.len() - clitic.map_or(0, |clitic| clitic.len()));
        let stem_span = Span::new(span.start, span.end - ending.len());

        if let Some(name) = names.iter().find(|name| name.start == span.start && name.end >= stem_span.end) {
            let form = if *name == stem_span { stem } else { PLAIN_NAME };
            tokens.push(Token { is_name: true, ..word(with_closing_bracket(&chars, *name), form) });
        } else if let Some(close) = closing_bracket(&chars, span.start).filter(|_| !tokens.is_empty()) {
            tokens.push(Token { span: Span::new(span.start, close + 1), form: None, is_name: false });
        } else if let Some(last) =
            tokens.last_mut().filter(|last| piece == "." && span.end < chars.len() && is_initial(last, span))
        {
            last.span.end = span.end;
        } else if tokens.last().is_none_or(|last| last.span.end <= span.start) {
            tokens.push(word(stem_span, stem));
        }
        if !ending.is_empty() && tokens.last().is_some_and(|last| last.span.end <= stem_span.end) {
            tokens.push(word(Span::new(stem_span.end, span.end), ending));
        }
    }
    tokens
}

/// "J." and "U.S." keep their stop.
fn is_initial(token: &Token, stop: Span) -> bool {
    let last_part = token.form.as_deref().and_then(|form| form.rsplit('.').next()).unwrap_or_default();
    token.span.end == stop.start && last_part.chars().count() == 1 && last_part.starts_with(char::is_uppercase)
}

fn closing_bracket(chars: &[char], open: usize) -> Option<usize> {
    let mut depth = 0;
    let closes = |&at: &usize| {
        depth += i32::from(matches!(chars[at], '(' | '[')) - i32::from(matches!(chars[at], ')' | ']'));
        depth == 0
    };
    matches!(chars[open], '(' | '[').then(|| (open..chars.len()).find(closes))?
}

/// A match of the title "Roar (song)" ends at its last letter.
fn with_closing_bracket(chars: &[char], name: Span) -> Span {
    let close = (name.start..name.end).filter_map(|open| closing_bracket(chars, open)).max();
    Span::new(name.start, close.map_or(name.end, |close| name.end.max(close + 1)))
}

/// `parsed` has the tag, head and relation of each token that has a form, and heads count only those.
pub fn assemble(
    text: &str,
    tokens: &[Token],
    parsed: impl IntoIterator<Item = (String, Option<usize>, String)>,
) -> Tree {
    let chars: Vec<char> = text.chars().collect();
    let positions: Vec<_> = (0..tokens.len()).filter(|&at| tokens[at].form.is_some()).collect();
    let mut parsed = parsed.into_iter();
    let word = |(at, token): (usize, &Token)| {
        let (tag, head, relation) = match token.form.as_ref().and_then(|_| parsed.next()) {
            Some((tag, head, relation)) => {
                (if token.is_name { "PROPN".to_owned() } else { tag }, head.map(|head| positions[head]), relation)
            }
            None => ("X".to_owned(), Some(at - 1), REMARK.to_owned()),
        };
        Word { text: chars[token.span.start..token.span.end].iter().collect(), span: token.span, tag, head, relation }
    };
    tokens.iter().enumerate().map(word).collect()
}

/// The relation of a bracket to the word before it.
pub const REMARK: &str = "parataxis:insert";
