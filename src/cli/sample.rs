use anyhow::Result;

use super::{
    output::{note, print},
    study::StudyArgs,
};
use crate::analysis::sample::{Sample, Stratify};

/// Draw a seeded sample of a run's claims, save it in the study, and print its ids
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope sample predictions.jsonl dev.jsonl --name s1 --size 200 --by gold")]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    /// Filters will know it as sample:NAME
    #[arg(long)]
    name: String,
    #[arg(long, value_name = "N", default_value_t = 200)]
    size: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Take equal numbers of each; reports then weight them
    #[arg(long, value_enum)]
    by: Option<Stratify>,
    /// The claims to draw from
    #[arg(long = "where", value_name = "FILTER", default_value = "failed", allow_hyphen_values = true)]
    filter: String,
}

pub fn run(args: Args) -> Result<()> {
    let mut study = args.study.open()?;
    let sample = Sample::draw(&study, &args.filter, args.size, args.seed, args.by)?;
    study.save_sample(&args.name, &sample)?;
    note(format!("sample:{} is {}.", args.name, sample.describe()));
    sample.claims().try_for_each(print)
}
