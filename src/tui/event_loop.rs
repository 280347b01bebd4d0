//! Feeds the state with events, carries out its effects, and draws after each change and at no other time.

use std::{sync::mpsc::Sender, time::Duration};

use anyhow::Result;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc::UnboundedReceiver,
    time::{Instant, sleep_until},
};

use super::{
    events::events,
    history::History,
    message::Message,
    scribe::{Errand, Scribe},
    state::{App, Effect, Input, Stage},
    terminal::Screen,
    view,
};
use crate::trace::messages::{Job, Reply, Request};

/// A check that starts between two keystrokes costs little, since the next one cancels it.
const TYPING_PAUSE: Duration = Duration::from_millis(60);
/// An edit that needs no encoder is answered within this time, so its old trace need not flash up as stale.
const QUICK_CHECK: Duration = Duration::from_millis(10);

pub struct EventLoop<'a> {
    app: &'a mut App,
    scribe: &'a Scribe,
    screen: Screen,
    history: History,
    requests: Sender<Request>,
    pause_ends: Option<Instant>,
    wakes: Option<Instant>,
    /// No frame is drawn before then, unless the check ends or the user does something.
    quick_check_ends: Option<Instant>,
}

impl<'a> EventLoop<'a> {
    pub fn new(
        app: &'a mut App,
        scribe: &'a Scribe,
        screen: Screen,
        history: History,
        requests: Sender<Request>,
    ) -> Self {
        Self { app, scribe, screen, history, requests, pause_ends: None, wakes: None, quick_check_ends: None }
    }

    pub async fn run(
        mut self,
        mut replies: UnboundedReceiver<Reply>,
        mut told: UnboundedReceiver<Message>,
    ) -> Result<()> {
        let mut hang_up = signal(SignalKind::hangup())?;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut events = events();
        let mut worker_runs = true;
        loop {
            for effect in self.app.take_effects() {
                match effect {
                    Effect::Quit => return Ok(()),
                    Effect::Send(request) => self.send(request),
                    Effect::AwaitPause => self.pause_ends = Some(Instant::now() + TYPING_PAUSE),
                    Effect::Wake(time) => self.wakes = time.map(|time| Instant::now() + time),
                    Effect::Save(session) => self.scribe.send(Errand::Save(session)),
                    Effect::SaveAs(session, path) => self.scribe.send(Errand::SaveAs(session, path)),
                    Effect::Export(session, path) => {
                        self.scribe.send(Errand::Export(session, path, self.app.theme.name))
                    }
                    Effect::Copy(text) => self.screen.copy(&text)?,
                    Effect::Mouse(on) => self.screen.set_mouse(on)?,
                    Effect::Repaint => self.screen.repaint()?,
                    Effect::Suspend => self.screen.suspend()?,
                    Effect::Remember(claim) => {
                        self.history.add(&claim).unwrap_or_else(|error| self.app.warn(format!("{error:#}")));
                    }
                }
            }
            if self.wants_frame(!events.is_empty(), !replies.is_empty()) {
                self.screen.draw(|frame| match self.app.stage {
                    Stage::Workbench => self.app.in_workbench(|workbench, explorer| workbench.draw(explorer, frame)),
                    _ => self.app.drawn = view::draw(self.app, frame),
                })?;
            }
            let input = tokio::select! {
                biased;
                _ = hang_up.recv() => return Ok(()),
                _ = terminate.recv() => return Ok(()),
                _ = interrupt.recv() => return Ok(()),
                event = events.recv() => match event {
                    Some(event) => {
                        self.quick_check_ends = None;
                        Input::Terminal(event)
                    }
                    None => return Ok(()),
                },
                reply = replies.recv(), if worker_runs => {
                    worker_runs = reply.is_some();
                    reply.map_or(Input::WorkerGone, Input::Reply)
                }
                Some(message) = told.recv() => Input::Told(message),
                () = expiry(&mut self.wakes) => Input::Woken,
                () = expiry(&mut self.pause_ends) => Input::Paused,
                () = expiry(&mut self.quick_check_ends) => continue,
            };
            self.app.update(input);
        }
    }

    fn send(&mut self, request: Request) {
        if matches!(request.job, Job::Check(_)) {
            self.quick_check_ends = Some(Instant::now() + QUICK_CHECK);
        }
        if self.requests.send(request).is_err() {
            self.app.update(Input::WorkerGone);
        }
    }

    /// A burst of text or of replies needs one frame. Other keys act on what is drawn, so each gets its own.
    fn wants_frame(&mut self, keys_wait: bool, replies_wait: bool) -> bool {
        self.quick_check_ends.take_if(|_| self.app.case.finished().is_some());
        if keys_wait { !self.app.is_typing() } else { !replies_wait && self.quick_check_ends.is_none() }
    }
}

/// Waits for a timer and clears it. One that is not set never expires.
async fn expiry(timer: &mut Option<Instant>) {
    match *timer {
        Some(end) => sleep_until(end).await,
        None => std::future::pending().await,
    }
    *timer = None;
}
