//! GLAF's reasoning over the graph, round by round.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Probs;

/// The nodes that pooling keeps in each round, unless an edit says otherwise.
pub const POOL_SIZES: [usize; 3] = [10, 5, 3];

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
    /// Indices into `Retrieval::sentences`. GLAF reads two together only along a chain.
    pub sentences: Vec<usize>,
    /// The evidence exactly as the encoder got it.
    pub premise: String,
    /// The pretrained encoder's own verdict on it, which the heads take as an input.
    pub probs: Probs,
}

/// Fission, then aggregation, then pooling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Round {
    /// The nodes still in play, as indices into `Graph::nodes`. The other fields follow this order.
    pub nodes: Vec<usize>,
    /// Row i is how node i's object attends to each node's subject.
    pub fission: Attention,
    /// Row i is how node i attends to each node.
    pub aggregation: Attention,
    pub pooling: Vec<Pooled>,
}

/// Each row of `weights` is the softmax of `scale` times that row of `cosines`. A cut edge has weight 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attention {
    pub cosines: Vec<Vec<f32>>,
    pub scale: f32,
    pub weights: Vec<Vec<f32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pooled {
    /// The node's cosine with the claim, by which pooling ranks it.
    pub cosine: f32,
    /// The softmax of the round's scaled cosines.
    pub share: f32,
    /// How far its cosine lies above (+) the best dropped node's, or below (−) the worst kept one's.
    /// `None` where the round drops nothing.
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
}
