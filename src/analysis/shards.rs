//! One run in parts, for many machines.

use std::{fmt, path::PathBuf, str::FromStr};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::manifest::Manifest;

/// Every `count`th claim, from the one at `index`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let shard = numbers.filter(|(index, count)| index < count).map(|(index, count)| Self { index, count });
        shard.ok_or("give I/N, with I from 0 to N - 1")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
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
        let is_alike = part.manifest.iter().zip(&parts[0].manifest).all(|(own, first)| own.is_same_run(first));
        let (own, first) = (part.path.display(), parts[0].path.display());
        ensure!(is_alike && shards[at].count == count, "{own} and {first} are shards of different runs");
        if let Some(twin) = shards[..at].iter().position(|other| *other == shards[at]) {
            bail!("{own} and {} are both shard {}", parts[twin].path.display(), shards[at]);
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
