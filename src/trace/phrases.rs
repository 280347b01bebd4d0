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
    /// The texts that the phrases were judged on, each with its share.
    pub readings: Vec<(Reading, f32)>,
    /// Only latent decoding and the paper's form have rounds.
    pub rounds: Vec<Decoding>,
    /// The soft-logic conjunction of the phrases.
    pub logic: Probs,
    /// That same conjunction. Where there are rounds, it is the claim's verdict in the last.
    pub probs: Probs,
    /// The claim with each refuted phrase replaced by the reader's answer, if that changes it and the evidence then supports it.
    pub corrected: Option<String>,
}

impl Loren {
    /// The verdict is the phrases' soft logic, and nothing else.
    pub fn of_phrases(phrases: Vec<Phrase>, readings: Vec<(Reading, f32)>) -> Self {
        let logic = match phrases.is_empty() {
            true => Probs::certain(Label::NotEnoughInfo),
            false => Probs::conjunction(phrases.iter().map(|phrase| phrase.probs)),
        };
        Self { phrases, readings, rounds: Vec::new(), logic, probs: logic, corrected: None }
    }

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
    /// Empty unless a reader was asked it.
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
    /// Where it abstains: the answer that it found likeliest, too unlikely to give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guess: Option<Answer>,
    /// The claim with the answer in the phrase's place.
    pub premise: String,
    /// The verdict if that answer, or the guess, is the right one. `None` with neither, or with no evidence.
    pub premise_probs: Option<Probs>,
    /// This phrase's share of the culprit attention. It is 0 where there are no rounds.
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

impl Phrase {
    /// The verdict on an answer that is there with this `confidence`. With none, there is not enough information.
    pub fn verdict(confidence: f32, if_right: Probs) -> Probs {
        Probs::mixture([(confidence, if_right), (1.0 - confidence, Probs::certain(Label::NotEnoughInfo))])
    }
}

impl Answer {
    pub fn edited(text: String) -> Self {
        Self { text, confidence: 1.0, source: AnswerSource::Edit }
    }
}

impl Probe {
    /// A lone "not" or "only". No span of the evidence could take its place.
    pub fn is_operator(&self) -> bool {
        matches!(self.kind, PhraseKind::Negation | PhraseKind::Quantifier) && !self.text.trim().contains(' ')
    }
}
