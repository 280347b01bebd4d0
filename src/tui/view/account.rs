//! The verdict in plain English, put together from the trace and its reruns.

use super::{Scene, figures::number};
use crate::{
    trace::{Label, Phrase, Probs},
    tui::{
        sheet::Sheet,
        state::{Moment, Outcome, Removal},
        text::{Paint, Text, join},
    },
};

pub fn sheet(scene: &Scene, width: usize) -> Option<Sheet> {
    let mut sheet = Sheet::new("In plain words", width.min(110));
    let has_evidence = scene.retrieval.read().next().is_some();
    let reasons = [graph_reason(scene), phrase_reason(scene), rationale(scene), decisive_sentences(scene)];
    sheet.paragraph(finding(scene, has_evidence)?);
    for reason in reasons.into_iter().flatten().filter(|_| has_evidence) {
        if scene.is_tall() {
            sheet.gap();
        }
        sheet.paragraph(reason);
    }
    Some(sheet)
}

fn finding(scene: &Scene, has_evidence: bool) -> Option<Text> {
    let (theme, trace, probs) = (scene.theme, scene.trace, scene.trace.verdict?.probs);
    let finding = match probs.label() {
        label if trace.outside().is_some() => &format!("Your model says {label}"),
        _ if !has_evidence => "With no evidence to read, the claim cannot be settled",
        Label::Supports => "The evidence supports the claim",
        Label::Refutes => "The evidence refutes the claim",
        Label::NotEnoughInfo => "The evidence does not settle the claim",
    };
    let [glaf, loren] = trace.verdicts().map(|verdict| verdict.map(Probs::label));
    let agreement = glaf.zip(loren).map(|labels| match labels {
        (glaf, loren) if glaf == loren => text![" GLAF and LOREN agree."],
        (glaf, loren) => text![" GLAF says ", theme.named(glaf), ", but LOREN says ", theme.named(loren), "."],
    });
    Some(text![
        theme.label(probs.label()).bold().paint(finding),
        format!(" ({}).", number(probs.confidence())),
        agreement
    ])
}

/// The weightiest node of the claim triple that decides GLAF's label.
fn graph_reason(scene: &Scene) -> Option<Text> {
    let Moment { graph, hops, .. } = Moment::deciding(scene.trace)?;
    let vote = hops.votes.iter().max_by(|a, b| a.share.total_cmp(&b.share))?;
    let node = &graph.nodes[vote.node];
    let kind = if node.id.is_chain() { "the chain" } else { "triple" };
    Some(text![
        format!("GLAF leans most ({}) on {kind} {}: ", number(vote.share), node.id),
        scene.path(graph, node),
        "."
    ])
}

fn phrase_reason(scene: &Scene) -> Option<Text> {
    let (theme, loren) = (scene.theme, scene.trace.loren()?);
    let quoted = |phrase: &Phrase| theme.label(phrase.probs.label()).paint(format!("“{}”", phrase.probe.text));
    let fault = |phrase: &Phrase| {
        let other = phrase.answer.as_ref().filter(|answer| answer.text != phrase.probe.text);
        text![quoted(phrase), other.map(|answer| format!(" (the evidence says “{}”)", answer.text))]
    };
    let culprits: Vec<_> = loren.culprits().map(fault).collect();
    let open: Vec<_> =
        loren.phrases.iter().filter(|phrase| phrase.probs.label() == Label::NotEnoughInfo).map(quoted).collect();
    let (finding, implied) = match (culprits.is_empty(), open.is_empty()) {
        (false, _) => (text!["LOREN faults ", join(culprits, " and ")], Label::Refutes),
        (true, false) => (text!["LOREN cannot confirm ", join(open, " or ")], Label::NotEnoughInfo),
        (true, true) => (text!["LOREN faults no phrase"], Label::Supports),
    };
    let label = loren.probs.label();
    let overruled = (label != implied).then(|| text![", yet all in all it says ", theme.named(label)]);
    let corrected = loren.corrected.as_ref().map(|claim| format!(" Corrected: “{claim}”"));
    Some(text![finding, overruled, ".", corrected])
}

fn rationale(scene: &Scene) -> Option<Text> {
    Some(text!["Its reason: “", scene.trace.outside()?.said.rationale.as_ref()?, "”"])
}

/// Waits for every rerun, so that it never says less than is so.
fn decisive_sentences(scene: &Scene) -> Option<Text> {
    let label = scene.trace.verdict?.probs.label();
    let mut decisive = Vec::new();
    for (index, _) in scene.retrieval.read() {
        let Outcome::Verdict(without) = scene.outcome(Removal::Sentence(index))? else { return None };
        decisive.extend((without.label() != label).then(|| (index + 1).to_string()));
    }
    Some(text![match decisive.is_empty() {
        true => "No one sentence decides it: the label stays when any is removed.".to_owned(),
        false => format!("Removing sentence {} changes the label.", decisive.join(" or ")),
    }])
}
