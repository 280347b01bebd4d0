//! For tests: a model's weights as plain numbers, to work its equations out again with loops.

use std::collections::BTreeMap;

use tch::Tensor;

use super::tensors::floats;
use crate::neural::Weights;

pub type Vector = Vec<f64>;

/// Each tensor's numbers, row after row.
#[derive(Clone)]
pub struct Numbers(BTreeMap<String, Vector>);

impl Numbers {
    /// Sets the weights anew, since other tests draw from libtorch's generator at the same time.
    pub fn seeded(weights: &Weights, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        for (_, mut tensor) in weights.named() {
            let values: Vec<_> = (0..tensor.numel()).map(|_| random.f32() * 1.6 - 0.8).collect();
            tch::no_grad(|| tensor.copy_(&Tensor::from_slice(&values).view_as(&tensor)));
        }
        Self(weights.named().into_iter().map(|(name, tensor)| (name, plain(&tensor))).collect())
    }

    pub fn rows(&self, name: &str, width: usize) -> Vec<Vector> {
        self.0[name].chunks(width).map(<[f64]>::to_vec).collect()
    }

    pub fn times(&self, name: &str, input: &[f64]) -> Vector {
        self.0[name].chunks(input.len()).map(|row| dot(row, input)).collect()
    }

    pub fn dense(&self, name: &str, input: &[f64]) -> Vector {
        plus(&self.times(&format!("{name}.weight"), input), &self.0[&format!("{name}.bias")])
    }

    /// Holds libtorch's `loss`, and its gradient for every weight, against `by_hand` and its central differences.
    pub fn assert_agree(&self, weights: &Weights, loss: &Tensor, by_hand: impl Fn(&Self) -> f64) {
        const NUDGE: f64 = 1e-6;
        assert!((loss.double_value(&[]) - by_hand(self)).abs() < 1e-4, "{loss} should be {}", by_hand(self));
        loss.backward();
        for (name, tensor) in weights.named() {
            let gradient = if tensor.grad().defined() { plain(&tensor.grad()) } else { vec![0.0; tensor.numel()] };
            for (at, slope) in gradient.into_iter().enumerate() {
                let nudged = |by: f64| {
                    let mut numbers = self.clone();
                    numbers.0.get_mut(&name).unwrap()[at] += by;
                    by_hand(&numbers)
                };
                let wanted = (nudged(NUDGE) - nudged(-NUDGE)) / (2.0 * NUDGE);
                assert!(
                    (slope - wanted).abs() < 1e-5 + 2e-3 * wanted.abs(),
                    "{name}[{at}]: {slope} should be {wanted}"
                );
            }
        }
    }
}

pub fn plain(tensor: &Tensor) -> Vector {
    floats(tensor).into_iter().map(f64::from).collect()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn plus(a: &[f64], b: &[f64]) -> Vector {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

pub fn softmax(scores: &[f64]) -> Vector {
    scores.iter().map(|score| score.exp() / scores.iter().map(|other| other.exp()).sum::<f64>()).collect()
}

pub fn weighted(shares: &[f64], vectors: &[Vector]) -> Vector {
    (0..vectors[0].len()).map(|at| shares.iter().zip(vectors).map(|(share, vector)| share * vector[at]).sum()).collect()
}
