//! One claim of a run, with all that a filter can ask about it worked out in advance.

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Deserializer, de::DeserializeOwned};

use super::{
    claims::{Claim, Gold, Id, read_label},
    features::{Features, folded},
    score::{Grade, MAX_EVIDENCE},
};
use crate::{
    files::Line,
    trace::{Label, Place, Probs, Query},
};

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
pub(super) struct Predicted {
    id: Option<Id>,
    pub predicted_label: String,
    pub predicted_evidence: Option<Vec<Place>>,
    #[serde(default, deserialize_with = "if_it_fits")]
    probs: Option<Probs>,
    #[serde(default, deserialize_with = "if_it_fits")]
    confidence: Option<f32>,
    #[serde(default, deserialize_with = "if_it_fits")]
    error: Option<String>,
    glaf: Option<Verifier>,
    loren: Option<Verifier>,
    #[serde(skip)]
    titles: String,
}

#[derive(Clone, Copy, Deserialize)]
struct Verifier {
    label: Label,
}

/// A line of the gold file.
pub(super) struct Labelled {
    pub gold: Gold,
    query: Query,
    words: String,
    titles: String,
    features: Features,
}

impl Row {
    /// Takes what it needs out of `line`.
    pub(super) fn new(key: String, claim: Labelled, label: Label, line: &mut Predicted, two_way: bool) -> Self {
        let Labelled { gold, query, words, titles, features } = claim;
        let fold = |label| if two_way && label == Label::NotEnoughInfo { Label::Refutes } else { label };
        let predicted = read_label(&line.predicted_label).ok().map(fold);
        let evidence = line.predicted_evidence.take().unwrap_or_default();
        let grade = Grade::new(predicted, &evidence, &gold, MAX_EVIDENCE);
        let confidence = line.probs.zip(predicted).map(|(probs, predicted)| {
            Label::ALL.into_iter().filter(|label| fold(*label) == predicted).map(|label| probs.of(label)).sum()
        });
        let pages = |group: &Vec<Place>| group.iter().map(|place| &place.0).collect::<HashSet<_>>().len();
        Self {
            titles: titles + &line.titles,
            found: (label != Label::NotEnoughInfo && !gold.evidence.is_empty()).then_some(grade.has_group),
            hops: gold.evidence.iter().map(Vec::len).min().unwrap_or(0),
            pages: gold.evidence.iter().map(pages).min().unwrap_or(0),
            confidence: confidence.or(line.confidence).filter(|confidence| (0.0..=1.001).contains(confidence)),
            glaf: line.glaf.map(|verifier| fold(verifier.label)),
            loren: line.loren.map(|verifier| fold(verifier.label)),
            error: line.error.take(),
            key,
            query,
            label,
            gold,
            predicted,
            evidence,
            grade,
            words,
            features,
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

impl Predicted {
    pub fn read(line: &Line) -> Result<(Option<Id>, Self)> {
        let mut own: Self = line.json()?;
        own.titles = titles(own.predicted_evidence.iter().flatten());
        Ok((own.id.take(), own))
    }
}

impl Labelled {
    pub fn read(line: &Line) -> Result<(Option<Id>, Self)> {
        // A gold file that is only for scoring need not have the claims' words.
        let (gold, query) = (Gold::read(line)?, Claim::read(line).map(|claim| claim.query).unwrap_or_default());
        let (words, titles) = (folded(&query.claim), titles(gold.evidence.iter().flatten()));
        Ok((gold.id.clone(), Self { features: Features::of(&words), gold, query, words, titles }))
    }
}

fn titles<'a>(places: impl Iterator<Item = &'a Place>) -> String {
    let mut places: Vec<_> = places.collect();
    places.dedup_by_key(|place| &place.0);
    folded(&places.into_iter().map(Place::title).collect::<Vec<_>>().join(" "))
}

/// Another system may use one of our optional fields for something else.
fn if_it_fits<'de, D: Deserializer<'de>, T: DeserializeOwned>(field: D) -> Result<Option<T>, D::Error> {
    Ok(serde_json::from_value(serde_json::Value::deserialize(field)?).ok())
}
