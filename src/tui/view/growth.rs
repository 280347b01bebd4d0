//! Where the Hops view opens: each chain that the encoder read, hop by hop, and what each hop is worth.

use super::{
    Scene,
    figures::{METER_WIDTH, number},
};
use crate::{
    trace::{Graph, Join, Joiner, Node, TripleId},
    tui::{
        sheet::Sheet,
        state::{Item, Moment, Removal},
        text::{Paint, Text},
    },
};

pub fn fill(scene: &Scene, moment: Moment, mut sheet: Sheet) -> Sheet {
    let (theme, graph) = (scene.theme, moment.graph);
    for vote in moment.order().into_iter().map(|position| moment.hops.votes[position]) {
        let node = &graph.nodes[vote.node];
        if !sheet.rows.is_empty() && scene.is_tall() {
            sheet.gap();
        }
        let share = text![theme.muted.paint("  share "), theme.meter(vote.share, theme.accent, METER_WIDTH)];
        let says = text![theme.muted.paint("  the encoder says "), theme.probs(vote.probs)];
        sheet.item(Item::Node(node.id), text![theme.accent.bold().paint(node.id.to_string()), share, says]);
        add_sentence(scene, &mut sheet, graph, node, node.id.first);
        for join in &node.joins {
            sheet.hanging(None, theme.accent.paint("  ↓ "), hop(scene, graph, join));
            add_sentence(scene, &mut sheet, graph, node, join.to);
        }
    }
    sheet
}

/// With the words lit by which the chain enters it and leaves it.
fn add_sentence(scene: &Scene, sheet: &mut Sheet, graph: &Graph, node: &Node, entry: TripleId) {
    let exits = node.joins.iter().map(|join| join.from).filter(|from| from.sentence == entry.sentence);
    let triples = [entry].into_iter().chain(exits).filter_map(|id| graph.triple_named(id.into()));
    let marks: Vec<_> = triples.flat_map(|triple| scene.marks(triple)).collect();
    let number = scene.theme.accent.paint(format!("{:>3} ", entry.sentence + 1));
    sheet.hanging(None, number, scene.excerpt(&scene.retrieval.sentences[entry.sentence], &marks));
}

/// "round 1: fission .98 from 1.1 to 2.1, “Los Angeles County” · if cut −.95 → ?"
fn hop(scene: &Scene, graph: &Graph, &Join { by, from, to, weight, round }: &Join) -> Text {
    let theme = scene.theme;
    let how = match by {
        Joiner::Link => text![theme.warning.paint(by.to_string())],
        _ => text![theme.muted.paint(format!("round {}: {by} ", round + 1)), theme.strong.paint(number(weight))],
    };
    let subject = graph.node_named(to.into()).map(|node| format!(", “{}”", graph.entities[node.subject]));
    let ends = text![format!(" from {from} to {to}"), subject.filter(|_| by == Joiner::Fission && scene.is_tall())];
    text![how, theme.muted.paint(ends), theme.muted.paint(" · if cut "), scene.if_removed(Removal::Edge(from, to))]
}
