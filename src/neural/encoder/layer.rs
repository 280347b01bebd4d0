//! One transformer layer.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{
    Tuner,
    attention::{Distances, Layout, attend},
    file::{ModelFile, Norm},
    linear::Linear,
};
use crate::neural::{Backend, cores, tensors::Shared, weights::Dense};

pub struct Layer {
    /// Queries, keys and values in one product.
    qkv: Linear,
    merge: Linear,
    expand: Linear,
    contract: Linear,
    attention_norm: Norm,
    output_norm: Norm,
    distances: Option<Distances>,
    heads: i64,
}

/// A layer's output, and the inputs of its inner products.
struct Activations {
    attended: Tensor,
    expanded: Tensor,
    output: Tensor,
}

impl Layer {
    /// In fp32. `distances` holds DeBERTa's relative-position embeddings.
    pub fn load(file: &ModelFile, index: usize, distances: Option<&Tensor>, tuner: Tuner) -> Result<Self> {
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let linear = |part: &str| Linear::new(file.dense(&name(&format!("{part}.dense")))?, &name(part), tuner);
        let norm = |part: &str| -> Result<Norm> {
            let mut norm = file.norm(&name(part))?;
            norm.affine = tuner.dense(&name(&format!("{part}.norm")), norm.affine, true)?;
            Ok(norm)
        };
        let parts = file.projections().into_iter().map(|part| file.dense(&name(&part)));
        let (weights, biases): (Vec<_>, Vec<_>) =
            parts.map(|part| part.map(|dense| (dense.weight.0, dense.bias.0))).collect::<Result<_>>()?;
        let fused = Dense { weight: Shared(Tensor::cat(&weights, 0)), bias: Shared(Tensor::cat(&biases, 0)) };
        Ok(Self {
            // These stay as they were pretrained, so that they need not be computed at each step.
            distances: distances.map(|embeddings| Distances::new(embeddings, &fused, &file.config)),
            qkv: Linear::new(fused, &name("attention.self"), tuner)?,
            merge: linear("attention.output")?,
            expand: linear("intermediate")?,
            contract: linear("output")?,
            attention_norm: norm("attention.output")?,
            output_norm: norm("output")?,
            heads: file.config.num_attention_heads,
        })
    }

    /// Moves to `backend`'s format and device. For int8, it calibrates on a `sample`, and returns its fp32 output for that.
    pub fn convert(&mut self, backend: Backend, sample: Option<Tensor>) -> Option<Tensor> {
        let seen = sample.as_ref().map(|sample| {
            let context = self.attend(&self.qkv.of(sample), &Layout::Apart(&sample.size()[..1], Kind::Float));
            (self.digest(&context, sample), context)
        });
        self.qkv.convert(backend, sample.as_ref());
        self.merge.convert(backend, seen.as_ref().map(|(_, context)| context));
        self.expand.convert(backend, seen.as_ref().map(|(seen, _)| &seen.attended));
        self.contract.convert(backend, seen.as_ref().map(|(seen, _)| &seen.expanded));
        for norm in [&mut self.attention_norm, &mut self.output_norm] {
            norm.affine.convert(Kind::Float, backend.device);
        }
        self.distances.iter_mut().for_each(|distances| distances.move_to(backend.device));
        seen.map(|(seen, _)| seen.output)
    }

    /// With `wanted`, only those rows go on after attention.
    pub fn forward(&self, input: &Tensor, layout: &Layout, wanted: Option<&Tensor>) -> Tensor {
        let pick = |rows: &Tensor| wanted.map_or_else(|| rows.shallow_clone(), |wanted| rows.index_select(0, wanted));
        let context = self.attend(&cores::by_rows([input], |[input]| self.qkv.of(input)), layout);
        cores::by_rows([&pick(&context), &pick(input)], |[context, input]| self.digest(context, input).output)
    }

    fn attend(&self, qkv: &Tensor, layout: &Layout) -> Tensor {
        attend(qkv, layout, self.heads, self.distances.as_ref())
    }

    /// All that follows attention, in which each token is on its own.
    fn digest(&self, context: &Tensor, input: &Tensor) -> Activations {
        let attended = self.attention_norm.of(&add(self.merge.of(context), input));
        let mut expanded = self.expand.of(&attended);
        expanded = if expanded.requires_grad() { expanded.gelu("none") } else { expanded.gelu_("none") };
        let output = self.output_norm.of(&add(self.contract.of(&expanded), &attended));
        Activations { attended, expanded, output }
    }
}

fn add(mut change: Tensor, residual: &Tensor) -> Tensor {
    change += residual;
    change
}
