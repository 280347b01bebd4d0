//! How sequences are grouped for the layers: in small parts for a CPU's cores, and in large ones for a GPU.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Mutex, PoisonError,
        mpsc::{self, Sender},
    },
};

use anyhow::{Context, Result};
use tch::Tensor;

use super::{Rows, WINDOW};
use crate::neural::cores;

/// The activations of a part this large stay in the CPU's cache.
const CPU_BATCH_TOKENS: usize = 384;
const GPU_BATCH_TOKENS: usize = 64 * WINDOW;

/// Embedded sequences, end to end.
pub struct Packed {
    pub tokens: Tensor,
    pub lengths: Vec<i64>,
}

impl Packed {
    fn total(&self) -> usize {
        self.tokens.size()[0] as usize
    }

    /// At most `count` parts of about one size. Each sequence goes to the part that its middle falls in.
    fn split(&self, count: usize) -> Vec<Self> {
        let (mut parts, mut start) = (vec![Vec::new(); count], 0);
        for &length in &self.lengths {
            parts[(start + length as usize / 2) * count / self.total()].push(length);
            start += length as usize;
        }
        parts.retain(|part| !part.is_empty());
        let inputs = self.tokens.split_with_sizes(parts.iter().map(|part| part.iter().sum()).collect::<Vec<i64>>(), 0);
        inputs.into_iter().zip(parts).map(|(tokens, lengths)| Self { tokens, lengths }).collect()
    }

    pub fn on_cores(&self, encode: impl Fn(Self) -> Result<Tensor> + Sync) -> Result<Tensor> {
        let parts = self.split(self.total().div_ceil(CPU_BATCH_TOKENS).next_multiple_of(cores::count()));
        Ok(Tensor::cat(&cores::map(parts, encode).into_iter().collect::<Result<Vec<_>>>()?, 0))
    }
}

/// Joins the sequences of all the threads that are waiting into one batch. While it runs, the next one gathers.
pub struct Gatherer {
    rows: Rows,
    waiting: Mutex<Vec<(Packed, Sender<Tensor>)>>,
    /// The most tokens in a batch. Whoever holds it has the device.
    budget: Mutex<usize>,
}

impl Gatherer {
    pub fn new(rows: Rows) -> Self {
        Self { rows, waiting: Mutex::default(), budget: Mutex::new(GPU_BATCH_TOKENS) }
    }

    pub fn encode(&self, own: Packed, encode: impl Fn(Packed) -> Result<Tensor>) -> Result<Tensor> {
        let (sender, result) = mpsc::channel();
        let waiting = || self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        waiting().push((own, sender));
        let mut budget = self.budget.lock().unwrap_or_else(PoisonError::into_inner);
        match result.try_recv() {
            Err(mpsc::TryRecvError::Empty) => {}
            // The thread before has taken our sequences with its own.
            taken => return taken.context("the batch that held this claim failed"),
        }
        let (batches, senders): (Vec<_>, Vec<_>) = std::mem::take(&mut *waiting()).into_iter().unzip();
        let tokens = Tensor::cat(&batches.iter().map(|batch| &batch.tokens).collect::<Vec<_>>(), 0);
        let all = Packed { tokens, lengths: batches.iter().flat_map(|batch| batch.lengths.clone()).collect() };
        let size = |batch: &Packed| (if self.rows == Rows::First { batch.lengths.len() } else { batch.total() }) as i64;
        let outputs =
            within(&mut budget, &all, encode)?.split_with_sizes(batches.iter().map(size).collect::<Vec<_>>(), 0);
        senders.iter().zip(outputs).for_each(|(sender, output)| drop(sender.send(output)));
        Ok(result.recv()?)
    }
}

/// Where the device runs out of memory, which libtorch reports by panicking, the budget is halved for good.
fn within(budget: &mut usize, all: &Packed, encode: impl Fn(Packed) -> Result<Tensor>) -> Result<Tensor> {
    loop {
        let parts = all.split(all.total().div_ceil(*budget));
        let can_shrink = parts.len() < all.lengths.len() && *budget > 1;
        match catch_unwind(AssertUnwindSafe(|| parts.into_iter().map(&encode).collect::<Result<Vec<_>>>())) {
            Ok(outputs) => return Ok(Tensor::cat(&outputs?, 0)),
            Err(panic)
                if can_shrink && panic.downcast_ref::<String>().is_some_and(|why| why.contains("out of memory")) =>
            {
                *budget = all.total().min(*budget).div_ceil(2);
            }
            Err(panic) => resume_unwind(panic),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::neural::tensors::floats;

    /// Sequences of three tokens, each with the value `value`.
    fn packed(value: f64, count: i64) -> Packed {
        Packed { tokens: Tensor::full([3 * count, 1], value, tch::kind::FLOAT_CPU), lengths: vec![3; count as usize] }
    }

    #[test]
    fn waiting_threads_share_one_batch_and_each_gets_its_own_rows() {
        let (gatherer, sizes) = (&Gatherer::new(Rows::All), &Mutex::new(Vec::new()));
        thread::scope(|scope| {
            let _busy = gatherer.budget.lock();
            for own in 1..=4 {
                scope.spawn(move || {
                    let double = |batch: Packed| {
                        sizes.lock().unwrap().push(batch.lengths.len());
                        Ok(batch.tokens * 2)
                    };
                    let output = gatherer.encode(packed(own as f64, own), double).unwrap();
                    assert_eq!(floats(&output), vec![2.0 * own as f32; 3 * own as usize]);
                });
            }
            while gatherer.waiting.lock().unwrap().len() < 4 {
                thread::yield_now();
            }
        });
        assert_eq!(*sizes.lock().unwrap(), [10]);
    }

    #[test]
    fn running_out_of_memory_halves_the_batch_until_one_sequence_is_too_much() {
        let fitting = |most: usize| {
            move |batch: Packed| {
                assert!(batch.total() <= most, "CUDA out of memory at {} tokens", batch.total());
                Ok(batch.tokens)
            }
        };
        let gatherer = Gatherer::new(Rows::All);
        assert_eq!(floats(&gatherer.encode(packed(1.0, 16), fitting(13)).unwrap()), [1.0; 48]);
        assert_eq!(*gatherer.budget.lock().unwrap(), 12);
        assert!(catch_unwind(AssertUnwindSafe(|| gatherer.encode(packed(1.0, 4), fitting(2)))).is_err());
    }
}
