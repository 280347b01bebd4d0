//! Moving about: steps, views, panes, the selection, scrolling and search.

use std::mem::discriminant;

use unicode_normalization::UnicodeNormalization;

use super::{App, Item, Mode, Moment, View, hops::Values};
use crate::{steps::Step, trace::NodeId, tui::sheet::Pane};

/// Where the user is looking.
#[derive(Default)]
pub struct Cursor {
    pub view: View,
    pub pane: usize,
    pub zoomed: bool,
    pub shows_tree: bool,
    /// Each pane says what it shows.
    pub explains: bool,
    pub values: Values,
    pub search: String,
    pub(super) step: Step,
    /// The last item chosen of each kind, so that views which list the same things share a selection.
    pub(super) chosen: Vec<Item>,
    pub(super) column: Option<NodeId>,
}

impl Cursor {
    pub(super) fn choose(&mut self, item: Item) {
        self.chosen.retain(|other| discriminant(other) != discriminant(&item));
        self.chosen.push(item);
    }

    pub(super) fn forget_selection(&mut self) {
        self.chosen.clear();
        self.column = None;
    }

    pub(super) fn show(&mut self, view: View) {
        if view != self.view {
            (self.view, self.pane, self.zoomed) = (view, 0, false);
        }
    }
}

/// Moves round a ring of `count` places. From nowhere, forward leads to the first and back to the last.
pub fn stepped(from: Option<usize>, by: isize, count: usize) -> usize {
    let from = from.map_or(if by > 0 { -1 } else { 0 }, usize::cast_signed);
    (from + by).rem_euclid(count.max(1).cast_signed()).cast_unsigned()
}

/// Moves along a row of `count` places, and stops at its ends.
pub fn clamped(from: usize, by: isize, count: usize) -> usize {
    from.saturating_add_signed(by).min(count.saturating_sub(1))
}

impl App {
    /// Goes one step forward or back: through the stages, and within Hops through every phase of every round.
    pub(super) fn step(&mut self, by: isize) {
        let view = self.cursor.view;
        if let Some(step) = self.hop_step(by).filter(|_| view == View::Hops) {
            self.cursor.step = step;
            self.cursor.column = None;
            return;
        }
        let next = View::STAGES[clamped(view as usize, by, View::STAGES.len())];
        if next == View::Hops {
            self.cursor.step = if by > 0 { Step::default() } else { Step::LAST };
        }
        self.cursor.show(next);
    }

    fn hop_step(&self, by: isize) -> Option<Step> {
        let (now, moments) = (self.moment()?.step, Moment::all(self.shown()?));
        let next = moments.iter().position(|moment| moment.step == now)?.checked_add_signed(by)?;
        Some(moments.get(next)?.step)
    }

    pub(super) fn next_clause(&mut self) {
        if let Some(moment) = self.moment() {
            let clause = stepped(Some(moment.step.clause), 1, moment.graph.clauses.len());
            self.cursor.step = Step { clause, ..moment.step };
        }
    }

    pub(super) fn move_column(&mut self, by: isize) {
        if let (Some(moment), Some((_, column))) = (self.moment(), self.cell()) {
            let nodes = moment.columns();
            self.cursor.column = Some(nodes[clamped(column, by, nodes.len())].id);
        }
    }

    /// An index into the drawn panes.
    pub(super) fn focus(&self) -> usize {
        self.cursor.pane.min(self.drawn.panes.len().saturating_sub(1))
    }

    pub(super) fn focused_pane(&self) -> Option<&Pane> {
        self.drawn.panes.get(self.focus())
    }

    pub(super) fn move_focus(&mut self, by: isize) {
        self.cursor.pane = stepped(Some(self.focus()), by, self.drawn.panes.len());
    }

    pub(super) fn page_size(&self) -> isize {
        self.focused_pane().map_or(1, |pane| (pane.body.height.max(2) - 1) as isize)
    }

    /// Scrolls a pane that has more to show, and otherwise moves the selection.
    pub(super) fn move_in(&mut self, pane: usize, by: isize) {
        if let Some(pane) = self.drawn.panes.get_mut(pane).filter(|pane| pane.scrolls()) {
            pane.offset = clamped(pane.offset, by, pane.last_offset() + 1);
        } else if !matches!(self.mode, Mode::Help) {
            let items = self.items();
            if let Some(at) = self.position_in(&items) {
                self.cursor.choose(items[clamped(at, by, items.len())]);
                self.cursor.column = None;
            }
        }
    }

    fn position_in(&self, items: &[Item]) -> Option<usize> {
        let selected = self.selected()?;
        items.iter().position(|item| *item == selected)
    }

    /// Selects the nearest match in that direction. With `by` 0, the selected row may be it.
    pub(super) fn find(&mut self, by: isize) {
        let fold = |text: &str| text.to_lowercase().nfc().collect::<String>();
        let (items, wanted) = (self.items(), fold(&self.cursor.search));
        let matches = |index: &usize| self.words_of(items[*index]).is_some_and(|words| fold(&words).contains(&wanted));
        let found: Vec<_> = (0..items.len()).filter(matches).collect();
        if found.is_empty() {
            return self.warn(format!("No row of this view has “{}”.", self.cursor.search));
        }
        let at = self.position_in(&items).unwrap_or(0);
        let passed = found.partition_point(|&index| if by > 0 { index <= at } else { index < at });
        let nearest = stepped(Some(passed), by.min(0), found.len());
        self.cursor.choose(items[found[nearest]]);
        self.note(format!("“{}”: match {} of {}", self.cursor.search, nearest + 1, found.len()));
    }
}
