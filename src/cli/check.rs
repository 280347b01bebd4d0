use anyhow::Result;

use super::{
    models::EngineArgs,
    output::{print, print_json},
    summary::summary,
};
use crate::{
    analysis::{claims::Id, prediction::Prediction},
    neural::use_threads,
    trace::{EDIT_SYNTAX, Edit, Evidence, Passage, Query},
};

/// Check one claim, and print how the verdict came about
#[derive(clap::Args)]
#[command(after_help = format!(
    "Examples:\n  hopscope check \"Microsoft was founded by Steve Jobs.\"\n  \
     hopscope check \"Ada wrote it.\" --evidence \"Ada wrote it in 1843.\" --edit \"drop 1.1\"\n\nEdits:\n  {}",
    EDIT_SYNTAX.replace('\n', "\n  ")
))]
pub struct Args {
    claim: String,
    /// Check against this sentence, and not the corpus. Repeat it for more
    #[arg(long, value_name = "TEXT")]
    evidence: Vec<String>,
    /// Change a step, as listed below. Repeat it for more
    #[arg(long = "edit", value_name = "EDIT")]
    edits: Vec<Edit>,
    /// Print a prediction line, with the whole trace in it
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: Args) -> Result<()> {
    let given: Vec<_> = args.evidence.into_iter().map(|text| Passage { title: String::new(), text }).collect();
    let evidence = if given.is_empty() { Evidence::Retrieved } else { Evidence::Given(given) };
    let query = Query { evidence, edits: args.edits, verifiers: args.engine.verifier, ..Query::new(args.claim) };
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
