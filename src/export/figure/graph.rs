//! The triple graph, as boxes that hang from each other.

use anyhow::{Context, Result};

use super::canvas::{BLUE, Canvas, LINE, MARGIN, PLAIN, width_of};
use crate::{
    steps::{Branch, Moment, forest},
    trace::{Graph, Node, Trace},
};

/// How far an object's box stands to the right of its subject's, and its edge's line.
const INDENT: f32 = 30.0;
const RAIL: f32 = 10.0;
const PADDING: f32 = 4.0;

struct Drawing<'a> {
    canvas: &'a mut Canvas,
    graph: &'a Graph,
    /// The node with the largest share of the vote, whose edges are heavy.
    best: Option<&'a Node>,
}

/// Every triple, or only those of the nodes that voted. Returns those that it drew.
pub fn draw<'a>(canvas: &mut Canvas, trace: &'a Trace, is_whole: bool) -> Result<Vec<&'a Node>> {
    let graph =
        trace.graph.as_ref().filter(|graph| !graph.nodes.is_empty()).context("the trace has no triples to draw")?;
    let (vote, mut edges) = (Moment::deciding(trace), graph.edges());
    if let Some(voters) = vote.map(Moment::in_play).filter(|_| !is_whole) {
        // A chain may leave a sentence by another triple than it came in by.
        let leaves_by = |voter: &Node, edge: &Node| voter.joins.iter().any(|join| join.from == edge.id.first);
        edges.retain(|edge| voters.iter().any(|voter| voter.id.holds(edge.id.first) || leaves_by(voter, edge)));
    }
    let mut drawing = Drawing { canvas, graph, best: vote.and_then(Moment::best) };
    for tree in forest(&edges) {
        drawing.entity(tree.entity, MARGIN);
        drawing.edges(&tree, MARGIN);
        drawing.canvas.gap();
    }
    Ok(edges)
}

impl Drawing<'_> {
    /// Below the box of the branch's entity, which starts at `left`.
    fn edges(&mut self, branch: &Branch, left: f32) {
        let (top, inner) = (self.canvas.y, left + INDENT);
        for (edge, onward) in &branch.edges {
            let is_best = self.best.is_some_and(|best| best.id.holds(edge.id.first));
            let (colour, width) = if is_best { (BLUE, 2.0) } else { ("#555", 0.8) };
            let label = format!("{} {}", edge.id, edge.triple.relation.text);
            self.canvas.y += PADDING;
            self.canvas.paragraph(inner, &label, &format!(r#"font-style="italic" fill="{colour}""#));
            let (rail, y) = (left + RAIL, self.canvas.y + PADDING + LINE / 2.0);
            self.canvas.shape(format!(
                r#"<path d="M{rail} {top}V{y}H{}" fill="none" stroke="{colour}" stroke-width="{width}"/><path d="M{inner} {y}l-8 -4v8z" fill="{colour}"/>"#,
                inner - 2.0 * PADDING
            ));
            self.entity(edge.object, inner);
            if let Some(onward) = onward {
                self.edges(onward, inner);
            }
        }
    }

    fn entity(&mut self, entity: usize, left: f32) {
        let (name, inside) = (&self.graph.entities[entity], left + 1.5 * PADDING);
        let lines = self.canvas.wrapped(inside, name);
        let width = lines.iter().map(|line| width_of(line)).fold(INDENT, f32::max) + 4.0 * PADDING;
        let size = (width, lines.len() as f32 * LINE + 2.0 * PADDING);
        self.canvas.rectangle(
            (left, self.canvas.y),
            size,
            r##"rx="4" fill="#f4f4f4" stroke="#333" stroke-width="0.8""##,
        );
        self.canvas.y += PADDING;
        self.canvas.paragraph(inside, name, PLAIN);
        self.canvas.y += PADDING;
    }
}
