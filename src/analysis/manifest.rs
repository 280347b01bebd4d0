//! The record of how a run was made, which lies beside its predictions as `NAME.run.json`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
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
        let what = |manifest: &Self| {
            (
                manifest.claims_sha256.clone(),
                manifest.verifiers,
                manifest.setup.weights.clone(),
                manifest.setup.corpus.clone(),
                manifest.setup.background.is_some(),
                manifest.setup.model.as_ref().map(|model| (model.option(), model.spec.clone())),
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

/// One file of predictions, and its record if it has one.
pub struct Part<'a, T> {
    pub path: &'a PathBuf,
    pub manifest: Option<Manifest>,
    pub rows: Vec<T>,
}

/// The parts' rows, in the order of the claims if they are shards. Also names any shards that are missing.
pub fn merge<T>(parts: Vec<Part<T>>) -> Result<(Vec<T>, Option<String>)> {
    let shard_of = |part: &Part<T>| part.manifest.as_ref()?.shard;
    let Some(shards) = parts.iter().map(shard_of).collect::<Option<Vec<_>>>() else {
        return Ok((parts.into_iter().flat_map(|part| part.rows).collect(), None));
    };
    let count = shards[0].count;
    for (at, part) in parts.iter().enumerate() {
        let is_alike =
            part.manifest.iter().zip(&parts[0].manifest).all(|(manifest, first)| manifest.is_same_run(first));
        let (file_name, first) = (part.path.display(), parts[0].path.display());
        ensure!(is_alike && shards[at].count == count, "{file_name} and {first} are shards of different runs");
        if let Some(twin) = shards[..at].iter().position(|other| *other == shards[at]) {
            bail!("{file_name} and {} are both shard {}", parts[twin].path.display(), shards[at]);
        }
    }
    let absent = (0..count).map(|index| Shard { index, count }).filter(|shard| !shards.contains(shard));
    let absent: Vec<_> = absent.take(20).map(|shard| shard.to_string()).collect();
    let missing = (!absent.is_empty())
        .then(|| format!("{} of {count} shards are missing: {}", count - shards.len(), absent.join(", ")));
    let mut rows: Vec<_> = parts
        .into_iter()
        .zip(shards)
        .flat_map(|(part, shard)| part.rows.into_iter().enumerate().map(move |(at, row)| ((at, shard.index), row)))
        .collect();
    rows.sort_by_key(|(place, _)| *place);
    Ok((rows.into_iter().map(|(_, row)| row).collect(), missing))
}
