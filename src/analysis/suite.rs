//! A regression suite: claims with the labels that they must get. Its file is also a claim file.

use std::{collections::HashSet, path::Path};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{
    claims::{Claim, Gold},
    formats::claim_lines,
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
}

pub fn read(path: &Path) -> Result<Vec<(Claim, Gold)>> {
    let mut cases = Vec::new();
    for line in claim_lines(path)? {
        let line = line?;
        line.json::<Version>()?.check(&line.place)?;
        let gold = Gold::read(&line)?;
        ensure!(gold.label.is_some(), "{}: a suite's claim needs its label", line.place);
        cases.push((Claim::read(&line)?, gold));
    }
    Ok(cases)
}

/// Appends the rows that the suite lacks, and returns how many they were.
pub fn add<'a>(path: &Path, rows: impl IntoIterator<Item = &'a Row>) -> Result<usize> {
    let is_lines = crate::files::has_extension(path, "jsonl");
    ensure!(is_lines, "claims can be added only to a suite whose name ends in .jsonl, unlike {}", path.display());
    let cases = if path.exists() { read(path)? } else { Vec::new() };
    let known: HashSet<_> = cases.iter().map(|(claim, _)| (claim.id.to_string(), &claim.query.claim)).collect();
    let entry = |row: &'a Row| Entry {
        id: &row.key,
        claim: &row.query.claim,
        label: if row.gold.two_way { "NOT_SUPPORTED" } else { row.label.name() },
        sentences: if let Evidence::Given(passages) = &row.query.evidence { Some(passages) } else { None },
    };
    let new = rows.into_iter().filter(|row| !known.contains(&(row.key.clone(), &row.query.claim)));
    let entries: Vec<_> = new.map(entry).collect();
    journal::append(path, &entries)?;
    Ok(entries.len())
}
