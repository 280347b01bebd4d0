use anyhow::{Result, ensure};

use super::rerun::RerunArgs;
use crate::{
    analysis::{blame::Stage, report::Table, run::Row, stats::Share, study::Study},
    cli::{
        output::{note, print},
        study::StudyArgs,
    },
    experiment::{blame::blame, faults::plant},
    trace::shell_word,
};

/// Name the first stage that lost the answer of each failure, by rerunning it with gold evidence
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope blame predictions.jsonl dev.jsonl --limit 200")]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    /// Test the blame instead: plant a fault in each stage, on claims that the run got right
    #[arg(long)]
    plant: bool,
    #[command(flatten)]
    rerun: RerunArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut study = args.study.open()?;
    if args.plant {
        return test_with_faults(&study, &args.rerun);
    }
    let drawn = args.rerun.draw(&study, "a failure", Row::has_failed)?;
    let is_blamed = |study: &Study, row: &usize| study.findings.get(row).is_some_and(|finding| finding.stage.is_some());
    let pending: Vec<_> = drawn.iter().copied().filter(|row| !is_blamed(&study, row)).collect();
    if !pending.is_empty() {
        let rerun = args.rerun.load(&study.run)?;
        let (loaded, recorded) = (rerun.engine.setup(), study.run.manifest.as_ref().map(|manifest| &manifest.setup));
        if let Some(recorded) = recorded {
            let (wanted, found) = (&recorded.weights, &loaded.weights);
            ensure!(wanted == found, "the run had the weights {wanted}, and these are {found}: give its --checkpoint");
            // Its findings are saved with the run, so they must be about the model that made it.
            let [wanted, found] =
                [recorded, loaded].map(|setup| setup.model.as_ref().map(|model| (model.option(), &model.spec)));
            let named =
                wanted.map_or("no --model".to_owned(), |(option, spec)| format!("--{option} {}", shell_word(spec)));
            ensure!(wanted == found, "the run had {named}, so give the same");
        }
        note(format!("Rerunning {} failures. The models are given their GOLD evidence.", pending.len()));
        rerun.each(&study.run, &pending, blame, |finding| study.save_finding(&finding))?;
        study.refresh()?;
    }
    let untraced = drawn.iter().filter(|row| !is_blamed(&study, row)).count();
    ensure!(untraced < drawn.len(), "these models repeat none of the run's failures, so there is nothing to blame");
    if untraced > 0 {
        note(format!("warning: these models did not repeat {untraced} of the failures, which are left out"));
    }
    Table::funnel(&study, &drawn).markdown().lines().try_for_each(print)
}

fn test_with_faults(study: &Study, args: &RerunArgs) -> Result<()> {
    let rows =
        args.draw(study, "right with its gold evidence found", |row| row.grade.right && row.found == Some(true))?;
    let mut planted = Vec::new();
    args.load(&study.run)?.each(&study.run, &rows, plant, |outcome| {
        planted.extend(outcome);
        Ok(())
    })?;
    print(format!("{:<10}{:>7}{:>7}{:>21}  blamed instead", "fault in", "broke", "named", "share (95%)"))?;
    for stage in Stage::ALL {
        let blamed: Vec<_> =
            planted.iter().filter(|outcome| outcome.fault == stage).map(|outcome| outcome.blamed).collect();
        let named: Share = blamed.iter().map(|blamed_on| *blamed_on == Some(stage)).collect();
        let count = |other: Stage| blamed.iter().filter(|blamed_on| **blamed_on == Some(other)).count();
        let others = Stage::ALL.into_iter().filter(|other| *other != stage && count(*other) > 0);
        let others: Vec<_> = others.map(|other| format!("{} {}", other.name(), count(other))).collect();
        let share = if named.total == 0 { "n/a".to_owned() } else { named.estimate().to_string() };
        print(
            format!("{:<10}{:>7}{:>7}{share:>21}  {}", stage.name(), named.total, named.count, others.join(", "))
                .trim_end(),
        )?;
    }
    note(format!("Each fault was planted in {} claims. The reruns were given GOLD evidence.", rows.len()));
    Ok(())
}
