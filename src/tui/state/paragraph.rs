//! A pasted paragraph: its sentences become claims, which are checked in turn behind the screen.

use std::collections::HashMap;

use super::{App, Mode, View, clamped};
use crate::{
    session::{MAX_RECORDS, Paragraph, Spot, Stop},
    trace::{
        Query,
        answer::{Claim, Statement},
        messages::Job,
    },
    tui::actions::Action,
};

pub const MAX_SENTENCES: usize = 200;

pub struct ParagraphState {
    /// An index into `Session::paragraphs`.
    paragraph: usize,
    pub selected: usize,
    /// Why these claims have no verdict.
    pub failures: HashMap<String, String>,
}

impl App {
    pub(super) fn peruse(&mut self, statements: Vec<Statement>) {
        if statements.len() > MAX_SENTENCES.min(MAX_RECORDS.saturating_sub(self.recorder.session.records.len())) {
            return self.warn("That is too long to paste. Use `hopscope check --file`.");
        }
        self.recorder.session.paragraphs.push(Paragraph::new(statements));
        self.worker.cancel(|job| matches!(job, Job::Resolve(_)));
        self.paragraph_state = None;
        self.open_paragraph();
    }

    /// The paragraph that the claim is from, or else the last one.
    pub(super) fn open_paragraph(&mut self) {
        let (paragraphs, claim) = (&self.recorder.session.paragraphs, &self.case.query().claim);
        let holding = paragraphs
            .iter()
            .enumerate()
            .rev()
            .find_map(|(at, paragraph)| Some((at, paragraph.claims.iter().position(|made| made == claim)?)));
        let (paragraph, selected) = holding.unwrap_or((paragraphs.len() - 1, 0));
        self.paragraph_state = Some(ParagraphState { paragraph, selected, failures: HashMap::new() });
        self.mode = Mode::Paragraph;
    }

    pub fn paragraph(&self) -> Option<(&Paragraph, &ParagraphState)> {
        self.paragraph_state
            .as_ref()
            .map(|paragraph_state| (&self.recorder.session.paragraphs[paragraph_state.paragraph], paragraph_state))
    }

    /// A claim's record. Once the models are open, only one that they made counts.
    pub fn record_of(&self, claim: &str) -> Option<usize> {
        let (session, query) = (&self.recorder.session, Query::new(claim));
        let is_current =
            |at: &usize| self.worker.setup.as_ref().is_none_or(|setup| *setup == session.records[*at].trace.setup);
        session.answering(&query).find(is_current)
    }

    /// What the paragraph needs next. A wiki is asked only while the paragraph is in sight.
    pub(super) fn paragraph_job(&self) -> Option<Job> {
        let (paragraph, paragraph_state) = self.paragraph()?;
        let has_room = self.recorder.session.records.len() < MAX_RECORDS;
        if !has_room || self.worker.is_remote() && !matches!(self.mode, Mode::Paragraph) {
            return None;
        } else if paragraph.claims.is_empty() {
            return Some(Job::Resolve(paragraph.statements()));
        }
        let is_due = |claim: &&str| !paragraph_state.failures.contains_key(*claim) && self.record_of(claim).is_none();
        let mut claims = (0..paragraph.claims.len()).filter_map(|index| paragraph.claim(index));
        claims.find(is_due).map(|claim| Job::CheckAside(Query::new(claim)))
    }

    pub(super) fn receive_claims(&mut self, statements: &[Statement], claims: &[Claim]) {
        for paragraph in &mut self.recorder.session.paragraphs {
            if paragraph.claims.is_empty() && paragraph.statements() == statements {
                paragraph.set_claims(claims);
            }
        }
    }

    /// Without the models' help, each sentence is checked as it stands.
    pub(super) fn leave_unresolved(&mut self, statements: &[Statement]) {
        let claims: Vec<_> = statements.iter().map(|statement| Claim::Made(statement.text.clone())).collect();
        self.receive_claims(statements, &claims);
    }

    /// Returns whether the paragraph has taken the action.
    pub(super) fn perform_in_paragraph(&mut self, action: Action) -> bool {
        let Some((paragraph, paragraph_state)) = self.paragraph().filter(|_| matches!(self.mode, Mode::Paragraph))
        else {
            return false;
        };
        let by = match action {
            Action::Down | Action::Forward => 1,
            Action::Up | Action::Backward => -1,
            Action::PageDown => 10,
            Action::PageUp => -10,
            Action::Top => isize::MIN,
            Action::Bottom => isize::MAX,
            Action::Open => {
                if let Some(record) = paragraph.claim(paragraph_state.selected).and_then(|claim| self.record_of(claim))
                {
                    self.replay(Stop { record, spot: Spot::of(View::Verdict) });
                    self.recorder.is_replay = self.worker.setup.is_none();
                }
                return true;
            }
            _ => return false,
        };
        let selected = clamped(paragraph_state.selected, by, paragraph.sentences.len());
        self.paragraph_state.iter_mut().for_each(|paragraph_state| paragraph_state.selected = selected);
        true
    }
}
