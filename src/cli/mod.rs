//! The command line: one file for each subcommand.

mod analyze;
#[cfg(feature = "torch")]
mod bench;
#[cfg(feature = "torch")]
mod blame;
#[cfg(feature = "torch")]
mod check;
mod compare;
#[cfg(feature = "torch")]
mod corpus;
mod demo;
#[cfg(feature = "torch")]
mod destination;
mod doctor;
#[cfg(feature = "torch")]
mod draft;
mod explore;
mod export;
#[cfg(feature = "torch")]
mod grid;
#[cfg(feature = "torch")]
mod models;
mod output;
#[cfg(feature = "torch")]
mod parse;
#[cfg(feature = "torch")]
mod plot;
#[cfg(feature = "torch")]
mod record;
mod reference;
mod report;
#[cfg(feature = "torch")]
mod rerun;
#[cfg(feature = "torch")]
mod rewrite;
#[cfg(feature = "torch")]
mod run;
mod sample;
mod score;
mod screen;
#[cfg(feature = "torch")]
mod setup;
mod study;
mod suite;
#[cfg(feature = "torch")]
mod train;

use std::{io, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// A debugger for fact verification. With no command, it opens the explorer.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:\n  hopscope\n  hopscope demo\n  hopscope --corpus fever --claims dev.jsonl\n  \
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
    Check(check::Args),
    #[cfg(feature = "torch")]
    Run(run::Args),
    Demo(demo::Args),
    #[cfg(feature = "torch")]
    Record(record::Args),
    Export(export::Args),
    Score(score::Args),
    Analyze(analyze::Args),
    Sample(sample::Args),
    #[cfg(feature = "torch")]
    Blame(blame::Args),
    #[cfg(feature = "torch")]
    Rewrite(rewrite::Args),
    Compare(compare::Args),
    #[command(subcommand)]
    Suite(suite::Args),
    Report(report::Args),
    #[cfg(feature = "torch")]
    Parse(parse::Args),
    #[cfg(feature = "torch")]
    #[command(subcommand)]
    Corpus(corpus::Args),
    #[cfg(feature = "torch")]
    Setup(setup::Args),
    #[cfg(feature = "torch")]
    Train(train::Args),
    #[cfg(feature = "torch")]
    Grid(grid::Args),
    #[cfg(feature = "torch")]
    Bench(bench::Args),
    Doctor(doctor::Args),
    #[command(flatten)]
    Reference(reference::Args),
}

/// Every command and option.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Exits with 0 when done, 1 on a failure and 2 on wrong usage.
pub fn main() -> ExitCode {
    match dispatch(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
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
        Some(Command::Demo(args)) => demo::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Record(args)) => record::run(args),
        Some(Command::Export(args)) => export::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Bench(args)) => bench::run(args),
        Some(Command::Reference(args)) => reference::run(args),
        Some(Command::Doctor(args)) => doctor::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Check(args)) => check::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Run(args)) => run::run(args),
        Some(Command::Score(args)) => score::run(args),
        Some(Command::Analyze(args)) => analyze::run(args),
        Some(Command::Sample(args)) => sample::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Blame(args)) => blame::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Rewrite(args)) => rewrite::run(args),
        Some(Command::Compare(args)) => compare::run(args),
        Some(Command::Suite(args)) => suite::run(args),
        Some(Command::Report(args)) => report::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Parse(args)) => parse::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Corpus(args)) => corpus::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Setup(args)) => setup::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Train(args)) => train::run(args),
        #[cfg(feature = "torch")]
        Some(Command::Grid(args)) => grid::run(args),
    }
}
