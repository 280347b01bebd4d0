//! Which reruns tell what each part of a trace is worth.

use super::{Moment, Phase};
use crate::trace::{Layer, Node, Removal, Trace};

impl Trace {
    pub fn sentence_removals(&self) -> Vec<Removal> {
        let sentences = self.retrieval.iter().flat_map(|retrieval| retrieval.read());
        sentences.map(|(index, _)| Removal::Sentence(index)).chain([Removal::AllEvidence]).collect()
    }

    pub fn answer_removals(&self) -> Vec<Removal> {
        let phrases = self.loren().into_iter().flat_map(|loren| &loren.phrases).enumerate();
        phrases.filter(|(_, phrase)| phrase.answer.is_some()).map(|(index, _)| Removal::Answer(index)).collect()
    }

    /// All that any view shows.
    pub fn removals(&self) -> Vec<Removal> {
        let nodes = || self.graph.iter().flat_map(|graph| &graph.nodes);
        let layers = Layer::ALL.map(Removal::Layer).into_iter().filter(|_| self.glaf().is_some());
        let edges = Moment::all(self)
            .into_iter()
            .filter(|moment| moment.step.phase == Phase::Chain)
            .flat_map(Moment::edge_removals);
        let of_steps = layers.chain(edges).chain(nodes().filter_map(Node::removal));
        distinct(self.sentence_removals().into_iter().chain(of_steps).chain(self.answer_removals()))
    }
}

impl Moment<'_> {
    /// One for each edge of the chains in play.
    pub fn edge_removals(self) -> Vec<Removal> {
        let joins = self.in_play().into_iter().flat_map(|node| &node.joins);
        joins.map(|join| Removal::Edge(join.from, join.to)).collect()
    }
}

impl Node {
    /// Its triple, or the edge by which a chain grew last.
    pub fn removal(&self) -> Option<Removal> {
        let edge = self.joins.last().map(|join| Removal::Edge(join.from, join.to));
        self.id.triple().map(Removal::Triple).or(edge)
    }
}

/// Each once, in their order.
pub fn distinct(removals: impl IntoIterator<Item = Removal>) -> Vec<Removal> {
    let mut distinct = Vec::new();
    for removal in removals {
        if !distinct.contains(&removal) {
            distinct.push(removal);
        }
    }
    distinct
}
