//! An encoder's large matrix products, in each number format.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{Adapters, int8::Int8};
use crate::neural::{
    Backend, Precision,
    tensors::Shared,
    weights::{Dense, Init},
};

pub enum Linear {
    /// The adapter is there only while it is being trained. Otherwise it is merged at load.
    Float(Dense, Option<Adapter>),
    Int8(Int8),
}

/// A low-rank change to a frozen matrix.
pub struct Adapter {
    down: Shared,
    up: Shared,
}

impl Linear {
    /// In fp32, with its adapter under `name`.
    pub fn new(mut dense: Dense, name: &str, adapters: Option<Adapters>) -> Result<Self> {
        let Some(Adapters { weights, rank, .. }) = adapters else {
            return Ok(Self::Float(dense, None));
        };
        let (outputs, inputs) = dense.weight.size2()?;
        let down =
            weights.get(&format!("{name}.down"), &[rank, inputs], Init::Random((inputs as f64).sqrt().recip()))?;
        let up = weights.get(&format!("{name}.up"), &[outputs, rank], Init::Constant(0.0))?;
        if weights.training {
            return Ok(Self::Float(dense, Some(Adapter { down, up })));
        }
        let _ = dense.weight.0.addmm_(&up, &down);
        Ok(Self::Float(dense, None))
    }

    /// Changes format and device. `sample` is a typical input, which int8 calibrates on.
    pub fn convert(&mut self, backend: Backend, sample: &Tensor) {
        match self {
            Self::Float(dense, _) if backend.precision == Precision::Int8 => {
                *self = Self::Int8(Int8::new(dense, sample))
            }
            Self::Float(dense, _) => dense.convert(backend.kind(), backend.device),
            Self::Int8(_) => {}
        }
    }

    /// Takes and gives fp32.
    pub fn of(&self, input: &Tensor) -> Tensor {
        let (dense, adapter) = match self {
            Self::Int8(int8) => return int8.of(input),
            Self::Float(dense, adapter) => (dense, adapter),
        };
        let kind = dense.weight.kind();
        let input = input.to_kind(kind);
        let mut output = dense.of(&input);
        if let Some(Adapter { down, up }) = adapter {
            let [down, up] = [down, up].map(|half| half.to(input.device()).to_kind(kind).tr());
            output = output.addmm(&input.mm(&down), &up);
        }
        output.to_kind(Kind::Float)
    }
}
