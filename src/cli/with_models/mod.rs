//! The commands that only a build with libtorch has.

mod bench;
mod blame;
mod check;
pub mod corpus;
pub mod dataset;
mod destination;
mod draft;
mod grid;
pub mod options;
pub mod outside;
mod parse;
mod plot;
mod record;
mod rerun;
mod rewrite;
mod run;
mod setup;
mod train;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Args),
    Run(run::Args),
    Parse(parse::Args),
    #[command(subcommand)]
    Corpus(corpus::Args),
    Record(record::Args),
    Blame(blame::Args),
    Rewrite(rewrite::Args),
    Train(train::Args),
    Grid(grid::Args),
    Bench(bench::Args),
    Setup(setup::Args),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Check(args) => check::run(args),
        Command::Run(args) => run::run(args),
        Command::Parse(args) => parse::run(args),
        Command::Corpus(args) => corpus::run(args),
        Command::Record(args) => record::run(args),
        Command::Blame(args) => blame::run(args),
        Command::Rewrite(args) => rewrite::run(args),
        Command::Train(args) => train::run(args),
        Command::Grid(args) => grid::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Setup(args) => setup::run(args),
    }
}
