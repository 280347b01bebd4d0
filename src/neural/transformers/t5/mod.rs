//! T5, which writes the questions and answers of LOREN's `paper` preset.

mod search;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, ensure};
pub use search::Search;
use serde::Deserialize;
use tch::{Device, Kind, Tensor};

use super::encoder::{Tokenizer, Tuner, file::ModelFile, linear::Linear};
use crate::neural::{
    Backend, Loss, Pretrained,
    runtime::{
        tensors::{Shared, indices, only, pad},
        weights::Dense,
    },
};

/// The first token that the decoder is given, and the last that it writes.
const START: u32 = 0;
const END: u32 = 1;
const MAX_SOURCE_TOKENS: usize = 400;
const MAX_TARGET_TOKENS: usize = 15;
const MAX_DISTANCE: f64 = 128.0;

#[derive(Deserialize)]
struct Config {
    model_type: String,
    d_model: i64,
    num_heads: i64,
    num_layers: usize,
    num_decoder_layers: Option<usize>,
    layer_norm_epsilon: f64,
    tie_word_embeddings: Option<bool>,
    scale_decoder_outputs: Option<bool>,
}

pub struct T5 {
    pub(in crate::neural) tokenizer: Tokenizer,
    config: Config,
    device: Device,
    words: Shared,
    encoder: Stack,
    decoder: Stack,
    output: Linear,
}

struct Stack {
    /// `[buckets, heads]`.
    distances: Shared,
    blocks: Vec<Block>,
    norm: Shared,
}

struct Block {
    self_attention: Attention,
    /// Only the decoder attends to a source.
    cross: Option<Attention>,
    norm: Shared,
    expand: Linear,
    /// Flan-T5 has it, and the first T5 has not.
    gated: Option<Linear>,
    contract: Linear,
}

struct Attention {
    norm: Shared,
    /// Query, key, value and output.
    products: [Linear; 4],
}

/// Keys and values, each `[rows, heads, tokens, head width]`.
type Seen = [Tensor; 2];

/// What each block of the decoder attends to in the sources.
struct Memory {
    blocks: Vec<Seen>,
    mask: Tensor,
}

impl T5 {
    pub fn load(model: &Pretrained, backend: Backend, tuner: Tuner) -> Result<Self> {
        let folder = model.folder()?;
        let not_t5 = || format!("cannot load {} as a T5", model.short_name());
        let file = ModelFile::<Config>::open(&folder).with_context(not_t5)?;
        ensure!(file.config.model_type == "t5", not_t5());
        let backend = backend.float();
        let tensor = |name: &str| -> Result<_> {
            let adopted = tuner.tensor(name, file.tensor(&format!("{name}.weight"))?, true)?;
            Ok(Shared(adopted.to(backend.device)))
        };
        let product = |name: &str, weight: Tensor| -> Result<_> {
            let bias = Shared(Tensor::zeros(weight.size()[0], tch::kind::FLOAT_CPU));
            let mut linear = Linear::new(Dense { weight: Shared(weight), bias }, name, tuner)?;
            linear.convert(backend, None);
            Ok(linear)
        };
        let linear = |name: String| product(&name, file.tensor(&format!("{name}.weight"))?.0);
        let attention = |layer: &str, kind: &str| -> Result<_> {
            let [q, k, v, o] = ["q", "k", "v", "o"].map(|part| linear(format!("{layer}.{kind}.{part}")));
            Ok(Attention { norm: tensor(&format!("{layer}.layer_norm"))?, products: [q?, k?, v?, o?] })
        };
        let stack = |name: &str, count: usize| -> Result<_> {
            let is_decoder = name == "decoder";
            let block = |index: usize| -> Result<_> {
                let layer = |at: usize| format!("{name}.block.{index}.layer.{at}");
                let last = layer(1 + usize::from(is_decoder));
                let dense = |part: &str| format!("{last}.DenseReluDense.{part}");
                let is_gated = file.has(&dense("wi_0.weight"));
                Ok(Block {
                    self_attention: attention(&layer(0), "SelfAttention")?,
                    cross: is_decoder.then(|| attention(&layer(1), "EncDecAttention")).transpose()?,
                    norm: tensor(&format!("{last}.layer_norm"))?,
                    expand: linear(dense(if is_gated { "wi_0" } else { "wi" }))?,
                    gated: is_gated.then(|| linear(dense("wi_1"))).transpose()?,
                    contract: linear(dense("wo"))?,
                })
            };
            Ok(Stack {
                distances: tensor(&format!("{name}.block.0.layer.0.SelfAttention.relative_attention_bias"))?,
                blocks: (0..count).map(block).collect::<Result<_>>()?,
                norm: tensor(&format!("{name}.final_layer_norm"))?,
            })
        };
        let is_scaled = file.config.scale_decoder_outputs.or(file.config.tie_word_embeddings).unwrap_or(true);
        let output = file.tensor("lm_head.weight").or_else(|_| file.tensor("shared.weight"))?.0;
        let output = product("lm_head", if is_scaled { output / (file.config.d_model as f64).sqrt() } else { output })?;
        let encoder = stack("encoder", file.config.num_layers)?;
        let decoder = stack("decoder", file.config.num_decoder_layers.unwrap_or(file.config.num_layers))?;
        let (words, tokenizer) = (tensor("shared")?, Tokenizer::load(&folder)?);
        Ok(Self { tokenizer, device: backend.device, words, encoder, decoder, output, config: file.config })
    }

