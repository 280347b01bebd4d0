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
    analysis::{study::Study, traces::Traces},
    tui::{self, Workbench},
};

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
    let pages = pages(args.screen.corpus.as_deref(), recorded.as_deref())?;
    let workbench = Some(Workbench::new(study, args.filter.as_deref(), traces, pages)?);
    args.screen.open(tui::Options { workbench, ..tui::Options::default() }, recorded)
}

/// Where the evidence's words come from. A colleague may have the run and not its corpus.
#[cfg(feature = "torch")]
fn pages(chosen: Option<&str>, recorded: Option<&str>) -> Result<Option<tui::Pages>> {
    let library = crate::corpus::Library::new(&crate::home::Home::find()?);
    let corpus = chosen.map(|name| library.open(name)).transpose()?.or_else(|| library.open_recorded(recorded?).ok());
    Ok(corpus.map(|corpus| Box::new(move |id: &str| corpus.page(id).ok()?) as tui::Pages))
}

#[cfg(not(feature = "torch"))]
fn pages(_: Option<&str>, _: Option<&str>) -> Result<Option<tui::Pages>> {
    Ok(None)
}

fn list(study: &Study, filter: &str) -> Result<()> {
    study.rows_where(filter)?.into_iter().try_for_each(|index| {
        let row = &study.run.rows[index];
        let judgements =
            study.judgements(index).map(|(name, own)| (name.to_owned(), json!({"tags": own.tags, "note": own.note})));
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
