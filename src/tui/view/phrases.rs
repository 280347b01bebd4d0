//! The Phrases view: LOREN's verdict on each phrase, how it was reached, and how they add up.

use super::{
    Plan, Scene,
    figures::{PROBS_WIDTH, counted, number},
    panes::Side,
};
use crate::{
    trace::{AnswerSource, Label, Loren, Phrase},
    tui::{
        sheet::Sheet,
        state::Item,
        text::{Paint, Text, concat, fit, join, right},
    },
};

pub const PLAN: Plan = Plan {
    caption,
    panes: &[(Side::Left, list), (Side::Right, detail), (Side::Left, soft_logic), (Side::Left, decoding)],
};

fn caption(scene: &Scene) -> Option<Text> {
    Some(match &scene.trace.loren.as_ref()?.corrected {
        Some(corrected) => text![scene.theme.muted.paint("Corrected: "), corrected],
        None => text!["Each phrase is blanked out, answered from the evidence, and judged."],
    })
}

fn list(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, loren) = (scene.theme, scene.trace.loren.as_ref()?);
    let culprits = Some(loren.culprits().count()).filter(|count| *count > 0);
    let culprits = culprits.map(|count| format!(", {}", counted(count, "culprit"))).unwrap_or_default();
    let mut sheet = Sheet::new(counted(loren.phrases.len(), "phrase") + &culprits, width);
    let longest = loren.phrases.iter().map(|phrase| text![&phrase.probe.text].width()).max().unwrap_or(0);
    let phrase_width = longest.clamp(6, (width / 3).max(6));
    let row = |number: &str, phrase: Text, probs: Text, note: Text, answer: Text| {
        text![
            right(number, 2),
            " ",
            fit(phrase, phrase_width),
            "  ",
            fit(probs, PROBS_WIDTH),
            "  ",
            fit(note, 8),
            answer
        ]
    };
    sheet.head.push(row("", text!["phrase"], text!["probabilities"], text![""], text!["answer"]));
    for (index, phrase) in loren.phrases.iter().enumerate() {
        let style = theme.label(phrase.probs.label());
        let note = match phrase.probs.label() {
            _ if phrase.forced => theme.warning.paint("forced"),
            Label::Refutes => style.bold().paint("culprit"),
            _ => Text::default(),
        };
        let answer = phrase.answer.as_ref().map_or_else(|| theme.muted.paint("abstains"), |answer| text![&answer.text]);
        let line =
            row(&(index + 1).to_string(), style.paint(&phrase.probe.text), theme.probs(phrase.probs), note, answer);
        sheet.item(Item::Phrase(index), line);
    }
    Some(sheet)
}

fn detail(scene: &Scene, width: usize) -> Option<Sheet> {
    let Item::Phrase(index) = scene.selected? else { return None };
    let theme = scene.theme;
    let Phrase { probe, answer, premise, premise_probs, attention, .. } = &scene.trace.loren.as_ref()?.phrases[index];
    let kind = format!("{:?}{}", probe.kind, if probe.negated { ", negated" } else { "" }).to_lowercase();
    let mut sheet = Sheet::new(format!("Phrase {}: {} ({kind})", index + 1, probe.text), width);
    let mut fact = |label: &str, text: Text| sheet.labelled(theme.muted.paint(label), text);
    fact("question", text![&probe.question]);
    fact("cloze", text![&probe.cloze]);
    match answer {
        None => fact("answer", text!["none: the reader finds nothing in the evidence"]),
        Some(answer) => {
            let note = |text: String| theme.muted.paint(text);
            let confidence = note(format!("  confidence {}", number(answer.confidence)));
            let found = theme.found.paint(&answer.text);
            match answer.source {
                AnswerSource::Edit => fact("answer", text![found, note("  as you corrected it".to_owned())]),
                AnswerSource::Title { sentence } => {
                    fact("answer", text![found, confidence, note(format!(", the title of sentence {}", sentence + 1))]);
                }
                AnswerSource::Text { sentence, span } => {
                    fact("answer", text![found, confidence]);
                    let words =
                        crate::tui::text::lit(&scene.retrieval.sentences[sentence].text, &[(span, theme.found)]);
                    fact(&format!("sentence {}", sentence + 1), words);
                }
            }
        }
    }
    fact("premise", text![premise]);
    if let Some(probs) = premise_probs {
        fact("encoder", text![theme.probs(*probs), theme.muted.paint("  on that premise alone")]);
    }
    fact("attention", text![theme.meter(*attention, theme.accent, PROBS_WIDTH), theme.muted.paint("  as the culprit")]);
    Some(sheet)
}

fn soft_logic(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, Loren { phrases, logic, probs, corrected, .. }) = (scene.theme, scene.trace.loren.as_ref()?);
    let mut sheet = Sheet::new("Soft logic", width);
    let product = |factor: fn(&Phrase) -> f32| join(phrases.iter().map(|phrase| text![number(factor(phrase))]), " × ");
    let workings = [
        ("every phrase holds", product(|phrase| phrase.probs.supports)),
        ("some phrase fails", text!["1 − ", product(|phrase| 1.0 - phrase.probs.refutes)]),
        ("neither", text![format!("1 − {} − {}", number(logic.supports), number(logic.refutes))]),
    ];
    for (label, (meaning, working)) in Label::ALL.into_iter().zip(workings) {
        let lead = text![theme.chance(*logic, label), "  ", theme.muted.paint(fit(meaning, 20))];
        sheet.hanging(None, lead, working);
    }
    sheet
        .paragraph(text![theme.muted.paint("LOREN, having weighed the whole claim too, says "), theme.verdict(*probs)]);
    if let Some(corrected) = corrected {
        sheet.labelled(theme.muted.paint("corrected"), theme.strong.paint(corrected));
    }
    Some(sheet)
}

fn decoding(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, loren) = (scene.theme, scene.trace.loren.as_ref().filter(|loren| !loren.rounds.is_empty())?);
    let mut sheet = Sheet::new("Decoding rounds", width);
    let row = |round: &str, claim: Text, phrases: Vec<Text>| {
        text![fit(round, 7), fit(claim, PROBS_WIDTH + 3), concat(phrases.into_iter().map(|phrase| fit(phrase, 7)))]
    };
    sheet.head.push(row(
        "round",
        text!["the claim"],
        (1..=loren.phrases.len()).map(|n| text![format!("phr {n}")]).collect(),
    ));
    for (index, round) in loren.rounds.iter().enumerate() {
        let phrases = round.phrases.iter().map(|probs| theme.brief(*probs)).collect();
        sheet.line(row(&(index + 1).to_string(), theme.probs(round.claim), phrases));
    }
    sheet.gap();
    for (reading, share) in &loren.readings {
        let read: Vec<_> = reading.sentences.iter().map(|sentence| (sentence + 1).to_string()).collect();
        let note = format!("the encoder on sentence {}, share {}", read.join(" + "), number(*share));
        sheet.line(text![fit("", 7), fit(theme.probs(reading.probs), PROBS_WIDTH + 3), theme.muted.paint(note)]);
    }
    Some(sheet)
}
