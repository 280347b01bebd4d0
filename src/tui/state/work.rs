//! The conversation with the worker. After each update we ask for whatever the screen lacks, and for nothing else.

use std::{collections::HashMap, mem::discriminant, path::PathBuf};

use super::{App, Effect, Outcome, Progress, Removal, View};
use crate::{
    steps::{Phase, distinct},
    trace::{
        Node, Page, Setup, Trace, is_remote,
        messages::{Cancel, Event, Job, Reply, Request},
        same_page,
    },
    tui::actions::Action,
};

/// Each node may cost a pass of the encoder, so in a large graph only this many are tried unasked.
const NODES_TRIED: usize = 16;

#[derive(Default)]
pub struct Worker {
    /// What is open, once something is.
    pub setup: Option<Setup>,
    pub corpora: Vec<String>,
    /// Why nothing is open.
    pub failure: Option<String>,
    /// Whole pages by id; `None` for one that the corpus lacks.
    pub pages: HashMap<String, Option<Page>>,
    /// What is open; until then, what was asked for.
    pub(super) corpus: String,
    pub(super) checkpoint: Option<PathBuf>,
    /// What the running `WhatIf` leaves out, in its order.
    removals: Vec<Removal>,
    running: Vec<Request>,
    revision: u64,
}

impl Worker {
    pub fn is_loading(&self) -> bool {
        self.job(|job| matches!(job, Job::Open { .. })).is_some()
    }

    pub fn is_trying(&self, removal: Removal) -> bool {
        self.removals.contains(&removal) && self.is_trying_any()
    }

    pub(super) fn is_trying_any(&self) -> bool {
        self.job(|job| matches!(job, Job::WhatIf(_))).is_some()
    }

    /// A check sends the claim's words over the network.
    pub fn is_remote(&self) -> bool {
        is_remote(&self.corpus)
    }

    /// A check sends them to a wiki, or to a model's server.
    pub fn sends_claims(&self) -> bool {
        self.is_remote() || self.setup.as_ref().and_then(|setup| setup.model.as_ref()?.host()).is_some()
    }

    fn job(&self, is_kind: impl Fn(&Job) -> bool) -> Option<&Job> {
        self.running.iter().map(|request| &request.job).find(|job| is_kind(job))
    }

    pub(super) fn cancel(&mut self, is_outdated: impl Fn(&Job) -> bool) {
        self.running.extract_if(.., |request| is_outdated(&request.job)).for_each(|request| request.cancel.cancel());
    }
}

impl App {
    pub(super) fn open(&mut self, corpus: String, checkpoint: Option<PathBuf>) {
        if self.worker.setup.is_none() {
            (self.worker.corpus, self.worker.checkpoint) = (corpus.clone(), checkpoint.clone());
        }
        self.worker.failure = None;
        self.start(Job::Open { corpus, checkpoint });
    }

    pub(super) fn open_models(&mut self) {
        self.open(self.worker.corpus.clone(), self.worker.checkpoint.clone());
    }

    pub(super) fn suggest_titles(&mut self) {
        self.claim.titles.clear();
        self.worker.cancel(|job| matches!(job, Job::Suggest(_)));
        if self.worker.setup.is_some() && self.claim.field.is_at_end() && !self.claim.field.text().is_empty() {
            self.start(Job::Suggest(self.claim.field.text().to_owned()));
        }
    }

    pub(super) fn request_what_is_missing(&mut self) {
        self.answer_from_session();
        if self.case.progress != Progress::Running {
            self.worker.cancel(|job| matches!(job, Job::Check(_)));
        }
        if self.case.progress != Progress::Done {
            self.worker.cancel(|job| matches!(job, Job::WhatIf(_)));
        }
        if self.worker.is_loading() {
            return;
        }
        // A half-typed claim stays on this machine.
        let is_held_back = self.case.is_empty() || self.worker.sends_claims() && self.case.is_being_typed();
        let (is_due, paragraph_job) = (self.case.progress == Progress::Due && !is_held_back, self.paragraph_job());
        match (&self.worker.setup, self.worker.failure.clone()) {
            (None, None) if is_due || paragraph_job.is_some() => return self.open_models(),
            (None, Some(why)) if is_due => return self.return_to_replay(&why),
            (None, _) => return,
            (Some(_), _) => {}
        }
        if let Some(job) =
            paragraph_job.filter(|job| self.worker.job(|running| discriminant(running) == discriminant(job)).is_none())
        {
            self.start(job);
        }
        if is_due {
            self.request_check();
        }
        // A rerun or a page from other models or another corpus would not belong to the trace on the screen.
        if self.case.latest(|_| true).is_some_and(|trace| Some(&trace.setup) == self.worker.setup.as_ref()) {
            self.request_removals();
            self.request_pages();
        }
    }

