//! Beside the Hops view's table: the selection in words, each node's fate, and what the encoder read.

use super::{
    Scene,
    figures::{number, signed},
    heat,
};
use crate::{
    trace::{Node, Pooled, Round},
    tui::{
        sheet::Sheet,
        state::{Moment, Phase, Removal},
        text::{Paint, Text, concat, fit, right},
    },
};

pub fn selection(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, moment) = (scene.theme, scene.app.moment()?);
    let node = moment.graph.node_named(scene.app.selected_node()?)?;
    let mut sheet = Sheet::new(format!("Node {}", node.id), width);
    let mut quoted = vec![node.id];
    let position = moment.position(node.id);
    match (scene.app.cell(), position, moment.round()) {
        (Some((row, column)), ..) => {
            let other = moment.in_play()[column];
            sheet.title = format!("{} → {}", node.id, other.id);
            sheet.paragraph(text![read_out(scene, moment, row, column)?, meeting(moment, node, other)]);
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
    if let Some(rerun) = node.id.triple().and_then(|triple| scene.rerun(Removal::Triple(triple))) {
        fact("if removed", rerun);
    }
    if moment.attention().is_some() {
        fact("shades", heat::legend(theme));
    }
    Some(sheet)
}

/// Each node's cosine with the claim in every round that it reached, and its part in the vote.
pub fn through_the_rounds(scene: &Scene, width: usize) -> Option<Sheet> {
    const COLUMN: usize = 7;
    let (theme, moment) = (scene.theme, scene.app.moment().filter(|moment| !moment.hops.votes.is_empty())?);
    let (graph, hops, selected) = (moment.graph, moment.hops, scene.app.selected_node());
    let mut sheet = Sheet::new("Cosine with the claim, round by round", width);
    let row =
        |name: Text, rounds: Text, share: Text, says: Text| text![fit(name, 9), rounds, right(share, 8), "  ", says];
    let numbers = concat((1..=hops.rounds.len()).map(|round| right(round.to_string(), COLUMN)));
    sheet.head.push(row(text!["node"], numbers, text!["share"], text!["it says"]));
    for node in moment.by_importance() {
        let is_own = |index: usize| graph.nodes[index].id == node.id;
        let cosine = |round: &Round| {
            let pooled = round.nodes.iter().position(|index| is_own(*index)).map(|at| round.pooling[at]);
            let style = |pooled: Pooled| if pooled.kept { Default::default() } else { theme.faint };
            right(pooled.map(|pooled| style(pooled).paint(number(pooled.cosine))), COLUMN)
        };
        let vote = hops.votes.iter().find(|vote| is_own(vote.node));
        let name = if selected == Some(node.id) { theme.accent.bold() } else { theme.muted }.paint(node.id.to_string());
        let says = vote.map_or(theme.faint.paint("dropped"), |vote| theme.probs(vote.probs));
        sheet.line(row(name, concat(hops.rounds.iter().map(cosine)), text![vote.map(|vote| number(vote.share))], says));
    }
    Some(sheet)
}

/// The passes of the encoder from which the nodes start.
pub fn readings(scene: &Scene, width: usize) -> Option<Sheet> {
    let mut sheet = Sheet::new("What the encoder read, and said on its own", width);
    for reading in &scene.app.moment()?.hops.readings {
        scene.add_reading(&mut sheet, reading, None);
    }
    (!sheet.rows.is_empty()).then_some(sheet)
}

/// "Weight .58 (2.3× uniform), from cosine .93 at scale 8.0."
fn read_out(scene: &Scene, moment: Moment, row: usize, column: usize) -> Option<Text> {
    let attention = moment.attention()?;
    let (weight, cosine) = (attention.weights[row][column], attention.cosines[row][column]);
    let ratio = heat::ratio_to_uniform(attention, row, column);
    let source = format!(" ({ratio:.1}× uniform), from cosine {} at scale {:.1}.", number(cosine), attention.scale);
    Some(text!["Weight ", scene.theme.strong.paint(number(weight)), source])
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
    let cosine = format!("Its cosine with the claim in round {} is {}", round + 1, number(pooled.cosine));
    match (pooled.margin, pooled.kept) {
        (Some(margin), _) if pooled.pinned => format!("{cosine}, a margin of {}. Your pin keeps it.", signed(margin)),
        (Some(margin), true) => format!("{cosine}. That beats the best dropped node by {}.", number(margin.abs())),
        (Some(margin), false) => format!("{cosine}. That is {} too low to be kept.", number(margin.abs())),
        (None, _) => format!("{cosine}."),
    }
}
