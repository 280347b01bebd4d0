//! Feeds the state with events, carries out its effects, and draws after each change and at no other time.

use std::{sync::mpsc::Sender, time::Duration};

use anyhow::Result;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc::UnboundedReceiver,
    time::{Instant, sleep_until},
};

use super::{
    history::History,
    state::{App, Effect, Input, Stage},
    terminal::{self, Screen},
    view,
};
use crate::trace::messages::{Reply, Request};

/// A check that starts between two keystrokes costs little, since the next one cancels it.
const TYPING_PAUSE: Duration = Duration::from_millis(100);

pub struct EventLoop {
    app: App,
    screen: Screen,
    history: History,
    requests: Sender<Request>,
    pause_ends: Option<Instant>,
}

impl EventLoop {
    pub fn new(app: App, screen: Screen, history: History, requests: Sender<Request>) -> Self {
        Self { app, screen, history, requests, pause_ends: None }
    }

    pub async fn run(mut self, mut replies: UnboundedReceiver<Reply>) -> Result<()> {
        let mut hang_up = signal(SignalKind::hangup())?;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut events = terminal::events();
        let mut worker_runs = true;
        loop {
            for effect in self.app.take_effects() {
                match effect {
                    Effect::Quit => return Ok(()),
                    // If the worker has gone, its closed channel says so below.
                    Effect::Send(request) => drop(self.requests.send(request)),
                    Effect::AwaitPause => self.pause_ends = Some(Instant::now() + TYPING_PAUSE),
                    Effect::Copy(text) => self.screen.copy(&text)?,
                    Effect::Mouse(on) => self.screen.set_mouse(on)?,
                    Effect::Repaint => self.screen.repaint()?,
                    Effect::Suspend => self.screen.suspend()?,
                    Effect::Remember(claim) => {
                        self.history.append(&claim).unwrap_or_else(|error| self.app.warn(format!("{error:#}")));
                    }
                }
            }
            // A burst of text needs one frame. Other keys act on what is drawn, so each gets its own.
            if events.is_empty() || !self.app.is_typing() {
                self.screen.draw(|frame| match self.app.stage {
                    Stage::Workbench => self.app.in_workbench(|workbench, explorer| workbench.draw(explorer, frame)),
                    _ => self.app.drawn = view::draw(&self.app, frame),
                })?;
            }
            let input = tokio::select! {
                biased;
                _ = hang_up.recv() => return Ok(()),
                _ = terminate.recv() => return Ok(()),
                _ = interrupt.recv() => return Ok(()),
                event = events.recv() => match event {
                    Some(event) => Input::Terminal(event),
                    None => return Ok(()),
                },
                reply = replies.recv(), if worker_runs => {
                    worker_runs = reply.is_some();
                    reply.map_or(Input::WorkerGone, Input::Reply)
                }
                () = sleep_until(self.pause_ends.unwrap_or_else(Instant::now)), if self.pause_ends.is_some() => {
                    self.pause_ends = None;
                    Input::Paused
                }
            };
            self.app.update(input);
        }
    }
}
