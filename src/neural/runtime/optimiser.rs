//! AdamW. libtorch's own hides its moments, and without them a killed run could not resume exactly.

use anyhow::{Context, Result, ensure};
use safetensors::Dtype;
use tch::{Kind, Tensor};

use super::{
    gpu::unless_out_of_memory,
    weights::{deserialize, serialize},
};
use crate::neural::Weights;

const BETA1: f64 = 0.9;
const MAX_GRADIENT_NORM: f64 = 1.0;

/// A batch's loss, with the graph that leads back to the weights.
pub struct Loss {
    pub(in crate::neural) value: Tensor,
    accuracy: f64,
}

/// Of a batch, before the step that it gave.
#[derive(Clone, Copy, Debug)]
pub struct Metrics {
    pub loss: f64,
    pub accuracy: f64,
}

impl Loss {
    /// `scores` has a row for each example, whose highest should be at that example's index in `wanted`.
    pub(in crate::neural) fn new(value: Tensor, scores: &Tensor, wanted: &Tensor) -> Self {
        let right = scores.argmax(-1, false).eq_tensor(wanted);
        Self { value, accuracy: right.to_kind(Kind::Float).mean(None).double_value(&[]) }
    }
}

pub struct Optimiser {
    slots: Vec<Slot>,
    weight_decay: f64,
    beta2: f64,
    seed: u64,
    steps: usize,
    /// How many examples of a batch fit into the device's memory at once.
    largest_part: usize,
}

struct Slot {
    name: String,
    weight: Tensor,
    mean: Tensor,
    square: Tensor,
}

