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
    claims::Benchmark,
    dataset::{Dataset, Entry, Mapping, Predicted, read_predictions},
    join::{Placed, join, list},
    manifest::{Manifest, Part, merge},
    mark::Mark,
    row::Labelled,
};
pub use super::{join::Problems, row::Row};
use crate::{
    files::{file_name, is_same_file},
    trace::{Evidence, Label, Place},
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
    /// Both the gold and the run name evidence, so the one can be held against the other.
    pub has_evidence: bool,
    /// Some systems give labels only.
    pub names_evidence: bool,
    /// hopscope's own verifiers made it.
    pub is_ours: bool,
    /// How the gold file's fields were read.
    pub reading: String,
    pub problems: Problems,
    /// One for each claim of the gold file, whether or not it has a prediction.
    pub(super) marks: Vec<Mark>,
    by_key: HashMap<String, usize>,
}

impl Run {
    pub fn open(predictions: &[PathBuf], gold: &Path) -> Result<Self> {
        Self::open_with(predictions, gold, &Mapping::default())
    }

    pub fn open_with<'a>(predictions: &'a [PathBuf], gold: &Path, mapping: &Mapping) -> Result<Self> {
        let (predicted, claims) = thread::scope(|scope| {
            let claims = scope.spawn(|| read_gold(gold, mapping));
            let part = |path: &'a PathBuf| {
                let rows = read_predictions(path, mapping)?;
                Ok(Part { path, manifest: Manifest::of(path)?, rows })
            };
            let predicted = predictions.iter().map(part).collect::<Result<Vec<_>>>();
            (predicted, claims.join().unwrap_or_else(|panic| resume_unwind(panic)))
        });
        let (parts, (claims, reading)) = (predicted?, claims?);
        let manifest = parts[0].manifest.clone().filter(|recorded| parts.len() == 1 || recorded.shard.is_some());
        let (predicted, missing_shards) = merge(parts)?;
        ensure!(!predicted.is_empty(), "{} is empty", predictions[0].display());
        ensure!(!claims.is_empty(), "{} is empty", gold.display());
        let id = fingerprint(&predicted);
        let is_labelled = |claim: &Placed<Labelled>| claim.value.gold.label.is_some();
        ensure!(
            claims.iter().any(is_labelled),
            "no claim in {} has a label, so there is no score: give --field label=NAME, if it has one",
            gold.display()
        );

        let mut problems = Problems { faults: missing_shards.into_iter().collect(), ..Problems::default() };
        let partners = join(&predicted, &claims, &mut problems)?;
        let unlabelled = claims.iter().filter(|claim| !is_labelled(claim));
        list(&mut problems.warnings, unlabelled.map(|claim| format!("{}: there is no label", claim.place)), "left out");
        let unknown = |row: &Placed<Predicted>| {
            let cause = row.value.error.as_ref().or(row.value.label.as_ref().err())?;
            Some(format!("{}: {cause}", row.place))
        };
        list(&mut problems.warnings, predicted.iter().filter_map(unknown), "counted as wrong");

        let has_places = predicted.iter().any(|row| !row.value.evidence.is_empty());
        let names_evidence = has_places || predicted.iter().any(|row| !row.value.quotes.is_empty());
        let has_evidence = has_places && claims.iter().any(|claim| !claim.value.gold.evidence.is_empty());
        let is_ours = predicted.iter().any(|row| row.value.glaf.or(row.value.loren).is_some());
        let mut predicted: Vec<_> = predicted.into_iter().map(Some).collect();
        let marks = claims.iter().map(|claim| claim.value.mark(claim.id.as_deref())).collect();
        let two_way = claims.iter().any(|claim| claim.value.gold.two_way)
            || claims.iter().all(|claim| claim.value.is_supported_in_hover());
        let (mut rows, mut by_key) = (Vec::with_capacity(claims.len()), HashMap::with_capacity(claims.len()));
        for (position, (claim, partner)) in claims.into_iter().zip(partners).enumerate() {
            let partner = partner.and_then(|partner| predicted[partner].take());
            let Some((label, Placed { id, value: prediction, .. })) = claim.value.gold.label.zip(partner) else {
                continue;
            };
            let mut key = claim.id.or(id).unwrap_or_else(|| (position + 1).to_string());
            if by_key.contains_key(&key) {
                key += &format!("#{}", position + 1);
            }
            by_key.insert(key.clone(), rows.len());
            let mut row = Row::new(key, claim.value, label, prediction, two_way);
            row.found = row.found.filter(|_| has_evidence);
            rows.push(row);
        }
        ensure!(!rows.is_empty(), "no id in {} is that of a claim in {}", predictions[0].display(), gold.display());
        warn_of_oddities(&rows, gold, &mut problems.warnings);

        let (predictions, gold) = (predictions.to_owned(), gold.to_owned());
        Ok(Self {
            id,
            predictions,
            gold,
            manifest,
            rows,
            has_evidence,
            names_evidence,
            is_ours,
            reading,
            problems,
            marks,
            by_key,
        })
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
        self.predictions.iter().chain([&self.gold]).any(|input| is_same_file(input, path))
    }

    /// Those of its data set. Of two, the second stands for NOT SUPPORTED.
    pub fn labels(&self) -> &'static [Label] {
        &Label::ALL[..if self.rows[0].two_way { 2 } else { 3 }]
    }

    pub fn name_of(&self, label: Label) -> &'static str {
        self.rows[0].name_of(label)
    }

    /// How a filter names a label.
    pub fn filter_name(&self, label: Label) -> &'static str {
        match label {
            Label::Supports => "supports",
            _ if self.rows[0].two_way => "not_supported",
            Label::Refutes => "refutes",
            Label::NotEnoughInfo => "nei",
        }
    }

    /// What a run must have searched for its scores to be comparable with published ones. `None` if it searched nothing.
    pub fn whole_corpus(&self) -> Option<&'static str> {
        let searched = self.rows.iter().find(|row| row.query.evidence == Evidence::Retrieved)?;
        Some(match searched.benchmark {
            Benchmark::Fever => "FEVER's whole dump",
            Benchmark::Hover { .. } => "HotpotQA's whole Wikipedia",
            Benchmark::SciFact { .. } => "SciFact's whole corpus",
        })
    }

    /// To be said wherever a score is shown.
    pub fn caveat(&self) -> Option<String> {
        Some(format!("Scores are comparable with published ones only if the run searched {}.", self.whole_corpus()?))
    }

    /// The evidence mode, which every screen and report states.
    pub fn mode(&self) -> &str {
        match &self.manifest {
            Some(manifest) => &manifest.evidence,
            None if self.names_evidence => "evidence of unknown origin",
            None => "labels only",
        }
    }
}

