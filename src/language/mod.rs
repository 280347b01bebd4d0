//! From dependency trees to triples, phrases and questions, and from triples to a graph.

mod arguments;
mod brackets;
mod chatter;
mod clauses;
pub mod doubt;
pub mod fragments;
pub mod graph;
mod notation;
mod phrases;
mod probes;
pub mod pronouns;
mod sentences;
mod syntax;
mod titles;
mod triples;
mod words;

pub use chatter::{claimed, opens_references};
pub use clauses::{claim_triple, split_predicates};
pub use notation::{lowered, plain_notation, raised, without_citations};
pub use phrases::{candidate_answers, phrase_around};
pub use probes::{fill, probes};
pub use sentences::{inline_markers, is_closed, sentences};
pub use triples::triples;
pub use words::{Token, assemble, is_negation, split_words};

#[cfg(test)]
mod tests;
