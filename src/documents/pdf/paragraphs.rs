//! Lines to paragraphs, which run on across columns and pages, and past the footnotes and captions between.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    commonest,
    lines::{Fragment, body_size},
    tables::table,
};
use crate::{
    documents::{
        plain::{after_marker, ends_open},
        table::Row,
    },
    language::is_closed,
};

/// How many lines on each side show where a column's right edge is.
const NEIGHBOURS: usize = 8;
/// A column is this wide at least, and has this many lines that end within this share of its width of each other.
const MIN_COLUMN_WIDTH: f64 = 12.0;
const MIN_COLUMN_LINES: usize = 5;
const RAGGEDNESS: f64 = 0.25;
/// Lines of one paragraph stand no further apart than this many times the document's usual step.
const MAX_STEP: f64 = 1.25;
const SINGLE_SPACING: f64 = 1.2;
const DOUBLE_SPACING: f64 = 2.5;

pub enum Part {
    Paragraph(Vec<Line>),
    Table(Vec<Row>),
}

pub struct Line {
    pub fragment: Fragment,
    /// It stands right below the line before it.
    pub is_adjacent: bool,
    /// The next line's first word would not have fitted on it.
    is_full: bool,
    /// Nothing stands right above or below it, and it is the first or last of its page.
    is_stray: bool,
}

enum Piece {
    Line(Fragment),
    Table(Vec<Row>),
}

pub fn parts(fragments: &[Fragment]) -> Vec<Part> {
    let pieces = pieces(fragments);
    let lines: Vec<_> =
        pieces.iter().filter_map(|piece| if let Piece::Line(line) = piece { Some(line) } else { None }).collect();
    let body_size = body_size(lines.iter().copied());
    let mut lines = measured(&lines).into_iter();
    let mut parts: Vec<Part> = Vec::new();
    // A paragraph whose sentence something has interrupted.
    let mut interrupted: Option<usize> = None;
    let mut current = 0;
    for piece in pieces {
        let last_line = |index: usize| match parts.get(index) {
            Some(Part::Paragraph(lines)) => Some((lines.first()?, lines.last()?)),
            _ => None,
        };
        let is_unfinished = |index: &usize| {
            last_line(*index).is_some_and(|(_, last)| {
                let text = &last.fragment.text;
                last.fragment.has_size(body_size)
                    && !is_closed(text)
                    && !text.ends_with(':')
                    && (last.is_full || ends_open(text))
            })
        };
        let waiting = interrupted.or(Some(current).filter(is_unfinished));
        let part = match piece {
            Piece::Table(rows) => {
                interrupted = waiting;
                Part::Table(rows)
            }
            Piece::Line(_) => {
                let Some(line) = lines.next() else { break };
                let takes = |index: &usize| last_line(*index).is_some_and(|(first, last)| goes_on(first, last, &line));
                let candidates =
                    if line.is_adjacent { [Some(current), interrupted] } else { [interrupted, Some(current)] };
                let taker = candidates.into_iter().flatten().find(takes);
                let interrupts = |index: &usize| last_line(*index).is_some_and(|(_, last)| is_insertion(&line, last));
                let still_waiting = waiting.filter(interrupts);
                if let Some(index) = taker {
                    (current, interrupted) = (index, interrupted.filter(|waiting| *waiting != index));
                    if let Part::Paragraph(lines) = &mut parts[index] {
                        lines.push(line);
                    }
                    continue;
                }
                interrupted = still_waiting;
                Part::Paragraph(vec![line])
            }
        };
        current = parts.len();
        parts.push(part);
    }
    parts
}

/// Tables, and the other fragments joined into whole lines again.
fn pieces(mut fragments: &[Fragment]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some(first) = fragments.first() {
        if let Some((rows, used)) = table(fragments) {
            pieces.push(Piece::Table(rows));
            fragments = &fragments[used..];
        } else {
            let beside = fragments.windows(2).take_while(|pair| pair[1].is_beside(&pair[0])).count();
            let mut line = first.clone();
            fragments[1..=beside].iter().for_each(|next| line.append(next));
            pieces.push(Piece::Line(line));
            fragments = &fragments[1 + beside..];
        }
    }
    pieces
}

