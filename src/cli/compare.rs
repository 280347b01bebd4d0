use std::{path::PathBuf, slice};

use anyhow::Result;

use super::{
    output::{note, print, print_json},
    score::name_width,
    study::{FilterArgs, FolderArgs, open_run},
};
use crate::analysis::{compare::Comparison, dataset::Mapping, stats::percent};

/// Compare two runs: fixed and broken claims, a paired test, and which tagged failures are now fixed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope compare old.jsonl new.jsonl dev.jsonl")]
pub struct Args {
    /// The earlier predictions, whose tags are followed up
    old: PathBuf,
    /// The later predictions
    new: PathBuf,
    /// The claims with their gold labels
    gold: PathBuf,
    #[command(flatten)]
    folder: FolderArgs,
    #[command(flatten)]
    only: FilterArgs,
    /// How many claims of each kind to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    list: usize,
    /// Print one JSON object, with every id
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mapping: Mapping,
}

pub fn run(args: Args) -> Result<()> {
    let open = |predictions| open_run(slice::from_ref(predictions), &args.gold, &args.mapping);
    let (old, new) = (args.folder.open(open(&args.old)?)?, open(&args.new)?);
    let comparison = Comparison::new(&old, &old.rows_where(&args.only.filter)?, &new)?;
    new.caveat().into_iter().for_each(note);
    if args.json {
        return print_json(&comparison);
    }
    print(format!("{} claims; old: {}; new: {}", comparison.old.claims, old.run.mode(), new.mode()))?;
    let width = name_width(&comparison.old.named());
    let line = |name: &str, [old, new]: [String; 2]| print(format!("{name:<width$}{old:>8}{new:>8}"));
    line("", ["old", "new"].map(String::from))?;
    for (before, after) in comparison.old.named().into_iter().zip(comparison.new.named()) {
        line(&before.name, [before.value, after.value].map(|value| value.map_or("n/a".into(), percent)))?;
    }
    line("errors", [comparison.old.errors, comparison.new.errors].map(|count| count.to_string()))?;
    let (change, p) = (comparison.accuracy_change, comparison.p_value);
    let p = if p < 0.0001 { "< 0.0001".to_owned() } else { format!("= {p:.4}") };
    print("")?;
    print(format!("Accuracy changed by {:+.1} points (95% interval {}).", 100.0 * change.value, change.interval()))?;
    print(format!("McNemar's exact test gives p {p}."))?;

    let list = |heading: String, keys: &[String]| -> Result<()> {
        print("")?;
        print(heading)?;
        for row in keys.iter().take(args.list).filter_map(|key| new.index_of(key)).map(|row| &new.rows[row]) {
            print(format!("  {:<8} {:<15}  {}", row.key, row.gold_name(), row.query.claim))?;
        }
        if keys.len() > args.list { print(format!("  and {} more", keys.len() - args.list)) } else { Ok(()) }
    };
    list(format!("Fixed: {}", comparison.fixed.len()), &comparison.fixed)?;
    list(format!("Broken: {}", comparison.broken.len()), &comparison.broken)?;
    comparison.tags.iter().try_for_each(|change| {
        list(format!("Tagged {}: {} of {} now fixed", change.tag, change.fixed.len(), change.failures), &change.fixed)
    })
}
