//! What GLAF's head is given: one clause's graph, as vectors.

use serde::{Deserialize, Serialize};

use crate::{
    neural::tasks::verifier::{PooledOutput, Vector},
    trace::Layer,
};

/// It has one node at least.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scene {
    pub passes: Vec<Pass>,
    pub nodes: Vec<NodeInput>,
}

/// One pass of the encoder over some evidence and the clause.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pass {
    pub pooled: PooledOutput,
    /// The clause's subject, relation and object, as this pass saw them.
    pub claim: [Vector; 3],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NodeInput {
    /// An index into `Scene::passes`.
    pub pass: usize,
    /// Subject, relation and object, in that pass.
    pub parts: [Vector; 3],
    /// The names of its subject and object, out of context.
    pub names: [Vector; 2],
    pub features: NodeFeatures,
}

/// Each lies between about −1 and 1.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct NodeFeatures {
    pub premise: PremiseFeatures,
    /// The share of the clause's subject that the triple's subject has.
    pub same_subject: f32,
    /// The share of the rest of the clause that the triple's relation and object have.
    pub same_statement: f32,
    /// One over the number of nodes that share its pass.
    pub part_of_pass: f32,
}

/// What is known of a premise before it is read.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct PremiseFeatures {
    /// The ranker's score for its best sentence.
    pub relevance: f32,
    /// How far that lies below the best of all.
    pub lag: f32,
    /// The share of the claim's words that it has, and of its subject's.
    pub has_claim: f32,
    pub has_subject: f32,
    /// A sentence of it has no title, so its "it" may well be the claim's subject.
    pub is_untitled: bool,
    pub is_chain: bool,
    /// It holds several sentences, chained or not.
    pub is_joined: bool,
    /// The graph has a chain.
    pub any_chain: bool,
}

/// What edits ask of the rounds. Nodes are indices into `Scene::nodes`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controls {
    /// In the place of those that the model was trained with.
    pub pool_sizes: Option<Vec<usize>>,
    pub pinned: Vec<usize>,
    pub cuts: Vec<(usize, usize)>,
    pub flat: Vec<Layer>,
}

impl PremiseFeatures {
    pub(in crate::neural) const COUNT: i64 = 9;

    pub(in crate::neural) fn values(self) -> impl Iterator<Item = f32> {
        // Weights of format 1 have a column, the second of these, that is never set.
        let flags = [self.is_untitled, false, self.is_chain, self.is_joined, self.any_chain].map(f32::from);
        [self.relevance, self.lag, self.has_claim, self.has_subject].into_iter().chain(flags)
    }
}

impl NodeFeatures {
    pub(super) const COUNT: i64 = PremiseFeatures::COUNT + 3;

    pub(super) fn values(self) -> impl Iterator<Item = f32> {
        self.premise.values().chain([self.same_subject, self.same_statement, self.part_of_pass])
    }
}
