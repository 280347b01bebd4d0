//! A matrix product in 8-bit integers, made accurate enough for DeBERTa.
//!
//! A few channels of a transformer's activations are large in every token, and would use up the
//! 8 bits. So each channel's mean moves into the bias, and part of its spread into the weights.
//! What is still large in one token is spread over many channels by a rotation, which the weights undo.
//! Then each token and each output channel gets a scale of its own, which also keeps a token's
//! result independent of what else is in the batch.
#![expect(unsafe_code)]

use std::{array, slice};

use rten_simd::{Isa, SimdOp};
use tch::{Device, Kind, Tensor};

use super::kernel::PackedMatrix;
use crate::neural::runtime::{tensors::floats, weights::Dense};

/// The floats in the widest vector register. It is the same on every CPU, so that all rotate alike.
const LANES: usize = 16;
/// Adding 1.5 × 2²³ rounds a float to an integer and leaves that in the low bits, which vectorises.
const ROUNDER: f32 = 12_582_912.0;

pub struct Int8 {
    weight: PackedMatrix,
    input_mean: Vec<f32>,
    input_gain: Vec<f32>,
    output_scale: Vec<f32>,
    /// What an input of all ones gives, to undo each token's offset.
    output_sum: Vec<f32>,
    bias: Vec<f32>,
}

/// The tensors that make an `Int8`, in the order of its fields. The weight is `[inputs, outputs]`.
pub type Quantised = [Tensor; 6];

/// A token's values are `offset + scale * integer`.
#[derive(Clone, Copy)]
struct Range {
    offset: f32,
    scale: f32,
}

impl Int8 {
    /// `sample` is a typical input.
    pub fn quantised(dense: &Dense, sample: &Tensor) -> Quantised {
        let mean = sample.mean_dim(0, false, None);
        let spread = sample.std_dim(0, true, false).clamp_min(1e-2);
        // A channel that is quiet in the sample may not be so in other text.
        let spread = spread.maximum(&spread.median());
        let smoothing = (spread / dense.weight.square().mean_dim(0, false, None).sqrt().clamp_min(1e-4)).sqrt();
        let width = dense.weight.size()[1] as usize;
        let mut weight = (&*dense.weight * &smoothing).contiguous();
        // SAFETY: the product is new, contiguous and in fp32.
        let values: &mut [f32] = unsafe { slice::from_raw_parts_mut(weight.data_ptr().cast(), weight.numel()) };
        vectorised(
            #[inline(always)]
            || {
                for row in values.chunks_exact_mut(width) {
                    rotate(row)
                }
            },
        );
        // Rotating both sides multiplies their product by this.
        weight /= (block_size(width) / LANES) as f64;
        let output_scale = (weight.abs().amax(1, true) / f64::from(PackedMatrix::largest_weight())).clamp_min(1e-12);
        let output_sum = weight.sum_dim_intlist(1, false, None);
        weight /= &output_scale;
        let (weight, bias) = (weight.round_().to_kind(Kind::Int8).tr().contiguous(), dense.of(&mean));
        [weight, mean, smoothing.reciprocal(), output_scale, output_sum, bias]
    }

    pub fn new([weight, vectors @ ..]: &Quantised) -> Self {
        let [input_mean, input_gain, output_scale, output_sum, bias] = vectors.each_ref().map(floats);
        Self { weight: PackedMatrix::new(weight), input_mean, input_gain, output_scale, output_sum, bias }
    }

    pub fn of(&self, input: &Tensor) -> Tensor {
        let input = input.contiguous();
        assert!(input.kind() == Kind::Float && input.device() == Device::Cpu);
        assert_eq!(input.size()[1] as usize, self.input_mean.len());
        // SAFETY: the tensor is contiguous, and of this type and size.
        let values = unsafe { slice::from_raw_parts(input.data_ptr().cast(), input.numel()) };
        let mut integers = vec![0; values.len()];
        let ranges = vectorised(
            #[inline(always)]
            || self.quantise(values, &mut integers),
        );
        let output = self.weight.multiply(integers).view_dtype(Kind::Float);
        // SAFETY: the product is new and contiguous, and every bit pattern is a valid f32.
        let products = unsafe { slice::from_raw_parts_mut(output.data_ptr().cast(), output.numel()) };
        vectorised(
            #[inline(always)]
            || self.restore(products, &ranges),
        );
        output
    }

    #[inline(always)]
    fn quantise(&self, input: &[f32], integers: &mut [i8]) -> Vec<Range> {
        let width = self.input_mean.len();
        let mut smoothed = vec![0.0; width];
        let mut ranges = Vec::with_capacity(input.len() / width);
        for (token, integers) in input.chunks_exact(width).zip(integers.chunks_exact_mut(width)) {
            for (((to, from), mean), gain) in smoothed.iter_mut().zip(token).zip(&self.input_mean).zip(&self.input_gain)
            {
                *to = (from - mean) * gain;
            }
            rotate(&mut smoothed);
            let (low, high) = extremes(&smoothed);
            let range = Range { offset: (low + high) / 2.0, scale: ((high - low) / 254.0).max(1e-12) };
            let steps = range.scale.recip();
            for (to, from) in integers.iter_mut().zip(&smoothed) {
                *to = ((from - range.offset) * steps + ROUNDER).to_bits() as i8;
            }
            ranges.push(range);
        }
        ranges
    }

    /// Turns the product's 32-bit integers into floats, in place.
    #[inline(always)]
    fn restore(&self, output: &mut [f32], ranges: &[Range]) {
        for (token, range) in output.chunks_exact_mut(self.bias.len()).zip(ranges) {
            for (((value, scale), sum), bias) in
                token.iter_mut().zip(&self.output_scale).zip(&self.output_sum).zip(&self.bias)
            {
                *value = value.to_bits() as i32 as f32 * range.scale * scale + (range.offset * sum + bias);
            }
        }
    }
}

/// Runs `work` as compiled for the widest vectors that this CPU has. That holds only for what is inlined into it.
#[inline(always)]
fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    struct Work<F>(F);

    impl<R, F: FnOnce() -> R> SimdOp for Work<F> {
        type Output = R;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> R {
            self.0()
        }
    }
    Work(work).dispatch()
}

/// The largest power of two that divides `width`.
fn block_size(width: usize) -> usize {
    (1 << width.trailing_zeros()).max(LANES)
}

/// A Walsh–Hadamard transform of each block, among channels that are a whole vector register apart.
#[inline(always)]
fn rotate(values: &mut [f32]) {
    let registers = block_size(values.len()) / LANES;
    let values = values.as_chunks_mut::<LANES>().0;
    for half in (0..registers.ilog2()).map(|level| 1 << level) {
        for block in values.chunks_exact_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            for (low, high) in low.iter_mut().zip(high) {
                let (a, b) = (*low, *high);
                (*low, *high) = (array::from_fn(|lane| a[lane] + b[lane]), array::from_fn(|lane| a[lane] - b[lane]));
            }
        }
    }
}

/// Compared as integers of the same order, since the compiler vectorises those and not floats.
#[inline(always)]
fn extremes(values: &[f32]) -> (f32, f32) {
    let ordered = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
    let keys = values.iter().map(|value| ordered(value.to_bits().cast_signed()));
    let (low, high) = keys.fold((i32::MAX, i32::MIN), |(low, high), key| (low.min(key), high.max(key)));
    [low, high].map(|key| f32::from_bits(ordered(key).cast_unsigned())).into()
}
