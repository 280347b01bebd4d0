//! Plain data: a claim, each stage's result, edits and verdicts. Nothing here runs a model.

pub mod answer;
mod edit;
mod evidence;
mod graph;
mod hops;
mod logic;
pub mod messages;
mod moments;
mod outline;
mod phrases;
mod query;
mod soundness;
pub mod spelling;
mod text;

pub use edit::*;
pub use evidence::*;
pub use graph::*;
pub use hops::*;
pub use logic::*;
pub use moments::*;
pub use outline::*;
pub use phrases::*;
pub use query::*;
pub use soundness::refuse_newer;
pub use spelling::base_title;
pub use text::*;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const TRACE_FORMAT: u32 = 1;
pub const BUILT_IN: &str = "built-in";
pub const WIKIPEDIA: &str = "wikipedia";

/// Everything that led to a verdict. A stage is `None` until it has run, or if it was not asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    pub format: u32,
    pub query: Query,
    pub setup: Setup,
    pub retrieval: Option<Retrieval>,
    pub graph: Option<Graph>,
    pub glaf: Option<Glaf>,
    pub loren: Option<Loren>,
    pub verdict: Option<Verdict>,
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
            glaf: None,
            loren: None,
            verdict: None,
            milliseconds: Timings::default(),
        }
    }

    /// GLAF's verdict and LOREN's, of those that have run.
    pub fn opinions(&self) -> [Option<Probs>; 2] {
        [self.glaf.as_ref().map(|glaf| glaf.probs), self.loren.as_ref().map(|loren| loren.probs)]
    }

    /// What the verdict is a mix of: each verifier's name, weight and opinion.
    pub fn mix(&self) -> impl Iterator<Item = (&'static str, f32, Probs)> {
        let weights =
            self.verdict.into_iter().flat_map(|own| [("GLAF", own.glaf_weight), ("LOREN", 1.0 - own.glaf_weight)]);
        weights.zip(self.opinions()).filter_map(|((name, weight), probs)| Some((name, weight, probs?)))
    }
}

/// What computed a trace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// "built-in", or the folder that the trained weights came from.
    pub checkpoint: String,
    /// A short hash of the trained weights.
    pub weights: String,
    /// The nodes that GLAF was trained to keep in each round, unless those are the usual 10, 5 and 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool_sizes: Option<Vec<usize>>,
    pub device: String,
    pub precision: String,
}

impl Setup {
    /// Both find the same sentences in the same order, so an edit that names one by its number holds for either.
    pub fn numbers_like(&self, other: &Self) -> bool {
        let sources = |own: &Self| (own.corpus.clone(), own.corpus_date.clone(), own.background.clone());
        sources(self) == sources(other) && self.weights == other.weights && self.corpus_version == other.corpus_version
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
}

impl Timings {
    pub fn named(&self) -> [(&'static str, f32); 4] {
        [("retrieval", self.retrieval), ("parsing", self.graph), ("GLAF", self.glaf), ("LOREN", self.loren)]
    }

    pub fn total(&self) -> f32 {
        self.named().iter().map(|(_, time)| time).sum()
    }
}

/// The headline verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub probs: Probs,
    /// GLAF's weight in the mix; LOREN has the rest. It is 1 or 0 when one verifier ran alone.
    pub glaf_weight: f32,
}

impl Verdict {
    /// Mixes the verifiers that ran.
    pub fn mix(glaf: Option<Probs>, loren: Option<Probs>, glaf_weight: f32) -> Option<Self> {
        match (glaf, loren) {
            (Some(glaf), Some(loren)) => {
                Some(Self { probs: Probs::mixture([(glaf_weight, glaf), (1.0 - glaf_weight, loren)]), glaf_weight })
            }
            (Some(probs), None) => Some(Self { probs, glaf_weight: 1.0 }),
            (None, Some(probs)) => Some(Self { probs, glaf_weight: 0.0 }),
            (None, None) => None,
        }
    }
}
