//! A running order as a person writes it, from which `hopscope record` makes a session.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Result, ensure};
use serde::{Deserialize, Deserializer, de::Error};

use super::{MAX_RECORDS, Spot};
use crate::{
    files::{parse_toml, read_text},
    trace::{Edit, Evidence, Label, Passage, Query},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    #[serde(default)]
    pub title: String,
    #[serde(rename = "check")]
    pub checks: Vec<Check>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    claim: String,
    /// In the place of retrieval.
    sentences: Option<Vec<Passage>>,
    #[serde(default)]
    edits: Vec<Parsed<Edit>>,
    /// The verdict that the notes were written for.
    pub expect: Option<Parsed<Label>>,
    #[serde(default)]
    pub notes: BTreeMap<Spot, String>,
}

/// Written as it would be typed.
pub struct Parsed<T>(pub T);

impl<'de, T: std::str::FromStr<Err = String>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(D::Error::custom)
    }
}

impl Script {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let script: Self = parse_toml(path, &text)?;
        ensure!(script.checks.len() <= MAX_RECORDS, "{}: a session holds {MAX_RECORDS} checks at most", path.display());
        Ok(script)
    }
}

impl Check {
    pub fn query(&self) -> Query {
        Query {
            evidence: self.sentences.clone().map_or(Evidence::Retrieved, Evidence::Given),
            edits: self.edits.iter().map(|edit| edit.0.clone()).collect(),
            ..Query::new(self.claim.trim())
        }
    }
}
