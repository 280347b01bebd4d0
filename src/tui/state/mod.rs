//! All that the explorer knows. `App::update` changes it and asks for effects; it does no I/O and reads no clock.

mod case;
mod claims;
mod copy;
mod dialogs;
mod edits;
mod hops;
mod input;
mod items;
mod moves;
mod outline;
mod perform;
mod picker;
mod visit;
mod work;

use std::collections::BTreeMap;

use crossterm::event::Event;

use super::{
    Options, Workbench,
    config::Config,
    field::Field,
    keys::Keymap,
    sheet::Drawn,
    theme::{Role, StyleSpec, Theme, ThemeName},
};
use crate::trace::{
    Trace,
    messages::{Reply, Request},
};
pub use case::{Case, Outcome, Progress, Removal};
pub use claims::{Claim, ClaimBox, same_page};
pub use dialogs::Prompt;
pub use hops::{Moment, Phase, Values};
pub use items::{Item, View};
pub use moves::{Cursor, clamped};
pub use outline::{Branch, forest};
pub use picker::{Choice, Picker};
pub use visit::Stage;
pub use work::Worker;

pub struct App {
    pub theme: Theme,
    pub keymap: Keymap,
    pub mouse: bool,
    pub mode: Mode,
    pub stage: Stage,
    pub claim: ClaimBox,
    pub case: Case,
    pub pinned: Option<Trace>,
    pub cursor: Cursor,
    pub worker: Worker,
    /// Shown until the next key.
    pub message: Option<Message>,
    pub drawn: Drawn,
    styles: BTreeMap<Role, StyleSpec>,
    effects: Vec<Effect>,
    workbench: Option<Workbench>,
}

/// What the keys go to.
pub enum Mode {
    Claim,
    Browse,
    Help,
    Prompt(Prompt),
    Picker(Picker),
}

pub enum Message {
    Note(String),
    Warning(String),
}

pub enum Input {
    Terminal(Event),
    Reply(Reply),
    /// The user has stopped typing for a moment.
    Paused,
    WorkerGone,
}

pub enum Effect {
    Send(Request),
    /// Asks for `Input::Paused`, and takes back the last such wish.
    AwaitPause,
    Remember(String),
    Copy(String),
    Mouse(bool),
    Repaint,
    Suspend,
    Quit,
}

impl App {
    pub fn new(options: Options, config: Config, theme: ThemeName, history: Vec<String>) -> Self {
        let mut app = Self {
            theme: Theme::new(theme, &config.styles),
            keymap: Keymap::new(&config.keys),
            mouse: !options.no_mouse && config.mouse.unwrap_or(true),
            mode: Mode::Claim,
            stage: Stage::Explorer,
            claim: ClaimBox::new(options.claims, history),
            case: Case::default(),
            pinned: None,
            cursor: Cursor::default(),
            worker: Worker::default(),
            message: None,
            drawn: Drawn::default(),
            styles: config.styles,
            effects: Vec::new(),
            workbench: options.workbench,
        };
        (app.worker.corpus, app.worker.checkpoint) = (options.corpus, options.checkpoint);
        if app.workbench.is_some() {
            app.stage = Stage::Workbench;
        } else {
            app.open_models();
        }
        app
    }

    pub fn update(&mut self, input: Input) {
        match input {
            Input::Terminal(event) if self.stage == Stage::Workbench => {
                self.in_workbench(|workbench, explorer| workbench.handle(event, explorer));
            }
            Input::Terminal(event) => self.handle(event),
            Input::Reply(reply) => self.receive(reply),
            Input::Paused => self.case.end_pause(),
            Input::WorkerGone => self.lose_worker(),
        }
        if self.cursor.view == View::Compare && self.baseline().is_none() {
            self.cursor.show(View::Verdict);
        }
        self.request_what_is_missing();
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn is_typing(&self) -> bool {
        match &self.workbench {
            Some(workbench) if self.stage == Stage::Workbench => workbench.is_typing(),
            _ => !matches!(self.mode, Mode::Browse | Mode::Help),
        }
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.message = Some(Message::Warning(text.into()));
    }

    fn note(&mut self, text: impl Into<String>) {
        self.message = Some(Message::Note(text.into()));
    }

    /// The trace that the current view shows.
    pub fn shown(&self) -> Option<&Trace> {
        self.case.latest(|trace| self.cursor.view.can_show(trace))
    }

    /// What the Compare view puts on the left.
    pub fn baseline(&self) -> Option<&Trace> {
        self.pinned.as_ref().or(self.case.before())
    }

    fn field(&mut self) -> Option<&mut Field> {
        match &mut self.mode {
            Mode::Claim => Some(&mut self.claim.field),
            Mode::Prompt(prompt) => Some(&mut prompt.field),
            Mode::Picker(picker) => Some(&mut picker.field),
            Mode::Browse | Mode::Help => None,
        }
    }

    /// Closes any dialog. With no claim there is nothing to browse, so the keys go to the claim box.
    fn rest(&mut self) {
        self.mode = if self.case.is_empty() { Mode::Claim } else { Mode::Browse };
    }
}
