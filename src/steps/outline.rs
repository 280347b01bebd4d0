//! Arranges the triple graph as trees, so that every edge gets a row of its own however large the graph is.

use std::collections::HashSet;

use crate::trace::Node;

/// A chain has two edges, and more levels than that do not fit in 80 columns.
const LEVELS: usize = 2;

/// An entity and the edges that leave it. An edge carries its object's branch if that is drawn here.
pub struct Branch<'a> {
    pub entity: usize,
    pub edges: Vec<(&'a Node, Option<Branch<'a>>)>,
}

impl<'a> Branch<'a> {
    /// The edges from top to bottom.
    pub fn in_order(&self) -> Vec<&'a Node> {
        let with_branch = |(edge, branch): &(&'a Node, Option<Self>)| {
            [*edge].into_iter().chain(branch.iter().flat_map(Self::in_order)).collect::<Vec<_>>()
        };
        self.edges.iter().flat_map(with_branch).collect()
    }
}

/// Holds each edge exactly once. Entities that nothing points at come first, so that chains read downwards.
pub fn forest<'a>(edges: &[&'a Node]) -> Vec<Branch<'a>> {
    let objects: HashSet<_> = edges.iter().filter(|edge| edge.object != edge.subject).map(|edge| edge.object).collect();
    let mut roots: Vec<_> = edges.iter().map(|edge| edge.subject).collect();
    roots.sort_by_key(|entity| objects.contains(entity));
    let mut undrawn = roots.iter().copied().collect();
    roots.into_iter().filter_map(|root| grow(root, edges, &mut undrawn, LEVELS)).collect()
}

fn grow<'a>(entity: usize, edges: &[&'a Node], undrawn: &mut HashSet<usize>, levels: usize) -> Option<Branch<'a>> {
    (levels > 0 && undrawn.remove(&entity)).then(|| {
        let leaving = edges.iter().filter(|edge| edge.subject == entity);
        Branch { entity, edges: leaving.map(|edge| (*edge, grow(edge.object, edges, undrawn, levels - 1))).collect() }
    })
}
