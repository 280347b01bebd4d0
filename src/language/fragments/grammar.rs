//! What kind of phrase a few words are.

use anyhow::Result;

use super::Wording;
use crate::language::{is_closed, syntax::Syntax};

const MAX_VALUE_WORDS: usize = 10;
const MAX_NAME_WORDS: usize = 7;
const IRREGULAR_PARTICIPLES: [&str; 14] = [
    "born", "built", "made", "written", "known", "sold", "held", "led", "won", "found", "taken", "given", "shot",
    "rebuilt",
];
pub(super) const PREPOSITIONS: [&str; 15] =
    ["after", "under", "since", "to", "by", "in", "on", "at", "for", "of", "with", "from", "as", "into", "near"];
/// Past forms that never follow "was".
pub(super) const ACTIVE_ONLY: [&str; 22] = [
    "was",
    "were",
    "had",
    "became",
    "began",
    "wrote",
    "took",
    "gave",
    "grew",
    "rose",
    "fell",
    "sank",
    "went",
    "died",
    "lived",
    "moved",
    "worked",
    "served",
    "studied",
    "retired",
    "graduated",
    "starred",
];

impl Wording<'_> {
    pub fn has_subject(&mut self, text: &str) -> Result<bool> {
        let tree = (self.parse)(text)?;
        let syntax = Syntax::new(text, &tree);
        Ok(syntax.root().is_some_and(|root| syntax.child(root, &["nsubj", "csubj", "expl"]).is_some()))
    }

    /// It names a thing or an amount, and is no sentence or instruction.
    pub(super) fn is_short_phrase(&mut self, text: &str) -> Result<bool> {
        let tree = (self.parse)(text)?;
        let is_verbal = tree.iter().any(|word| word.head.is_none() && word.tag == "VERB");
        let opens_as_order = text.split(' ').nth(1).is_some_and(|second| ["the", "a", "your"].contains(&second));
        Ok(text.split(' ').count() <= MAX_VALUE_WORDS && !is_verbal && !opens_as_order && !self.has_subject(text)?)
    }

    pub(super) fn is_tagged(&mut self, text: &str, word: &str, tags: &[&str]) -> Result<bool> {
        let tree = (self.parse)(text)?;
        Ok(tree.iter().find(|found| found.text.to_lowercase() == word).is_some_and(|found| tags.contains(&&*found.tag)))
    }

    /// Headings and labels have capitals whatever they say, so the tagger sees them in lower case.
    pub(super) fn is_name(&mut self, text: &str) -> Result<bool> {
        let words: Vec<_> = text.split(' ').collect();
        let is_small = |word: &&str| PREPOSITIONS.contains(word) || ["the", "and", "de", "van", "von"].contains(word);
        let is_capitalised = words.iter().all(|word| is_small(word) || !word.starts_with(char::is_lowercase));
        if !is_capitalised || words.len() > MAX_NAME_WORDS || text.contains(':') || is_past(&words[0].to_lowercase()) {
            return Ok(false);
        }
        let tree = (self.parse)(&format!("We talked about {}.", text.to_lowercase()))?;
        Ok(tree.iter().any(|word| word.tag == "PROPN"))
    }

    pub(super) fn uncapitalised(&mut self, value: &str) -> Result<String> {
        let (first, rest) = value.split_at(value.find(' ').unwrap_or(value.len()));
        let is_common = !rest.trim_start().starts_with(char::is_uppercase) && !self.is_name(first)?;
        Ok(if is_common { lower_case_words(first) + rest } else { value.to_owned() })
    }
}

/// It breaks off where an object should follow.
pub(super) fn needs_more(lead_in: &str) -> bool {
    let verbs = [
        "include",
        "includes",
        "included",
        "including",
        "is",
        "are",
        "was",
        "were",
        "has",
        "have",
        "that",
        "can",
        "should",
        "must",
    ];
    lead_in.rsplit_once(' ').is_some_and(|(_, last)| PREPOSITIONS.contains(&last) || verbs.contains(&last))
}

pub(super) fn is_past(word: &str) -> bool {
    let is_regular = word.len() > 3 && word.ends_with("ed") && !word.ends_with("eed");
    is_regular || IRREGULAR_PARTICIPLES.contains(&word) || ACTIVE_ONLY.contains(&word)
}

/// "ISBN" and "WiFi" keep their capitals.
pub(super) fn lower_case_words(text: &str) -> String {
    let lower =
        |word: &str| if word.chars().skip(1).any(char::is_uppercase) { word.to_owned() } else { word.to_lowercase() };
    text.split(' ').map(lower).collect::<Vec<_>>().join(" ")
}

pub(super) fn closed(text: &str) -> String {
    if is_closed(text) { text.to_owned() } else { format!("{}.", text.trim_end_matches([':', ',', ';'])) }
}
