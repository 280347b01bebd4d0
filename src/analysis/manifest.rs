//! The record of how a run was made, which lies beside its predictions as `NAME.run.json`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    journal::{read_json, write_json},
    shards::Shard,
};
use crate::trace::{Setup, Verifiers};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub setup: Setup,
    /// hopscope's version, which also stands for the built-in corpus.
    pub program: Option<String>,
    /// How many of the corpus's files were no longer there to give evidence.
    #[serde(default)]
    pub gone_files: usize,
    pub verifiers: Verifiers,
    /// The evidence mode, in words.
    pub evidence: String,
    /// A hash of the ids and of all that the models were given, in every shard.
    pub claims_sha256: String,
    pub shard: Option<Shard>,
    /// The traces' file, from the predictions' folder.
    pub traces: Option<PathBuf>,
    /// The size of the predictions, once every claim has one.
    pub finished_bytes: Option<u64>,
}

impl Manifest {
    /// The record of these predictions, unless there is none or they have been replaced since.
    pub fn of(predictions: &Path) -> Result<Option<Self>> {
        let path = Self::path(predictions);
        let manifest: Option<Self> = path.is_file().then(|| read_json(&path)).transpose()?;
        let size = fs::metadata(predictions).map(|file| file.len()).ok();
        Ok(manifest.filter(|manifest| manifest.finished_bytes.is_none() || manifest.finished_bytes == size))
    }

    /// The machines may differ, and may have indexed the corpus on different days.
    pub fn is_same_run(&self, other: &Self) -> bool {
        let what = |own: &Self| {
            (
                own.claims_sha256.clone(),
                own.verifiers,
                own.setup.weights.clone(),
                own.setup.corpus.clone(),
                own.setup.background.is_some(),
                own.setup.model.as_ref().map(|model| (model.option(), model.spec.clone())),
            )
        };
        what(self) == what(other)
    }

    pub fn save(&self, predictions: &Path) -> Result<()> {
        write_json(&Self::path(predictions), self)
    }

    /// Moves the record from the file that the predictions gathered in to the finished one.
    pub fn finish(self, partial: &Path) -> Result<()> {
        let predictions = partial.with_extension("");
        Self { finished_bytes: Some(fs::metadata(&predictions)?.len()), ..self }.save(&predictions)?;
        Ok(fs::remove_file(Self::path(partial))?)
    }

    pub fn traces_beside(&self, predictions: &Path) -> Option<PathBuf> {
        Some(predictions.parent()?.join(self.traces.as_ref()?))
    }

    fn path(predictions: &Path) -> PathBuf {
        predictions.with_added_extension("run.json")
    }
}
