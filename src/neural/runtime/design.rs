//! The choices that shape a model. They are stored with its weights, so a checkpoint runs as it was trained.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    neural::Pretrained,
    trace::{MAX_ROUNDS, POOL_SIZES},
};

/// More than a graph may have.
const ALL_NODES: usize = 999;
/// As many as the ranker is shown.
const MAX_SENTENCES: usize = 15;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Design {
    /// Replaces the model's usual encoder.
    pub encoder: Option<Pretrained>,
    /// For heads: the hash of the `entailment` weights whose vectors they learned from.
    pub entailment: Option<String>,
    /// Writes the questions of the paper's reader.
    pub questioner: Option<Pretrained>,
    pub tuning: Tuning,
    pub form: Form,
    /// Read this many sentences, and not only those that score near the best.
    pub sentences: Option<usize>,
    pub glaf: GlafSwitches,
    pub loren: LorenSwitches,
}

/// How much of a pretrained encoder is trained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tuning {
    Frozen,
    #[default]
    Adapters,
    Full,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Default,
    Paper,
    /// The heads of format 1, which correct the encoder's verdict: GLAF with chains by rule, and LOREN with latent decoding.
    Original,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GlafSwitches {
    pub fission: bool,
    /// Whether triples of several sentences are joined into chain nodes, which are read together.
    pub chains: bool,
    pub aggregation: bool,
    pub pooling: bool,
    /// The nodes that the last rounds keep. Earlier ones keep as many as the first of these.
    pub pools: Vec<usize>,
    /// The paper's N, which is one less than the rounds.
    pub iterations: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LorenSwitches {
    /// The logic's share of the loss.
    pub lambda: f64,
    pub prior: Prior,
    pub logic: Logic,
}

/// Where training gets the phrases' verdicts from, which no data set labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Prior {
    /// From what the evidence lacks and the reader answers.
    Reader,
    Nli,
    Pseudo,
    Uniform,
}

/// How the loss combines the phrases' verdicts: by their probabilities, or by their labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Logic {
    Soft,
    Hard,
}

impl Design {
    pub fn validate(&self) -> Result<()> {
        let Self { glaf, loren, .. } = self;
        ensure!(glaf.iterations < MAX_ROUNDS, "glaf.iterations must be below {MAX_ROUNDS}");
        ensure!(
            !glaf.pools.is_empty() && !glaf.pools.contains(&0),
            "glaf.pools needs sizes from 1 up, such as [10, 5, 3]"
        );
        ensure!((0.0..1.0).contains(&loren.lambda), "loren.lambda must be at least 0 and below 1");
        let is_in_range = |count| (1..=MAX_SENTENCES).contains(&count);
        ensure!(self.sentences.is_none_or(is_in_range), "sentences must be from 1 to {MAX_SENTENCES}");
        self.encoder.iter().chain(&self.questioner).try_for_each(Pretrained::validate)
    }
}

impl GlafSwitches {
    /// One for each round.
    pub fn pool_sizes(&self) -> Vec<usize> {
        let size = |from_last: usize| self.pools[self.pools.len().saturating_sub(from_last + 1)];
        (0..=self.iterations).rev().map(|from_last| if self.pooling { size(from_last) } else { ALL_NODES }).collect()
    }
}

impl Default for GlafSwitches {
    fn default() -> Self {
        let (pools, iterations) = (POOL_SIZES.to_vec(), POOL_SIZES.len() - 1);
        Self { fission: true, chains: true, aggregation: true, pooling: true, pools, iterations }
    }
}

impl Default for LorenSwitches {
    fn default() -> Self {
        Self { lambda: 0.3, prior: Prior::Reader, logic: Logic::Soft }
    }
}
