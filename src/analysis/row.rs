//! One claim of a run, with all that a filter can ask about it worked out in advance.

use std::collections::HashSet;

use super::{
    claims::{Benchmark, Claim, Gold},
    dataset::{NOT_SUPPORTED, Predicted},
    features::{Features, folded},
    grade::{Grade, MAX_EVIDENCE},
    mark::{Mark, mark},
};
use crate::{
    files::without_entities,
    trace::{Label, Passage, Place, Query},
};

pub struct Row {
    /// The claim's id as text, made unique by its position where ids repeat.
    pub key: String,
    pub query: Query,
    /// The claim is a whole text, and a trace is of one of its sentences.
    pub by_sentence: bool,
    pub deciding_claim: Option<String>,
    pub label: Label,
    pub gold: Gold,
    pub benchmark: Benchmark,
    /// Its data set has two labels, so REFUTES stands for NOT SUPPORTED.
    pub two_way: bool,
    /// `None` where the claim could not be checked, or the system's label is none of the three.
    pub predicted: Option<Label>,
    pub evidence: Vec<Place>,
    /// The evidence of a system that gives its words, and not its places.
    pub quotes: Vec<Passage>,
    /// Where the system gives each page a label of its own.
    pub page_labels: Option<Vec<(String, Label)>>,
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

/// A line of the gold file.
pub(super) struct Labelled {
    pub gold: Gold,
    benchmark: Benchmark,
    query: Query,
    by_sentence: bool,
    words: String,
    features: Features,
}

impl Row {
    pub(super) fn new(key: String, claim: Labelled, label: Label, line: Predicted, two_way: bool) -> Self {
        let Labelled { mut gold, benchmark, query, by_sentence, words, features } = claim;
        let fold = |label| if two_way && label == Label::NotEnoughInfo { Label::Refutes } else { label };
        let label = fold(label);
        (gold.label, gold.two_way) = (Some(label), two_way && label != Label::Supports);
        let predicted = line.label.ok().filter(|_| line.error.is_none()).map(fold);
        let mut evidence = line.evidence;
        for Place(page, _) in evidence.iter_mut().filter(|place| place.0.contains('&')) {
            *page = without_entities(page).into_owned();
        }
        let grade = Grade::new(predicted, &evidence, &gold, MAX_EVIDENCE);
        let confidence = line.probs.zip(predicted).map(|(probs, predicted)| {
            Label::ALL.into_iter().filter(|label| fold(*label) == predicted).map(|label| probs.of(label)).sum()
        });
        let is_sound = |confidence: &f32| (0.0..=1.001).contains(confidence) && line.error.is_none();
        let pages = |group: &Vec<Place>| group.iter().map(|place| &place.0).collect::<HashSet<_>>().len();
        Self {
            titles: titles(gold.evidence.iter().flatten().chain(&evidence)),
            found: grade.needs_evidence().then_some(grade.has_group),
            hops: gold.evidence.iter().map(Vec::len).min().unwrap_or(0),
            pages: gold.evidence.iter().map(pages).min().unwrap_or(0),
            confidence: confidence.or(line.confidence).filter(is_sound),
            glaf: line.glaf.map(fold),
            loren: line.loren.map(fold),
            error: line.error,
            deciding_claim: line.deciding_claim,
            quotes: line.quotes,
            page_labels: line.page_labels,
            key,
            query,
            by_sentence,
            label,
            gold,
            benchmark,
            two_way,
            predicted,
            evidence,
            grade,
            words,
            features,
        }
    }

    /// What its data set calls a label.
    pub fn name_of(&self, label: Label) -> &'static str {
        if self.two_way && label != Label::Supports { NOT_SUPPORTED } else { label.name() }
    }

    pub fn gold_name(&self) -> &'static str {
        self.name_of(self.label)
    }

    pub fn predicted_name(&self) -> &'static str {
        let lack = if self.error.is_some() { "error" } else { "no label" };
        self.predicted.map_or(lack, |label| self.name_of(label))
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

impl Labelled {
    /// HoVer has two labels, even if a sample of it shows only this one.
    pub fn is_supported_in_hover(&self) -> bool {
        matches!(self.benchmark, Benchmark::Hover { .. }) && self.gold.label == Some(Label::Supports)
    }

    pub fn mark(&self, id: Option<&str>) -> Mark {
        mark(id, &self.words, self.gold.label)
    }

    /// A gold file that is only for scoring need not have the claims' words.
    pub fn new(claim: Option<Claim>, gold: Gold, benchmark: Benchmark) -> Self {
        let (query, by_sentence) = claim.map(|claim| (claim.query, claim.by_sentence)).unwrap_or_default();
        let words = folded(&query.claim);
        Self { features: Features::of(&words), gold, benchmark, query, by_sentence, words }
    }
}

fn titles<'a>(places: impl Iterator<Item = &'a Place>) -> String {
    let mut places: Vec<_> = places.collect();
    places.dedup_by_key(|place| &place.0);
    folded(&places.into_iter().map(Place::title).collect::<Vec<_>>().join(" "))
}
