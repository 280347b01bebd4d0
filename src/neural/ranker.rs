//! The sentence ranker: a MiniLM cross-encoder with adapters.

use anyhow::Result;
use tch::Tensor;

use super::{
    Loss, Pretrained, Weights,
    encoder::{Adapters, Encoder, Rows},
    tensors::{floats, indices},
    weights::Dense,
};

const ADAPTER_RANK: i64 = 16;
const MARGIN: f64 = 1.0;

pub struct Ranker {
    encoder: Encoder,
    pooler: Dense,
    pretrained: Dense,
    correction: Dense,
}

impl Ranker {
    pub fn new(weights: &Weights) -> Result<Self> {
        let encoder = Encoder::load(
            Pretrained::RANKER,
            weights.backend,
            Some(Adapters { weights, rank: ADAPTER_RANK, first_layer: 0 }),
        )?;
        Ok(Self {
            pooler: encoder.head("pooler.dense")?,
            pretrained: encoder.head("classifier")?,
            correction: weights.scaled_dense("correction", encoder.width(), 1, 0.0)?,
            encoder,
        })
    }

    /// For each claim and passage, the log odds that the passage is evidence.
    pub fn score(&self, pairs: &[(&str, &str)]) -> Result<Vec<f32>> {
        Ok(if pairs.is_empty() { Vec::new() } else { floats(&self.logits(pairs)?) })
    }

    /// The pairwise hinge loss, within each claim. A pointwise term makes scores mean the same for every claim.
    pub fn loss(&self, pairs: &[(&str, &str)], is_evidence: &[bool]) -> Result<Loss> {
        let logits = self.logits(pairs)?;
        let all = (0..pairs.len()).flat_map(|good| (0..pairs.len()).map(move |bad| (good, bad)));
        let (good, bad): (Vec<_>, Vec<_>) =
            all.filter(|&(good, bad)| is_evidence[good] && !is_evidence[bad] && pairs[good].0 == pairs[bad].0).unzip();
        let count = good.len().max(1) as f64;
        let pick = |rows| logits.index_select(0, &indices(rows));
        let pairwise = (pick(bad) - pick(good) + MARGIN).relu().sum(None) / count;
        let signs = indices(is_evidence.iter().map(|&is| usize::from(is))) * 2 - 1;
        Ok(Loss(pairwise - (&logits * signs).log_sigmoid().mean(None)))
    }

    fn logits(&self, pairs: &[(&str, &str)]) -> Result<Tensor> {
        let first = self.encoder.forward(&self.encoder.tokenize(pairs)?, Rows::First, None)?;
        // The pretrained head's logits span about ±11, which is twice too sure for evidence.
        Ok((self.pretrained.of(&self.pooler.of(&first).tanh()) * 0.5 + self.correction.of(&first) * 0.3).squeeze_dim(1))
    }
}
