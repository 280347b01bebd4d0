//! Places in a text, and text that is safe to print.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A half-open range of Unicode characters (not bytes).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn whole(text: &str) -> Self {
        Self::new(0, text.chars().count())
    }

    pub fn len(self) -> usize {
        self.end.saturating_sub(self.start)
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn shifted(self, by: usize) -> Self {
        Self::new(self.start + by, self.end + by)
    }

    /// The words that this span covers. What lies past the end of `text` is left out.
    pub fn of(self, text: &str) -> &str {
        &text[self.bytes(text)]
    }

    /// `text`, with `replacement` in this span's place.
    pub fn replaced(self, text: &str, replacement: &str) -> String {
        let mut text = text.to_owned();
        text.replace_range(self.bytes(&text), replacement);
        text
    }

    fn bytes(self, text: &str) -> std::ops::Range<usize> {
        let byte = |text: &str, chars| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
        let start = byte(text, self.start);
        start..start + byte(&text[start..], self.len())
    }
}

/// The byte offsets at which `wanted` stands in `text` with no letter or digit on either side.
pub fn whole_matches<'a>(text: &'a str, wanted: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_apart = move |&at: &usize| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + wanted.len()..].starts_with(char::is_alphanumeric)
    };
    text.match_indices(wanted).map(|(at, _)| at).filter(is_apart)
}

/// The first of those, in characters.
pub fn whole_span(text: &str, wanted: &str) -> Option<Span> {
    whole_matches(text, wanted).next().map(|at| Span::whole(wanted).shifted(text[..at].chars().count()))
}

/// With one space between its words, and none around them.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// As one word of a shell's command.
pub fn shell_word(text: &str) -> String {
    format!("'{}'", printable(text).replace('\'', r"'\''"))
}

/// Replaces control and direction-changing characters one for one, so that spans still hold.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| match c {
            '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
            c if c.is_control() => '\u{fffd}',
            c => c,
        })
        .collect()
}

/// What must stand between a digit and an exponent or fraction, or Unicode's compatibility form makes one number of them.
pub fn separator_between(before: char, after: char) -> Option<char> {
    match after {
        _ if !before.is_ascii_digit() => None,
        '⁰' | '¹' | '²' | '³' | '⁴'..='⁻' => Some('^'),
        '¼'..='¾' | '⅐'..='⅞' => Some(' '),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_count_characters() {
        assert_eq!(Span::new(2, 6).of("🙂 café au lait"), "café");
        assert_eq!(Span::new(2, 6).replaced("🙂 café au lait", "thé"), "🙂 thé au lait");
        assert_eq!(Span::new(3, 99).of("naïve"), "ve");
        assert_eq!(Span::new(9, 99).of("naïve"), "");
    }

    #[test]
    fn escape_codes_are_not_printable() {
        assert_eq!(printable("a\x1b[2J\u{9b}\n\u{202e}b"), "a\u{fffd}[2J\u{fffd} \u{fffd}b");
    }
}
