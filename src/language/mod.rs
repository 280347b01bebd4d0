//! From dependency trees to triples, phrases and questions, and from triples to a graph.

mod arguments;
mod brackets;
mod clauses;
pub mod graph;
mod phrases;
mod probes;
pub mod pronouns;
mod sentences;
mod syntax;
mod triples;
mod words;

pub use clauses::{claim_triple, split_predicates};
pub use phrases::phrase_around;
pub use probes::{fill, probes};
pub use sentences::sentences;
pub use triples::triples;
pub use words::{Token, assemble, split_words};

#[cfg(test)]
mod tests;
