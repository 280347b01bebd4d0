//! Makes every weight that hopscope ships: recipes, examples, the training loop and model cards.

mod attention;
mod cache;
mod calibration;
mod combined;
mod entailment;
mod fit;
pub mod grid;
mod heads;
mod job;
mod made;
mod mixture;
mod others;
mod pairs;
mod parser;
mod pointer;
mod ranker;
mod reader;
mod recipe;
mod renamed;
mod scores;
mod variations;
mod verifiers;
mod workshop;
mod writer;

use std::fs;

use anyhow::Result;
pub use job::Job;
pub use recipe::{Model, Recipe};
pub use workshop::{Known, Progress, Workshop};

use crate::neural::{Form, train_with_threads};

impl Job<'_> {
    /// Leaves the weights and their cards in `out`.
    pub fn run(&self) -> Result<()> {
        // A head is too small to gain from a second core.
        train_with_threads(if self.recipe.is_head() { 1 } else { self.shop.threads });
        match (self.recipe.model(), self.recipe.form) {
            (Model::Parser, _) => parser::train(self),
            (Model::Ranker, _) => ranker::train(self),
            (Model::Reader, Form::Default | Form::Original) => reader::train(self),
            (Model::Reader, Form::Paper) => writer::train(self),
            (Model::Entailment, _) => entailment::train(self),
            (Model::Calibration, _) => calibration::train(self),
            (Model::Verifiers | Model::Glaf | Model::Loren, Form::Default) => verifiers::train(self),
            _ => heads::train(self),
        }?;
        // A short run has none.
        fs::remove_dir_all(self.states()).ok();
        Ok(())
    }
}