fn measured(lines: &[&Fragment]) -> Vec<Line> {
    let steps = lines
        .windows(2)
        .filter(|pair| !is_closed(&pair[0].text) && pair[1].text.starts_with(char::is_lowercase))
        .filter_map(|pair| pair[1].drop_from(pair[0]));
    let tenths = steps.filter(|step| (1.0..DOUBLE_SPACING).contains(step)).map(|step| ((step * 10.0).round() as u8, 1));
    let usual_step = commonest(tenths).map_or(0.0, |tenths| f64::from(tenths) / 10.0).max(SINGLE_SPACING);
    let is_adjacent = |index: usize| {
        let (Some(above), Some(line)) = (lines.get(index.wrapping_sub(1)), lines.get(index)) else { return false };
        line.drop_from(above).is_some_and(|drop| drop > 0.0 && drop <= MAX_STEP * usual_step)
    };
    let measure = |(index, line): (usize, &&Fragment)| {
        let edge = column_edge(line, &lines[index.saturating_sub(NEIGHBOURS)..lines.len().min(index + NEIGHBOURS)]);
        // With its space, and a letter more, since not all letters are equally wide.
        let next_word = lines.get(index + 1).map_or(0.0, |next| {
            let letters = next.text.split(' ').next().unwrap_or_default().chars().count() + 2;
            (next.right - next.left) * letters as f64 / next.text.chars().count() as f64
        });
        let is_other_page = |other: usize| lines.get(other).is_none_or(|other| other.page != line.page);
        let is_at_edge = is_other_page(index.wrapping_sub(1)) != is_other_page(index + 1);
        Line {
            fragment: (*line).clone(),
            is_adjacent: is_adjacent(index),
            is_full: line.right + next_word > edge,
            is_stray: is_at_edge && !is_adjacent(index) && !is_adjacent(index + 1),
        }
    };
    lines.iter().enumerate().map(measure).collect()
}

/// A title or a caption may run across columns, so wider lines count only if few are as wide as this one.
fn column_edge(line: &Fragment, near: &[&Fragment]) -> f64 {
    let width = line.right - line.left;
    let overlapping = near.iter().filter(|other| other.overlaps(line.left, line.right));
    let alike = overlapping.clone().filter(|other| (other.right - line.right).abs() < RAGGEDNESS * width);
    let is_in_column = width > MIN_COLUMN_WIDTH * line.size && alike.clone().count() >= MIN_COLUMN_LINES;
    let rights: Vec<_> = if is_in_column { alike.collect() } else { overlapping.collect() };
    rights.into_iter().map(|other| other.right).fold(line.right, f64::max)
}

/// Whether `next` belongs to the paragraph that has these first and last lines.
fn goes_on(first: &Line, last: &Line, next: &Line) -> bool {
    let (text, next_text) = (&last.fragment.text, &next.fragment.text);
    let starts_small = next_text.starts_with(char::is_lowercase);
    let is_wrapped =
        last.is_full && !is_closed(text) && !text.ends_with(':') && after_marker(&first.fragment.text).is_none();
    let could_be_prose = next_text.starts_with(['–', '(', '['])
        || next_text.starts_with(char::is_numeric) && !next_text.starts_with("1.");
    let opens_item = after_marker(next_text).is_some() && !(is_wrapped && could_be_prose);
    let has_jumped = next.fragment.drop_from(&last.fragment).is_none_or(|drop| drop < 0.0);
    if opens_item || !next.fragment.has_size(last.fragment.size) || is_insertion(next, last) {
        false
    } else if text.ends_with(':') {
        last.is_full && next.is_adjacent && next.fragment.left < last.fragment.left + last.fragment.size
    } else if is_closed(text) {
        let is_aligned = (next.fragment.left - last.fragment.left).abs() < last.fragment.size / 2.0;
        last.is_full && (next.is_adjacent && is_aligned || starts_small)
    } else {
        starts_small || ends_open(text) || last.is_full && (next.is_adjacent || has_jumped)
    }
}

/// A footnote, a caption, or a running head that stands on one page only.
fn is_insertion(line: &Line, body: &Line) -> bool {
    static CAPTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:Figure|Fig\.|Table) \d+[:.] ").unwrap());
    let Fragment { text, size, .. } = &line.fragment;
    let is_smaller = *size < body.fragment.size && !line.fragment.has_size(body.fragment.size);
    let is_head = line.is_stray && !is_closed(text) && !ends_open(text) && !text.starts_with(char::is_lowercase);
    is_smaller || is_head || !line.is_adjacent && CAPTION.is_match(text)
}
