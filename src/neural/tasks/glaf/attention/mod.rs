//! GLAF's default form: attention chooses which sentences are read together, and has no say in what they mean.
//!
//! A round is a hop. Every round has the same weights.

mod chain;
mod features;
mod growth;
mod input;
mod loss;
mod pooling;

use anyhow::Result;
pub use chain::{Chain, Edge};
pub use growth::{Edits, Growth};
pub use input::*;
pub use loss::GoldChain;
use tch::Tensor;

use self::features::{AGGREGATION_FEATURES, FISSION_FEATURES, POOLING_FEATURES};
use crate::neural::{GlafSwitches, Weights, runtime::weights::Dense, tasks::heads::matrix};

/// A text names someone if it has this share of their name, as "Messi" has of "Lionel Messi".
pub const NAMING_SHARE: f32 = 0.5;
const HIDDEN: i64 = 48;
/// Scores lie within ±1, and are multiplied by this before the softmax.
const SCALE: f32 = 10.0;

pub struct GraphAttention {
    switches: GlafSwitches,
    fission: Scorer,
    aggregation: Scorer,
    pooling: Scorer,
}

/// A perceptron from features to a score.
struct Scorer {
    hidden: [Dense; 2],
    output: Dense,
    features: usize,
}

impl GraphAttention {
    pub fn new(weights: &Weights) -> Result<Self> {
        Ok(Self {
            switches: weights.design.glaf.clone(),
            fission: Scorer::new(weights, "fission", FISSION_FEATURES)?,
            aggregation: Scorer::new(weights, "aggregation", AGGREGATION_FEATURES)?,
            pooling: Scorer::new(weights, "pooling", POOLING_FEATURES)?,
        })
    }
}

impl Scorer {
    fn new(weights: &Weights, name: &str, features: usize) -> Result<Self> {
        let layer = |part: &str, inputs, outputs| weights.dense(&format!("{name}.{part}"), inputs, outputs);
        // Features are added at the end of a row, so a stored scorer that has fewer reads only the start.
        let inputs = weights.inputs_of(&format!("{name}.first")).unwrap_or(i64::MAX).min(features as i64);
        Ok(Self {
            hidden: [layer("first", inputs, HIDDEN)?, layer("second", HIDDEN, HIDDEN)?],
            output: layer("output", HIDDEN, 1)?,
            features,
        })
    }

    /// `features` has one row after another, and each gets a score.
    fn of(&self, features: Vec<f32>) -> Tensor {
        let rows = matrix(features.into_iter(), self.features as i64);
        let first = self.hidden[0].of(&rows.narrow(1, 0, self.hidden[0].weight.size()[1])).relu();
        let second = self.hidden[1].of(&first).relu() + first;
        // Halved, so that training starts where the tanh is steep.
        (self.output.of(&second) / 2.0).tanh().squeeze_dim(1)
    }
}
