//! The triple graph in Graphviz's language.

use crate::{
    steps::Moment,
    trace::{Trace, printable},
};

const LINE_CHARS: usize = 28;

/// The edges of the node with the largest share of the vote are heavy, and background triples are dashed.
pub fn graph(trace: &Trace) -> Option<String> {
    let graph = trace.graph.as_ref()?;
    let best = Moment::deciding(trace).and_then(Moment::best);
    let title = format!("{} ({})", trace.query.claim, trace.query.evidence.mode());
    let mut dot =
        format!("digraph {{\n  label={};\n  rankdir=LR;\n  node [shape=box, style=rounded];\n", quoted(&title, 100));
    for (index, name) in graph.entities.iter().enumerate() {
        dot += &format!("  e{index} [label={}];\n", quoted(name, LINE_CHARS));
    }
    for edge in graph.edges() {
        let width = if best.is_some_and(|best| best.id.holds(edge.id.first)) { 3 } else { 1 };
        let label = quoted(&format!("{} {}", edge.id, edge.triple.relation.text), LINE_CHARS);
        let is_background = trace.retrieval.as_ref()?.sentences[edge.id.first.sentence].is_background();
        let dashes = if is_background { ", style=dashed" } else { "" };
        dot += &format!("  e{} -> e{} [label={label}, penwidth={width}{dashes}];\n", edge.subject, edge.object);
    }
    Some(dot + "}\n")
}

/// Graphviz reads entities such as &amp; in any label.
fn quoted(text: &str, width: usize) -> String {
    let text = printable(text);
    let escaped = super::wrap::lines(&text, width)
        .into_iter()
        .map(|line| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"));
    format!("\"{}\"", escaped.collect::<Vec<_>>().join("\\n"))
}
