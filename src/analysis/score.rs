//! The five figures of FEVER's official scorer.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::claims::{Gold, Id};
use crate::{
    files::{Line, Lines},
    trace::{Label, Place},
};

pub const MAX_EVIDENCE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scores {
    pub fever_score: f64,
    pub label_accuracy: f64,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub claims: usize,
}

/// What any system's prediction line holds.
#[derive(Clone, Debug, Deserialize)]
pub struct Predicted {
    pub id: Option<Id>,
    pub predicted_label: String,
    #[serde(default)]
    pub predicted_evidence: Vec<Place>,
}

/// Predictions beside their gold answers, and what the user should know about how they were joined.
pub struct Joined {
    pub pairs: Vec<(Predicted, Gold)>,
    pub warnings: Vec<String>,
}

/// Only the first `max_evidence` sentences of each prediction count.
pub fn score(pairs: &[(Predicted, Gold)], max_evidence: usize) -> Scores {
    let (mut strict, mut right, mut verifiable, mut precision, mut recall) = (0, 0, 0, 0.0, 0.0);
    for (predicted, gold) in pairs {
        let evidence = &predicted.predicted_evidence[..max_evidence.min(predicted.predicted_evidence.len())];
        let is_right = gold.label.is_some() && predicted.predicted_label.parse().ok() == gold.label;
        let is_verifiable = gold.label != Some(Label::NotEnoughInfo);
        let has_group = gold.evidence.iter().any(|group| group.iter().all(|place| evidence.contains(place)));
        right += usize::from(is_right);
        strict += usize::from(is_right && (has_group || !is_verifiable));
        if is_verifiable {
            let hits = evidence.iter().filter(|place| gold.evidence.iter().any(|group| group.contains(place))).count();
            verifiable += 1;
            precision += if evidence.is_empty() { 1.0 } else { hits as f64 / evidence.len() as f64 };
            recall += f64::from(has_group || gold.evidence.is_empty());
        }
    }
    let (precision, recall) =
        if verifiable == 0 { (1.0, 0.0) } else { (precision / verifiable as f64, recall / verifiable as f64) };
    let f1 = if precision + recall == 0.0 { 0.0 } else { 2.0 * precision * recall / (precision + recall) };
    let share = |count: usize| count as f64 / pairs.len().max(1) as f64;
    Scores { fever_score: share(strict), label_accuracy: share(right), precision, recall, f1, claims: pairs.len() }
}

/// Joins by id, or by position where the gold ids cannot tell the rows apart.
pub fn join(predictions: &Path, gold: &Path) -> Result<Joined> {
    let predicted = read_all(predictions, Line::json::<Predicted>)?;
    let answers = read_all(gold, Gold::read)?;
    if let Some((place, _)) = answers.iter().find(|(_, answer)| answer.label.is_none()) {
        bail!("{place}: this claim has no label, so it cannot be scored");
    }
    let mut warnings = Vec::new();
    let unknown = predicted
        .iter()
        .filter_map(|(place, row)| Some(format!("{place}: {}", row.predicted_label.parse::<Label>().err()?)));
    warn(&mut warnings, unknown, "counted as wrong");

    let pairs = match by_id(&answers, |answer| &answer.id) {
        Ok(known) if predicted.iter().any(|(_, row)| row.id.is_some()) => {
            let rows = by_id(&predicted, |row| &row.id)?;
            let extra = predicted.iter().filter(|(_, row)| !known.contains_key(&key(&row.id)));
            warn(
                &mut warnings,
                extra.map(|(place, row)| format!("{place}: no gold claim has the id {}", key(&row.id))),
                "left out",
            );
            let missing: Vec<_> = answers.iter().filter(|(_, answer)| !rows.contains_key(&key(&answer.id))).collect();
            if let Some((place, answer)) = missing.first() {
                bail!(
                    "{place}: the claim {} has no prediction ({} of {} have none)",
                    key(&answer.id),
                    missing.len(),
                    answers.len()
                );
            }
            answers.iter().map(|(_, answer)| (rows[&key(&answer.id)].1.clone(), answer.clone())).collect()
        }
        _ => {
            let counts = format!("there are {} predictions for {} claims", predicted.len(), answers.len());
            ensure!(predicted.len() == answers.len(), "{counts}, and the ids cannot tell the rows apart");
            warnings.push("the ids cannot tell the rows apart, so they are joined by position".to_owned());
            predicted.into_iter().zip(answers).map(|((_, row), (_, answer))| (row, answer)).collect::<Vec<_>>()
        }
    };
    if pairs.len() > 1 && pairs.iter().all(|(_, answer)| answer.label == pairs[0].1.label) {
        warnings.push(format!("every label in {} is the same: is it a blind test file?", gold.display()));
    }
    let misspelt = pairs.iter().flat_map(|(row, answer)| {
        let only_looks_alike =
            |place: &&Place| answer.has(place) && !answer.evidence.iter().any(|group| group.contains(place));
        row.predicted_evidence
            .iter()
            .filter(only_looks_alike)
            .map(|place| format!("{} has another Unicode form than the gold page", place.0))
    });
    warn(&mut warnings, misspelt, "missed, as in the official scorer");
    Ok(Joined { pairs, warnings })
}

/// Each row with its place in the file.
fn read_all<T>(path: &Path, read: impl Fn(&Line) -> Result<T>) -> Result<Vec<(String, T)>> {
    let rows: Vec<_> = Lines::open(path)?
        .map(|line| line.and_then(|line| Ok((line.place.clone(), read(&line)?))))
        .collect::<Result<_>>()?;
    ensure!(!rows.is_empty(), "{} is empty", path.display());
    Ok(rows)
}

fn by_id<T>(rows: &[(String, T)], id: impl Fn(&T) -> &Option<Id>) -> Result<HashMap<String, &(String, T)>> {
    let mut found = HashMap::new();
    for row @ (place, value) in rows {
        let id = id(value).as_ref().with_context(|| format!("{place}: this line has no id"))?;
        if let Some((first, _)) = found.insert(id.to_string(), row) {
            bail!("{place}: the id {id} is already used at {first}");
        }
    }
    Ok(found)
}

/// 7 and "7" are one id, since other tools turn one into the other.
fn key(id: &Option<Id>) -> String {
    id.as_ref().map(Id::to_string).unwrap_or_default()
}

fn warn(warnings: &mut Vec<String>, mut cases: impl Iterator<Item = String>, outcome: &str) {
    if let Some(first) = cases.next() {
        warnings.push(format!("{first} ({} in all, {outcome})", 1 + cases.count()));
    }
}
