//! Moving numbers between Rust, safetensors and libtorch.

use std::ops::Deref;

use anyhow::{Result, bail};
use safetensors::{Dtype, tensor::TensorView};
use tch::{Kind, Tensor};

use crate::trace::Probs;

/// A tensor that threads may read together. Only the optimiser writes to one, and it runs alone.
pub struct Shared(pub Tensor);

// SAFETY: libtorch allows concurrent reads of a tensor, and counts its references atomically.
#[expect(unsafe_code)]
unsafe impl Sync for Shared {}

impl Deref for Shared {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        &self.0
    }
}

impl Clone for Shared {
    fn clone(&self) -> Self {
        Self(self.shallow_clone())
    }
}

pub fn kind_of(dtype: Dtype) -> Result<Kind> {
    Ok(match dtype {
        Dtype::F32 => Kind::Float,
        Dtype::F16 => Kind::Half,
        Dtype::BF16 => Kind::BFloat16,
        other => bail!("weights of type {other:?} are not supported"),
    })
}

/// A stored tensor, as fp32.
pub fn from_view(view: &TensorView) -> Result<Tensor> {
    let shape: Vec<i64> = view.shape().iter().map(|&size| size as i64).collect();
    Ok(Tensor::f_from_data_size(view.data(), &shape, kind_of(view.dtype())?)?.to_kind(Kind::Float))
}

pub fn to_bytes(tensor: &Tensor) -> Vec<u8> {
    let mut bytes = vec![0; tensor.numel() * tensor.kind().elt_size_in_bytes()];
    tensor.detach().to(tch::Device::Cpu).contiguous().copy_data_u8(&mut bytes, tensor.numel());
    bytes
}

pub fn indices(values: impl IntoIterator<Item = usize>) -> Tensor {
    Tensor::from_slice(&values.into_iter().map(|value| value as i64).collect::<Vec<_>>())
}

pub fn floats(tensor: &Tensor) -> Vec<f32> {
    Vec::try_from(tensor.detach().flatten(0, -1)).expect("any tensor converts to fp32")
}

pub fn rows(matrix: &Tensor) -> Vec<Vec<f32>> {
    floats(matrix).chunks(matrix.size()[matrix.dim() - 1].max(1) as usize).map(<[f32]>::to_vec).collect()
}

/// Reads a last dimension of three as probabilities.
pub fn probs(tensor: &Tensor) -> Vec<Probs> {
    floats(tensor).as_chunks().0.iter().map(|&three| three.into()).collect()
}

/// Lays consecutive groups of rows side by side, as `[groups, longest, ..]`, with a mask of the real ones.
pub fn pad(packed: &Tensor, sizes: &[usize]) -> (Tensor, Tensor) {
    let longest = sizes.iter().copied().max().unwrap_or(0) as i64;
    let sizes = indices(sizes.iter().copied()).unsqueeze(1);
    let positions = Tensor::arange(longest, (Kind::Int64, tch::Device::Cpu));
    let mask = positions.lt_tensor(&sizes);
    let picks = (sizes.cumsum(0, Kind::Int64) - &sizes + positions) * &mask;
    let shape = [&picks.size()[..], &packed.size()[1..]].concat();
    (packed.index_select(0, &picks.view(-1)).view(&shape[..]), mask)
}

/// The mean of each group of `matrix`'s rows. An empty group gives zeros.
pub fn group_means(matrix: &Tensor, groups: &[Vec<usize>]) -> Tensor {
    let members = matrix.index_select(0, &indices(groups.iter().flatten().copied()));
    let owners = indices(groups.iter().enumerate().flat_map(|(owner, group)| group.iter().map(move |_| owner)));
    let sums = Tensor::zeros([groups.len() as i64, matrix.size()[1]], (Kind::Float, tch::Device::Cpu))
        .index_add(0, &owners, &members);
    sums / indices(groups.iter().map(|group| group.len().max(1))).unsqueeze(1)
}

/// Added to logits, this leaves no weight where `mask` is false.
pub fn only(mask: &Tensor) -> Tensor {
    (mask.to_kind(Kind::Float) - 1.0) * 1e4
}

/// Each vector of the last dimension, at length one.
pub fn unit(vectors: &Tensor) -> Tensor {
    vectors * (vectors.square().sum_dim_intlist(-1, true, None) + 1e-8).rsqrt()
}

/// The weighted sum of each group's `[groups, members, ..]` vectors.
pub fn mixed(shares: &Tensor, vectors: &Tensor) -> Tensor {
    shares.unsqueeze(1).bmm(vectors).squeeze_dim(1)
}
