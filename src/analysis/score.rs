//! The five figures of FEVER's official scorer, and those that suit any set of labels.

use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{
    figure::Figure,
    grade::Grade,
    official,
    row::Row,
    stats::{Share, harmonic_mean},
};
use crate::trace::Label;

/// To be said wherever a score on FEVER is shown.
pub const CAVEAT: &str = "Scores are comparable with published ones only if the run searched FEVER's whole dump.";

/// A figure is `None` where it means nothing for these claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scores {
    pub fever_score: Option<f64>,
    pub label_accuracy: f64,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
    pub claims: usize,
    /// The claims that could not be checked, which count as wrong.
    pub errors: usize,
    /// The mean of the recalls of supported claims and of all the others.
    pub balanced_accuracy: Option<f64>,
    /// Over the labels that the gold has.
    pub macro_f1: Option<f64>,
    /// HoVer's or SciFact's own.
    #[serde(flatten, serialize_with = "by_key")]
    pub official: Vec<Figure>,
}

impl Scores {
    pub fn of(rows: &[&Row]) -> Self {
        let share = |holds: fn(&Grade) -> bool| rows.iter().map(|row| holds(&row.grade)).collect::<Share>().value();
        let verifiable = || rows.iter().filter_map(|row| Some((row.grade.precision?, row.grade.has_group)));
        let found: Share = verifiable().map(|(_, has_group)| has_group).collect();
        let has_evidence = found.total > 0 && rows.iter().any(|row| !row.evidence.is_empty());
        let precision = verifiable().map(|(precision, _)| precision).sum::<f64>() / found.total.max(1) as f64;
        let strict = share(|grade| grade.right && (grade.has_group || !grade.needs_evidence()));
        Self {
            fever_score: has_evidence.then_some(strict),
            label_accuracy: share(|grade| grade.right),
            precision: has_evidence.then_some(precision),
            recall: has_evidence.then_some(found.value()),
            f1: has_evidence.then_some(harmonic_mean(precision, found.value())),
            claims: rows.len(),
            errors: rows.iter().filter(|row| row.error.is_some()).count(),
            balanced_accuracy: balanced_accuracy(rows),
            macro_f1: macro_f1(rows),
            official: official::figures(rows),
        }
    }

    pub fn named(&self) -> Vec<Figure> {
        let general = [
            ("FEVER score", self.fever_score),
            ("label accuracy", Some(self.label_accuracy)),
            ("evidence precision", self.precision),
            ("evidence recall", self.recall),
            ("evidence F1", self.f1),
            ("balanced accuracy", self.balanced_accuracy),
            ("macro-F1", self.macro_f1),
        ];
        general.into_iter().map(|(name, value)| Figure::new(name, value)).chain(self.official.clone()).collect()
    }
}

fn balanced_accuracy(rows: &[&Row]) -> Option<f64> {
    let recall = |is_supported: bool| {
        let class = rows.iter().filter(|row| (row.label == Label::Supports) == is_supported);
        let agrees = |label: Label| (label == Label::Supports) == is_supported;
        let share: Share = class.map(|row| row.predicted.is_some_and(agrees)).collect();
        (share.total > 0).then(|| share.value())
    };
    Some((recall(true)? + recall(false)?) / 2.0)
}

fn macro_f1(rows: &[&Row]) -> Option<f64> {
    let f1 = |label: Label| {
        let recall: Share = rows.iter().filter(|row| row.label == label).map(|row| row.grade.right).collect();
        let predicted = rows.iter().filter(|row| row.predicted == Some(label)).count();
        (recall.total > 0).then(|| 2.0 * recall.count as f64 / (recall.total + predicted) as f64)
    };
    let scores: Vec<_> = Label::ALL.into_iter().filter_map(f1).collect();
    (scores.len() > 1).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
}

/// "HoVer score" is `hover_score`.
fn by_key<S: Serializer>(figures: &[Figure], serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(figures.len()))?;
    for Figure { name, value } in figures {
        map.serialize_entry(&name.to_lowercase().replace(' ', "_"), value)?;
    }
    map.end()
}
