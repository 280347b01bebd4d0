//! A field that is being typed in, laid out for the screen.

use std::ops::Range;

use ratatui::{
    layout::{Position, Rect},
    style::Style,
};

use crate::{
    trace::Span,
    tui::{
        field::Field,
        text::{Glyph, Text, assemble, glyphs, line_breaks},
    },
};

/// A field's text in lines, scrolled to its caret.
pub struct Wrapped {
    pub glyphs: Vec<Glyph>,
    pub lines: Vec<Range<usize>>,
    /// Its line and column.
    caret: (usize, usize),
    /// Lines out of sight.
    pub hidden: usize,
}

impl Wrapped {
    pub fn new(field: &Field, marks: &[(Span, Style)], width: usize, most_lines: usize) -> Self {
        let glyphs = glyphs(field.text(), marks);
        let mut lines = line_breaks(&glyphs, width);
        let at = glyphs.partition_point(|glyph| glyph.span.start < field.cursor());
        let line = lines.iter().rposition(|line| line.start <= at).unwrap_or(0);
        let column = glyphs[lines[line].start..at].iter().map(|glyph| glyph.width).sum();
        let (first, hidden) = ((line + 1).saturating_sub(most_lines.max(1)), lines.len().saturating_sub(most_lines));
        lines = lines.into_iter().skip(first).take(most_lines).collect();
        Self { glyphs, lines, caret: (line - first, column), hidden }
    }

    pub fn lines(&self) -> impl ExactSizeIterator<Item = Text> {
        self.lines.iter().map(|line| assemble(&self.glyphs[line.clone()]))
    }

    /// Where the caret is, if the lines start at the top of `area` and are `pitch` rows apart.
    pub fn caret(&self, area: Rect, pitch: usize) -> Position {
        Position::new(area.x + self.caret.1 as u16, area.y + (self.caret.0 * pitch) as u16)
    }
}
