//! A pretrained model's folder: its configuration and its mapped weights.

use std::{
    collections::BTreeMap,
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

use super::WINDOW;
use crate::neural::{
    tensors::{Shared, from_view, kind_of},
    weights::Dense,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Family {
    #[serde(rename = "bert")]
    Bert,
    #[serde(rename = "roberta")]
    Roberta,
    /// DeBERTa-v3 keeps its predecessor's architecture and name.
    #[serde(rename = "deberta-v2")]
    Deberta,
}

#[derive(Deserialize)]
pub struct Config {
    pub model_type: Family,
    pub hidden_size: i64,
    pub num_attention_heads: i64,
    pub num_hidden_layers: usize,
    pub layer_norm_eps: f64,
    #[serde(default)]
    pub position_buckets: i64,
    /// What the model's own head tells apart, by the index of each output.
    #[serde(default)]
    pub id2label: BTreeMap<usize, String>,
    hidden_act: String,
    max_position_embeddings: usize,
    position_embedding_type: Option<String>,
    #[serde(default)]
    share_att_key: bool,
    #[serde(default)]
    conv_kernel_size: usize,
}

pub struct ModelFile<C = Config> {
    pub config: C,
    map: Mmap,
    header: Metadata,
    data_start: usize,
}

impl ModelFile {
    /// Refuses a variant whose weights would load, and give wrong vectors.
    pub fn open_encoder(folder: &Path) -> Result<Self> {
        let file = Self::open(folder).map_err(|fault| match fault.is::<serde_json::Error>() {
            true => fault.context("the encoder must be a BERT, RoBERTa or DeBERTa-v3"),
            false => fault,
        })?;
        let config = &file.config;
        ensure!(config.hidden_act == "gelu", "its activation is {}, and only gelu is supported", config.hidden_act);
        ensure!(config.max_position_embeddings >= WINDOW, "it reads fewer than {WINDOW} tokens");
        let is_usual = match config.model_type {
            Family::Deberta => config.share_att_key && config.position_buckets > 0 && config.conv_kernel_size == 0,
            _ => config.position_embedding_type.as_deref().is_none_or(|kind| kind == "absolute"),
        };
        ensure!(is_usual, "it encodes positions unlike BERT, RoBERTa and DeBERTa-v3");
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
        // SAFETY: files in the model cache are written once, under another name, and never changed.
        #[expect(unsafe_code)]
        let map = unsafe { Mmap::map(&File::open(folder.join("model.safetensors"))?)? };
        let (header_size, header) = SafeTensors::read_metadata(&map).context("model.safetensors is damaged")?;
        Ok(Self { config, map, header, data_start: size_of::<u64>() + header_size })
    }

    /// What has been copied out need not also count as our memory. The pages stay in the system's cache.
    pub fn release(&self) -> Result<()> {
        // SAFETY: the map is read-only, so a page that is read again has the same bytes.
        #[expect(unsafe_code)]
        Ok(unsafe { self.map.unchecked_advise(UncheckedAdvice::DontNeed) }?)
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
            .flat_map(|prefix| [name, &older].map(|own| format!("{prefix}{own}")));
        let info = names.find_map(|name| self.header.info(&name));
        let info = info.with_context(|| format!("model.safetensors has no tensor {name}"))?;
        let (start, end) = info.data_offsets;
        Ok(TensorView::new(info.dtype, info.shape.clone(), &self.map[self.data_start + start..self.data_start + end])?)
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
