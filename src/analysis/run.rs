//! A run: any system's predictions, each beside its claim and gold answer.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use sha2::{Digest, Sha256};

pub use super::join::Problems;
use super::{
    claims::{Claim, Gold, Id, read_label},
    features::{Features, folded},
    formats::{Records, claim_lines, prediction_lines},
    join::{Placed, join, list},
    manifest::Manifest,
    score::{Grade, MAX_EVIDENCE},
};
use crate::{
    files::Line,
    trace::{Label, Place, Probs, Query},
};

pub struct Run {
    /// A short hash of the predicted labels and evidence. Tags are tied to it.
    pub id: String,
    pub predictions: PathBuf,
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

pub struct Row {
    /// The claim's id as text, made unique by its position where ids repeat.
    pub key: String,
    pub query: Query,
    pub label: Label,
    pub gold: Gold,
    /// `None` where the system's label is none of the three.
    pub predicted: Option<Label>,
    pub evidence: Vec<Place>,
    pub confidence: Option<f32>,
    pub glaf: Option<Label>,
    pub loren: Option<Label>,
    pub error: Option<String>,
    pub grade: Grade,
    /// Whether a whole gold group was found. `None` where there is none to find, or the run names no evidence.
    pub found: Option<bool>,
    /// The fewest sentences, and the fewest pages, that settle the claim.
    pub hops: usize,
    pub pages: usize,
    /// The claim's words in lower case, with a space on each side of each.
    pub words: String,
    /// The titles of the gold and predicted pages, in the same form.
    pub titles: String,
    pub features: Features,
}

/// What any system's prediction line holds.
#[derive(Deserialize)]
struct Predicted {
    id: Option<Id>,
    predicted_label: String,
    predicted_evidence: Option<Vec<Place>>,
    #[serde(default, deserialize_with = "if_it_fits")]
    probs: Option<Probs>,
    #[serde(default, deserialize_with = "if_it_fits")]
    confidence: Option<f32>,
    #[serde(default, deserialize_with = "if_it_fits")]
    error: Option<String>,
    glaf: Option<Verifier>,
    loren: Option<Verifier>,
}

#[derive(Clone, Copy, Deserialize)]
struct Verifier {
    label: Label,
}

impl Run {
    pub fn open(predictions: &Path, gold: &Path) -> Result<Self> {
        let predicted = read_all(predictions, prediction_lines(predictions)?, |line| {
            line.json::<Predicted>().map(|row| (row.id.clone(), row))
        })?;
        let claims = read_all(gold, claim_lines(gold)?, |line| {
            // A gold file that is only for scoring need not have the claims' words.
            let (answer, query) = (Gold::read(line)?, Claim::read(line).map(|claim| claim.query).unwrap_or_default());
            Ok((answer.id.clone(), (query, answer)))
        })?;
        let is_labelled = |claim: &Placed<(Query, Gold)>| claim.value.1.label.is_some();
        ensure!(claims.iter().any(is_labelled), "no claim in {} has a label, so there is no score", gold.display());

        let mut problems = Problems::default();
        let partners = join(&predicted, &claims, &mut problems)?;
        let unlabelled = claims.iter().filter(|claim| !is_labelled(claim));
        list(&mut problems.warnings, unlabelled.map(|claim| format!("{}: there is no label", claim.place)), "left out");
        let unknown = |row: &Placed<Predicted>| {
            read_label(&row.value.predicted_label).err().map(|cause| format!("{}: {cause}", row.place))
        };
        list(&mut problems.warnings, predicted.iter().filter_map(unknown), "counted as wrong");

        let has_evidence = predicted.iter().any(|row| row.value.predicted_evidence.iter().flatten().next().is_some());
        let two_way = claims.iter().any(|claim| claim.value.1.two_way);
        let (mut rows, mut by_key) = (Vec::with_capacity(claims.len()), HashMap::with_capacity(claims.len()));
        for (position, (claim, partner)) in claims.into_iter().zip(partners).enumerate() {
            let (Some(label), Some(partner)) = (claim.value.1.label, partner) else { continue };
            let Placed { id, value: prediction, .. } = &predicted[partner];
            let mut key = claim.id.or_else(|| id.clone()).unwrap_or_else(|| (position + 1).to_string());
            if by_key.contains_key(&key) {
                key += &format!("#{}", position + 1);
            }
            by_key.insert(key.clone(), rows.len());
            let mut row = Row::new(key, claim.value, label, prediction, two_way);
            row.found = row.found.filter(|_| has_evidence);
            rows.push(row);
        }
        ensure!(!rows.is_empty(), "no id in {} is that of a claim in {}", predictions.display(), gold.display());
        warn_of_oddities(&rows, gold, two_way, &mut problems.warnings);

        let manifest = Manifest::of(predictions)?;
        let (id, predictions, gold) = (fingerprint(&predicted), predictions.to_owned(), gold.to_owned());
        Ok(Self { id, predictions, gold, manifest, rows, has_evidence, problems, by_key })
    }

