use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::models::ModelArgs;
use crate::{
    analysis::claims::read_labelled,
    corpus::{BUILT_IN, Library},
    home::Home,
    neural::{parser::Parser, train_with_threads},
    pipeline::Trained,
    train::{self, Claims, DataFile, Job},
};

/// Train a model into a checkpoint folder. A run that was killed resumes when started again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope train ranker train.jsonl --corpus fever --out my-weights")]
pub struct Args {
    model: Model,
    /// A CoNLL-U treebank for the parser, and FEVER's claim lines for the others
    data: PathBuf,
    /// Data of the same kind, on which a model is scored, and the verifiers are calibrated
    #[arg(long, value_name = "FILE", required_if_eq_any = [("model", "parser"), ("model", "entailment"), ("model", "verifiers")])]
    held_out: Option<PathBuf>,
    /// The corpus that holds the claims' evidence
    #[arg(long, value_name = "NAME", default_value = BUILT_IN)]
    corpus: String,
    /// The checkpoint folder to write to
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Passes over the data [default: the model's own]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// How many claims to train on [default: the model's own]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    models: ModelArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Model {
    Parser,
    Ranker,
    Reader,
    /// The adapters of the encoder that GLAF and LOREN share. Train the verifiers again after it
    Entailment,
    /// GLAF and LOREN, which share their encoded examples
    Verifiers,
}

pub fn run(args: Args) -> Result<()> {
    // The verifiers' heads are too small to gain from a second core.
    train_with_threads(if matches!(args.model, Model::Verifiers) { 1 } else { args.models.threads() });
    let job = Job {
        out: args.out.clone(),
        seed: args.seed,
        threads: args.models.threads(),
        epochs: args.epochs,
        backend: args.models.backend()?,
        home: Home::find()?,
        command: command_line(),
        data: [Some(&args.data), args.held_out.as_ref()]
            .into_iter()
            .flatten()
            .map(|path| DataFile::new(path))
            .collect::<Result<_>>()?,
    };
    let held_out = || args.held_out.as_deref().context("this model needs --held-out");
    let claims = || -> Result<Claims> {
        let corpus = Library::new(&job.home).open(&args.corpus)?;
        Ok(Claims { labelled: read_labelled(&args.data)?, corpus, limit: args.limit })
    };
    match args.model {
        Model::Parser => train::parser::train(&job, &args.data, held_out()?),
        Model::Ranker => train::ranker::train(&job, &claims()?),
        Model::Entailment => train::entailment::train(&job, &claims()?, &read_labelled(held_out()?)?),
        Model::Verifiers => {
            train::verifiers::train(&job, &claims()?, &read_labelled(held_out()?)?, &args.models.checkpoint()?)
        }
        Model::Reader => {
            let parser = args.models.checkpoint()?.load(Trained::Parser, job.backend, Parser::new)?;
            train::reader::train(&job, &claims()?, &parser)
        }
    }
}

/// With file names in place of paths, since a card is shared with others.
fn command_line() -> String {
    let name = |argument: &Path| argument.file_name().unwrap_or(argument.as_os_str()).to_string_lossy().into_owned();
    let shorten = |argument: String| match argument.split_once('=') {
        Some((option, value)) if option.starts_with("--") => format!("{option} {}", name(Path::new(value))),
        _ => name(Path::new(&argument)),
    };
    let arguments = env::args_os().skip(1).map(|argument| shorten(argument.to_string_lossy().into_owned()));
    ["hopscope".to_owned()].into_iter().chain(arguments).collect::<Vec<_>>().join(" ")
}
