use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{
    output::{note, print, print_json},
    study::open_run,
};
use crate::analysis::score::{CAVEAT, Grade, MAX_EVIDENCE, Scores};

/// Score predictions as FEVER's official scorer does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope score predictions.jsonl dev.jsonl")]
pub struct Args {
    /// One JSON line for each claim, from hopscope or any other system; or all the shards of a run
    #[arg(required = true)]
    predictions: Vec<PathBuf>,
    /// The claims with their gold labels: FEVER or HoVer JSON, CSV or TSV
    gold: PathBuf,
    /// How many of each prediction's sentences count
    #[arg(long, value_name = "N", default_value_t = MAX_EVIDENCE)]
    max_evidence: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let run = open_run(&args.predictions, &args.gold)?;
    ensure!(run.problems.faults.is_empty(), "there is no score until each claim has exactly one prediction");
    let grades = run.rows.iter().map(|row| Grade::new(row.predicted, &row.evidence, &row.gold, args.max_evidence));
    let scores = Scores::of(grades);
    if args.json {
        print_json(&scores)?;
    } else {
        scores.named().iter().try_for_each(|(name, value)| print(format!("{name:<20}{value:.8}")))?;
        print(format!("{:<20}{}", "claims", scores.claims))?;
    }
    note(CAVEAT);
    Ok(())
}
