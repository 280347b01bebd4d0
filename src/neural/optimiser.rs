//! AdamW. libtorch's own hides its moments, and without them a killed run could not resume exactly.

use anyhow::{Context, Result, ensure};
use safetensors::Dtype;
use tch::{Kind, Tensor};

use super::{
    Weights,
    weights::{deserialize, serialize},
};

const BETAS: (f64, f64) = (0.9, 0.98);
const MAX_GRADIENT_NORM: f64 = 1.0;

/// A batch's loss, with the graph that leads back to the weights.
pub struct Loss(pub(super) Tensor);

pub struct Optimiser {
    slots: Vec<Slot>,
    weight_decay: f64,
    seed: u64,
    steps: usize,
}

struct Slot {
    name: String,
    weight: Tensor,
    mean: Tensor,
    square: Tensor,
}

impl Optimiser {
    /// Trains every tensor that a model has asked `weights` for, if its name starts with `prefix`.
    pub fn new(weights: &Weights, prefix: &str, weight_decay: f64, seed: u64) -> Self {
        let slot = |(name, weight): (String, Tensor)| Slot {
            name,
            mean: weight.zeros_like(),
            square: weight.zeros_like(),
            weight,
        };
        let (trained, frozen): (Vec<_>, Vec<_>) =
            weights.named().into_iter().partition(|(name, _)| name.starts_with(prefix));
        frozen.iter().for_each(|(_, weight)| drop(weight.set_requires_grad(false)));
        Self { slots: trained.into_iter().map(slot).collect(), weight_decay, seed, steps: 0 }
    }

    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Takes one step down the gradient of `loss`, and returns its value.
    pub fn step(&mut self, rate: f64, loss: impl FnOnce() -> Result<Loss>) -> Result<f64> {
        // Seeded by the step, so that dropout repeats after a resume.
        tch::manual_seed(self.seed.wrapping_mul(1_000_003).wrapping_add(self.steps as u64) as i64);
        let Loss(loss) = loss()?;
        let value = loss.double_value(&[]);
        ensure!(value.is_finite(), "the loss became {value} at step {}: lower the learning rate", self.steps);
        self.slots.iter_mut().for_each(|slot| slot.weight.zero_grad());
        loss.backward();
        self.steps += 1;

        let _guard = tch::no_grad_guard();
        let mut slots: Vec<_> = self.slots.iter_mut().filter(|slot| slot.weight.grad().defined()).collect();
        let norms: Vec<_> = slots.iter().map(|slot| slot.weight.grad().norm()).collect();
        let clip = (MAX_GRADIENT_NORM / Tensor::stack(&norms, 0).norm().double_value(&[])).min(1.0);
        let unbias = |beta: f64| 1.0 - beta.powf(self.steps as f64);
        for Slot { weight, mean, square, .. } in &mut slots {
            let gradient = weight.grad() * clip;
            let _ = mean.lerp_(&gradient, 1.0 - BETAS.0);
            let _ = square.lerp_(&gradient.square(), 1.0 - BETAS.1);
            if weight.dim() > 1 {
                *weight *= 1.0 - rate * self.weight_decay;
            }
            *weight -= &*mean * (rate / unbias(BETAS.0)) / ((&*square / unbias(BETAS.1)).sqrt() + 1e-8);
        }
        Ok(value)
    }

    /// The weights, both moments and the step count.
    pub fn save(&self) -> Result<Vec<u8>> {
        let stacked = |slot: &Slot| (slot.name.clone(), Tensor::stack(&[&slot.weight, &slot.mean, &slot.square], 0));
        let steps = ("steps".to_owned(), Tensor::from(self.steps as i64).to_kind(Kind::Float));
        serialize(self.slots.iter().map(stacked).chain([steps]).collect(), Dtype::F32)
    }

    pub fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let saved = deserialize(saved)?;
        let get = |name: &str| saved.get(name).with_context(|| format!("the tensor {name} is missing"));
        let _guard = tch::no_grad_guard();
        for Slot { name, weight, mean, square } in &mut self.slots {
            for (tensor, stored) in [weight, mean, square].into_iter().zip(get(name)?.f_unbind(0)?) {
                tensor.f_copy_(&stored)?;
            }
        }
        self.steps = get("steps")?.double_value(&[]) as usize;
        Ok(())
    }
}
