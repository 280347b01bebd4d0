//! Paragraphs from lines that have no markup, as a text file or a PDF gives them.

use super::{Document, sentences_of};
use crate::trace::Position;

const MAX_TITLE_CHARS: usize = 100;
/// A line shorter than this share of its paragraph's longest was ended on purpose.
const FULL_LINE: f32 = 0.7;
const BULLETS: [&str; 5] = ["- ", "* ", "• ", "– ", "· "];

pub fn document<'a>(lines: impl Iterator<Item = (&'a str, Position)>) -> Document {
    let paragraphs = paragraphs(&lines.collect::<Vec<_>>());
    // A file of one statement to a line, with no full stops, has no title.
    let is_prose = paragraphs.iter().any(|(text, _)| is_closed(text));
    let mut document = Document::default();
    for (index, (text, position)) in paragraphs.into_iter().enumerate() {
        let is_title = text.chars().count() <= MAX_TITLE_CHARS && !text.contains('\n') && !is_closed(&text);
        if index == 0 && is_title && is_prose {
            document.add_heading(&text);
        } else {
            document.add_text(text, position);
        }
    }
    document
}

/// All of a text's sentences, its title among them.
pub fn sentences(text: &str) -> Vec<String> {
    let paragraphs = paragraphs(&text.lines().zip((1..).map(Position::Line)).collect::<Vec<_>>());
    paragraphs.iter().flat_map(|(text, position)| sentences_of(text, *position)).map(|line| line.text).collect()
}

fn paragraphs(lines: &[(&str, Position)]) -> Vec<(String, Position)> {
    let mut paragraphs: Vec<(String, Position)> = Vec::new();
    let mut gap = 0;
    for run in lines.split(|(line, _)| line.trim().is_empty()) {
        gap += 1;
        let length = |line: &str| line.trim().chars().count() as f32;
        let longest = run.iter().map(|(line, _)| length(line)).fold(0.0, f32::max);
        let is_prose = run.iter().any(|(line, _)| is_closed(line) || line.contains(". "));
        let mut last_was_full = false;
        for &(line, position) in run {
            let item = BULLETS.iter().find_map(|bullet| line.trim().strip_prefix(bullet));
            let goes_on = |text: &str| last_was_full || !is_closed(text) && line.trim().starts_with(char::is_lowercase);
            match paragraphs.last_mut() {
                Some((text, _)) if item.is_none() && goes_on(text) => *text += &("\n".repeat(gap.max(1)) + line.trim()),
                _ => paragraphs.push((item.unwrap_or(line).trim().to_owned(), position)),
            }
            (last_was_full, gap) = (is_prose && length(line) >= FULL_LINE * longest, 0);
        }
        gap += usize::from(!run.is_empty());
    }
    paragraphs
}

fn is_closed(text: &str) -> bool {
    text.trim_end().trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '!', '?'])
}
