//! The small parts that GLAF's and LOREN's heads are both made of.

use anyhow::Result;
use tch::Tensor;

use super::verifier::{PooledOutput, Vector};
use crate::{
    neural::{
        Loss, Weights,
        runtime::{
            tensors::{Shared, indices},
            weights::{Dense, Init},
        },
    },
    trace::Label,
};

/// The length of every vector inside a head.
pub const WIDTH: i64 = 64;
/// The weights that are fitted last, on held-out claims, start with this name.
pub const CALIBRATION: &str = "calibration";
const DROPOUT: f64 = 0.2;
/// Adam moves each of a projection's 768 inputs at the same rate, so undamped they would swamp the few features.
const PROJECTION_GAIN: f64 = 0.1;
/// Lets a lone number move as far in training as a layer's many do together.
const SCALAR_GAIN: f64 = 10.0;

/// From the encoder's width down to a head's.
pub struct Projection(Dense);

impl Projection {
    pub fn new(weights: &Weights, name: &str, inputs: i64) -> Result<Self> {
        Ok(Self(weights.dense(name, inputs, WIDTH)?))
    }

    pub fn of<'a>(&self, vectors: impl Iterator<Item = &'a Vector>, training: bool) -> Tensor {
        self.0.of(&Vector::stack(vectors)).dropout(DROPOUT, training) * PROJECTION_GAIN
    }
}

/// A pass's first vector and its verdict, in one vector.
pub struct PooledOutputLayer {
    vector: Projection,
    verdict: Dense,
}

impl PooledOutputLayer {
    pub fn new(weights: &Weights, name: &str, inputs: i64) -> Result<Self> {
        let verdict = weights.dense(&format!("{name}.verdict"), 6, WIDTH)?;
        Ok(Self { vector: Projection::new(weights, &format!("{name}.vector"), inputs)?, verdict })
    }

    /// The vectors, and the passes' own centred logits.
    pub fn of<'a>(&self, pooleds: impl Iterator<Item = &'a PooledOutput> + Clone, training: bool) -> (Tensor, Tensor) {
        let features = matrix(pooleds.clone().flat_map(PooledOutput::features), 6);
        (
            self.vector.of(pooleds.map(|pooled| &pooled.vector), training) + self.verdict.of(&features),
            features.narrow(1, 0, 3),
        )
    }
}

pub struct Perceptron(Dense, Dense);

impl Perceptron {
    /// It takes `parts` vectors side by side.
    pub fn new(weights: &Weights, name: &str, parts: i64, outputs: i64) -> Result<Self> {
        let hidden = weights.dense(&format!("{name}.hidden"), parts * WIDTH, 2 * WIDTH)?;
        Ok(Self(hidden, weights.scaled_dense(&format!("{name}.output"), 2 * WIDTH, outputs, 0.1)?))
    }

    pub fn of(&self, parts: &[&Tensor], training: bool) -> Tensor {
        self.1.of(&self.0.of(&Tensor::cat(parts, -1)).gelu("none").dropout(DROPOUT, training))
    }
}

/// A learned positive number.
pub struct Scale(Shared);

impl Scale {
    pub fn new(weights: &Weights, name: &str, start: f64) -> Result<Self> {
        Ok(Self(weights.get(name, &[1], Init::Constant(start.ln() / SCALAR_GAIN))?))
    }

    pub fn get(&self) -> Tensor {
        (&*self.0 * SCALAR_GAIN).exp()
    }
}

/// The temperature and the bias for each label that an original head or a baseline keeps among its weights.
pub struct Calibration {
    scale: Scale,
    bias: Shared,
}

impl Calibration {
    pub fn new(weights: &Weights) -> Result<Self> {
        Ok(Self {
            bias: weights.get(&format!("{CALIBRATION}.found.bias"), &[3], Init::Constant(0.0))?,
            scale: Scale::new(weights, &format!("{CALIBRATION}.found.scale"), 1.0)?,
        })
    }

    pub fn of(&self, logits: &Tensor) -> Tensor {
        logits * self.scale.get() + &*self.bias * SCALAR_GAIN
    }
}

/// A batch's gold labels.
pub struct Targets {
    /// A row of two zeros and a one for each.
    pub rows: Tensor,
    indices: Tensor,
}

impl Targets {
    pub fn new<T>(batch: &[(T, Label)]) -> Self {
        let indices = indices(batch.iter().map(|(_, label)| *label as usize));
        Self { rows: indices.one_hot(3).to_kind(tch::Kind::Float), indices }
    }

    /// The mean cross-entropy of the claims' `probs`.
    pub fn cross_entropy(&self, probs: &Tensor) -> Tensor {
        cross_entropy(probs, &self.rows).mean(None)
    }

    pub fn loss(&self, value: Tensor, probs: &Tensor) -> Loss {
        Loss::new(value, probs, &self.indices)
    }
}

pub fn matrix(values: impl Iterator<Item = f32>, columns: i64) -> Tensor {
    Tensor::from_slice(&values.collect::<Vec<_>>()).view([-1, columns])
}

/// The cross-entropy of each row of `probs` against the weights in that row of `target`.
pub fn cross_entropy(probs: &Tensor, target: &Tensor) -> Tensor {
    -((probs + 1e-7).log() * target).sum_dim_intlist(-1, false, None)
}
