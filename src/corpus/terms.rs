//! The form in which words are indexed and compared: no case, no accents, no endings.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::trace::{Span, separator_between};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub stem: String,
    pub span: Span,
    pub capitalised: bool,
}

impl Term {
    /// Whether one of `others` is the same word, whatever its case and ending.
    pub fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.stem == self.stem)
    }

    /// Too common to search by.
    pub fn is_stop_word(&self) -> bool {
        matches!(
            &*self.stem,
            "a" | "an"
                | "and"
                | "are"
                | "as"
                | "at"
                | "be"
                | "been"
                | "by"
                | "did"
                | "doe"
                | "for"
                | "from"
                | "had"
                | "has"
                | "have"
                | "he"
                | "her"
                | "his"
                | "in"
                | "is"
                | "it"
                | "not"
                | "of"
                | "on"
                | "onli"
                | "or"
                | "s"
                | "she"
                | "that"
                | "the"
                | "there"
                | "to"
                | "was"
                | "were"
                | "which"
                | "who"
                | "with"
        )
    }
}

pub fn terms(text: &str) -> Vec<Term> {
    let stemmer = Stemmer::create(Algorithm::English);
    let mut start = 0;
    let mut terms = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric() && (c.is_ascii() || !is_combining_mark(c))) {
        for word in number_parts(word) {
            let span = Span::new(start, start + word.chars().count());
            start = span.end;
            let plain = fold(word);
            if !plain.is_empty() {
                let capitalised = word.starts_with(|c: char| !c.is_lowercase());
                terms.push(Term { stem: stemmer.stem(&plain).into_owned(), span, capitalised });
            }
        }
        start += 1;
    }
    terms
}

/// "10⁶" as "10" and "⁶", which folded together would be 106. Of any other word, the second part is empty.
fn number_parts(word: &str) -> [&str; 2] {
    let mut neighbours = word.chars().zip(word.char_indices().skip(1));
    let cut = neighbours.find(|(before, (_, after))| separator_between(*before, *after).is_some());
    word.split_at(cut.map_or(word.len(), |(_, (at, _))| at)).into()
}

/// In lower case and without accents.
pub fn fold(text: &str) -> String {
    match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect(),
    }
}

pub fn joined<'a>(terms: impl IntoIterator<Item = &'a Term>) -> String {
    terms.into_iter().map(|term| &*term.stem).collect::<Vec<_>>().join(" ")
}

/// Where `text` has a content word of `wanted`.
pub fn matches(text: &str, wanted: &str) -> Vec<Span> {
    let wanted = terms(wanted);
    let is_wanted = |found: &Term| !found.is_stop_word() && found.is_among(&wanted);
    terms(text).into_iter().filter(is_wanted).map(|term| term.span).collect()
}

/// The share of `phrase`'s content words that `text` has. In a phrase with none, every word counts.
pub fn coverage(phrase: &str, text: &str) -> f32 {
    let (mut wanted, present) = (terms(phrase), terms(text));
    if !wanted.iter().all(Term::is_stop_word) {
        wanted.retain(|term| !term.is_stop_word());
    }
    share_among(&wanted, &present)
}

/// The share of `wanted` that `present` has. It is 0 where nothing is wanted.
pub fn share_among(wanted: &[Term], present: &[Term]) -> f32 {
    wanted.iter().filter(|term| term.is_among(present)).count() as f32 / wanted.len().max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_endings_do_not_matter() {
        for text in ["Penélope Cruz acts", "PENE\u{301}LOPE CRUZ, acting!", "penelope 🙂 cruz acted"] {
            assert_eq!(joined(&terms(text)), "penelop cruz act");
        }
        assert_eq!(terms("🙂 São-Paulo")[1].span, Span::new(6, 11));
        assert_eq!(joined(&terms("10⁶ litres")), joined(&terms("10^6 litres")));
        assert_eq!(terms("10⁶ litres")[2].span, Span::new(4, 10));
    }
}
