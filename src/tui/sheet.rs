//! What a pane holds, and where the last frame put it. Scrolling, copying and the mouse work from these.

use std::ops::Range;

use ratatui::layout::{Position, Rect};

use super::{
    item::Item,
    text::{IntoText, Text, fit, spaces, wrap},
};
use crate::{session::View, trace::NodeId};

/// The rows of a pane, laid out for one width.
#[derive(Default)]
pub struct Sheet {
    pub title: String,
    pub width: usize,
    /// Column headings, which do not scroll.
    pub head: Vec<Text>,
    pub rows: Vec<Row>,
    /// The row to show first, until the user scrolls.
    pub start: usize,
    /// A heat map's columns, and how far from the left each lies.
    pub columns: Vec<(Range<usize>, NodeId)>,
}

pub struct Row {
    pub text: Text,
    /// What a click here selects.
    pub item: Option<Item>,
}

impl Sheet {
    pub fn new(title: impl Into<String>, width: usize) -> Self {
        Self { title: title.into(), width, ..Self::default() }
    }

    pub fn line(&mut self, text: impl IntoText) {
        self.rows.push(Row { text: text.into_text(), item: None });
    }

    pub fn item(&mut self, item: Item, text: Text) {
        self.rows.push(Row { text, item: Some(item) });
    }

    pub fn gap(&mut self) {
        self.line("");
    }

    pub fn paragraph(&mut self, text: impl IntoText) {
        self.hanging(None, Text::default(), text);
    }

    /// A paragraph beside its label.
    pub fn labelled(&mut self, label: Text, text: impl IntoText) {
        self.hanging(None, fit(label, 12), text);
    }

    /// A paragraph that hangs from the end of `lead`.
    pub fn hanging(&mut self, item: Option<Item>, mut lead: Text, text: impl IntoText) {
        let indent = lead.width();
        for line in wrap(text, self.width.saturating_sub(indent).max(8)) {
            self.rows.push(Row { text: text![lead, line], item });
            lead = spaces(indent);
        }
    }

    /// The rows that it takes to show all of it.
    pub fn height(&self) -> usize {
        1 + self.head.len() + self.rows.len()
    }

    /// For a pane that only illustrates: nothing in it can be selected, so it scrolls by itself.
    pub fn without_items(mut self) -> Self {
        self.rows.iter_mut().for_each(|row| row.item = None);
        self
    }

    pub fn rows_of(&self, item: Item) -> Option<Range<usize>> {
        let holds = |row: &Row| row.item == Some(item);
        Some(self.rows.iter().position(holds)?..self.rows.iter().rposition(holds)? + 1)
    }

    pub fn plain(&self) -> String {
        let lines = self.head.iter().chain(self.rows.iter().map(|row| &row.text));
        lines.map(|line| line.to_string().trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    }
}

pub struct Pane {
    pub sheet: Sheet,
    /// All of it, with the title.
    pub area: Rect,
    /// Where its rows are.
    pub body: Rect,
    pub offset: usize,
    /// It scrolls with the selection, and not by itself.
    pub follows_selection: bool,
}

impl Pane {
    pub fn last_offset(&self) -> usize {
        self.sheet.rows.len().saturating_sub(self.body.height.into())
    }

    pub fn scrolls(&self) -> bool {
        !self.follows_selection && self.last_offset() > 0
    }

    /// The item and the heat map's column at a place on the screen.
    pub fn hit(&self, at: Position) -> Option<(Item, Option<NodeId>)> {
        let row = self.body.contains(at).then(|| self.offset + usize::from(at.y - self.body.y))?;
        let column = self.sheet.columns.iter().find(|(cells, _)| cells.contains(&usize::from(at.x - self.body.x)));
        Some((self.sheet.rows.get(row)?.item?, column.map(|(_, node)| *node)))
    }
}

/// The last frame.
#[derive(Default)]
pub struct Drawn {
    pub panes: Vec<Pane>,
    /// Later ones lie on top.
    pub targets: Vec<(Rect, Target)>,
}

/// Something to click on, outside the panes.
#[derive(Clone, Copy)]
pub enum Target {
    Tab(View),
    /// The claim, before this character.
    Claim(usize),
    /// A row of the open list.
    Choice(usize),
}
