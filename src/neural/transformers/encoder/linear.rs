//! An encoder's large matrix products, in each number format.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{
    int8::{Int8, Quantised},
    tuner::{Adapter, Tuner},
};
use crate::neural::{Backend, runtime::weights::Dense};

pub(in crate::neural) enum Linear {
    /// The product is in `kind`. Weights that are being trained stay in fp32.
    Float {
        dense: Dense,
        adapter: Option<Adapter>,
        kind: Kind,
    },
    Int8(Int8),
}

impl Linear {
    /// In fp32, with what was trained of it under `name`.
    pub fn new(dense: Dense, name: &str, tuner: Tuner) -> Result<Self> {
        let mut dense = tuner.dense(name, dense, true)?;
        Ok(Self::Float { adapter: tuner.adapt(name, &mut dense)?, dense, kind: Kind::Float })
    }

    /// Changes format and device. With a `sample`, a typical input to calibrate on, the format is int8, and it returns those tensors.
    pub fn convert(&mut self, backend: Backend, sample: Option<&Tensor>) -> Option<Quantised> {
        let Self::Float { dense, kind, .. } = self else { return None };
        let quantised = sample.map(|sample| Int8::quantised(dense, sample));
        match &quantised {
            Some(quantised) => *self = Self::Int8(Int8::new(quantised)),
            None => {
                *kind = backend.kind();
                dense.convert(*kind, backend.device);
            }
        }
        quantised
    }

    /// Gives fp32.
    pub fn of(&self, input: &Tensor) -> Tensor {
        self.product(input).to_kind(Kind::Float)
    }

    /// A product in bf16 stays in that format, so that the next one need not cast it back.
    pub fn product(&self, input: &Tensor) -> Tensor {
        let (dense, adapter, kind) = match self {
            Self::Int8(int8) => return int8.of(input),
            Self::Float { dense, adapter, kind } => (dense, adapter, *kind),
        };
        let input = input.to_kind(kind);
        let mut output = input.linear(&dense.weight.to_kind(kind), Some(dense.bias.to_kind(kind)));
        if let Some(Adapter { down, up }) = adapter {
            let [down, up] = [down, up].map(|half| half.to_kind(kind).tr());
            output += input.matmul(&down).matmul(&up);
        }
        output
    }
}
