//! The trained weights: those built into the binary, or a folder's in their place.

use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::neural::{Backend, Weights};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trained {
    Parser,
    Ranker,
    Reader,
    Entailment,
    Glaf,
    Loren,
}

impl Trained {
    pub const ALL: [Self; 6] = [Self::Parser, Self::Ranker, Self::Reader, Self::Entailment, Self::Glaf, Self::Loren];
}

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../assets/weights/", $name, ".safetensors")))),*]
    };
}

/// In the order of `Trained`.
static BUILT_IN: [(&str, &[u8]); 6] = built_in!("parser", "ranker", "reader", "entailment", "glaf", "loren");

/// A model that the folder lacks keeps its built-in weights.
pub struct Checkpoint {
    pub name: String,
    /// Each model's file name and bytes.
    files: Vec<(PathBuf, Cow<'static, [u8]>)>,
}

impl Checkpoint {
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let mut files = Vec::new();
        for (name, built_in) in BUILT_IN {
            let file = PathBuf::from(format!("{name}.safetensors"));
            files.push(match folder.map(|folder| folder.join(&file)).filter(|path| path.exists()) {
                Some(path) => {
                    (path.clone(), fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?.into())
                }
                None => (file, built_in.into()),
            });
        }
        let name = folder.map_or("built-in".to_owned(), |folder| folder.display().to_string());
        let has_own = files.iter().any(|(_, bytes)| matches!(bytes, Cow::Owned(_)));
        ensure!(
            folder.is_none() || has_own,
            "{name} holds no weights: give a folder that `hopscope train --out` wrote"
        );
        Ok(Self { name, files })
    }

    pub fn load<M>(&self, model: Trained, backend: Backend, build: impl FnOnce(&Weights) -> Result<M>) -> Result<M> {
        let (path, bytes) = &self.files[model as usize];
        let weights = Weights::read(bytes, backend).with_context(|| format!("cannot load {}", path.display()))?;
        build(&weights).with_context(|| format!("cannot load the {}", BUILT_IN[model as usize].0))
    }

    /// A short hash of these models' weights.
    pub fn hash(&self, models: &[Trained]) -> String {
        let hasher =
            models.iter().fold(Sha256::new(), |hasher, &model| hasher.chain_update(&self.files[model as usize].1));
        format!("{:.8x}", hasher.finalize())
    }
}
