//! The fourth stage: LOREN judges each phrase of the claim, in whichever form its weights have.

mod answers;
mod correction;
mod decoding;
mod input;
mod pointer;

use anyhow::{Result, ensure};
pub use input::Pointable;

use super::Found;
use crate::{
    language::{fill, probes},
    trace::{Answer, Edit, Label, Phrase, Probe, Probs, Query},
};

/// What edits have set for one phrase.
#[derive(Clone, Default)]
struct Overrides {
    /// The inner `None` is an abstention.
    answer: Option<Option<String>>,
    label: Option<Label>,
}

pub(super) fn probes_of(query: &Query, found: &Found) -> Vec<Probe> {
    probes(&query.claim, &found.graph.claim_tree, query.phrases.as_deref().filter(|given| !given.is_empty()))
}

fn overrides(edits: &[Edit], phrases: usize) -> Result<Vec<Overrides>> {
    let mut overrides = vec![Overrides::default(); phrases];
    for edit in edits {
        if let Edit::Answer(phrase, _) | Edit::Force(phrase, _) = edit {
            ensure!(*phrase < phrases, "\"{edit}\": the claim has {phrases} phrases");
        }
        match edit {
            Edit::Answer(phrase, text) => overrides[*phrase].answer = Some(text.clone()),
            Edit::Force(phrase, label) => overrides[*phrase].label = Some(*label),
            _ => {}
        }
    }
    Ok(overrides)
}

/// Not yet judged. Its premise has the claim once for each of `answers`, of which the first is the best.
fn phrase(claim: &str, probe: &Probe, answers: &[Answer]) -> Phrase {
    let filled: Vec<_> = answers.iter().map(|answer| fill(claim, probe, Some(&answer.text))).collect();
    Phrase {
        premise: if filled.is_empty() { fill(claim, probe, None) } else { filled.join(" ") },
        probe: probe.clone(),
        answer: answers.first().cloned(),
        guess: None,
        premise_probs: None,
        attention: 0.0,
        probs: Probs::certain(Label::NotEnoughInfo),
        forced: false,
    }
}
