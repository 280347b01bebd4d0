//! The priors on the phrases' verdicts, for training only. FEVER labels claims and never phrases.

use super::PhraseInput;
use crate::{
    neural::Prior,
    trace::{Label, PhraseKind, Probs},
};

/// A phrase shares the blame if it is at least this suspect, against the most suspect one.
const RIVAL: f32 = 0.8;

/// `local` has an inference model's verdict on each local premise. `None` for our own prior, which needs more.
pub fn of_the_paper(prior: Prior, label: Label, local: &[Probs], attention: &[f32]) -> Option<Vec<Probs>> {
    let culprits = if local.len() <= 4 { 1 } else { 2 };
    let pseudo = |phrase: usize| match label {
        _ if (0..local.len()).filter(|&other| attention[other] > attention[phrase]).count() < culprits => {
            Probs::certain(label)
        }
        // The paper tosses a coin here, and this is the mean of its tosses.
        Label::Refutes => [0.5, 0.0, 0.5].into(),
        _ => Probs::certain(Label::Supports),
    };
    match prior {
        Prior::Reader => None,
        Prior::Nli => Some(local.to_vec()),
        Prior::Pseudo => Some((0..local.len()).map(pseudo).collect()),
        Prior::Uniform => Some(vec![[1.0 / 3.0; 3].into(); local.len()]),
    }
}

pub fn by_reader(phrases: &[PhraseInput], label: Label) -> Vec<Probs> {
    let suspicions: Vec<_> = phrases.iter().map(|phrase| suspicion(phrase, label)).collect();
    let worst = suspicions.iter().copied().fold(0.0, f32::max);
    let verdict = |(phrase, suspicion): (&PhraseInput, f32)| match label {
        Label::Supports => Probs::certain(label),
        _ if suspicion >= RIVAL * worst => Probs::certain(label),
        _ if phrase.features.is_operator => Probs::certain(Label::Supports),
        _ => {
            let doubt = 0.7 * weight(phrase) * (1.0 - phrase.features.in_evidence);
            [1.0 - doubt, 0.0, doubt].into()
        }
    };
    phrases.iter().zip(suspicions).map(verdict).collect()
}

/// A phrase is suspect as far as the evidence lacks it and the reader finds something else in its place.
fn suspicion(phrase: &PhraseInput, label: Label) -> f32 {
    let features = phrase.features;
    let (absent, replaced) = (1.0 - features.in_evidence, 1.0 - features.in_answer);
    let Probs { supports, refutes: contradicted, .. } = phrase.local.probs();
    // Where the claim still follows once other words stand in its place, the phrase adds little that could be wrong.
    let weight = |phrase| weight(phrase) * (1.0 - 0.7 * supports);
    // What a claim is about comes first, and is seldom what is wrong with it.
    let lateness = 0.15 * features.position;
    lateness
        + match label {
            Label::Refutes if phrase.features.is_operator => 2.5,
            Label::Refutes
                if features.negated || matches!(features.kind, PhraseKind::Negation | PhraseKind::Quantifier) =>
            {
                2.0
            }
            Label::Refutes => weight(phrase) * (absent.sqrt() + 0.3 * replaced + 0.4 * contradicted),
            _ if phrase.features.is_operator => 0.3,
            _ => weight(phrase) * (absent.sqrt() + 0.3 * replaced),
        }
}

/// Evidence often has other words for a verb or a modifier, so their absence says less.
fn weight(phrase: &PhraseInput) -> f32 {
    match phrase.features.kind {
        PhraseKind::Verb => 0.6,
        PhraseKind::Modifier => 0.9,
        _ => 1.0,
    }
}
