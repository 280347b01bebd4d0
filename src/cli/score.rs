use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{
    output::{note, print, print_json},
    study::open_run,
};
use crate::analysis::{
    dataset::Mapping,
    figure::Figure,
    grade::{Grade, MAX_EVIDENCE},
    score::Scores,
};

/// Score predictions by balanced accuracy and macro-F1, and as the official scorers of FEVER, HoVer and SciFact do
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope score predictions.jsonl dev.jsonl")]
pub struct Args {
    /// One JSON line for each claim, from hopscope or any other system; or all the shards of a run
    #[arg(required = true)]
    predictions: Vec<PathBuf>,
    /// The claims with their gold labels: JSON, JSON lines, CSV, TSV, Parquet or .xlsx
    gold: PathBuf,
    /// How many of each prediction's sentences count
    #[arg(long, value_name = "N", default_value_t = MAX_EVIDENCE)]
    max_evidence: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mapping: Mapping,
}

pub fn run(args: Args) -> Result<()> {
    let mut run = open_run(&args.predictions, &args.gold, &args.mapping)?;
    ensure!(run.problems.faults.is_empty(), "there is no score until each claim has exactly one prediction");
    for row in &mut run.rows {
        row.grade = Grade::new(row.predicted, &row.evidence, &row.gold, args.max_evidence);
    }
    let scores = Scores::of(&run.rows.iter().collect::<Vec<_>>());
    if args.json {
        print_json(&scores)?;
    } else {
        let figures = scores.named();
        let width = name_width(&figures);
        for Figure { name, value } in figures {
            print(format!("{name:<width$}{}", value.map_or("n/a".to_owned(), |value| format!("{value:.8}"))))?;
        }
        print(format!("{:<width$}{}", "claims", scores.claims))?;
        print(format!("{:<width$}{}", "errors", scores.errors))?;
    }
    run.caveat().into_iter().for_each(note);
    Ok(())
}

/// Of the column of names, with its gap.
pub fn name_width(figures: &[Figure]) -> usize {
    figures.iter().map(|figure| figure.name.len() + 2).max().unwrap_or(0)
}
