//! One transformer encoder for BERT, RoBERTa and DeBERTa-v3.
//!
//! Sequences are packed end to end, so the large matrix products see no padding.

mod attention;
mod batches;
mod cache;
mod classifier;
pub(in crate::neural) mod config;
pub(in crate::neural) mod file;
mod frozen;
mod int8;
mod kernel;
mod layer;
pub(in crate::neural) mod linear;
mod tokens;
mod tuner;

use std::path::Path;

use anyhow::{Context, Result, ensure};
pub(in crate::neural) use classifier::Classifier;
use tch::Tensor;
pub use tokens::{Tokenizer, Tokens};
pub use tuner::Tuner;

use self::{
    attention::Layout,
    batches::{Gatherer, Packed},
    cache::{LayerCache, MappedLayers, NamedTensors},
    config::{Family, ROBERTA_FIRST_POSITION},
    file::{ModelFile, Norm},
    frozen::FrozenPasses,
    layer::Layer,
};
use crate::{
    neural::{
        Backend, Precision, Pretrained, Weights,
        runtime::{
            cores, gpu, interrupt,
            tensors::{Shared, floats, indices},
        },
    },
    trace::messages::Cancel,
};

/// The most tokens in one sequence.
pub const WINDOW: usize = 512;

/// In quarters of the layers. The middle ones know best which words match, and the last what follows from that.
pub(in crate::neural) const DEPTHS: [usize; 3] = [2, 3, 4];

/// oneDNN compiles a kernel for each shape that it meets, so filler rows keep the shapes few.
const ROW_MULTIPLE: usize = 8;
const WORDS: &str = "embeddings.word_embeddings.weight";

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
    /// The word embeddings, if they are not the file's.
    words: Option<Shared>,
    /// BERT's and RoBERTa's position and token-type embeddings.
    absolute: Option<(Shared, Shared)>,
    norm: Norm,
    layers: Vec<Layer>,
    /// Holds the layers' weights, if they came from the cache.
    mapped: Option<MappedLayers>,
    backend: Backend,
    is_training: bool,
    /// Set while something is trained on top of it, and it is not.
    frozen_passes: Option<FrozenPasses>,
    /// One for each kind of `Rows`, if the sequences are batched as for a GPU.
    gatherers: Option<[Gatherer; 3]>,
}

/// Which tokens' vectors the caller needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::neural) enum Rows {
    All,
    /// Each sequence's first. The last layer skips the others.
    First,
    /// Every token's at each of the `DEPTHS`, side by side.
    AllAtDepths,
}

impl Encoder {
    /// The encoder that the weights were made for, which is `usual` unless their design names another.
    pub(in crate::neural) fn tuned(usual: Pretrained, weights: &Weights, tuner: Tuner) -> Result<Self> {
        Self::load(weights.design.encoder.as_ref().unwrap_or(&usual), tuner.backend(weights), tuner)
    }

    pub fn load(model: &Pretrained, backend: Backend, tuner: Tuner) -> Result<Self> {
        let folder = model.folder()?;
        let damaged =
            || format!("cannot load {} (if it is damaged, delete it and {})", folder.display(), model.remedy());
        let is_cached = backend.precision == Precision::Int8;
        let cache =
            tuner.digest().filter(|_| is_cached).and_then(|tuned| LayerCache::of(&format!("{model:?} {tuned}")));
        Self::with_layers(Self::read(&folder).with_context(damaged)?, backend, tuner, cache)
    }

    /// Any BERT, RoBERTa or DeBERTa-v3, as Hugging Face saves it.
    pub fn open(folder: &Path, backend: Backend, tuner: Tuner) -> Result<Self> {
        let files = Self::read(folder).with_context(|| format!("cannot load {}", folder.display()))?;
        Self::with_layers(files, backend, tuner, None)
    }

    /// Batches and attends as it does on a GPU, whatever the device.
    pub fn gathering(self) -> Self {
        Self { gatherers: Some([Rows::All, Rows::First, Rows::AllAtDepths].map(Gatherer::new)), ..self }
    }

    fn read(folder: &Path) -> Result<(ModelFile, Tokenizer)> {
        Ok((ModelFile::open_encoder(folder)?, Tokenizer::load(folder)?))
    }

