//! One transformer layer.

use anyhow::Result;
use tch::Tensor;

use super::{
    Adapters,
    attention::{Distances, Layout, attend},
    file::{Family, ModelFile, Norm},
    linear::Linear,
};
use crate::neural::{Backend, tensors::Shared, weights::Dense};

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
pub struct Activations {
    context: Tensor,
    attended: Tensor,
    expanded: Tensor,
    pub output: Tensor,
}

impl Layer {
    /// In fp32. `distances` holds DeBERTa's relative-position embeddings.
    pub fn load(
        file: &ModelFile,
        index: usize,
        distances: Option<&Tensor>,
        adapters: Option<Adapters>,
    ) -> Result<Self> {
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let linear = |part: &str| Linear::new(file.dense(&name(&format!("{part}.dense")))?, &name(part), adapters);
        let suffix = if file.config.model_type == Family::Deberta { "_proj" } else { "" };
        let parts =
            ["query", "key", "value"].iter().map(|part| file.dense(&name(&format!("attention.self.{part}{suffix}"))));
        let (weights, biases): (Vec<_>, Vec<_>) =
            parts.map(|part| part.map(|dense| (dense.weight.0, dense.bias.0))).collect::<Result<_>>()?;
        let fused = Dense { weight: Shared(Tensor::cat(&weights, 0)), bias: Shared(Tensor::cat(&biases, 0)) };
        Ok(Self {
            // Adapters leave these alone, so that they stay the same through training.
            distances: distances.map(|embeddings| Distances::new(embeddings, &fused, &file.config)),
            qkv: Linear::new(fused, &name("attention.self"), adapters)?,
            merge: linear("attention.output")?,
            expand: linear("intermediate")?,
            contract: linear("output")?,
            attention_norm: file.norm(&name("attention.output"))?,
            output_norm: file.norm(&name("output"))?,
            heads: file.config.num_attention_heads,
        })
    }

    /// Moves to `backend`'s format and device, calibrated on one sequence. Returns the fp32 output for that sequence.
    pub fn convert(&mut self, backend: Backend, sample: &Tensor) -> Tensor {
        let seen = tch::no_grad(|| self.forward(sample, &Layout::Apart(&sample.size()[..1], tch::Kind::Float), None));
        self.qkv.convert(backend, sample);
        self.merge.convert(backend, &seen.context);
        self.expand.convert(backend, &seen.attended);
        self.contract.convert(backend, &seen.expanded);
        self.attention_norm.move_to(backend.device);
        self.output_norm.move_to(backend.device);
        self.distances.iter_mut().for_each(|distances| distances.move_to(backend.device));
        seen.output
    }

    /// With `wanted`, only those rows go on after attention.
    pub fn forward(&self, input: &Tensor, layout: &Layout, wanted: Option<&Tensor>) -> Activations {
        let pick = |rows: &Tensor| wanted.map_or_else(|| rows.shallow_clone(), |wanted| rows.index_select(0, wanted));
        let context = pick(&attend(&self.qkv.of(input), layout, self.heads, self.distances.as_ref()));
        let attended = self.attention_norm.of(&add(self.merge.of(&context), &pick(input)));
        let mut expanded = self.expand.of(&attended);
        expanded = if expanded.requires_grad() { expanded.gelu("none") } else { expanded.gelu_("none") };
        let output = self.output_norm.of(&add(self.contract.of(&expanded), &attended));
        Activations { context, attended, expanded, output }
    }
}

fn add(mut change: Tensor, residual: &Tensor) -> Tensor {
    change += residual;
    change
}
