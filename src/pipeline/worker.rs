//! The thread that runs the models for the explorer. Only plain data leaves it.

mod queue;

use std::{ops::ControlFlow, path::Path};

use anyhow::{Context, Result, ensure};
pub use queue::{Channels, Step, serve};

use super::{Checkpoint, Engine, Trained};
use crate::{
    corpus::Library,
    net::show_waits,
    neural::{Backend, stop_on, use_threads},
    trace::{
        Verifiers,
        messages::{Cancel, Event, Job},
    },
};

struct Worker {
    library: Library,
    choose_backend: Box<dyn Fn() -> Result<Backend> + Send>,
    threads: usize,
    engine: Option<Engine>,
}

/// The backend is chosen on the worker's thread, because looking for a GPU can take seconds.
pub fn spawn(
    library: Library,
    choose_backend: impl Fn() -> Result<Backend> + Send + 'static,
    threads: usize,
) -> Result<Channels> {
    let mut worker = Worker { library, choose_backend: Box::new(choose_backend), threads, engine: None };
    serve(move |step| worker.take(step))
}

impl Worker {
    fn take(&mut self, step: Step) -> Result<()> {
        let cancel = &step.request.cancel;
        let go_on = || if cancel.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        stop_on(cancel.clone());
        let waiting = step.clone();
        show_waits(move |countdown| {
            waiting.say(Event::Waiting(countdown.to_owned()));
            if waiting.request.cancel.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        match &step.request.job {
            Job::Open { corpus, checkpoint } => {
                self.open(corpus, checkpoint.as_deref(), cancel)?;
                step.say(Event::Ready { setup: self.engine()?.setup().clone().into(), corpora: self.library.names() });
            }
            Job::Suggest(typed) => {
                let (titles, replaces) = self.engine()?.corpus().suggest(typed)?;
                step.say(Event::Titles { titles, replaces });
            }
            Job::Pages(ids) => {
                let corpus = self.engine()?.corpus();
                let pages = ids.iter().filter_map(|id| corpus.page(id).transpose());
                step.say(Event::Pages(pages.collect::<Result<_>>()?));
            }
            Job::Check(query) => {
                self.follow_corpus(&step)?;
                let trace = self.engine()?.check_in_steps(query, |trace| {
                    step.say(Event::Trace(Box::new(trace.clone())));
                    go_on()
                })?;
                step.say(Event::Trace(Box::new(trace)));
            }
            Job::Resolve(sentences) => step.say(Event::Claims(self.engine()?.claims_of(sentences)?)),
            Job::CheckAside(query) => {
                step.say(Event::Trace(Box::new(self.engine()?.check_in_steps(query, |_| go_on())?)))
            }
            Job::WhatIf(queries) => {
                let Some(query) = queries.get(step.index) else { return Ok(()) };
                if let Some(verdict) = self.engine()?.check_in_steps(query, |_| go_on())?.verdict {
                    step.say(Event::WhatIf { index: step.index, verdict });
                }
            }
        }
        Ok(())
    }

    /// Keeps the loaded models if the weights are the same. A folder may have been trained into since it was loaded.
    fn open(&mut self, corpus: &str, folder: Option<&Path>, cancel: &Cancel) -> Result<()> {
        let (corpus, checkpoint) = (self.library.open(corpus)?, Checkpoint::open(folder)?);
        let is_loaded = |engine: &&mut Engine| {
            engine.setup().checkpoint == checkpoint.name && engine.setup().weights == checkpoint.hash(&Trained::ALL)
        };
        if let Some(engine) = self.engine.as_mut().filter(is_loaded) {
            engine.use_corpus(corpus);
            return Ok(());
        }
        let engine = Engine::load(&checkpoint, (self.choose_backend)()?, Verifiers::Both, corpus)?;
        // The explorer no longer listens to this request, and would not learn that the models had changed.
        ensure!(!cancel.is_cancelled(), "cancelled");
        self.engine = Some(engine);
        use_threads(self.threads);
        Ok(())
    }

    /// Another program may have changed the corpus since it was opened.
    fn follow_corpus(&mut self, step: &Step) -> Result<()> {
        let Some(engine) = &mut self.engine else { return Ok(()) };
        if let Some(corpus) = self.library.newer(engine.corpus())? {
            engine.use_corpus(corpus);
            step.say(Event::Ready { setup: engine.setup().clone().into(), corpora: self.library.names() });
        }
        Ok(())
    }

    fn engine(&mut self) -> Result<&mut Engine> {
        self.engine.as_mut().context("the models are not loaded")
    }
}
