//! The traces that `run --traces` kept. Such a file is large, so it is indexed on first use and read a line at a time.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{claims::Id, manifest::Manifest, run::Row};
use crate::{
    files::{MAX_LINE_BYTES, has_extension},
    trace::{TRACE_FORMAT, Trace, refuse_newer},
};

/// Enough of a line to hold its id, which `run` writes first.
const HEAD_BYTES: u64 = 512;

pub struct Traces {
    path: PathBuf,
    starts: Option<HashMap<String, u64>>,
}

#[derive(Deserialize)]
struct Traced<T> {
    trace: Option<T>,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

impl Traces {
    pub fn open(path: PathBuf) -> Result<Self> {
        ensure!(!has_extension(&path, "gz"), "unpack {} first: traces are read in any order", path.display());
        File::open(&path).with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Self { path, starts: None })
    }

    /// The file on record for these predictions, or else they themselves, which may hold traces.
    pub fn of_run(predictions: &Path) -> Option<Self> {
        let recorded =
            Manifest::of(predictions).ok().flatten().and_then(|manifest| manifest.traces_beside(predictions));
        Self::open(recorded.filter(|path| path.is_file()).unwrap_or_else(|| predictions.to_owned())).ok()
    }

    /// From the first of a run's shards that has it.
    pub fn find(files: &mut [Self], row: &Row) -> Result<Option<Trace>> {
        files.iter_mut().find_map(|file| file.of(row).transpose()).transpose()
    }

    /// A trace of other words, or with another verdict, belongs to another run.
    fn of(&mut self, row: &Row) -> Result<Option<Trace>> {
        let trace = self.read(&row.key).with_context(|| format!("cannot read a trace in {}", self.path.display()))?;
        let agrees = |trace: &Trace| {
            trace.verdict.is_some_and(|verdict| row.gold.accepts(verdict.probs.label()) == row.grade.right)
        };
        Ok(trace.filter(|trace| (row.by_sentence || trace.query.claim == row.query.claim) && agrees(trace)))
    }

    fn read(&mut self, key: &str) -> Result<Option<Trace>> {
        let mut file = BufReader::with_capacity(1 << 16, File::open(&self.path)?);
        if self.starts.is_none() {
            self.starts = Some(index(&mut file)?);
        }
        let Some(start) = self.starts.as_ref().and_then(|starts| starts.get(key)) else { return Ok(None) };
        let mut line = String::new();
        file.seek(SeekFrom::Start(*start))?;
        file.take(MAX_LINE_BYTES as u64).read_line(&mut line)?;
        let format = serde_json::from_str::<Traced<Version>>(&line)?.trace.map_or(0, |trace| trace.format);
        refuse_newer("it", format, TRACE_FORMAT)?;
        let trace = serde_json::from_str::<Traced<Trace>>(&line)?.trace;
        trace.iter().try_for_each(Trace::check_soundness)?;
        Ok(trace)
    }
}

fn index(file: &mut impl BufRead) -> Result<HashMap<String, u64>> {
    let (mut starts, mut start, mut head) = (HashMap::new(), 0, Vec::new());
    while file.take(HEAD_BYTES).read_until(b'\n', &mut head)? > 0 {
        let rest = if head.ends_with(b"\n") { 0 } else { file.skip_until(b'\n')? };
        let value = head.strip_prefix(b"{\"id\":").unwrap_or_default();
        if let Ok(id) = Id::deserialize(&mut serde_json::Deserializer::from_slice(value)) {
            starts.entry(id.to_string()).or_insert(start);
        }
        start += (head.len() + rest) as u64;
        head.clear();
    }
    Ok(starts)
}
