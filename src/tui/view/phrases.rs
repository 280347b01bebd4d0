//! The Phrases view: LOREN's verdict on each phrase, how it was reached, and how they add up.

use super::{
    Plan, Scene,
    figures::{IF_REMOVED_WIDTH, PROBS_WIDTH, counted, number},
    layout::Slot,
};
use crate::{
    trace::{Answer, AnswerSource, Label, Loren, Phrase, Sentence, Span},
    tui::{
        sheet::Sheet,
        state::{Item, Removal},
        text::{Paint, Text, concat, cut, fit, join, lit, right},
    },
};

pub const PLAN: Plan = Plan {
    caption,
    panes: &[
        Slot::left(
            list,
            "Each phrase is a blank that the evidence must fill. If other words fill it, the phrase is the culprit.",
        ),
        Slot::right(
            detail,
            "The selected phrase as a blank (a cloze), the words that fill it, and how they were judged.",
        ),
        Slot::left(
            soft_logic,
            "The claim holds if every phrase does, and fails if any does. These products are all that LOREN's verdict is.",
        ),
        Slot::left(decoding, "The claim's verdict and the phrases' are revised in turn."),
        Slot::right(answers, "Where in the evidence each answer was found.").spare(),
        Slot::left(premises, "The claim with one phrase replaced by its answer.").spare(),
        Slot::right(
            readings,
            "The texts that the answers were looked for in, and what the large model said of each as a whole.",
        )
        .spare(),
    ],
};

fn caption(scene: &Scene) -> Option<Text> {
    Some(match &scene.trace.loren()?.corrected {
        Some(corrected) => text![scene.theme.muted.paint("Corrected: "), corrected],
        None => text!["Each phrase is blanked out, answered from the evidence, and judged."],
    })
}

fn list(scene: &Scene, width: usize) -> Option<Sheet> {
    table(scene, width, true)
}

/// `with_worth` adds the rerun in which each answer is withheld.
pub fn table(scene: &Scene, width: usize, with_worth: bool) -> Option<Sheet> {
    let (theme, loren) = (scene.theme, scene.trace.loren()?);
    let culprits = Some(loren.culprits().count()).filter(|count| *count > 0);
    let culprits = culprits.map(|count| format!(", {}", counted(count, "culprit"))).unwrap_or_default();
    let mut sheet = Sheet::new(counted(loren.phrases.len(), "phrase") + &culprits, width);
    let longest = loren.phrases.iter().map(|phrase| text![&phrase.probe.text].width()).max().unwrap_or(0);
    let phrase_width = longest.clamp(6, (width / 4).max(6));
    let note_width = if culprits.is_empty() && loren.phrases.iter().all(|phrase| !phrase.forced) { 0 } else { 9 };
    let worth_width = if with_worth { IF_REMOVED_WIDTH + 2 } else { 0 };
    let longest = loren.phrases.iter().flat_map(|phrase| &phrase.answer).map(|answer| text![&answer.text].width());
    let room = width.saturating_sub(3 + phrase_width + 2 + PROBS_WIDTH + 2 + note_width + worth_width);
    let answer_width = longest.fold("not asked".len(), usize::max).min(room);
    let row = |number: &str, phrase: Text, probs: Text, note: Text, answer: Text, worth: Text| {
        let (phrase, probs) = (fit(phrase, phrase_width + 2), fit(probs, PROBS_WIDTH + 2));
        let worth = with_worth.then(|| text!["  ", worth]);
        text![right(number, 2), " ", phrase, probs, fit(note, note_width), fit(answer, answer_width), worth]
    };
    sheet.head.push(row("", text!["phrase"], text!["probabilities"], text![""], text!["answer"], text!["if removed"]));
    for (index, phrase) in loren.phrases.iter().enumerate() {
        let style = theme.label(phrase.probs.label());
        let note = match phrase.probs.label() {
            _ if phrase.forced => theme.warning.paint("forced"),
            Label::Refutes => style.bold().paint("culprit"),
            _ => Text::default(),
        };
        let answer = match &phrase.answer {
            Some(answer) => text![&answer.text],
            None => theme.muted.paint(if phrase.probe.is_operator() && phrase.guess.is_none() {
                "not asked"
            } else {
                "abstains"
            }),
        };
        let line = row(
            &(index + 1).to_string(),
            style.paint(cut(&phrase.probe.text, phrase_width)),
            theme.probs(phrase.probs),
            note,
            answer,
            scene.if_removed(Removal::Answer(index)),
        );
        sheet.item(Item::Phrase(index), line);
    }
    Some(sheet)
}

