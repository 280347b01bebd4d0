//! What a grid's jobs share: the data, the models that make the examples, and the machine.

use std::{
    cell::OnceCell,
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    analysis::{
        claims::{Claim, Gold},
        dataset::read_labelled,
    },
    corpus::Corpus,
    files::{file_name, sha256},
    home::Home,
    neural::{Backend, Metrics},
    pipeline::{Checkpoint, Encoders, Reach, Stages, Trained},
};

const PAGES_LOOKED_UP: usize = 2_000;

pub struct Workshop {
    pub data: PathBuf,
    pub held_out: Option<PathBuf>,
    /// Further claims to learn from, which bring their sentences.
    pub also: Vec<PathBuf>,
    /// Claims that are only scored.
    pub tests: Vec<PathBuf>,
    pub corpus: Corpus,
    /// The models that make the examples.
    pub parent: Checkpoint,
    pub backend: Backend,
    pub threads: usize,
    pub home: Home,
    /// The command line, with file names in place of paths.
    pub command: String,
    pub watch: Box<dyn Fn(Progress)>,
    pub known: Known,
}

/// What is worked out for the first job that needs it, and kept for the others.
#[derive(Default)]
pub struct Known {
    claims: OnceCell<Vec<(Claim, Gold)>>,
    others: OnceCell<Vec<Vec<(Claim, Gold)>>>,
    data_hashes: OnceCell<Value>,
    inputs: OnceCell<Value>,
    /// Without the reader, and with it.
    encoders: [OnceCell<Arc<Encoders>>; 2],
}

pub enum Progress<'a> {
    Note(String),
    /// Some of the examples have been made.
    Prepared {
        done: usize,
        total: usize,
    },
    /// `metrics` has the steps since the run began or resumed.
    Stepped {
        name: &'a str,
        done: usize,
        total: usize,
        metrics: &'a [Metrics],
    },
}

impl Workshop {
    pub(super) fn claims(&self) -> Result<&Vec<(Claim, Gold)>> {
        once(&self.known.claims, || {
            let claims = read_labelled(&self.data)?;
            self.warn_of_missing_pages(&claims).map(|()| claims)
        })
    }

    /// The claims of each file of `also`.
    pub(super) fn others(&self) -> Result<&Vec<Vec<(Claim, Gold)>>> {
        once(&self.known.others, || self.also.iter().map(|path| read_labelled(path)).collect())
    }

    pub(super) fn data_hashes(&self) -> Result<&Value> {
        let files = [&self.data].into_iter().chain(&self.held_out).chain(&self.also).chain(&self.tests);
        once(&self.known.data_hashes, || files.map(|path| hashed(path)).collect())
    }

    /// All that an example's features depend on, besides the example.
    pub(super) fn inputs(&self) -> Result<&Value> {
        let Self { corpus, parent, backend, .. } = self;
        once(&self.known.inputs, || {
            let background = corpus.background.as_ref().map(|triples| hashed(Path::new(triples.name())));
            Ok(json!({
                "corpus": {"name": corpus.name, "pages": corpus.page_count(), "version": corpus.version()},
                "background": background.transpose()?,
                "parent": {"hash": parent.hash(&Trained::UPSTREAM)},
                "precision": backend.precision_name(),
            }))
        })
    }

    /// The parent's stages, with the reader only if asked.
    pub(super) fn stages(&self, with_reader: bool, reach: Reach) -> Result<Stages> {
        let load = || Encoders::load(&self.parent, self.backend, with_reader).map(Arc::new);
        let [without, with] = &self.known.encoders;
        let encoders = once(if with_reader || with.get().is_some() { with } else { without }, load)?;
        Ok(Stages::new(encoders.clone(), self.corpus.clone(), reach))
    }

    fn warn_of_missing_pages(&self, claims: &[(Claim, Gold)]) -> Result<()> {
        let Workshop { data, corpus, .. } = self;
        let pages = claims.iter().flat_map(|(_, gold)| gold.evidence.iter().flatten()).take(PAGES_LOOKED_UP);
        let pages: BTreeSet<_> = pages.map(|place| &place.0).collect();
        let missing =
            pages.iter().filter_map(|id| corpus.page(id).map(|page| page.is_none().then_some(id)).transpose());
        if let missing @ [example, ..] = &missing.collect::<Result<Vec<_>>>()?[..] {
            let counts = format!("{} of the first {} gold pages in {}", missing.len(), pages.len(), data.display());
            let warning = format!("warning: the corpus {} lacks {counts}, such as {example}", corpus.name);
            (self.watch)(Progress::Note(warning));
        }
        Ok(())
    }
}

fn hashed(path: &Path) -> Result<Value> {
    Ok(json!({"file": file_name(path), "sha256": sha256(path)?}))
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}
