//! A look at one claim's trace, which starts from the workbench and returns to it.

use super::{App, Case, Claim, ClaimBox, Progress};
use crate::trace::{Query, Trace};

/// Which of the two has the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The explorer, with no workbench behind it.
    Explorer,
    Workbench,
    /// The explorer, until Esc goes back to the workbench.
    Visit,
}

impl App {
    /// Shows the recorded trace, or else checks the query. No model is loaded until something must be computed.
    pub fn visit(&mut self, claim: Claim, query: Query, recorded: Option<Trace>) {
        self.stage = Stage::Visit;
        self.claim = ClaimBox::new(vec![(claim, query.clone())], std::mem::take(&mut self.claim.history));
        self.worker.failure = None;
        self.case = Case::default();
        self.case.change(recorded.as_ref().map_or(query, |trace| trace.query.clone()));
        if let Some(trace) = recorded {
            self.case.receive(trace);
            self.case.progress = Progress::Done;
        }
        self.show_query();
        self.request_what_is_missing();
    }
}
