//! Makes every weight that hopscope ships: examples, the training loop and model cards.

mod chains;
pub mod entailment;
mod job;
mod pairs;
pub mod parser;
pub mod ranker;
pub mod reader;
mod variations;
pub mod verifiers;

pub use job::{DataFile, Job};

use crate::{
    analysis::claims::{Claim, Gold},
    corpus::Corpus,
};

/// Labelled claims, and the corpus that holds their evidence.
pub struct Claims {
    pub labelled: Vec<(Claim, Gold)>,
    pub corpus: Corpus,
    /// Overrides how many of them a model trains on.
    pub limit: Option<usize>,
}

impl Claims {
    fn shuffled(&self, job: &Job) -> Vec<&(Claim, Gold)> {
        let mut claims: Vec<_> = self.labelled.iter().collect();
        job.random(usize::MAX).shuffle(&mut claims);
        claims
    }
}
