//! How a verifier fares on a set of claims, as its card records it.

use serde::{Deserialize, Serialize};

use crate::{
    analysis::stats::{Share, Z},
    trace::{Decoding, Label, Probs},
    train::job::rounded,
};

#[derive(Serialize, Deserialize)]
pub struct Scores {
    pub claims: usize,
    pub right: usize,
    accuracy: f64,
    log_loss: f64,
    /// How often the phrases' soft logic, and their hard logic, give the claim's own verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agreement: Option<[f64; 2]>,
    /// The mean over the claims that name their culprits, and how far its 95% interval reaches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub culprit_f1: Option<[f64; 2]>,
}

pub struct Judged<'a> {
    pub verdicts: Decoding,
    pub label: Label,
    pub culprits: &'a [usize],
}

impl Scores {
    pub fn of(claims: &[Judged]) -> Self {
        let right: Share = claims.iter().map(|judged| judged.verdicts.claim.label() == judged.label).collect();
        let losses = claims.iter().map(|judged| -f64::from(judged.verdicts.claim.of(judged.label)).max(1e-7).ln());
        let with_phrases = || claims.iter().filter(|judged| !judged.verdicts.phrases.is_empty());
        let agreement = |soften: fn(Probs) -> Probs| {
            let logic = |decoding: &Decoding| Probs::conjunction(decoding.phrases.iter().copied().map(soften)).label();
            rounded(
                with_phrases()
                    .map(|judged| logic(&judged.verdicts) == judged.verdicts.claim.label())
                    .collect::<Share>()
                    .value(),
            )
        };
        let f1s: Vec<_> = with_phrases().filter(|judged| !judged.culprits.is_empty()).map(Judged::culprit_f1).collect();
        let mean = f1s.iter().sum::<f64>() / f1s.len() as f64;
        let error = f1s.iter().map(|score| (score - mean).powi(2)).sum::<f64>().sqrt() / f1s.len() as f64;
        Self {
            claims: right.total,
            right: right.count,
            accuracy: rounded(right.value()),
            log_loss: rounded(losses.sum::<f64>() / claims.len().max(1) as f64),
            agreement: with_phrases()
                .next()
                .map(|_| [agreement(|probs| probs), agreement(|probs| Probs::certain(probs.label()))]),
            culprit_f1: f1s.first().map(|_| [mean, Z * error].map(rounded)),
        }
    }
}

impl Judged<'_> {
    fn culprit_f1(&self) -> f64 {
        let phrases = &self.verdicts.phrases;
        let blamed: Vec<_> = (0..phrases.len()).filter(|&at| phrases[at].label() == Label::Refutes).collect();
        let hits = blamed.iter().filter(|at| self.culprits.contains(at)).count();
        2.0 * hits as f64 / (blamed.len() + self.culprits.len()) as f64
    }
}
