use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    cli::output::{note, print},
    corpus::{Corpus, FEVER_DUMP, Library, Progress, Summary},
    home::Home,
};

/// Add, list or remove the corpora that evidence is retrieved from
#[derive(clap::Subcommand)]
pub enum Args {
    /// Index files, folders or addresses. Adding one again, or naming none, updates what has changed
    #[command(
        after_help = "It reads text, Markdown, HTML and PDF; JSONL, JSON, CSV, TSV, Parquet and .xlsx with a title and a text; \
        FEVER's wiki-pages, WikiExtractor's output and HotpotQA's Wikipedia; also in gzip, bzip2, zip and tar.\n\n\
        Examples:\n  hopscope corpus add notes ~/notes\n  hopscope corpus add fever      (fetches FEVER's dump, 1.7 GB)"
    )]
    Add {
        name: String,
        #[arg(value_name = "PATH_OR_URL")]
        sources: Vec<String>,
    },
    /// List the corpora and their sizes, or what one was made from
    #[command(after_help = "Example:\n  hopscope corpus list")]
    List { name: Option<String> },
    /// Delete a corpus's index, or take some sources out of it. The files themselves are left alone
    #[command(after_help = "Examples:\n  hopscope corpus remove notes\n  hopscope corpus remove notes ~/notes/drafts")]
    Remove {
        name: String,
        #[arg(value_name = "PATH_OR_URL")]
        sources: Vec<String>,
    },
}

pub fn run(args: Args) -> Result<()> {
    let library = Library::new(&Home::find()?);
    match args {
        Args::Add { name, sources } if name == "fever" && sources.is_empty() => {
            note(format!("Fetching {FEVER_DUMP}"));
            add(&library, &name, &[FEVER_DUMP.to_owned()])
        }
        Args::Add { name, sources } => add(&library, &name, &sources),
        Args::List { name: Some(name) } => list_sources(&library.open(&name)?),
        Args::List { name: None } => library.names().iter().try_for_each(|name| match library.open(name) {
            Ok(corpus) => print(describe(&corpus)),
            Err(error) => print(format!("{name:<20} {error}")),
        }),
        Args::Remove { name, sources } if sources.is_empty() => library.remove(&name),
        Args::Remove { name, sources } => {
            let files = library.remove_sources(&name, &sources)?.removed_files;
            print(format!(
                "Removed {files} files from {name}, which now has {} pages.",
                library.open(&name)?.page_count()
            ))
        }
    }
}

pub fn describe(corpus: &Corpus) -> String {
    format!("{:<20} {:<10} {} pages", corpus.name, corpus.date.as_deref().unwrap_or_default(), corpus.page_count())
}

fn list_sources(corpus: &Corpus) -> Result<()> {
    print(describe(corpus))?;
    corpus.sources().try_for_each(|source| print(format!("  {source}")))?;
    corpus.gone_files()?.iter().try_for_each(|file| print(format!("  gone: {file}")))
}

fn add(library: &Library, name: &str, sources: &[String]) -> Result<()> {
    let bar =
        ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{spinner} {human_pos} pages, {elapsed}")?);
    let summary = library.add(name, sources, &|progress| match progress {
        Progress::Pages(count) => bar.set_position(count as u64),
        Progress::Skipped(reason) => bar.suspend(|| note(format!("skipped {reason}"))),
    });
    bar.finish_and_clear();
    let Summary { added, unchanged_files, removed_files, unnumbered_rows } = summary?;
    let asides = [
        (unnumbered_rows, "rows had no line number, and were left out"),
        (unchanged_files, "files had not changed"),
        (removed_files, "files are gone, and their pages were removed"),
    ];
    asides.iter().filter(|(count, _)| *count > 0).for_each(|(count, what)| note(format!("{count} {what}.")));
    print(format!("Added {added} pages to {name}, which now has {}.", library.open(name)?.page_count()))
}
