use std::{
    io::{IsTerminal, stdin, stdout},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    output::print_json,
    screen::ScreenArgs,
    study::{StudyArgs, open_run},
};
use crate::{
    analysis::{run::Run, study::Study, traces::Traces},
    tui::{self, Workbench},
};

/// How many of a run's pages are looked for in each corpus.
#[cfg(feature = "torch")]
const PAGES_TRIED: usize = 100;

/// Open the workbench on a run: its figures, slices and blame, and the tagging of its failures
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope analyze predictions.jsonl dev.jsonl --where 'wrong negation'")]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    /// The filter to start with
    #[arg(long = "where", value_name = "FILTER", allow_hyphen_values = true)]
    filter: Option<String>,
    /// An older run's predictions, for the filters `fixed` and `broken`
    #[arg(long, value_name = "PREDICTIONS")]
    against: Option<PathBuf>,
    /// Print a JSON line for each claim that matches, and open nothing
    #[arg(long)]
    list: bool,
    /// The file from `run --traces` [default: the one on record]
    #[arg(long, value_name = "FILE")]
    traces: Option<PathBuf>,
    #[command(flatten)]
    screen: ScreenArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut study = args.study.open()?;
    if let Some(older) = &args.against {
        study.compare_with(&open_run(std::slice::from_ref(older), &study.run.gold, &args.study.mapping)?);
    }
    if args.list {
        return list(&study, args.filter.as_deref().unwrap_or_default());
    }
    ensure!(
        stdin().is_terminal() && stdout().is_terminal(),
        "the workbench needs a terminal; in a script, use --list or `hopscope report`"
    );
    let run = &study.run;
    let traces = match &args.traces {
        Some(path) => vec![Traces::open(path.clone())?],
        None => run.predictions.iter().filter_map(|path| Traces::of_run(path)).collect(),
    };
    let recorded = run.manifest.as_ref().map(|manifest| manifest.setup.corpus.clone());
    let pages = pages(args.screen.corpus.as_deref(), run)?;
    let workbench = Some(Workbench::new(study, args.filter.as_deref(), traces, pages)?);
    args.screen.open(tui::Options { workbench, ..tui::Options::default() }, recorded)
}

/// Where the evidence's words come from: the corpus that is named, or on record, or else the one that has the run's pages.
#[cfg(feature = "torch")]
fn pages(chosen: Option<&str>, run: &Run) -> Result<Option<tui::Pages>> {
    let library = crate::corpus::Library::new(&crate::home::Home::find()?);
    let recorded = || library.open_recorded(&run.manifest.as_ref()?.setup.corpus).ok();
    let mut corpus = chosen.map(|name| library.open(name)).transpose()?.or_else(recorded);
    let places =
        run.rows.iter().flat_map(|row| row.evidence.first().into_iter().chain(row.gold.evidence.iter().flatten()));
    let ids: Vec<_> = places.map(|place| place.0.clone()).take(PAGES_TRIED).collect();
    let mut tried = Vec::new();
    Ok(Some(Box::new(move |id: &str| {
        // The user may add the corpus while the workbench is open.
        if corpus.is_none() && tried != library.versions() {
            tried = library.versions();
            corpus = library.holding(&ids);
        }
        corpus.as_ref()?.page(id).ok()?
    })))
}

#[cfg(not(feature = "torch"))]
fn pages(_: Option<&str>, _: &Run) -> Result<Option<tui::Pages>> {
    Ok(None)
}

fn list(study: &Study, filter: &str) -> Result<()> {
    study.rows_where(filter)?.into_iter().try_for_each(|index| {
        let row = &study.run.rows[index];
        let judgements = study
            .judgements(index)
            .map(|(name, judgement)| (name.to_owned(), json!({"tags": judgement.tags, "note": judgement.note})));
        print_json(&json!({
            "id": row.key,
            "claim": row.query.claim,
            "label": row.gold_name(),
            "predicted_label": row.predicted.map(|label| row.name_of(label)),
            "error": row.error,
            "found": row.found,
            "blame": study.findings.get(&index),
            "taggers": judgements.collect::<serde_json::Map<_, _>>(),
        }))
    })
}
