//! The user's corpora, by name, and the built-in one.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use tantivy::Index;

use super::{Background, Corpus, index::document};
use crate::{
    files::version,
    home::Home,
    trace::{BUILT_IN, Line, Page, WIKIPEDIA, is_remote, refuse_newer},
};

/// Stored with the date and the roots in each commit, so an index without it never finished its first import.
pub(super) const FORMAT: u32 = 2;

pub struct Library {
    pub(super) home: Home,
    background: Option<Arc<Background>>,
}

impl Library {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone(), background: None }
    }

    /// Each corpus that it opens will bring the triples of this file along.
    pub fn with_background(self, file: Option<&Path>) -> Result<Self> {
        let background = file.map(|file| Background::open(file, &self.home.backgrounds())).transpose()?;
        Ok(Self { background: background.map(Arc::new), ..self })
    }

    /// The corpora on this machine.
    pub fn names(&self) -> Vec<String> {
        let folders = fs::read_dir(self.home.corpora()).into_iter().flatten().flatten();
        let mut names: Vec<_> = folders.filter_map(|folder| folder.file_name().into_string().ok()).collect();
        names.retain(|name| !matches!(self.index(name), Ok(None)));
        names.sort();
        [vec![BUILT_IN.to_owned()], names].concat()
    }

    /// Each corpus on this machine, with what changes when it does.
    pub fn versions(&self) -> Vec<(String, Option<String>)> {
        let version = |name: &str| Some(version(&fs::metadata(self.folder(name).ok()?.join("meta.json")).ok()?));
        self.names().into_iter().map(|name| (name.clone(), version(&name))).collect()
    }

    /// The corpus on this machine that has most of these pages, if any has more than half.
    pub fn holding(&self, ids: &[String]) -> Option<Corpus> {
        let corpora = self.names().into_iter().filter_map(|name| self.open(&name).ok());
        let counted =
            corpora.map(|corpus| (ids.iter().filter(|id| matches!(corpus.page(id), Ok(Some(_)))).count(), corpus));
        counted.filter(|(count, _)| 2 * count > ids.len()).max_by_key(|(count, _)| *count).map(|(_, corpus)| corpus)
    }

    /// Opens the corpus that a file names. A file must not make us contact a host.
    pub fn open_recorded(&self, name: &str) -> Result<Corpus> {
        ensure!(!is_remote(name), "the corpus on record is a live wiki: to contact it, give --corpus {name}");
        self.open(name)
    }

    /// A wiki is not contacted until a claim is searched for.
    pub fn open(&self, name: &str) -> Result<Corpus> {
        let corpus = match name {
            BUILT_IN => built_in()?,
            _ if is_remote(name) => Corpus::of_wiki(name, &self.home)?,
            _ => {
                let index = self.index(name)?.with_context(|| self.unknown(name))?;
                Corpus::new(name, &index).with_context(|| damaged(name))?
            }
        };
        Ok(Corpus { background: self.background.clone(), ..corpus })
    }

    /// The corpus as it is now, if it has been changed since it was opened.
    pub fn newer(&self, corpus: &Corpus) -> Result<Option<Corpus>> {
        let Some(version) = corpus.version() else { return Ok(None) };
        Ok(Some(self.open(&corpus.name)?).filter(|now| now.version() != Some(version)))
    }

    /// Opens a corpus after reading all of it, to see that nothing is damaged.
    pub fn open_verified(&self, name: &str) -> Result<Corpus> {
        let corpus = self.open(name)?;
        let is_stored = name != BUILT_IN && !is_remote(name);
        ensure!(!is_stored || corpus.searcher.index().validate_checksum()?.is_empty(), damaged(name));
        Ok(corpus)
    }

    /// The first sentence of each built-in page, as ordinary text to time on.
    pub fn sample_sentences() -> impl Iterator<Item = &'static str> {
        built_in_pages().filter_map(|(_, text)| text.lines().next())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let folder = self.folder(name)?;
        ensure!(folder.exists(), self.unknown(name));
        fs::remove_dir_all(&folder).with_context(|| format!("cannot remove {}", folder.display()))
    }

    pub(super) fn index(&self, name: &str) -> Result<Option<Index>> {
        let folder = self.folder(name)?;
        if !folder.join("meta.json").exists() {
            return Ok(None);
        }
        let index = Index::open_in_dir(&folder).with_context(|| damaged(name))?;
        let metas = index.load_metas().with_context(|| damaged(name))?;
        // tantivy panics at a file that is too short for its footer's length and mark.
        let is_stub = |file: &PathBuf| fs::metadata(folder.join(file)).is_ok_and(|found| (1..8).contains(&found.len()));
        ensure!(!index.directory().list_managed_files().iter().any(is_stub), damaged(name));
        let Some(payload) = metas.payload else { return Ok(None) };
        let format = payload.split(' ').next().and_then(|format| format.parse().ok()).with_context(|| damaged(name))?;
        refuse_newer(format_args!("the corpus {name}"), format, FORMAT).map(|()| Some(index))
    }

    pub(super) fn folder(&self, name: &str) -> Result<PathBuf> {
        ensure!(![BUILT_IN, WIKIPEDIA].contains(&name), "the {name} corpus cannot be changed: choose another name");
        let is_plain =
            name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        ensure!(is_plain, "{name:?} is not a corpus name: use letters, digits, '-', '_' and '.'");
        Ok(self.home.corpora().join(name))
    }

    pub(super) fn unknown(&self, name: &str) -> String {
        format!(
            "there is no corpus {name}: use one of {}, {WIKIPEDIA}, or `hopscope corpus add {name} PATH`",
            self.names().join(", ")
        )
    }
}

fn damaged(name: &str) -> String {
    format!("the corpus {name} is damaged: run `hopscope corpus remove {name}` and add it again")
}

/// Each one's title, and its sentences on a line each.
fn built_in_pages() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../../assets/corpus.txt").split("\n\n").filter_map(|page| page.split_once('\n'))
}

/// Indexed in memory at each start.
fn built_in() -> Result<Corpus> {
    let documents = built_in_pages().map(|(title, text)| {
        let lines =
            text.lines().zip(0..).map(|(text, number)| Line { number, text: text.to_owned(), ..Line::default() });
        let page = Page { id: title.replace(' ', "_"), title: title.to_owned(), lines: lines.collect(), source: None };
        document(&page, &[], BUILT_IN)
    });
    Corpus::in_memory(BUILT_IN, documents)
}
