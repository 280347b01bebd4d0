use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{
    output::{note, print},
    study::{FilterArgs, StudyArgs},
};
use crate::{
    analysis::report::{Format, Report},
    files::{has_extension, is_standard_stream, write_output},
};

/// Write a run's figures, tags and blame as Markdown, CSV, LaTeX and HTML
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope report predictions.jsonl dev.jsonl -o report")]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    /// A file ending in .md, .csv, .tex or .html, or else a folder for all four [default: stdout]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Write just this form [default: Markdown on stdout]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    only: FilterArgs,
}

pub fn run(args: Args) -> Result<()> {
    let study = args.study.open()?;
    let report = Report::new(&study, &args.only.filter)?;
    let Some(path) = args.output.filter(|path| !is_standard_stream(path)) else {
        return report.written(args.format.unwrap_or(Format::Markdown))?.lines().try_for_each(print);
    };
    let is_input = study.run.reads(&path);
    ensure!(!is_input, "{} would be overwritten: give the report a file of its own", path.display());
    match args.format.or(Format::ALL.into_iter().find(|format| has_extension(&path, format.extension()))) {
        Some(format) => write_output(&path, report.written(format)?.as_bytes())?,
        None => report.save_all(&path)?,
    }
    note(format!("Wrote {}", path.display()));
    Ok(())
}
