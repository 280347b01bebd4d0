//! Finding where a text names a page.

use anyhow::Result;

use super::{
    Corpus,
    index::{NAME, TITLE},
    terms::{Term, fold, joined, terms},
};
use crate::trace::Span;

const MAX_NAME_WORDS: usize = 12;
const MAX_SUGGESTIONS: usize = 6;
const MIN_TYPED_CHARS: usize = 3;
/// Words of a text that are some page's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// For `Corpus::search`.
    pub name: String,
    pub span: Span,
    /// It starts and ends with a capital or a digit.
    pub capitalised: bool,
    /// A longer mention holds it, as "New York Times" holds "New York".
    pub nested: bool,
}

impl Corpus {
    /// Every run of `words` that names a page, in the text's order and longest first.
    pub fn mentions(&self, words: &[Term]) -> Result<Vec<Mention>> {
        let mut mentions: Vec<Mention> = Vec::new();
        for start in 0..words.len() {
            for end in (start + 1..=words.len().min(start + MAX_NAME_WORDS)).rev() {
                let (first, last, name) = (&words[start], &words[end - 1], joined(&words[start..end]));
                let capitalised = first.capitalised && last.capitalised;
                // "It" and "The Who" are titles, but "it" and "in the" are not.
                let is_filler = words[start..end].iter().all(Term::is_stop_word) && !capitalised;
                if !is_filler && self.count(NAME, &name)? > 0 {
                    let span = Span::new(first.span.start, last.span.end);
                    let nested =
                        mentions.iter().any(|outer| outer.span.contains(span) && (outer.capitalised || !capitalised));
                    mentions.push(Mention { name, span, capitalised, nested });
                }
            }
        }
        Ok(mentions)
    }

    /// Titles that start with the longest possible end of `typed`, and that end's length in characters.
    pub fn suggest(&self, typed: &str) -> Result<(Vec<String>, usize)> {
        let (words, length) = (terms(typed), typed.chars().count());
        for word in &words[words.len().saturating_sub(MAX_NAME_WORDS)..] {
            let end = Span::new(word.span.start, length);
            let prefix = fold(end.of(typed));
            let mut keys = Vec::new();
            for segment in self.searcher.segment_readers().iter().filter(|_| end.len() >= MIN_TYPED_CHARS) {
                let index = segment.inverted_index(TITLE)?;
                let mut stream = index.terms().range().gt(&prefix).into_stream()?;
                let next = || {
                    stream
                        .next()
                        .filter(|(key, _)| key.starts_with(prefix.as_bytes()))
                        .map(|(key, _)| String::from_utf8_lossy(key).into_owned())
                };
                keys.extend(std::iter::from_fn(next).take(50 * MAX_SUGGESTIONS));
            }
            keys.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
            keys.dedup();
            let pages = keys.iter().take(MAX_SUGGESTIONS).filter_map(|key| self.first(TITLE, key).transpose());
            let titles: Vec<_> = pages.map(|page| Ok(page?.title)).collect::<Result<_>>()?;
            if !titles.is_empty() {
                return Ok((titles, end.len()));
            }
        }
        Ok((Vec::new(), 0))
    }
}
