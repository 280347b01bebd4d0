//! Brings an index in line with some files, folders and addresses. The index itself records which files it holds.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs,
    hash::{BuildHasher, RandomState},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use tantivy::{IndexWriter, Term};
use walkdir::WalkDir;

use super::{
    Corpus,
    index::{FILE, ID, document, id_key},
    pieces::Piece,
    roots::{Roots, is_gone},
    sources::{Sink, or_skip, read_file},
};
use crate::{
    files::{hashed_name, version},
    net::{Download, refuse_web_page, without_password},
    trace::{Page, is_url},
};

/// Part of each file's version, so that files are read again once they would give other pages.
const READERS: u32 = 2;
const BATCH_BYTES: usize = 2 << 20;
/// A file that is no corpus at all would otherwise fill the screen.
const FAULTS_TOLD_PER_FILE: usize = 10;

pub struct Import<'a> {
    writer: &'a IndexWriter,
    before: Corpus,
    /// The files that the index held, each with its version. Those that turn out to be gone or changed are deleted.
    held: BTreeMap<String, String>,
    roots: Roots,
    visited: HashSet<String>,
    /// Hashes of the ids so far. Asking tantivy to delete every id would hold them all in memory.
    ids: HashSet<u64>,
    hasher: RandomState,
    /// The last number that was put after each id that several records have.
    repeats: HashMap<String, usize>,
    /// The current file's name and version.
    file: Arc<str>,
    batch: Vec<(Arc<str>, Piece)>,
    batch_bytes: usize,
    pieces: usize,
    faults: HashMap<PathBuf, usize>,
    report: &'a dyn Fn(Progress),
    summary: Summary,
}

pub enum Progress {
    Pages(usize),
    Skipped(String),
}

#[derive(Default)]
pub struct Summary {
    pub added: usize,
    pub unchanged_files: usize,
    pub removed_files: usize,
    pub unnumbered_rows: usize,
}

impl<'a> Import<'a> {
    pub fn new(writer: &'a IndexWriter, before: Corpus, report: &'a dyn Fn(Progress)) -> Result<Self> {
        let gone = before.gone_files()?;
        let mut import = Self {
            writer,
            held: before.files()?,
            roots: Roots::clone(&before.roots),
            before,
            visited: HashSet::new(),
            ids: HashSet::new(),
            hasher: RandomState::new(),
            repeats: HashMap::new(),
            file: "".into(),
            batch: Vec::new(),
            batch_bytes: 0,
            pieces: 0,
            faults: HashMap::new(),
            report,
            summary: Summary::default(),
        };
        gone.iter().for_each(|file| import.drop_file(file));
        let is_empty = |root: &&str| is_gone(root) && import.files_within(root).is_empty();
        let empty: Vec<_> = import.roots.paths().filter(is_empty).map(str::to_owned).collect();
        empty.iter().for_each(|root| import.roots.remove(root));
        Ok(import)
    }

