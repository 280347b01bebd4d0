//! Keeps each finished check in the session, and shows recorded ones without a model.

use std::path::PathBuf;

use super::{App, Case, Effect, Mode, Progress, Stage, View, moves::stepped};
use crate::{
    session::{MAX_RECORDS, Record, Session, Spot, Stop},
    trace::Trace,
};

pub struct Recorder {
    pub session: Session,
    /// The last finished trace came from a file, and not from the models.
    pub is_replay: bool,
    /// The record that was shown last. A running order may hold one trace twice.
    last: Option<usize>,
    pub has_changed: bool,
    has_warned: bool,
}

impl Recorder {
    pub fn new(session: Session) -> Self {
        Self { session, is_replay: false, last: None, has_changed: false, has_warned: false }
    }

    fn index_of(&self, trace: &Trace) -> Option<usize> {
        let records = &self.session.records;
        self.last
            .into_iter()
            .chain((0..records.len()).rev())
            .find(|&at| records.get(at).is_some_and(|record| record.holds(trace)))
    }
}

impl App {
    /// Where the user is in the session, if what they see is in it.
    pub fn stop(&self) -> Option<Stop> {
        let spot = match self.moment().filter(|_| self.cursor.view == View::Hops) {
            Some(moment) => Spot::in_hops(moment.step),
            None => Spot::of(self.cursor.view),
        };
        Some(Stop { record: self.recorder.index_of(self.case.finished()?)?, spot })
    }

    /// The session, with the user's position in it.
    pub fn session(&self) -> Session {
        let session = &self.recorder.session;
        Session { position: self.stop().unwrap_or(session.position), ..session.clone() }
    }

    pub fn replay(&mut self, stop: Stop) {
        let session = &self.recorder.session;
        let Some(index) = session.records.len().checked_sub(1).map(|last| stop.record.min(last)) else { return };
        if self.stop().is_none_or(|now| now.record != index) {
            self.case = Case::recorded(session.before(index), &session.records[index]);
            self.recorder.is_replay = true;
            self.cursor.forget_selection();
        }
        self.recorder.last = Some(index);
        self.cursor.show(stop.spot.view);
        (self.cursor.step, self.cursor.column) = (stop.spot.step, None);
        self.show_query();
    }

    /// During a replay, an undo or an edit that was recorded needs no model either.
    pub(super) fn answer_from_session(&mut self) {
        let Recorder { session, is_replay: true, .. } = &self.recorder else { return };
        let setup = self.case.latest(|_| true).map(|trace| &trace.setup);
        let answers = || session.answering(self.case.query()).filter(|_| self.case.progress == Progress::Due);
        let found =
            answers().find(|&index| Some(&session.records[index].trace.setup) == setup).or_else(|| answers().next());
        if let Some(index) = found {
            self.case.answer_with(&session.records[index]);
            self.recorder.last = Some(index);
        }
    }

    /// Takes back a change to a replay that cannot be computed.
    pub(super) fn return_to_replay(&mut self, why: &str) {
        let is_same_claim = |record: &Record| record.trace.query.claim == self.case.query().claim;
        let last =
            self.recorder.last.filter(|&last| self.recorder.session.records.get(last).is_some_and(is_same_claim));
        let Some(record) = last.filter(|_| !self.case.is_being_typed()) else { return };
        self.pinned.take_if(|pinned| self.recorder.session.records[record].holds(pinned));
        let spot = Spot { view: self.cursor.view.min(View::Verdict), step: self.cursor.step };
        self.replay(Stop { record, spot });
        self.warn(format!("That is not in the recording, and the models cannot run: {why}"));
    }

    pub(super) fn rerun(&mut self) {
        self.pinned = self.case.finished().cloned();
        (self.recorder.is_replay, self.worker.failure) = (false, None);
        self.case.rerun();
        self.cursor.show(View::Compare);
    }

    /// Called after each update. What is still being typed is no part of the session.
    pub(super) fn record(&mut self) {
        let is_settled = !self.case.is_being_typed() && self.stage == Stage::Explorer;
        let Some(trace) = self.case.finished().filter(|_| is_settled) else { return };
        let Some(index) = self.recorder.index_of(trace).or_else(|| self.recorder.is_replay.then_some(usize::MAX))
        else {
            return self.keep(trace.clone());
        };
        let Some(record) = self.recorder.session.records.get_mut(index) else { return };
        let is_new = |(removal, _): &(_, _)| record.if_removed.iter().all(|(known, _)| known != removal);
        let reruns: Vec<_> = self.case.reruns().filter(is_new).collect();
        self.recorder.last = Some(index);
        if !reruns.is_empty() && !self.worker.is_trying_any() {
            record.if_removed.extend(reruns);
            self.save();
        }
    }

    pub(super) fn keep(&mut self, trace: Trace) {
        if self.recorder.session.records.len() < MAX_RECORDS {
            self.recorder.session.records.push(Record::new(trace));
            self.save();
        } else if !std::mem::replace(&mut self.recorder.has_warned, true) {
            self.warn(format!(
                "This session has {MAX_RECORDS} traces, and takes no more. Start hopscope again for a new one."
            ));
        }
    }

    pub(super) fn save(&mut self) {
        (self.recorder.has_changed, self.recorder.session.scripted) = (true, false);
        self.effects.push(Effect::Save(self.session()));
    }

    pub(super) fn set_note(&mut self, text: &str) {
        let Some(Stop { record, spot }) = self.stop() else { return };
        let notes = &mut self.recorder.session.records[record].notes;
        if text.is_empty() {
            notes.remove(&spot)
        } else {
            notes.insert(spot, text.to_owned())
        };
        self.save();
    }

    pub(super) fn step_through_session(&mut self, by: isize) {
        let record = stepped(self.recorder.last, by, self.recorder.session.records.len());
        self.replay(Stop { record, spot: Spot::of(self.cursor.view.min(View::Verdict)) });
    }

    pub(super) fn reorder(&mut self, by: isize) {
        let (Some(Stop { record, .. }), count) = (self.stop(), self.recorder.session.records.len()) else { return };
        let to = super::clamped(record, by, count);
        self.recorder.session.records.swap(record, to);
        self.recorder.last = Some(to);
        self.note(format!("This trace is now {} of {count}.", to + 1));
        self.save();
    }

    pub(super) fn forget(&mut self, record: usize) {
        self.recorder.session.records.remove(record);
        (self.case, self.recorder.last, self.paragraph_state) = (Case::default(), None, None);
        self.show_query();
        self.replay(Stop { record, spot: Spot::of(View::Verdict) });
        self.save();
    }

    pub(super) fn export(&mut self, path: PathBuf) {
        let Some(trace) = self.case.finished() else { return };
        let stop = self.stop();
        let notes = stop.map(|stop| self.recorder.session.records[stop.record].notes.clone()).unwrap_or_default();
        let mut records: Vec<_> = self.case.before().cloned().map(Record::new).into_iter().collect();
        let position = Stop { record: records.len(), spot: stop.map_or(Spot::of(self.cursor.view), |stop| stop.spot) };
        records.push(Record { notes, if_removed: self.case.reruns().collect(), ..Record::new(trace.clone()) });
        self.mode = Mode::Browse;
        self.effects.push(Effect::Export(Session { records, position, ..Session::default() }, path));
    }
}
