//! Claim files, prediction files and their scores. Nothing here needs a model.

pub mod claims;
pub mod prediction;
pub mod score;
