//! An exact product of 8-bit integers, by the fastest kernel that this CPU has.
//!
//! libtorch has a fast one only for AVX-512 VNNI, where it also uses AMX. `rten-gemm` chooses among AVX2, AVX-512 and ARM's.
#![expect(unsafe_code)]

use std::{slice, sync::LazyLock};

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensorView;
use tch::{Device, Kind, Tensor};

use crate::neural::runtime::{backend::cpu_has_vnni, cores, tensors::Shared};

/// Without VNNI, x86 adds two products in 16 bits, and 2 × 255 × 63 is the most that fits.
const LARGEST_UNSATURATED_WEIGHT: i8 = 63;
/// `rten-gemm` takes unsigned inputs, in which this stands for zero.
const ZERO_POINT: u8 = 128;

thread_local! {
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}
static USES_LIBTORCH: LazyLock<bool> = LazyLock::new(cpu_has_vnni);

/// Weights as `[inputs, outputs]`, laid out for their kernel.
pub enum PackedMatrix {
    Libtorch(Shared),
    Rten(PackedBMatrix<i8>),
}

impl PackedMatrix {
    /// Products are exact for weights up to this size.
    pub fn largest_weight() -> i8 {
        if !*USES_LIBTORCH && GEMM.with(GemmExecutor::may_saturate) { LARGEST_UNSATURATED_WEIGHT } else { i8::MAX }
    }

    /// `weight` is `[inputs, outputs]`, in int8.
    pub fn new(weight: &Tensor) -> Self {
        if *USES_LIBTORCH { Self::for_libtorch(weight) } else { Self::for_rten(weight) }
    }

    fn for_libtorch(weight: &Tensor) -> Self {
        Self::Libtorch(Shared(weight.contiguous()))
    }

    fn for_rten(weight: &Tensor) -> Self {
        let weight = weight.contiguous();
        let shape = [0, 1].map(|dimension| weight.size()[dimension] as usize);
        assert_eq!(weight.kind(), Kind::Int8);
        // SAFETY: the tensor is contiguous, and of this type and size.
        let values: &[i8] = unsafe { slice::from_raw_parts(weight.data_ptr().cast(), weight.numel()) };
        Self::Rten(GEMM.with(|gemm| gemm.prepack_b(NdTensorView::from_data(shape, values))))
    }

    /// `rows` has one row of inputs after another. The product is a new `[rows, outputs]` in int32.
    pub fn multiply(&self, rows: Vec<i8>) -> Tensor {
        let weight = match self {
            Self::Libtorch(weight) => {
                return Tensor::from_slice(&rows).view([-1, weight.size()[0]]).internal_int_mm(weight);
            }
            Self::Rten(weight) => weight,
        };
        let unsigned: Vec<u8> = rows.into_iter().map(|value| value.cast_unsigned() ^ ZERO_POINT).collect();
        let count = unsigned.len() / weight.rows();
        let product = Tensor::empty([count as i64, weight.cols() as i64], (Kind::Int, Device::Cpu));
        // SAFETY: the tensor is new, contiguous, and of this type and size.
        let output = unsafe { slice::from_raw_parts_mut(product.data_ptr().cast(), product.numel()) };
        let zero_points = vec![ZERO_POINT; count];
        cores::confined(|| {
            let input = GemmInputA::Unpacked(NdTensorView::from_data([count, weight.rows()], &unsigned[..]));
            let options =
                GemmUninitOptions { a_quant: Some(QuantParams { zero_point: &zero_points }), ..Default::default() };
            GEMM.with(|gemm| gemm.gemm_uninit(output, input, GemmInputB::Packed(weight), options).map(drop))
        })
        .expect("the shapes fit");
        product
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_is_exact_even_at_the_extremes() {
        let rten_limit = if GEMM.with(GemmExecutor::may_saturate) { LARGEST_UNSATURATED_WEIGHT } else { i8::MAX };
        let mut kernels = vec![(PackedMatrix::for_rten as fn(&Tensor) -> PackedMatrix, rten_limit)];
        if *USES_LIBTORCH {
            kernels.push((PackedMatrix::for_libtorch, i8::MAX));
        }
        let mut random = fastrand::Rng::with_seed(1);
        for (pack, limit) in kernels {
            for (rows, inputs, outputs) in [(1, 16, 3), (7, 48, 33), (70, 3_072, 40)] {
                let mut draw = |count: usize, limit: i8| -> Vec<i8> {
                    (0..count).map(|_| [limit, limit, -limit, random.i8(-limit..=limit)][random.usize(..4)]).collect()
                };
                let (input, weight) = (draw(rows * inputs, i8::MAX), draw(outputs * inputs, limit));
                let dot = |a: &[i8], b: &[i8]| a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum();
                let wanted: Vec<i32> =
                    input.chunks(inputs).flat_map(|row| weight.chunks(inputs).map(|column| dot(row, column))).collect();
                let product = pack(&Tensor::from_slice(&weight).view([outputs as i64, -1]).tr()).multiply(input);
                assert_eq!(Vec::<i32>::try_from(product.view(-1)).unwrap(), wanted);
            }
        }
    }
}
