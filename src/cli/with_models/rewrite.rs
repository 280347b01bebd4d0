use anyhow::Result;

use super::rerun::RerunArgs;
use crate::{
    analysis::{run::Row, sample::lot, stats::Share, study::Study},
    cli::{
        output::{print, print_json},
        study::StudyArgs,
    },
    experiment::rewrite::{Outcome, Rewrite, test},
    trace::{Evidence, Place, base_title},
};

const STAND_INS: usize = 5;

/// Negate claims that the models get right, swap a name or change a number, and see whether the verdict follows
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope rewrite predictions.jsonl dev.jsonl --where date --by number --limit 100")]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    /// The rewrites to try [default: all]
    #[arg(long, value_enum, value_delimiter = ',')]
    by: Vec<Rewrite>,
    /// How many failures of each rewrite to list
    #[arg(long, value_name = "N", default_value_t = 5)]
    list: usize,
    /// Print one JSON line for each rewritten claim
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rerun: RerunArgs,
}

pub fn run(args: Args) -> Result<()> {
    let study = args.study.open()?;
    let rewrites: Vec<_> =
        Rewrite::ALL.into_iter().filter(|rewrite| args.by.is_empty() || args.by.contains(rewrite)).collect();
    let rows = args.rerun.draw(&study, "both right and open to such a rewrite", |row| {
        row.grade.right && rewrites.iter().any(|rewrite| rewrite.suits(row))
    })?;
    let names = names(&study);
    let stand_ins = |row: &Row| {
        let start =
            lot(args.rerun.seed, &row.key).iter().rev().take(3).fold(0, |all, byte| all << 8 | usize::from(*byte));
        names.iter().cycle().skip(start % names.len().max(1)).take(STAND_INS).cloned().collect::<Vec<_>>()
    };
    let mut outcomes = Vec::new();
    let work = |engine: &mut _, row: &Row, verifiers| test(engine, row, verifiers, &rewrites, &stand_ins(row));
    args.rerun.load(&study.run)?.each(&study.run, &rows, work, |found| {
        outcomes.extend(found);
        Ok(())
    })?;
    if args.json {
        return outcomes.iter().try_for_each(print_json);
    }
    for rewrite in &rewrites {
        let of_kind: Vec<&Outcome> = outcomes.iter().filter(|outcome| outcome.rewrite == *rewrite).collect();
        let (name, failed) =
            (format!("{rewrite:?}").to_lowercase(), of_kind.iter().map(|outcome| !outcome.passed).collect::<Share>());
        print(match failed.total {
            0 => format!("{name}: applies to none of these claims"),
            total => format!("{name}: {} of {total} failed, {}", failed.count, failed.estimate()),
        })?;
        for outcome in of_kind.iter().filter(|outcome| !outcome.passed).take(args.list) {
            print(format!("  {:<8} {:<15}  {}", outcome.id, outcome.before, outcome.claim))?;
            print(format!("  {:<8} {:<15}  {}", "", outcome.after, outcome.rewritten))?;
        }
    }
    Ok(())
}

/// The titles of the pages that the run's claims rest on, less any remark in brackets.
fn names(study: &Study) -> Vec<String> {
    let titles = study.run.rows.iter().flat_map(|row| {
        let given = if let Evidence::Given(passages) = &row.query.evidence { &passages[..] } else { &[] };
        row.gold.evidence.iter().flatten().map(Place::title).chain(given.iter().map(|passage| passage.title.clone()))
    });
    let mut names: Vec<_> = titles.map(|title| base_title(&title).to_owned()).collect();
    names.retain(|name| name.split(' ').all(|word| word.starts_with(char::is_uppercase)));
    names.sort();
    names.dedup();
    names
}
