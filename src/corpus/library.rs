//! The user's corpora, by name, and the built-in one.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use tantivy::{Index, IndexSettings, IndexWriter, directory::MmapDirectory};

use super::{
    Corpus,
    import::{Import, Progress},
    index::{document, schema},
};
use crate::{
    home::Home,
    trace::{Line, Page},
};

pub const BUILT_IN: &str = "built-in";

/// Stored with each commit, so an index without it never finished its first import.
const FORMAT: u32 = 1;
const WRITER_BYTES: usize = 400 << 20;
/// Pages are read a few at a time from all over the index, so small blocks waste less.
const STORE_BLOCK_BYTES: usize = 4096;

pub struct Library(PathBuf);

pub struct Summary {
    pub added: usize,
    pub pages: u64,
    pub unnumbered_rows: usize,
}

impl Library {
    pub fn new(home: &Home) -> Self {
        Self(home.corpora())
    }

    pub fn names(&self) -> Vec<String> {
        let folders = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut names: Vec<_> = folders.filter_map(|folder| folder.file_name().into_string().ok()).collect();
        names.retain(|name| !matches!(self.index(name), Ok(None)));
        names.sort();
        [vec![BUILT_IN.to_owned()], names].concat()
    }

    pub fn open(&self, name: &str) -> Result<Corpus> {
        if name == BUILT_IN {
            return built_in();
        }
        let index = self.index(name)?.with_context(|| self.unknown(name))?;
        Corpus::new(name, &index).with_context(|| damaged(name))
    }

    /// Adds pages to a corpus, creating it if need be. Until the import has succeeded, the corpus stays as it was.
    pub fn add(&self, name: &str, sources: &[PathBuf], report: &dyn Fn(Progress)) -> Result<Summary> {
        for source in sources {
            fs::metadata(source).with_context(|| format!("cannot open {}", source.display()))?;
        }
        let index = match self.index(name)? {
            Some(index) => index,
            None => create(&self.folder(name)?)
                .with_context(|| format!("cannot create a corpus in {}", self.0.display()))?,
        };
        // One thread numbers the pages in file order, so that ties in a search always break alike.
        let writer = index.writer_with_num_threads(1, WRITER_BYTES);
        let mut writer: IndexWriter =
            writer.with_context(|| format!("cannot write to the corpus {name}: is another import running?"))?;
        let mut import = Import::new(&writer, Corpus::new(name, &index)?, report);
        sources.iter().try_for_each(|source| import.add(source))?;
        let Import { pages: added, unnumbered_rows, .. } = import;
        ensure!(added > 0, "found no pages: each line must be one of FEVER's wiki-pages, with an \"id\" and \"lines\"");

        let mut commit = writer.prepare_commit()?;
        commit.set_payload(&FORMAT.to_string());
        commit.commit()?;
        writer.wait_merging_threads()?;
        Ok(Summary { added, pages: Corpus::new(name, &index)?.page_count(), unnumbered_rows })
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let folder = self.folder(name)?;
        ensure!(folder.exists(), self.unknown(name));
        fs::remove_dir_all(&folder).with_context(|| format!("cannot remove {}", folder.display()))
    }

    fn index(&self, name: &str) -> Result<Option<Index>> {
        let folder = self.folder(name)?;
        if !folder.join("meta.json").exists() {
            return Ok(None);
        }
        let index = Index::open_in_dir(folder).with_context(|| damaged(name))?;
        match index.load_metas()?.payload.map(|format| format.parse::<u32>()) {
            None => Ok(None),
            Some(Ok(FORMAT)) => Ok(Some(index)),
            Some(_) => bail!("the corpus {name} was made by a newer hopscope: upgrade to use it"),
        }
    }

    fn folder(&self, name: &str) -> Result<PathBuf> {
        ensure!(name != BUILT_IN, "the {BUILT_IN} corpus cannot be changed: choose another name");
        let is_plain =
            name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        ensure!(is_plain, "{name:?} is not a corpus name: use letters, digits, '-', '_' and '.'");
        Ok(self.0.join(name))
    }

    fn unknown(&self, name: &str) -> String {
        format!(
            "there is no corpus {name}: use one of {}, or `hopscope corpus add {name} PATH`",
            self.names().join(", ")
        )
    }
}

impl Corpus {
    pub fn page_count(&self) -> u64 {
        self.searcher.num_docs()
    }
}

fn damaged(name: &str) -> String {
    format!("the corpus {name} is damaged: run `hopscope corpus remove {name}` and add it again")
}

fn create(folder: &Path) -> Result<Index> {
    fs::create_dir_all(folder)?;
    let settings = IndexSettings { docstore_blocksize: STORE_BLOCK_BYTES, ..IndexSettings::default() };
    Ok(Index::builder().schema(schema()).settings(settings).open_or_create(MmapDirectory::open(folder)?)?)
}

/// Indexed in memory at each start. A page is its title and then a sentence on each line.
fn built_in() -> Result<Corpus> {
    let index = Index::create_in_ram(schema());
    let mut writer: IndexWriter = index.writer_with_num_threads(1, WRITER_BYTES / 20)?;
    for (title, text) in include_str!("../../assets/corpus.txt").split("\n\n").filter_map(|page| page.split_once('\n'))
    {
        let lines =
            text.lines().zip(0..).map(|(text, number)| Line { number, text: text.to_owned(), links: Vec::new() });
        writer.add_document(document(&Page {
            id: title.replace(' ', "_"),
            title: title.to_owned(),
            lines: lines.collect(),
        })?)?;
    }
    writer.commit()?;
    Corpus::new(BUILT_IN, &index)
}
