//! Words that take back what a text goes on to say, or has just said.

use std::sync::LazyLock;

use regex::Regex;

use super::words::is_negation;
use crate::trace::answer::{Layout, Setting};

/// It calls something false or unproven.
pub fn denies(text: &str) -> bool {
    static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
        let verdicts =
            "false(?:ly|hoods?)?|untrue|incorrect|wrong(?:ly)?|unproven|unfounded|baseless|myths?|misconceptions?";
        let reports =
            "rumou?r(?:s|ed)?|hoax(?:es)?|debunked|disproved|refuted|retracted|den(?:y|ies|ied)|allege(?:s|d|dly)?";
        let phrases = r"no (?:evidence|proof|truth)|(?:not|none of \w+(?: \w+)? (?:is|are)) true|rejected (?:these|the following)";
        Regex::new(&format!(r"(?i)\b(?:{verdicts}|{reports}|{phrases})\b")).unwrap()
    });
    DENIAL.is_match(text)
}

/// It makes what follows depend on a condition.
pub fn supposes(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| ["if", "unless", "whether"].contains(&&*word.to_lowercase()))
}

/// It denies, supposes or negates.
pub fn doubts(word: &str) -> bool {
    let word = word.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().replace('’', "'");
    is_negation(&word) || supposes(&word) || denies(&word)
}

/// The heading right above a list, if it calls the list false. "Myths and facts" does not.
pub fn denying_heading(setting: &Setting) -> Option<&String> {
    let has_both_sides =
        |heading: &str| ["fact", "truth", "realit", " vs"].iter().any(|word| heading.to_lowercase().contains(word));
    let heading = setting.headings.last().filter(|_| setting.layout == Layout::Item && setting.lead_ins.is_empty())?;
    (denies(heading) && !has_both_sides(heading)).then_some(heading)
}
