//! Someone else's model: anything that turns a claim and sentences into three probabilities.

mod answer;
mod chat;
mod classifier;
mod process;
mod program;
mod reply;
mod spec;
mod verifier;

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use serde::Serialize;
pub use spec::ModelSpec;

use self::{chat::Chat, classifier::Classifier, program::Program, spec::Kind};
use super::memo::Memo;
use crate::{
    analysis::dataset::Meaning,
    neural::Backend,
    trace::{Label, ModelSetup, Passage, Said},
};

/// An answer may hold large matrices, and this many cover a claim with all its reruns.
const REMEMBERED_ANSWERS: usize = 128;

/// All that the command line says of the model.
#[derive(Clone, Debug)]
pub struct ModelChoice {
    pub spec: ModelSpec,
    /// It reads the texts that GLAF chooses, in place of giving the verdict.
    pub reads_for_glaf: bool,
    /// For a chat model, in place of ours.
    pub prompt: Option<String>,
    /// For one answer.
    pub timeout: Duration,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Question {
    claim: String,
    sentences: Vec<Passage>,
}

trait Model: Send + Sync {
    fn ask(&self, question: &Question) -> Result<Said>;

    /// Changes with what we know of the model beyond its name.
    fn version(&self) -> Option<String>;
}

/// All the threads of an engine share it.
pub struct OutsideModel {
    model: Box<dyn Model>,
    answers: Memo<Question, Arc<Said>>,
    pub setup: ModelSetup,
}

impl OutsideModel {
    pub fn open(choice: &ModelChoice, backend: Backend) -> Result<Self> {
        let ModelChoice { spec, reads_for_glaf, prompt, timeout } = choice;
        ensure!(prompt.is_none() || matches!(spec.kind, Kind::Chat { .. }), "only a chat model takes a --prompt");
        let model: Box<dyn Model> = match &spec.kind {
            Kind::Program(command) => Box::new(Program::start(command, *timeout)?),
            Kind::Classifier { name, labels } => Box::new(Classifier::open(name, labels.as_deref(), backend)?),
            Kind::Chat { address, name } => Box::new(Chat::new(address, name, prompt.as_deref(), *timeout)?),
        };
        let setup = ModelSetup { spec: spec.shown(), version: model.version(), reads_for_glaf: *reads_for_glaf };
        Ok(Self { model, answers: Memo::new(REMEMBERED_ANSWERS), setup })
    }

    fn ask(&self, claim: &str, sentences: Vec<Passage>) -> Result<Arc<Said>> {
        let ask = |new: &[&Question]| new.iter().map(|question| self.model.ask(question).map(Arc::new)).collect();
        Ok(self.answers.get(&[Question { claim: claim.to_owned(), sentences }], ask)?.remove(0))
    }
}

/// "Not supported" does not tell contradiction from silence, so it gets the more cautious label.
fn label_named(name: &str) -> Option<Label> {
    match Meaning::usual(name)? {
        Meaning::NotSupported => Some(Label::NotEnoughInfo),
        other => other.label(),
    }
}

/// The start of what a model sent, for a message.
fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 200;
    let start: String = text.trim().chars().take(MAX_CHARS).collect();
    if start.len() < text.trim().len() { start + "…" } else { start }
}