    fn with_layers(
        (file, tokenizer): (ModelFile, Tokenizer),
        backend: Backend,
        tuner: Tuner,
        cache: Option<LayerCache>,
    ) -> Result<Self> {
        let _turn = gpu::take_turn(backend.device);
        let table = |name| tuner.tensor(name, file.tensor(&format!("embeddings.{name}_embeddings.weight"))?, false);
        let mut norm = file.norm("embeddings")?;
        norm.affine = tuner.dense("norm", norm.affine, false)?;
        let absolute = match file.config.model_type {
            Family::Deberta => None,
            Family::Bert | Family::Roberta => Some((table("position")?, table("token_type")?)),
        };
        let mut encoder = Self {
            tokenizer,
            absolute,
            words: tuner.is_full().then(|| table("word")).transpose()?,
            norm,
            layers: Vec::new(),
            mapped: None,
            file,
            backend,
            is_training: tuner.is_training(),
            frozen_passes: (tuner.is_training() && tuner.is_frozen()).then(FrozenPasses::default),
            gatherers: None,
        };
        if cache.as_ref().is_none_or(|cache| encoder.map_layers(cache, tuner).is_err()) {
            let mut stored = cache.as_ref().map(|_| Vec::new());
            encoder.layers = encoder.converted_layers(tuner, stored.as_mut())?;
            // A cache that cannot be written only costs the next start some time.
            let _ = cache.zip(stored).map(|(cache, stored)| cache.write(&stored));
        }
        Ok(if backend.is_cpu() { encoder } else { encoder.gathering() })
    }

    fn map_layers(&mut self, cache: &LayerCache, tuner: Tuner) -> Result<()> {
        let (mapped, count) = (cache.map()?, self.file.config.num_hidden_layers);
        let layer = |index| Layer::from_cache(&mapped, &self.file, index, tuner.for_layer(index, count));
        self.layers = (0..count).map(layer).collect::<Result<_>>()?;
        self.mapped = Some(mapped);
        self.file.release()
    }

    fn converted_layers(&self, tuner: Tuner, mut stored: Option<&mut NamedTensors>) -> Result<Vec<Layer>> {
        let Self { file, backend, .. } = self;
        let distances = match file.config.model_type {
            Family::Deberta => Some(file.norm("encoder")?.of(&*file.tensor("encoder.rel_embeddings.weight")?)),
            Family::Bert | Family::Roberta => None,
        };
        let sample = self.tokenizer.pair(CALIBRATION.0, CALIBRATION.1)?;
        let mut sample = (backend.precision == Precision::Int8).then(|| self.embed(&[sample], None)).transpose()?;
        let (count, mut layers) = (file.config.num_hidden_layers, Vec::new());
        for index in 0..count {
            let tuner = tuner.for_layer(index, count);
            let mut layer = Layer::load(file, index, distances.as_ref(), tuner)?;
            // A gradient cannot pass through integers.
            let (backend, input) = if tuner.is_training() { (backend.float(), None) } else { (*backend, sample) };
            sample = layer.convert(backend, input, stored.as_deref_mut());
            layers.push(layer);
            file.release()?;
        }
        Ok(layers)
    }

    /// The last layer's vector for every token of each pair, row after row.
    pub fn vectors(&self, pairs: &[(&str, &str)]) -> Result<Vec<f32>> {
        Ok(floats(&self.forward(&self.tokenize(pairs)?, Rows::All, None)?))
    }

    pub fn tokenize(&self, pairs: &[(&str, &str)]) -> Result<Vec<Tokens>> {
        pairs.iter().map(|(first, second)| self.tokenizer.pair(first, second)).collect()
    }

    /// The multiplications and additions of the large matrix products, for one token.
    pub(in crate::neural) fn operations(&self) -> f64 {
        (self.layers.len() as i64 * 24 * self.width().pow(2)) as f64
    }

    pub(in crate::neural) fn width(&self) -> i64 {
        self.file.config.hidden_size
    }

