//! Runs the stages for a query: `Engine::check` gives the whole `Trace`.

mod answers;
mod baselines;
mod checkpoint;
mod graph;
mod hops;
mod memo;
mod paragraph;
mod parallel;
pub mod parse;
mod phrases;
mod premises;
mod retrieval;
pub mod search;
mod sources;
mod stages;
mod verifiers;
mod windows;
pub mod worker;

use std::{
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Instant,
};

use anyhow::{Result, bail};
pub use checkpoint::{Checkpoint, Trained};
pub use parallel::in_order;
pub use sources::Sources;
pub use stages::{Encoders, Reach, Stages};

use self::verifiers::Models;
use crate::{
    corpus::Corpus,
    neural::{Backend, use_all_threads_by_default},
    trace::{Graph, POOL_SIZES, Query, Retrieval, Setup, Trace, Verdict, Verifiers},
};

/// Each verifier is calibrated on its own, and neither is clearly the better.
const GLAF_WEIGHT: f32 = 0.5;

/// A clone shares the models, and may run on another thread.
#[derive(Clone)]
pub struct Engine {
    stages: Stages,
    models: Arc<Models>,
    setup: Setup,
}

/// What the first two stages hand to the verifiers.
pub struct Found {
    pub retrieval: Retrieval,
    pub graph: Graph,
    sources: premises::Sources,
}

impl Engine {
    /// Loads only the models that `verifiers` need.
    pub fn load(checkpoint: &Checkpoint, backend: Backend, verifiers: Verifiers, corpus: Corpus) -> Result<Self> {
        let encoders = Arc::new(Encoders::load(checkpoint, backend, verifiers)?);
        let models = Models::load(checkpoint, backend, verifiers, encoders.verifier.width())?;
        let setup = Setup {
            corpus: corpus.name.clone(),
            corpus_date: corpus.date.clone(),
            corpus_version: corpus.state(),
            encoder: models.encoders.clone(),
            background: corpus.background.as_ref().map(|own| own.shown_name()),
            checkpoint: checkpoint.name.clone(),
            weights: checkpoint.hash(&Trained::ALL),
            pool_sizes: Some(checkpoint.design(Trained::Glaf)?.glaf.pool_sizes()).filter(|own| *own != POOL_SIZES),
            device: backend.device_name().to_owned(),
            precision: backend.precision_name().to_owned(),
        };
        Ok(Self { stages: Stages::new(encoders, corpus, models.reach), models: Arc::new(models), setup })
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn corpus(&self) -> &Corpus {
        &self.stages.corpus
    }

    pub fn use_corpus(&mut self, corpus: Corpus) {
        (self.setup.corpus, self.setup.corpus_date) = (corpus.name.clone(), corpus.date.clone());
        self.setup.background = corpus.background.as_ref().map(|own| own.shown_name());
        self.setup.corpus_version = corpus.state();
        self.stages.corpus = corpus;
    }

    /// libtorch reports its failures, such as running out of memory, by panicking. Here they fail one claim.
    pub fn check(&mut self, query: &Query) -> Result<Trace> {
        catch_unwind(AssertUnwindSafe(|| self.check_in_steps(query, |_| ControlFlow::Continue(()))))
            .unwrap_or_else(|_| bail!("a model or the index failed: `hopscope doctor` looks for damaged files"))
    }

    /// Shows `watch` the trace between stages. If it breaks, the trace is returned as it stands, with no verdict.
    pub fn check_in_steps(&mut self, query: &Query, mut watch: impl FnMut(&Trace) -> ControlFlow<()>) -> Result<Trace> {
        query.validate()?;
        use_all_threads_by_default();
        let mut trace = Trace::new(query.clone(), self.setup.clone());
        let retrieval = timed(&mut trace.milliseconds.retrieval, || self.stages.retrieve(query))?;
        trace.retrieval = Some(retrieval.clone());
        if watch(&trace).is_break() {
            return Ok(trace);
        }
        let found = timed(&mut trace.milliseconds.graph, || self.stages.graph(query, retrieval))?;
        trace.graph = Some(found.graph.clone());
        if query.verifiers != Verifiers::Loren {
            if watch(&trace).is_break() {
                return Ok(trace);
            }
            trace.glaf = Some(timed(&mut trace.milliseconds.glaf, || {
                self.stages.glaf(self.models.glaf()?, &found, &query.edits)
            })?);
        }
        if query.verifiers != Verifiers::Glaf {
            if watch(&trace).is_break() {
                return Ok(trace);
            }
            trace.loren =
                Some(timed(&mut trace.milliseconds.loren, || self.stages.loren(self.models.loren()?, query, &found))?);
        }
        let [glaf, loren] = trace.opinions();
        trace.verdict = Verdict::mix(glaf, loren, GLAF_WEIGHT);
        Ok(trace)
    }
}

fn timed<T>(milliseconds: &mut f32, stage: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = stage();
    *milliseconds = start.elapsed().as_secs_f32() * 1e3;
    result
}
