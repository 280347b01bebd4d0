//! The triple graph above one step's heat map, in black, white and one blue, for a paper.

use anyhow::{Context, Result};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::attending;
use crate::{
    analysis::report::html::escaped,
    session::Spot,
    trace::{Branch, Graph, Moment, Node, Trace, forest},
};

const MARGIN: f32 = 16.0;
const LINE: f32 = 15.0;
const BOX: (f32, f32) = (190.0, 50.0);
const BOX_CHARS: usize = 27;
const EDGE: f32 = 170.0;
const ROW: f32 = 60.0;
const CELL: (f32, f32) = (60.0, 24.0);
const LABELS: f32 = 480.0;
const BLUE: &str = "#08519c";

#[derive(Default)]
struct Figure {
    shapes: String,
    width: f32,
    /// The top of what is drawn next.
    y: f32,
}

pub fn document(trace: &Trace, spot: Spot) -> Result<String> {
    let graph =
        trace.graph.as_ref().filter(|graph| !graph.nodes.is_empty()).context("the trace has no triples to draw")?;
    let verdict = trace.verdict.context("the trace has no verdict")?.probs;
    let mut figure = Figure { y: MARGIN, width: 3.0 * BOX.0 + 2.0 * EDGE, ..Figure::default() };
    figure.caption(&trace.query.claim, "bold");
    let edits: String = trace.query.edits.iter().map(|edit| format!("; {edit}")).collect();
    figure.caption(
        &format!("{} {:.2} ({}{edits})", verdict.label(), verdict.confidence(), trace.query.evidence.mode()),
        "normal",
    );
    let moment = attending(trace, spot);
    for tree in forest(&graph.edges()) {
        figure.branch(graph, &tree, MARGIN, moment.and_then(Moment::best));
    }
    moment.into_iter().for_each(|moment| figure.heat_map(moment));
    let (Figure { shapes, y, .. }, width) = (&figure, figure.width + 2.0 * MARGIN);
    let height = y + MARGIN;
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\">\n<title>{}</title>\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{shapes}</svg>\n",
        escaped(&trace.query.claim)
    ))
}

impl Figure {
    fn caption(&mut self, text: &str, weight: &str) {
        for line in lines(text, 120, usize::MAX) {
            self.y += LINE + 2.0;
            self.text((MARGIN, self.y - 4.0), &line, &format!("font-size=\"13\" font-weight=\"{weight}\""));
        }
        self.y += 6.0;
    }

    /// An entity, with its first edge on its own row and the others below.
    fn branch(&mut self, graph: &Graph, branch: &Branch, x: f32, best: Option<&Node>) {
        let top = self.y + BOX.1 / 2.0;
        self.entity(&graph.entities[branch.entity], x);
        for (edge, onward) in &branch.edges {
            let is_best = best.is_some_and(|best| best.id.holds(edge.id.first));
            let (colour, width) = if is_best { (BLUE, 2.5) } else { ("#666", 1.0) };
            let (y, from, to) = (self.y + BOX.1 / 2.0, x + BOX.0, x + BOX.0 + EDGE);
            self.shapes += &format!(
                "<path d=\"M{from} {top}h12V{y}H{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"/>\n\
                 <path d=\"M{to} {y}l-9 -4v8z\" fill=\"{colour}\"/>\n",
                to - 8.0
            );
            let label = lines(&format!("{} {}", edge.id, edge.triple.relation.text), 23, 2);
            for (line, above) in label.iter().rev().zip(0u8..) {
                self.text(
                    (from + 18.0, y - 6.0 - f32::from(above) * LINE),
                    line,
                    &format!("font-style=\"italic\" fill=\"{colour}\""),
                );
            }
            match onward {
                Some(onward) => self.branch(graph, onward, to, best),
                None => {
                    self.entity(&graph.entities[edge.object], to);
                    self.y += ROW;
                }
            }
        }
    }

    fn entity(&mut self, name: &str, x: f32) {
        let (y, (width, height), lines) = (self.y, BOX, lines(name, BOX_CHARS, 3));
        self.shapes += &format!(
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"5\" fill=\"#f6f6f6\" stroke=\"#333\"/>\n"
        );
        let first = y + height / 2.0 + 4.0 - (lines.len() as f32 - 1.0) * LINE / 2.0;
        for (row, line) in lines.iter().enumerate() {
            self.text((x + width / 2.0, first + row as f32 * LINE), line, "text-anchor=\"middle\"");
        }
    }

    /// The shade is the weight itself, from white at 0 to blue at 1.
    fn heat_map(&mut self, moment: Moment) {
        let (Some(attention), nodes) = (moment.attention(), moment.in_play()) else { return };
        self.y += 8.0;
        self.caption(
            &format!(
                "Attention of each row to each column: {}. Uniform is {:.2}.",
                moment.name(),
                attention.ratio_to_uniform(0, 1.0).recip()
            ),
            "normal",
        );
        let left = |column: usize| MARGIN + LABELS + column as f32 * CELL.0;
        let names = moment.columns().into_iter().map(|node| node.id.to_string());
        let names: Vec<_> = names.chain(attention.axes.iter().map(|_| "none".to_owned())).collect();
        self.width = self.width.max(left(names.len()) - MARGIN);
        for (column, name) in names.iter().enumerate() {
            self.text(
                (left(column) + CELL.0 / 2.0, self.y + 14.0),
                name,
                "text-anchor=\"middle\" font-weight=\"bold\"",
            );
        }
        self.y += 20.0;
        for (row, node) in nodes.iter().enumerate() {
            let weights = attention.weights[row].iter().chain(attention.axes.iter().map(|axes| &axes.none[row]));
            let (y, (width, height)) = (self.y, CELL);
            self.text((MARGIN, y + 16.0), &node.id.to_string(), "font-weight=\"bold\"");
            self.text((MARGIN + 80.0, y + 16.0), &lines(&node.triple.to_string(), 60, 1).concat(), "");
            for (x, weight) in (0..).map(left).zip(weights) {
                self.shapes += &format!(
                    "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{BLUE}\" fill-opacity=\"{weight:.3}\" stroke=\"#ccc\"/>\n"
                );
                let ink = if *weight > 0.6 { "#fff" } else { "#000" };
                self.text(
                    (x + width / 2.0, y + 16.0),
                    &format!("{weight:.2}"),
                    &format!("text-anchor=\"middle\" fill=\"{ink}\""),
                );
            }
            self.y += height;
        }
    }

    fn text(&mut self, (x, y): (f32, f32), text: &str, attributes: &str) {
        self.shapes += &format!("<text x=\"{x}\" y=\"{y}\" {attributes}>{}</text>\n", escaped(text));
    }
}

/// At most `most` lines of `width` columns. An ellipsis stands for what does not fit.
pub fn lines(text: &str, width: usize, most: usize) -> Vec<String> {
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while rest.width() > width {
        let mut used = 0;
        let is_past = |c: char| {
            used += c.width().unwrap_or(0);
            used >= width
        };
        let head = &rest[..rest.find(is_past).unwrap_or(rest.len())];
        if lines.len() + 1 == most {
            return [lines, vec![format!("{head}…")]].concat();
        }
        let line = head.rsplit_once(' ').map_or(head, |(words, _)| words);
        lines.push(line.to_owned());
        rest = rest[line.len()..].trim_start();
    }
    [lines, vec![rest.to_owned()]].concat()
}
