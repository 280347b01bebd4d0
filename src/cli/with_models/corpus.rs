use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    cli::output::{note, print},
    corpus::{Corpus, FEVER_DUMP, Library, Progress, Summary},
    home::Home,
};

/// Add, list or remove the corpora that evidence is retrieved from
#[derive(clap::Subcommand)]
pub enum Args {
    /// Index files, folders or addresses. Adding one again updates what has changed in it
    #[command(after_help = "It reads text, Markdown, HTML and PDF; JSONL, JSON, CSV and TSV with a title and a text; \
        FEVER's wiki-pages, WikiExtractor's output and HotpotQA's Wikipedia; also in gzip, bzip2, zip and tar.\n\n\
        Examples:\n  hopscope corpus add notes ~/notes\n  hopscope corpus add fever      (fetches FEVER's dump, 1.7 GB)")]
    Add {
        name: String,
        #[arg(value_name = "PATH_OR_URL")]
        sources: Vec<String>,
    },
    /// List the corpora and their sizes
    #[command(after_help = "Example:\n  hopscope corpus list")]
    List,
    /// Delete a corpus's index. The files that it was made from are left alone
    #[command(after_help = "Example:\n  hopscope corpus remove notes")]
    Remove { name: String },
}

pub fn run(args: Args) -> Result<()> {
    let library = Library::new(&Home::find()?);
    match args {
        Args::Add { name, sources } if name == "fever" && sources.is_empty() => {
            note(format!("Fetching {FEVER_DUMP}"));
            add(&library, &name, &[FEVER_DUMP.to_owned()])
        }
        Args::Add { name, sources } => add(&library, &name, &sources),
        Args::List => library.names().iter().try_for_each(|name| match library.open(name) {
            Ok(corpus) => print(describe(&corpus)),
            Err(error) => print(format!("{name:<20} {error}")),
        }),
        Args::Remove { name } => library.remove(&name),
    }
}

pub fn describe(corpus: &Corpus) -> String {
    format!("{:<20} {:<10} {} pages", corpus.name, corpus.date.as_deref().unwrap_or_default(), corpus.page_count())
}

fn add(library: &Library, name: &str, sources: &[String]) -> Result<()> {
    ensure!(!sources.is_empty(), "name a file, a folder or an address to add to {name}");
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
