//! Questions to ask of a dependency tree. Words are indices into it.

use std::ops::Range;

use super::words::is_negation;
use crate::trace::{Part, Span, Word};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const PERIODS: [&str; 14] = [
    "century",
    "decade",
    "year",
    "month",
    "week",
    "day",
    "night",
    "morning",
    "evening",
    "era",
    "summer",
    "autumn",
    "winter",
    "yesterday",
];
const QUANTIFIERS: [&str; 10] =
    ["only", "all", "every", "each", "always", "solely", "exclusively", "entirely", "strictly", "zero"];

pub struct Syntax<'a> {
    pub text: &'a str,
    pub words: &'a [Word],
    children: Vec<Vec<usize>>,
}

impl<'a> Syntax<'a> {
    pub fn new(text: &'a str, words: &'a [Word]) -> Self {
        let mut children = vec![Vec::new(); words.len()];
        for (child, head) in words.iter().enumerate().filter_map(|(child, word)| Some((child, word.head?))) {
            children[head].push(child);
        }
        Self { text, words, children }
    }

    pub fn root(&self) -> Option<usize> {
        self.words.iter().position(|word| word.head.is_none())
    }

    pub fn lower(&self, word: usize) -> String {
        self.words[word].text.to_lowercase().replace('’', "'")
    }

    pub fn says(&self, word: usize, forms: &[&str]) -> bool {
        forms.contains(&&*self.lower(word))
    }

    pub fn tagged(&self, word: usize, tags: &[&str]) -> bool {
        tags.contains(&&*self.words[word].tag)
    }

    /// "nsubj" also covers subtypes such as "nsubj:pass".
    pub fn is(&self, word: usize, relations: &[&str]) -> bool {
        let actual = &self.words[word].relation;
        relations
            .iter()
            .any(|wanted| actual.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with(':')))
    }

    pub fn all_children(&self, word: usize) -> &[usize] {
        &self.children[word]
    }

    pub fn children(&self, word: usize, relations: &[&str]) -> Vec<usize> {
        self.children[word].iter().copied().filter(|&child| self.is(child, relations)).collect()
    }

    pub fn child(&self, word: usize, relations: &[&str]) -> Option<usize> {
        self.children(word, relations).first().copied()
    }

    /// Trees are projective, so a subtree is a range.
    pub fn subtree(&self, word: usize) -> Range<usize> {
        // An only child is followed once, or a chain of them would take twice as long with each.
        let ends = self.children[word].split_first().map(|(first, rest)| [Some(first), rest.last()]);
        let parts = ends.into_iter().flatten().flatten().map(|&child| self.subtree(child));
        parts.fold(word..word + 1, |all, part| all.start.min(part.start)..all.end.max(part.end))
    }

    /// Without punctuation at either end, or a conjunction at its start.
    pub fn trimmed(&self, mut range: Range<usize>) -> Range<usize> {
        let is_loose = |word: usize| self.tagged(word, &["PUNCT"]);
        while range.len() > 1 && (is_loose(range.start) || self.is(range.start, &["cc"])) {
            range.start += 1;
        }
        while range.len() > 1 && is_loose(range.end - 1) {
            range.end -= 1;
        }
        range
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        Span::new(self.words[range.start].span.start, self.words[range.end - 1].span.end)
    }

    /// These words in the sentence's order, with a span for each unbroken run.
    pub fn part(&self, words: impl IntoIterator<Item = usize>) -> Part {
        let mut words: Vec<_> = words.into_iter().collect();
        words.sort_unstable();
        words.dedup();
        let spans: Vec<_> =
            words.chunk_by(|a, b| a + 1 == *b).map(|run| self.span(&(run[0]..run[run.len() - 1] + 1))).collect();
        Part { text: spans.iter().map(|span| span.of(self.text)).collect::<Vec<_>>().join(" "), spans, resolved: false }
    }

    pub fn is_copular(&self, word: usize) -> bool {
        self.child(word, &["cop"]).is_some()
    }

    /// It heads a clause, with a verb or a copula.
    pub fn is_predicate(&self, word: usize) -> bool {
        let is_verb =
            self.tagged(word, &["VERB"]) && !self.is(word, &["amod", "case", "mark", "compound", "fixed", "flat"]);
        is_verb || self.is_copular(word) || self.child(word, &["nsubj"]).is_some()
    }

    /// A singular noun with no article or modifier, as in "took place".
    pub fn is_bare_noun(&self, word: usize) -> bool {
        self.tagged(word, &["NOUN"]) && self.children[word].is_empty() && !self.lower(word).ends_with('s')
    }

    pub fn is_negation(&self, word: usize) -> bool {
        // "No. 1" negates nothing.
        let numbers = self.says(word, &["no"]) && self.words.get(word + 1).is_some_and(|next| next.text == ".");
        is_negation(&self.lower(word)) && !self.tagged(word, &["PROPN"]) && !numbers
    }

    pub fn is_quantifier(&self, word: usize) -> bool {
        self.says(word, &QUANTIFIERS) && !self.tagged(word, &["PROPN"])
    }

    pub fn has_month(&self, span: Span) -> bool {
        self.words_in(span).any(|word| self.says(word, &MONTHS))
    }

    /// Whether the phrase that `head` heads is a date or a period, as "1992" is and "the 1992 riots" is not.
    pub fn is_time(&self, head: usize) -> bool {
        let is_date = |word: usize| {
            is_year(&self.words[word].text) || (self.says(word, &MONTHS) && self.tagged(word, &["PROPN", "NOUN"]))
        };
        let is_period = PERIODS.contains(&self.lower(head).trim_end_matches('s'));
        is_date(head) || is_period || (self.tagged(head, &["NUM"]) && self.subtree(head).any(is_date))
    }
}

/// "1975" or "1970s".
pub fn is_year(word: &str) -> bool {
    word.trim_end_matches('s').parse().is_ok_and(|year: u32| (1000..=2200).contains(&year))
}
