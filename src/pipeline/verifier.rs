//! What a verifier is.

use anyhow::Result;

use super::{Found, Stages, outside::OutsideModel};
use crate::trace::{Calibration, Opinion, Query};

/// Turns a claim and its evidence into three probabilities, and the steps that led to them.
pub trait Verifier: Send + Sync {
    /// `stages` has the shared encoders, which remember their passes, so two verifiers that read one text pay for it once.
    fn verify(&self, stages: &Stages, case: &Case) -> Result<Opinion>;
}

/// What every verifier is given.
pub struct Case<'a> {
    pub query: &'a Query,
    pub found: &'a Found,
    pub calibration: Calibration,
    /// Whether to make the passes that only explain the verdict: a correction, or the reruns without a phrase.
    pub explains: bool,
    /// Reads GLAF's texts, in place of our encoder.
    pub reading_model: Option<&'a OutsideModel>,
}
