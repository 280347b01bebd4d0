//! A table with a row for each of GLAF's nodes.

use super::{Scene, figures::IF_REMOVED_WIDTH};
use crate::{
    steps::Moment,
    trace::Node,
    tui::{
        sheet::Sheet,
        state::Item,
        text::{Paint, Text, fit},
    },
};

/// The nodes' words get this share of the width at least, and this many columns at most.
const WORDS_ONE_IN: usize = 3;
const MOST_WORDS_WIDTH: usize = 90;

/// The parts that every table of nodes has: each node's name and words on the left, and its worth on the right.
pub struct Table<'a> {
    pub scene: &'a Scene<'a>,
    pub moment: Moment<'a>,
    pub sheet: Sheet,
    pub id_width: usize,
}

impl Table<'_> {
    /// What is left for the table's own columns, if the nodes' words get only what they must have.
    pub fn room(&self) -> usize {
        self.sheet.width.saturating_sub(self.id_width + self.sheet.width / WORDS_ONE_IN + IF_REMOVED_WIDTH + 3)
    }

    /// Where the table's own columns start, if they take `width`.
    pub fn start_of(&self, width: usize) -> usize {
        self.sheet.width.saturating_sub(width + IF_REMOVED_WIDTH + 2).min(self.id_width + MOST_WORDS_WIDTH)
    }

    pub fn heading(&mut self, left: &str, columns: Text, right: &str) {
        self.sheet.head.push(text![fit(left, self.start_of(columns.width())), columns, "  ", right]);
    }

    pub fn row(&mut self, node: &Node, in_play: bool, columns: Text) {
        let (scene, theme) = (self.scene, self.scene.theme);
        let id = fit(node.id.to_string(), self.id_width);
        let words =
            scene.short_path(self.moment.graph, node, self.start_of(columns.width()).saturating_sub(self.id_width + 1));
        let name = match in_play {
            true => text![theme.accent.paint(id), words],
            false => theme.faint.paint(text![id, words].to_string()),
        };
        let worth = node.removal().map(|removal| scene.if_removed(removal));
        self.sheet.item(Item::Node(node.id), text![name, " ", columns, "  ", worth]);
    }
}
