use std::{
    io::{IsTerminal, stdin, stdout},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    output::print_json,
    study::{StudyArgs, open_run},
};
use crate::{
    analysis::{study::Study, traces::Traces},
    home::Home,
    tui::{self, ThemeName, Workbench},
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
    /// Where the evidence's words come from, and what new checks search [default: the one on record]
    #[cfg(feature = "torch")]
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
    /// [default: the config file's, or the one that suits the terminal]
    #[arg(long, value_enum)]
    theme: Option<ThemeName>,
    /// Leave the mouse to the terminal
    #[arg(long)]
    no_mouse: bool,
    #[cfg(feature = "torch")]
    #[command(flatten)]
    models: super::models::ModelArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut study = args.study.open()?;
    if let Some(older) = &args.against {
        study.compare_with(&open_run(older, &study.run.gold)?);
    }
    if args.list {
        return list(&study, args.filter.as_deref().unwrap_or_default());
    }
    ensure!(
        stdin().is_terminal() && stdout().is_terminal(),
        "the workbench needs a terminal; in a script, use --list or `hopscope report`"
    );
    let run = &study.run;
    let recorded = run.manifest.as_ref().and_then(|manifest| manifest.traces_beside(&run.predictions));
    let traces = match args.traces.clone().or(recorded.filter(|path| path.is_file())) {
        Some(path) => Some(Traces::open(path)?),
        // The predictions may be a file of traces themselves.
        None => Traces::open(run.predictions.clone()).ok(),
    };
    let options =
        tui::Options { home: Home::find()?.0, theme: args.theme, no_mouse: args.no_mouse, ..Default::default() };
    open(args, study, traces, options)
}

#[cfg(feature = "torch")]
fn open(args: Args, study: Study, traces: Option<Traces>, mut options: tui::Options) -> Result<()> {
    use crate::corpus::{BUILT_IN, Library};

    let library = Library::new(&Home::find()?);
    let recorded = study.run.manifest.as_ref().map(|manifest| manifest.setup.corpus.clone());
    // A colleague may have the run and not its corpus.
    let corpus = match &args.corpus {
        Some(name) => Some(library.open(name)?),
        None => recorded.as_ref().and_then(|name| library.open(name).ok()),
    };
    let pages = corpus.map(|corpus| Box::new(move |id: &str| corpus.page(id).ok()?) as tui::Pages);
    options.workbench = Some(Workbench::new(study, args.filter.as_deref(), traces, pages)?);
    options.corpus = args.corpus.or(recorded).unwrap_or(BUILT_IN.to_owned());
    options.checkpoint = args.models.checkpoint.clone();
    super::explore::open(options, args.models)
}

#[cfg(not(feature = "torch"))]
fn open(args: Args, study: Study, traces: Option<Traces>, mut options: tui::Options) -> Result<()> {
    use crate::trace::messages::{Event, Reply, Request};

    options.workbench = Some(Workbench::new(study, args.filter.as_deref(), traces, None)?);
    let ((requests, waiting), (sender, replies)) = (std::sync::mpsc::channel(), tokio::sync::mpsc::unbounded_channel());
    std::thread::spawn(move || {
        let event = || Event::Failed("This build has no libtorch, so it can show only recorded traces.".to_owned());
        waiting
            .into_iter()
            .try_for_each(|Request { revision, .. }| sender.send(Reply { revision, event: event() }).ok())
    });
    tui::run(options, requests, replies)
}

fn list(study: &Study, filter: &str) -> Result<()> {
    study.rows_where(filter)?.into_iter().try_for_each(|index| {
        let row = &study.run.rows[index];
        let judgements =
            study.judgements(index).map(|(name, own)| (name.to_owned(), json!({"tags": own.tags, "note": own.note})));
        print_json(&json!({
            "id": row.key,
            "claim": row.query.claim,
            "label": row.label,
            "predicted_label": row.predicted,
            "found": row.found,
            "blame": study.findings.get(&index),
            "taggers": judgements.collect::<serde_json::Map<_, _>>(),
        }))
    })
}
