//! The Hops view: GLAF's nodes at one step, as the chains that were read, a heat map, a pooling table or the vote.

use super::{
    Plan, Scene, chain,
    figures::{METER_WIDTH, PROBS_WIDTH, number, signed},
    growth, heat, hops_detail,
    layout::Slot,
    node_table::Table,
};
use crate::{
    trace::Pooled,
    tui::{
        sheet::Sheet,
        state::{Moment, Phase, Removal, Values},
        text::{Paint, Text, fit, right},
    },
};

pub const PLAN: Plan = Plan {
    caption,
    panes: &[
        Slot::left(
            nodes,
            "A node is one triple, or a chain of them from several sentences. Step by step, nodes are joined, and the best are read.",
        ),
        Slot::right(hops_detail::selection, "The selected node or cell in words, and the sentences behind it."),
        Slot::left(best_chain, "The triples that were read. The heavy path counts most in the vote."),
        Slot::right(
            hops_detail::through_the_rounds,
            "How well each node fitted the claim after each round, from −1 to 1.",
        )
        .spare(),
        Slot::right(
            hops_detail::readings,
            "Each text exactly as the large model got it, and what that said of the claim.",
        )
        .spare(),
    ],
};

fn caption(scene: &Scene) -> Option<Text> {
    let moment = scene.app.moment()?;
    let makes_chains = moment.hops.is_by_attention();
    Some(text![match (moment.step.phase, moment.round()) {
        (Phase::Chain, _) => "Attention chose these sentences. The encoder read each group as one text.".to_owned(),
        (Phase::Fission, _) if makes_chains =>
            "Fission: an object seeks a sentence about it. A strong edge makes a chain.".to_owned(),
        (Phase::Aggregation, _) if makes_chains =>
            "Aggregation: a node looks for the parts of the claim that it lacks.".to_owned(),
        (Phase::Vote, _) if makes_chains =>
            "The vote: a reading counts by its pooled share, and less if it is silent.".to_owned(),
        (Phase::Fission, _) => "Fission: each node's object looks for a subject that is the same thing.".to_owned(),
        (Phase::Aggregation, _) => "Aggregation: each node takes in the nodes that are most like it.".to_owned(),
        (Phase::Pooling, Some(round)) => match round.pooling.iter().filter(|pooled| pooled.kept).count() {
            kept if kept == round.nodes.len() =>
                format!("Pooling: there is room for all {kept}, so no node is dropped."),
            1 => format!("Pooling: of {} nodes, it keeps the one that fits the claim best.", round.nodes.len()),
            kept => format!("Pooling: of {} nodes, it keeps the {kept} that fit the claim best.", round.nodes.len()),
        },
        _ => "The vote: each node that is left judges the claim, and counts by its share.".to_owned(),
    }])
}

fn nodes(scene: &Scene, width: usize) -> Option<Sheet> {
    let moment = scene.app.moment()?;
    let id_width = moment.rows().iter().map(|node| node.id.to_string().len() + 1).max().unwrap_or(0);
    let mut table = Table { scene, moment, sheet: Sheet::new(title(scene, moment), width), id_width };
    if moment.hops.votes.is_empty() {
        table
            .sheet
            .paragraph(scene.theme.muted.paint("With no evidence there are no nodes, and nothing to reason over."));
        return Some(table.sheet);
    }
    if let Some(layer) = moment.layer() {
        let lead = scene.theme.muted.paint(format!("If {} weighed all alike: ", layer.name()));
        table.sheet.head.push(text![lead, scene.if_removed(Removal::Layer(layer))]);
    }
    let columns_width = match moment.step.phase {
        Phase::Chain => return Some(growth::fill(scene, moment, table.sheet)),
        Phase::Fission | Phase::Aggregation => heat::fill(&mut table)?,
        Phase::Pooling => pooling(&mut table)?,
        Phase::Vote => vote(&mut table),
    };
    for (node, round, pooled) in moment.dropped() {
        let why = pooled.margin.map_or("same text".to_owned(), |margin| format!("margin {}", signed(margin)));
        let fate = format!(" out in round {}, {why}", round + 1);
        table.row(node, false, scene.theme.faint.paint(fit(fate, columns_width)));
    }
    Some(table.sheet)
}

