//! What `hopscope blame` found for each failure, and the funnel over a run. These are suggestions, never tags.

use serde::{Deserialize, Serialize};

use super::stats::Share;

/// In the order of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Page,
    Sentence,
    Triple,
    Pooling,
    Reader,
    Verifier,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub claim: String,
    /// The first stage that lost the answer. `None` where the failure could not be repeated.
    pub stage: Option<Stage>,
    pub why: String,
    /// The reruns, in the order in which they were tried.
    pub trials: Vec<Trial>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub with: Repair,
    /// Whether the headline label was then right.
    pub right: bool,
}

/// What a rerun was given, so that one stage could not fail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repair {
    GoldPages,
    GoldSentences,
    WholeSentences,
    PinnedNodes,
    CorrectedAnswers,
}

/// One stage of the funnel.
pub struct FunnelRow {
    pub stage: Stage,
    /// The failures that got this far with their answer.
    pub reached: usize,
    /// Those lost here, among all that were blamed.
    pub lost: Share,
    /// The wrong labels lost here that some rerun put right.
    pub repaired: Share,
}

impl Stage {
    pub const ALL: [Self; 6] = [Self::Page, Self::Sentence, Self::Triple, Self::Pooling, Self::Reader, Self::Verifier];

    pub fn name(self) -> &'static str {
        ["page", "sentence", "triple", "pooling", "reader", "verifier"][self as usize]
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Page => "Retrieval did not find the gold pages.",
            Self::Sentence => "The pages were found, but the verifiers did not read the gold sentences.",
            Self::Triple => "The sentences were read, but the words that settle the claim are in no triple.",
            Self::Pooling => "The triples were there, but pooling dropped them.",
            Self::Reader => "The encoder reads the evidence rightly, but the reader's answers misled LOREN.",
            Self::Verifier => "Nothing was lost on the way, and the verdict was still wrong.",
        }
    }
}

impl Repair {
    pub fn name(self) -> &'static str {
        ["gold pages", "gold sentences", "whole sentences", "pinned nodes", "corrected answers"][self as usize]
    }
}
