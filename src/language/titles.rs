//! Words that the parser must not take apart, or should not see, found by their spelling.

use std::sync::LazyLock;

use regex::Regex;

use crate::trace::Span;

/// Titles of several words: in quotation marks, or after a capital "The" or "A" within a sentence.
pub fn titles(text: &str) -> Vec<Span> {
    static TITLE: LazyLock<Regex> = LazyLock::new(|| {
        let (word, small) = (r"\p{Lu}[\w'’-]*", "a|an|and|at|by|for|from|in|of|on|the|to|with");
        let quoted = format!(r#"(?:^|[\s(])["“]({word}(?:[:,]? (?:(?:{small}) )*{word})+)[,.]?["”]"#);
        let with_article = format!(r"[\p{{Ll}},] ((?:The|An?) {word}(?: (?:of |of the |at the )?{word})*)");
        Regex::new(&format!("{quoted}|{with_article}")).unwrap()
    });
    let found = TITLE.captures_iter(text).filter_map(|groups| groups.get(1).or(groups.get(2)));
    let title = |title: regex::Match| {
        let words = ["'s", "’s"].iter().fold(title.as_str(), |words, owner| words.trim_end_matches(owner));
        Span::whole(words).shifted(text[..title.start()].chars().count())
    };
    found.map(title).collect()
}

/// How many characters an abstract's heading or a step's number takes, where one opens the sentence.
pub fn label_length(text: &str) -> usize {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        let sections = "AIMS?|BACKGROUND|CONCLUSIONS?|CONTEXT|DESIGN|FINDINGS|INTERPRETATION|MEASURES?|METHODS?|\
            OBJECTIVES?|PARTICIPANTS|PURPOSE|RELEVANCE|RESULTS|SETTING|TITLE";
        Regex::new(&format!(r"^((?:[A-Z]+,? )*(?:{sections}):?|(?i:step) \d+[.:]?|\d\d?[.)])\s+\p{{Lu}}")).unwrap()
    });
    LABEL.captures(text).map_or(0, |groups| groups[1].chars().count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_in_a_list_or_in_quotes_are_found_whole_and_speech_is_not() {
        let text = r#"Her films include The Lord of the Flies, Jaws and "Go Home, Mike", she said: "We are done.""#;
        let found: Vec<_> = titles(text).iter().map(|title| title.of(text)).collect();
        assert_eq!(found, ["The Lord of the Flies", "Go Home, Mike"]);
    }

    #[test]
    fn a_heading_is_a_label_and_an_acronym_or_a_name_with_a_number_is_not() {
        let texts = ["MAIN RESULTS Pain fell.", "Step 3: Click it.", "UNESCO World Heritage grew.", "50 Cent raps."];
        assert_eq!(texts.map(label_length), ["MAIN RESULTS".len(), "Step 3:".len(), 0, 0]);
    }
}
