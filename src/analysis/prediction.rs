//! The prediction line: FEVER's, plus what each verifier found.

use schemars::JsonSchema;
use serde::Serialize;

use super::claims::Id;
use crate::trace::{Label, Place, Probs, Trace};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Prediction<'a> {
    pub id: Id,
    pub predicted_label: Label,
    pub predicted_evidence: Vec<Place>,
    pub probs: Probs,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub glaf: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loren: Option<LorenOutcome<'a>>,
    /// The reason that someone else's model gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rationale: Option<&'a str>,
    /// Of a text that was checked sentence by sentence: the least supported one, which all the other fields are about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deciding_claim: Option<&'a str>,
    /// Why the claim could not be checked. Its label is then NOT ENOUGH INFO, and it is scored as wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<&'a Trace>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Outcome {
    pub label: Label,
    pub probs: Probs,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LorenOutcome<'a> {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub logic: Probs,
    pub phrases: Vec<PhraseOutcome<'a>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PhraseOutcome<'a> {
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub answer: Option<&'a str>,
}

impl<'a> Prediction<'a> {
    pub fn new(id: Id, trace: &'a Trace) -> Self {
        let mut predicted_evidence = Vec::new();
        for sentence in trace.evidence() {
            // The windows of one long sentence share its place, and a background triple has none in the corpus.
            if !sentence.is_background() && !predicted_evidence.contains(&sentence.place) {
                predicted_evidence.push(sentence.place.clone());
            }
        }
        let loren = trace.loren().map(|loren| {
            let phrases = loren.phrases.iter().map(|phrase| PhraseOutcome {
                text: &phrase.probe.text,
                start: phrase.probe.span.start,
                end: phrase.probe.span.end,
                outcome: phrase.probs.into(),
                answer: phrase.answer.as_ref().map(|answer| &*answer.text),
            });
            LorenOutcome { outcome: loren.probs.into(), logic: loren.logic, phrases: phrases.collect() }
        });
        let glaf = trace.glaf().map(|glaf| glaf.probs.into());
        let rationale = trace.outside().and_then(|outside| outside.said.rationale.as_deref());
        Self {
            predicted_evidence,
            glaf,
            loren,
            rationale,
            ..Self::bare(id, trace.verdict.map(|verdict| verdict.probs))
        }
    }

    /// Keeps a claim's place in the file, so that predictions and claims still line up.
    pub fn failed(id: Id, error: String) -> Self {
        Self { error: Some(error), ..Self::bare(id, None) }
    }

    fn bare(id: Id, probs: Option<Probs>) -> Self {
        let probs = probs.unwrap_or(Probs::certain(Label::NotEnoughInfo));
        let predicted_label = probs.label();
        Self {
            id,
            predicted_label,
            predicted_evidence: Vec::new(),
            probs,
            glaf: None,
            loren: None,
            rationale: None,
            deciding_claim: None,
            error: None,
            trace: None,
        }
    }
}

impl From<Probs> for Outcome {
    fn from(probs: Probs) -> Self {
        Self { label: probs.label(), probs }
    }
}