/// "Round 1 of 3 · fission · weights  ●○○ ○○○ ○○○ ○"
fn title(scene: &Scene, moment: Moment) -> String {
    let values = moment.attention().map_or("", |_| match scene.app.cursor.values {
        Values::Weights => " · weights",
        Values::Ratios => " · ratios to uniform",
        Values::Scores => " · raw scores",
    });
    let steps = Moment::all(scene.trace).into_iter().map(|other| other.step);
    let dots = steps.filter(|step| step.clause == moment.step.clause).flat_map(|step| {
        let starts_group = matches!(step.phase, Phase::Chain | Phase::Fission | Phase::Vote);
        [if starts_group { " " } else { "" }, if step <= moment.step { "●" } else { "○" }]
    });
    let name = moment.name();
    format!("{}{}{values} {}", name[..1].to_uppercase(), &name[1..], dots.collect::<String>())
}

/// Returns the width of its columns.
fn pooling(table: &mut Table) -> Option<usize> {
    let (theme, moment) = (table.scene.theme, table.moment);
    let (round, nodes) = (moment.round()?, moment.in_play());
    let has_margins = round.pooling.iter().any(|pooled| pooled.margin.is_some());
    let share_width = if table.sheet.width >= 100 || !has_margins { METER_WIDTH } else { 8 };
    let columns = |score: &str, share: Text, margin: &str, fate: Text| {
        let margin = has_margins.then(|| right(margin, 7));
        text![right(score, 6), "  ", fit(share, share_width), margin, "  ", fit(fate, 7)]
    };
    let heading = columns("score", text!["share"], "margin", Text::default());
    let width = heading.width();
    table.heading("node", heading, "if removed");
    for position in moment.order() {
        let Pooled { score, share, margin, kept, pinned } = round.pooling[position];
        let fate = match (pinned, kept) {
            (true, _) => theme.warning.paint("pinned"),
            (_, true) => theme.accent.paint("kept"),
            (_, false) if margin.is_none() => theme.muted.paint("same"),
            (_, false) => theme.muted.paint("dropped"),
        };
        let share = theme.meter(share, if kept { theme.accent } else { theme.muted }, share_width);
        table.row(nodes[position], kept, columns(&number(score), share, &margin.map(signed).unwrap_or_default(), fate));
    }
    Some(width)
}

fn vote(table: &mut Table) -> usize {
    let (theme, moment) = (table.scene.theme, table.moment);
    let columns = |pooled: &str, share: Text, says: Text| {
        let pooled = moment.hops.is_by_attention().then(|| fit(pooled, 7));
        text![" ", pooled, fit(share, METER_WIDTH), "  ", fit(says, PROBS_WIDTH)]
    };
    let heading = columns("pooled", text!["share"], text!["it says"]);
    let width = heading.width();
    table.heading("node", heading, "if removed");
    for vote in moment.order().into_iter().map(|position| moment.hops.votes[position]) {
        let share = theme.meter(vote.share, theme.accent, METER_WIDTH);
        table.row(
            &moment.graph.nodes[vote.node],
            true,
            columns(&vote.pooled.map(number).unwrap_or_default(), share, theme.probs(vote.probs)),
        );
    }
    let total = columns("", theme.strong.paint("together"), theme.probs(moment.hops.probs));
    table.sheet.line(text![fit("", table.start_of(width)), total]);
    width
}

fn best_chain(scene: &Scene, width: usize) -> Option<Sheet> {
    let moment = scene.app.moment()?;
    let other_rows = moment.graph.nodes.len() + if scene.is_wide { 7 } else { 19 };
    chain::sheet(scene, moment, width, scene.height.saturating_sub(other_rows))
}
