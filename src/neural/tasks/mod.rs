//! One model for each job, each on top of a transformer.

pub mod baselines;
pub mod bench;
pub mod glaf;
pub(super) mod heads;
pub mod loren;
pub mod nli;
pub mod parser;
mod projective;
pub mod ranker;
pub mod reader;
pub mod verifier;
pub mod writer;
