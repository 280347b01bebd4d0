//! A view's lines, the spots among them that can be selected, and the small charts that views share.

use std::ops::Range;

use ratatui::{layout::Rect, style::Style};

use super::{Drawn, Target};
use crate::{
    analysis::stats::Estimate,
    tui::{
        sheet::Sheet,
        text::{IntoText, Paint, Text, concat, cut, fit},
        theme::Theme,
        view::{Canvas, cells},
        workbench::View,
    },
};

/// In a taller window than this, the foot does not sink to the bottom.
const USUAL_LINES: usize = 22;

pub struct Panel<'a> {
    pub theme: &'a Theme,
    pub width: usize,
    pub height: usize,
    /// Its head stays put, and its rows scroll.
    pub sheet: Sheet,
    /// Stays at the bottom.
    pub foot: Vec<Text>,
    /// The position of the first spot, where only a window of a long list is laid out.
    pub first: usize,
    spots: Vec<Spot>,
    is_spacious: bool,
}

pub struct Spot {
    pub line: usize,
    /// Its first column is left free for the selection's marker.
    pub columns: Range<usize>,
    /// The view and the filter that Enter leads to.
    pub opens: Option<(View, String)>,
    caption: String,
}

impl<'a> Panel<'a> {
    pub fn new(theme: &'a Theme, width: usize, height: usize, is_spacious: bool) -> Self {
        let sheet = Sheet::new("", width);
        Self { theme, width, height, sheet, foot: Vec::new(), first: 0, spots: Vec::new(), is_spacious }
    }

    /// "─ Title ──── columns", where `columns` start `indent` from the left.
    pub fn heading(&mut self, title: &str, indent: usize, columns: impl IntoText) {
        if self.is_spacious && !self.sheet.rows.is_empty() {
            self.sheet.gap();
        }
        self.sheet.line(text![self.rule(title, indent), self.theme.muted.paint(columns)]);
    }

    pub fn rule(&self, title: &str, width: usize) -> Text {
        let faint = self.theme.faint;
        let title = cut(text![faint.paint("─ "), self.theme.strong.paint(title), " "], width);
        let rest = faint.paint("─".repeat(width.saturating_sub(title.width())));
        text![title, rest]
    }

    /// A line that can be selected.
    pub fn choice(&mut self, text: Text, opens: Option<(View, String)>, caption: impl Into<String>) {
        self.spot(0..self.width, opens, caption);
        self.sheet.line(text!["  ", text]);
    }

    /// Marks columns of the line that is added next.
    pub fn spot(&mut self, columns: Range<usize>, opens: Option<(View, String)>, caption: impl Into<String>) {
        self.spots.push(Spot { line: self.sheet.rows.len(), columns, opens, caption: caption.into() });
    }

    pub fn spot_count(&self) -> usize {
        self.spots.len()
    }

    /// "···──●──··│··" on a scale from 0 to `top`: the estimate, its interval, and a mark to compare it with.
    pub fn gauge(&self, estimate: Estimate, mark: f64, top: f64, width: usize) -> Text {
        let column = |share: f64| (share / top * width.saturating_sub(1) as f64).round() as usize;
        let differs = !(estimate.low..=estimate.high).contains(&mark);
        let style = if differs { self.theme.warning } else { self.theme.accent };
        concat((0..width).map(|at| match at {
            _ if at == column(estimate.value) => style.paint("●"),
            _ if at == column(mark) => self.theme.strong.paint("│"),
            _ if (column(estimate.low)..=column(estimate.high)).contains(&at) => style.paint("─"),
            _ => self.theme.faint.paint("·"),
        }))
    }

    pub fn caption(&self, cursor: usize) -> Option<Text> {
        let spot = self.selected(cursor).filter(|spot| !spot.caption.is_empty())?;
        Some(text![self.theme.accent.paint("› "), Style::new().italic().paint(&spot.caption)])
    }

    fn selected(&self, cursor: usize) -> Option<&Spot> {
        self.spots.get(cursor.saturating_sub(self.first)).or(self.spots.last())
    }

    /// It scrolls with the selection, or by `scroll` if there is none.
    pub fn paint(mut self, cursor: usize, scroll: usize, canvas: &mut Canvas, area: Rect, drawn: &mut Drawn) {
        let area = Rect { width: area.width.min(self.width as u16), ..area };
        self.sheet.head.truncate(self.height / 2);
        let (head, lines) = (self.sheet.head.len(), self.sheet.rows.len());
        let room = self.height.saturating_sub(head + self.foot.len());
        // The foot stays put from claim to claim, and one row is given up to say that there is more.
        let height = if lines <= room { (lines + 1).max(USUAL_LINES).min(room) } else { room.saturating_sub(1) };
        let overflow = lines.saturating_sub(height);
        let selected = self.selected(cursor);
        let offset = selected.map_or(scroll, |spot| spot.line.saturating_sub(height / 2)).min(overflow);
        let body = Rect { y: area.y + head as u16, height: height as u16, ..area };

        let more = (overflow > 0 && room > 0).then(|| {
            let hidden = [("↑", offset), ("↓", overflow - offset)].into_iter().filter(|(_, count)| *count > 0);
            let key = if selected.is_none() { "(pagedown, pageup)" } else { "" };
            self.theme
                .muted
                .paint(hidden.map(|(arrow, count)| format!("  {arrow} {count} more ")).collect::<String>() + key)
        });
        let shown = (offset..offset + height).map(|line| text![self.sheet.rows.get(line).map(|row| row.text.clone())]);
        canvas.write(area, self.sheet.head.iter().cloned().chain(shown).chain(more).chain(self.foot.iter().cloned()));

        for (at, spot) in
            self.spots.iter().enumerate().filter(|(_, spot)| (offset..offset + height).contains(&spot.line))
        {
            let place = cells(body, spot.line - offset, spot.columns.start, spot.columns.len());
            drawn.targets.push((place, Target::Spot(self.first + at)));
            if selected.is_some_and(|chosen| std::ptr::eq(chosen, spot)) {
                canvas.write(place, [fit(self.theme.accent.bold().paint("▸"), 1)]);
                canvas.buffer.set_style(place, self.theme.selection);
            }
        }
        (drawn.spots, drawn.height, drawn.overflow) = (self.spots, height, overflow);
    }
}