    fn request_check(&mut self) {
        let is_foreign =
            |trace: &Trace| self.worker.setup.as_ref().is_some_and(|setup| !setup.numbers_like(&trace.setup));
        let has_numbers = self.case.with_evidence(self.case.query().evidence.clone()) != *self.case.query();
        if has_numbers && self.recorder.is_replay && self.case.before().is_some_and(is_foreign) {
            let key = self.keymap.name(Action::Rerun);
            if self.case.retract() {
                return self
                    .warn(format!("This was recorded with other weights or pages. Press {key} to rerun it first."));
            }
        }
        self.case.progress = Progress::Running;
        self.start(Job::Check(self.case.query().clone()));
    }

    fn request_removals(&mut self) {
        let mut missing = if self.case.progress == Progress::Done { self.removals_shown() } else { Vec::new() };
        missing.retain(|removal| self.case.outcome(*removal).is_none());
        if !missing.iter().all(|removal| self.worker.is_trying(*removal)) {
            self.start(Job::WhatIf(missing.iter().map(|removal| self.case.query().without(*removal)).collect()));
            self.worker.removals = missing;
        }
    }

    /// How many are still to come, while the worker is at them.
    pub fn reruns_left(&self) -> Option<usize> {
        let left = self.worker.removals.iter().filter(|removal| self.case.outcome(**removal).is_none()).count();
        (left > 0 && self.worker.is_trying_any()).then_some(left)
    }

    /// The reruns that the current view shows.
    fn removals_shown(&self) -> Vec<Removal> {
        let Some(trace) = self.case.finished() else { return Vec::new() };
        match (self.cursor.view, self.moment()) {
            (View::Sentences | View::Verdict, _) => trace.sentence_removals(),
            (View::Phrases, _) => trace.answer_removals(),
            (View::Hops, _) if trace.outside().is_some() => {
                let nodes = || trace.graph.iter().flat_map(|graph| &graph.nodes);
                let selected = nodes().find(|node| Some(node.id) == self.selected_node());
                distinct(selected.into_iter().chain(nodes().take(NODES_TRIED)).filter_map(Node::removal))
            }
            (View::Hops, Some(moment)) if moment.step.phase == Phase::Chain => distinct(moment.edge_removals()),
            (View::Hops, Some(moment)) => {
                let selected = self.selected_node().and_then(|node| moment.graph.node_named(node));
                let nodes = selected.into_iter().chain(moment.by_importance().into_iter().take(NODES_TRIED));
                distinct(moment.layer().map(Removal::Layer).into_iter().chain(nodes.filter_map(Node::removal)))
            }
            _ => Vec::new(),
        }
    }

    fn request_pages(&mut self) {
        let gold = self.gold().into_iter().flat_map(|claim| claim.places()).map(|place| place.0);
        let mut missing: Vec<_> = gold.chain(self.selected_page().map(str::to_owned)).collect();
        missing.retain(|id| !self.worker.pages.contains_key(id));
        let wanted = !missing.is_empty();
        let job = Job::Pages(missing);
        if wanted && self.worker.job(|running| *running == job).is_none() {
            self.start(job);
        }
    }

    fn start(&mut self, job: Job) {
        self.worker.cancel(|running| discriminant(running) == discriminant(&job));
        self.worker.revision += 1;
        let request = Request { revision: self.worker.revision, cancel: Cancel::default(), job };
        self.worker.running.push(request.clone());
        self.effects.push(Effect::Send(request));
    }

