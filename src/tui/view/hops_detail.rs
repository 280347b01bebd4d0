//! The selected node or cell of the Hops view, in words.

use super::{
    Scene,
    figures::{number, signed},
    graph::in_words,
    heat,
};
use crate::{
    trace::{Node, Pooled},
    tui::{
        sheet::Sheet,
        state::{Moment, Phase},
        text::{Paint, Text},
    },
};

pub fn sheet(scene: &Scene, width: usize) -> Option<Sheet> {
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
    fact("claim", in_words(scene, &moment.graph.clauses[moment.step.clause].triple));
    let sentences: Vec<_> = node.id.triples().map(|triple| triple.sentence).collect();
    if let Some(reading) = moment.hops.readings.iter().find(|reading| reading.sentences == sentences) {
        let how = if sentences.len() > 1 { "on the two read together" } else { "on the sentence alone" };
        fact("encoder", text![theme.probs(reading.probs), theme.muted.paint(format!("  {how}"))]);
        if sentences.len() > 1 || node.reworded {
            fact("it read", text![&reading.premise]);
        }
    }
    if moment.attention().is_some() {
        fact("weights", heat::legend(theme));
    }
    Some(sheet)
}

/// "Weight .58 (2.3× uniform), from cosine .93 at scale 8.0."
fn read_out(scene: &Scene, moment: Moment, row: usize, column: usize) -> Option<Text> {
    let attention = moment.attention()?;
    let (weight, cosine) = (attention.weights[row][column], attention.cosines[row][column]);
    let ratio = weight * attention.weights[row].len() as f32;
    let source = format!(" ({ratio:.1}× uniform), from cosine {} at scale {:.1}.", number(cosine), attention.scale);
    Some(text!["Weight ", scene.theme.strong.paint(number(weight)), source])
}

fn meeting(moment: Moment, from: &Node, to: &Node) -> Option<String> {
    let name = |entity: usize| &moment.graph.entities[entity];
    if moment.step.phase == Phase::Fission && from.object != to.subject {
        return Some(format!(" “{}” and “{}” are not one entity.", name(from.object), name(to.subject)));
    }
    let shared = [from.object, from.subject].into_iter().find(|entity| [to.subject, to.object].contains(entity));
    shared.filter(|_| from.id != to.id).map(|entity| format!(" They meet at “{}”.", name(entity)))
}

fn pooling(pooled: Pooled, round: usize) -> String {
    let cosine = format!("Its cosine with the claim in round {} is {}", round + 1, number(pooled.cosine));
    match (pooled.margin, pooled.kept) {
        (Some(margin), _) if pooled.pinned => format!("{cosine}, a margin of {}. Your pin keeps it.", signed(margin)),
        (Some(margin), true) => format!("{cosine}, {} above the best node that is dropped.", number(margin.abs())),
        (Some(margin), false) => format!("{cosine}, {} short of being kept.", number(margin.abs())),
        (None, _) => format!("{cosine}."),
    }
}
