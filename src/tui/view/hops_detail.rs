//! Beside the Hops view's table: the selection in words, each node's fate, and what the encoder read.

use super::{Scene, figures::number, heat};
use crate::{
    trace::{Node, NodeId, Pooled, Round, STRONG_EDGE},
    tui::{
        sheet::Sheet,
        state::{Moment, Phase},
        text::{Paint, Text, concat, fit, right},
    },
};

pub fn selection(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, moment) = (scene.theme, scene.app.moment().filter(|moment| moment.step.phase != Phase::Chain)?);
    let node = moment.graph.node_named(scene.app.selected_node()?)?;
    let mut sheet = Sheet::new(format!("Node {}", node.id), width);
    let mut quoted = vec![node.id];
    let position = moment.position(node.id);
    match (scene.app.cell(), position, moment.round()) {
        (Some((row, column)), ..) => {
            let other = moment.columns()[column];
            sheet.title = format!("{} → {}", node.id, other.id);
            sheet.paragraph(read_out(scene, moment, row, column)?);
            quoted.push(other.id);
        }
        (_, Some(position), Some(round)) => sheet.paragraph(pooling(round.pooling[position], moment.step.round)),
        (_, Some(position), None) => {
            let vote = moment.hops.votes[position];
            sheet.paragraph(text![
                format!("With a share of {}, it says ", number(vote.share)),
                theme.verdict(vote.probs),
                "."
            ]);
        }
        (_, None, _) => {
            let (_, round, pooled) = moment.dropped().into_iter().find(|(other, ..)| other.id == node.id)?;
            sheet.paragraph(pooling(pooled, round));
        }
    }
    scene.quote_nodes(&mut sheet, moment.graph, &quoted);

    sheet.gap();
    let mut fact = |label: &str, text: Text| sheet.labelled(theme.muted.paint(label), text);
    fact("claim", scene.in_words(&moment.graph.clauses[moment.step.clause].triple));
    if let Some(rerun) = node.removal().and_then(|removal| scene.rerun(removal)) {
        fact("if removed", rerun);
    }
    if moment.attention().is_some() {
        fact("shades", heat::legend(theme));
    }
    Some(sheet)
}

/// Each node's score in every round that it reached, and its part in the vote.
pub fn through_the_rounds(scene: &Scene, width: usize) -> Option<Sheet> {
    const COLUMN: usize = 7;
    let (theme, moment) = (scene.theme, scene.app.moment().filter(|moment| !moment.hops.votes.is_empty())?);
    let (graph, hops, selected) = (moment.graph, moment.hops, scene.app.selected_node());
    let mut sheet = Sheet::new("Each node's score, round by round", width);
    let id_width = graph.nodes.iter().map(|node| node.id.to_string().len() + 2).fold(9, usize::max);
    let row = |name: Text, rounds: Text, share: Text, says: Text| {
        text![fit(name, id_width), rounds, right(share, 8), "  ", says]
    };
    let numbers = concat((1..=hops.rounds.len()).map(|round| right(round.to_string(), COLUMN)));
    sheet.head.push(row(text!["node"], numbers, text!["share"], text!["it says"]));
    for node in moment.by_importance() {
        let is_own = |index: usize| graph.nodes[index].id == node.id;
        let score = |round: &Round| {
            let pooled = round.nodes.iter().position(|index| is_own(*index)).map(|at| round.pooling[at]);
            let style = |pooled: Pooled| if pooled.kept { Default::default() } else { theme.faint };
            right(pooled.map(|pooled| style(pooled).paint(number(pooled.score))), COLUMN)
        };
        let vote = hops.votes.iter().find(|vote| is_own(vote.node));
        let name = if selected == Some(node.id) { theme.accent.bold() } else { theme.muted }.paint(node.id.to_string());
        let says = vote.map_or(theme.faint.paint("dropped"), |vote| theme.probs(vote.probs));
        sheet.line(row(name, concat(hops.rounds.iter().map(score)), text![vote.map(|vote| number(vote.share))], says));
    }
    Some(sheet)
}

/// Word for word, with any words masked that an edit has dropped.
pub fn readings(scene: &Scene, width: usize) -> Option<Sheet> {
    let mut sheet = Sheet::new("What the encoder read, word for word", width);
    for reading in &scene.app.moment()?.hops.readings {
        scene.add_reading(&mut sheet, reading, None);
    }
    (!sheet.rows.is_empty()).then_some(sheet)
}

/// "Weight .58 (2.3× uniform), from score .93 at scale 8.0.", and what came of it.
fn read_out(scene: &Scene, moment: Moment, row: usize, column: usize) -> Option<Text> {
    let (attention, from, to) = (moment.attention()?, moment.in_play()[row], moment.columns()[column]);
    let makes_chains = attention.axes.is_some();
    if makes_chains && !moment.has_edge(from.id, to.id) {
        return Some(text!["They share a sentence, and a sentence is always read whole."]);
    }
    let (weight, score) = (attention.weights[row][column], attention.scores[row][column]);
    let ratio = attention.ratio_to_uniform(row, weight);
    let source = format!(" ({ratio:.1}× uniform), from score {} at scale {:.1}.", number(score), attention.scale);
    let result = if makes_chains { Some(chain_made(moment, from, to)) } else { meeting(moment, from, to) };
    Some(text!["Weight ", scene.theme.strong.paint(number(weight)), source, result])
}

fn chain_made(moment: Moment, from: &Node, to: &Node) -> String {
    let sentence = to.id.first.sentence;
    let of_this_cell = |(start, chain): (NodeId, &Node)| {
        let join = chain.joins.last().filter(|join| start == from.id && join.to.sentence == sentence)?;
        Some(format!(" With {} on sentence {}, it makes the chain {}.", number(join.weight), sentence + 1, chain.id))
    };
    let otherwise = || {
        format!(" No chain: that takes {} on a sentence, and no stronger way to the same text.", number(STRONG_EDGE))
    };
    moment.made().into_iter().find_map(of_this_cell).unwrap_or_else(otherwise)
}

fn meeting(moment: Moment, from: &Node, to: &Node) -> Option<String> {
    let name = |entity: usize| &moment.graph.entities[entity];
    if moment.step.phase == Phase::Fission && from.object != to.subject {
        return Some(format!(" No bridge: the graph keeps “{}” and “{}” apart.", name(from.object), name(to.subject)));
    }
    let shared = [from.object, from.subject].into_iter().find(|entity| [to.subject, to.object].contains(entity));
    shared.filter(|_| from.id != to.id).map(|entity| format!(" They meet at “{}”.", name(entity)))
}

fn pooling(pooled: Pooled, round: usize) -> String {
    let score = format!("Its score for fitting the claim in round {} is {}", round + 1, number(pooled.score));
    match (pooled.margin, pooled.kept) {
        _ if pooled.pinned => format!("{score}. Your edit keeps it, with a share of {}.", number(pooled.share)),
        (Some(margin), true) => format!("{score}. That beats the best dropped node by {}.", number(margin.abs())),
        (Some(margin), false) => format!("{score}. That is {} too low to be kept.", number(margin.abs())),
        (None, true) => format!("{score}."),
        (None, false) => format!("{score}. A better node has the same sentences."),
    }
}
