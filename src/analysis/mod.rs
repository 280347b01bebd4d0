//! From a file of predictions to the table in a paper. Nothing here needs a model.

pub mod agreement;
pub mod blame;
pub mod claims;
pub mod compare;
pub mod dataset;
pub mod features;
pub mod figure;
pub mod filter;
pub mod grade;
mod join;
pub mod journal;
pub mod manifest;
mod mark;
mod official;
pub mod prediction;
pub mod report;
mod row;
pub mod run;
pub mod sample;
pub mod score;
pub mod shards;
pub mod slices;
pub mod stats;
pub mod study;
pub mod suite;
pub mod summary;
pub mod traces;
