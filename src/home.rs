//! The folder that holds all of hopscope's state.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

#[derive(Clone, Debug)]
pub struct Home(pub PathBuf);

impl Home {
    /// `$HOPSCOPE_HOME`, or else the platform's data folder. It need not exist yet.
    pub fn find() -> Result<Self> {
        if let Some(folder) = env::var_os("HOPSCOPE_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Self(folder.into()));
        }
        let platform = etcetera::base_strategy::choose_native_strategy().context("set HOME or HOPSCOPE_HOME")?;
        Ok(Self(platform.data_dir().join("hopscope")))
    }

    pub fn corpora(&self) -> PathBuf {
        self.0.join("corpora")
    }

    /// What `corpus add` has fetched and not yet indexed.
    pub fn downloads(&self) -> PathBuf {
        self.0.join("downloads")
    }

    /// The indexes of background triples, which are made again when missing.
    pub fn backgrounds(&self) -> PathBuf {
        self.0.join("backgrounds")
    }

    /// The pages that live wikis have sent.
    pub fn wikis(&self) -> PathBuf {
        self.0.join("wikis")
    }

    /// The explorations that saved themselves.
    pub fn sessions(&self) -> PathBuf {
        self.0.join("sessions")
    }

    /// Tags, slices and samples, in a folder for each gold file.
    pub fn studies(&self) -> PathBuf {
        self.0.join("studies")
    }

    /// What an interrupted `hopscope train` resumes from.
    pub fn training(&self) -> PathBuf {
        self.0.join("training")
    }
}
