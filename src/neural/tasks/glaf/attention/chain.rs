//! A node of GLAF's attention, and the edges that made it.

use crate::trace::Joiner;

/// A node: one triple, or one from each of several sentences. All are indices into the `GraphInput`.
#[derive(Clone, PartialEq)]
pub struct Chain {
    pub triples: Vec<usize>,
    pub sentences: Vec<usize>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Edge {
    pub by: Joiner,
    pub from: usize,
    pub to: usize,
    pub weight: f32,
    pub round: usize,
}

impl Chain {
    pub(super) fn has_the_sentences_of(&self, other: &Self) -> bool {
        self.sentences.len() == other.sentences.len() && self.sentences.iter().all(|at| other.sentences.contains(at))
    }
}
