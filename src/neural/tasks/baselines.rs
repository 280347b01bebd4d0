//! The verifiers that GLAF's paper compares with, as heads on the same passes of the same frozen encoder.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tch::Tensor;

use super::{
    glaf::PremiseFeatures,
    heads::{Calibration, Perceptron, PooledOutputLayer, Scale, Targets, WIDTH, matrix},
    verifier::{KERNELS, PooledOutput},
};
use crate::{
    neural::{
        Loss, Weights,
        runtime::{
            tensors::{mixed, only, pad, probs},
            weights::Dense,
        },
    },
    trace::{Label, Probs},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// One pass over all the sentences. With none, it shows how much a claim's wording gives away.
    Concatenated,
    /// A pass for each sentence, and the greatest of each number.
    Pairwise,
    /// Sentences attend to each other as in GEAR, and KGAT's kernels choose among them.
    SentenceGraph,
}

/// The passes over one claim. Only `Concatenated` can do without sentences.
#[derive(Serialize, Deserialize)]
pub struct Passes {
    pub joined: (PooledOutput, PremiseFeatures),
    /// Each with its kernels.
    pub sentences: Vec<(PooledOutput, PremiseFeatures, Vec<f32>)>,
}

pub struct BaselineHead {
    kind: Baseline,
    pooled: PooledOutputLayer,
    features: Dense,
    edges: Perceptron,
    kernels: Dense,
    vote: Perceptron,
    trust: Scale,
    calibration: Calibration,
}

impl BaselineHead {
    /// `inputs` is the length of the verifier's vectors.
    pub fn new(weights: &Weights, inputs: i64, kind: Baseline) -> Result<Self> {
        Ok(Self {
            kind,
            pooled: PooledOutputLayer::new(weights, "gist", inputs)?,
            features: weights.scaled_dense("signs", PremiseFeatures::COUNT, WIDTH, 2.0)?,
            edges: Perceptron::new(weights, "edges", 2, 1)?,
            kernels: weights.dense("kernels", KERNELS as i64 + 1, 1)?,
            vote: Perceptron::new(weights, "vote", if kind == Baseline::SentenceGraph { 2 } else { 1 }, 3)?,
            trust: Scale::new(weights, "trust", 1.5)?,
            calibration: Calibration::new(weights)?,
        })
    }

    pub fn verdict(&self, passes: &Passes) -> Probs {
        probs(&self.verdicts(&[passes], false))[0]
    }

    pub fn loss(&self, batch: &[(&Passes, Label)], calibrating: bool) -> Loss {
        let verdicts = self.verdicts(&batch.iter().map(|(passes, _)| *passes).collect::<Vec<_>>(), !calibrating);
        let targets = Targets::new(batch);
        targets.loss(targets.cross_entropy(&verdicts), &verdicts)
    }

    fn verdicts(&self, batch: &[&Passes], training: bool) -> Tensor {
        let verdict = |logits: Tensor| self.calibration.of(&logits).softmax(-1, None);
        let read = |passes: Vec<(&PooledOutput, PremiseFeatures)>| {
            let (vectors, logits) = self.pooled.of(passes.iter().map(|(pooled, _)| *pooled), training);
            let features = matrix(passes.iter().flat_map(|(_, features)| features.values()), PremiseFeatures::COUNT);
            ((vectors + self.features.of(&features)).gelu("none"), logits * self.trust.get())
        };
        if self.kind == Baseline::Concatenated {
            let (vectors, logits) = read(batch.iter().map(|passes| (&passes.joined.0, passes.joined.1)).collect());
            return verdict(self.vote.of(&[&vectors], training) + logits);
        }

        let sentences = || batch.iter().flat_map(|passes| &passes.sentences);
        let sizes: Vec<_> = batch.iter().map(|passes| passes.sentences.len()).collect();
        let (vectors, logits) = read(sentences().map(|(pooled, features, _)| (pooled, *features)).collect());
        let ((vectors, real), logits) = (pad(&vectors, &sizes), pad(&logits, &sizes).0);
        if self.kind == Baseline::Pairwise {
            let greatest = |values: &Tensor| (values + only(&real).unsqueeze(2)).amax(1, false);
            return verdict(self.vote.of(&[&greatest(&vectors)], training) + greatest(&logits));
        }
        let pairs = Tensor::broadcast_tensors(&[vectors.unsqueeze(2), vectors.unsqueeze(1)]);
        let edges = self.edges.of(&[&pairs[0], &pairs[1]], training).squeeze_dim(3) + only(&real).unsqueeze(1);
        let votes = self.vote.of(&[&vectors, &edges.softmax(-1, None).bmm(&vectors)], training) + logits;
        let matches = sentences()
            .flat_map(|(_, features, kernels)| kernels.iter().map(|log| log / 4.0).chain([4.0 * features.relevance]));
        let selection =
            pad(&self.kernels.of(&matrix(matches, KERNELS as i64 + 1)).squeeze_dim(1), &sizes).0 + only(&real);
        mixed(&selection.softmax(1, None), &verdict(votes))
    }
}
