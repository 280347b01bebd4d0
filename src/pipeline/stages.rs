//! The encoders, a corpus, and the memory between them: what every stage draws on.

use std::{
    sync::Arc,
    thread::{self, ScopedJoinHandle},
};

use anyhow::Result;

use super::{Checkpoint, Trained, memo::Memo, parse::parse};
use crate::{
    corpus::Corpus,
    neural::{
        Backend, Form, Weights,
        tasks::{
            parser::Parser,
            ranker::Ranker,
            reader::{Extract, Reader, question},
            verifier::{Encoded, Entailment},
            writer::Writer,
        },
        use_threads,
    },
    trace::{Probe, Span, Tree},
};

/// A pass of the verifier takes 5 KB for each token; the other results are tiny.
const REMEMBERED_PASSES: usize = 96;
const REMEMBERED_RESULTS: usize = 2_048;

pub struct Encoders {
    pub(super) ranker: Ranker,
    parser: Parser,
    pub(super) verifier: Entailment,
    /// Only the paper's LOREN and latent decoding need it.
    pub(super) reader: Option<AnyReader>,
}

pub enum AnyReader {
    Extractive(Box<Reader>),
    Generative(Box<Writer>),
}

/// How much of the evidence the verifiers were trained to take in.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// `None` for as many as `chains` usually takes.
    pub sentences: Option<usize>,
    pub chains: Chains,
}

/// What joins the triples of different sentences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chains {
    Attention,
    Rules,
    Nothing,
}

/// Two texts, in the order that their encoder takes them.
pub(super) type Pair = (String, String);

pub struct Stages {
    pub(super) encoders: Arc<Encoders>,
    pub corpus: Corpus,
    pub reach: Reach,
    scores: Memo<Pair, f32>,
    trees: Memo<(String, Vec<Span>), Tree>,
    passes: Memo<Pair, Arc<Encoded>>,
    answers: Memo<Pair, Option<Extract>>,
}

impl Encoders {
    /// Most of loading runs on one core, so the verifier loads beside the others.
    pub fn load(checkpoint: &Checkpoint, backend: Backend, with_reader: bool) -> Result<Self> {
        fn joined<T>(handle: ScopedJoinHandle<T>) -> T {
            handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        }
        thread::scope(|scope| {
            let verifier = scope.spawn(|| {
                use_threads(1);
                checkpoint.load(Trained::Entailment, backend, Entailment::new)
            });
            let others = scope.spawn(|| -> Result<_> {
                use_threads(1);
                let reader = with_reader.then(|| checkpoint.load(Trained::Reader, backend, AnyReader::new));
                let ranker = checkpoint.load(Trained::Ranker, backend, Ranker::new)?;
                Ok((ranker, checkpoint.load(Trained::Parser, backend, Parser::new)?, reader.transpose()?))
            });
            let (verifier, (ranker, parser, reader)) = (joined(verifier)?, joined(others)?);
            Ok(Self { ranker, parser, verifier, reader })
        })
    }
}

impl AnyReader {
    fn new(weights: &Weights) -> Result<Self> {
        Ok(match weights.design.form {
            Form::Default | Form::Original => Self::Extractive(Reader::new(weights)?.into()),
            Form::Paper => Self::Generative(Writer::new(weights)?.into()),
        })
    }
}

impl Stages {
    pub fn new(encoders: Arc<Encoders>, corpus: Corpus, reach: Reach) -> Self {
        Self {
            encoders,
            corpus,
            reach,
            scores: Memo::new(REMEMBERED_RESULTS),
            trees: Memo::new(REMEMBERED_RESULTS),
            passes: Memo::new(REMEMBERED_PASSES),
            answers: Memo::new(REMEMBERED_RESULTS),
        }
    }

    /// The length of the verifier's vectors.
    pub fn width(&self) -> i64 {
        self.encoders.verifier.width()
    }

    pub(super) fn rank(&self, claim: &str, passages: impl Iterator<Item = String>) -> Result<Vec<f32>> {
        let pairs: Vec<_> = passages.map(|passage| (claim.to_owned(), passage)).collect();
        self.scores.get(&pairs, |pairs| self.encoders.ranker.score(&borrowed(pairs)))
    }

    /// Each text comes with the spans of it that are known to be names.
    pub fn parse(&self, texts: &[(String, Vec<Span>)]) -> Result<Vec<Tree>> {
        self.trees.get(texts, |texts| {
            parse(
                &self.encoders.parser,
                &texts.iter().map(|(text, names)| (&**text, names.clone())).collect::<Vec<_>>(),
            )
        })
    }

    pub(super) fn read(&self, claim: &str, premises: impl Iterator<Item = String>) -> Result<Vec<Arc<Encoded>>> {
        let pairs: Vec<_> = premises.map(|premise| (premise, claim.to_owned())).collect();
        self.passes
            .get(&pairs, |pairs| Ok(self.encoders.verifier.read(&borrowed(pairs))?.into_iter().map(Arc::new).collect()))
    }

    pub(super) fn ask(&self, reader: &Reader, probes: &[&Probe], evidence: &str) -> Result<Vec<Option<Extract>>> {
        let pairs: Vec<_> = probes.iter().map(|probe| (question(probe), evidence.to_owned())).collect();
        self.answers.get(&pairs, |pairs| reader.read(&borrowed(pairs)))
    }
}

/// A clone shares the encoders and the trees, so that a source is parsed once. The rest of its memory is its own, for another thread.
impl Clone for Stages {
    fn clone(&self) -> Self {
        Self { trees: self.trees.clone(), ..Self::new(self.encoders.clone(), self.corpus.clone(), self.reach) }
    }
}

fn borrowed<'a>(pairs: &[&'a Pair]) -> Vec<(&'a str, &'a str)> {
    pairs.iter().map(|(first, second)| (&**first, &**second)).collect()
}
