use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{options::ModelArgs, plot::Plot};
use crate::{
    files::file_name,
    home::Home,
    net::without_password,
    pipeline::Checkpoint,
    trace::BUILT_IN,
    train::{Job, Known, Recipe, Workshop},
};

/// Train a model into a checkpoint folder. A run that was killed resumes when started again
#[derive(clap::Args)]
#[command(after_help = format!(
    "Presets:\n  {}\n\nExamples:\n  hopscope train ranker train.jsonl --corpus fever --out my-weights\n  \
     hopscope train loren train.jsonl --held-out dev.jsonl --corpus fever --set loren.lambda=0.7 --out my-weights",
    Recipe::presets().join(", ")
))]
pub struct Args {
    /// A preset, or a TOML file of settings
    recipe: String,
    #[command(flatten)]
    data: DataArgs,
}

#[derive(clap::Args)]
pub struct DataArgs {
    /// A CoNLL-U treebank for the parser, and labelled claims for the others
    data: PathBuf,
    /// Data of the same kind, on which a model is scored, and the original heads are calibrated
    #[arg(long, value_name = "FILE")]
    held_out: Option<PathBuf>,
    /// Further labelled claims that bring their sentences, for the encoder, GLAF and LOREN. Repeat it for more
    #[arg(long, value_name = "FILE")]
    also: Vec<PathBuf>,
    /// Labelled claims on which a verifier is only scored. Repeat it for more
    #[arg(long = "test", value_name = "FILE")]
    tests: Vec<PathBuf>,
    /// The corpus that holds the claims' evidence
    #[arg(long, value_name = "NAME", default_value = BUILT_IN)]
    corpus: String,
    /// The folder to write to. Without --checkpoint, training builds on the weights that it holds
    #[arg(long, value_name = "FOLDER")]
    pub out: PathBuf,
    /// Change a setting, such as epochs=2 or encoder=FacebookAI/roberta-base. Repeat it for more
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub settings: Vec<String>,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> Result<()> {
    let recipe = Recipe::read(&args.recipe, &args.data.settings)?;
    Job::new(&args.data.workshop()?, recipe, args.data.out)?.run()
}

impl DataArgs {
    pub fn workshop(&self) -> Result<Workshop> {
        let plot = Plot::default();
        Ok(Workshop {
            data: self.data.clone(),
            held_out: self.held_out.clone(),
            also: self.also.clone(),
            tests: self.tests.clone(),
            corpus: self.models.library()?.open(&self.corpus)?,
            parent: if self.models.checkpoint.is_some() {
                self.models.checkpoint()?
            } else {
                Checkpoint::in_or_built_in(&self.out)?.calibrated(self.models.calibration()?)
            },
            backend: self.models.backend()?,
            threads: self.models.threads(),
            home: Home::find()?,
            command: command_line(),
            watch: Box::new(move |progress| plot.show(progress)),
            known: Known::default(),
        })
    }
}

/// With file names in place of paths and no password, since a card is shared with others.
fn command_line() -> String {
    let shorten = |argument: String| {
        let (key, value) = argument.split_at(argument.rfind('=').map_or(0, |at| at + 1));
        let path = Path::new(value);
        if path.is_absolute() || path.exists() { format!("{key}{}", file_name(path)) } else { argument }
    };
    let arguments = env::args_os().skip(1).map(|argument| shorten(without_password(&argument.to_string_lossy())));
    ["hopscope".to_owned()].into_iter().chain(arguments).collect::<Vec<_>>().join(" ")
}
