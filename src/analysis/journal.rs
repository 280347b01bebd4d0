//! Stored JSON with a format version: whole files, and journals that only ever grow by a line.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::FileExt,
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    files::{Lines, read_text, write_atomically},
    trace::refuse_newer,
};

pub const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Versioned<'a, T> {
    format: u32,
    #[serde(flatten)]
    value: &'a T,
}

/// Read before the rest, whose shape a newer format may have changed.
#[derive(Deserialize)]
pub struct Version {
    format: Option<u32>,
}

impl Version {
    pub fn check(&self, place: impl std::fmt::Display) -> Result<()> {
        refuse_newer(place, self.format.unwrap_or(FORMAT), FORMAT)
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let (text, fault) = (read_text(path)?, |error| anyhow!("{}: {error}", path.display()));
    serde_json::from_str::<Version>(&text).map_err(fault)?.check(path.display())?;
    serde_json::from_str(&text).map_err(fault)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_atomically(path, (serde_json::to_string_pretty(&Versioned { format: FORMAT, value })? + "\n").as_bytes())
}

/// A journal's entries. A line that a crash tore, or a merge marked, is reported in `skipped` and spoils no other.
pub fn read<T: DeserializeOwned>(path: &Path, skipped: &mut Vec<String>) -> Result<Vec<T>> {
    let mut entries = Vec::new();
    for line in Lines::open(path)? {
        let line = line?;
        if let Ok(version) = line.json::<Version>() {
            version.check(&line.place)?;
        }
        match line.json() {
            Ok(entry) => entries.push(entry),
            Err(fault) => skipped.push(format!("{fault} (skipped)")),
        }
    }
    Ok(entries)
}

/// When this returns `Ok`, the entries are on the disk. Otherwise the file is as it was.
pub fn append<T: Serialize>(path: &Path, entries: &[T]) -> Result<()> {
    let mut lines = String::new();
    for value in entries {
        lines += &(serde_json::to_string(&Versioned { format: FORMAT, value })? + "\n");
    }
    append_text(path, lines).with_context(|| format!("cannot write {}", path.display()))
}

fn append_text(path: &Path, mut lines: String) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Opened anew each time, since git or an editor may have put another file in its place.
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    file.lock()?;
    let length = file.metadata()?.len();
    let mut last = *b"\n";
    match length.checked_sub(1) {
        Some(end) => file.read_exact_at(&mut last, end)?,
        // A new file outlives a power cut only once its name is on the disk too.
        None => File::open(folder)?.sync_all()?,
    }
    if last != *b"\n" {
        lines.insert(0, '\n');
    }
    // Should even the cut fail, the torn line is skipped when read.
    file.write_all(lines.as_bytes()).and_then(|()| file.sync_data()).inspect_err(|_| drop(file.set_len(length)))
}
