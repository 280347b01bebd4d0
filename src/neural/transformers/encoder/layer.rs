//! One transformer layer.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{
    Tuner,
    attention::{Distances, Layout, attend},
    cache::{MappedLayers, NamedTensors},
    file::{ModelFile, Norm},
    int8::Int8,
    linear::Linear,
};
use crate::neural::{
    Backend,
    runtime::{cores, tensors::Shared, weights::Dense},
};

/// The names of a layer's products in the cache.
const PRODUCTS: [&str; 4] = ["qkv", "attention_output", "intermediate", "output"];

pub struct Layer {
    index: usize,
    /// Queries, keys and values in one product.
    qkv: Linear,
    attention_output: Linear,
    intermediate: Linear,
    output: Linear,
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
        let parts = file.projections().into_iter().map(|part| file.dense(&name(&part)));
        let (weights, biases): (Vec<_>, Vec<_>) =
            parts.map(|part| part.map(|dense| (dense.weight.0, dense.bias.0))).collect::<Result<_>>()?;
        let fused = Dense { weight: Shared(Tensor::cat(&weights, 0)), bias: Shared(Tensor::cat(&biases, 0)) };
        Ok(Self {
            // These stay as they were pretrained, so that they need not be computed at each step.
            distances: distances.map(|embeddings| Distances::new(embeddings, &fused, &file.config)),
            qkv: Linear::new(fused, &name("attention.self"), tuner)?,
            attention_output: linear("attention.output")?,
            intermediate: linear("intermediate")?,
            output: linear("output")?,
            attention_norm: norm(file, index, "attention.output", tuner)?,
            output_norm: norm(file, index, "output", tuner)?,
            heads: file.config.num_attention_heads,
            index,
        })
    }

    /// In int8, from what `convert` once stored.
    pub fn from_cache(cache: &MappedLayers, file: &ModelFile, index: usize, tuner: Tuner) -> Result<Self> {
        let tensor = |name: &str| cache.tensor(&format!("{index}.{name}"));
        let [qkv, attention_output, intermediate, output] = PRODUCTS.map(|product| -> Result<_> {
            let part = |at: usize| tensor(&format!("{product}.{at}"));
            Ok(Linear::Int8(Int8::new(&[part(0)?, part(1)?, part(2)?, part(3)?, part(4)?, part(5)?])))
        });
        let tables = tensor("keys").ok().zip(tensor("queries").ok());
        Ok(Self {
            qkv: qkv?,
            attention_output: attention_output?,
            intermediate: intermediate?,
            output: output?,
            attention_norm: norm(file, index, "attention.output", tuner)?,
            output_norm: norm(file, index, "output", tuner)?,
            distances: tables.map(|(keys, queries)| Distances { keys: Shared(keys), queries: Shared(queries) }),
            heads: file.config.num_attention_heads,
            index,
        })
    }

    /// Moves to `backend`'s format and device. For int8, it calibrates on a `sample`, and returns its fp32 output for that.
    /// What a cache would need goes into `stored`.
    pub fn convert(
        &mut self,
        backend: Backend,
        sample: Option<Tensor>,
        stored: Option<&mut NamedTensors>,
    ) -> Option<Tensor> {
        let seen = sample.map(|sample| {
            let context = self.attend(&self.qkv.of(&sample), &Layout::Apart(&sample.size()[..1], Kind::Float));
            let Activations { attended, expanded, output } = self.feed_forward(&context, &sample);
            ([sample, context, attended, expanded], output)
        });
        let mut tensors = Vec::new();
        let products = [&mut self.qkv, &mut self.attention_output, &mut self.intermediate, &mut self.output];
        for (at, product) in products.into_iter().enumerate() {
            let parts = product.convert(backend, seen.as_ref().map(|(inputs, _)| &inputs[at])).into_iter().flatten();
            tensors.extend(parts.enumerate().map(|(part, tensor)| (format!("{}.{part}", PRODUCTS[at]), tensor)));
        }
        for norm in [&mut self.attention_norm, &mut self.output_norm] {
            norm.affine.convert(Kind::Float, backend.device);
        }
        if let Some(distances) = &mut self.distances {
            distances.move_to(backend.device);
            let tables = [("keys", &distances.keys), ("queries", &distances.queries)];
            tensors.extend(tables.map(|(name, table)| (name.to_owned(), table.shallow_clone())));
        }
        if let Some(stored) = stored {
            stored.extend(tensors.into_iter().map(|(name, tensor)| (format!("{}.{name}", self.index), tensor)));
        }
        seen.map(|(_, output)| output)
    }

    /// With `wanted`, only those rows go on after attention.
    pub fn forward(&self, input: &Tensor, layout: &Layout, wanted: Option<&Tensor>) -> Tensor {
        let pick = |rows: &Tensor| wanted.map_or_else(|| rows.shallow_clone(), |wanted| rows.index_select(0, wanted));
        let context = self.attend(&cores::by_rows([input], |[input]| self.qkv.product(input)), layout);
        cores::by_rows([&pick(&context), &pick(input)], |[context, input]| self.feed_forward(context, input).output)
    }

    fn attend(&self, qkv: &Tensor, layout: &Layout) -> Tensor {
        attend(qkv, layout, self.heads, self.distances.as_ref())
    }

    /// All that follows attention, in which each token is on its own.
    fn feed_forward(&self, context: &Tensor, input: &Tensor) -> Activations {
        let attended = self.attention_norm.of(&add(self.attention_output.of(context), input));
        let mut expanded = self.intermediate.product(&attended);
        expanded = if expanded.requires_grad() { expanded.gelu("none") } else { expanded.gelu_("none") };
        let output = self.output_norm.of(&add(self.output.of(&expanded), &attended));
        Activations { attended, expanded, output }
    }
}

fn norm(file: &ModelFile, index: usize, part: &str, tuner: Tuner) -> Result<Norm> {
    let name = format!("encoder.layer.{index}.{part}");
    let mut norm = file.norm(&name)?;
    norm.affine = tuner.dense(&format!("{name}.norm"), norm.affine, true)?;
    Ok(norm)
}

fn add(mut change: Tensor, residual: &Tensor) -> Tensor {
    change += residual;
    change
}
