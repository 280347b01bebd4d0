//! The commands that describe the program itself. Each text comes from the definitions that the program runs on.

use std::{
    fs,
    io::{Write, stdout},
    path::PathBuf,
};

use anyhow::{Context, Result};
use clap_complete::Shell;
use schemars::generate::SchemaSettings;

use super::command;
use crate::{analysis::prediction::Prediction, session::SessionFile, trace::Trace};

#[derive(clap::Subcommand)]
pub enum Args {
    /// Print the JSON Schema of a file that hopscope writes
    #[command(after_help = "Example:\n  hopscope schema trace > trace.schema.json")]
    Schema { of: Document },
    /// Print a shell's completions
    #[command(
        after_help = "Example:\n  hopscope completions bash > ~/.local/share/bash-completion/completions/hopscope"
    )]
    Completions { shell: Shell },
    /// Write a man page for each command
    #[command(after_help = "Example:\n  hopscope man ~/.local/share/man/man1")]
    Man { folder: PathBuf },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Document {
    Trace,
    Session,
    /// One line of a run
    Prediction,
}

pub fn run(args: Args) -> Result<()> {
    let mut text = Vec::new();
    match args {
        Args::Schema { of } => {
            let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
            let schema = match of {
                Document::Trace => generator.into_root_schema_for::<Trace>(),
                Document::Session => generator.into_root_schema_for::<SessionFile>(),
                Document::Prediction => generator.into_root_schema_for::<Prediction>(),
            };
            writeln!(text, "{:#}", schema.as_value())?;
        }
        // Into memory first, since it panics at a closed pipe.
        Args::Completions { shell } => clap_complete::generate(shell, &mut command(), "hopscope", &mut text),
        Args::Man { folder } => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command(), &folder))
            .with_context(|| format!("cannot write in {}", folder.display()))?,
    }
    Ok(stdout().write_all(&text)?)
}
