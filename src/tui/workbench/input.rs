//! Turns keys, pastes and the mouse into changes.

use std::mem;

use anyhow::{Context, Result};
use crossterm::event::{Event, KeyCode, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{
    Mode, View, Workbench,
    actions::{Action, bound_to},
    view::Target,
};
use crate::{
    analysis::{report::Report, run::Row, suite, traces::Traces},
    trace::Evidence,
    tui::{
        actions::Action as ExplorerAction,
        field::Field,
        keys::Key,
        message::Message,
        state::{App, Claim},
    },
};

impl Workbench {
    /// `explorer` opens traces, and has the means to quit and to suspend.
    pub(in crate::tui) fn handle(&mut self, event: Event, explorer: &mut App) {
        if matches!(event, Event::Key(key) if key.kind == KeyEventKind::Release) {
            return;
        }
        self.message.take_if(|_| !event.is_resize());
        // A file that cannot be read must not keep the user from moving about or quitting.
        let refreshed = self.study.refresh();
        let handled = match event {
            Event::Key(key) => self.press(key.into(), explorer),
            Event::Paste(text) => self.type_with(|field| field.insert(text.trim(), 0)),
            Event::Mouse(mouse) => self.point(mouse, explorer),
            _ => Ok(()),
        };
        if let Err(fault) = handled.and(refreshed) {
            self.warn(format!("{fault:#}"));
        }
        self.gather();
    }

    fn press(&mut self, key: Key, explorer: &mut App) -> Result<()> {
        match (bound_to(key, self.place.view), key.text()) {
            (_, Some(character)) if self.is_typing() => self.type_with(|field| field.insert(&character.to_string(), 0)),
            (Some(action @ (Action::Back | Action::Quit | Action::Suspend | Action::Repaint | Action::Help)), _) => {
                self.perform(action, explorer)
            }
            _ if self.is_typing() && key.code == KeyCode::Enter => self.submit(),
            _ if self.is_typing() => self.type_with(|field| {
                field.edit(key);
                Ok(())
            }),
            (Some(action @ (Action::Move(_) | Action::Page(_))), _) => self.perform(action, explorer),
            _ if matches!(self.mode, Mode::Help) => Ok(()),
            (Some(action), _) => self.perform(action, explorer),
            (None, Some(character)) if self.place.view == View::Tag => self.toggle_tag(character),
            (None, _) => Ok(()),
        }
    }

    fn type_with(&mut self, edit: impl FnOnce(&mut Field) -> Result<(), String>) -> Result<()> {
        match &mut self.mode {
            Mode::Prompt(prompt) => edit(&mut prompt.field).map_err(anyhow::Error::msg)?,
            Mode::Filter { field, .. } => {
                edit(field).map_err(anyhow::Error::msg)?;
                let text = field.text().to_owned();
                let found = self.apply_filter(&text).err();
                if let Mode::Filter { fault, .. } = &mut self.mode {
                    *fault = found;
                }
            }
            Mode::Browse | Mode::Help => {}
        }
        Ok(())
    }

    /// Enter, while typing. A filter or an answer that will not do stays open.
    fn submit(&mut self) -> Result<()> {
        match mem::replace(&mut self.mode, Mode::Browse) {
            Mode::Prompt(prompt) => return self.answer(&prompt).inspect_err(|_| self.mode = Mode::Prompt(prompt)),
            Mode::Filter { fault: None, .. } => {}
            faulty => self.mode = faulty,
        }
        Ok(())
    }

    fn point(&mut self, mouse: MouseEvent, explorer: &mut App) -> Result<()> {
        let at = Position::new(mouse.column, mouse.row);
        let target = self.drawn.targets.iter().find(|(area, _)| area.contains(at)).map(|(_, target)| *target);
        let is_click = mouse.kind == MouseEventKind::Down(MouseButton::Left) && matches!(self.mode, Mode::Browse);
        match (mouse.kind, target.filter(|_| is_click)) {
            (MouseEventKind::ScrollDown, _) if !self.is_typing() => self.wheel(1),
            (MouseEventKind::ScrollUp, _) if !self.is_typing() => self.wheel(-1),
            (_, Some(Target::Tab(view))) => self.show(view),
            (_, Some(Target::Filter)) => return self.perform(Action::Filter, explorer),
            (_, Some(Target::Spot(spot))) if spot == self.cursor() => return self.perform(Action::Open, explorer),
            (_, Some(Target::Spot(spot))) => self.select(spot),
            _ => {}
        }
        Ok(())
    }

    fn perform(&mut self, action: Action, explorer: &mut App) -> Result<()> {
        match action {
            Action::Show(view) => self.show(view),
            Action::Turn(by) => self.turn(by),
            Action::Move(by) => self.move_by(by),
            Action::Side(by) => self.move_sideways(by),
            Action::Page(by) => self.page(by),
            Action::Open if self.place.view.lists_claims() => self.open_trace(explorer)?,
            Action::Open => self.open_spot()?,
            Action::Back => self.back(),
            Action::Filter => {
                let text = if self.place.filter.is_empty() { String::new() } else { format!("{} ", self.place.filter) };
                self.mode = Mode::Filter { field: Field::new(&text), fault: None, before: self.place.clone() };
            }
            Action::Order => self.reorder(),
            Action::DeleteSlice => self.delete_slice()?,
            Action::AddToSuite => {
                let path = self.study.within("suite.jsonl")?;
                let added = suite::add(&path, [self.claim()?.1])?;
                self.note(format!("{} {}", if added > 0 { "Saved to" } else { "It is already in" }, path.display()));
            }
            Action::Report => {
                let folder = self.study.within("report")?;
                Report::new(&self.study, "")?.save_all(&folder)?;
                self.note(format!("Wrote report.html, .md, .csv and .tex in {}", folder.display()));
            }
            Action::Done => self.mark_done()?,
            Action::NextUntagged => self.next_untagged(),
            Action::Undo => self.undo()?,
            Action::Adopt => self.adopt_earlier_tags()?,
            Action::Others => self.shows_others ^= true,
            Action::RevisitTag => self.revisit_tag()?,
            Action::Draw | Action::SaveSlice | Action::Note | Action::Point => self.ask(action)?,
            Action::AddTag | Action::DefineTag | Action::RenameTag => self.ask(action)?,
            Action::Help if matches!(self.mode, Mode::Help) => self.back(),
            Action::Help => (self.mode, self.place.scroll) = (Mode::Help, 0),
            Action::Repaint => explorer.perform(ExplorerAction::Repaint),
            Action::Suspend => explorer.perform(ExplorerAction::Suspend),
            Action::Quit => explorer.perform(ExplorerAction::Quit),
        }
        Ok(())
    }

    pub(super) fn claim(&self) -> Result<(usize, &Row)> {
        self.selected().context("No claim matches the filter.")
    }

    /// Another system's verdict and evidence are in the Tag view. Only from there does Enter ask for our own opinion.
    fn open_trace(&mut self, explorer: &mut App) -> Result<()> {
        let row = &self.study.run.rows[self.claim()?.0];
        let recorded = Traces::find(&mut self.traces, row)?;
        let (said, gold, mut query) = (row.predicted_name(), row.gold_name(), row.query.clone());
        let note = match &recorded {
            Some(_) => format!("The run's own trace. The gold label is {gold}."),
            None if self.study.run.is_ours => {
                format!("No trace was kept, so this is a new check. The run said {said}; gold is {gold}.")
            }
            None if self.place.view == View::Claims => {
                self.trail.push(self.place.clone());
                self.show(View::Tag);
                self.note("That system's verdict and evidence. Enter again asks hopscope's own models.");
                return Ok(());
            }
            None => {
                let passages = self.predicted_passages();
                let basis = if passages.is_some() { " of that system's evidence" } else { "" };
                query.evidence = passages.map_or(query.evidence, Evidence::Given);
                format!("This is hopscope's own check{basis}. That system said {said}; gold is {gold}.")
            }
        };
        let (id, text, evidence) = (row.key.clone(), row.query.claim.clone(), row.gold.evidence.clone());
        explorer.visit(
            Claim { id, text, label: Some(row.label), two_way: row.gold.two_way, evidence },
            query,
            recorded,
        );
        explorer.message = Some(Message::Note(note));
        Ok(())
    }
}
