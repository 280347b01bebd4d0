use std::{path::PathBuf, slice};

use anyhow::Result;

use super::{
    output::{note, print, print_json},
    study::{FilterArgs, FolderArgs, open_run},
};
use crate::analysis::{compare::Comparison, run::Run, score::CAVEAT, stats::percent};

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
}

pub fn run(args: Args) -> Result<()> {
    let (old, new) =
        (args.folder.open(slice::from_ref(&args.old), &args.gold)?, open_run(slice::from_ref(&args.new), &args.gold)?);
    let comparison = Comparison::new(&old, &old.rows_where(&args.only.filter)?, &new)?;
    note(CAVEAT);
    if args.json {
        return print_json(&comparison);
    }
    print(format!("{} claims; old: {}; new: {}", comparison.old.claims, old.run.mode(), new.mode()))?;
    print(format!("{:<20}{:>8}{:>8}", "", "old", "new"))?;
    for ((name, before), (_, after)) in comparison.old.named().into_iter().zip(comparison.new.named()) {
        let shown =
            |run: &Run, value| if run.has_evidence || name == "label accuracy" { percent(value) } else { "n/a".into() };
        print(format!("{name:<20}{:>8}{:>8}", shown(&old.run, before), shown(&new, after)))?;
    }
    let (change, p) = (comparison.accuracy_change, comparison.p_value);
    let p = if p < 0.0001 { "< 0.0001".to_owned() } else { format!("= {p:.4}") };
    print("")?;
    print(format!("Accuracy changed by {:+.1} points (95% interval {}).", 100.0 * change.value, change.interval()))?;
    print(format!("McNemar's exact test gives p {p}."))?;

    let list = |heading: String, keys: &[String]| -> Result<()> {
        print("")?;
        print(heading)?;
        for row in keys.iter().take(args.list).filter_map(|key| new.index_of(key)).map(|row| &new.rows[row]) {
            print(format!("  {:<8} {:<15}  {}", row.key, row.label, row.query.claim))?;
        }
        if keys.len() > args.list { print(format!("  and {} more", keys.len() - args.list)) } else { Ok(()) }
    };
    list(format!("Fixed: {}", comparison.fixed.len()), &comparison.fixed)?;
    list(format!("Broken: {}", comparison.broken.len()), &comparison.broken)?;
    comparison.tags.iter().try_for_each(|own| {
        list(format!("Tagged {}: {} of {} now fixed", own.tag, own.fixed.len(), own.failures), &own.fixed)
    })
}
