//! Each phrase of the claim, with its three probabilities as one bar and the evidence's answer.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::canvas::{BASELINE, BLUE, BOLD, Canvas, LINE, MARGIN, MUTED, PLAIN, width_of};
use crate::trace::{AnswerSource, Label, Phrase, Probs, Trace};

/// By label. They differ in lightness too, for a print in grey.
const COLOURS: [&str; 3] = [BLUE, "#f08a3c", "#e2e2e2"];
const BAR: (f32, f32) = (100.0, 11.0);

/// Returns the sentences that the phrases were judged on.
pub fn draw(canvas: &mut Canvas, trace: &Trace) -> Result<BTreeSet<usize>> {
    let verdicts = trace.phrase_verdicts().context("the trace has no phrases to draw")?;
    legend(canvas);
    for (at, (span, probs)) in verdicts.into_iter().enumerate() {
        let phrase = trace.loren().map(|loren| &loren.phrases[at]);
        let left = bar(canvas, probs);
        canvas.paragraph(left, span.of(&trace.query.claim), BOLD);
        let answer = phrase.map(answer).unwrap_or_default();
        canvas.paragraph(left, &format!("{} {:.2}{answer}", probs.label(), probs.confidence()), MUTED);
        canvas.gap();
    }
    let Some(loren) = trace.loren() else {
        return Ok(trace.retrieval.iter().flat_map(|retrieval| retrieval.read()).map(|(at, _)| at).collect());
    };
    let left = bar(canvas, loren.probs);
    canvas.paragraph(left, &format!("LOREN: {} {:.2}", loren.probs.label(), loren.probs.confidence()), BOLD);
    if let Some(corrected) = &loren.corrected {
        canvas.paragraph(left, &format!("Corrected: {corrected}"), PLAIN);
    }
    let read = loren.readings.iter().flat_map(|(reading, _)| reading.sentences.iter().copied());
    Ok(read.chain(loren.phrases.iter().filter_map(answering_sentence)).collect())
}

fn answering_sentence(phrase: &Phrase) -> Option<usize> {
    match phrase.answer.as_ref()?.source {
        AnswerSource::Text { sentence, .. } | AnswerSource::Title { sentence } => Some(sentence),
        AnswerSource::Edit | AnswerSource::Generated => None,
    }
}

fn answer(phrase: &Phrase) -> String {
    match (&phrase.answer, answering_sentence(phrase)) {
        _ if phrase.forced => "; forced".to_owned(),
        (Some(answer), Some(sentence)) => format!("; sentence {} has “{}”", sentence + 1, answer.text),
        (Some(answer), None) => format!("; answered “{}”", answer.text),
        (None, _) => "; no answer".to_owned(),
    }
}

/// Returns where the words beside it start.
fn bar(canvas: &mut Canvas, probs: Probs) -> f32 {
    let (mut x, y) = (MARGIN, canvas.y + (LINE - BAR.1) / 2.0);
    for (probability, colour) in probs.to_array().into_iter().zip(COLOURS) {
        canvas.rectangle((x, y), (probability * BAR.0, BAR.1), &format!(r#"fill="{colour}""#));
        x += probability * BAR.0;
    }
    BAR.0 + 2.0 * MARGIN
}

fn legend(canvas: &mut Canvas) {
    let mut x = MARGIN;
    for (label, colour) in Label::ALL.into_iter().zip(COLOURS) {
        let name = label.name().to_lowercase();
        canvas.rectangle((x, canvas.y + (LINE - BAR.1) / 2.0), (BAR.1, BAR.1), &format!(r#"fill="{colour}""#));
        canvas.text((x + LINE, canvas.y + BASELINE), &name, PLAIN);
        x += 2.0 * LINE + width_of(&name);
    }
    canvas.y += LINE;
    canvas.gap();
}
