//! Moving between views, claims and filters, and back.

use std::mem;

use anyhow::Result;

use super::{Mode, Order, Place, View, Workbench};
use crate::{
    analysis::{filter::Fault, summary::Summary},
    tui::state::{WHEEL_ROWS, clamped, stepped},
};

impl Workbench {
    /// The selected claim stays selected if it still matches.
    pub(super) fn apply_filter(&mut self, filter: &str) -> Result<(), Fault> {
        let mut rows = self.study.select(filter)?;
        let all = &self.study.run.rows;
        if self.order != Order::AsListed {
            let sign = if self.order == Order::SurestFirst { -1.0 } else { 1.0 };
            let key = |row: &usize| sign * all[*row].confidence.unwrap_or(0.0);
            rows.sort_by(|a, b| key(a).total_cmp(&key(b)));
        }
        let selected = self.rows.get(self.place.claim);
        self.place.claim = rows.iter().position(|row| Some(row) == selected).unwrap_or(0);
        self.summary = Summary::of(rows.iter().map(|row| &all[*row]));
        (self.rows, self.place.filter) = (rows, filter.trim().to_owned());
        Ok(())
    }

    /// Shows other claims from the first, and leaves a trail for Esc.
    pub(super) fn go_to(&mut self, view: View, filter: &str) -> Result<()> {
        let before = self.place.clone();
        self.apply_filter(filter).map_err(|fault| anyhow::anyhow!("{fault}"))?;
        self.trail.push(before);
        self.place = Place { view, filter: mem::take(&mut self.place.filter), ..Place::default() };
        Ok(())
    }

    pub(super) fn open_spot(&mut self) -> Result<()> {
        let Some((view, filter)) = self.drawn.spots.get(self.place.spot).and_then(|spot| spot.opens.clone()) else {
            return Ok(());
        };
        self.shows_others = filter == "disputed";
        self.go_to(view, &filter)
    }

    pub(super) fn back(&mut self) {
        let place = match mem::replace(&mut self.mode, Mode::Browse) {
            Mode::Filter { before, .. } => before,
            Mode::Browse => self.trail.pop().unwrap_or(Place { view: self.place.view, ..Place::default() }),
            Mode::Help => return self.place.scroll = 0,
            Mode::Prompt(_) => return,
        };
        // It may name a slice that has since been deleted.
        match self.apply_filter(&place.filter) {
            Ok(()) => self.place = Place { claim: clamped(place.claim, 0, self.rows.len()), ..place },
            Err(fault) => self.warn(fault.message),
        }
    }

    pub(super) fn show(&mut self, view: View) {
        (self.place.view, self.place.spot, self.place.scroll) = (view, 0, 0);
    }

    pub(super) fn turn(&mut self, by: isize) {
        self.show(View::ALL[stepped(Some(self.place.view as usize), by, View::ALL.len())]);
    }

    pub(super) fn cursor(&self) -> usize {
        if self.place.view.lists_claims() { self.place.claim } else { self.place.spot }
    }

    pub(super) fn select(&mut self, position: usize) {
        if self.place.view.lists_claims() {
            (self.place.claim, self.place.scroll, self.last_tag) = (position, 0, None);
        } else {
            self.place.spot = position;
        }
    }

    pub(super) fn move_by(&mut self, by: isize) {
        if matches!(self.mode, Mode::Help) {
            return self.scroll(by);
        }
        if self.place.view.lists_claims() {
            return self.select(clamped(self.place.claim, by, self.rows.len()));
        }
        // To the spot in another line that lies nearest across.
        let spots = &self.drawn.spots;
        let Some(from) = spots.get(self.place.spot) else { return };
        let mut lines: Vec<_> = spots.iter().map(|spot| spot.line).collect();
        lines.dedup();
        let line = lines[clamped(lines.partition_point(|line| *line < from.line), by, lines.len())];
        let there = (0..spots.len()).filter(|at| spots[*at].line == line);
        self.place.spot = there.min_by_key(|at| spots[*at].columns.start.abs_diff(from.columns.start)).unwrap_or(0);
    }

    pub(super) fn move_sideways(&mut self, by: isize) {
        let count = if self.place.view.lists_claims() { self.rows.len() } else { self.drawn.spots.len() };
        self.select(clamped(self.cursor(), by, count));
    }

    pub(super) fn page(&mut self, by: isize) {
        let rows = by * self.drawn.height.saturating_sub(1).max(1).cast_signed();
        if self.place.view == View::Tag { self.scroll(rows) } else { self.move_by(rows) }
    }

    pub(super) fn wheel(&mut self, by: isize) {
        if self.place.view == View::Tag { self.scroll(by * WHEEL_ROWS) } else { self.move_by(by) }
    }

    fn scroll(&mut self, by: isize) {
        self.place.scroll = clamped(self.place.scroll, by, self.drawn.overflow + 1);
    }

    pub(super) fn reorder(&mut self) {
        let (order, words) = match self.order {
            Order::AsListed => (Order::SurestFirst, "The most confident first."),
            Order::SurestFirst => (Order::LeastSureFirst, "The least confident first."),
            Order::LeastSureFirst => (Order::AsListed, "As listed."),
        };
        self.order = order;
        match self.apply_filter(&self.place.filter.clone()) {
            Ok(()) => self.note(words),
            Err(fault) => self.warn(fault.message),
        }
        self.select(0);
    }
}