    pub(in crate::neural) fn word_embeddings(&self, ids: &[u32]) -> Result<Tensor> {
        match &self.words {
            Some(words) => Ok(words.f_index_select(0, &indices(ids.iter().map(|&id| id as usize)))?),
            None => self.file.rows(WORDS, ids),
        }
    }

    /// `[rows, width]`, in the order of `batch`, which is not empty. `extra` is added to each token's embedding.
    pub(in crate::neural) fn forward(&self, batch: &[Tokens], rows: Rows, extra: Option<&Tensor>) -> Result<Tensor> {
        match self.frozen_passes.as_ref().filter(|_| rows == Rows::All && extra.is_none()) {
            Some(passes) => passes.vectors(batch, |new| self.encode(new, rows, None)),
            None => self.encode(batch, rows, extra),
        }
    }

    fn encode(&self, batch: &[Tokens], rows: Rows, extra: Option<&Tensor>) -> Result<Tensor> {
        let lengths = batch.iter().map(|tokens| tokens.ids.len() as i64).collect();
        let (packed, cancel) = (Packed { tokens: self.embed(batch, extra)?, lengths }, interrupt::watched());
        let encode = |part: Packed| self.run_layers(&part, rows, &cancel);
        match &self.gatherers {
            Some(gatherers) => gatherers[rows as usize].encode(packed, encode),
            // Once for the batch, and not for each of its products. Training keeps to libtorch's own threads.
            None if self.backend.precision == Precision::Int8 && !self.is_training => {
                cores::confined(move || packed.on_cores(encode))
            }
            None => packed.on_cores(encode),
        }
    }

    /// One copy to the device, and one back.
    fn run_layers(&self, Packed { tokens, lengths }: &Packed, rows: Rows, cancel: &Cancel) -> Result<Tensor> {
        let (count, device) = (tokens.size()[0], self.backend.device);
        let _turn = gpu::take_turn(device);
        let (layout, filler) = match self.gatherers {
            Some(_) => (Layout::together(lengths, self.backend), 0),
            None => (
                Layout::Apart(lengths, self.backend.float().kind()),
                (count as usize).next_multiple_of(ROW_MULTIPLE) as i64 - count,
            ),
        };
        let starts = lengths.iter().scan(0, |next, &length| Some(std::mem::replace(next, *next + length as usize)));
        let firsts = (rows == Rows::First).then(|| indices(starts).to(device));
        let mut hidden = tokens.constant_pad_nd([0, 0, 0, filler]).to(device);
        let mut at_depths = Vec::new();
        for (index, layer) in self.layers.iter().enumerate() {
            ensure!(!cancel.is_cancelled(), "cancelled");
            hidden = layer.forward(&hidden, &layout, firsts.as_ref().filter(|_| index + 1 == self.layers.len()));
            let reached = DEPTHS.iter().filter(|&depth| (self.layers.len() * depth).div_ceil(4) == index + 1);
            at_depths.extend(reached.map(|_| hidden.shallow_clone()));
        }
        let output = match rows {
            Rows::All => hidden.narrow(0, 0, count),
            Rows::First => hidden,
            Rows::AllAtDepths => Tensor::cat(&at_depths, 1).narrow(0, 0, count),
        };
        Ok(output.to(tch::Device::Cpu))
    }

    fn embed(&self, batch: &[Tokens], extra: Option<&Tensor>) -> Result<Tensor> {
        let ids: Vec<_> = batch.iter().flat_map(|tokens| &tokens.ids).copied().collect();
        let mut sum = self.word_embeddings(&ids)?;
        if let Some((positions, types)) = &self.absolute {
            // RoBERTa has one token type.
            let (first, last_type) =
                if self.file.config.model_type == Family::Roberta { (ROBERTA_FIRST_POSITION, 0) } else { (0, 1) };
            let places = batch.iter().flat_map(|tokens| first..first + tokens.ids.len());
            let kinds = batch.iter().flat_map(|tokens| &tokens.types).map(|&kind| last_type.min(kind as usize));
            sum += positions.index_select(0, &indices(places));
            sum += types.index_select(0, &indices(kinds));
        }
        if let Some(extra) = extra {
            sum += extra;
        }
        Ok(self.norm.of(&sum))
    }
}
