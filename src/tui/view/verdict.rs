//! The Verdict view: an account in plain words, the two verifiers, and what each piece of evidence is worth.

use super::{
    Plan, Scene, account, chain,
    figures::{IF_REMOVED_WIDTH, PROBS_WIDTH, number},
    layout::Slot,
    phrases,
};
use crate::{
    trace::{Label, Probs},
    tui::{
        sheet::Sheet,
        state::{Item, Moment, Removal},
        text::{Paint, Text, concat, fit, right},
    },
};

pub const PLAN: Plan = Plan {
    caption: |scene| {
        let how = if scene.trace.outside().is_some() { "is your model's" } else { "weighs GLAF and LOREN" };
        Some(text![format!("The verdict {how}. “If removed” is a real rerun.")])
    },
    panes: &[
        Slot::left(account::sheet, "The verdict and its reasons, put together from the steps before."),
        Slot::left(
            worth,
            "The check was run again without each sentence. −.40 means that the verdict's probability fell by that much.",
        ),
        Slot::right(verifiers, "What each checker says, and how much it counts."),
        Slot::right(shares, "The texts that GLAF read: how much each counts, and what it says."),
        Slot::left(best_chain, "The triples that were read. The heavy path counts most in the vote.").spare(),
        Slot::right(phrase_verdicts, "Each phrase of the claim, and the words of the evidence that fill its place.")
            .spare(),
        Slot::right(timings, "How long this check took.").spare(),
    ],
};

fn verifiers(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, trace, verdict) = (scene.theme, scene.trace, scene.trace.verdict?);
    let mut sheet = Sheet::new("Verifiers", width);
    let meter_width = (width.saturating_sub(15) / 3).saturating_sub(2).min(24);
    let row = |name: Text, weight: &str, cells: [Text; 3]| {
        text![fit(name, 7), fit(weight, 6), concat(cells.map(|cell| text!["  ", fit(cell, meter_width)]))]
    };
    let meters = |probs: Probs| Label::ALL.map(|label| theme.meter(probs.of(label), theme.label(label), meter_width));
    sheet.head.push(row(Text::default(), "weight", Label::ALL.map(|label| theme.named(label))));
    trace.mix().for_each(|(name, weight, probs)| sheet.line(row(text![name], &number(weight), meters(probs))));
    if trace.outside().is_none() {
        sheet.line(theme.strong.paint(row(text!["both"], "", meters(verdict.probs))));
    }
    Some(sheet)
}

fn worth(scene: &Scene, width: usize) -> Option<Sheet> {
    let theme = scene.theme;
    let lead = |number: &str, worth: Text| text![right(number, 3), "  ", fit(worth, IF_REMOVED_WIDTH + 2)];
    let label = scene.trace.verdict?.probs.label();
    let mut sheet = Sheet::new(format!("If a sentence is removed: the change in {label}"), width);
    for (index, sentence) in scene.retrieval.read() {
        let lead = lead(&(index + 1).to_string(), scene.if_removed(Removal::Sentence(index)));
        let title_width = if scene.is_tall() { width } else { width / 5 };
        let (item, words) = (Item::Sentence(index), scene.titled(sentence, &[], title_width));
        if scene.is_tall() { sheet.hanging(Some(item), lead, words) } else { sheet.item(item, text![lead, words]) }
    }
    let control = text![theme.muted.paint("the control, with no evidence: "), scene.rerun(Removal::AllEvidence)];
    sheet.line(text![lead("all", scene.if_removed(Removal::AllEvidence)), control]);
    Some(sheet)
}

fn best_chain(scene: &Scene, width: usize) -> Option<Sheet> {
    chain::sheet(scene, Moment::deciding(scene.trace)?, width, scene.height / 2)
}

fn phrase_verdicts(scene: &Scene, width: usize) -> Option<Sheet> {
    let sheet = phrases::table(scene, width, false)?.without_items();
    Some(Sheet { title: format!("LOREN's {}", sheet.title), ..sheet })
}

fn timings(scene: &Scene, width: usize) -> Option<Sheet> {
    let mut sheet = Sheet::new("Milliseconds in each stage", width);
    let stages = scene.trace.milliseconds.named().into_iter().map(|(name, time)| format!("{name} {time:.0}"));
    sheet.paragraph(stages.collect::<Vec<_>>().join(" · "));
    Some(sheet)
}

fn shares(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, graph, glaf) = (scene.theme, scene.trace.graph.as_ref()?, scene.trace.glaf()?);
    let mut sheet = Sheet::new("Each node's share in GLAF", width);
    for (clause, hops) in graph.clauses.iter().zip(&glaf.clauses) {
        if glaf.clauses.len() > 1 {
            sheet.hanging(None, text![fit(theme.probs(hops.probs), PROBS_WIDTH + 2)], scene.in_words(&clause.triple));
        }
        let mut votes = hops.votes.clone();
        votes.sort_by(|a, b| b.share.total_cmp(&a.share));
        for vote in votes {
            let node = &graph.nodes[vote.node];
            let lead = text![theme.meter(vote.share, theme.accent, 12), "  ", theme.brief(vote.probs), "  "];
            sheet.hanging(None, lead, text![theme.accent.paint(format!("{} ", node.id)), scene.path(graph, node)]);
        }
    }
    if glaf.clauses.len() > 1 {
        sheet.line(text![
            fit(theme.probs(glaf.probs), PROBS_WIDTH + 2),
            theme.muted.paint("all of them, by soft logic")
        ]);
    }
    (!sheet.rows.is_empty()).then_some(sheet)
}
