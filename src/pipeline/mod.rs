//! Runs the stages for a query: `Engine::check` gives the whole `Trace`.

mod baselines;
mod calibrations;
mod checkpoint;
mod glaf;
mod graph;
mod loren;
mod memo;
mod models;
mod outside;
mod paragraph;
mod parallel;
pub mod parse;
mod premises;
mod retrieval;
pub mod search;
mod selection;
mod sources;
mod stages;
mod verifier;
mod windows;
pub mod worker;

use std::{
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Instant,
};

use anyhow::{Result, bail, ensure};
pub use calibrations::{NamedCalibration, calibration_file, open_calibration};
pub use checkpoint::{Checkpoint, Trained};
pub use loren::Pointable;
pub use outside::{ModelChoice, ModelSpec};
pub use parallel::in_order;
pub use sources::Sources;
pub use stages::{Chains, Encoders, Reach, Stages};

use self::{
    models::Models,
    outside::OutsideModel,
    retrieval::Retriever,
    verifier::{Case, Verifier},
};
use crate::{
    corpus::Corpus,
    neural::{Backend, Form, use_all_threads_by_default},
    trace::{Evidence, Graph, POOL_SIZES, Query, REPORTED, Retrieval, Setup, Status, Trace, Verifiers},
};

/// A clone shares the models, and may run on another thread.
#[derive(Clone)]
pub struct Engine {
    stages: Stages,
    models: Arc<Models>,
    outside: Option<Arc<OutsideModel>>,
    setup: Setup,
    wanted: Wanted,
}

/// How much of a check anyone will look at, from the least up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wanted {
    Prediction,
    Trace,
    /// Also the passes that only explain: a correction, or an outside model's reruns without a phrase.
    Explanation,
}

/// What the first two stages hand to the verifiers.
pub struct Found {
    pub retrieval: Retrieval,
    pub graph: Graph,
    sources: premises::Sources,
    /// `None` unless GLAF's attention has chosen what to read.
    choice: Option<glaf::Choice>,
}

impl Engine {
    /// Loads only the models that `verifiers` need.
    pub fn load(checkpoint: &Checkpoint, backend: Backend, verifiers: Verifiers, corpus: Corpus) -> Result<Self> {
        let needs_reader =
            verifiers.includes(Verifiers::Loren) && checkpoint.design(Trained::Loren)?.form != Form::Default;
        let encoders = Arc::new(Encoders::load(checkpoint, backend, needs_reader)?);
        let models = Models::load(checkpoint, backend, verifiers, encoders.verifier.width())?;
        let setup = Setup {
            corpus: corpus.name.clone(),
            corpus_date: corpus.date.clone(),
            corpus_version: corpus.state(),
            encoder: models.encoders.clone(),
            model: None,
            background: corpus.background.as_ref().map(|background| background.shown_name()),
            checkpoint: checkpoint.name.clone(),
            weights: checkpoint.hash(&Trained::ALL),
            calibration: models.takes_calibration.then(|| checkpoint.calibration.clone()),
            pool_sizes: Some(checkpoint.design(Trained::Glaf)?.glaf.pool_sizes()).filter(|sizes| *sizes != POOL_SIZES),
            device: backend.device_name().to_owned(),
            precision: backend.precision_name().to_owned(),
        };
        Ok(Self {
            stages: Stages::new(encoders, corpus, models.reach),
            models: Arc::new(models),
            outside: None,
            setup,
            wanted: Wanted::Explanation,
        })
    }

    /// Starts someone else's model, if one is chosen. It gives every verdict from now on, or reads for GLAF.
    pub fn with_model(mut self, choice: Option<&ModelChoice>, backend: Backend) -> Result<Self> {
        let Some(choice) = choice else { return Ok(self) };
        let can_read =
            self.models.attention.is_some() && self.models.verifiers.iter().any(|(alone, _)| *alone == Verifiers::Glaf);
        ensure!(can_read || !choice.reads_for_glaf, "--reading-model needs GLAF, in its default form");
        let model = OutsideModel::open(choice, backend)?;
        if choice.reads_for_glaf {
            self.setup.encoder += &format!(" + {}", model.setup.spec);
        } else {
            (self.setup.encoder, self.setup.calibration) = (model.setup.spec.clone(), None);
            self.stages.reach = Reach { sentences: Some(REPORTED), chains: Chains::Nothing };
        }
        self.setup.model = Some(model.setup.clone());
        Ok(Self { outside: Some(Arc::new(model)), ..self })
    }

    /// Where no one will look at a refuted claim's correction, or at an outside model's reruns without a phrase.
    pub fn without_corrections(self) -> Self {
        Self { wanted: self.wanted.min(Wanted::Trace), ..self }
    }

