//! A regression suite: claims with the labels that they must get. Its file is also a claim file.

use std::{collections::HashSet, path::Path};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{
    dataset::{Dataset, Mapping, claim_lines},
    journal::{self, Version},
    run::Row,
};
use crate::trace::{Evidence, Passage};

#[derive(Serialize)]
struct Entry<'a> {
    id: &'a str,
    claim: &'a str,
    label: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    sentences: Option<&'a [Passage]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edits: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    by_sentence: bool,
}

pub fn open(path: &Path, mapping: &Mapping) -> Result<Dataset> {
    for line in claim_lines(path)? {
        let line = line?;
        // Another's file may have a `format` that is no number.
        line.json::<Version>().map_or(Ok(()), |version| version.check(&line.place))?;
    }
    let suite = Dataset::open(path, mapping)?;
    for entry in suite.entries.iter().flatten() {
        let lacks_label = entry.gold.as_ref().is_ok_and(|gold| gold.label.is_none());
        ensure!(!lacks_label, "{}: a suite's claim needs its label", entry.place);
    }
    Ok(suite)
}

/// Appends the rows that the suite lacks, and returns how many they were.
pub fn add<'a>(path: &Path, rows: impl IntoIterator<Item = &'a Row>) -> Result<usize> {
    let is_lines = crate::files::has_extension(path, "jsonl");
    ensure!(is_lines, "claims can be added only to a suite whose name ends in .jsonl, unlike {}", path.display());
    let cases = if path.exists() { open(path, &Mapping::default())?.labelled()? } else { Vec::new() };
    let known: HashSet<_> = cases.iter().map(|(claim, _)| (claim.id.to_string(), &claim.query.claim)).collect();
    let entry = |row: &'a Row| Entry {
        id: &row.key,
        claim: &row.query.claim,
        label: if row.gold.two_way { "NOT_SUPPORTED" } else { row.label.name() },
        sentences: if let Evidence::Given(passages) = &row.query.evidence { Some(passages) } else { None },
        by_sentence: row.by_sentence,
        edits: row.query.edits.iter().map(ToString::to_string).collect(),
    };
    let new = rows.into_iter().filter(|row| !known.contains(&(row.key.clone(), &row.query.claim)));
    let entries: Vec<_> = new.map(entry).collect();
    journal::append(path, &entries)?;
    Ok(entries.len())
}
