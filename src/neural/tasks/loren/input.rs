//! What LOREN's head is given: the readings of the claim, and of each phrase's local premise.

use serde::{Deserialize, Serialize};

use crate::{
    neural::tasks::{
        glaf::PremiseFeatures,
        verifier::{PooledOutput, Vector},
    },
    trace::PhraseKind,
};

/// It has one reading and one phrase at least.
#[derive(Clone, Serialize, Deserialize)]
pub struct LatentInput {
    pub readings: Vec<(PooledOutput, PremiseFeatures)>,
    pub phrases: Vec<PhraseInput>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PhraseInput {
    /// The pass over the local premise and the claim.
    pub local: PooledOutput,
    /// The phrase's words in that pass, and in the pass over all the evidence.
    pub words: [Vector; 2],
    pub features: LatentPhraseFeatures,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct LatentPhraseFeatures {
    pub kind: PhraseKind,
    pub negated: bool,
    pub is_operator: bool,
    /// The reader's confidence, or 0 where it abstains.
    pub confidence: f32,
    /// The shares of the phrase's words that the answer has, that the evidence has, and that its titles have.
    pub in_answer: f32,
    pub in_evidence: f32,
    pub in_titles: f32,
    /// Where its middle lies in the claim, from 0 to 1.
    pub position: f32,
}

impl LatentPhraseFeatures {
    pub(super) const COUNT: i64 = 14;

    pub(super) fn values(self) -> impl Iterator<Item = f32> {
        let kinds = (0..=PhraseKind::Quantifier as usize).map(move |kind| f32::from(kind == self.kind as usize));
        kinds.chain([self.negated, self.is_operator].map(f32::from)).chain([
            self.confidence,
            self.in_answer,
            self.in_evidence,
            self.in_titles,
            self.position,
        ])
    }
}
