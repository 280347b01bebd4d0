//! An explorer with no terminal and no models.

use std::{collections::VecDeque, path::Path};

use crossterm::event::{Event as Terminal, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::{
    backend::TestBackend,
    buffer::{Buffer, Cell},
};

use super::{RODNEY_KING, tape};
use crate::{
    trace::{
        Label, Place, Query, Setup, Trace,
        messages::{Event, Job, Reply, Request},
    },
    tui::{
        Claim, Options, ThemeName,
        config::Config,
        keys::Key,
        state::{App, Effect, Input},
        view,
    },
};

pub struct Session {
    pub app: App,
    pub size: (u16, u16),
    /// Sent to the worker, and not yet answered.
    pub waiting: VecDeque<Request>,
    /// Every job that was answered.
    pub answered: Vec<Job>,
    pub copied: String,
    pub saved: Option<crate::session::Session>,
    /// Every request to open the models fails.
    pub lacks_models: bool,
    pub has_quit: bool,
    /// If set, the worker answers every query with this trace, and not from the tape.
    pub only_trace: Option<Trace>,
    setup: Setup,
    awaits_pause: bool,
}

impl Session {
    /// At the first screen, with the models still loading.
    pub fn starting(options: Options, config: &str) -> Self {
        let options = Options { corpus: "built-in".to_owned(), ..options };
        let config = Config::parse("config.toml".as_ref(), config).unwrap();
        let theme = config.theme.unwrap_or(ThemeName::Dark);
        let mut session = Self {
            app: App::new(options, config, theme, Vec::new()),
            size: (120, 40),
            waiting: VecDeque::new(),
            answered: Vec::new(),
            copied: String::new(),
            saved: None,
            lacks_models: false,
            has_quit: false,
            only_trace: None,
            setup: recorded(RODNEY_KING).setup,
            awaits_pause: false,
        };
        session.carry_out_effects();
        session
    }

    pub fn new() -> Self {
        let mut session = Self::starting(Options::default(), "");
        session.settle();
        session
    }

    pub fn on(claim: &str) -> Self {
        let mut session = Self::new();
        session.keys(&format!("{claim}<enter>"));
        session
    }

    /// On a file's claim. Of its gold sets, one is found and the other cannot be.
    pub fn on_labelled_claim() -> Self {
        let place = |page: &str, line| Place(page.to_owned(), line);
        let evidence = vec![
            vec![place("1992_Los_Angeles_riots", 1), place("Los_Angeles_County", 0)],
            vec![place("Cook_County", 0), place("Microsoft", 0), place("No_such_page", 0)],
        ];
        let claim = Claim {
            id: "7".to_owned(),
            text: RODNEY_KING.to_owned(),
            label: Some(Label::Supports),
            two_way: false,
            evidence,
        };
        let claims = vec![(claim, Query::new(RODNEY_KING))];
        let mut session = Self::starting(Options { claims, ..Options::default() }, "");
        session.keys("<ctrl-o>7<enter>");
        session
    }

    /// Presses keys, with named ones in angle brackets. The worker catches up whenever the user is not typing.
    pub fn keys(&mut self, keys: &str) -> &mut Self {
        for key in parse(keys) {
            self.press(key);
            if !self.app.is_typing() {
                self.settle();
            }
        }
        self.settle()
    }

    /// Presses keys while the worker stands still.
    pub fn keys_alone(&mut self, keys: &str) -> &mut Self {
        parse(keys).into_iter().for_each(|key| self.press(key));
        self
    }

    fn press(&mut self, Key { code, modifiers }: Key) {
        if !self.app.is_typing() {
            self.draw();
        }
        self.input(Input::Terminal(Terminal::Key(KeyEvent::new(code, modifiers))));
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.input(Input::Terminal(Terminal::Paste(text.to_owned())));
        self.settle()
    }

    pub fn mouse(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) -> &mut Self {
        self.draw();
        self.input(Input::Terminal(Terminal::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })));
        self.settle()
    }

    pub fn click(&mut self, at: (u16, u16)) -> &mut Self {
        self.mouse(MouseEventKind::Down(MouseButton::Left), at)
    }

    pub fn input(&mut self, input: Input) {
        self.app.update(input);
        self.carry_out_effects();
    }

    fn carry_out_effects(&mut self) {
        for effect in self.app.take_effects() {
            match effect {
                Effect::Send(request) => self.waiting.push_back(request),
                Effect::AwaitPause => self.awaits_pause = true,
                Effect::Copy(text) => self.copied = text,
                Effect::Quit => self.has_quit = true,
                Effect::Save(session) => self.saved = Some(session),
                Effect::Wake(_) | Effect::SaveAs(..) | Effect::Export(..) => {}
                Effect::Remember(_) | Effect::Mouse(_) | Effect::Repaint | Effect::Suspend => {}
            }
        }
    }

    /// Lets the typing pause pass, and answers requests until there are none.
    pub fn settle(&mut self) -> &mut Self {
        if std::mem::take(&mut self.awaits_pause) {
            self.input(Input::Paused);
        }
        while let Some(request) = self.waiting.pop_front() {
            if !request.cancel.is_cancelled() {
                let events = self.answer(&request.job);
                self.reply(&request, events);
                self.answered.push(request.job);
            }
        }
        self
    }

    pub fn reply(&mut self, request: &Request, events: impl IntoIterator<Item = Event>) {
        for event in events {
            self.input(Input::Reply(Reply { revision: request.revision, event }));
        }
    }

    fn answer(&mut self, job: &Job) -> Vec<Event> {
        let only = self.only_trace.as_ref();
        let events = match job {
            Job::Open { checkpoint, .. } if checkpoint.as_deref() == Some(Path::new("empty")) => {
                return vec![Event::Failed("empty holds no weights".to_owned())];
            }
            Job::Open { .. } if self.lacks_models => return vec![Event::Failed("run `hopscope setup`".to_owned())],
            Job::Open { corpus, checkpoint } => {
                self.setup = Setup { corpus: corpus.clone(), ..recorded(RODNEY_KING).setup };
                if let Some(folder) = checkpoint {
                    (self.setup.checkpoint, self.setup.weights) = (folder.display().to_string(), "0ddba115".to_owned());
                }
                vec![Event::Ready {
                    setup: self.setup.clone().into(),
                    corpora: ["built-in", "other"].map(String::from).into(),
                }]
            }
            Job::Suggest(typed) => {
                let (titles, replaces) = if only.is_some() { (vec![typed.clone()], 3) } else { tape::titles(typed) };
                vec![Event::Titles { titles, replaces }]
            }
            Job::Pages(_) if only.is_some() => vec![Event::Pages(only.map(super::hostile::pages).unwrap_or_default())],
            Job::Pages(ids) => vec![Event::Pages(ids.iter().filter_map(|id| tape::page(id)).collect())],
            Job::Resolve(statements) => vec![Event::Claims(statements.iter().map(super::answer::claim_of).collect())],
            Job::Check(query) | Job::CheckAside(query) => match only.cloned().map_or_else(|| tape::check(query), Ok) {
                Ok(trace) => {
                    vec![Event::Trace(Trace { query: query.clone(), setup: self.setup.clone(), ..trace }.into())]
                }
                Err(why) => return vec![Event::Failed(why)],
            },
            Job::WhatIf(queries) => {
                let verdict = |query| only.and_then(|trace| trace.verdict).unwrap_or_else(|| tape::what_if(query));
                queries
                    .iter()
                    .map(verdict)
                    .enumerate()
                    .map(|(index, verdict)| Event::WhatIf { index, verdict })
                    .collect()
            }
        };
        events.into_iter().chain([Event::Done]).collect()
    }

    pub fn draw(&mut self) -> Buffer {
        let mut terminal = ratatui::Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        terminal.draw(|frame| self.app.drawn = view::draw(&self.app, frame)).unwrap().buffer.clone()
    }

    pub fn screen(&mut self) -> String {
        let buffer = self.draw();
        let row = |cells: &[Cell]| cells.iter().map(Cell::symbol).collect::<String>().trim_end().to_owned();
        buffer.content.chunks(self.size.0.max(1).into()).map(row).collect::<Vec<_>>().join("\n")
    }

    /// The column and row at which `text` first stands.
    #[track_caller]
    pub fn find(&mut self, text: &str) -> (u16, u16) {
        let screen = self.screen();
        let column = |line: &str| Some(line[..line.find(text)?].chars().count() as u16);
        let found = screen.lines().zip(0..).find_map(|(line, row)| Some((column(line)?, row)));
        found.unwrap_or_else(|| panic!("{text:?} is not on the screen:\n{screen}"))
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.find(text);
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} is on the screen:\n{screen}");
        self
    }

    /// The edits in force, as commands.
    pub fn edits(&self) -> Vec<String> {
        self.app.case.query().edits.iter().map(ToString::to_string).collect()
    }
}

pub fn recorded(claim: &str) -> Trace {
    tape::check(&Query::new(claim)).unwrap()
}

fn parse(mut text: &str) -> Vec<Key> {
    let mut keys = Vec::new();
    while let Some(first) = text.chars().next() {
        let named = text
            .strip_prefix('<')
            .and_then(|rest| Some((rest.get(..rest.get(1..)?.find('>')? + 1)?, rest[1..].split_once('>')?.1)));
        let (name, rest) = named.unwrap_or(text.split_at(first.len_utf8()));
        keys.push(Key::try_from(name.to_owned()).unwrap());
        text = rest;
    }
    keys
}
