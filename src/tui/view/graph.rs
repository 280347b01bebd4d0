//! Draws triples as a graph: entities in boxes, and each relation as a labelled edge on a row of its own.

use ratatui::style::Style;

use super::Scene;
use crate::{
    trace::{Graph, Node, Role},
    tui::{
        sheet::Sheet,
        state::{Branch, Item, forest},
        text::{Paint, Text, cut, fit, spaces, wrap},
    },
};

/// What an arrow takes besides its label: "├─ " and " ─▶".
const ARROW_WIDTH: usize = 6;
/// What a box takes besides its name.
const BOX_WIDTH: usize = 4;
const LEAST_LABEL_WIDTH: usize = 12;
/// A box wraps a longer name, so that much room is enough for it.
const ENOUGH_NAME_WIDTH: usize = 36;
const MOST_NAME_LINES: usize = 3;

/// How an edge is drawn, the most striking first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// Part of what is being shown.
    Heavy,
    Plain,
    /// Out of play.
    Grey,
}

struct Drawing<'a> {
    scene: &'a Scene<'a>,
    graph: &'a Graph,
    edges: &'a [&'a Node],
    look: &'a dyn Fn(&Node) -> Look,
    /// Otherwise only an entity that has edges of its own gets a box, and the others a pair of brackets.
    boxes_all: bool,
    sheet: Sheet,
}

impl Scene<'_> {
    /// Adds `edges` to a sheet, with every entity in a box if that takes no more than `room` rows.
    pub(super) fn draw_graph(&self, sheet: &mut Sheet, edges: &[&Node], room: usize, look: &dyn Fn(&Node) -> Look) {
        let Some(graph) = &self.trace.graph else { return };
        let draw = |boxes_all| {
            let mut drawing =
                Drawing { scene: self, graph, edges, look, boxes_all, sheet: Sheet::new("", sheet.width) };
            forest(edges).iter().for_each(|tree| drawing.add_tree(tree));
            drawing.sheet.rows
        };
        let boxed = (3 * edges.len() <= room).then(|| draw(true)).filter(|rows| rows.len() <= room);
        let rows = boxed.unwrap_or_else(|| draw(false));
        sheet.rows.extend(rows);
    }
}

