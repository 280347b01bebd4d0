use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::output::{note, print};
use crate::{
    corpus::{Library, Progress},
    home::Home,
};

/// Add, list or remove the corpora that evidence is retrieved from
#[derive(clap::Subcommand)]
pub enum Args {
    /// Index pages, replacing those of the corpus that have the same ids
    #[command(after_help = "Example:\n  hopscope corpus add fever wiki-pages.zip")]
    Add {
        name: String,
        /// FEVER's wiki-pages: a zip, a folder or a JSONL file
        #[arg(required = true, value_name = "PATH")]
        sources: Vec<PathBuf>,
    },
    /// List the corpora and their sizes
    List,
    /// Delete a corpus's index. The files that it was made from are left alone
    Remove { name: String },
}

pub fn run(args: Args) -> Result<()> {
    let library = Library::new(&Home::find()?);
    match args {
        Args::Add { name, sources } => add(&library, &name, &sources),
        Args::List => library.names().iter().try_for_each(|name| match library.open(name) {
            Ok(corpus) => print(format!("{name:<20} {} pages", corpus.page_count())),
            Err(error) => print(format!("{name:<20} {error}")),
        }),
        Args::Remove { name } => library.remove(&name),
    }
}

fn add(library: &Library, name: &str, sources: &[PathBuf]) -> Result<()> {
    let bar =
        ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{spinner} {human_pos} pages, {elapsed}")?);
    let summary = library.add(name, sources, &|progress| match progress {
        Progress::Pages(count) => bar.set_position(count as u64),
        Progress::Skipped(reason) => bar.suspend(|| note(format!("skipped {reason}"))),
    });
    bar.finish_and_clear();
    let summary = summary?;
    if summary.unnumbered_rows > 0 {
        note(format!("{} rows had no line number, and were left out.", summary.unnumbered_rows));
    }
    print(format!("Added {} pages to {name}, which now has {}.", summary.added, summary.pages))
}
