//! What a claim's wording shows, found by word lists so that no model is needed.

use unicode_normalization::UnicodeNormalization;

pub struct Feature {
    pub name: &'static str,
    pub meaning: &'static str,
    has: fn(&str) -> bool,
}

pub const FEATURES: [Feature; 6] = [
    Feature { name: "negation", meaning: "has not, never, no, without, failed, refused or the like", has: is_negation },
    Feature { name: "number", meaning: "has a digit or a number word", has: is_number },
    Feature { name: "date", meaning: "has a year, a decade or a month", has: is_date },
    Feature { name: "quantifier", meaning: "has only, all, every, always or the like", has: is_quantifier },
    Feature { name: "comparison", meaning: "has more, most, than, before, after or the like", has: is_comparison },
    Feature { name: "conjunction", meaning: "has and, or, but or while", has: is_conjunction },
];

/// One bit for each of `FEATURES`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Features(u8);

impl Features {
    /// `words` must be `folded`.
    pub fn of(words: &str) -> Self {
        let bits = |word| FEATURES.iter().enumerate().map(move |(bit, feature)| u8::from((feature.has)(word)) << bit);
        Self(words.split_ascii_whitespace().flat_map(bits).fold(0, |all, bit| all | bit))
    }

    pub fn has(self, name: &str) -> bool {
        FEATURES.iter().position(|feature| feature.name == name).is_some_and(|bit| self.0 >> bit & 1 == 1)
    }
}

/// The words of a text in lower case, with one space on each side of each. "isn't" is "is not".
pub fn folded(text: &str) -> String {
    let lower = if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfc().collect::<String>().to_lowercase() };
    let lower =
        if lower.contains(['\'', '’']) { lower.replace("n't", " not").replace("n’t", " not") } else { lower };
    let mut words = String::with_capacity(lower.len() + 2);
    words.push(' ');
    for word in lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        words += word;
        words.push(' ');
    }
    words
}

fn is_negation(word: &str) -> bool {
    crate::language::is_negation(word)
        || matches!(word, "without" | "failed" | "refused" | "unable" | "incapable" | "lacks" | "lacked")
}

fn is_number(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
        || NUMBER_WORDS.contains(&word)
        || matches!(word, "zero" | "dozen" | "hundred" | "thousand" | "million" | "billion")
}

/// In counting order. "One" is left out, since it is more often a pronoun.
pub const NUMBER_WORDS: [&str; 11] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

/// "May" is left out, since it is more often a verb or a name.
fn is_date(word: &str) -> bool {
    let year = word.strip_suffix('s').unwrap_or(word);
    (year.len() == 4 && year.parse().is_ok_and(|year: u32| (1000..2100).contains(&year)))
        || matches!(word, "january" | "february" | "march" | "april" | "june" | "july" | "august" | "september")
        || matches!(word, "october" | "november" | "december" | "century" | "decade")
}

fn is_quantifier(word: &str) -> bool {
    matches!(word, "only" | "all" | "every" | "each" | "always" | "exclusively" | "solely" | "entirely")
        || matches!(word, "any" | "some" | "many" | "few" | "several" | "multiple")
}

fn is_comparison(word: &str) -> bool {
    matches!(word, "more" | "most" | "less" | "least" | "fewer" | "than" | "before" | "after" | "best" | "worst")
        || matches!(word, "largest" | "biggest" | "smallest" | "highest" | "lowest" | "longest" | "oldest" | "youngest")
}

fn is_conjunction(word: &str) -> bool {
    matches!(word, "and" | "or" | "but" | "while")
}
