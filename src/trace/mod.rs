//! Plain data: a claim, each stage's result, edits and verdicts. Nothing here runs a model.

pub mod answer;
mod calibration;
mod edit;
mod evidence;
mod foreign;
mod graph;
mod hops;
mod logic;
pub mod messages;
mod opinions;
mod outside;
mod passage;
mod phrases;
mod query;
mod soundness;
pub mod spelling;
mod text;

pub use calibration::*;
pub use edit::*;
pub use evidence::*;
pub use graph::*;
pub use hops::*;
pub use logic::*;
pub use opinions::*;
pub use outside::*;
pub use passage::*;
pub use phrases::*;
pub use query::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use soundness::refuse_newer;
pub use spelling::base_title;
pub use text::*;

pub const TRACE_FORMAT: u32 = 2;
/// As many sentences as FEVER scores.
pub const REPORTED: usize = 5;
pub const BUILT_IN: &str = "built-in";
pub const WIKIPEDIA: &str = "wikipedia";

/// Everything that led to a verdict. A stage is `None` until it has run, or if it was not asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    pub format: u32,
    pub query: Query,
    #[serde(default)]
    pub setup: Setup,
    pub retrieval: Option<Retrieval>,
    pub graph: Option<Graph>,
    #[serde(flatten)]
    pub opinions: Opinions,
    pub verdict: Option<Verdict>,
    #[serde(default)]
    pub milliseconds: Timings,
}

impl Trace {
    pub fn new(query: Query, setup: Setup) -> Self {
        Self {
            format: TRACE_FORMAT,
            query,
            setup,
            retrieval: None,
            graph: None,
            opinions: Opinions::default(),
            verdict: None,
            milliseconds: Timings::default(),
        }
    }

    /// The sentences to report, with those first that the votes came from.
    pub fn evidence(&self) -> Vec<&Sentence> {
        let mut all: Vec<_> = self.retrieval.iter().flat_map(Retrieval::evidence).collect();
        let Some(hops) = self.glaf().into_iter().flat_map(|glaf| &glaf.clauses).find(|hops| hops.is_by_attention())
        else {
            return all.into_iter().map(|(_, sentence)| sentence).collect();
        };
        let share = |at: usize| {
            let readings = hops.readings.iter().zip(&hops.votes).filter(|(reading, _)| reading.sentences.contains(&at));
            readings.map(|(_, vote)| vote.share).sum::<f32>()
        };
        all.sort_by(|(a, _), (b, _)| share(*b).total_cmp(&share(*a)));
        all.into_iter()
            .map(|(_, sentence)| sentence)
            .filter(|sentence| !sentence.is_background())
            .take(REPORTED)
            .collect()
    }
}

/// What computed a trace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Setup {
    pub corpus: String,
    /// The day on which pages were last added to it.
    pub corpus_date: Option<String>,
    /// Changes whenever its pages or the background triples do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corpus_version: Option<String>,
    /// The file of background triples, if one was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<String>,
    /// The verifier's encoder, such as "deberta-v3-base".
    pub encoder: String,
    /// Someone else's model, if one took part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelSetup>,
    /// "built-in", or the folder that the trained weights came from.
    pub checkpoint: String,
    /// A short hash of the trained weights.
    pub weights: String,
    /// "plain", "fever" or a file's name, and its numbers. `None` for verifiers that bring their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calibration: Option<(String, Calibration)>,
    /// The nodes that GLAF was trained to keep in each round, unless those are the usual 10, 5 and 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool_sizes: Option<Vec<usize>>,
    pub device: String,
    pub precision: String,
}

impl Setup {
    /// Both find the same sentences in the same order, so an edit that names one by its number holds for either.
    pub fn numbers_like(&self, other: &Self) -> bool {
        let sources = |setup: &Self| (setup.corpus.clone(), setup.corpus_date.clone(), setup.background.clone());
        sources(self) == sources(other)
            && self.weights == other.weights
            && self.corpus_version == other.corpus_version
            && self.is_outside() == other.is_outside()
    }

    /// The verdict is that of someone else's model, and not GLAF's and LOREN's.
    pub fn is_outside(&self) -> bool {
        self.model.as_ref().is_some_and(|model| !model.reads_for_glaf)
    }
}

/// Whether a corpus is a wiki on the network. Only the user may choose such a one: a file never does.
pub fn is_remote(corpus: &str) -> bool {
    corpus == WIKIPEDIA || is_url(corpus)
}

pub fn is_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_lowercase()))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timings {
    pub retrieval: f32,
    pub graph: f32,
    pub glaf: f32,
    pub loren: f32,
    /// Someone else's, in place of those two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<f32>,
}

impl Timings {
    pub fn named(&self) -> Vec<(&'static str, f32)> {
        let verifiers =
            self.model.map_or(vec![("GLAF", self.glaf), ("LOREN", self.loren)], |time| vec![("model", time)]);
        [vec![("retrieval", self.retrieval), ("parsing", self.graph)], verifiers].concat()
    }

    pub fn total(&self) -> f32 {
        self.named().iter().map(|(_, time)| time).sum()
    }
}
