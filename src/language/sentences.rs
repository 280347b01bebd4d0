//! Where a paragraph's sentences start and end.

use std::ops::Range;

/// The byte range of each sentence. A line break within a paragraph ends none.
pub fn sentences(paragraph: &str) -> Vec<Range<usize>> {
    let unbroken = paragraph.replace(['\n', '\r'], " ");
    let found = sentencex::get_sentence_boundaries("en", &unbroken).into_iter();
    let trimmed =
        found.map(|own| own.end_byte - own.text.trim_start().len()..own.start_byte + own.text.trim_end().len());
    trimmed.filter(|range| !range.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn initials_titles_and_line_breaks_end_no_sentence() {
        let text = " Dr. Zoë met J. R. Tolkien in\nSt. Louis on Jan. 5.  It cost $3.50! Was it fun? ";
        let found: Vec<_> = sentences(text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, ["Dr. Zoë met J. R. Tolkien in\nSt. Louis on Jan. 5.", "It cost $3.50!", "Was it fun?"]);
    }
}
