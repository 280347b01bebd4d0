//! The claims that the user has checked, one on each line of a file.

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use anyhow::{Context, Result};

const CLAIMS_RECALLED: usize = 1_000;

pub struct History(PathBuf);

impl History {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    /// The newest claims first, each once.
    pub fn read(&self) -> Vec<String> {
        let bytes = fs::read(&self.0).unwrap_or_default();
        let mut claims: Vec<String> = Vec::new();
        for line in String::from_utf8_lossy(&bytes).lines().rev().take(CLAIMS_RECALLED) {
            if !line.trim().is_empty() && !claims.iter().any(|claim| claim == line) {
                claims.push(line.to_owned());
            }
        }
        claims
    }

    /// One write for each claim, so that two explorers can share the file.
    pub fn append(&self, claim: &str) -> Result<()> {
        let file = File::options().create(true).append(true).open(&self.0);
        file.and_then(|mut file| file.write_all(format!("{claim}\n").as_bytes()))
            .with_context(|| format!("cannot save the claim in {}", self.0.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_come_back_newest_first_and_once() {
        let folder = tempfile::tempdir().unwrap();
        let history = History::new(folder.path().join("history.txt"));
        assert!(history.read().is_empty());
        for claim in ["a", "b", "a", "c"] {
            history.append(claim).unwrap();
        }
        assert_eq!(history.read(), ["c", "a", "b"]);
    }
}
