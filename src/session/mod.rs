//! An exploration as plain data: traces in their running order, with notes. Nothing here needs a model.

mod file;
mod paragraph;
pub mod script;
mod spot;
mod store;
mod talk;

use std::{collections::BTreeMap, sync::Arc};

pub use file::SessionFile;
pub use paragraph::Paragraph;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use spot::{Spot, View};
pub use store::Store;
pub use talk::Stop;

use crate::trace::{Probs, Query, Removal, Trace};

/// The whole file is written at each change.
pub const MAX_RECORDS: usize = 1_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Session {
    pub title: String,
    /// `hopscope record` made it and nothing has changed it since, so recording it again loses nothing.
    pub scripted: bool,
    /// Where the user was looking.
    pub position: Stop,
    pub paragraphs: Vec<Paragraph>,
    pub records: Vec<Record>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    pub notes: BTreeMap<Spot, String>,
    /// The verdicts of the reruns that were made.
    pub if_removed: Vec<(Removal, Probs)>,
    pub trace: Arc<Trace>,
}

impl Record {
    pub fn new(trace: Trace) -> Self {
        Self { notes: BTreeMap::new(), if_removed: Vec::new(), trace: Arc::new(trace) }
    }

    /// The same check with the same result, however long it took.
    pub fn holds(&self, trace: &Trace) -> bool {
        (&self.trace.query, &self.trace.setup, self.trace.verdict) == (&trace.query, &trace.setup, trace.verdict)
    }
}

impl Session {
    /// The records of this query, the newest first.
    pub fn answering<'a>(&'a self, query: &'a Query) -> impl Iterator<Item = usize> + 'a {
        (0..self.records.len()).rev().filter(move |&index| self.records[index].trace.query == *query)
    }

    /// The records of the same claim that lead up to this one: its states before each change.
    pub fn before(&self, index: usize) -> &[Record] {
        let is_other = |record: &Record| record.trace.query.claim != self.records[index].trace.query.claim;
        &self.records[self.records[..index].iter().rposition(is_other).map_or(0, |other| other + 1)..index]
    }
}
