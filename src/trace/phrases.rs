//! LOREN's verdict on each phrase of the claim.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Label, Probs, Reading, Span};

/// What stands in a cloze for its phrase.
pub const BLANK: &str = "____";

/// With no evidence there are no readings or rounds, and every verdict is NOT ENOUGH INFO.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Loren {
    pub phrases: Vec<Phrase>,
    /// The readings of the whole claim, each with its share in their pooled vector.
    pub readings: Vec<(Reading, f32)>,
    pub rounds: Vec<Decoding>,
    /// The soft-logic conjunction of the phrases.
    pub logic: Probs,
    /// The claim's verdict in the last round.
    pub probs: Probs,
    /// The claim with each refuted phrase replaced by the reader's answer, if that changes it.
    pub corrected: Option<String>,
}

impl Loren {
    /// The refuted phrases.
    pub fn culprits(&self) -> impl Iterator<Item = &Phrase> {
        self.phrases.iter().filter(|phrase| phrase.probs.label() == Label::Refutes)
    }
}

/// A phrase of the claim, and the two ways to ask for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Probe {
    pub text: String,
    pub span: Span,
    pub kind: PhraseKind,
    /// A negation that no phrase holds governs this one, so its fault falls here.
    pub negated: bool,
    pub cloze: String,
    pub question: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PhraseKind {
    Entity,
    Noun,
    Number,
    Verb,
    Modifier,
    Negation,
    Quantifier,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Phrase {
    pub probe: Probe,
    /// `None` where the reader abstains.
    pub answer: Option<Answer>,
    /// The claim with the answer in the phrase's place.
    pub premise: String,
    /// The pretrained encoder's verdict on the claim, given that premise alone. `None` with no evidence.
    pub premise_probs: Option<Probs>,
    /// This phrase's share of the culprit attention.
    pub attention: f32,
    pub probs: Probs,
    /// An edit set `probs`.
    pub forced: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    pub text: String,
    /// The reader's probability that the evidence has an answer, or a generative reader's for these words.
    pub confidence: f32,
    pub source: AnswerSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AnswerSource {
    /// These characters of the text of `Retrieval::sentences[sentence]`.
    Text {
        sentence: usize,
        span: Span,
    },
    /// That sentence's title.
    Title {
        sentence: usize,
    },
    /// A generative reader wrote it, so the evidence may not have these words.
    Generated,
    Edit,
}

/// One round of decoding: the phrases given the last verdict on the claim, then the claim given the phrases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decoding {
    pub phrases: Vec<Probs>,
    pub claim: Probs,
}

impl Probe {
    /// A lone "not" or "only". No span of the evidence could take its place, so the reader is not asked.
    pub fn is_operator(&self) -> bool {
        matches!(self.kind, PhraseKind::Negation | PhraseKind::Quantifier) && !self.text.trim().contains(' ')
    }
}
