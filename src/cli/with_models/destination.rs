//! Where a long run's lines go. A file is replaced only once they are all there.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write, stdout},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::{
    analysis::claims::Id,
    files::{inherit_permissions, is_standard_stream, replaceable},
};

pub enum Destination {
    /// Stdout, a pipe or a device.
    Stream(Box<dyn Write>),
    /// The lines gather in `partial`, which is what a killed run leaves.
    File { file: File, partial: PathBuf, path: PathBuf },
}

/// A line of a killed run.
#[derive(Deserialize)]
pub struct Kept {
    id: Id,
    pub error: Option<String>,
    #[serde(skip)]
    bytes: u64,
}

impl Destination {
    /// No path, or "-", means stdout.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| !is_standard_stream(path)) else {
            return Ok(Self::Stream(Box::new(stdout())));
        };
        let cannot = || format!("cannot write {}", path.display());
        let Some(path) = replaceable(path) else {
            return Ok(Self::Stream(Box::new(File::options().append(true).open(path).with_context(cannot)?)));
        };
        let partial = path.with_added_extension("partial");
        let file = File::options().append(true).create(true).open(&partial).with_context(cannot)?;
        file.try_lock().with_context(|| format!("another run is writing {}", path.display()))?;
        inherit_permissions(&file, &path).with_context(cannot)?;
        Ok(Self::File { file, partial, path })
    }

    /// The file that the lines gather in.
    pub fn partial(&self) -> Option<&Path> {
        match self {
            Self::Stream(_) => None,
            Self::File { partial, .. } => Some(partial),
        }
    }

    /// The lines that a killed run left whole, as far as they are those of `ids`.
    pub fn left_over<'a>(&self, ids: impl Iterator<Item = &'a Id>) -> Result<Vec<Kept>> {
        let Some(partial) = self.partial() else { return Ok(Vec::new()) };
        let (mut file, mut line, mut kept) = (BufReader::new(File::open(partial)?), Vec::new(), Vec::new());
        for id in ids {
            line.clear();
            let bytes = file.read_until(b'\n', &mut line)? as u64;
            match serde_json::from_slice::<Kept>(&line) {
                Ok(read) if read.id == *id && line.ends_with(b"\n") => kept.push(Kept { bytes, ..read }),
                _ => break,
            }
        }
        Ok(kept)
    }

    /// Must come before the first write. Whatever follows these lines goes.
    pub fn start_after(&self, kept: &[Kept]) -> Result<()> {
        let Self::File { file, partial, .. } = self else { return Ok(()) };
        let length = kept.iter().map(|line| line.bytes).sum();
        file.set_len(length).with_context(|| format!("cannot write {}", partial.display()))
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        match self {
            Self::Stream(stream) => Ok(stream.write_all(text.as_bytes())?),
            Self::File { file, partial, .. } => {
                file.write_all(text.as_bytes()).with_context(|| format!("cannot write {}", partial.display()))
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        let Self::File { file, partial, path } = self else { return Ok(()) };
        file.sync_all()
            .and_then(|()| fs::rename(partial, &path))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
