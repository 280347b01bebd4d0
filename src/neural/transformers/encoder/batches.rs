//! How sequences are grouped for the layers: in small parts for a CPU's cores, and in large ones for a GPU.

use std::sync::{
    Mutex, PoisonError,
    mpsc::{self, Sender},
};

use anyhow::{Context, Result};
use tch::Tensor;

use super::{Rows, WINDOW};
use crate::neural::runtime::{cores, gpu::unless_out_of_memory};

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
    /// The most tokens in a batch, padding included. Whoever holds it has the device.
    budget: Mutex<usize>,
}

impl Gatherer {
    pub fn new(rows: Rows) -> Self {
        Self { rows, waiting: Mutex::default(), budget: Mutex::new(GPU_BATCH_TOKENS) }
    }

    pub fn encode(&self, sequences: Packed, encode: impl Fn(Packed) -> Result<Tensor>) -> Result<Tensor> {
        let (sender, result) = mpsc::channel();
        let waiting = || self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        waiting().push((sequences, sender));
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
            self.within(&mut budget, &all, encode)?.split_with_sizes(batches.iter().map(size).collect::<Vec<_>>(), 0);
        senders.iter().zip(outputs).for_each(|(sender, output)| drop(sender.send(output)));
        Ok(result.recv()?)
    }

    /// Where the device runs out of memory, the budget is halved for good.
    fn within(&self, budget: &mut usize, all: &Packed, encode: impl Fn(Packed) -> Result<Tensor>) -> Result<Tensor> {
        loop {
            let groups = by_length(&all.lengths, *budget);
            let padded = |group: &Vec<usize>| group.len() * all.lengths[group[0]] as usize;
            let largest = groups.iter().filter(|group| group.len() > 1).map(padded).max();
            match unless_out_of_memory(largest.is_some(), || self.encode_groups(all, &groups, &encode)) {
                Some(outputs) => return outputs,
                None => *budget = largest.unwrap_or_default() / 2,
            }
        }
    }

    /// The outputs are in the order of `all`.
    fn encode_groups(
        &self,
        all: &Packed,
        groups: &[Vec<usize>],
        encode: impl Fn(Packed) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let (sequences, mut outputs) = (all.tokens.split_with_sizes(&all.lengths, 0), Vec::new());
        for group in groups {
            let tokens = Tensor::cat(&group.iter().map(|&at| &sequences[at]).collect::<Vec<_>>(), 0);
            let lengths: Vec<_> = group.iter().map(|&at| all.lengths[at]).collect();
            let sizes = if self.rows == Rows::First { vec![1; group.len()] } else { lengths.clone() };
            outputs.extend(group.iter().zip(encode(Packed { tokens, lengths })?.split_with_sizes(sizes, 0)));
        }
        outputs.sort_by_key(|(at, _)| **at);
        Ok(Tensor::cat(&outputs.into_iter().map(|(_, output)| output).collect::<Vec<_>>(), 0))
    }
}

/// The sequences' indices, longest first, in groups that fit `budget` when each is padded to the first of its group.
fn by_length(lengths: &[i64], budget: usize) -> Vec<Vec<usize>> {
    let mut order: Vec<_> = (0..lengths.len()).collect();
    order.sort_by_key(|&at| -lengths[at]);
    let (mut rest, mut groups) = (&order[..], Vec::new());
    while let Some(&longest) = rest.first() {
        let (group, later) = rest.split_at((budget / lengths[longest] as usize).clamp(1, rest.len()));
        groups.push(group.to_vec());
        rest = later;
    }
    groups
}

#[cfg(test)]
mod tests {
    use std::{
        panic::{AssertUnwindSafe, catch_unwind},
        thread,
    };

    use super::*;
    use crate::neural::runtime::tensors::floats;

    /// Sequences of three tokens, each with the value `value`.
    fn packed(value: f64, count: i64) -> Packed {
        Packed { tokens: Tensor::full([3 * count, 1], value, tch::kind::FLOAT_CPU), lengths: vec![3; count as usize] }
    }

    #[test]
    fn waiting_threads_share_one_batch_and_each_gets_its_own_rows() {
        let (gatherer, sizes) = (&Gatherer::new(Rows::All), &Mutex::new(Vec::new()));
        thread::scope(|scope| {
            let _busy = gatherer.budget.lock();
            for caller in 1..=4 {
                scope.spawn(move || {
                    let double = |batch: Packed| {
                        sizes.lock().unwrap().push(batch.lengths.len());
                        Ok(batch.tokens * 2)
                    };
                    let output = gatherer.encode(packed(caller as f64, caller), double).unwrap();
                    assert_eq!(floats(&output), vec![2.0 * caller as f32; 3 * caller as usize]);
                });
            }
            while gatherer.waiting.lock().unwrap().len() < 4 {
                thread::yield_now();
            }
        });
        assert_eq!(*sizes.lock().unwrap(), [10]);
    }

    #[test]
    fn one_long_sequence_does_not_pad_hundreds_of_short_ones_and_the_order_is_kept() {
        let lengths: Vec<i64> = (0..500).map(|at| if at == 200 { 512 } else { 20 + at % 7 }).collect();
        let tokens = Tensor::arange(lengths.iter().sum::<i64>(), tch::kind::FLOAT_CPU).unsqueeze(1);
        let padded = Mutex::new(0);
        let count = |batch: Packed| {
            let size = batch.lengths.len() * *batch.lengths.iter().max().unwrap() as usize;
            assert!(size <= GPU_BATCH_TOKENS);
            *padded.lock().unwrap() += size;
            Ok(batch.tokens)
        };
        let output = Gatherer::new(Rows::All).encode(Packed { tokens: tokens.copy(), lengths }, count).unwrap();
        assert_eq!(output, tokens);
        assert!(*padded.lock().unwrap() < 500 * 512 / 5);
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
