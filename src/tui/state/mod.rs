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
mod paragraph;
mod perform;
mod picker;
mod recorder;
mod talk;
mod visit;
mod work;

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

pub use case::{Case, Outcome, Progress};
pub use claims::{Claim, ClaimBox};
use crossterm::event::Event;
pub use dialogs::Prompt;
pub use hops::Values;
pub use input::WHEEL_ROWS;
pub use moves::{Cursor, clamped, stepped};
pub use paragraph::{MAX_SENTENCES, ParagraphState};
pub use picker::{Choice, Picker};
pub use recorder::Recorder;
pub use talk::Talk;
pub use visit::Stage;
pub use work::Worker;

pub use super::item::Item;
use super::{
    Options, Workbench,
    config::Config,
    field::Field,
    keys::Keymap,
    message::Message,
    sheet::Drawn,
    theme::{Role, StyleSpec, Theme, ThemeName},
};
use crate::{
    session::Session,
    trace::{
        Setup, Trace,
        messages::{Reply, Request},
    },
};
pub use crate::{
    session::View,
    steps::{Branch, Moment, Phase, forest},
    trace::Removal,
};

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
    pub recorder: Recorder,
    pub talk: Option<Talk>,
    pub paragraph_state: Option<ParagraphState>,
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
    Paragraph,
    Prompt(Prompt),
    Picker(Picker),
}

pub enum Input {
    Terminal(Event),
    Reply(Reply),
    /// The user has stopped typing for a moment.
    Paused,
    /// The time that `Effect::Wake` asked for has passed.
    Woken,
    /// How a save or an export went.
    Told(Message),
    WorkerGone,
}

pub enum Effect {
    Send(Request),
    /// Asks for `Input::Paused`, and takes back the last such wish.
    AwaitPause,
    /// Asks for `Input::Woken`, or only takes back the last such wish.
    Wake(Option<Duration>),
    Remember(String),
    Save(Session),
    SaveAs(Session, PathBuf),
    Export(Session, PathBuf),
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
            recorder: Recorder::new(options.session),
            talk: None,
            paragraph_state: None,
            message: None,
            drawn: Drawn::default(),
            styles: config.styles,
            effects: Vec::new(),
            workbench: options.workbench,
        };
        (app.worker.corpus, app.worker.checkpoint) = (options.corpus, options.checkpoint);
        if app.workbench.is_some() {
            app.stage = Stage::Workbench;
        } else if app.recorder.session.records.is_empty() {
            app.open_models();
        } else if options.talk {
            app.start_talk(options.autoplay);
        } else {
            app.replay(app.recorder.session.position);
        }
        if !options.answer.is_empty() {
            app.peruse(options.answer);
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
            Input::Woken => self.play_on(),
            Input::Told(message) => self.message = Some(message),
            Input::WorkerGone => self.lose_worker(),
        }
        if self.cursor.view == View::Compare && self.baseline().is_none() {
            self.cursor.show(View::Verdict);
        }
        self.request_what_is_missing();
        self.record();
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn is_typing(&self) -> bool {
        match &self.workbench {
            Some(workbench) if self.stage == Stage::Workbench => workbench.is_typing(),
            _ => !matches!(self.mode, Mode::Browse | Mode::Help | Mode::Paragraph),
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

    /// What made the trace on the screen, or will make the next.
    pub fn setup(&self) -> Option<&Setup> {
        self.case.finished().map(|trace| &trace.setup).or(self.worker.setup.as_ref())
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
            Mode::Browse | Mode::Help | Mode::Paragraph => None,
        }
    }

    /// Closes any dialog. With no claim there is nothing to browse, so the keys go to the claim box.
    fn rest(&mut self) {
        self.mode = if self.case.is_empty() { Mode::Claim } else { Mode::Browse };
    }
}
