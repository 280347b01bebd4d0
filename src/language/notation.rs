//! Exponents, fractions and citation marks. The encoders' tokenizers flatten 10⁶ to 106 and 1½ to 11⁄2.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

/// `[1]`, `[2, 5–7]`, `[^3]`, `[Source 2]`, `(passages 1 and 2)`, `(Lee et al., 2020)` or `【4†notes】`.
pub(super) const CITATION: &str = r"(?x:
    \[\^?[1-9]\d{0,3}(?:\s*[,;–-]\s*\d{1,4})*\]
    | \[citation\ needed\]
    | [\[(](?i:see\ |from\ )?(?i:source|passage|doc|document|ref|reference|citation|context)s?[\s:_\#]*\d+
        (?:(?:[\s,;&–-]|and|(?i:source|passage|doc|document))+\d+)*[\])]
    | [\[(](?i:source):[^\])]{1,100}[\])]
    | \(\p{Lu}[\w-]+\ et\ al\.,?\ \d{4}[a-z]?(?:;[^()]{1,200})?\)
    | 【[^】]{1,100}】
)";
/// A longer word before a raised number is no unit or variable, so the number marks a footnote.
const MAX_SYMBOL_LETTERS: usize = 2;

/// With exponents as "10^6", fractions as "1 1/2" and footnote marks as "[1]".
pub fn plain_notation(text: &str) -> String {
    static NOTATION: LazyLock<Regex> = LazyLock::new(|| Regex::new("([⁰¹²³⁴-⁹⁺⁻ⁿ]+)|[¼-¾⅐-⅞]").unwrap());
    let replace = |found: &Captures| {
        let (before, flat): (_, String) = (&text[..found.get_match().start()], found[0].nfkc().collect());
        match found.get(1) {
            Some(_) => raised(before, &flat),
            None if before.ends_with(|c: char| c.is_ascii_digit()) => format!(" {}", flat.replace('⁄', "/")),
            None => flat.replace('⁄', "/"),
        }
    };
    NOTATION.replace_all(text, replace).into_owned()
}

/// How to write a superscript that follows `before`.
pub fn raised(before: &str, script: &str) -> String {
    let script = script.trim().replace(['−', '–'], "-");
    let letters = before.chars().rev().take_while(|c| c.is_alphabetic()).take(MAX_SYMBOL_LETTERS + 1).count();
    let follows_base =
        before.ends_with(|c: char| c.is_ascii_digit() || c == ')') || (1..=MAX_SYMBOL_LETTERS).contains(&letters);
    let is_ordinal = ["st", "nd", "rd", "th"].contains(&&*script);
    if is_ordinal || script.starts_with('[') || script != "-" && !script.contains(char::is_alphanumeric) {
        script
    } else if follows_base || script.starts_with('-') {
        format!("^{script}")
    } else if script.starts_with(|c: char| c.is_ascii_digit()) {
        format!("[{script}]")
    } else {
        script
    }
}

/// How to write a subscript that follows `before`: "H2O", but "101_2".
pub fn lowered(before: &str, script: &str) -> String {
    let mark = if before.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
    format!("{mark}{}", script.trim())
}

pub fn without_citations(text: &str) -> String {
    static MARKS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"\s*{CITATION}(?:,?\s*{CITATION})*")).unwrap());
    let replace = |found: &Captures| {
        let before = &text[..found.get_match().start()];
        let is_interval = ["interval", "range", "list", "array", "vector", "="].iter().any(|end| before.ends_with(end));
        if is_interval { found[0].to_owned() } else { String::new() }
    };
    MARKS.replace_all(text, replace).trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_raised_number_never_joins_the_one_before_it() {
        assert_eq!(
            plain_notation("It holds 10⁶ m³ at 2×10⁻³ bar for 1½ days, says Berg.¹²"),
            "It holds 10^6 m^3 at 2×10^-3 bar for 1 1/2 days, says Berg.[12]"
        );
        assert_eq!([raised("the 4", "th"), raised("in Oslo", "2"), lowered("H", "2")], ["th", "[2]", "2"]);
    }

    #[test]
    fn citation_marks_go_and_other_brackets_stay() {
        let cases = [
            ("It has four lanes [1][2, 4–6].", "It has four lanes."),
            ("It opened (Passages 1 and 3) in 1987.【4†notes】", "It opened in 1987."),
            ("It sank (Lee et al., 2020) [Source 2].", "It sank."),
            ("It lies in the range [1, 5] (Oslo, 1900).", "It lies in the range [1, 5] (Oslo, 1900)."),
        ];
        cases.iter().for_each(|(text, claim)| assert_eq!(without_citations(text), *claim));
    }
}