    /// Where only the predictions are kept. Someone else's model then needs no triples, and few sentences need no ranking.
    pub fn without_traces(self) -> Self {
        Self { wanted: Wanted::Prediction, ..self }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn corpus(&self) -> &Corpus {
        &self.stages.corpus
    }

    pub fn use_corpus(&mut self, corpus: Corpus) {
        (self.setup.corpus, self.setup.corpus_date) = (corpus.name.clone(), corpus.date.clone());
        self.setup.background = corpus.background.as_ref().map(|background| background.shown_name());
        self.setup.corpus_version = corpus.state();
        self.stages.corpus = corpus;
    }

    /// libtorch reports its failures, such as running out of memory, by panicking. Here they fail one claim.
    pub fn check(&mut self, query: &Query) -> Result<Trace> {
        catch_unwind(AssertUnwindSafe(|| self.check_in_steps(query, |_| ControlFlow::Continue(()))))
            .unwrap_or_else(|_| bail!("a model or the index failed: `hopscope doctor` looks for damaged files"))
    }

    /// Shows `watch` the trace between stages. If it breaks, the trace is returned as it stands, with no verdict.
    pub fn check_in_steps(&mut self, query: &Query, watch: impl FnMut(&Trace) -> ControlFlow<()>) -> Result<Trace> {
        self.run_stages(query, self.wanted == Wanted::Explanation, watch)
    }

    fn run_stages(
        &self,
        query: &Query,
        explains: bool,
        mut watch: impl FnMut(&Trace) -> ControlFlow<()>,
    ) -> Result<Trace> {
        query.validate()?;
        use_all_threads_by_default();
        let mut trace = Trace::new(query.clone(), self.setup.clone());
        let retrieval = timed(&mut trace.milliseconds.retrieval, || self.retrieve(query))?;
        trace.retrieval = Some(retrieval.clone());
        if watch(&trace).is_break() {
            return Ok(trace);
        }
        let mut found = match self.needs_only_text(query) {
            true => Found { retrieval, graph: Graph::default(), sources: Default::default(), choice: None },
            false => timed(&mut trace.milliseconds.graph, || self.stages.graph_builder().build(query, retrieval))?,
        };
        if let Some(attention) = self.models.attention.as_ref().filter(|_| !self.setup.is_outside()) {
            timed(&mut trace.milliseconds.glaf, || self.stages.choose_texts(attention, query, &mut found))?;
        }
        trace.graph = Some(found.graph.clone());

        let calibration = self.setup.calibration.as_ref().map(|(_, calibration)| *calibration).unwrap_or_default();
        let case = Case { query, found: &found, calibration, explains, reading_model: self.outside.as_deref() };
        for verifier in self.verifiers(query.verifiers)? {
            if watch(&trace).is_break() {
                return Ok(trace);
            }
            let mut milliseconds = 0.0;
            let opinion = timed(&mut milliseconds, || verifier.verify(&self.stages, &case))?;
            trace.add(opinion, milliseconds);
        }
        trace.conclude();
        Ok(trace)
    }

    fn needs_only_text(&self, query: &Query) -> bool {
        self.setup.is_outside()
            && self.wanted == Wanted::Prediction
            && query.edits.is_empty()
            && self.setup.background.is_none()
    }

    /// Someone else's model gets all the evidence that is given, so that what is studied is not our ranker.
    fn retrieve(&self, query: &Query) -> Result<Retrieval> {
        let retriever = Retriever { ranks_few: !self.needs_only_text(query), ..self.stages.retriever() };
        let mut retrieval = retriever.retrieve(query)?;
        if self.setup.is_outside() && query.evidence != Evidence::Retrieved {
            let missed = retrieval.sentences.iter_mut().filter(|sentence| sentence.status == Status::Missed);
            missed.for_each(|sentence| sentence.status = Status::Read);
        }
        Ok(retrieval)
    }

    fn verifiers(&self, wanted: Verifiers) -> Result<Vec<&dyn Verifier>> {
        if let Some(model) = self.outside.as_deref().filter(|_| self.setup.is_outside()) {
            return Ok(vec![model]);
        }
        let loaded = self.models.verifiers.iter().filter(|(alone, _)| wanted.includes(*alone));
        let verifiers: Vec<&dyn Verifier> = loaded.map(|(_, verifier)| &**verifier).collect();
        let count = if wanted == Verifiers::Both { 2 } else { 1 };
        ensure!(verifiers.len() == count, "these models were loaded for one verifier alone");
        Ok(verifiers)
    }
}

fn timed<T>(milliseconds: &mut f32, stage: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = stage();
    *milliseconds = start.elapsed().as_secs_f32() * 1e3;
    result
}
