//! The trained weights: those built into the binary, or a folder's in their place.

use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use super::{NamedCalibration, open_calibration};
use crate::{
    files::{shown_path, write_atomically},
    neural::{Backend, Design, Pretrained, Weights},
    trace::PLAIN,
};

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
    /// Those that make the verifiers' input.
    pub const UPSTREAM: [Self; 4] = [Self::Parser, Self::Ranker, Self::Reader, Self::Entailment];
}

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../assets/weights/", $name)))),*]
    };
}

/// Each file's name and bytes, in the order of `Trained`.
static BUILT_IN: [(&str, &[u8]); 6] = built_in!(
    "parser.safetensors",
    "ranker.safetensors",
    "reader.safetensors",
    "entailment.safetensors",
    "glaf.safetensors",
    "loren.safetensors"
);

/// The heads that were built into the release that wrote format 1. A checkpoint on its encoder may lack them, and no later head fits that.
static ORIGINAL_HEADS: [(&str, &[u8]); 2] = built_in!("original/glaf.safetensors", "original/loren.safetensors");

/// The papers' own GLAF and LOREN, as two cores can train them.
static PAPER: [(&str, &[u8]); 2] = built_in!("paper/glaf.safetensors", "paper/loren.safetensors");

/// A model that the folder lacks keeps its built-in weights.
#[derive(Clone)]
pub struct Checkpoint {
    pub name: String,
    pub calibration: NamedCalibration,
    /// Each model's file name and bytes.
    files: Vec<(PathBuf, Cow<'static, [u8]>)>,
}

impl Checkpoint {
    /// Whether `--checkpoint` means the built-in weights of the papers' models. A folder of that name comes first.
    pub fn is_paper(name: &Path) -> bool {
        name == "paper" && BUILT_IN.iter().all(|(file, _)| !name.join(file).exists())
    }

    pub fn open(folder: Option<&Path>) -> Result<Self> {
        if let Some(name) = folder.filter(|name| Self::is_paper(name)) {
            let mut checkpoint = Self { name: shown_path(name), ..Self::open(None)? };
            for (model, (file, bytes)) in [Trained::Glaf, Trained::Loren].into_iter().zip(PAPER) {
                checkpoint.files[model as usize] = (file.into(), bytes.into());
            }
            return Ok(checkpoint);
        }
        let mut files = Vec::new();
        for (file, built_in) in BUILT_IN {
            files.push(match folder.map(|folder| folder.join(file)).filter(|path| path.exists()) {
                Some(path) => (path.clone(), read(&path)?.into()),
                None => (file.into(), built_in.into()),
            });
        }
        let name = folder.map_or("built-in".to_owned(), shown_path);
        let has_own = files.iter().any(|(_, bytes)| matches!(bytes, Cow::Owned(_)));
        ensure!(
            folder.is_none() || has_own,
            "{name} holds no weights: give a folder that `hopscope train --out` wrote"
        );
        let mut checkpoint = Self { name, calibration: open_calibration(PLAIN)?, files };
        if folder.is_some() {
            checkpoint.restore_original_heads()?;
        }
        Ok(checkpoint)
    }

    fn restore_original_heads(&mut self) -> Result<()> {
        let encoder = Some(self.hash(&[Trained::Entailment]));
        for (model, (_, bytes)) in [Trained::Glaf, Trained::Loren].into_iter().zip(ORIGINAL_HEADS) {
            if matches!(self.files[model as usize].1, Cow::Borrowed(_)) && Weights::design(bytes)?.entailment == encoder
            {
                self.files[model as usize].1 = bytes.into();
            }
        }
        Ok(())
    }

    pub fn calibrated(self, calibration: NamedCalibration) -> Self {
        Self { calibration, ..self }
    }

    pub fn load<M>(&self, model: Trained, backend: Backend, build: impl FnOnce(&Weights) -> Result<M>) -> Result<M> {
        let (path, bytes) = &self.files[model as usize];
        let weights = Weights::read(bytes, backend).with_context(|| format!("cannot load {}", path.display()))?;
        build(&weights).with_context(|| format!("cannot load the {model:?}").to_lowercase())
    }

    pub fn design(&self, model: Trained) -> Result<Design> {
        let (path, bytes) = &self.files[model as usize];
        Weights::design(bytes).with_context(|| format!("cannot load {}", path.display()))
    }

    /// The folder's, if it holds any weights, and otherwise the built-in ones.
    pub fn in_or_built_in(folder: &Path) -> Result<Self> {
        let has_own = BUILT_IN.iter().any(|(file, _)| folder.join(file).exists());
        Self::open(has_own.then_some(folder))
    }

    /// Copies the models that verifiers learn from into `folder`, so that it needs no other checkpoint, nor this release's.
    pub fn hand_down(&self, folder: &Path) -> Result<()> {
        for model in Trained::UPSTREAM {
            let (bytes, path) = (&self.files[model as usize].1, folder.join(BUILT_IN[model as usize].0));
            if path.exists() {
                let (shown, name) = (path.display(), &self.name);
                ensure!(read(&path)? == **bytes, "{shown} is not that of the checkpoint {name}: choose another --out");
            } else {
                write_atomically(&path, bytes)?;
            }
        }
        Ok(())
    }

    /// Every pretrained model that it needs.
    pub fn pretrained(&self) -> Result<Vec<Pretrained>> {
        let mut models = Pretrained::ALL.to_vec();
        for model in Trained::ALL {
            let Design { encoder, questioner, .. } = self.design(model)?;
            for model in encoder.into_iter().chain(questioner) {
                if !models.contains(&model) {
                    models.push(model);
                }
            }
        }
        Ok(models)
    }

    /// A short hash of these models' weights.
    pub fn hash(&self, models: &[Trained]) -> String {
        let hasher =
            models.iter().fold(Sha256::new(), |hasher, &model| hasher.chain_update(&self.files[model as usize].1));
        format!("{:.8x}", hasher.finalize())
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
