//! Turns keys, pastes and the mouse into actions and text.

use crossterm::event::{Event, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{App, Item, Mode, edits::statements_of};
use crate::tui::{actions::Action, field::Field, keys::Key, sheet::Target};

pub const WHEEL_ROWS: isize = 3;

impl App {
    pub(super) fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.message = None;
                self.press(key.into());
            }
            Event::Paste(text) if self.is_typing() => {
                let one_line = text.split(['\r', '\n']).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
                match statements_of(&text) {
                    several if several.len() > 1 && matches!(self.mode, Mode::Claim) && self.case.is_empty() => {
                        self.peruse(several)
                    }
                    _ => self.type_with(|field| field.insert(&one_line, 0)),
                }
            }
            Event::Paste(text) if matches!(self.mode, Mode::Browse) => self.add_sentences(&text),
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    /// Whether a key runs its command here, and does not type a character.
    pub fn is_command_key(&self, key: Key) -> bool {
        // No claim starts with one of these.
        let opens_dialog = |c| matches!(c, '?' | ':') && matches!(self.mode, Mode::Claim) && self.case.is_empty();
        !self.is_typing() || key.text().is_none_or(opens_dialog)
    }

    /// The first of an action's keys that works here and now.
    pub fn key_name(&self, action: Action) -> String {
        let key = self.keymap.keys(action).find(|key| self.is_command_key(*key));
        key.map_or_else(|| self.keymap.name(action), |key| key.to_string())
    }

    fn press(&mut self, key: Key) {
        match (self.keymap.action(key, self.is_typing()).filter(|_| self.is_command_key(key)), key.text()) {
            // As in a pager, where q closes the help.
            (Some(Action::Quit), Some(_)) if matches!(self.mode, Mode::Help) => self.rest(),
            (Some(action), _) => self.perform(action),
            (None, Some(character)) => self.type_with(|field| field.insert(&character.to_string(), 0)),
            (None, None) => self.type_with(|field| {
                field.edit(key);
                Ok(())
            }),
        }
    }

    fn type_with(&mut self, edit: impl FnOnce(&mut Field) -> Result<(), String>) {
        let Some(field) = self.field() else { return };
        let before = field.text().to_owned();
        if let Err(fault) = edit(field) {
            return self.warn(fault);
        }
        let changed = field.text() != before;
        match &mut self.mode {
            Mode::Claim if changed => self.follow_claim_box(),
            Mode::Claim => self.suggest_titles(),
            Mode::Picker(picker) if changed => picker.filter(),
            _ => {}
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let pane = self.drawn.panes.iter().position(|pane| pane.area.contains(at));
        let by = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => return self.click(at, pane),
            MouseEventKind::ScrollDown => 1,
            MouseEventKind::ScrollUp => -1,
            _ => return,
        };
        match (&mut self.mode, pane) {
            (Mode::Picker(picker), _) => picker.move_by(by),
            (Mode::Paragraph, _) => self.perform(if by > 0 { Action::Down } else { Action::Up }),
            (Mode::Prompt(_), _) | (_, None) => {}
            (_, Some(pane)) => self.move_in(pane, if self.drawn.panes[pane].scrolls() { by * WHEEL_ROWS } else { by }),
        }
    }

    fn click(&mut self, at: Position, pane: Option<usize>) {
        self.message = None;
        let target = self.drawn.targets.iter().rfind(|(area, _)| area.contains(at)).map(|(_, target)| *target);
        match (&mut self.mode, target, pane) {
            (Mode::Picker(picker), Some(Target::Choice(row)), _) => {
                picker.selected = row;
                self.perform(Action::Submit);
            }
            (Mode::Paragraph, Some(Target::Choice(sentence)), _) => {
                self.paragraph_state.iter_mut().for_each(|state| state.selected = sentence)
            }
            (Mode::Help, _, Some(_)) | (Mode::Prompt(_) | Mode::Paragraph, ..) => {}
            (Mode::Picker(_) | Mode::Help, ..) => self.rest(),
            (_, Some(Target::Claim(character)), _) => {
                self.mode = Mode::Claim;
                self.claim.field.move_to(character);
                self.suggest_titles();
            }
            (_, Some(Target::Tab(view)), _) => {
                self.rest();
                self.cursor.show(view);
            }
            (_, _, Some(pane)) => {
                self.rest();
                self.cursor.pane = pane;
                match self.drawn.panes[pane].hit(at) {
                    Some((Item::Offer(offer), _)) => self.take_offer(offer),
                    Some((item, column)) => {
                        self.cursor.choose(item);
                        self.cursor.column = column;
                    }
                    None => {}
                }
            }
            _ => {}
        }
    }
}