    /// The cross-entropy of each target's tokens, given its source.
    pub fn loss(&self, sources: &[String], targets: &[&str]) -> Result<Loss> {
        let targets = targets.iter().map(|text| self.ids(text, MAX_TARGET_TOKENS)).collect::<Result<Vec<_>>>()?;
        let given: Vec<_> = targets.iter().map(|ids| [&[START], &ids[..ids.len() - 1]].concat()).collect();
        let ((given, real), wanted) =
            (self.padded(&given), indices(targets.concat().into_iter().map(|id| id as usize)));
        let hidden = self.decode(&given, &self.encode(sources)?, &mut Vec::new());
        let logits = self.output.of(&hidden.index(&[Some(real)])).to(Device::Cpu);
        Ok(Loss::new(logits.cross_entropy_for_logits(&wanted), &logits, &wanted))
    }

    fn ids(&self, text: &str, most: usize) -> Result<Vec<u32>> {
        Ok(self.tokenizer.ids(text, false)?.into_iter().take(most - 1).chain([END]).collect())
    }

    fn padded(&self, sequences: &[Vec<u32>]) -> (Tensor, Tensor) {
        let ids = indices(sequences.concat().into_iter().map(|id| id as usize));
        let (ids, real) = pad(&ids, &sequences.iter().map(Vec::len).collect::<Vec<_>>());
        (ids.to(self.device), real.to(self.device))
    }

    fn encode(&self, sources: &[String]) -> Result<Memory> {
        let sources = sources.iter().map(|text| self.ids(text, MAX_SOURCE_TOKENS)).collect::<Result<Vec<_>>>()?;
        let (ids, real) = self.padded(&sources);
        let mask = only(&real).view([sources.len() as i64, 1, 1, -1]);
        let bias = self.by_distance(&self.encoder, 0, ids.size()[1], true) + &mask;
        let mut hidden = self.words.index(&[Some(ids)]);
        for block in &self.encoder.blocks {
            let normed = self.norm(&hidden, &block.self_attention.norm);
            hidden = self.digest(
                block,
                &hidden + self.attend(&block.self_attention, &normed, &self.see(&block.self_attention, &normed), &bias),
            );
        }
        let hidden = self.norm(&hidden, &self.encoder.norm);
        let crosses = self.decoder.blocks.iter().flat_map(|block| &block.cross);
        Ok(Memory { blocks: crosses.map(|cross| self.see(cross, &hidden)).collect(), mask })
    }

