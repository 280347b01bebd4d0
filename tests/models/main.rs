//! The library, with the real models and the built-in corpus.

#![cfg(feature = "torch")]

mod edits;
mod encoder;
mod explanations;
mod interventions;
mod language;
mod verdicts;

use std::sync::LazyLock;

use hopscope::{
    corpus::Library,
    home::Home,
    neural::{Backend, Device, use_threads},
    pipeline::{Checkpoint, Engine},
    trace::{BUILT_IN, Evidence, Passage, Query, Trace, Verifiers},
};

const RODNEY_KING: &str = "The Rodney King riots took place in the most populous county in the USA.";

/// It shares its models with the other tests, and remembers nothing yet.
fn engine() -> Engine {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
        let corpus = Library::new(&Home("unused".into())).open(BUILT_IN).unwrap();
        Engine::load(&Checkpoint::open(None).unwrap(), backend(), Verifiers::Both, corpus).unwrap()
    });
    use_threads(1);
    ENGINE.clone()
}

fn backend() -> Backend {
    Backend::choose(Device::Cpu, None).unwrap()
}

/// Each sentence is written as "TITLE | TEXT".
fn given(claim: &str, sentences: &[&str]) -> Query {
    let passage = |sentence: &&str| {
        let (title, text) = sentence.split_once(" | ").unwrap_or(("", sentence));
        Passage { title: title.to_owned(), text: text.to_owned() }
    };
    Query { evidence: Evidence::Given(sentences.iter().map(passage).collect()), ..Query::new(claim) }
}

fn check(query: &Query) -> Trace {
    engine().check(query).unwrap()
}
