//! The encoder alone on made-up tokens: how fast it runs and trains, and how far it lies from fp32 on the CPU.

use std::{path::Path, time::Instant};

use anyhow::Result;
use tch::{Kind, Tensor};

use super::verifier::tuner;
use crate::neural::{
    Backend, Design, Loss, Optimiser, Precision, Weights,
    runtime::cores,
    transformers::encoder::{Encoder, Rows, Tokens, Tuner},
};

const REPEATS: usize = 9;
/// A verifier's batch in training.
pub const TRAINING_BATCH: (usize, usize) = (16, 64);

/// The median seconds that `work` takes, after a first run to warm up.
pub fn seconds(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut timed = || {
        let start = Instant::now();
        work().map(|()| start.elapsed().as_secs_f64())
    };
    let mut times = (0..=REPEATS).map(|_| timed()).collect::<Result<Vec<_>>>()?.split_off(1);
    times.sort_by(f64::total_cmp);
    Ok(times[REPEATS / 2])
}

/// Operations a second in a large matrix product of the backend's format, with every core at work.
pub fn matrix_peak(backend: Backend) -> Result<f64> {
    const PRODUCTS: usize = 20;
    let (rows, cores) = if backend.is_cpu() { (512, cores::count()) } else { (16_384, 1) };
    let kind = if backend.precision == Precision::Int8 { Kind::Int8 } else { backend.kind() };
    let random = |shape: [i64; 2]| (Tensor::randn(shape, (Kind::Float, backend.device)) * 9).to_kind(kind);
    let pairs: Vec<_> = (0..cores).map(|_| [random([rows, 768]), random([768, 3072])]).collect();
    let multiply = |[left, right]: [Tensor; 2]| {
        let products =
            (0..PRODUCTS).map(|_| if kind == Kind::Int8 { left.internal_int_mm(&right) } else { left.mm(&right) });
        // Reading a number waits for the device.
        products.fold(None, |_, product| Some(product)).map(|last| last.double_value(&[0, 0]))
    };
    let time = seconds(|| {
        cores::map(pairs.iter().map(|pair| pair.each_ref().map(Tensor::shallow_clone)).collect(), multiply);
        Ok(())
    })?;
    Ok((cores * PRODUCTS * 2 * 768 * 3072) as f64 * rows as f64 / time)
}

/// Seconds for one batch, and its matrix products' operations a second.
pub fn inference(encoder: &Encoder, (count, length): (usize, usize)) -> Result<(f64, f64)> {
    let batch = batch(std::iter::repeat_n(length, count));
    let time = seconds(|| encoder.forward(&batch, Rows::All, None).map(drop))?;
    Ok((time, (count * length) as f64 * encoder.operations() / time))
}

/// Seconds for a step of the verifier's adapters.
pub fn training(folder: &Path, backend: Backend) -> Result<f64> {
    let (weights, batch) =
        (Weights::for_training(backend, 1, Design::default()), batch([TRAINING_BATCH.1; TRAINING_BATCH.0]));
    let encoder = Encoder::open(folder, weights.backend, tuner(&weights))?;
    let mut optimiser = Optimiser::new(&weights, "", 0.01, 0.98, 1);
    seconds(|| optimiser.step(1e-4, &batch, |batch| loss(&encoder, batch)).map(drop))
}

/// How far the vectors, and the adapters' gradients, lie from the reference's, as shares of their lengths.
pub fn errors(folder: &Path, backend: Backend) -> Result<[f64; 2]> {
    let batch = batch([9, 40, 23, 64]);
    let results = |backend| -> Result<_> {
        let vectors = Encoder::open(folder, backend, Tuner::default())?.forward(&batch, Rows::All, None)?;
        let weights = Weights::for_training(backend, 1, Design::default());
        loss(&Encoder::open(folder, weights.backend, tuner(&weights))?, &batch)?.value.backward();
        let gradients: Vec<_> =
            weights.named().iter().map(|(_, weight)| weight.grad().view(-1).to(tch::Device::Cpu)).collect();
        Ok([vectors, Tensor::cat(&gradients, 0)])
    };
    let (actual, wanted) = (results(backend)?, results(Backend::REFERENCE)?);
    Ok([0, 1].map(|at| ((&actual[at] - &wanted[at]).norm() / wanted[at].norm()).double_value(&[])))
}

fn loss(encoder: &Encoder, batch: &[Tokens]) -> Result<Loss> {
    let scores = encoder.forward(batch, Rows::First, None)?.narrow(1, 0, 3);
    Ok(Loss::new(scores.square().mean(None), &scores, &Tensor::from(0)))
}

fn batch(lengths: impl IntoIterator<Item = usize>) -> Vec<Tokens> {
    let mut random = fastrand::Rng::with_seed(1);
    let tokens = |length| {
        let words = (2..length).map(|_| random.u32(300..20_000));
        Tokens { ids: [1].into_iter().chain(words).chain([2]).collect(), types: vec![0; length], ..Tokens::default() }
    };
    lengths.into_iter().map(tokens).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::neural::Pretrained;

    #[test]
    fn batching_as_for_a_gpu_gives_the_same_vectors_and_gradients() {
        let batch = batch([5, 17, 9]);
        for model in [Pretrained::READER, Pretrained::VERIFIER] {
            let weights = Weights::for_training(Backend::REFERENCE, 1, Design::default());
            let results = |encoder: &Encoder| {
                weights.named().into_iter().for_each(|(_, mut weight)| weight.zero_grad());
                loss(encoder, &batch).unwrap().value.backward();
                let gradients: Vec<_> = weights.named().iter().map(|(_, weight)| weight.grad().view(-1)).collect();
                [encoder.forward(&batch, Rows::All, None).unwrap(), Tensor::cat(&gradients, 0)]
            };
            let encoder = Encoder::load(&model, Backend::REFERENCE, tuner(&weights)).unwrap();
            for (wanted, actual) in results(&encoder).iter().zip(results(&encoder.gathering())) {
                assert!(((actual - wanted).norm() / wanted.norm()).double_value(&[]) < 1e-3, "{}", model.name);
            }
        }
    }
}
