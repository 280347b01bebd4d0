use std::path::PathBuf;

use anyhow::Result;

use super::train::DataArgs;
use crate::{
    cli::output::print,
    train::{Recipe, grid},
};

/// Train each row of a grid of verifiers, and print their scores with intervals. A run that was killed resumes
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hopscope grid ablations.toml train.jsonl --held-out dev.jsonl --test test.jsonl --corpus fever --out grid"
)]
pub struct Args {
    /// A TOML file with a [[row]] of settings for each model, and those that they share under [all]
    grid: PathBuf,
    #[command(flatten)]
    data: DataArgs,
}

pub fn run(args: Args) -> Result<()> {
    let rows = Recipe::read_grid(&args.grid, &args.data.settings)?;
    grid::run(&args.data.workshop()?, rows, &args.data.out)?.markdown().lines().try_for_each(print)
}
