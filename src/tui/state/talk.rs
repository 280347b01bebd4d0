//! A demo: the session's running order, one stop for each press.

use super::{App, Effect, Mode, clamped};
use crate::{session::Stop, tui::actions::Action};

pub struct Talk {
    stops: Vec<Stop>,
    at: usize,
    pub plays_itself: bool,
}

impl Talk {
    /// "3/24"
    pub fn progress(&self) -> String {
        format!("{}/{}", self.at + 1, self.stops.len())
    }
}

impl App {
    /// The models load behind the talk, for a claim from the audience.
    pub(super) fn start_talk(&mut self, plays_itself: bool) {
        let stops = Some(self.recorder.session.talk()).filter(|stops| !stops.is_empty());
        self.talk = Some(Talk { stops: stops.unwrap_or(vec![Stop::default()]), at: 0, plays_itself });
        self.move_talk(0);
        self.open_models();
    }

    /// The screen shows something other than the talk's current trace.
    pub fn is_off_script(&self) -> bool {
        self.talk.as_ref().is_some_and(|talk| self.stop().is_none_or(|now| now.record != talk.stops[talk.at].record))
    }

    /// Returns whether the talk has taken the action. A clicker sends Page Down and Page Up.
    pub(super) fn perform_in_talk(&mut self, action: Action) -> bool {
        let is_off_script = self.is_off_script();
        let Some(talk) = &mut self.talk else { return false };
        talk.plays_itself =
            if action == Action::Autoplay { !talk.plays_itself } else { talk.plays_itself && action == Action::Zoom };
        let (is_browsing, is_typing) = (matches!(self.mode, Mode::Browse), matches!(self.mode, Mode::Claim));
        match action {
            Action::Forward | Action::PageDown if is_browsing && !is_off_script => self.move_talk(1),
            Action::Backward | Action::PageUp if is_browsing && !is_off_script => self.move_talk(-1),
            Action::Back if is_off_script && (is_typing || is_browsing && !self.cursor.zoomed) => self.move_talk(0),
            Action::Autoplay => self.move_talk(0),
            _ => return false,
        }
        true
    }

    /// Autoplay starts again after the last stop, as at a stand.
    pub(super) fn play_on(&mut self) {
        if let Some(talk) = self.talk.as_ref().filter(|talk| talk.plays_itself && matches!(self.mode, Mode::Browse)) {
            self.move_talk(if talk.at + 1 == talk.stops.len() { isize::MIN } else { 1 });
        }
    }

    fn move_talk(&mut self, by: isize) {
        let Some(talk) = &mut self.talk else { return };
        let from = talk.at;
        talk.at = clamped(from, by, talk.stops.len());
        let (stop, has_ended) = (talk.stops[talk.at], by > 0 && talk.at == from);
        self.effects.push(Effect::Wake(talk.plays_itself.then(|| self.recorder.session.time_at(stop))));
        self.pinned = None;
        self.replay(stop);
        if has_ended {
            let [new, quit] = [Action::NewClaim, Action::Quit].map(|action| self.keymap.name(action));
            self.note(format!("That was the last step. {new} checks a claim of your own, and {quit} quits."));
        }
    }
}
