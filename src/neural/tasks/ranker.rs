//! The sentence ranker: a MiniLM cross-encoder with adapters.

use anyhow::Result;
use tch::Tensor;

use crate::neural::{
    Loss, Pretrained, Weights,
    runtime::{
        tensors::{floats, group_means, indices, rows, unit},
        weights::Dense,
    },
    transformers::encoder::{Classifier, Encoder, Rows, Tuner},
};

const MARGIN: f64 = 1.0;

pub struct Ranker {
    encoder: Encoder,
    classifier: Classifier,
    correction: Dense,
}

impl Ranker {
    pub fn new(weights: &Weights) -> Result<Self> {
        let encoder = Encoder::tuned(Pretrained::RANKER, weights, Tuner::new(weights))?;
        Ok(Self {
            classifier: Classifier::new(&encoder, weights, 1, true)?,
            correction: weights.scaled_dense("correction", encoder.width(), 1, 0.0)?,
            encoder,
        })
    }

    /// For each claim and passage, the log odds that the passage is evidence.
    pub fn score(&self, pairs: &[(&str, &str)]) -> Result<Vec<f32>> {
        Ok(if pairs.is_empty() { Vec::new() } else { floats(&self.logits(pairs)?) })
    }

    /// Row i has the cosine of word i of `words` with each of `others`, by their embeddings and out of context.
    pub fn similarities(&self, words: &[&str], others: &[&str]) -> Result<Vec<Vec<f32>>> {
        if words.is_empty() || others.is_empty() {
            return Ok(vec![Vec::new(); words.len()]);
        }
        let (mut ids, mut groups) = (Vec::new(), Vec::new());
        for word in words.iter().chain(others) {
            let start = ids.len();
            ids.extend(self.encoder.tokenizer.ids(word, false)?);
            groups.push((start..ids.len()).collect());
        }
        let vectors = unit(&group_means(&self.encoder.word_embeddings(&ids)?, &groups));
        let count = words.len() as i64;
        Ok(rows(&vectors.narrow(0, 0, count).mm(&vectors.slice(0, count, None, 1).tr())))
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
        let wanted = indices(is_evidence.iter().map(|&is| usize::from(is)));
        let pointwise = -(&logits * (&wanted * 2 - 1)).log_sigmoid().mean(None);
        Ok(Loss::new(pairwise + pointwise, &Tensor::stack(&[&-&logits, &logits], 1), &wanted))
    }

    fn logits(&self, pairs: &[(&str, &str)]) -> Result<Tensor> {
        let first = self.encoder.forward(&self.encoder.tokenize(pairs)?, Rows::First, None)?;
        // The pretrained head's logits span about ±11, which is twice too sure for evidence.
        Ok((self.classifier.of(&first) * 0.5 + self.correction.of(&first) * 0.3).squeeze_dim(1))
    }
}
