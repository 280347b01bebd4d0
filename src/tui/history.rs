//! The claims that the user has checked, one on each line of a file that only they can read.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::files::Lines;

const CLAIMS_KEPT: usize = 1_000;

/// With no path, nothing is read or written.
pub struct History(pub Option<PathBuf>);

impl History {
    /// The newest claims first, each once.
    pub fn read(&self) -> Vec<String> {
        let lines = self.0.iter().flat_map(|path| Lines::open(path)).flatten().flatten();
        newest_first(lines.filter_map(|line| Some(line.text().ok()?.trim().to_owned())).collect())
    }

    /// Reads the file again first, so that two explorers can share it.
    pub fn add(&self, claim: &str) -> Result<()> {
        let Some(path) = &self.0 else { return Ok(()) };
        let claims = newest_first(self.read().into_iter().rev().chain([claim.trim().to_owned()]).collect());
        let text: String = claims.iter().rev().flat_map(|claim| [claim, "\n"]).collect();
        // Not synced, since a key would have to wait for the disk.
        let write = || -> Result<()> {
            let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
            file.write_all(text.as_bytes())?;
            file.persist(path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot save the claim in {}", path.display()))
    }
}

fn newest_first(oldest_first: Vec<String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    oldest_first.into_iter().rev().filter(|claim| seen.insert(claim.clone())).take(CLAIMS_KEPT).collect()
}

#[cfg(test)]
mod tests {
    use std::{fs, os::unix::fs::PermissionsExt};

    use super::*;

    #[test]
    fn claims_come_back_newest_first_and_once_and_are_private() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history.txt");
        let history = History(Some(path.clone()));
        assert!(history.read().is_empty());
        for claim in ["a", "b", "a", "c"] {
            history.add(claim).unwrap();
        }
        assert_eq!(history.read(), ["c", "a", "b"]);
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0);
    }

    #[test]
    fn a_file_saved_by_an_editor_reads_and_grows_like_a_clean_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history.txt");
        let saved = "\u{feff}é \r\n\r\nb";
        for bytes in [saved.as_bytes().to_vec(), saved.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
            fs::write(&path, bytes).unwrap();
            History(Some(path.clone())).add("c").unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "é\nb\nc\n");
        }
    }
}
