//! One step of a trace as a figure for a paper, which is legible at the width of one column.

mod canvas;
mod graph;
mod heat;
mod pdf;
mod phrases;

use std::collections::BTreeSet;

use anyhow::{Context, Result};
pub use pdf::pdf;

use self::canvas::{BOLD, Canvas, MARGIN, MUTED, PLAIN};
use crate::{
    session::{Spot, View},
    steps::Moment,
    trace::{Node, Trace},
};

/// The room for a sentence's number.
const NUMBER_WIDTH: f32 = 22.0;

/// The phrases, a heat map or the whole graph, if `spot` shows one of those. Elsewhere it is the chains that were read.
pub fn svg(trace: &Trace, spot: Spot) -> Result<String> {
    let verdict = trace.verdict.context("the trace has no verdict")?.probs;
    let mut canvas = Canvas::default();
    canvas.paragraph(MARGIN, &trace.query.claim, BOLD);
    let edits: String = trace.query.edits.iter().map(|edit| format!("; {edit}")).collect();
    let mode = trace.query.evidence.mode();
    canvas.paragraph(MARGIN, &format!("{} {:.2} ({mode}{edits})", verdict.label(), verdict.confidence()), PLAIN);
    canvas.gap();

    let is_here = |moment: &Moment| spot.view == View::Hops && moment.step == spot.step && moment.attention().is_some();
    let sentences = match (spot.view, Moment::all(trace).into_iter().find(is_here)) {
        (View::Phrases, _) => phrases::draw(&mut canvas, trace)?,
        (_, Some(moment)) => sentences_of(&heat::draw(&mut canvas, moment)),
        (view, None) => sentences_of(&graph::draw(&mut canvas, trace, view == View::Triples)?),
    };
    evidence(&mut canvas, trace, &sentences);
    Ok(canvas.finish(&trace.query.claim))
}

fn sentences_of(nodes: &[&Node]) -> BTreeSet<usize> {
    nodes.iter().flat_map(|node| node.id.sentences()).collect()
}

fn evidence(canvas: &mut Canvas, trace: &Trace, shown: &BTreeSet<usize>) {
    let sentences = trace.retrieval.iter().flat_map(|retrieval| retrieval.read());
    canvas.rule();
    for (at, sentence) in sentences.filter(|(at, _)| shown.contains(at)) {
        canvas.labelled(&(at + 1).to_string(), NUMBER_WIDTH, &sentence.titled(), MUTED);
    }
}
