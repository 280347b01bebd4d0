//! A run: any system's predictions, each beside its claim and gold answer.

use std::{
    collections::HashMap,
    panic::resume_unwind,
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

use super::{
    claims::{Id, read_label},
    formats::{Records, claim_lines, prediction_lines},
    join::{Placed, join, list},
    manifest::Manifest,
    row::{Labelled, Predicted},
    shards::{Part, merge},
};
pub use super::{join::Problems, row::Row};
use crate::{
    files::{Line, file_name, is_same_file},
    trace::{Label, Place},
};

pub struct Run {
    /// A short hash of the predicted labels and evidence. Tags are tied to it.
    pub id: String,
    /// One file, or the shards of one run.
    pub predictions: Vec<PathBuf>,
    pub gold: PathBuf,
    /// How it was made, if `hopscope run` made it.
    pub manifest: Option<Manifest>,
    /// In the gold file's order. Claims without a label or a prediction are left out.
    pub rows: Vec<Row>,
    /// Some systems give labels only.
    pub has_evidence: bool,
    pub problems: Problems,
    by_key: HashMap<String, usize>,
}

impl Run {
    pub fn open<'a>(predictions: &'a [PathBuf], gold: &Path) -> Result<Self> {
        let (predicted, claims) = thread::scope(|scope| {
            let claims = scope.spawn(|| read_all(claim_lines(gold)?, Labelled::read));
            let part = |path: &'a PathBuf| {
                let rows = read_all(prediction_lines(path)?, Predicted::read)?;
                Ok(Part { path, manifest: Manifest::of(path)?, rows })
            };
            let predicted = predictions.iter().map(part).collect::<Result<Vec<_>>>();
            (predicted, claims.join().unwrap_or_else(|panic| resume_unwind(panic)))
        });
        let (parts, claims) = (predicted?, claims?);
        let manifest = parts[0].manifest.clone().filter(|own| parts.len() == 1 || own.shard.is_some());
        let (mut predicted, missing_shards) = merge(parts)?;
        ensure!(!predicted.is_empty(), "{} is empty", predictions[0].display());
        ensure!(!claims.is_empty(), "{} is empty", gold.display());
        let id = fingerprint(&predicted);
        let is_labelled = |claim: &Placed<Labelled>| claim.value.gold.label.is_some();
        ensure!(claims.iter().any(is_labelled), "no claim in {} has a label, so there is no score", gold.display());

        let mut problems = Problems { faults: missing_shards.into_iter().collect(), ..Problems::default() };
        let partners = join(&predicted, &claims, &mut problems)?;
        let unlabelled = claims.iter().filter(|claim| !is_labelled(claim));
        list(&mut problems.warnings, unlabelled.map(|claim| format!("{}: there is no label", claim.place)), "left out");
        let unknown = |row: &Placed<Predicted>| {
            read_label(&row.value.predicted_label).err().map(|cause| format!("{}: {cause}", row.place))
        };
        list(&mut problems.warnings, predicted.iter().filter_map(unknown), "counted as wrong");

        let has_evidence = predicted.iter().any(|row| row.value.predicted_evidence.iter().flatten().next().is_some());
        let two_way = claims.iter().any(|claim| claim.value.gold.two_way);
        let (mut rows, mut by_key) = (Vec::with_capacity(claims.len()), HashMap::with_capacity(claims.len()));
        for (position, (claim, partner)) in claims.into_iter().zip(partners).enumerate() {
            let (Some(label), Some(partner)) = (claim.value.gold.label, partner) else { continue };
            let Placed { id, value: prediction, .. } = &mut predicted[partner];
            let mut key = claim.id.or_else(|| id.clone()).unwrap_or_else(|| (position + 1).to_string());
            if by_key.contains_key(&key) {
                key += &format!("#{}", position + 1);
            }
            by_key.insert(key.clone(), rows.len());
            let mut row = Row::new(key, claim.value, label, prediction, two_way);
            row.found = row.found.filter(|_| has_evidence);
            rows.push(row);
        }
        ensure!(!rows.is_empty(), "no id in {} is that of a claim in {}", predictions[0].display(), gold.display());
        warn_of_oddities(&rows, gold, two_way, &mut problems.warnings);

        let (predictions, gold) = (predictions.to_owned(), gold.to_owned());
        Ok(Self { id, predictions, gold, manifest, rows, has_evidence, problems, by_key })
    }

    pub fn index_of(&self, key: &str) -> Option<usize> {
        self.by_key.get(key).copied()
    }

    /// Its file's name, and how many more shards it has.
    pub fn name(&self) -> String {
        let first = file_name(&self.predictions[0]);
        if self.predictions.len() == 1 { first } else { format!("{first} and {} more", self.predictions.len() - 1) }
    }

    pub fn reads(&self, path: &Path) -> bool {
        self.predictions.iter().chain([&self.gold]).any(|own| is_same_file(own, path))
    }

    /// The evidence mode, which every screen and report states.
    pub fn mode(&self) -> &str {
        match &self.manifest {
            Some(manifest) => &manifest.evidence,
            None if self.has_evidence => "evidence of unknown origin",
            None => "labels only",
        }
    }
}

fn read_all<T>(lines: Records, read: impl Fn(&Line) -> Result<(Option<Id>, T)>) -> Result<Vec<Placed<T>>> {
    let placed = |line: Line| {
        read(&line).map(|(id, value)| Placed { place: line.place, id: id.map(|id| id.to_string()), value })
    };
    lines.map(|line| line.and_then(placed)).collect()
}

/// The same however the file was saved or sorted.
fn fingerprint(predicted: &[Placed<Predicted>]) -> String {
    let hash = |(position, Placed { id, value, .. }): (usize, &Placed<Predicted>)| {
        let mut hash = Sha256::new_with_prefix(id.clone().unwrap_or_else(|| position.to_string()));
        hash.update(read_label(&value.predicted_label).map_or("?", Label::name));
        for Place(page, line) in value.predicted_evidence.iter().flatten() {
            hash.update(page);
            hash.update(line.to_le_bytes());
        }
        hash.finalize().iter().take(6).fold(0, |number, byte| number << 8 | u64::from(*byte))
    };
    format!("{:012x}", predicted.iter().enumerate().map(hash).fold(0, u64::wrapping_add) % (1 << 48))
}

fn warn_of_oddities(rows: &[Row], gold: &Path, two_way: bool, warnings: &mut Vec<String>) {
    if two_way {
        warnings.push("the gold says NOT_SUPPORTED, so REFUTES and NOT ENOUGH INFO count as one label".to_owned());
    }
    if rows.len() > 1 && rows.iter().all(|row| row.label == rows[0].label) {
        warnings.push(format!("every label in {} is the same: is it a blind test file?", gold.display()));
    }
    if rows.iter().any(|row| row.confidence.is_some()) {
        let unsure = rows.iter().filter(|row| row.confidence.is_none());
        list(
            warnings,
            unsure.map(|row| format!("claim {} has no confidence from 0 to 1", row.key)),
            "not in the calibration",
        );
    }
    let misspelt = rows.iter().flat_map(|row| {
        let only_looks_alike = |place: &&Place| {
            !place.0.is_ascii() && row.gold.has(place) && !row.gold.evidence.iter().any(|group| group.contains(place))
        };
        let describe =
            |place: &Place| format!("claim {}: {} is in another Unicode form than the gold", row.key, place.0);
        row.evidence.iter().filter(only_looks_alike).map(describe)
    });
    list(warnings, misspelt, "missed, as in the official scorer");
}
