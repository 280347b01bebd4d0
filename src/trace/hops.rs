//! GLAF's reasoning over the graph, round by round.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Label, Probs};

/// The nodes that pooling keeps in each round, unless an edit says otherwise.
pub const POOL_SIZES: [usize; 3] = [10, 5, 3];

/// An edge makes a chain if a sentence gets this much of a node's attention, and more than flat attention would give it.
/// A node may have to share its attention among three sentences that it needs, and some that it does not.
pub const STRONG_EDGE: f32 = 0.15;
/// What a reading that is wholly silent still counts for, beside one that is wholly decisive.
const SILENT_WEIGHT: f32 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Glaf {
    /// One for each of `Graph::clauses`.
    pub clauses: Vec<Hops>,
    /// The soft-logic conjunction of the clauses.
    pub probs: Probs,
}

/// With no nodes there are no readings, rounds or votes, and the verdict is NOT ENOUGH INFO.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hops {
    pub readings: Vec<Reading>,
    pub rounds: Vec<Round>,
    pub votes: Vec<Vote>,
    /// The votes, mixed by their shares.
    pub probs: Probs,
}

/// One pass of the encoder over some evidence and the claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    /// Indices into `Retrieval::sentences`. GLAF reads several together only along a chain.
    pub sentences: Vec<usize>,
    /// The evidence exactly as the encoder got it.
    pub premise: String,
    /// The encoder's verdict on it.
    pub probs: Probs,
}

/// Fission, then aggregation, then pooling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Round {
    /// The nodes that pooling chooses from, as indices into `Graph::nodes`. `pooling` follows this order.
    pub nodes: Vec<usize>,
    /// Each row is how a node's object attends to the others' subjects.
    pub fission: Attention,
    /// Each row is how a node attends to the others.
    pub aggregation: Attention,
    pub pooling: Vec<Pooled>,
}

/// Each row of `weights` is the softmax of `scale` times that row of scores. A cut edge has weight 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attention {
    /// From about −1 to 1. They are cosines in the paper's form and with chains by rule.
    #[serde(rename = "cosines")]
    pub scores: Vec<Vec<f32>>,
    pub scale: f32,
    pub weights: Vec<Vec<f32>>,
    /// Set where a strong edge makes a chain. Otherwise both the rows and the columns are the round's nodes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub axes: Option<Axes>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Axes {
    /// Indices into `Graph::nodes`: the nodes that may grow, and the triples that they may grow by.
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
    /// Each row's weight on no triple at all, whose score is 0.
    pub none: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pooled {
    /// How well the node fits the claim, from −1 to 1. It is a cosine in the paper's form and with chains by rule.
    #[serde(rename = "cosine")]
    pub score: f32,
    /// The softmax of the round's scaled scores. It is 0 where a better node has the same sentences.
    pub share: f32,
    /// How far its score lies above (+) the best dropped node's, or below (−) the worst kept one's.
    /// `None` where the round drops nothing, or a better node has the same sentences.
    pub margin: Option<f32>,
    pub kept: bool,
    pub pinned: bool,
}

/// What a node that outlasted pooling says of the claim.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Vote {
    /// An index into `Graph::nodes`.
    pub node: usize,
    pub share: f32,
    pub probs: Probs,
    /// Set where the vote is a plain reading: its share in the last pooling, which `Vote::weight` turns into `share`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pooled: Option<f32>,
}

impl Attention {
    /// Its rows and its columns, given the nodes of its round.
    pub fn axes_among<'a>(&'a self, nodes: &'a [usize]) -> (&'a [usize], &'a [usize]) {
        self.axes.as_ref().map_or((nodes, nodes), |axes| (&axes.rows, &axes.columns))
    }

    /// A weight beside the one that flat attention would give.
    pub fn ratio_to_uniform(&self, row: usize, weight: f32) -> f32 {
        weight * (self.weights[row].len() + usize::from(self.axes.is_some())) as f32
    }
}

impl Reading {
    /// "sentences 2 + 5"
    pub fn name(&self) -> String {
        let numbers: Vec<_> = self.sentences.iter().map(|sentence| (sentence + 1).to_string()).collect();
        format!("sentence{} {}", if numbers.len() > 1 { "s" } else { "" }, numbers.join(" + "))
    }
}

impl Vote {
    /// What a reading counts for. One that is silent on the claim must not dilute one that settles it.
    pub fn weight(pooled: f32, probs: Probs) -> f32 {
        pooled * (1.0 - probs.nei + SILENT_WEIGHT)
    }

    /// Each reading's share of the vote, and their verdict. Each comes with its share in the last pooling.
    pub fn mixed(readings: &[(f32, Probs)]) -> (Vec<f32>, Probs) {
        let weights = readings.iter().map(|&(pooled, probs)| Self::weight(pooled, probs));
        let total: f32 = weights.clone().sum();
        let shares: Vec<_> = weights.map(|weight| weight / total).collect();
        let verdict = Probs::mixture(shares.iter().zip(readings).map(|(share, (_, probs))| (*share, *probs)));
        (shares, if readings.is_empty() { Probs::certain(Label::NotEnoughInfo) } else { verdict })
    }
}

impl Hops {
    /// Mixes plain readings. Each comes with its node, and that node's share in the last pooling.
    pub fn of_readings(rounds: Vec<Round>, read: Vec<(usize, f32, Reading)>) -> Self {
        let (shares, probs) =
            Vote::mixed(&read.iter().map(|(_, pooled, reading)| (*pooled, reading.probs)).collect::<Vec<_>>());
        let vote = |(&(node, pooled, Reading { probs, .. }), share)| Vote { node, share, probs, pooled: Some(pooled) };
        let votes = read.iter().zip(shares).map(vote).collect();
        Self { readings: read.into_iter().map(|(.., reading)| reading).collect(), rounds, votes, probs }
    }

    /// Attention chose what was read, and each vote is the reading of that number.
    pub fn is_by_attention(&self) -> bool {
        self.votes.first().is_some_and(|vote| vote.pooled.is_some())
    }
}
