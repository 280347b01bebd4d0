//! What each action does, and when it applies.

use super::{App, Effect, Mode, Progress, Stage, View};
use crate::{
    trace::{Evidence, Query},
    tui::actions::{Action, Group},
};

impl App {
    pub fn perform(&mut self, action: Action) {
        if let Err(why) = self.allows(action) {
            if !why.is_empty() {
                self.warn(why);
            }
            return;
        }
        if self.perform_in_paragraph(action) || self.perform_in_talk(action) {
            return;
        }
        let pane = self.focus();
        match action {
            Action::Forward => self.step(1),
            Action::Backward => self.step(-1),
            Action::Pages => self.cursor.show(View::Pages),
            Action::Sentences => self.cursor.show(View::Sentences),
            Action::Triples => self.cursor.show(View::Triples),
            Action::Hops => self.cursor.show(View::Hops),
            Action::Phrases => self.cursor.show(View::Phrases),
            Action::Verdict => self.cursor.show(View::Verdict),
            Action::Compare => self.cursor.show(View::Compare),
            Action::Down => self.move_in(pane, 1),
            Action::Up => self.move_in(pane, -1),
            Action::PageDown => self.move_in(pane, self.page_size()),
            Action::PageUp => self.move_in(pane, -self.page_size()),
            Action::Top => self.move_in(pane, isize::MIN),
            Action::Bottom => self.move_in(pane, isize::MAX),
            Action::NextColumn => self.move_column(1),
            Action::LastColumn => self.move_column(-1),
            Action::NextClause => self.next_clause(),
            Action::NextPane => self.move_focus(1),
            Action::LastPane => self.move_focus(-1),

            Action::Drop
            | Action::Edit
            | Action::Read
            | Action::Pin
            | Action::Cut
            | Action::Link
            | Action::Flatten
            | Action::Force => {
                self.edit_selection(action);
            }
            Action::Pool => self.ask_for_pool_sizes(),
            Action::Add => self.ask_for_sentence(),
            Action::Undo => self.travel(super::Case::undo),
            Action::Redo => self.travel(super::Case::redo),
            Action::Gold => self.toggle_evidence(Evidence::Gold(self.gold().map(|c| c.places()).unwrap_or_default())),
            Action::NoEvidence => self.toggle_evidence(Evidence::Given(Vec::new())),
            Action::Reset => self.case.change(Query { edits: Vec::new(), ..self.case.query().clone() }),

            // The whole page is the last pane of the views that have one.
            Action::Open if self.cursor.zoomed && pane > 0 => self.back(),
            Action::Open => (self.cursor.pane, self.cursor.zoomed) = (usize::MAX, true),
            Action::Tree => self.cursor.shows_tree ^= true,
            Action::Values => self.cursor.values = self.cursor.values.next(),
            Action::PinTrace => self.pin_trace(),
            Action::Explain => self.cursor.explains ^= true,
            Action::Zoom => self.cursor.zoomed ^= true,
            Action::Search => self.ask_for_search(),
            Action::NextMatch => self.find(1),
            Action::LastMatch => self.find(-1),
            Action::Copy => self.copy_selection(),
            Action::CopyCommand => self.copy_command(),

            Action::EditClaim => self.mode = Mode::Claim,
            Action::NextClaim if self.claim.file.is_empty() => self.step_through_session(1),
            Action::LastClaim if self.claim.file.is_empty() => self.step_through_session(-1),
            Action::NextClaim => self.step_through_file(1),
            Action::LastClaim => self.step_through_file(-1),
            Action::Corpus => self.pick_corpus(),
            Action::Wikipedia => self.offer_wikipedia(),
            Action::Checkpoint => self.ask_for_checkpoint(),
            Action::Theme => self.pick_theme(),
            Action::Mouse => {
                self.mouse ^= true;
                self.effects.push(Effect::Mouse(self.mouse));
                self.note(if self.mouse { "The mouse is on." } else { "The mouse is off: it selects text as usual." });
            }

            Action::Records => self.pick_record(),
            Action::Note => self.ask_for_note(),
            Action::Rerun => self.rerun(),
            Action::Paragraph => self.open_paragraph(),
            Action::Earlier => self.reorder(-1),
            Action::Later => self.reorder(1),
            Action::Forget => self.offer_to_forget(),
            Action::Autoplay => {}
            Action::SaveAs => self.ask_for_session_file(),
            Action::Export => self.ask_for_export_file(),

            Action::Submit => self.submit(),
            Action::Complete => self.complete_title(),
            Action::NextTitle => self.claim.titles.rotate_left(1),
            Action::Older | Action::Newer => {
                let by = if action == Action::Older { -1 } else { 1 };
                if let Mode::Picker(picker) = &mut self.mode { picker.move_by(by) } else { self.recall(by) }
            }

            Action::Back => self.back(),
            Action::NewClaim => self.start_new_claim(),
            Action::PickClaim => self.pick_claim(),
            Action::Palette => self.pick_command(),
            Action::Help if matches!(self.mode, Mode::Help) => self.rest(),
            Action::Help => self.mode = Mode::Help,
            Action::Repaint => self.effects.push(Effect::Repaint),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Quit => self.effects.push(Effect::Quit),
        }
    }