    pub fn add_path(&mut self, source: &Path) -> Result<()> {
        let root = whole_path(source)?;
        self.roots.add(&root.display().to_string());
        let walk = WalkDir::new(&root).follow_links(true).sort_by_file_name().into_iter();
        for entry in
            walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() == 0 => self.add_file(source, &root, true)?,
                Ok(entry) if entry.file_type().is_file() => {
                    or_skip(self, |import| import.add_file(entry.path(), entry.path(), false))?;
                }
                Ok(entry) => self.skip(format!("{}: it is no regular file", entry.path().display())),
                Err(fault) => self.skip(fault.to_string()),
            }
        }
        let mut unvisited = self.files_within(&root.display().to_string());
        unvisited.retain(|file| !self.visited.contains(file));
        unvisited.iter().for_each(|file| self.drop_file(file));
        Ok(())
    }

    /// The download stays in `downloads` only if the network fails, to resume from.
    pub fn add_url(&mut self, url: &str, downloads: &Path) -> Result<()> {
        let (name, folder) = (name_of_url(url), downloads.join(hashed_name(url)));
        let file = folder.join("file");
        if let Err(fault) = Download::of(url).save(&file) {
            if fault.is::<std::io::Error>() {
                fs::remove_dir_all(folder).ok();
            }
            return Err(fault.context(format!("cannot fetch {name}")));
        }
        self.roots.add(&name);
        let added = refuse_web_page(&file, name.as_ref()).and_then(|()| self.add_file(&file, name.as_ref(), true));
        fs::remove_dir_all(folder)?;
        added
    }

    /// Takes out a file, a folder or an address: by its path, or as a hit shows it.
    pub fn remove(&mut self, source: &str) -> Result<()> {
        let whole =
            if is_url(source) { name_of_url(source) } else { whole_path(source.as_ref())?.display().to_string() };
        let spellings = [Some(whole), self.before.roots.stored(source.trim_end_matches('/'))];
        // A file that had gone is no longer held, but it is no mistake to name it.
        let known = self.before.files()?;
        let is_known = |path: &String| known.keys().any(|file| Path::new(file).starts_with(path));
        let path = spellings.into_iter().flatten().find(is_known);
        let path = path.with_context(|| {
            format!("{source} is not in it: `hopscope corpus list {}` shows what is", self.before.name)
        })?;
        self.files_within(&path).iter().for_each(|file| self.drop_file(file));
        self.before
            .roots
            .paths()
            .filter(|root| Path::new(root).starts_with(&path))
            .for_each(|root| self.roots.remove(root));
        Ok(())
    }

    fn files_within(&self, root: &str) -> Vec<String> {
        let alike = self.held.range(root.to_owned()..).map(|(file, _)| file).take_while(|file| file.starts_with(root));
        alike.filter(|file| Path::new(file).starts_with(root)).cloned().collect()
    }

    fn drop_file(&mut self, file: &str) {
        if let Some(key) = self.held.remove(file) {
            self.writer.delete_term(Term::from_field_text(FILE, &key));
            self.summary.removed_files += 1;
        }
    }

    fn add_file(&mut self, path: &Path, name: &Path, is_named: bool) -> Result<()> {
        let shown = name.display().to_string();
        let metadata = fs::metadata(path).context(shown.clone())?;
        let key = format!("{shown}\0{} {READERS}", version(&metadata));
        if !self.visited.insert(shown.clone()) {
            return Ok(());
        }
        match self.held.get(&shown) {
            Some(old) if *old == key && metadata.is_file() => {
                self.summary.unchanged_files += 1;
                return Ok(());
            }
            Some(old) => drop(self.writer.delete_term(Term::from_field_text(FILE, old))),
            None => {}
        }
        self.file = key.into();
        read_file(path, name, is_named, self)
    }

    pub fn finish(mut self) -> Result<(Summary, Roots)> {
        self.index_batch()?;
        let Summary { added, unchanged_files, removed_files, .. } = self.summary;
        ensure!(
            added + unchanged_files + removed_files > 0,
            "found no pages: `hopscope corpus add --help` lists what it reads"
        );
        Ok((self.summary, self.roots))
    }

    fn index_batch(&mut self) -> Result<()> {
        let batch = std::mem::take(&mut self.batch);
        self.batch_bytes = 0;
        let convert = |(file, piece): &(Arc<str>, Piece)| -> Result<_> {
            let found = piece.pages()?;
            let documents = found.pages.iter().map(|page| document(page, &[], file)).collect::<Result<Vec<_>>>()?;
            Ok((found, documents))
        };
        for ((file, piece), converted) in batch.iter().zip(batch.par_iter().map(convert).collect::<Vec<_>>()) {
            let Ok((found, documents)) = converted.map_err(|fault| self.tell(piece.path(), fault)) else { continue };
            self.summary.unnumbered_rows += found.unnumbered_rows;
            found.warnings.into_iter().for_each(|warning| self.tell(piece.path(), anyhow!(warning)));
            for (mut page, mut indexed) in found.pages.into_iter().zip(documents) {
                let id = id_key(&page.id);
                let is_repeated = !self.ids.insert(self.hasher.hash_one(&id));
                if found.may_share_ids && (is_repeated || self.is_anothers(&page)?) {
                    self.renumber(&mut page)?;
                    indexed = document(&page, &[], file)?;
                } else if is_repeated || self.before.count(ID, &id)? > 0 {
                    self.writer.delete_term(Term::from_field_text(ID, &id));
                }
                self.writer.add_document(indexed)?;
                self.summary.added += 1;
            }
        }
        (self.report)(Progress::Pages(self.summary.added));
        Ok(())
    }

    /// A page of another file, which is still there, has this page's id.
    fn is_anothers(&self, page: &Page) -> Result<bool> {
        let is_other = |old: Page| old.source != page.source && !old.source.as_deref().is_some_and(is_gone);
        Ok(self.before.count(ID, &id_key(&page.id))? > 0
            && self.before.stored(ID, &id_key(&page.id))?.is_some_and(is_other))
    }

    fn renumber(&mut self, page: &mut Page) -> Result<()> {
        let shared = page.id.clone();
        loop {
            let number = self.repeats.entry(shared.clone()).and_modify(|last| *last += 1).or_insert(2);
            page.id = format!("{shared}#{number}");
            if self.ids.insert(self.hasher.hash_one(id_key(&page.id))) && !self.is_anothers(page)? {
                return Ok(());
            }
        }
    }

    fn tell(&mut self, path: &Path, fault: anyhow::Error) {
        let fault = match *self.faults.entry(path.to_owned()).and_modify(|count| *count += 1).or_insert(0) {
            ..FAULTS_TOLD_PER_FILE => fault,
            FAULTS_TOLD_PER_FILE => anyhow!("more lines of {}", path.display()),
            _ => return,
        };
        self.skip(format!("{fault:#}"));
    }
}

/// Through any link, even if the file itself has gone.
fn whole_path(source: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(source)?;
    let in_folder = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
    Ok(absolute.canonicalize().ok().or_else(in_folder).unwrap_or(absolute))
}

/// A query may be a secret. This tells "view.php?page=1" from "view.php?page=2" without showing either, and keeps the
/// extension last.
fn name_of_url(url: &str) -> String {
    let name = without_password(url.split(['?', '#']).next().unwrap_or_default());
    match name.rsplit_once('/').filter(|_| url.contains('?')) {
        Some((start, last)) => format!("{start}/[{:.6}]/{last}", hashed_name(url)),
        None => name,
    }
}

impl Sink for Import<'_> {
    fn take(&mut self, piece: Piece) -> Result<()> {
        self.pieces += 1;
        self.batch_bytes += piece.size();
        self.batch.push((self.file.clone(), piece));
        if self.batch_bytes > BATCH_BYTES { self.index_batch() } else { Ok(()) }
    }

    fn count(&self) -> usize {
        self.pieces
    }

    fn skip(&mut self, reason: String) {
        (self.report)(Progress::Skipped(reason));
    }
}
