//! Where a paragraph's sentences, and the items of a list within it, start and end.

use std::{ops::Range, sync::LazyLock};

use regex::{Captures, Regex};

use super::notation::CITATION;

/// The byte range of each sentence. A line break within a paragraph ends none.
pub fn sentences(paragraph: &str) -> Vec<Range<usize>> {
    let masked = masked(paragraph);
    let found = sentencex::get_sentence_boundaries("en", &masked).into_iter();
    let trimmed = found.map(|sentence| {
        sentence.end_byte - sentence.text.trim_start().len()..sentence.start_byte + sentence.text.trim_end().len()
    });
    trimmed.filter(|range| !range.is_empty()).collect()
}

/// A text of the same length, without what misleads the splitter.
fn masked(paragraph: &str) -> String {
    static ABBREVIATION: LazyLock<Regex> = LazyLock::new(|| {
        let before_any = r"e\.g|i\.e|cf|vs|viz";
        let before_number = r"approx|ca|c|[Ff]igs?|[Ee]qs?|Sec|Refs?|Tab|Nos?|pp?|[Vv]ol|Art|Ch";
        let after_authors = format!(r"\s*(?:{CITATION}\s*)*(?:\(\d{{4}}[a-z]?\)\s*)?[\p{{Ll}},;']");
        Regex::new(&format!(r"\b(?:(?:{before_any})\.|(?:{before_number})\.\s*\d|et al\.{after_authors})")).unwrap()
    });
    static CITED_STOP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r#"([.!?]["”’]?)((?: ?{CITATION})+)\.?"#)).unwrap());
    static BRACKETED_STOP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.\)( \p{Lu})").unwrap());
    let unbroken = paragraph.replace(['\n', '\r'], " ");
    let unabbreviated = ABBREVIATION.replace_all(&unbroken, |found: &Captures| found[0].replace('.', "x"));
    // Before a capital, "et al." does end a sentence.
    let unabbreviated = unabbreviated.replace("et al. ", "et xx. ");
    let unabbreviated = BRACKETED_STOP.replace_all(&unabbreviated, ").$1");
    // The marks belong to the sentence before them, so its stop moves behind them.
    let move_stop = |found: &Captures| format!("{}{}", "x".repeat(found[0].len() - found[1].len()), &found[1]);
    CITED_STOP.replace_all(&unabbreviated, move_stop).into_owned()
}

/// The byte range of each marker of a list that runs on within a paragraph, as in "Tolls: 1. Cars pay. 2. Lorries pay."
pub fn inline_markers(paragraph: &str) -> Vec<Range<usize>> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:^|\s)\(?([0-9]{1,2})[.)]").unwrap());
    let found: Vec<(Range<usize>, u8)> = MARKER
        .captures_iter(paragraph)
        .filter(|found| paragraph[found.get_match().end()..].starts_with(char::is_whitespace))
        .filter_map(|found| Some((found.get_match().range(), found[1].parse().ok()?)))
        .collect();
    let (mut markers, mut last) = (Vec::new(), None);
    for (index, (range, number)) in found.iter().enumerate() {
        let before = paragraph[..range.start].trim_end();
        let has_second = || found[index + 1..].iter().take(3).any(|(_, later)| *later == 2);
        let opens_list = *number == 1 && before.ends_with(':') && has_second();
        // "1. Add 2. Then stir" has one item, if a later 2 stands after a full stop.
        let is_better_later = || {
            let same = found.get(index + 1).filter(|(_, later)| later == number);
            same.is_some_and(|(later, _)| ends_sentence(&paragraph[..later.start]))
        };
        let goes_on = last == number.checked_sub(1) && last.is_some() && !is_better_later();
        if before.is_empty() || ends_sentence(before) || opens_list || goes_on {
            markers.push(range.clone());
            last = Some(*number);
        }
    }
    markers
}

/// It ends in a stop, and not that of "No." or "Fig.".
fn ends_sentence(text: &str) -> bool {
    let last_word = text.split_whitespace().next_back().unwrap_or_default();
    let probe = format!("{last_word} 1");
    let is_month =
        ["Jan.", "Feb.", "Mar.", "Apr.", "Aug.", "Sep.", "Sept.", "Oct.", "Nov.", "Dec."].contains(&last_word);
    is_closed(last_word) && !is_month && masked(&probe) == probe
}

/// It ends as a sentence does.
pub fn is_closed(text: &str) -> bool {
    let mut text = text.trim_end();
    while let Some((before, mark)) = text.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
        if !mark.starts_with(|c: char| c.is_ascii_digit()) {
            break;
        }
        text = before.trim_end();
    }
    text.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '!', '?'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        sentences(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn initials_titles_and_line_breaks_end_no_sentence() {
        let text = " Dr. Zoë met J. R. Tolkien in\nSt. Louis on Jan. 5.  It cost $3.50! Was it fun? ";
        assert_eq!(
            split(text),
            ["Dr. Zoë met J. R. Tolkien in\nSt. Louis on Jan. 5.", "It cost $3.50!", "Was it fun?"]
        );
    }

    #[test]
    fn a_citation_stays_in_its_sentence() {
        let expected = [
            "Brandt et al. [1971] drew it (see Fig. 3).",
            "Okoye et al. (2004) built it.[2][3]",
            "It fell, e.g. In Storms. [4]",
            "(Few saw it.)",
            "It was mended by Ruiz et al.",
            "Nobody came.",
        ];
        assert_eq!(split(&expected.join(" ")), expected);
    }

    #[test]
    fn only_a_list_has_markers() {
        let count = |text| inline_markers(text).len();
        assert_eq!(count("1. Boats pay 3. 2. Ships pay 9."), 2);
        assert_eq!(count("It has: (1) a mast, (2) a keel and (3) a sail."), 3);
        assert_eq!(count("The score was 1. Then it was 2. See Fig. 3. It came on Jan. 4. Good."), 0);
    }
}
