//! What can be selected in a view.

use crate::trace::NodeId;

/// Named as edits name it, so that a selection outlasts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// One of the claims that the first screen offers.
    Offer(usize),
    Page(usize),
    Sentence(usize),
    Clause(usize),
    Node(NodeId),
    Phrase(usize),
    /// An attention matrix from someone else's model.
    Matrix(usize),
}