    pub fn index_of(&self, key: &str) -> Option<usize> {
        self.by_key.get(key).copied()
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

impl Row {
    fn new(key: String, claim: (Query, Gold), label: Label, line: &Predicted, two_way: bool) -> Self {
        let (query, gold) = claim;
        let fold = |label| if two_way && label == Label::NotEnoughInfo { Label::Refutes } else { label };
        let predicted = read_label(&line.predicted_label).ok().map(fold);
        let evidence = line.predicted_evidence.clone().unwrap_or_default();
        let grade = Grade::new(predicted, &evidence, &gold, MAX_EVIDENCE);
        let confidence = line.probs.zip(predicted).map(|(probs, predicted)| {
            Label::ALL.into_iter().filter(|label| fold(*label) == predicted).map(|label| probs.of(label)).sum()
        });
        let pages = |group: &Vec<Place>| group.iter().map(|place| &place.0).collect::<HashSet<_>>().len();
        let words = folded(&query.claim);
        let named = gold.evidence.iter().flatten().chain(&evidence);
        let titles = folded(&named.map(Place::title).collect::<Vec<_>>().join(" "));
        Self {
            titles,
            found: (label != Label::NotEnoughInfo && !gold.evidence.is_empty()).then_some(grade.has_group),
            hops: gold.evidence.iter().map(Vec::len).min().unwrap_or(0),
            pages: gold.evidence.iter().map(pages).min().unwrap_or(0),
            features: Features::of(&words),
            confidence: confidence.or(line.confidence).filter(|confidence| (0.0..=1.001).contains(confidence)),
            glaf: line.glaf.map(|verifier| fold(verifier.label)),
            loren: line.loren.map(|verifier| fold(verifier.label)),
            error: line.error.clone(),
            key,
            query,
            label,
            gold,
            predicted,
            evidence,
            grade,
            words,
        }
    }

    pub fn is_wrong(&self) -> bool {
        !self.grade.right
    }

    /// The label is right, but the evidence lacks a whole gold group.
    pub fn is_incomplete(&self) -> bool {
        self.grade.right && self.found == Some(false)
    }

    pub fn has_failed(&self) -> bool {
        self.is_wrong() || self.is_incomplete()
    }
}

fn read_all<T>(path: &Path, lines: Records, read: impl Fn(&Line) -> Result<(Option<Id>, T)>) -> Result<Vec<Placed<T>>> {
    let placed = |line: Line| {
        read(&line).map(|(id, value)| Placed { place: line.place, id: id.map(|id| id.to_string()), value })
    };
    let rows: Vec<_> = lines.map(|line| line.and_then(placed)).collect::<Result<_>>()?;
    ensure!(!rows.is_empty(), "{} is empty", path.display());
    Ok(rows)
}

/// Another system may use one of our optional fields for something else.
fn if_it_fits<'de, D: Deserializer<'de>, T: DeserializeOwned>(field: D) -> Result<Option<T>, D::Error> {
    Ok(serde_json::from_value(serde_json::Value::deserialize(field)?).ok())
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
