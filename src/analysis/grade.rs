//! One prediction against its gold, by FEVER's rules.

use super::claims::Gold;
use crate::trace::{Label, Place};

pub const MAX_EVIDENCE: usize = 5;

/// What one claim adds to the scores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grade {
    pub right: bool,
    /// The evidence holds a whole gold group.
    pub has_group: bool,
    /// `None` where the gold label is NOT ENOUGH INFO, or the gold has no evidence.
    pub(super) precision: Option<f64>,
}

impl Grade {
    /// Only the first `max_evidence` sentences count.
    pub fn new(label: Option<Label>, evidence: &[Place], gold: &Gold, max_evidence: usize) -> Self {
        let evidence = &evidence[..max_evidence.min(evidence.len())];
        let is_predicted = |gold: &Place| evidence.iter().any(|place| place.is_same(gold));
        let hits = evidence.iter().filter(|place| gold.has(place)).count();
        let precision = if evidence.is_empty() { 1.0 } else { hits as f64 / evidence.len() as f64 };
        let is_verifiable = gold.label != Some(Label::NotEnoughInfo) && !gold.evidence.is_empty();
        Self {
            right: label.is_some() && label == gold.label,
            has_group: gold.evidence.iter().any(|group| group.iter().all(is_predicted)),
            precision: is_verifiable.then_some(precision),
        }
    }

    pub fn needs_evidence(&self) -> bool {
        self.precision.is_some()
    }
}
