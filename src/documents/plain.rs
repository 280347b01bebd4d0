//! Paragraphs and lists from lines that have no markup.

use std::sync::LazyLock;

use regex::Regex;

use super::{Document, Text};
use crate::{
    language::{is_closed, sentences},
    trace::Position,
};

const MAX_TITLE_CHARS: usize = 100;
/// A line shorter than this share of its paragraph's longest was ended on purpose.
const FULL_LINE: f32 = 0.7;
/// No sentence ends in one of these.
const OPEN_ENDS: [&str; 22] = [
    "a", "an", "the", "and", "or", "but", "that", "of", "by", "with", "from", "in", "on", "at", "to", "for", "as",
    "was", "were", "is", "not", "never",
];

struct Line<'a> {
    words: &'a str,
    indent: usize,
    number: usize,
    /// The byte of the file at which its words end.
    end: usize,
}

pub fn document(source: &str) -> Document {
    let paragraphs = paragraphs(&lines(source));
    // A file of one statement to a line, with no full stops, has no title.
    let is_prose = paragraphs.iter().any(|(_, text)| is_closed(&text.words));
    let mut document = Document::default();
    for (index, (depth, text)) in paragraphs.into_iter().enumerate() {
        if index == 0 && depth == 0 && is_prose && !text.words.contains('\n') && could_be_title(&text.words) {
            document.add_heading(1, text);
        } else {
            document.add_paragraph(depth, text);
        }
    }
    document
}

pub fn could_be_title(words: &str) -> bool {
    let is_open = !is_closed(words) && !words.ends_with([':', ',']);
    words.chars().count() <= MAX_TITLE_CHARS && is_open && sentences(words).len() == 1
}

/// The rest of a line that starts with a bullet, or with a number or letter as a list's item does.
pub fn after_marker(line: &str) -> Option<&str> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"^(?:[•◦▪‣●○■\p{Co}]\s*|(?:[-*+–·∙∗]|\(?[0-9]{1,2}[.)]|\(?[a-z]\)|[a-h]\.|\([ivx]+\)|\[[0-9]{1,3}\])\s+)",
        )
        .unwrap()
    });
    MARKER.find(line).map(|marker| &line[marker.end()..])
}

/// Its sentence must go on in the next line.
pub fn ends_open(words: &str) -> bool {
    words.ends_with(',') || words.split_whitespace().next_back().is_some_and(|last| OPEN_ENDS.contains(&last))
}

fn lines(source: &str) -> Vec<Line<'_>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for (line, number) in source.split_inclusive('\n').zip(1..) {
        let indent = line.len() - line.trim_start().len();
        lines.push(Line { words: line.trim(), indent, number, end: start + line.trim_end().len() });
        start += line.len();
    }
    lines
}

/// Each with its depth.
fn paragraphs(lines: &[Line]) -> Vec<(usize, Text)> {
    let mut paragraphs: Vec<(usize, Text)> = Vec::new();
    // The indents of the lists that are open.
    let mut indents: Vec<usize> = Vec::new();
    for run in lines.split(|line| !line.words.contains(char::is_alphanumeric)) {
        let length = |line: &Line| line.words.chars().count() as f32;
        let longest = run.iter().map(length).fold(0.0, f32::max);
        let is_prose = run.iter().any(|line| is_closed(line.words) || line.words.contains(". "));
        let (mut last_was_full, mut is_listing) = (false, false);
        for line in run {
            let last = paragraphs.last().map_or("", |(_, text)| &*text.words);
            // "…was won by No.\n12. It…" is wrapped text, and no list.
            let is_wrapped = last_was_full && indents.is_empty() && !is_closed(last) && !last.ends_with(':');
            let is_later_number =
                line.words.starts_with(|c: char| c.is_numeric() || c == '[') && !line.words.starts_with("1.");
            let item = after_marker(line.words).filter(|_| !(is_wrapped && is_later_number));
            let is_unfinished = !is_closed(last) && (line.words.starts_with(char::is_lowercase) || ends_open(last));
            let is_new_item = (is_listing || !indents.is_empty()) && is_closed(last) && line.indent == 0;
            let opens_list = last.ends_with(':');
            let goes_on = item.is_none() && !opens_list && !is_new_item && (last_was_full || is_unfinished);
            is_listing |= opens_list && item.is_none();
            if item.is_some() {
                indents.retain(|indent| *indent < line.indent);
                indents.push(line.indent);
            } else if !goes_on {
                indents.retain(|indent| *indent < line.indent);
            }
            match paragraphs.last_mut().filter(|_| goes_on) {
                Some((_, text)) => text.words.push('\n'),
                None => {
                    // Lines without bullets are a list too, if they stand close together under a colon.
                    let is_bare_item = is_listing && item.is_none() && !line.words.ends_with(':');
                    paragraphs.push((indents.len().max(is_bare_item.into()), Text::default()));
                }
            }
            let words = item.unwrap_or(line.words);
            if let Some((_, text)) = paragraphs.last_mut() {
                text.push(words, Position::Line(line.number), Some(line.end - words.len()..line.end));
            }
            last_was_full = is_prose && length(line) >= FULL_LINE * longest && (item.is_none() || ends_open(words));
        }
    }
    paragraphs
}
