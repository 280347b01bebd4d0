//! With someone else's model, the Model view stands for Hops, and the Phrases view shows reruns.

use super::{
    Plan, Scene,
    figures::{IF_REMOVED_WIDTH, PROBS_WIDTH, counted},
    layout::Slot,
    matrix,
};
use crate::{
    trace::{Label, Removal},
    tui::{
        sheet::Sheet,
        state::Item,
        text::{Paint, Text, fit, join, lit, right},
    },
};

pub const MODEL: Plan = Plan {
    caption: |_| Some(text!["What your model was given, and what it said. “If removed” is a real rerun."]),
    panes: &[
        Slot::left(answer, "The claim and the sentences that your model got, and all that it answered."),
        Slot::right(matrix::sheet, "A table of weights that your model sent. A brighter cell is a larger one."),
        Slot::left(matrices, "The tables that your model sent. Select one to see it."),
        Slot::left(triples, "Short facts from the sentences. Your model is asked again with each one masked."),
    ],
};

pub const PHRASES: Plan = Plan {
    caption: |_| Some(text!["Each phrase's verdict comes from rerunning your model with a phrase left out."]),
    panes: &[
        Slot::left(
            phrases,
            "Your model is asked again without each phrase. If that mends the claim, the phrase was at fault.",
        ),
        Slot::right(rerun, "What your model was asked for the selected phrase, and what it said."),
    ],
};

fn answer(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, outside, claim) = (scene.theme, scene.trace.outside()?, &scene.trace.query.claim);
    let said = &outside.said;
    let mut sheet = Sheet::new(format!("Its answer: {}", theme.probs(said.probs)), width);
    said.warnings.iter().for_each(|warning| sheet.paragraph(theme.warning.paint(warning)));
    if let Some(rationale) = &said.rationale {
        sheet.labelled(theme.muted.paint("rationale"), rationale);
    }
    if !said.spans.is_empty() {
        let spans = said.spans.iter().map(|marked| {
            let label = marked.label.as_ref().map(|label| theme.muted.paint(format!(" ({label})")));
            text![theme.found.paint(format!("“{}”", outside.words_of(marked, claim))), label]
        });
        sheet.labelled(theme.muted.paint("points at"), join(spans, ", "));
    }
    let with_spans = |text: &str, sentence: Option<usize>| {
        let within = said.spans.iter().filter(|marked| marked.sentence == sentence);
        lit(text, &within.map(|marked| (marked.span, theme.found)).collect::<Vec<_>>())
    };
    sheet.labelled(theme.muted.paint("claim"), with_spans(claim, None));
    for (at, sent) in outside.sentences.iter().enumerate() {
        let title = (!sent.passage.title.is_empty()).then(|| theme.muted.paint(format!("{}: ", sent.passage.title)));
        let words = text![title, with_spans(&sent.passage.text, Some(at))];
        sheet.labelled(theme.muted.paint(format!("sentence {}", sent.index + 1)), words);
    }
    Some(sheet)
}

fn matrices(scene: &Scene, width: usize) -> Option<Sheet> {
    let attention = &scene.trace.outside()?.said.attention;
    let mut sheet = Sheet::new(format!("{} attention matrices", attention.len()), width);
    for (index, matrix) in attention.iter().enumerate() {
        let size = format!("  {} × {}", matrix.rows.len(), matrix.columns.len());
        sheet.item(Item::Matrix(index), text![&matrix.name, scene.theme.muted.paint(size)]);
    }
    (attention.len() > 1).then_some(sheet)
}

fn triples(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, graph, label) = (scene.theme, scene.trace.graph.as_ref()?, scene.trace.verdict?.probs.label());
    let mut sheet = Sheet::new(format!("If a triple's words are masked: the change in {label}"), width);
    for node in &graph.nodes {
        let worth = fit(scene.if_removed(Removal::Triple(node.id.first)), IF_REMOVED_WIDTH + 2);
        let name = theme.accent.paint(right(node.id.to_string(), 5));
        sheet.item(Item::Node(node.id), text![name, "  ", worth, scene.in_words(&node.triple)]);
    }
    (!graph.nodes.is_empty()).then_some(sheet)
}

fn phrases(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, outside) = (scene.theme, scene.trace.outside()?);
    let mut sheet = Sheet::new(counted(outside.phrases.len(), "phrase"), width);
    if outside.phrases.is_empty() {
        outside.said.warnings.iter().for_each(|warning| sheet.paragraph(theme.warning.paint(warning)));
        return Some(sheet);
    }
    let longest = outside.phrases.iter().map(|phrase| text![&phrase.text].width()).max().unwrap_or(0);
    let phrase_width = longest.clamp(6, (width / 3).max(6));
    let row = |number: &str, phrase: Text, probs: Text, without: Text| {
        text![right(number, 2), " ", fit(phrase, phrase_width), "  ", fit(probs, PROBS_WIDTH + 2), without]
    };
    sheet.head.push(row("", text!["phrase"], text!["probabilities"], text!["the claim without it"]));
    for (index, phrase) in outside.phrases.iter().enumerate() {
        let (number, words) = ((index + 1).to_string(), theme.label(phrase.probs.label()).paint(&phrase.text));
        sheet.item(Item::Phrase(index), row(&number, words, theme.probs(phrase.probs), theme.verdict(phrase.without)));
    }
    Some(sheet)
}

fn rerun(scene: &Scene, width: usize) -> Option<Sheet> {
    let Item::Phrase(index) = scene.selected? else { return None };
    let (theme, outside) = (scene.theme, scene.trace.outside()?);
    let phrase = &outside.phrases[index];
    let mut sheet = Sheet::new(format!("Phrase {}: {}", index + 1, phrase.text), width);
    let why = match phrase.probs.label() {
        Label::Supports => "The model supports a claim that holds this phrase.",
        Label::Refutes => "The refutation leaves with this phrase, and no supported claim holds it.",
        Label::NotEnoughInfo => "No supported claim holds this phrase, and no refutation leaves with it.",
    };
    sheet.labelled(theme.muted.paint("rerun on"), &phrase.claim);
    sheet.labelled(theme.muted.paint("gave"), theme.probs(phrase.without));
    sheet.labelled(theme.muted.paint("whole claim"), theme.probs(outside.said.probs));
    sheet.labelled(theme.muted.paint("so"), why);
    Some(sheet)
}
