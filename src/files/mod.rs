//! How every text file is read, and how every stored file is written.

mod delimited;
mod entities;
mod header;
mod lines;
pub mod literal;
mod parquet;
pub mod records;
pub mod schema;
mod store;
mod workbook;

use std::{
    fs::{File, Metadata},
    io::Read,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use bzip2::read::MultiBzDecoder;
pub use entities::without_entities;
use flate2::read::MultiGzDecoder;
pub use lines::*;
use sha2::{Digest, Sha256};
pub use store::*;

/// Through gzip or bzip2, if the name ends in one of their extensions.
pub fn unpacked<'a>(path: &Path, bytes: impl Read + 'a) -> Box<dyn Read + 'a> {
    match extension(path).as_str() {
        "gz" | "tgz" => Box::new(MultiGzDecoder::new(bytes)),
        "bz2" | "tbz2" => Box::new(MultiBzDecoder::new(bytes)),
        _ => Box::new(bytes),
    }
}

/// The name of what `unpacked` gives.
pub fn unpacked_name(path: &Path) -> PathBuf {
    match extension(path).as_str() {
        "gz" | "bz2" => path.with_extension(""),
        "tgz" | "tbz2" => path.with_extension("tar"),
        _ => path.to_owned(),
    }
}

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// What `sha256sum` prints.
pub fn sha256(path: &Path) -> Result<String> {
    let mut hash = Sha256::new();
    let copied = File::open(path).and_then(|mut file| std::io::copy(&mut file, &mut hash));
    copied.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(format!("{:x}", hash.finalize()))
}

/// A name for a file that stands for `key`, and gives nothing of it away.
pub fn hashed_name(key: &str) -> String {
    format!("{:.32x}", Sha256::digest(key))
}

/// "-" stands for stdin or stdout.
pub fn is_standard_stream(path: &Path) -> bool {
    path == "-"
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    resolved(a).is_some_and(|a| Some(a) == resolved(b))
}

/// For what is shared with others, who have no use for the rest of the path.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// A path for a trace or a prediction, which may be passed on: from the working folder, or else only its name.
pub fn shown_path(path: &Path) -> String {
    let working = std::env::current_dir().ok().filter(|folder| folder.parent().is_some());
    match working.and_then(|folder| path.strip_prefix(folder).ok()).filter(|rest| *rest != "") {
        Some(rest) => rest.display().to_string(),
        None if path.is_absolute() => file_name(path),
        None => path.display().to_string(),
    }
}

/// Changes when the file does. Unlike the time of modification, that of change cannot be set back.
pub fn version(file: &Metadata) -> String {
    format!("{} {} {}", file.len(), file.ctime(), file.ctime_nsec())
}
