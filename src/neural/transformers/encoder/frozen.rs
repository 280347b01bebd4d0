//! Training on a frozen encoder, which need read each sequence only once.

use std::{
    collections::{HashMap, HashSet},
    sync::{Mutex, PoisonError},
};

use anyhow::Result;
use tch::{Kind, Tensor};

use super::Tokens;
use crate::neural::runtime::tensors::Shared;

/// Beyond this many numbers (4 GB), new sequences are read anew in each epoch.
const MAX_REMEMBERED: usize = 2_000_000_000;

#[derive(Default)]
pub struct FrozenPasses(Mutex<Remembered>);

#[derive(Default)]
struct Remembered {
    /// In half precision, by the sequence's token ids.
    vectors: HashMap<Vec<u32>, Shared>,
    numbers: usize,
}

impl FrozenPasses {
    /// Every token's vector, in the order of `batch`. `encode` gets the sequences that are not remembered.
    pub fn vectors(&self, batch: &[Tokens], encode: impl FnOnce(&[Tokens]) -> Result<Tensor>) -> Result<Tensor> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut seen = HashSet::new();
        let is_new = |tokens: &&Tokens| !known.vectors.contains_key(&tokens.ids) && seen.insert(tokens.ids.clone());
        let new: Vec<_> = batch.iter().filter(is_new).cloned().collect();
        let mut fresh = HashMap::new();
        if !new.is_empty() {
            let lengths: Vec<_> = new.iter().map(|tokens| tokens.ids.len() as i64).collect();
            let passes = encode(&new)?.to_kind(Kind::Half).split_with_sizes(lengths, 0);
            fresh.extend(new.into_iter().map(|tokens| tokens.ids).zip(passes.into_iter().map(Shared)));
        }
        let pass =
            |tokens: &Tokens| fresh.get(&tokens.ids).unwrap_or_else(|| &known.vectors[&tokens.ids]).shallow_clone();
        let vectors = Tensor::cat(&batch.iter().map(pass).collect::<Vec<_>>(), 0).to_kind(Kind::Float);
        if known.numbers < MAX_REMEMBERED {
            known.numbers += fresh.values().map(|pass| pass.numel()).sum::<usize>();
            known.vectors.extend(fresh);
        }
        Ok(vectors)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::neural::runtime::tensors::{floats, indices};

    #[test]
    fn a_sequence_is_read_once_and_its_vectors_come_in_the_batchs_order() {
        let (passes, mut read) = (FrozenPasses::default(), Vec::new());
        let mut vectors = |sequences: &[&[u32]]| {
            let batch: Vec<_> = sequences.iter().map(|ids| Tokens { ids: ids.to_vec(), ..Tokens::default() }).collect();
            let encode = |new: &[Tokens]| {
                read.extend(new.iter().map(|tokens| tokens.ids.clone()));
                Ok(indices(new.iter().flat_map(|tokens| &tokens.ids).map(|&id| id as usize)).unsqueeze(1))
            };
            floats(&passes.vectors(&batch, encode).unwrap())
        };
        assert_eq!(vectors(&[&[1, 2], &[3], &[1, 2]]), [1.0, 2.0, 3.0, 1.0, 2.0]);
        assert_eq!(vectors(&[&[4], &[3]]), [4.0, 3.0]);
        assert_eq!(read, [vec![1, 2], vec![3], vec![4]]);
    }
}
