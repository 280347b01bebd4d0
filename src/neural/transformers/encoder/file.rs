//! A pretrained model's folder: its configuration and its mapped weights.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use memmap2::{Mmap, UncheckedAdvice};
use safetensors::{
    SafeTensors,
    tensor::{Metadata, TensorView},
};
use serde::{Deserialize, de::DeserializeOwned};
use tch::{Kind, Tensor};

use super::config::{Config, Family};
use crate::{
    files::file_name,
    neural::runtime::{
        tensors::{Shared, from_view, kind_of},
        weights::Dense,
    },
};

pub const WEIGHTS: &str = "model.safetensors";
/// Names the file of each tensor, in a model that is saved in several.
pub const INDEX: &str = "model.safetensors.index.json";

pub struct ModelFile<C = Config> {
    pub config: C,
    shards: Vec<Shard>,
}

/// One safetensors file, mapped.
pub(super) struct Shard {
    map: Mmap,
    header: Metadata,
    data_start: usize,
}

/// The names of the files in `folder` that hold the weights.
pub fn weight_files(folder: &Path) -> Result<BTreeSet<String>> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }
    if folder.join(WEIGHTS).is_file() {
        return Ok([WEIGHTS.to_owned()].into());
    }
    let index = fs::read(folder.join(INDEX)).ok();
    let index = index.with_context(|| format!("it has no {WEIGHTS}: save it again with `save_pretrained`"))?;
    let files: BTreeSet<_> = serde_json::from_slice::<Index>(&index).context(INDEX)?.weight_map.into_values().collect();
    let is_plain = |file: &String| file.ends_with(".safetensors") && !file.contains(['/', '\\', '?', '#', '%']);
    ensure!(files.iter().all(is_plain), "{INDEX} names something that is no safetensors file beside it");
    Ok(files)
}

impl Shard {
    pub fn open(path: &Path) -> Result<Self> {
        let name = file_name(path);
        let file = File::open(path).with_context(|| name.clone())?;
        // SAFETY: files in the caches are written once, under another name, and never changed.
        #[expect(unsafe_code)]
        let map = unsafe { Mmap::map(&file)? };
        let (header_size, header) = SafeTensors::read_metadata(&map).with_context(|| format!("{name} is damaged"))?;
        Ok(Self { map, header, data_start: size_of::<u64>() + header_size })
    }

    /// `None` if it has no such tensor.
    pub fn view(&self, name: &str) -> Option<Result<TensorView<'_>>> {
        let info = self.header.info(name)?;
        let bytes = &self.map[self.data_start..][info.data_offsets.0..info.data_offsets.1];
        Some(TensorView::new(info.dtype, info.shape.clone(), bytes).map_err(Into::into))
    }
}

impl ModelFile {
    pub fn open_encoder(folder: &Path) -> Result<Self> {
        let file = Self::with_config(Config::read(folder)?, folder)?;
        let missing: Vec<_> = file.needed().into_iter().filter(|name| !file.has(name)).collect();
        ensure!(missing.is_empty(), "model.safetensors lacks {} tensors: {}", missing.len(), missing.join(", "));
        Ok(file)
    }

    /// The names of a layer's queries, keys and values.
    pub fn projections(&self) -> [String; 3] {
        let suffix = if self.config.model_type == Family::Deberta { "_proj" } else { "" };
        ["query", "key", "value"].map(|part| format!("attention.self.{part}{suffix}"))
    }

    fn needed(&self) -> Vec<String> {
        let others = [
            "attention.output.dense",
            "attention.output.LayerNorm",
            "intermediate.dense",
            "output.dense",
            "output.LayerNorm",
        ];
        let layer = |index| {
            self.projections()
                .into_iter()
                .chain(others.map(str::to_owned))
                .map(move |part| format!("encoder.layer.{index}.{part}"))
        };
        let dense = (0..self.config.num_hidden_layers).flat_map(layer).chain(["embeddings.LayerNorm".to_owned()]);
        let tables = match self.config.model_type {
            Family::Deberta => ["embeddings.word_embeddings", "encoder.rel_embeddings", "encoder.LayerNorm"],
            _ => ["embeddings.word_embeddings", "embeddings.position_embeddings", "embeddings.token_type_embeddings"],
        };
        let both = dense.flat_map(|name| ["weight", "bias"].map(|part| format!("{name}.{part}")));
        tables.map(|name| format!("{name}.weight")).into_iter().chain(both).collect()
    }

    pub fn norm(&self, name: &str) -> Result<Norm> {
        Ok(Norm { affine: self.dense(&format!("{name}.LayerNorm"))?, epsilon: self.config.layer_norm_eps })
    }
}

impl<C: DeserializeOwned> ModelFile<C> {
    pub fn open(folder: &Path) -> Result<Self> {
        let config = serde_json::from_slice(&fs::read(folder.join("config.json"))?).context("config.json")?;
        Self::with_config(config, folder)
    }

    fn with_config(config: C, folder: &Path) -> Result<Self> {
        let shards = weight_files(folder)?.iter().map(|name| Shard::open(&folder.join(name))).collect::<Result<_>>()?;
        Ok(Self { config, shards })
    }

    /// What has been copied out need not also count as our memory. The pages stay in the system's cache.
    pub fn release(&self) -> Result<()> {
        // SAFETY: the maps are read-only, so a page that is read again has the same bytes.
        #[expect(unsafe_code)]
        Ok(self.shards.iter().try_for_each(|shard| unsafe { shard.map.unchecked_advise(UncheckedAdvice::DontNeed) })?)
    }

    pub fn tensor(&self, name: &str) -> Result<Shared> {
        Ok(Shared(from_view(&self.view(name)?)?))
    }

    pub fn dense(&self, name: &str) -> Result<Dense> {
        Ok(Dense { weight: self.tensor(&format!("{name}.weight"))?, bias: self.tensor(&format!("{name}.bias"))? })
    }

    pub fn has(&self, name: &str) -> bool {
        self.view(name).is_ok()
    }

    /// Reads rows straight from the file, so that the unused 99% of the word embeddings never take memory.
    pub fn rows(&self, name: &str, ids: &[u32]) -> Result<Tensor> {
        let table = self.view(name)?;
        let rows = table.data().chunks_exact(table.data().len() / table.shape()[0]);
        let picked: Vec<&[u8]> = ids.iter().filter_map(|&id| rows.clone().nth(id as usize)).collect();
        ensure!(picked.len() == ids.len(), "the tokenizer does not belong to this model");
        let shape = [ids.len() as i64, table.shape()[1] as i64];
        Ok(Tensor::f_from_data_size(&picked.concat(), &shape, kind_of(table.dtype())?)?.to_kind(Kind::Float))
    }

    /// A model saved with a task's head has its family's name before each encoder tensor, and BERT's own are older.
    fn view(&self, name: &str) -> Result<TensorView<'_>> {
        let older = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
        let mut names = ["", "bert.", "roberta.", "deberta."]
            .iter()
            .flat_map(|prefix| [name, &older].map(|spelling| format!("{prefix}{spelling}")));
        let found = names.find_map(|name| self.shards.iter().find_map(|shard| shard.view(&name)));
        found.with_context(|| format!("model.safetensors has no tensor {name}"))?
    }
}

pub struct Norm {
    pub affine: Dense,
    epsilon: f64,
}

impl Norm {
    pub fn of(&self, input: &Tensor) -> Tensor {
        let Dense { weight, bias } = &self.affine;
        input.layer_norm(weight.size(), Some(&**weight), Some(&**bias), self.epsilon, false)
    }
}
