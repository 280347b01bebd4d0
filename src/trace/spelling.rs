//! How FEVER spells brackets and page titles.

use unicode_normalization::UnicodeNormalization;

pub const BRACKETS: [(&str, &str); 7] =
    [("-LRB-", "("), ("-RRB-", ")"), ("-LSB-", "["), ("-RSB-", "]"), ("-LCB-", "{"), ("-RCB-", "}"), ("-COLON-", ":")];

pub fn title(id: &str) -> String {
    decode(id).replace('_', " ")
}

pub fn decode(text: &str) -> String {
    let replace = |text: String, (code, bracket): &(&str, &str)| {
        if text.contains(code) { text.replace(code, bracket) } else { text }
    };
    BRACKETS.iter().fold(if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }, replace)
}

/// "Savages (2012 film)" is called "Savages".
pub fn base_title(title: &str) -> &str {
    title.strip_suffix(')').and_then(|open| open.rsplit_once(" (")).map_or(title, |(base, _)| base)
}
