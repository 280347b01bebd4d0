//! What the user asks: the pipeline's whole input.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Edit, Layer, Place, Span, TripleId,
    passage::{MAX_CLAIM_CHARS, Passage},
};

pub const MAX_GIVEN_SENTENCES: usize = 1_000;
pub const MAX_GIVEN_CHARS: usize = 1_000_000;
pub const MAX_GIVEN_PHRASES: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Query {
    pub claim: String,
    #[serde(default)]
    pub evidence: Evidence,
    /// Replaces the phrase extractor.
    pub phrases: Option<Vec<Span>>,
    #[serde(default)]
    pub verifiers: Verifiers,
    #[serde(default)]
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// Searched for in the corpus.
    #[default]
    Retrieved,
    /// The user's own sentences. An empty list means no evidence.
    Given(Vec<Passage>),
    /// A data set's gold sentences, looked up in the corpus. Used only on request.
    Gold(Vec<Place>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Verifiers {
    #[default]
    Both,
    Glaf,
    Loren,
}

/// Something to leave out of a rerun, or a step to undo in it, to see what it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Removal {
    Sentence(usize),
    Triple(TripleId),
    AllEvidence,
    /// Its weights are flat.
    Layer(Layer),
    Edge(TripleId, TripleId),
    /// The reader abstains on this phrase.
    Answer(usize),
}

impl Query {
    pub fn new(claim: impl Into<String>) -> Self {
        Self { claim: claim.into(), ..Self::default() }
    }

    pub fn without(&self, removal: Removal) -> Query {
        let mut query = self.clone();
        match removal {
            Removal::Sentence(sentence) => query.edits.push(Edit::DropSentence(sentence)),
            Removal::Triple(triple) => query.edits.push(Edit::DropTriple(triple)),
            Removal::Layer(layer) => query.edits.push(Edit::Flatten(layer)),
            Removal::Edge(from, to) => query.edits.push(Edit::Cut(from.into(), to.into())),
            Removal::Answer(phrase) => query.edits.push(Edit::Answer(phrase, None)),
            Removal::AllEvidence => query = Query { evidence: Evidence::Given(Vec::new()), edits: Vec::new(), ..query },
        }
        query
    }

    /// Refuses what is empty or past a limit, before any model runs.
    pub fn validate(&self) -> Result<()> {
        let length = self.claim.chars().count();
        ensure!(!self.claim.trim().is_empty(), "the claim is empty: give a sentence to check");
        ensure!(length <= MAX_CLAIM_CHARS, "the claim has {length} characters, and the limit is {MAX_CLAIM_CHARS}");
        if let Evidence::Given(passages) = &self.evidence {
            let count = passages.len();
            ensure!(
                count <= MAX_GIVEN_SENTENCES,
                "{count} sentences are given, and the limit is {MAX_GIVEN_SENTENCES}"
            );
            let size: usize = passages.iter().map(|p| p.title.chars().count() + p.text.chars().count()).sum();
            ensure!(size <= MAX_GIVEN_CHARS, "the evidence has {size} characters, and the limit is {MAX_GIVEN_CHARS}");
        }
        let phrases = self.phrases.as_deref().unwrap_or_default();
        let count = phrases.len();
        ensure!(count <= MAX_GIVEN_PHRASES, "{count} phrases are given, and the limit is {MAX_GIVEN_PHRASES}");
        for Span { start, end } in phrases {
            ensure!(
                start < end && *end <= length,
                "phrase [{start}, {end}] is not within the claim's {length} characters"
            );
        }
        Ok(())
    }
}

impl Verifiers {
    pub fn includes(self, one: Self) -> bool {
        self == Self::Both || self == one
    }
}

impl Removal {
    /// For a table's row.
    pub fn name(self) -> String {
        match self {
            Self::Sentence(index) => format!("sentence {}", index + 1),
            Self::Triple(id) => format!("triple {id}"),
            Self::AllEvidence => "all evidence".to_owned(),
            Self::Layer(layer) => layer.name().to_owned(),
            Self::Edge(from, to) => format!("edge {from} to {to}"),
            Self::Answer(phrase) => format!("answer {}", phrase + 1),
        }
    }
}

impl Evidence {
    /// The evidence mode, which every screen and report states.
    pub fn mode(&self) -> &'static str {
        match self {
            Self::Retrieved => "retrieved evidence",
            Self::Given(passages) if passages.is_empty() => "no evidence",
            Self::Given(_) => "given evidence",
            Self::Gold(_) => "GOLD evidence",
        }
    }
}
