//! Which paragraphs are headings, by their type, and which are a list's items, by their markers and indents.

use super::{
    commonest,
    lines::{Fragment, body_size, join_line},
    margins::Margin,
    paragraphs::{Line, Part},
};
use crate::{
    documents::{
        Document, Kind, Text,
        plain::{after_marker, could_be_title},
    },
    trace::Position,
};

/// An indent that makes an item after a colon, and one that does so anywhere: a browser draws bullets as shapes.
const SLIGHT_INDENT: f64 = 0.5;
const CLEAR_INDENT: f64 = 2.0;
/// Further right than this is another column, or the middle of the page.
const MAX_INDENT: f64 = 12.0;
/// A heading's level is this less its size in points.
const LARGEST_TYPE: usize = 200;

/// The size and font that most of the text has.
struct BodyType {
    size: f64,
    font: Option<u128>,
}

#[derive(Default)]
struct Lists {
    /// Where the last paragraph outside a list starts, and whether it ends in a colon.
    lead_in: Option<(f64, bool)>,
    /// Where the items of each open list start, and whether they have markers.
    levels: Vec<(f64, bool)>,
}

pub fn document(parts: Vec<Part>, margins: Vec<Margin>) -> Document {
    let body = BodyType::of(&parts);
    let (mut document, mut lists, has_several) = (Document::default(), Lists::default(), parts.len() > 1);
    for part in parts {
        let lines = match part {
            Part::Paragraph(lines) => lines,
            Part::Table(rows) => {
                document.add_table(rows, 0);
                continue;
            }
        };
        let (first, whole) = (&lines[0].fragment, text_of(&lines, false));
        let is_title = document.blocks.is_empty() && has_several && lines.len() == 1;
        if (is_title || body.is_outdone_by(first)) && could_be_title(whole.words.trim()) {
            document.add_heading(LARGEST_TYPE.saturating_sub(first.size.round() as usize), whole);
            lists = Lists::default();
        } else {
            document.add_paragraph(lists.depth_of(&lines), text_of(&lines, true));
        }
    }
    for Margin { kind, text, page } in margins {
        document.add(Kind::Aside(kind), 0, Text::at(&text, Position::Page(page)));
    }
    document
}

fn text_of(lines: &[Line], drops_marker: bool) -> Text {
    let mut text = Text::default();
    for (index, Line { fragment, .. }) in lines.iter().enumerate() {
        let words = after_marker(&fragment.text).filter(|_| drops_marker && index == 0).unwrap_or(&fragment.text);
        join_line(&mut text.words, words);
        text.push(words, Position::Page(fragment.page), None);
    }
    text
}

impl BodyType {
    fn of(parts: &[Part]) -> Self {
        let paragraphs =
            parts.iter().filter_map(|part| if let Part::Paragraph(lines) = part { Some(lines) } else { None });
        let fragments = paragraphs.flatten().map(|line| &line.fragment);
        let size = body_size(fragments.clone());
        let font = commonest(fragments.filter_map(|fragment| Some((fragment.font?, fragment.text.len()))));
        Self { size, font }
    }

    fn is_outdone_by(&self, line: &Fragment) -> bool {
        if line.has_size(self.size) {
            line.font.is_some() && line.font != self.font && line.text.starts_with(char::is_uppercase)
        } else {
            line.size > self.size
        }
    }
}

impl Lists {
    fn depth_of(&mut self, lines: &[Line]) -> usize {
        let (first, last) = (&lines[0].fragment, &lines[lines.len() - 1].fragment);
        let left = lines.iter().take(2).map(|line| line.fragment.left).fold(first.left, f64::min);
        let indent_from = |outer: f64| (left - outer) / first.size;
        let is_marked = after_marker(&first.text).is_some();
        let is_item = match (self.levels.first(), self.lead_in) {
            _ if is_marked => true,
            (Some(&(outer, true)), _) => (SLIGHT_INDENT..MAX_INDENT).contains(&indent_from(outer)),
            (_, Some((outer, true))) => {
                let is_flush = self.levels.iter().all(|(item, _)| (item - outer) / first.size < SLIGHT_INDENT);
                let is_close_below = is_flush && lines.len() == 1 && lines[0].is_adjacent;
                is_close_below || (SLIGHT_INDENT..MAX_INDENT).contains(&indent_from(outer))
            }
            (_, Some((outer, false))) => (CLEAR_INDENT..MAX_INDENT).contains(&indent_from(outer)),
            (_, None) => false,
        };
        if is_item {
            self.levels.retain(|(outer, _)| (SLIGHT_INDENT..MAX_INDENT).contains(&indent_from(*outer)));
            self.levels.push((left, is_marked));
        } else {
            *self = Self { lead_in: Some((left, last.text.ends_with(':'))), levels: Vec::new() };
        }
        self.levels.len()
    }
}