    /// Goes on from `past` with `ids`, which has the same number of rows for each source, and adds them to it.
    fn decode(&self, ids: &Tensor, memory: &Memory, past: &mut Vec<Seen>) -> Tensor {
        let mut earlier = std::mem::take(past).into_iter().peekable();
        let start = earlier.peek().map_or(0, |[keys, _]| keys.size()[2]);
        let bias = self.by_distance(&self.decoder, start, start + ids.size()[1], false);
        let mut hidden = self.words.index(&[Some(ids)]);
        for (block, source) in self.decoder.blocks.iter().zip(&memory.blocks) {
            let normed = self.norm(&hidden, &block.self_attention.norm);
            let mut seen = self.see(&block.self_attention, &normed);
            if let Some(before) = earlier.next() {
                seen = [0, 1].map(|at| Tensor::cat(&[&before[at], &seen[at]], 2));
            }
            hidden = &hidden + self.attend(&block.self_attention, &normed, &seen, &bias);
            past.push(seen);
            if let Some(cross) = &block.cross {
                let by_source = self.norm(&hidden, &cross.norm).view([memory.mask.size()[0], -1, self.config.d_model]);
                hidden = &hidden + self.attend(cross, &by_source, source, &memory.mask).view_as(&hidden);
            }
            hidden = self.digest(block, hidden);
        }
        self.norm(&hidden, &self.decoder.norm)
    }

    fn see(&self, attention: &Attention, input: &Tensor) -> Seen {
        [1, 2].map(|at| self.by_head(&attention.products[at].of(input)))
    }

    fn attend(&self, attention: &Attention, input: &Tensor, [keys, values]: &Seen, bias: &Tensor) -> Tensor {
        let scores = self.by_head(&attention.products[0].of(input)).matmul(&keys.transpose(2, 3)) + bias;
        attention.products[3].of(&scores.softmax(-1, None).matmul(values).transpose(1, 2).flatten(2, 3))
    }

    fn digest(&self, block: &Block, hidden: Tensor) -> Tensor {
        let normed = self.norm(&hidden, &block.norm);
        let expanded = block.expand.of(&normed);
        let expanded =
            block.gated.as_ref().map_or_else(|| expanded.relu(), |gated| expanded.gelu("tanh") * gated.of(&normed));
        hidden + block.contract.of(&expanded)
    }

    fn by_head(&self, vectors: &Tensor) -> Tensor {
        vectors.unflatten(2, [self.config.num_heads, -1]).transpose(1, 2).contiguous()
    }

    fn norm(&self, input: &Tensor, weight: &Tensor) -> Tensor {
        input * (input.square().mean_dim(-1, true, Kind::Float) + self.config.layer_norm_epsilon).rsqrt() * weight
    }

    /// `[heads, queries, keys]` for the queries from `start` to `end`. Unless it is `two_way`, later tokens are shut out.
    fn by_distance(&self, stack: &Stack, start: i64, end: i64, two_way: bool) -> Tensor {
        let count = stack.distances.size()[0] / (1 + i64::from(two_way));
        let near = count / 2;
        let bucket = |ahead: i64| {
            let far = (ahead.abs() as f64 / near as f64).ln() / (MAX_DISTANCE / near as f64).ln() * near as f64;
            let size = if ahead.abs() < near { ahead.abs() } else { (near + (far + 1e-9) as i64).min(count - 1) };
            (size + if two_way && ahead > 0 { count } else { 0 }) as usize
        };
        let buckets = indices((start..end).flat_map(|query| (0..end).map(move |key| bucket(key - query))));
        let bias = stack.distances.index_select(0, &buckets.to(self.device)).tr().reshape([-1, end - start, end]);
        if two_way {
            bias
        } else {
            bias + only(&Tensor::ones([end - start, end], (Kind::Bool, self.device)).tril(start))
        }
    }
}
