//! What the pointer is given: the claim's phrases and the candidate answers, as one pass of the encoder saw them.

use serde::{Deserialize, Serialize};

use crate::{
    neural::tasks::verifier::Vector,
    trace::{Label, PhraseKind},
};

const KINDS: usize = PhraseKind::Quantifier as usize + 1;
pub(super) const PHRASE_FEATURES: usize = KINDS + 5;
pub(super) const CANDIDATE_FEATURES: usize = KINDS + 3;
pub(super) const MATCH_FEATURES: usize = 7;

/// It has one phrase and one candidate at least.
#[derive(Serialize, Deserialize)]
pub struct PointerInput {
    pub(super) phrases: Vec<Words>,
    pub(super) candidates: Vec<Words>,
    /// For each phrase, a row for each candidate.
    pub(super) matches: Vec<[f32; MATCH_FEATURES]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Words {
    pub vector: Vector,
    pub features: Vec<f32>,
}

/// Here and below, a share lies between 0 and 1.
pub struct PhraseFeatures {
    pub kind: PhraseKind,
    pub is_operator: bool,
    /// It takes the fault of a negation that is no phrase.
    pub negated: bool,
    pub follows_negation: bool,
    /// The shares of its words that the evidence has, and that its best candidate has.
    pub in_evidence: f32,
    pub in_one_place: f32,
}

pub struct CandidateFeatures {
    pub kind: PhraseKind,
    pub is_title: bool,
    /// It lies within another candidate.
    pub is_part: bool,
    /// The share of its words that the claim has.
    pub in_claim: f32,
}

pub struct MatchFeatures {
    /// The shares of each one's words that the other has.
    pub phrase_in_candidate: f32,
    pub candidate_in_phrase: f32,
    /// The share of the candidate's words that the claim has outside the phrase. Such words fill another blank.
    pub candidate_elsewhere: f32,
    pub is_same_kind: bool,
    /// Both have a number, or neither has.
    pub are_alike_in_digits: bool,
    /// The shares of the few words before the phrase, and after it, that stand there beside the candidate too.
    pub same_before: f32,
    pub same_after: f32,
}

/// An example to train on.
pub struct TaughtPhrases {
    pub input: PointerInput,
    /// For each phrase.
    pub known: Vec<Known>,
}

pub struct Known {
    /// The verdicts that it may have.
    pub labels: Vec<Label>,
    pub answer: KnownAnswer,
}

pub struct KnownAnswer {
    /// The candidates that may be right.
    pub any_of: Vec<usize>,
    pub may_be_none: bool,
}

impl PointerInput {
    pub fn new(
        phrases: Vec<(Vector, PhraseFeatures)>,
        candidates: Vec<(Vector, CandidateFeatures)>,
        matches: Vec<MatchFeatures>,
    ) -> Self {
        let words = |vector, kind: PhraseKind, others: &[f32]| {
            let kinds = (0..KINDS).map(|other| f32::from(other == kind as usize));
            Words { vector, features: kinds.chain(others.iter().copied()).collect() }
        };
        let phrase = |(vector, phrase): (Vector, PhraseFeatures)| {
            let flags = [phrase.is_operator, phrase.negated, phrase.follows_negation].map(f32::from);
            words(vector, phrase.kind, &[&flags[..], &[phrase.in_evidence, phrase.in_one_place]].concat())
        };
        let candidate = |(vector, candidate): (Vector, CandidateFeatures)| {
            words(vector, candidate.kind, &[candidate.is_title.into(), candidate.is_part.into(), candidate.in_claim])
        };
        let row = |both: MatchFeatures| {
            [
                both.phrase_in_candidate,
                both.candidate_in_phrase,
                both.candidate_elsewhere,
                both.is_same_kind.into(),
                both.are_alike_in_digits.into(),
                both.same_before,
                both.same_after,
            ]
        };
        Self {
            phrases: phrases.into_iter().map(phrase).collect(),
            candidates: candidates.into_iter().map(candidate).collect(),
            matches: matches.into_iter().map(row).collect(),
        }
    }

    /// The indices of the candidates of these kinds.
    pub fn candidates_of(&self, kinds: &[PhraseKind]) -> Vec<usize> {
        let fits = |at: &usize| kinds.iter().any(|kind| self.candidates[*at].features[*kind as usize] > 0.0);
        (0..self.candidates.len()).filter(fits).collect()
    }
}

impl KnownAnswer {
    /// `None` is an abstention.
    pub(super) fn allows(&self, candidate: Option<usize>) -> bool {
        candidate.map_or(self.may_be_none, |candidate| self.any_of.contains(&candidate))
    }
}