impl Drawing<'_> {
    fn add_tree(&mut self, tree: &Branch) {
        for row in self.boxed(tree.entity, self.look_of(&tree.edges), Some(tree), self.sheet.width) {
            self.sheet.line(row);
        }
        self.add_edges(tree, &spaces(2));
    }

    /// Hangs a branch's edges below its box, each row after `rails`.
    fn add_edges(&mut self, branch: &Branch, rails: &Text) {
        let room = self.sheet.width.saturating_sub(rails.width() + ARROW_WIDTH);
        let (labels, names) = self.widths(branch);
        let label_width = labels.min(room.saturating_sub(names).max(room * 2 / 5).max(LEAST_LABEL_WIDTH));
        let (arrow_width, room) = (label_width + ARROW_WIDTH, room.saturating_sub(label_width));
        for (position, (edge, child)) in branch.edges.iter().enumerate() {
            let (look, later) = ((self.look)(edge), &branch.edges[position + 1..]);
            let rail_to = |edges| text![rails.clone(), self.rail(edges)];
            let (above, below) = (rail_to(&branch.edges[position..]), rail_to(later));
            let beside = |rail: &Text, row: Text| text![rail.clone(), spaces(arrow_width - 1), row];
            let arrow = text![rails.clone(), self.arrow(edge, later, label_width)];
            let has_edges = self.edges.iter().any(|other| other.subject == edge.object);
            let elsewhere = (has_edges && child.is_none()).then(|| self.scene.theme.muted.paint(" ↗"));
            let (item, room) = (Item::Node(edge.id), room.saturating_sub(elsewhere.as_ref().map_or(0, Text::width)));

            if child.is_none() && (!self.boxes_all || self.graph.entities[edge.object].is_empty()) {
                self.sheet.item(item, text![arrow, self.bracketed(edge.object, look, room), elsewhere]);
                continue;
            }
            let mut rows = self.boxed(edge.object, look, child.as_ref(), room).into_iter();
            self.sheet.line(beside(&above, text![rows.next()]));
            self.sheet.item(item, text![arrow, rows.next(), elsewhere]);
            rows.for_each(|row| self.sheet.line(beside(&below, row)));
            if let Some(child) = child {
                self.add_child(child, &below, arrow_width + 1);
            }
        }
    }

    /// A child's edges start `indent` columns after `rails`, or are led back to the left if they would not fit there.
    fn add_child(&mut self, child: &Branch, rails: &Text, indent: usize) {
        const LED_BACK_TO: usize = 3;
        let (labels, names) = self.widths(child);
        if rails.width() + indent + ARROW_WIDTH + labels + names <= self.sheet.width {
            return self.add_edges(child, &text![rails.clone(), spaces(indent)]);
        }
        let (look, rails) = (self.look_of(&child.edges), text![rails.clone(), spaces(LED_BACK_TO)]);
        let [start, line, end] = if look == Look::Heavy { ["┏", "━", "┛"] } else { ["╭", "─", "╯"] };
        let bend = format!("{start}{}{end}", line.repeat(indent - LED_BACK_TO - 1));
        self.sheet.line(text![rails.clone(), self.line_style(look).paint(bend)]);
        self.add_edges(child, &rails);
    }

    /// What a branch's widest label and widest object need.
    fn widths(&self, branch: &Branch) -> (usize, usize) {
        let widest =
            |width: &dyn Fn(&Node) -> usize| branch.edges.iter().map(|(edge, _)| width(edge)).max().unwrap_or(0);
        let names = widest(&|edge| text![&self.graph.entities[edge.object]].width());
        let names = if self.boxes_all { names.min(ENOUGH_NAME_WIDTH) } else { names };
        (widest(&|edge| self.label(edge).width()), names + BOX_WIDTH)
    }

    fn look_of(&self, edges: &[(&Node, Option<Branch>)]) -> Look {
        edges.iter().map(|(edge, _)| (self.look)(edge)).min().unwrap_or(Look::Grey)
    }

    /// The line that runs down to these edges.
    fn rail(&self, edges: &[(&Node, Option<Branch>)]) -> Text {
        match self.look_of(edges) {
            _ if edges.is_empty() => spaces(1),
            look => self.line_style(look).paint(if look == Look::Heavy { "┃" } else { "│" }),
        }
    }

    /// "├─ 2.1 was born in ───▶", above the `later` edges of its branch.
    fn arrow(&self, edge: &Node, later: &[(&Node, Option<Branch>)], label_width: usize) -> Text {
        let (look, onward) = ((self.look)(edge), self.look_of(later));
        let corner = match (look, onward) {
            (Look::Heavy, _) if later.is_empty() => "┗",
            _ if later.is_empty() => "╰",
            (Look::Heavy, Look::Heavy) => "┣",
            (Look::Heavy, _) => "┡",
            (_, Look::Heavy) => "┠",
            _ => "├",
        };
        let (line, style) = (if look == Look::Heavy { "━" } else { "─" }, self.line_style(look));
        let label = cut(self.label(edge), label_width);
        let shaft = format!(" {}▶", line.repeat(label_width - label.width() + 1));
        text![self.line_style(look.min(onward)).paint(corner), style.paint(line), " ", label, style.paint(shaft)]
    }

    /// "2.1 was born in (place)"
    fn label(&self, edge: &Node) -> Text {
        let theme = self.scene.theme;
        let note = match edge.triple.role {
            _ if self.scene.retrieval.sentences[edge.id.first.sentence].is_background() => " (background)".to_owned(),
            Role::Predicate => String::new(),
            Role::Sentence => " (no triple)".to_owned(),
            role => format!(" ({role:?})").to_lowercase(),
        };
        let (id, relation) = match (self.look)(edge) {
            Look::Heavy => (theme.accent.bold(), theme.relation),
            Look::Plain => (theme.muted, Style::new()),
            Look::Grey => (theme.faint, theme.faint),
        };
        let (id, edited) = (id.paint(edge.id.to_string()), edge.reworded.then(|| theme.warning.paint("✎")));
        text![id, edited, " ", relation.paint(&edge.triple.relation.text), theme.faint.paint(note)]
    }

    fn bracketed(&self, entity: usize, look: Look, room: usize) -> Option<Text> {
        let (name, style) = (&self.graph.entities[entity], self.line_style(look));
        let words = self.name_style(look).paint(cut(name, room.saturating_sub(2)));
        (!name.is_empty()).then(|| text![style.paint("["), words, style.paint("]")])
    }

    /// The rows of an entity's box, with a joint at its foot if `branch` hangs from it.
    fn boxed(&self, entity: usize, look: Look, branch: Option<&Branch>, room: usize) -> Vec<Text> {
        let (style, room) = (self.line_style(look), room.saturating_sub(BOX_WIDTH).max(2));
        let mut lines = wrap(&self.graph.entities[entity], room);
        let most = if self.boxes_all { MOST_NAME_LINES } else { 1 };
        if lines.len() > most {
            let rest = cut(crate::tui::text::concat(lines.split_off(most - 1)), room);
            lines.push(rest);
        }
        let width = lines.iter().map(Text::width).max().unwrap_or(0);
        let [top_left, top_right, bottom_left, bottom_right, across, down] = match look {
            Look::Heavy => ["┏", "┓", "┗", "┛", "━", "┃"],
            _ => ["╭", "╮", "╰", "╯", "─", "│"],
        };
        let joint = match (look, branch.map(|branch| self.look_of(&branch.edges))) {
            (_, None) => across,
            (Look::Heavy, Some(Look::Heavy)) => "┳",
            (Look::Heavy, _) => "┯",
            _ => "┬",
        };
        let (long, name_style) = (across.repeat(width), self.name_style(look));
        let middle = |line| text![style.paint(down), " ", name_style.paint(fit(line, width)), " ", style.paint(down)];
        let mut rows = vec![style.paint(format!("{top_left}{across}{long}{across}{top_right}"))];
        rows.extend(lines.into_iter().map(middle));
        rows.push(style.paint(format!("{bottom_left}{across}{joint}{long}{bottom_right}")));
        rows
    }

    fn line_style(&self, look: Look) -> Style {
        let theme = self.scene.theme;
        [theme.accent, theme.muted, theme.faint][look as usize]
    }

    fn name_style(&self, look: Look) -> Style {
        let theme = self.scene.theme;
        [theme.strong, Style::new(), theme.faint][look as usize]
    }
}