    /// A reply to a request that was cancelled finds no job here, and is dropped.
    pub(super) fn receive(&mut self, Reply { revision, event }: Reply) {
        let Some(at) = self.worker.running.iter().position(|request| request.revision == revision) else { return };
        let job = match event {
            Event::Done | Event::Failed(_) | Event::Cancelled => self.worker.running.remove(at).job,
            _ => self.worker.running[at].job.clone(),
        };
        match (job, event) {
            (Job::Open { corpus, checkpoint }, Event::Ready { setup, corpora }) => {
                (self.worker.corpus, self.worker.checkpoint, self.worker.corpora) = (corpus, checkpoint, corpora);
                self.switch_to(*setup);
            }
            (_, Event::Ready { setup, .. }) => {
                self.switch_to(*setup);
                self.note("The corpus has changed, and is searched as it is now.");
            }
            (_, Event::Waiting(countdown)) => self.note(countdown),
            (_, Event::Titles { titles, replaces }) => (self.claim.titles, self.claim.replaces) = (titles, replaces),
            (Job::Pages(ids), Event::Pages(pages)) => {
                let find = |id: &str| pages.iter().find(|page| same_page(&page.id, id)).cloned();
                self.worker.pages.extend(ids.into_iter().map(|id| (id.clone(), find(&id))));
            }
            (Job::Resolve(statements), Event::Claims(claims)) => self.receive_claims(&statements, &claims),
            (Job::CheckAside(_), Event::Trace(trace)) => self.keep(*trace),
            (_, Event::Trace(trace)) => {
                self.recorder.is_replay &= trace.verdict.is_none();
                self.case.receive(*trace);
            }
            (Job::Check(_), Event::Done) => self.case.progress = Progress::Done,
            (Job::Check(_), Event::Cancelled) => self.case.progress = Progress::Due,
            (_, Event::WhatIf { index, verdict }) => {
                self.case.record(self.worker.removals[index], Outcome::Verdict(verdict.probs));
            }
            (job, Event::Failed(why)) => self.fail(job, why),
            _ => {}
        }
    }

    fn switch_to(&mut self, setup: Setup) {
        let shown = self.case.latest(|_| true).map(|trace| &trace.setup);
        let is_other = self.worker.setup.iter().chain(shown).any(|old| !old.numbers_like(&setup));
        // Models that load behind a replay leave it as it is.
        if is_other && !(self.recorder.is_replay && self.worker.setup.is_none() && !self.worker.is_remote()) {
            self.recorder.is_replay = false;
            self.case.start_over();
            self.cursor.forget_selection();
        }
        self.case.retry();
        self.worker.setup = Some(setup);
        self.worker.pages.clear();
        self.worker.cancel(|job| matches!(job, Job::Pages(_)));
    }

    /// Records the failure where its result would have gone, so that it is shown and not asked for again.
    fn fail(&mut self, job: Job, why: String) {
        match job {
            Job::Open { .. } if self.worker.setup.is_none() => return self.worker.failure = Some(why),
            Job::Check(_) if self.case.retract() => {}
            Job::Check(_) => return self.case.progress = Progress::Failed(why),
            Job::WhatIf(_) => {
                let unanswered = self.worker.removals.iter().find(|removal| self.case.outcome(**removal).is_none());
                if let Some(&removal) = unanswered {
                    self.case.record(removal, Outcome::Failed);
                }
            }
            Job::Pages(ids) => self.worker.pages.extend(ids.into_iter().map(|id| (id, None))),
            Job::Resolve(statements) => self.leave_unresolved(&statements),
            Job::CheckAside(query) => {
                return drop(self.paragraph_state.as_mut().map(|state| state.failures.insert(query.claim, why)));
            }
            Job::Open { .. } | Job::Suggest(_) => {}
        }
        self.warn(why);
    }

    pub(super) fn lose_worker(&mut self) {
        let why = "The worker has stopped. Quit and start again: explorer.log may say why.";
        self.worker = Worker { failure: Some(why.to_owned()), ..Worker::default() };
        if self.case.finished().is_some() {
            self.warn(why);
        }
    }
}
