//! The thread that runs the models for the explorer. Only plain data leaves it.

mod queue;

use std::{ops::ControlFlow, path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
pub use queue::{Channels, Task, serve};

use super::{Checkpoint, Engine, ModelChoice, NamedCalibration, Sources, Trained};
use crate::{
    corpus::Library,
    net::show_waits,
    neural::{Backend, stop_on, use_threads},
    trace::{
        BUILT_IN, Evidence, Query, Setup, Trace, Verifiers,
        messages::{Cancel, Event, Job},
    },
};

struct Worker {
    library: Library,
    /// They stand in for a corpus of their name, while that is the one that is open.
    sources: Option<Arc<Sources>>,
    open_sources: Option<Arc<Sources>>,
    choose_backend: Box<dyn Fn() -> Result<Backend> + Send>,
    calibration: NamedCalibration,
    model: Option<ModelChoice>,
    threads: usize,
    engine: Option<Engine>,
}

/// The backend is chosen on the worker's thread, because looking for a GPU can take seconds.
pub fn spawn(
    library: Library,
    sources: Option<Sources>,
    choose_backend: impl Fn() -> Result<Backend> + Send + 'static,
    calibration: NamedCalibration,
    model: Option<ModelChoice>,
    threads: usize,
) -> Result<Channels> {
    let (sources, choose_backend) = (sources.map(Arc::new), Box::new(choose_backend));
    let mut worker =
        Worker { library, sources, open_sources: None, choose_backend, calibration, model, threads, engine: None };
    serve(move |step| worker.take(step))
}

impl Worker {
    fn take(&mut self, step: Task) -> Result<()> {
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
                let sources = self.sources.clone().filter(|sources| sources.name() == *corpus);
                ensure!(
                    sources.is_some() || !Sources::is_name(corpus),
                    "this was checked against {corpus}: give those files, unchanged, with --source"
                );
                self.open(if sources.is_some() { BUILT_IN } else { corpus }, checkpoint.as_deref(), cancel)?;
                self.open_sources = sources;
                let corpora = self.sources.iter().map(|sources| sources.name()).chain(self.library.names()).collect();
                step.say(Event::Ready { setup: self.setup()?.into(), corpora });
            }
            Job::Suggest(_) if self.open_sources.is_some() => {}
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
                let trace = self.check(query, true, |trace| {
                    step.say(Event::Trace(Box::new(trace.clone())));
                    go_on()
                })?;
                step.say(Event::Trace(Box::new(trace)));
            }
            Job::Resolve(statements) => {
                let sources = self.open_sources.clone();
                let query = |claim: &str| with_sources(&Query::new(claim), sources.as_deref());
                step.say(Event::Claims(self.engine()?.claims_of(statements, &query)?));
            }
            Job::CheckAside(query) => step.say(Event::Trace(Box::new(self.check(query, true, |_| go_on())?))),
            Job::WhatIf(queries) => {
                let Some(query) = queries.get(step.index) else { return Ok(()) };
                if let Some(verdict) = self.check(query, false, |_| go_on())?.verdict {
                    step.say(Event::WhatIf { index: step.index, verdict });
                }
            }
        }
        Ok(())
    }

    fn check(
        &mut self,
        query: &Query,
        explains: bool,
        mut watch: impl FnMut(&Trace) -> ControlFlow<()>,
    ) -> Result<Trace> {
        let Some(sources) = self.open_sources.clone() else { return self.engine()?.run_stages(query, explains, watch) };
        let setup = self.setup()?;
        // The explorer knows a trace by the query that it sent.
        let as_asked = |mut trace: Trace| {
            sources.locate(&mut trace);
            Trace { query: query.clone(), setup: setup.clone(), ..trace }
        };
        let given = with_sources(query, Some(&sources));
        self.engine()?.run_stages(&given, explains, |trace| watch(&as_asked(trace.clone()))).map(as_asked)
    }

    fn setup(&mut self) -> Result<Setup> {
        let setup = self.engine()?.setup().clone();
        Ok(Setup { corpus: self.open_sources.as_ref().map_or(setup.corpus, |sources| sources.name()), ..setup })
    }

    /// Keeps the loaded models if the weights are the same. A folder may have been trained into since it was loaded.
    fn open(&mut self, corpus: &str, folder: Option<&Path>, cancel: &Cancel) -> Result<()> {
        let (corpus, checkpoint) =
            (self.library.open(corpus)?, Checkpoint::open(folder)?.calibrated(self.calibration.clone()));
        let is_loaded = |engine: &&mut Engine| {
            engine.setup().checkpoint == checkpoint.name && engine.setup().weights == checkpoint.hash(&Trained::ALL)
        };
        if let Some(engine) = self.engine.as_mut().filter(is_loaded) {
            engine.use_corpus(corpus);
            return Ok(());
        }
        let backend = (self.choose_backend)()?;
        let engine =
            Engine::load(&checkpoint, backend, Verifiers::Both, corpus)?.with_model(self.model.as_ref(), backend)?;
        // The explorer no longer listens to this request, and would not learn that the models had changed.
        ensure!(!cancel.is_cancelled(), "cancelled");
        self.engine = Some(engine);
        use_threads(self.threads);
        Ok(())
    }

    /// Another program may have changed the corpus since it was opened.
    fn follow_corpus(&mut self, step: &Task) -> Result<()> {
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

/// What would be searched for in a corpus is given from the sources.
fn with_sources(query: &Query, sources: Option<&Sources>) -> Query {
    match sources.filter(|_| query.evidence == Evidence::Retrieved) {
        Some(sources) => Query { evidence: sources.evidence_for(&query.claim), ..query.clone() },
        None => query.clone(),
    }
}
