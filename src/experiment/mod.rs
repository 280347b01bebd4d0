//! Experiments that rerun the pipeline.

pub mod blame;
pub mod faults;
#[cfg(feature = "torch")]
pub mod record;
mod repairs;
pub mod rewrite;

use anyhow::Result;

use crate::trace::{Label, Page, Query, Trace};

/// The pipeline, or the pipeline with a fault planted in it.
pub trait Checker {
    fn check(&mut self, query: &Query) -> Result<Trace>;
    fn page(&self, id: &str) -> Result<Option<Page>>;
}

#[cfg(feature = "torch")]
impl Checker for crate::pipeline::Engine {
    fn check(&mut self, query: &Query) -> Result<Trace> {
        Self::check(self, query)
    }

    fn page(&self, id: &str) -> Result<Option<Page>> {
        self.corpus().page(id)
    }
}

pub fn headline(trace: &Trace) -> Label {
    trace.verdict.map_or(Label::NotEnoughInfo, |verdict| verdict.probs.label())
}