impl Optimiser {
    /// Trains every tensor that a model has asked `weights` for, if its name starts with `prefix`.
    pub fn new(weights: &Weights, prefix: &str, weight_decay: f64, beta2: f64, seed: u64) -> Self {
        let slot = |(name, weight): (String, Tensor)| Slot {
            name,
            mean: weight.zeros_like(),
            square: weight.zeros_like(),
            weight,
        };
        let (trained, frozen): (Vec<_>, Vec<_>) =
            weights.named().into_iter().partition(|(name, _)| name.starts_with(prefix));
        frozen.iter().for_each(|(_, weight)| drop(weight.set_requires_grad(false)));
        Self {
            slots: trained.into_iter().map(slot).collect(),
            weight_decay,
            beta2,
            seed,
            steps: 0,
            largest_part: usize::MAX,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Takes one step down the gradient of the batch's mean `loss`.
    pub fn step<T>(&mut self, rate: f64, batch: &[T], mut loss: impl FnMut(&[T]) -> Result<Loss>) -> Result<Metrics> {
        let metrics = loop {
            let part = self.largest_part.min(batch.len());
            match unless_out_of_memory(part > 1, || self.backpropagate(batch, part, &mut loss)) {
                Some(metrics) => break metrics?,
                None => self.largest_part = part.div_ceil(2),
            }
        };
        ensure!(
            metrics.loss.is_finite(),
            "the loss became {} at step {}: lower the learning rate",
            metrics.loss,
            self.steps
        );
        self.steps += 1;

        let _guard = tch::no_grad_guard();
        let mut slots: Vec<_> = self.slots.iter_mut().filter(|slot| slot.weight.grad().defined()).collect();
        let clip = (MAX_GRADIENT_NORM / norm(slots.iter().map(|slot| slot.weight.grad()))).min(1.0);
        let unbias = |beta: f64| 1.0 - beta.powf(self.steps as f64);
        for Slot { weight, mean, square, .. } in &mut slots {
            let mut gradient = weight.grad();
            gradient *= clip;
            let _ = mean.lerp_(&gradient, 1.0 - BETA1);
            let _ = square.lerp_(&gradient.square_(), 1.0 - self.beta2);
            if weight.dim() > 1 {
                *weight *= 1.0 - rate * self.weight_decay;
            }
            // In the gradient's memory, since a whole encoder's would be slow to allocate anew.
            let _ = square.sqrt_out(&gradient);
            gradient += 1e-8 * unbias(self.beta2).sqrt();
            gradient *= -unbias(BETA1) / (rate * unbias(self.beta2).sqrt());
            let _ = weight.addcdiv_(mean, &gradient);
        }
        Ok(metrics)
    }

    /// Adds up the gradients of `part` examples at a time.
    fn backpropagate<T>(
        &mut self,
        batch: &[T],
        part: usize,
        mut loss: impl FnMut(&[T]) -> Result<Loss>,
    ) -> Result<Metrics> {
        // Seeded by the step, so that dropout repeats after a resume.
        tch::manual_seed(self.seed.wrapping_mul(1_000_003).wrapping_add(self.steps as u64) as i64);
        self.slots.iter_mut().for_each(|slot| slot.weight.zero_grad());
        let mut metrics = Metrics { loss: 0.0, accuracy: 0.0 };
        for examples in batch.chunks(part) {
            let (Loss { value, accuracy }, share) = (loss(examples)?, examples.len() as f64 / batch.len() as f64);
            metrics.loss += value.double_value(&[]) * share;
            metrics.accuracy += accuracy * share;
            (value * share).backward();
        }
        Ok(metrics)
    }

    /// The weights, both moments and the step count.
    pub fn save(&self) -> Result<Vec<u8>> {
        let stacked = |slot: &Slot| (slot.name.clone(), Tensor::stack(&[&slot.weight, &slot.mean, &slot.square], 0));
        let steps = ("steps".to_owned(), Tensor::from(self.steps as i64).to_kind(Kind::Float));
        serialize(self.slots.iter().map(stacked).chain([steps]).collect(), Dtype::F32, None)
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

/// Of all the gradients as one vector. It waits for the device once, and not for each tensor.
fn norm(gradients: impl Iterator<Item = Tensor>) -> f64 {
    let (here, there): (Vec<_>, Vec<_>) =
        gradients.map(|gradient| gradient.norm()).partition(|norm| norm.device() == tch::Device::Cpu);
    let norms = [here, there].into_iter().filter(|norms| !norms.is_empty());
    norms.map(|norms| Tensor::stack(&norms, 0).norm().double_value(&[])).fold(0.0, f64::hypot)
}

#[cfg(test)]
mod tests {
    use tch::nn::{self, OptimizerConfig};

    use super::*;
    use crate::neural::{Backend, Design, runtime::weights::Init};

    #[test]
    fn a_batch_that_does_not_fit_into_memory_gives_the_same_steps_in_parts() {
        let trained = |fitting: usize| {
            let weights = Weights::for_training(Backend::REFERENCE, 1, Design::default());
            let weight = weights.get("weight", &[1], Init::Constant(1.0)).unwrap();
            let mut optimiser = Optimiser::new(&weights, "", 0.0, 0.98, 1);
            let loss = |part: &[f32]| {
                assert!(part.len() <= fitting, "CUDA out of memory at {} examples", part.len());
                Ok(Loss { value: (&*weight - Tensor::from_slice(part)).square().mean(None) / 9.0, accuracy: 0.0 })
            };
            [0; 3].map(|_| optimiser.step(0.1, &[0.1, 0.5, -0.3, 2.0, 0.7], loss).unwrap().loss)
        };
        assert!(trained(5).iter().zip(trained(2)).all(|(whole, in_parts)| (whole - in_parts).abs() < 1e-6));
    }

    #[test]
    fn it_steps_as_libtorchs_adamw_does_even_across_a_resume() {
        let loss = |weight: &Tensor| (weight - Tensor::from_slice(&[0.3f32, -0.1])).square().sum(None) / 9.0;
        let store = nn::VarStore::new(tch::Device::Cpu);
        let wanted = store.root().var("weight", &[1, 2], nn::Init::Const(1.0));
        let mut theirs = nn::adamw(BETA1, 0.98, 0.1).build(&store, 0.05).unwrap();
        let mut saved: Option<Vec<u8>> = None;
        for _ in 0..5 {
            let weights = Weights::for_training(Backend::REFERENCE, 1, Design::default());
            let weight = weights.get("weight", &[1, 2], Init::Constant(1.0)).unwrap();
            let mut ours = Optimiser::new(&weights, "", 0.1, 0.98, 1);
            saved.iter().for_each(|saved| ours.restore(saved).unwrap());
            ours.step(0.05, &[()], |_| Ok(Loss { value: loss(&weight), accuracy: 0.0 })).unwrap();
            theirs.backward_step(&loss(&wanted));
            assert!(weight.allclose(&wanted, 1e-5, 1e-6, false), "{} should be {wanted}", weight.0);
            saved = Some(ours.save().unwrap());
        }
    }
}
