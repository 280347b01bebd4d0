//! One transformer encoder for BERT, RoBERTa and DeBERTa-v3.
//!
//! Sequences are packed end to end, so the large matrix products see no padding.

mod attention;
mod file;
mod int8;
mod layer;
mod linear;
mod tokens;

use anyhow::{Context, Result, ensure};
use tch::Tensor;
pub use tokens::{Tokenizer, Tokens};

use self::{
    file::{Family, ModelFile, Norm},
    layer::Layer,
};
use super::{
    Backend, Pretrained, Weights, cores, interrupt,
    tensors::{Shared, floats, indices},
    weights::Dense,
};
use crate::trace::messages::Cancel;

/// The most tokens in one sequence.
pub const WINDOW: usize = 512;

/// oneDNN compiles a kernel for each shape that it meets, so filler rows keep the shapes few.
const ROW_MULTIPLE: usize = 8;

/// Larger batches are encoded in parts, whose activations stay in the CPU's cache.
const CPU_BATCH_TOKENS: usize = 384;
const GPU_BATCH_TOKENS: usize = 64 * WINDOW;

/// Ordinary text, from which int8 learns each channel's usual size.
const CALIBRATION: (&str, &str) = (
    "Marie Curie: Marie Curie (7 November 1867 – 4 July 1934) was a Polish and French physicist who studied \
     radioactivity. She won the Nobel Prize twice, and her notebooks are still kept in lead-lined boxes in Paris, \
     where the \"Radium Institute\" opened in 1914.",
    "Marie Curie was not born in France and only won one award.",
);

pub struct Encoder {
    pub tokenizer: Tokenizer,
    file: ModelFile,
    /// BERT's and RoBERTa's position and token-type embeddings.
    absolute: Option<(Shared, Shared)>,
    norm: Norm,
    layers: Vec<Layer>,
}

/// Which tokens' vectors the caller needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rows {
    All,
    /// Each sequence's first. The last layer skips the others.
    First,
}

/// Low-rank adapters, which `weights` holds or trains.
#[derive(Clone, Copy)]
pub struct Adapters<'a> {
    pub weights: &'a Weights,
    pub rank: i64,
    /// The layers below this one have none, so training takes no gradient through them.
    pub first_layer: usize,
}

impl Encoder {
    pub fn load(model: Pretrained, backend: Backend, adapters: Option<Adapters>) -> Result<Self> {
        let folder = model.folder()?;
        let damaged = || format!("cannot load {}: delete {} and run `hopscope setup`", model.name, folder.display());
        let file = ModelFile::open(&folder, backend.device).with_context(damaged)?;
        let tokenizer = Tokenizer::load(&folder).with_context(damaged)?;
        let table = |name| file.tensor(&format!("embeddings.{name}_embeddings.weight"));
        let (absolute, distances) = match file.config.model_type {
            Family::Deberta => (None, Some(file.norm("encoder")?.of(&*file.tensor("encoder.rel_embeddings.weight")?))),
            Family::Bert | Family::Roberta => (Some((table("position")?, table("token_type")?)), None),
        };
        let mut encoder = Self { tokenizer, absolute, norm: file.norm("embeddings")?, layers: Vec::new(), file };

        let sample = encoder.tokenizer.pair(CALIBRATION.0, CALIBRATION.1)?;
        let mut sample = encoder.embed(&[sample], None)?;
        for index in 0..encoder.file.config.num_hidden_layers {
            let mut layer =
                Layer::load(&encoder.file, index, distances.as_ref(), adapters.filter(|own| index >= own.first_layer))?;
            sample = layer.convert(backend, &sample);
            encoder.layers.push(layer);
        }
        Ok(encoder)
    }

    /// The last layer's vector for every token of each pair, row after row.
    pub fn vectors(&self, pairs: &[(&str, &str)]) -> Result<Vec<f32>> {
        Ok(floats(&self.forward(&self.tokenize(pairs)?, Rows::All, None)?))
    }

