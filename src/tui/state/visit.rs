//! A look at one claim's trace, which starts from the workbench and returns to it.

use super::{App, Case, Claim, ClaimBox, Progress};
use crate::{
    trace::{Query, Trace},
    tui::Workbench,
};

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
    /// Lends the explorer to the workbench, which shares its theme and opens traces in it.
    pub fn in_workbench(&mut self, act: impl FnOnce(&mut Workbench, &mut Self)) {
        if let Some(mut workbench) = self.workbench.take() {
            act(&mut workbench, self);
            self.workbench = Some(workbench);
        }
    }

    /// Shows the recorded trace, or else checks the query. No model is loaded until something must be computed.
    pub fn visit(&mut self, claim: Claim, query: Query, recorded: Option<Trace>) {
        self.stage = Stage::Visit;
        self.claim = ClaimBox::new(vec![(claim, query.clone())], std::mem::take(&mut self.claim.history));
        self.worker.failure = None;
        self.case = Case::default();
        self.case.change(recorded.as_ref().map_or(query, |trace| trace.query.clone()));
        self.recorder.is_replay = recorded.is_some();
        if let Some(trace) = recorded {
            self.case.receive(trace);
            self.case.progress = Progress::Done;
        }
        self.show_query();
        self.request_what_is_missing();
    }
}
