//! The five figures of FEVER's official scorer.

use serde::Serialize;

use super::claims::Gold;
use crate::trace::{Label, Place};

pub const MAX_EVIDENCE: usize = 5;

/// To be said wherever a score is shown.
pub const CAVEAT: &str = "Scores are comparable with published ones only if the run searched FEVER's whole dump.";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scores {
    pub fever_score: f64,
    pub label_accuracy: f64,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub claims: usize,
}

/// What one claim adds to the scores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grade {
    pub right: bool,
    /// The evidence holds a whole gold group.
    pub has_group: bool,
    /// Precision and recall. `None` where the gold label is NOT ENOUGH INFO.
    evidence: Option<(f64, bool)>,
}

impl Grade {
    /// Only the first `max_evidence` sentences count.
    pub fn new(label: Option<Label>, evidence: &[Place], gold: &Gold, max_evidence: usize) -> Self {
        let evidence = &evidence[..max_evidence.min(evidence.len())];
        let has_group = gold.evidence.iter().any(|group| group.iter().all(|place| evidence.contains(place)));
        let hits = evidence.iter().filter(|place| gold.evidence.iter().any(|group| group.contains(place))).count();
        let precision = if evidence.is_empty() { 1.0 } else { hits as f64 / evidence.len() as f64 };
        let is_verifiable = gold.label != Some(Label::NotEnoughInfo);
        Self {
            right: label.is_some() && label == gold.label,
            has_group,
            evidence: is_verifiable.then_some((precision, has_group || gold.evidence.is_empty())),
        }
    }
}

impl Scores {
    pub fn of(grades: impl IntoIterator<Item = Grade>) -> Self {
        let (mut claims, mut strict, mut right, mut verifiable, mut precision, mut recall) = (0, 0, 0, 0, 0.0, 0.0);
        for grade in grades {
            claims += 1;
            right += usize::from(grade.right);
            strict += usize::from(grade.right && (grade.has_group || grade.evidence.is_none()));
            if let Some((own_precision, own_recall)) = grade.evidence {
                verifiable += 1;
                precision += own_precision;
                recall += f64::from(own_recall);
            }
        }
        let (precision, recall) =
            if verifiable == 0 { (1.0, 0.0) } else { (precision / verifiable as f64, recall / verifiable as f64) };
        let share = |count: usize| count as f64 / claims.max(1) as f64;
        let f1 = harmonic_mean(precision, recall);
        Self { fever_score: share(strict), label_accuracy: share(right), precision, recall, f1, claims }
    }

    pub fn named(&self) -> [(&'static str, f64); 5] {
        [
            ("FEVER score", self.fever_score),
            ("label accuracy", self.label_accuracy),
            ("evidence precision", self.precision),
            ("evidence recall", self.recall),
            ("evidence F1", self.f1),
        ]
    }
}

pub fn harmonic_mean(a: f64, b: f64) -> f64 {
    if a + b == 0.0 { 0.0 } else { 2.0 * a * b / (a + b) }
}
