//! Two runs on the same claims.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{
    run::{Row, Run},
    score::Scores,
    stats::{Estimate, mcnemar, paired_difference},
    study::Study,
};

#[derive(Serialize)]
pub struct Comparison {
    /// Both over the claims that the two runs share.
    pub old: Scores,
    pub new: Scores,
    /// The ids of the claims whose label was wrong and is right, and the reverse.
    pub fixed: Vec<String>,
    pub broken: Vec<String>,
    pub accuracy_change: Estimate,
    /// McNemar's exact test.
    pub p_value: f64,
    pub tags: Vec<TagOutcome>,
}

/// What became of the old run's failures that have one tag.
#[derive(Serialize)]
pub struct TagOutcome {
    pub tag: String,
    pub failures: usize,
    /// Those that fail no longer, in label or in evidence.
    pub fixed: Vec<String>,
}

impl Comparison {
    /// Over those of the old run's `rows` that the new run has too.
    pub fn new(old: &Study, rows: &[usize], new: &Run) -> Result<Self> {
        let pair = |&index: &usize| {
            let before = &old.run.rows[index];
            Some((index, before, &new.rows[new.index_of(&before.key)?]))
        };
        let pairs: Vec<(usize, &Row, &Row)> = rows.iter().filter_map(pair).collect();
        ensure!(!pairs.is_empty(), "the two runs share no claim that matches");
        let changed = |to_right: bool| {
            let rows = pairs.iter().filter(|(_, old, new)| old.is_wrong() == to_right && new.is_wrong() != to_right);
            rows.map(|(_, old, _)| old.key.clone()).collect::<Vec<_>>()
        };
        let (fixed, broken) = (changed(true), changed(false));

        let outcome = |tag: String| {
            let tagged =
                pairs.iter().filter(|(row, before, _)| before.has_failed() && old.has_tag(*row, &tag) == Some(true));
            // A run that names no evidence cannot show that missing evidence has been found.
            let cured =
                tagged.clone().filter(|(_, old, new)| !new.has_failed() && (old.is_wrong() || new.found.is_some()));
            let (failures, fixed) = (tagged.count(), cured.map(|(_, old, _)| old.key.clone()).collect());
            (failures > 0).then_some(TagOutcome { tag, failures, fixed })
        };
        Ok(Self {
            old: Scores::of(&pairs.iter().map(|(_, old, _)| *old).collect::<Vec<_>>()),
            new: Scores::of(&pairs.iter().map(|(_, _, new)| *new).collect::<Vec<_>>()),
            accuracy_change: paired_difference(fixed.len(), broken.len(), pairs.len()),
            p_value: mcnemar(fixed.len(), broken.len()),
            tags: old.tag_names().into_iter().filter_map(outcome).collect(),
            fixed,
            broken,
        })
    }
}
