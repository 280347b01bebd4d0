use std::path::PathBuf;

use anyhow::Result;

use super::output::{note, print, print_json};
use crate::analysis::score::{MAX_EVIDENCE, join, score};

/// Score predictions as FEVER's official scorer does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope score predictions.jsonl dev.jsonl")]
pub struct Args {
    /// One JSON line for each claim, from hopscope or any other system
    predictions: PathBuf,
    /// FEVER's claim lines, with their labels and evidence
    gold: PathBuf,
    /// How many of each prediction's sentences count
    #[arg(long, value_name = "N", default_value_t = MAX_EVIDENCE)]
    max_evidence: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let joined = join(&args.predictions, &args.gold)?;
    joined.warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
    let scores = score(&joined.pairs, args.max_evidence);
    if args.json {
        return print_json(&scores);
    }
    let figures = [
        ("FEVER score", scores.fever_score),
        ("label accuracy", scores.label_accuracy),
        ("evidence precision", scores.precision),
        ("evidence recall", scores.recall),
        ("evidence F1", scores.f1),
    ];
    figures.iter().try_for_each(|(name, value)| print(format!("{name:<20}{value:.8}")))?;
    print(format!("{:<20}{}", "claims", scores.claims))?;
    note("Scores are comparable with published ones only if the run searched FEVER's whole dump.");
    Ok(())
}
