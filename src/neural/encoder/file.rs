//! A pretrained model's folder: its configuration and its mapped weights.

use std::{
    fs::{self, File},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use memmap2::{Mmap, UncheckedAdvice};
use safetensors::{
    SafeTensors,
    tensor::{Metadata, TensorView},
};
use serde::Deserialize;
use tch::{Kind, Tensor};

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
}

pub struct ModelFile {
    pub config: Config,
    map: Mmap,
    header: Metadata,
    data_start: usize,
}

impl ModelFile {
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

    pub fn norm(&self, name: &str) -> Result<Norm> {
        Ok(Norm { affine: self.dense(&format!("{name}.LayerNorm"))?, epsilon: self.config.layer_norm_eps })
    }

    /// Reads word embeddings straight from the file, so that the unused 99% never take memory.
    pub fn word_embeddings(&self, ids: &[u32]) -> Result<Tensor> {
        let table = self.view("embeddings.word_embeddings.weight")?;
        let rows = table.data().chunks_exact(table.data().len() / table.shape()[0]);
        let picked: Vec<&[u8]> = ids.iter().filter_map(|&id| rows.clone().nth(id as usize)).collect();
        ensure!(picked.len() == ids.len(), "the tokenizer does not belong to this model");
        let shape = [ids.len() as i64, self.config.hidden_size];
        Ok(Tensor::f_from_data_size(&picked.concat(), &shape, kind_of(table.dtype())?)?.to_kind(Kind::Float))
    }

    /// A model saved with a task's head has its family's name before each encoder tensor.
    fn view(&self, name: &str) -> Result<TensorView<'_>> {
        let info = ["", "bert.", "roberta.", "deberta."]
            .iter()
            .find_map(|prefix| self.header.info(&format!("{prefix}{name}")));
        let info = info.with_context(|| format!("model.safetensors has no tensor {name}"))?;
        let (start, end) = info.data_offsets;
        Ok(TensorView::new(info.dtype, info.shape.clone(), &self.map[self.data_start + start..self.data_start + end])?)
    }
}

pub struct Norm {
    affine: Dense,
    epsilon: f64,
}

impl Norm {
    pub fn move_to(&mut self, device: tch::Device) {
        self.affine.convert(Kind::Float, device);
    }

    pub fn of(&self, input: &Tensor) -> Tensor {
        let Dense { weight, bias } = &self.affine;
        input.layer_norm(weight.size(), Some(&**weight), Some(&**bias), self.epsilon, false)
    }
}