    /// Whether an action applies now. If not, the error says why, or is empty where that is plain.
    pub fn allows(&self, action: Action) -> Result<(), &'static str> {
        use Action::*;
        let (view, group) = (self.cursor.view, action.command().group);
        let in_claim_box = matches!(self.mode, Mode::Claim);
        let (applies, why_not) = match action {
            Down | Up | PageDown | PageUp | Top | Bottom => (true, ""),
            _ if matches!(self.mode, Mode::Help) => (group == Group::Anywhere, ""),
            Forward | Backward | Open | SaveAs if matches!(self.mode, Mode::Paragraph) => (true, ""),
            _ if matches!(self.mode, Mode::Paragraph) => (group == Group::Anywhere, ""),
            _ if self.case.is_empty() && matches!(group, Group::Move | Group::WhatIf | Group::Look) => {
                (action == Undo && self.case.can_undo(), "Check a claim first.")
            }
            Pin | Cut | Link | Flatten | Force | Pool if self.setup().is_some_and(|setup| setup.is_outside()) => {
                (false, "That changes a step of GLAF or LOREN, and the verdict is your model's.")
            }
            Drop | Edit | Read | Pin | Cut | Link | Flatten | Force => return self.proposal(action).map(drop),
            Compare => (self.baseline().is_some(), "Pin a trace or make an edit first: there is nothing to compare."),
            NextColumn | LastColumn | Values => (self.cell().is_some(), "That works in a heat map of the Hops view."),
            NextClause => (
                view == View::Hops && self.moment().is_some_and(|moment| moment.graph.clauses.len() > 1),
                "That works in the Hops view, on a claim with several predicates.",
            ),
            Tree => (view == View::Triples, "That works in the Triples view."),
            Open => (self.selected_page().is_some(), ""),
            Undo => (self.case.can_undo(), "There is nothing to undo."),
            Redo => (self.case.can_redo(), "There is nothing to redo."),
            Reset => (!self.case.query().edits.is_empty(), "There are no edits."),
            Gold => (
                self.gold().is_some_and(|claim| !claim.evidence.is_empty()),
                "This claim has no gold evidence. It comes with the claims of --claims FILE.",
            ),
            PinTrace | Export => (self.case.finished().is_some(), "Wait for the check to finish."),
            Corpus => (!self.worker.corpora.is_empty(), "The corpora are listed once the models have loaded."),
            NextMatch | LastMatch => (!self.cursor.search.is_empty(), "Search for something first."),
            NextClaim | LastClaim if !self.claim.file.is_empty() => (true, ""),
            NextClaim | LastClaim | Records | SaveAs => {
                (!self.recorder.session.records.is_empty(), "Check a claim first.")
            }
            Note | Earlier | Later | Forget if self.talk.is_some() => (false, "A demo leaves its session as it is."),
            Note | Earlier | Later | Forget => (self.stop().is_some(), "This trace is not in the session."),
            Rerun => (self.recorder.is_replay && self.case.finished().is_some(), "This is no replay."),
            Paragraph => {
                (!self.recorder.session.paragraphs.is_empty(), "Paste a paragraph into the empty claim box first.")
            }
            Autoplay => (self.talk.is_some(), "That works in `hopscope demo`."),
            Complete | NextTitle => (in_claim_box && !self.claim.titles.is_empty(), ""),
            Older | Newer => (!matches!(self.mode, Mode::Prompt(_)), ""),
            _ => (true, ""),
        };
        if applies { Ok(()) } else { Err(why_not) }
    }

    fn back(&mut self) {
        match self.mode {
            // Unlike `rest`, this leaves even an empty claim box, so that q can quit from the first screen.
            Mode::Claim => self.mode = Mode::Browse,
            Mode::Browse if self.cursor.zoomed => (self.cursor.pane, self.cursor.zoomed) = (0, false),
            Mode::Browse if !self.cursor.search.is_empty() => self.cursor.search.clear(),
            Mode::Browse if self.stage == Stage::Visit => self.stage = Stage::Workbench,
            Mode::Browse if self.case.progress == Progress::Running => self.case.progress = Progress::Stopped,
            Mode::Browse => {}
            _ => self.rest(),
        }
    }

    fn pin_trace(&mut self) {
        if self.pinned.as_ref() == self.case.finished() {
            self.pinned = None;
            self.note("Unpinned.");
        } else {
            self.pinned = self.case.finished().cloned();
            let key = self.keymap.name(Action::Compare);
            self.note(format!(
                "Pinned. Change the claim, evidence or checkpoint, and {key} shows the two side by side."
            ));
        }
    }
}
