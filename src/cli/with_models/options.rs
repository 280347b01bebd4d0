//! The options of every command that runs a model.

use std::{num::NonZero, path::PathBuf, sync::Once, thread};

use anyhow::{Result, ensure};

use super::outside::OutsideArgs;
use crate::{
    cli::{contact::ask_once, output::note},
    corpus::{Corpus, Library},
    home::Home,
    neural::{Backend, Device, Precision, gpu_fault},
    pipeline::{Checkpoint, Engine, NamedCalibration, open_calibration},
    trace::{BUILT_IN, PLAIN, Verifiers},
};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Models")]
pub struct ModelArgs {
    /// Where the models run
    #[arg(long, value_enum, default_value_t)]
    device: Device,
    /// The encoders' number format [default: the fastest that the device has]
    #[arg(long, value_enum)]
    precision: Option<Precision>,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// A folder from `hopscope train`, whose weights replace the built-in ones; or paper, for the papers' own models
    #[arg(long, value_name = "FOLDER")]
    pub checkpoint: Option<PathBuf>,
    /// How readings become labels: plain, fever for the habits of FEVER's annotators, or a file from `hopscope train calibration` [default: plain]
    #[arg(long, value_name = "NAME")]
    pub calibration: Option<String>,
    /// Triples that may link a claim to its evidence: a table of subject, relation and object, or ConceptNet's assertions
    #[arg(long, value_name = "FILE")]
    background: Option<PathBuf>,
}

/// The options of the commands that check claims.
#[derive(clap::Args)]
pub struct EngineArgs {
    /// A corpus's name, "wikipedia", or a wiki's api.php [default: built-in]
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    pub verifier: Verifiers,
    #[command(flatten)]
    pub models: ModelArgs,
    #[command(flatten)]
    outside: OutsideArgs,
}

impl EngineArgs {
    pub fn load(&self) -> Result<Engine> {
        let is_alone = self.outside.model.is_none() || self.verifier == Verifiers::Both;
        ensure!(is_alone, "--model takes the place of both verifiers: to have it read for GLAF, give --reading-model");
        let (corpus, model) = (self.corpus()?, self.outside.choice()?);
        corpus.warning().into_iter().for_each(note);
        let backend = self.models.backend()?;
        Engine::load(&self.models.checkpoint()?, backend, self.verifier, corpus)?.with_model(model.as_ref(), backend)
    }

    pub fn corpus(&self) -> Result<Corpus> {
        ask_once(self.corpus_name())?;
        self.models.library()?.open(self.corpus_name())
    }

    pub fn names_corpus(&self) -> bool {
        self.corpus.is_some()
    }

    fn corpus_name(&self) -> &str {
        self.corpus.as_deref().unwrap_or(BUILT_IN)
    }

    /// For a child process, which chooses its own verifiers.
    pub fn as_arguments(&self) -> Result<Vec<String>> {
        Ok([self.models.as_arguments()?, self.outside.as_arguments(), vec![format!("--corpus={}", self.corpus_name())]]
            .concat())
    }
}

impl ModelArgs {
    pub fn backend(&self) -> Result<Backend> {
        static WARNING: Once = Once::new();
        if self.device == Device::Auto {
            WARNING.call_once(|| gpu_fault().into_iter().for_each(|why| note(format!("Using the CPU: {why}"))));
        }
        Backend::choose(self.device, self.precision)
    }

    pub fn library(&self) -> Result<Library> {
        Library::new(&Home::find()?).with_background(self.background.as_deref())
    }

    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(Checkpoint::open(self.checkpoint.as_deref())?.calibrated(self.calibration()?))
    }

    pub fn calibration(&self) -> Result<NamedCalibration> {
        open_calibration(self.calibration.as_deref().unwrap_or(PLAIN))
    }

    pub fn as_arguments(&self) -> Result<Vec<String>> {
        let backend = self.backend()?;
        let mut arguments = vec![
            format!("--device={}", backend.device_name()),
            format!("--precision={}", backend.precision_name()),
            format!("--threads={}", self.threads()),
        ];
        arguments.extend(self.calibration.iter().map(|name| format!("--calibration={name}")));
        for (name, path) in [("checkpoint", &self.checkpoint), ("background", &self.background)] {
            let whole =
                |path: &PathBuf| if Checkpoint::is_paper(path) { Ok(path.clone()) } else { std::path::absolute(path) };
            arguments.extend(path.as_ref().map(whole).transpose()?.map(|path| format!("--{name}={}", path.display())));
        }
        Ok(arguments)
    }

    /// How many claims to work on at once. While some wait for a GPU, others are searched for and tokenised.
    pub fn lanes(&self) -> Result<usize> {
        Ok(self.threads() * if self.backend()?.is_cpu() { 1 } else { 4 })
    }

    pub fn threads(&self) -> usize {
        self.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }
}
