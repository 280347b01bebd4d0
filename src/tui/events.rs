//! The user's keys, pastes and clicks, as they come from the terminal.

use std::thread;

use crossterm::event::{self, Event, KeyCode, KeyModifiers, MouseEventKind};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

/// They are read on a thread of their own, because crossterm never returns from reading a dead terminal.
pub fn events() -> UnboundedReceiver<Event> {
    let (sender, receiver) = unbounded_channel();
    thread::spawn(move || {
        let mut late_answer = LateAnswer::default();
        std::iter::from_fn(|| event::read().ok())
            .filter(|event| !late_answer.includes(event) && !is_motion(event))
            .try_for_each(|event| sender.send(event))
    });
    receiver
}

fn is_motion(event: &Event) -> bool {
    event.as_mouse_event().is_some_and(|mouse| matches!(mouse.kind, MouseEventKind::Moved | MouseEventKind::Drag(_)))
}

/// Over a slow link the terminal names its colours after we have stopped waiting, and the answer arrives as keys:
/// Alt-], then `11;rgb:…`.
#[derive(Default)]
struct LateAnswer {
    arriving: bool,
}

impl LateAnswer {
    fn includes(&mut self, event: &Event) -> bool {
        self.arriving = match event.as_key_event().map(|key| (key.modifiers, key.code)) {
            Some((KeyModifiers::ALT, KeyCode::Char(']'))) => true,
            Some((KeyModifiers::NONE, KeyCode::Char(c))) => {
                self.arriving && (c.is_ascii_hexdigit() || "rg;:/".contains(c))
            }
            _ => false,
        };
        self.arriving
    }
}