fn detail(scene: &Scene, width: usize) -> Option<Sheet> {
    let Item::Phrase(index) = scene.selected? else { return None };
    let theme = scene.theme;
    let loren = scene.trace.loren()?;
    let Phrase { probe, answer, guess, premise, premise_probs, attention, .. } = &loren.phrases[index];
    let kind = format!("{:?}{}", probe.kind, if probe.negated { ", negated" } else { "" }).to_lowercase();
    let mut sheet = Sheet::new(format!("Phrase {}: {} ({kind})", index + 1, probe.text), width);
    let mut fact = |label: &str, text: Text| sheet.labelled(theme.muted.paint(label), text);
    let note = |text: &str| theme.muted.paint(text);
    if !probe.question.is_empty() {
        fact("question", text![&probe.question]);
    }
    fact("cloze", text![&probe.cloze]);
    fact(
        "answer",
        match answer {
            Some(Answer { text, source: AnswerSource::Edit, .. }) => {
                text![theme.found.paint(text), note("  from your edit")]
            }
            Some(Answer { text, confidence, source }) => {
                let how = if *source == AnswerSource::Generated { "  generated, confidence " } else { "  confidence " };
                text![theme.found.paint(text), note(how), note(&number(*confidence))]
            }
            None => match guess {
                Some(Answer { text, confidence, .. }) => {
                    text!["none", note(&format!("  its best guess, “{text}”, has confidence {}", number(*confidence)))]
                }
                None if probe.is_operator() => text!["none: no words of the evidence could take its place"],
                None => text!["none: the reader abstains"],
            },
        },
    );
    if let Some(
        answer @ Answer { source: AnswerSource::Text { sentence, .. } | AnswerSource::Title { sentence }, .. },
    ) = answer
    {
        let found = &scene.retrieval.sentences[*sentence];
        let words = match answer.source {
            AnswerSource::Text { span, .. } => scene.excerpt(found, &[(span, theme.found)]),
            _ => with_answers(scene, *sentence, found, &[answer]),
        };
        fact(&format!("sentence {}", sentence + 1), words);
    }
    let is_decoded = !loren.rounds.is_empty();
    if is_decoded || answer.is_some() {
        fact("premise", text![premise]);
    }
    match premise_probs {
        Some(probs) if is_decoded => fact("encoder", text![theme.probs(*probs), note("  on that premise alone")]),
        Some(probs) => fact("judged", text![theme.probs(*probs), note("  if that is the answer, before calibration")]),
        None => {}
    }
    if is_decoded {
        fact("attention", text![theme.meter(*attention, theme.accent, PROBS_WIDTH), note("  as the culprit")]);
    }
    Some(sheet)
}

fn soft_logic(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, Loren { phrases, logic, probs, corrected, rounds, .. }) = (scene.theme, scene.trace.loren()?);
    let mut sheet = Sheet::new(format!("Soft logic: {}", theme.probs(*logic)), width);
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
    let how = if rounds.is_empty() {
        "That is LOREN's verdict: "
    } else {
        "LOREN, having weighed the whole claim too, says "
    };
    sheet.paragraph(text![theme.muted.paint(how), theme.verdict(*probs)]);
    if let Some(corrected) = corrected {
        sheet.labelled(theme.muted.paint("corrected"), theme.strong.paint(corrected));
    }
    Some(sheet)
}

fn decoding(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, loren) = (scene.theme, scene.trace.loren().filter(|loren| !loren.rounds.is_empty())?);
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
    Some(sheet)
}

fn answers(scene: &Scene, width: usize) -> Option<Sheet> {
    let answers: Vec<_> = scene.trace.loren()?.phrases.iter().flat_map(|phrase| &phrase.answer).collect();
    scene.evidence("Every answer, in the evidence", width, |index, found| with_answers(scene, index, found, &answers))
}

/// A sentence after its title, with those of `answers` lit that the reader took from either.
fn with_answers(scene: &Scene, index: usize, found: &Sentence, answers: &[&Answer]) -> Text {
    let span = |answer: &&Answer| match answer.source {
        AnswerSource::Text { sentence, span } if sentence == index => Some(span.shifted(found.text_offset())),
        AnswerSource::Title { sentence } if sentence == index => {
            Some(Span::whole(&answer.text).shifted(found.title.split_once(&answer.text)?.0.chars().count()))
        }
        _ => None,
    };
    let mut marks = vec![(Span::new(0, found.text_offset()), scene.theme.muted)];
    marks.extend(answers.iter().filter_map(span).map(|span| (span, scene.theme.found)));
    lit(&found.titled(), &marks)
}

fn premises(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, loren) = (scene.theme, scene.trace.loren().filter(|loren| !loren.rounds.is_empty())?);
    let mut sheet = Sheet::new("Local premises, and what the encoder says of the claim on each", width);
    for (index, phrase) in loren.phrases.iter().enumerate() {
        let lead = text![right((index + 1).to_string(), 2), " ", theme.probs(phrase.premise_probs?), "  "];
        sheet.hanging(None, lead, &phrase.premise);
    }
    Some(sheet)
}

fn readings(scene: &Scene, width: usize) -> Option<Sheet> {
    let mut sheet = Sheet::new("The texts that were read, and the encoder's own verdict on each", width);
    for (reading, share) in &scene.trace.loren()?.readings {
        scene.add_reading(&mut sheet, reading, Some(*share));
    }
    (!sheet.rows.is_empty()).then_some(sheet)
}