/// The claims, and how their fields were read.
fn read_gold(path: &Path, mapping: &Mapping) -> Result<(Vec<Placed<Labelled>>, String)> {
    let Dataset { entries, reading, .. } = Dataset::open(path, mapping)?;
    let placed = |entry: Result<Entry>| {
        let Entry { place, claim, gold, benchmark, .. } = entry?;
        let gold = gold?;
        Ok(Placed {
            place,
            id: gold.id.as_ref().map(ToString::to_string),
            value: Labelled::new(claim.ok(), gold, benchmark),
        })
    };
    Ok((entries.into_iter().map(placed).collect::<Result<_>>()?, reading))
}

/// The same however the file was saved or sorted.
fn fingerprint(predicted: &[Placed<Predicted>]) -> String {
    let hash = |(position, Placed { id, value, .. }): (usize, &Placed<Predicted>)| {
        let mut hash = Sha256::new_with_prefix(id.clone().unwrap_or_else(|| position.to_string()));
        hash.update(value.label.as_ref().map_or("?", |label| label.name()));
        for Place(page, line) in &value.evidence {
            hash.update(page);
            hash.update(line.to_le_bytes());
        }
        hash.finalize().iter().take(6).fold(0, |number, byte| number << 8 | u64::from(*byte))
    };
    format!("{:012x}", predicted.iter().enumerate().map(hash).fold(0, u64::wrapping_add) % (1 << 48))
}

fn warn_of_oddities(rows: &[Row], gold: &Path, warnings: &mut Vec<String>) {
    if rows.len() > 1 && rows.iter().all(|row| row.label == rows[0].label) {
        warnings.push(format!("every label in {} is the same: is it a blind test file?", gold.display()));
    }
    if rows.iter().any(|row| row.confidence.is_some()) {
        let unsure = rows.iter().filter(|row| row.confidence.is_none() && row.error.is_none());
        list(
            warnings,
            unsure.map(|row| format!("claim {} has no confidence from 0 to 1", row.key)),
            "not in the calibration",
        );
    }
    let misspelt = rows.iter().flat_map(|row| {
        let only_looks_alike = |place: &&Place| {
            row.benchmark == Benchmark::Fever
                && !place.0.is_ascii()
                && row.gold.has(place)
                && !row.gold.evidence.iter().any(|group| group.contains(place))
        };
        let describe =
            |place: &Place| format!("claim {}: {} is in another Unicode form than the gold", row.key, place.0);
        row.evidence.iter().filter(only_looks_alike).map(describe)
    });
    list(warnings, misspelt, "counted as one page, which FEVER's own scorer would not do");
}
