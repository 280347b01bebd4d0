//! The query under study: its undo history, and the traces that answer it.

use std::mem;

use crate::{
    session::Record,
    trace::{Edit, Evidence, Probs, Query, Removal, Trace},
};

#[derive(Default)]
pub struct Case {
    query: Query,
    pub progress: Progress,
    /// The trace of `query`, as far as it has come.
    fresh: Option<Trace>,
    /// The last finished trace before that.
    previous: Option<Trace>,
    outcomes: Vec<(Removal, Outcome)>,
    undo: Vec<Query>,
    redo: Vec<Query>,
    /// The last change was typed, so more typing joins its undo step.
    typed_last: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Progress {
    AwaitingPause,
    #[default]
    Due,
    Running,
    Done,
    Stopped,
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Verdict(Probs),
    Failed,
}

impl Case {
    /// A recorded trace, with the states that led up to it as its history.
    pub fn recorded(before: &[Record], record: &Record) -> Self {
        let mut case = Self {
            query: record.trace.query.clone(),
            previous: before.last().map(|record| Trace::clone(&record.trace)),
            undo: before.iter().map(|record| record.trace.query.clone()).collect(),
            ..Self::default()
        };
        case.answer_with(record);
        case
    }

    pub fn answer_with(&mut self, record: &Record) {
        self.fresh = Some(Trace::clone(&record.trace));
        self.outcomes = record.if_removed.iter().map(|(removal, probs)| (*removal, Outcome::Verdict(*probs))).collect();
        self.progress = Progress::Done;
    }

    /// Asks for the same query anew.
    pub fn rerun(&mut self) {
        self.replace(self.query.clone());
        self.previous = None;
    }

    /// The claim has not been submitted since it last changed.
    pub fn is_being_typed(&self) -> bool {
        self.typed_last
    }

    pub fn reruns(&self) -> impl Iterator<Item = (Removal, Probs)> {
        self.outcomes.iter().filter_map(|(removal, outcome)| match outcome {
            Outcome::Verdict(probs) => Some((*removal, *probs)),
            Outcome::Failed => None,
        })
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    pub fn is_empty(&self) -> bool {
        self.query.claim.is_empty()
    }

    /// The newest trace that has come far enough. It may be stale.
    pub fn latest(&self, suffices: impl Fn(&Trace) -> bool) -> Option<&Trace> {
        self.fresh.iter().chain(&self.previous).find(|trace| suffices(trace))
    }

    pub fn fresh(&self) -> Option<&Trace> {
        self.fresh.as_ref()
    }

    pub fn finished(&self) -> Option<&Trace> {
        self.fresh().filter(|trace| trace.verdict.is_some())
    }

    pub fn is_stale(&self, trace: &Trace) -> bool {
        !self.fresh().is_some_and(|fresh| std::ptr::eq(fresh, trace))
    }

    /// This same claim's trace before the last change.
    pub fn before(&self) -> Option<&Trace> {
        self.previous.as_ref().filter(|trace| trace.query.claim == self.query.claim && !self.typed_last)
    }

    pub fn receive(&mut self, trace: Trace) {
        self.fresh = Some(trace);
    }

    /// Makes a change that can be undone.
    pub fn change(&mut self, query: Query) {
        if query != self.query {
            let old = self.replace(query);
            self.undo.extend(Some(old).filter(|old| !old.claim.is_empty()));
            self.redo.clear();
        }
    }

    /// Follows the claim box. Gold evidence and given phrases belong to the claim that they were made for, so they go.
    pub fn retype(&mut self, claim: &str) {
        let evidence = match &self.query.evidence {
            Evidence::Gold(_) => Evidence::Retrieved,
            evidence => evidence.clone(),
        };
        let query = Query { claim: claim.to_owned(), phrases: None, ..self.with_evidence(evidence) };
        if self.typed_last {
            self.replace(query);
        } else {
            self.change(query);
        }
        self.typed_last = true;
        self.progress = Progress::AwaitingPause;
    }

    pub fn end_pause(&mut self) {
        if self.progress == Progress::AwaitingPause {
            self.progress = Progress::Due;
        }
    }

    /// Ends a spell of typing, and tries again if the check had not gone through.
    pub fn submit(&mut self) {
        if mem::take(&mut self.typed_last) {
            self.previous.take_if(|trace| trace.query.claim == self.query.claim && self.fresh.is_some());
        }
        self.retry();
    }

    pub fn retry(&mut self) {
        if !matches!(self.progress, Progress::Running | Progress::Done) {
            self.progress = Progress::Due;
        }
    }

    /// The query on other evidence, less the edits that name something by its number.
    pub fn with_evidence(&self, evidence: Evidence) -> Query {
        let mut query = Query { evidence, ..self.query.clone() };
        query.edits.retain(|edit| matches!(edit, Edit::AddSentence(_) | Edit::Pool(_) | Edit::Flatten(_)));
        query
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(query) = self.undo.pop() {
            let undone = self.replace(query);
            self.redo.push(undone);
        }
    }

    pub fn redo(&mut self) {
        if let Some(query) = self.redo.pop() {
            let old = self.replace(query);
            self.undo.push(old);
        }
    }

    /// Takes back an edit that the pipeline refused. Returns whether there was one.
    pub fn retract(&mut self) -> bool {
        let worked = self.before().map(|trace| trace.query.clone());
        let Some(query) = self.undo.pop_if(|query| Some(&*query) == worked.as_ref()) else { return false };
        self.query = query;
        self.fresh = self.previous.take();
        self.progress = Progress::Done;
        true
    }

    /// Another corpus or checkpoint numbers the sentences differently, so edits that name them go, here and in history.
    pub fn start_over(&mut self) {
        self.replace(self.with_evidence(self.query.evidence.clone()));
        self.undo.clear();
        self.redo.clear();
    }

    fn replace(&mut self, query: Query) -> Query {
        self.previous = self.fresh.take().filter(|trace| trace.verdict.is_some()).or(self.previous.take());
        self.previous.take_if(|_| query.claim.is_empty());
        self.outcomes.clear();
        self.progress = Progress::Due;
        self.typed_last = false;
        mem::replace(&mut self.query, query)
    }

    pub fn outcome(&self, removal: Removal) -> Option<Outcome> {
        self.outcomes.iter().find(|(other, _)| *other == removal).map(|(_, outcome)| *outcome)
    }

    pub fn record(&mut self, removal: Removal, outcome: Outcome) {
        self.outcomes.push((removal, outcome));
    }
}
