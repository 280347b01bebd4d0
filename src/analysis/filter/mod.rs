//! The filter language: `wrong gold:refutes conf>0.9 (negation or number) not "born in"`.

mod terms;
mod tokens;

use std::{fmt, iter::Peekable, vec::IntoIter};

use anyhow::{Result, anyhow};
pub use terms::vocabulary;
use tokens::{Token, tokens};

use super::study::Study;
use crate::trace::Span;

/// Of brackets, negations and slices within one another.
const MAX_DEPTH: usize = 32;

/// For each of a run's rows, whether it matches.
pub type Mask = Vec<bool>;

/// What is wrong with a filter, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub span: Span,
    pub message: String,
}

impl Study {
    /// An empty filter matches every claim.
    pub fn mask(&self, filter: &str) -> Result<Mask, Fault> {
        evaluate(self, filter, 0)
    }

    /// The rows that match: in the order of the draw if the filter names a sample, and else in the file's.
    pub fn select(&self, filter: &str) -> Result<Vec<usize>, Fault> {
        let mask = self.mask(filter)?;
        let mut rows: Vec<_> = (0..mask.len()).filter(|&row| mask[row]).collect();
        if let Some(sample) = sample_named_in(filter).and_then(|name| self.samples.get(&name)) {
            let drawn = sample.turns();
            rows.sort_by_cached_key(|&row| drawn.get(self.run.rows[row].key.as_str()).copied().unwrap_or(usize::MAX));
        }
        Ok(rows)
    }

    /// `select`, for a filter from the command line.
    pub fn rows_where(&self, filter: &str) -> Result<Vec<usize>> {
        self.select(filter).map_err(|fault| anyhow!("in the filter, at “{}”: {fault}", fault.span.of(filter)))
    }
}

/// A filter for the claims that match both.
pub fn both(first: &str, second: &str) -> String {
    let has_or = |filter| tokens(filter).is_ok_and(|tokens| tokens.iter().any(|(token, _)| *token == Token::Or));
    let parts = [first.trim(), second.trim()].into_iter().filter(|part| !part.is_empty());
    parts.map(|part| if has_or(part) { format!("({part})") } else { part.to_owned() }).collect::<Vec<_>>().join(" ")
}

pub fn sample_named_in(filter: &str) -> Option<String> {
    tokens(filter).ok()?.into_iter().find_map(|(token, _)| match token {
        Token::Test { field, value, .. } if field == "sample" => Some(value.to_lowercase()),
        _ => None,
    })
}

fn evaluate(study: &Study, filter: &str, depth: usize) -> Result<Mask, Fault> {
    let tokens = tokens(filter)?;
    if tokens.is_empty() {
        return Ok(vec![true; study.run.rows.len()]);
    }
    let mut parser = Parser { study, tokens: tokens.into_iter().peekable(), last: Span::default() };
    let mask = parser.any(depth)?;
    match parser.tokens.next() {
        Some((_, span)) => Err(Fault::new(span, "this bracket closes nothing")),
        None => Ok(mask),
    }
}

/// Evaluates as it reads, a whole column at a time. `not` binds tightest, then `and`, then `or`.
struct Parser<'a> {
    study: &'a Study,
    tokens: Peekable<IntoIter<(Token, Span)>>,
    last: Span,
}

impl Parser<'_> {
    fn any(&mut self, depth: usize) -> Result<Mask, Fault> {
        let mut mask = self.all(depth)?;
        while self.skip(Token::Or) {
            mask.iter_mut().zip(self.all(depth)?).for_each(|(left, other)| *left |= other);
        }
        Ok(mask)
    }

    fn all(&mut self, depth: usize) -> Result<Mask, Fault> {
        let mut mask = self.one(depth)?;
        while self.tokens.peek().is_some_and(|(token, _)| !matches!(token, Token::Or | Token::Close)) {
            self.skip(Token::And);
            mask.iter_mut().zip(self.one(depth)?).for_each(|(left, other)| *left &= other);
        }
        Ok(mask)
    }

    fn one(&mut self, depth: usize) -> Result<Mask, Fault> {
        let (token, span) = self.tokens.next().ok_or(Fault::new(self.last, "a condition must follow this"))?;
        self.last = span;
        let fault = |message: String| Fault::new(span, message);
        match token {
            _ if depth > MAX_DEPTH => Err(fault(format!("this nests more than {MAX_DEPTH} deep, or refers to itself"))),
            Token::Not => self.one(depth + 1).map(negated),
            Token::Open => {
                let mask = self.any(depth + 1)?;
                self.skip(Token::Close).then_some(mask).ok_or(Fault::new(span, "this bracket is not closed"))
            }
            Token::Close | Token::And | Token::Or => Err(Fault::new(span, "a condition must come before this")),
            Token::Flag(word) => terms::flag(self.study, &word).map_err(fault),
            Token::Test { field, operator, value } => {
                let nested = |filter: &str| evaluate(self.study, filter, depth + 1).map_err(|fault| fault.message);
                terms::test(self.study, &field, &operator, &value, nested).map_err(fault)
            }
        }
    }

    fn skip(&mut self, wanted: Token) -> bool {
        self.tokens.next_if(|(token, _)| *token == wanted).map(|(_, span)| self.last = span).is_some()
    }
}

fn negated(mask: Mask) -> Mask {
    mask.into_iter().map(|matches| !matches).collect()
}

impl Fault {
    fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}
