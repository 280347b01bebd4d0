//! A pretrained classifier of sentence pairs, as its makers saved it.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use tch::Kind;

use crate::{
    files::{hashed_name, version},
    neural::{
        Backend, Pretrained,
        runtime::tensors::rows,
        transformers::encoder::{Classifier, Encoder, Rows, Tuner, WINDOW, config::Config, file::weight_files},
    },
};

const OTHER_ROUTE: &str =
    "our encoder cannot run it, but `hopscope.serve` in Python can serve any model to --model exec:";

pub struct Nli {
    encoder: Encoder,
    classifier: Classifier,
    /// The name of each output.
    pub outputs: Vec<String>,
    /// The start of its revision on the hub, or a hash that changes with its folder's weights.
    pub version: String,
}

impl Nli {
    /// `name` is a folder or a model on the hub, whose weights are fetched only if we can run them.
    pub fn open(name: &str, backend: Backend) -> Result<Self> {
        let admit = |folder: &Path| Config::read(folder).and_then(|config| config.check_head()).context(OTHER_ROUTE);
        let (folder, revision) = Pretrained::fetch_as_saved(name, admit)?;
        let encoder = Encoder::open(&folder, backend, Tuner::default())?;
        let (classifier, outputs) =
            Classifier::pretrained(&encoder).context("it has no head that classifies a pair")?;
        ensure!(
            (2..=3).contains(&outputs.len()),
            "it has {} outputs, and not two or three: {OTHER_ROUTE}",
            outputs.len()
        );
        let version = revision.map_or_else(|| stamp(&folder), Ok)?;
        Ok(Self { encoder, classifier, outputs, version: format!("{version:.8}") })
    }

    /// Whether the pair is read whole.
    pub fn fits(&self, premise: &str, claim: &str) -> Result<bool> {
        Ok(self.encoder.tokenizer.pair(premise, claim)?.ids.len() < WINDOW)
    }

    /// For each pair of a premise and a claim, the probability of each output.
    pub fn classify(&self, pairs: &[(&str, &str)]) -> Result<Vec<Vec<f32>>> {
        let firsts = self.encoder.forward(&self.encoder.tokenize(pairs)?, Rows::First, None)?;
        Ok(rows(&self.classifier.of(&firsts).softmax(-1, Kind::Float)))
    }
}

fn stamp(folder: &Path) -> Result<String> {
    let versions = weight_files(folder)?.into_iter().map(|file| Ok(version(&fs::metadata(folder.join(file))?)));
    Ok(hashed_name(&versions.collect::<Result<String>>()?))
}
