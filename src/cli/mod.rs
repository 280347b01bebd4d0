//! The command line: one file for each subcommand.

mod analyze;
mod answer;
mod compare;
#[cfg(feature = "torch")]
mod contact;
mod demo;
mod doctor;
mod explore;
mod export;
mod output;
mod reference;
mod report;
mod sample;
mod score;
mod screen;
mod study;
mod suite;
#[cfg(feature = "torch")]
mod with_models;

use std::{io, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// A debugger for fact verification. With no command, it opens the explorer.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:\n  hopscope\n  hopscope demo\n  hopscope --corpus fever --claims dev.jsonl\n  \
    hopscope --file answer.md --source report.pdf\n  \
    hopscope check \"Microsoft was founded by Steve Jobs.\"")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    explore: explore::Args,
}

#[derive(Subcommand)]
enum Command {
    #[cfg(feature = "torch")]
    #[command(flatten)]
    WithModels(with_models::Command),
    Demo(demo::Args),
    Export(export::Args),
    Score(score::Args),
    Analyze(analyze::Args),
    Sample(sample::Args),
    Compare(compare::Args),
    #[command(subcommand)]
    Suite(suite::Args),
    Report(report::Args),
    Doctor(doctor::Args),
    #[command(flatten)]
    Reference(reference::Args),
}

/// Every command and option.
pub fn command() -> clap::Command {
    Cli::command()
}

/// The check ran, and found what `--fail-on` names.
#[derive(Debug)]
pub struct Flagged(String);

impl std::fmt::Display for Flagged {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Exits with 0 when done, 1 on a failure, 2 on wrong usage and 3 when flagged.
pub fn main() -> ExitCode {
    match dispatch(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) if error.is::<Flagged>() => {
            output::note(error.to_string());
            ExitCode::from(3)
        }
        Err(error) => {
            output::note(format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn dispatch(cli: Cli) -> Result<()> {
    match cli.command {
        None => explore::run(cli.explore),
        #[cfg(feature = "torch")]
        Some(Command::WithModels(command)) => with_models::run(command),
        Some(Command::Demo(args)) => demo::run(args),
        Some(Command::Export(args)) => export::run(args),
        Some(Command::Reference(args)) => reference::run(args),
        Some(Command::Doctor(args)) => doctor::run(args),
        Some(Command::Score(args)) => score::run(args),
        Some(Command::Analyze(args)) => analyze::run(args),
        Some(Command::Sample(args)) => sample::run(args),
        Some(Command::Compare(args)) => compare::run(args),
        Some(Command::Suite(args)) => suite::run(args),
        Some(Command::Report(args)) => report::run(args),
    }
}