    pub fn tokenize(&self, pairs: &[(&str, &str)]) -> Result<Vec<Tokens>> {
        pairs.iter().map(|(first, second)| self.tokenizer.pair(first, second)).collect()
    }

    pub(super) fn width(&self) -> i64 {
        self.file.config.hidden_size
    }

    pub(super) fn device(&self) -> tch::Device {
        self.file.device
    }

    /// A layer of the pretrained model's own head.
    pub(super) fn head(&self, name: &str) -> Result<Dense> {
        self.file.dense(name)
    }

    pub(super) fn word_embeddings(&self, ids: &[u32]) -> Result<Tensor> {
        self.file.word_embeddings(ids)
    }

    /// `[rows, width]`, in the order of `batch`, which is not empty. `extra` is added to each token's embedding.
    pub(super) fn forward(&self, batch: &[Tokens], rows: Rows, extra: Option<&Tensor>) -> Result<Tensor> {
        let embedded = self.embed(batch, extra)?;
        let total = embedded.size()[0] as usize;
        let count = match self.device() {
            tch::Device::Cpu => total.div_ceil(CPU_BATCH_TOKENS).next_multiple_of(cores::count()),
            _ => total.div_ceil(GPU_BATCH_TOKENS),
        };
        // Each sequence goes to the part that its middle falls in.
        let (mut parts, mut start) = (vec![Vec::new(); count], 0);
        for length in batch.iter().map(|tokens| tokens.ids.len()) {
            parts[(start + length / 2) * count / total].push(length as i64);
            start += length;
        }
        parts.retain(|part| !part.is_empty());
        let inputs = embedded.split_with_sizes(parts.iter().map(|part| part.iter().sum()).collect::<Vec<i64>>(), 0);
        let cancel = interrupt::watched();
        let encode = |(input, lengths): (Tensor, Vec<i64>)| self.run_layers(&input, &lengths, rows, &cancel);
        let outputs = cores::map(inputs.into_iter().zip(parts).collect(), encode);
        Ok(Tensor::cat(&outputs.into_iter().collect::<Result<Vec<_>>>()?, 0))
    }

    fn run_layers(&self, embedded: &Tensor, lengths: &[i64], rows: Rows, cancel: &Cancel) -> Result<Tensor> {
        let tokens = embedded.size()[0];
        let filler = (tokens as usize).next_multiple_of(ROW_MULTIPLE) as i64 - tokens;
        let starts = lengths.iter().scan(0, |next, &length| Some(std::mem::replace(next, *next + length as usize)));
        let firsts = (rows == Rows::First).then(|| indices(starts, self.device()));
        let mut hidden = embedded.constant_pad_nd([0, 0, 0, filler]);
        for (index, layer) in self.layers.iter().enumerate() {
            ensure!(!cancel.is_cancelled(), "cancelled");
            hidden = layer.forward(&hidden, lengths, firsts.as_ref().filter(|_| index + 1 == self.layers.len())).output;
        }
        Ok(if rows == Rows::All { hidden.narrow(0, 0, tokens) } else { hidden })
    }

    fn embed(&self, batch: &[Tokens], extra: Option<&Tensor>) -> Result<Tensor> {
        let ids: Vec<_> = batch.iter().flat_map(|tokens| &tokens.ids).copied().collect();
        let mut sum = self.word_embeddings(&ids)?;
        if let Some((positions, types)) = &self.absolute {
            // RoBERTa counts positions from after its padding index, and has one token type.
            let (first, last_type) = if self.file.config.model_type == Family::Roberta { (2, 0) } else { (0, 1) };
            let places = batch.iter().flat_map(|tokens| first..first + tokens.ids.len());
            let kinds = batch.iter().flat_map(|tokens| &tokens.types).map(|&kind| last_type.min(kind as usize));
            sum += positions.index_select(0, &indices(places, self.device()));
            sum += types.index_select(0, &indices(kinds, self.device()));
        }
        if let Some(extra) = extra {
            sum += extra;
        }
        Ok(self.norm.of(&sum))
    }
}
