//! The workbench of `hopscope analyze`: a run's figures, its claims, and people's tags.
//! Unlike the explorer it writes while it handles a key, so that no frame can confirm a change that is not on the disk.

mod actions;
mod input;
mod moves;
mod prompts;
mod quotes;
mod tagging;
#[cfg(test)]
mod tests;
mod view;

use std::cell::OnceCell;

use anyhow::Result;
use prompts::Prompt;
use quotes::Quote;

use super::{field::Field, message::Message};
use crate::{
    analysis::{
        filter::Fault,
        run::Row,
        slices::Slice,
        study::{Change, Study},
        summary::Summary,
        traces::Traces,
    },
    trace::Page,
};

/// Finds a page of the run's corpus by its id.
pub type Pages = Box<dyn FnMut(&str) -> Option<Page>>;

pub struct Workbench {
    study: Study,
    traces: Vec<Traces>,
    pages: Option<Pages>,
    mode: Mode,
    place: Place,
    /// Where Esc goes back to.
    trail: Vec<Place>,
    /// The claims that match. Tagging leaves it alone, so that a claim never slips away under the tagger's hands.
    rows: Vec<usize>,
    summary: Summary,
    order: Order,
    /// The evidence of the claim in the Tag view.
    quotes: Vec<Quote>,
    /// The Slices view's rows, each under its heading.
    slices: Vec<(&'static str, Slice)>,
    worst_slices: OnceCell<Vec<Slice>>,
    undo: Vec<(usize, Vec<Change>)>,
    /// The tag that a pointer would be attached to.
    last_tag: Option<String>,
    /// Other people's tags stay hidden until asked for, so that tagging is blind.
    shows_others: bool,
    message: Option<Message>,
    drawn: view::Drawn,
}

#[derive(Clone, Default)]
struct Place {
    view: View,
    filter: String,
    /// A position in `rows`.
    claim: usize,
    /// The selected spot, in a view that lists no claims.
    spot: usize,
    /// How far the evidence or the help is scrolled.
    scroll: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum View {
    #[default]
    Summary,
    Claims,
    Tag,
    Codebook,
    Slices,
    Blame,
}

enum Mode {
    Browse,
    Help,
    /// While the text has a fault, the last sound filter stays in force.
    Filter {
        field: Field,
        fault: Option<Fault>,
        before: Place,
    },
    Prompt(Prompt),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Order {
    #[default]
    AsListed,
    SurestFirst,
    LeastSureFirst,
}

impl View {
    const ALL: [Self; 6] = [Self::Summary, Self::Claims, Self::Tag, Self::Codebook, Self::Slices, Self::Blame];

    fn lists_claims(self) -> bool {
        matches!(self, Self::Claims | Self::Tag)
    }
}

impl Workbench {
    /// With no filter given, a tagger who has begun is taken back to where they stopped.
    pub fn new(study: Study, filter: Option<&str>, traces: Vec<Traces>, pages: Option<Pages>) -> Result<Self> {
        let rows = study.rows_where(filter.unwrap_or_default())?;
        let mut workbench = Self {
            summary: Summary::of(rows.iter().map(|row| &study.run.rows[*row])),
            place: Place { filter: filter.unwrap_or_default().to_owned(), ..Place::default() },
            study,
            traces,
            pages,
            mode: Mode::Browse,
            trail: Vec::new(),
            rows,
            order: Order::default(),
            quotes: Vec::new(),
            slices: Vec::new(),
            worst_slices: OnceCell::new(),
            undo: Vec::new(),
            last_tag: None,
            shows_others: false,
            message: None,
            drawn: view::Drawn::default(),
        };
        if filter.is_none() {
            workbench.resume();
        }
        if workbench.problems().next().is_some() {
            workbench.warn("The files have problems, which are listed at the foot of the Summary.");
        }
        workbench.gather();
        Ok(workbench)
    }

    pub(super) fn is_typing(&self) -> bool {
        matches!(self.mode, Mode::Filter { .. } | Mode::Prompt(_))
    }

    fn selected(&self) -> Option<(usize, &Row)> {
        self.rows.get(self.place.claim).map(|&index| (index, &self.study.run.rows[index]))
    }

    fn problems(&self) -> impl Iterator<Item = &String> {
        let problems = &self.study.run.problems;
        problems.faults.iter().chain(&problems.warnings).chain(&self.study.skipped)
    }

    /// Fetches what the current view shows.
    fn gather(&mut self) {
        match self.place.view {
            View::Tag => self.quotes = self.quote_evidence(),
            View::Slices => self.slices = self.list_slices(),
            _ => {}
        }
    }

    fn list_slices(&self) -> Vec<(&'static str, Slice)> {
        let (study, filter) = (&self.study, self.place.filter.trim());
        let current = study.slice(filter, filter).ok().filter(|_| !filter.is_empty());
        // One that this run cannot answer is still listed, so that it can be deleted.
        let unanswered =
            |name: &str, filter: &str| Slice { name: name.into(), filter: filter.into(), ..Slice::default() };
        let saved = study
            .slices
            .iter()
            .map(|(name, saved)| study.slice(name, saved).unwrap_or_else(|_| unanswered(name, saved)));
        let groups = [
            ("This filter", Vec::from_iter(current)),
            (SAVED, saved.collect()),
            ("Worst, by search", self.worst_slices.get_or_init(|| study.worst_slices()).clone()),
            ("Built in", study.built_in_slices()),
        ];
        groups.into_iter().flat_map(|(heading, slices)| slices.into_iter().map(move |slice| (heading, slice))).collect()
    }

    fn note(&mut self, text: impl Into<String>) {
        self.message = Some(Message::Note(text.into()));
    }

    fn warn(&mut self, text: impl Into<String>) {
        self.message = Some(Message::Warning(text.into()));
    }
}

const SAVED: &str = "Saved";
