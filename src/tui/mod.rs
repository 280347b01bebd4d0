//! The explorer. An event becomes an `Action`, `state` changes and asks for effects, and `view` draws.
//! Only `event_loop`, `events`, `terminal` and `scribe` touch the outside world, and the models are reached only by messages.

#[macro_use]
mod text;

mod actions;
pub mod camera;
mod config;
mod event_loop;
mod events;
mod field;
mod history;
mod item;
mod keys;
mod message;
mod scribe;
mod sheet;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod view;
mod workbench;

use std::{
    fs,
    io::{IsTerminal, stdin, stdout},
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::mpsc::Sender,
};

use anyhow::{Context, Result, anyhow, ensure};
use config::Config;
use event_loop::EventLoop;
use history::History;
use scribe::{Errand, Scribe};
use state::App;
pub use state::{Claim, MAX_SENTENCES};
use terminal::Screen;
pub use theme::ThemeName;
use tokio::sync::mpsc::UnboundedReceiver;
pub use workbench::{Pages, Workbench};

use crate::{
    home::Home,
    session::{Session, Store},
    trace::{
        Query,
        answer::Statement,
        messages::{Reply, Request},
    },
};

#[derive(Default)]
pub struct Options {
    /// The folder that holds the config file, the claim history and the log.
    pub home: PathBuf,
    pub corpus: String,
    pub checkpoint: Option<PathBuf>,
    /// Overrides the config file.
    pub theme: Option<ThemeName>,
    pub no_mouse: bool,
    /// Claims to pick from, each with its gold answer and, apart from that, what the models may see.
    pub claims: Vec<(Claim, Query)>,
    /// A text to check sentence by sentence, from the start.
    pub answer: Vec<Statement>,
    /// With one, it has the screen first, and the models are loaded only when a trace needs them.
    pub workbench: Option<Workbench>,
    /// If it holds a trace, that is replayed, and the models are loaded only when they are needed.
    pub session: Session,
    /// Where the session came from.
    pub store: Option<Store>,
    /// Play the session as a demo, which saves nothing unasked.
    pub talk: bool,
    pub autoplay: bool,
}

/// Runs the explorer until the user quits. Returns the file that the session was saved to, if it was.
pub fn run(
    mut options: Options,
    requests: Sender<Request>,
    replies: UnboundedReceiver<Reply>,
) -> Result<Option<PathBuf>> {
    ensure!(
        stdin().is_terminal() && stdout().is_terminal(),
        "the explorer needs a terminal; in a script, use `hopscope check \"CLAIM\"`"
    );
    fs::create_dir_all(&options.home).with_context(|| format!("cannot create {}", options.home.display()))?;
    let config = Config::load(&options.home.join("config.toml"))?;
    let history = History(config.history.unwrap_or(true).then(|| options.home.join("history.txt")));
    let log = options.home.join("explorer.log");
    let theme = options.theme.or(config.theme).unwrap_or_else(terminal::suitable_theme);
    let store = options.store.take().unwrap_or_else(|| Store::new(Home(options.home.clone()).sessions()));
    let (messages, told) = tokio::sync::mpsc::unbounded_channel();
    let scribe = Scribe::start(store, history.0.is_some() && !options.talk, messages);
    let mut app = App::new(options, config, theme, history.read());

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // Unwinding drops the screen, which gives the terminal back before the failure is reported.
    let explore = AssertUnwindSafe(|| {
        let screen = Screen::open(app.mouse, &log)?;
        runtime.block_on(EventLoop::new(&mut app, &scribe, screen, history, requests).run(replies, told))
    });
    let explored = catch_unwind(explore);
    if explored.is_ok() {
        let errand = if app.recorder.has_changed { Errand::Save } else { Errand::SavePosition };
        scribe.send(errand(app.session()));
    }
    let saved = scribe.finish();
    explored.map_err(|_| anyhow!("the explorer crashed, which is a bug; see {}", log.display()))?.and(saved)
}
