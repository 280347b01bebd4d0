//! The options that choose someone else's model.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;

use crate::{
    files::read_text,
    pipeline::{ModelChoice, ModelSpec},
};

const MAX_TIMEOUT_SECONDS: u64 = 86_400;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Your model")]
pub struct OutsideArgs {
    /// Give the verdict by this model: hf:NAME, a folder, exec:COMMAND or http://HOST/v1#NAME
    #[arg(long, value_name = "SPEC", group = "outside", conflicts_with = "calibration")]
    pub model: Option<ModelSpec>,
    /// Keep GLAF and LOREN, and have such a model read the texts that GLAF chooses
    #[arg(long, value_name = "SPEC", group = "outside")]
    pub reading_model: Option<ModelSpec>,
    /// A chat model's prompt, with {claim} and {evidence} in it
    #[arg(long, value_name = "FILE", requires = "outside")]
    prompt: Option<PathBuf>,
    /// How long a program or server may take for one answer
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=MAX_TIMEOUT_SECONDS))]
    model_timeout: u64,
}

impl OutsideArgs {
    pub fn choice(&self) -> Result<Option<ModelChoice>> {
        let Some(spec) = self.model.clone().or_else(|| self.reading_model.clone()) else { return Ok(None) };
        Ok(Some(ModelChoice {
            spec,
            reads_for_glaf: self.model.is_none(),
            prompt: self.prompt.as_deref().map(read_text).transpose()?,
            timeout: Duration::from_secs(self.model_timeout),
        }))
    }

    /// For a child process.
    pub fn as_arguments(&self) -> Vec<String> {
        let mut arguments = vec![format!("--model-timeout={}", self.model_timeout)];
        arguments.extend(self.model.iter().map(|spec| format!("--model={}", spec.text)));
        arguments.extend(self.reading_model.iter().map(|spec| format!("--reading-model={}", spec.text)));
        arguments.extend(self.prompt.iter().map(|path| format!("--prompt={}", path.display())));
        arguments
    }
}
