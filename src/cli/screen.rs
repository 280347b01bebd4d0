//! What the commands share that open the screen.

use anyhow::Result;

use super::output::note;
use crate::{
    analysis::dataset::Dataset,
    home::Home,
    session::Session,
    trace::{BUILT_IN, is_remote},
    tui::{self, ThemeName},
};

#[derive(clap::Args)]
pub struct ScreenArgs {
    /// A corpus's name, "wikipedia", or a wiki's api.php [default: the one on record, or built-in]
    #[arg(long, value_name = "NAME")]
    pub corpus: Option<String>,
    /// Check against these documents, JSON records or CSV tables, and not a corpus
    #[arg(long = "source", value_name = "FILE", num_args = 1.., conflicts_with = "corpus")]
    #[cfg(feature = "torch")]
    sources: Vec<std::path::PathBuf>,
    /// [default: the config file's, or the one that suits the terminal]
    #[arg(long, value_enum, ignore_case = true)]
    theme: Option<ThemeName>,
    /// Leave the mouse to the terminal
    #[arg(long)]
    no_mouse: bool,
    #[cfg(feature = "torch")]
    #[command(flatten)]
    models: super::with_models::options::ModelArgs,
    #[cfg(feature = "torch")]
    #[command(flatten)]
    outside: super::with_models::outside::OutsideArgs,
}

/// The corpus of the trace that a session stands at.
pub fn corpus_of(session: &Session) -> Option<String> {
    Some(session.records.get(session.position.record)?.trace.setup.corpus.clone())
}

impl ScreenArgs {
    /// Refuses claims whose evidence is out of reach. A session names its own corpus.
    #[cfg(feature = "torch")]
    pub fn admit(&self, dataset: &Dataset, has_session: bool) -> Result<()> {
        let is_chosen = self.corpus.is_some() || !self.sources.is_empty() || has_session;
        if is_chosen {
            note(&dataset.reading);
            return Ok(());
        }
        super::with_models::dataset::admit(dataset, false, || self.models.library()?.open(BUILT_IN))
    }

    #[cfg(not(feature = "torch"))]
    pub fn admit(&self, dataset: &Dataset, _: bool) -> Result<()> {
        note(&dataset.reading);
        Ok(())
    }

    /// Runs the screen with a worker behind it. `recorded` is the corpus that a file names, which may be no wiki.
    pub fn open(self, options: tui::Options, recorded: Option<String>) -> Result<()> {
        let corpus = self.corpus.clone().or(recorded.filter(|name| !is_remote(name))).unwrap_or(BUILT_IN.to_owned());
        let options =
            tui::Options { home: Home::find()?.0, corpus, theme: self.theme, no_mouse: self.no_mouse, ..options };
        self.run(options)
    }

    /// It ends the process, since an ordinary exit destroys libtorch's globals while the worker may be using them.
    #[cfg(feature = "torch")]
    fn run(self, options: tui::Options) -> Result<()> {
        use crate::pipeline::worker;

        let (library, models) = (self.models.library()?, self.models);
        super::contact::ask_once(&options.corpus)?;
        // A misspelt name is better told in the shell than on a screen that has nothing to show.
        self.corpus.iter().filter(|name| *name != BUILT_IN).try_for_each(|name| library.open(name).map(drop))?;
        let (options, threads) = (tui::Options { checkpoint: models.checkpoint.clone(), ..options }, models.threads());
        let sources = super::answer::read_sources(&self.sources)?;
        let options =
            tui::Options { corpus: sources.as_ref().map_or(options.corpus, |sources| sources.name()), ..options };
        let (calibration, model) = (models.calibration()?, self.outside.choice()?);
        let (requests, replies) =
            worker::spawn(library, sources, move || models.backend(), calibration, model, threads)?;
        let result =
            tui::run(options, requests, replies).map(tell_where).inspect_err(|error| note(format!("error: {error:#}")));
        #[expect(unsafe_code)]
        {
            unsafe extern "C" {
                safe fn _exit(status: i32) -> !;
            }
            _exit(result.is_err().into())
        }
    }

    #[cfg(not(feature = "torch"))]
    fn run(self, options: tui::Options) -> Result<()> {
        use crate::trace::messages::{Event, Reply, Request};

        let ((requests, waiting), (sender, replies)) =
            (std::sync::mpsc::channel(), tokio::sync::mpsc::unbounded_channel());
        std::thread::spawn(move || {
            let event = || Event::Failed("this build has no libtorch, so it can only replay sessions".to_owned());
            waiting
                .into_iter()
                .try_for_each(|Request { revision, .. }| sender.send(Reply { revision, event: event() }).ok())
        });
        tui::run(options, requests, replies).map(tell_where)
    }
}

fn tell_where(saved: Option<std::path::PathBuf>) {
    saved.inspect(|path| note(format!("The session is in {}", path.display())));
}
