//! Draws triples as a graph: entities in boxes, and each relation as a labelled edge on a row of its own.

use ratatui::style::Style;

use super::Scene;
use crate::{
    trace::{Graph, Node, Role, Triple},
    tui::{
        sheet::Sheet,
        state::{Branch, Item, forest},
        text::{Paint, Text, cut, fit, join, spaces},
    },
};

/// How an edge is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Plain,
    /// Part of what is being shown.
    Heavy,
    /// Out of play.
    Grey,
}

pub struct Drawing<'a> {
    pub scene: &'a Scene<'a>,
    pub graph: &'a Graph,
    pub edges: Vec<&'a Node>,
    pub look: &'a dyn Fn(&Node) -> Look,
    /// The rows that it may take and still give every entity a full box.
    pub room: usize,
}

/// A triple in running text, each part in its colour.
pub fn in_words(scene: &Scene, triple: &Triple) -> Text {
    let theme = scene.theme;
    let parts = [(theme.subject, &triple.subject), (theme.relation, &triple.relation), (theme.object, &triple.object)];
    let parts = parts.into_iter().filter(|(_, part)| !part.text.is_empty());
    join(parts.map(|(style, part)| style.paint(&part.text)), " ")
}

impl Scene<'_> {
    /// A node in words: subject, relation and object, and for a chain on from there.
    pub(super) fn path(&self, graph: &Graph, node: &Node) -> Text {
        text![&node.triple.subject.text, " ", self.hops_of(graph, node)]
    }

    /// The same in `width` columns. Many nodes share a subject, so that gives way first.
    pub(super) fn short_path(&self, graph: &Graph, node: &Node, width: usize) -> Text {
        let hops = self.hops_of(graph, node);
        let room = width.saturating_sub(hops.width() + 1).max(width / 4);
        let subject = (room >= 10).then(|| text![cut(&node.triple.subject.text, room), " "]);
        fit(text![subject, hops], width)
    }

    fn hops_of(&self, graph: &Graph, node: &Node) -> Text {
        let triples = node.id.triples().filter_map(|id| graph.triple_named(id.into()));
        let hop = |triple: &Triple| text![self.theme.relation.paint(&triple.relation.text), " ", &triple.object.text];
        join(triples.map(hop), self.theme.muted.paint(" → "))
    }
}

impl Drawing<'_> {
    pub fn add_to(&self, sheet: &mut Sheet) {
        for tree in forest(&self.edges) {
            let lit = tree.edges.iter().map(|(edge, _)| (self.look)(edge));
            let look = lit.min_by_key(|look| [1, 0, 2][*look as usize]).unwrap_or(Look::Plain);
            self.boxed(&self.graph.entities[tree.entity], look, true, sheet.width)
                .into_iter()
                .for_each(|row| sheet.line(row));
            self.add_edges(&tree, &spaces(2), sheet);
        }
    }

    /// Hangs a branch's edges below its box, each row after `rails`.
    fn add_edges(&self, branch: &Branch, rails: &Text, sheet: &mut Sheet) {
        let theme = self.scene.theme;
        let room = sheet.width.saturating_sub(rails.width());
        let longest = branch.edges.iter().map(|(edge, _)| self.label(edge).width()).max().unwrap_or(0);
        let label_width = longest.min((room * 2 / 5).max(12));
        let arrow_width = label_width + 6;
        for (position, (edge, child)) in branch.edges.iter().enumerate() {
            let (look, last) = ((self.look)(edge), position + 1 == branch.edges.len());
            let (line, style) = (if look == Look::Heavy { "━" } else { "─" }, self.line_style(look));
            let label = cut(self.label(edge), label_width);
            let shaft = format!(" {}▶", line.repeat(label_width - label.width() + 1));
            let corner = theme.muted.paint(if last { "╰" } else { "├" });
            let arrow = text![rails.clone(), corner, style.paint(line), " ", label, style.paint(shaft)];
            let rail = |rail: &str| text![rails.clone(), theme.muted.paint(rail), spaces(arrow_width - 1)];
            let below = rail(if last { " " } else { "│" });

            let (item, room) = (Item::Node(edge.id), room.saturating_sub(arrow_width));
            let name = &self.graph.entities[edge.object];
            if child.is_some() || (self.is_roomy() && !name.is_empty()) {
                let [top, middle, bottom] = self.boxed(name, look, child.is_some(), room);
                sheet.line(text![rail("│"), top]);
                sheet.item(item, text![arrow, middle, self.elsewhere(edge, child.is_some())]);
                sheet.line(text![below.clone(), bottom]);
            } else {
                let name = self.name_style(look).paint(cut(name, room.saturating_sub(4)));
                let chip = (name.width() > 0).then(|| text![style.paint("["), name, style.paint("]")]);
                sheet.item(item, text![arrow, chip, self.elsewhere(edge, false)]);
            }
            if let Some(child) = child {
                self.add_edges(child, &text![below, spaces(2)], sheet);
            }
        }
    }

    fn is_roomy(&self) -> bool {
        3 * (self.edges.len() + 2) <= self.room
    }

    /// "2.1 was born in (place)"
    fn label(&self, edge: &Node) -> Text {
        let theme = self.scene.theme;
        let note = match edge.triple.role {
            Role::Predicate => String::new(),
            Role::Sentence => " (no triple)".to_owned(),
            role => format!(" ({role:?})").to_lowercase(),
        };
        let (id, relation) = match (self.look)(edge) {
            Look::Grey => (theme.faint, theme.faint),
            Look::Plain => (theme.muted, Style::new()),
            Look::Heavy => (theme.accent.bold(), theme.relation),
        };
        let edited = edge.reworded.then(|| theme.warning.paint("✎"));
        text![
            id.paint(edge.id.to_string()),
            edited,
            " ",
            relation.paint(&edge.triple.relation.text),
            theme.faint.paint(note)
        ]
    }

    /// Marks an object whose own edges are drawn in another place.
    fn elsewhere(&self, edge: &Node, drawn_here: bool) -> Option<Text> {
        let has_edges = self.edges.iter().any(|other| other.subject == edge.object);
        (has_edges && !drawn_here).then(|| self.scene.theme.muted.paint(" ↗"))
    }

    fn boxed(&self, name: &str, look: Look, has_edges: bool, room: usize) -> [Text; 3] {
        let (style, name) = (self.line_style(look), cut(name, room.saturating_sub(6)));
        let [top_left, top_right, bottom_left, bottom_right, across, down, tee] = match look {
            Look::Heavy => ["┏", "┓", "┗", "┛", "━", "┃", "┯"],
            _ => ["╭", "╮", "╰", "╯", "─", "│", "┬"],
        };
        let (long, joint) = (across.repeat(name.width()), if has_edges { tee } else { across });
        let name = if has_edges { self.name_style(look).bold() } else { self.name_style(look) }.paint(name);
        [
            style.paint(format!("{top_left}{across}{long}{across}{top_right}")),
            text![style.paint(down), " ", name, " ", style.paint(down)],
            style.paint(format!("{bottom_left}{across}{joint}{long}{bottom_right}")),
        ]
    }

    fn line_style(&self, look: Look) -> Style {
        if look == Look::Heavy {
            self.scene.theme.accent
        } else if look == Look::Plain {
            self.scene.theme.muted
        } else {
            self.scene.theme.faint
        }
    }

    fn name_style(&self, look: Look) -> Style {
        if look == Look::Grey { self.scene.theme.faint } else { Style::new() }
    }
}
