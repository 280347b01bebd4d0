use std::path::PathBuf;

use anyhow::Result;

use super::options::EngineArgs;
use crate::{
    analysis::{claims::Id, prediction::Prediction},
    cli::output::{print, print_json},
    export::text::summary,
    neural::use_threads,
    trace::{EDIT_SYNTAX, Edit, Evidence, Passage, Place, Query},
};

/// Check one claim, and print how the verdict came about
#[derive(clap::Args)]
#[command(after_help = format!(
    "Examples:\n  hopscope check \"Microsoft was founded by Steve Jobs.\"\n  hopscope check --file draft.md --corpus notes\n  \
     hopscope check \"Ada wrote it.\" --evidence \"Ada wrote it in 1843.\" --edit \"drop 1.1\"\n\nEdits:\n  {}",
    EDIT_SYNTAX.replace('\n', "\n  ")
))]
pub struct Args {
    #[arg(required_unless_present = "file")]
    claim: Option<String>,
    /// Check each sentence of this text, Markdown, HTML or PDF file; - is stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["claim", "edits", "gold"])]
    file: Option<PathBuf>,
    /// Check against this sentence, and not the corpus. Repeat it for more
    #[arg(long, value_name = "TEXT")]
    evidence: Vec<String>,
    /// Check against no evidence at all
    #[arg(long, conflicts_with = "evidence")]
    no_evidence: bool,
    /// Check against this gold sentence of the corpus. Repeat it for more
    #[arg(long, value_name = "PAGE:LINE", value_parser = place, conflicts_with_all = ["evidence", "no_evidence"])]
    gold: Vec<Place>,
    /// Change a step, as listed below. Repeat it for more
    #[arg(long = "edit", value_name = "EDIT")]
    edits: Vec<Edit>,
    /// Print a prediction line, with the whole trace in it
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

fn place(text: &str) -> Result<Place, &'static str> {
    let place = text.rsplit_once(':').and_then(|(page, line)| Some(Place(page.to_owned(), line.parse().ok()?)));
    place.ok_or("give a page's id and a line number, such as Sausage_Party:1")
}

pub fn run(args: Args) -> Result<()> {
    let given: Vec<_> = args.evidence.into_iter().map(|text| Passage { title: String::new(), text }).collect();
    let evidence = match args.gold {
        gold if !gold.is_empty() => Evidence::Gold(gold),
        _ if args.no_evidence || !given.is_empty() => Evidence::Given(given),
        _ => Evidence::Retrieved,
    };
    let query = Query {
        evidence,
        edits: args.edits,
        verifiers: args.engine.verifier,
        ..Query::new(args.claim.unwrap_or_default())
    };
    if let Some(path) = &args.file {
        return super::draft::check(path, &query, args.json, &args.engine);
    }
    query.validate()?;
    let mut engine = args.engine.load()?;
    use_threads(args.engine.models.threads());
    let trace = engine.check(&query)?;
    if args.json {
        return print_json(&Prediction { trace: Some(&trace), ..Prediction::new(Id::Number(1.into()), &trace) });
    }
    let unedited =
        (!query.edits.is_empty()).then(|| engine.check(&Query { edits: Vec::new(), ..query })).transpose()?;
    summary(&trace, unedited.and_then(|trace| trace.verdict)).into_iter().try_for_each(print)
}
