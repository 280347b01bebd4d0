//! Streams FEVER's wiki-pages, from zips, folders or JSONL files, into an index writer.

use std::{
    collections::HashSet,
    fs::File,
    hash::{BuildHasher, RandomState},
    path::Path,
};

use anyhow::{Context, Result};
use rayon::prelude::*;
use tantivy::IndexWriter;
use walkdir::WalkDir;

use super::{
    Corpus,
    fever::Record,
    index::{ID, document, id_key},
};
use crate::files::{Line, Lines, has_extension};

const BATCH_BYTES: usize = 2 << 20;

pub struct Import<'a> {
    writer: &'a IndexWriter,
    /// The index as it was, whose pages are replaced by new ones with the same id.
    before: Corpus,
    /// Hashes of the ids so far. Asking tantivy to delete every id would hold them all in memory.
    seen: HashSet<u64>,
    hasher: RandomState,
    report: &'a dyn Fn(Progress),
    pub pages: usize,
    pub unnumbered_rows: usize,
}

pub enum Progress {
    Pages(usize),
    Skipped(String),
}

impl<'a> Import<'a> {
    pub fn new(writer: &'a IndexWriter, before: Corpus, report: &'a dyn Fn(Progress)) -> Self {
        Self { writer, before, seen: HashSet::new(), hasher: RandomState::new(), report, pages: 0, unnumbered_rows: 0 }
    }

    pub fn add(&mut self, source: &Path) -> Result<()> {
        for entry in WalkDir::new(source).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            let path = entry.path();
            if entry.file_type().is_dir() {
                continue;
            } else if has_extension(path, "zip") {
                self.add_zip(path).with_context(|| format!("cannot read {}", path.display()))?;
            } else if entry.depth() == 0 || self.holds_pages(path) {
                self.add_lines(Lines::open(path)?)?;
            }
        }
        Ok(())
    }

    fn add_zip(&mut self, path: &Path) -> Result<()> {
        let mut archive = zip::ZipArchive::new(File::open(path)?)?;
        for index in 0..archive.len() {
            let member = archive.by_index(index)?;
            let name = path.join(member.mangled_name());
            if member.is_file() && self.holds_pages(&name) {
                self.add_lines(Lines::decoded(&name, member))?;
            }
        }
        Ok(())
    }

    fn holds_pages(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // FEVER's own zip has macOS's hidden "._wiki-001.jsonl" beside each file.
        let hidden = name.starts_with('.');
        let is_jsonl = [".jsonl", ".ndjson", ".json"].iter().any(|end| name.trim_end_matches(".gz").ends_with(end));
        if !hidden && !is_jsonl {
            (self.report)(Progress::Skipped(format!("{}: not a JSONL file", path.display())));
        }
        is_jsonl && !hidden
    }

    fn add_lines(&mut self, lines: Lines) -> Result<()> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for line in lines {
            let line = line?;
            bytes += line.text().map_or(0, str::len) + size_of::<Line>();
            batch.push(line);
            if bytes > BATCH_BYTES {
                self.add_batch(&std::mem::take(&mut batch))?;
                bytes = 0;
            }
        }
        self.add_batch(&batch)
    }

    fn add_batch(&mut self, lines: &[Line]) -> Result<()> {
        let convert = |line: &Line| -> Result<_> {
            let (page, unnumbered) = line.json::<Record>()?.into_page();
            Ok((page.map(|page| document(&page).map(|document| (id_key(&page.id), document))).transpose()?, unnumbered))
        };
        for converted in lines.par_iter().map(convert).collect::<Vec<_>>() {
            let (page, unnumbered) = converted.unwrap_or_else(|error| {
                (self.report)(Progress::Skipped(format!("{error:#}")));
                (None, 0)
            });
            self.unnumbered_rows += unnumbered;
            if let Some((id, document)) = page {
                if !self.seen.insert(self.hasher.hash_one(&id)) || self.before.count(ID, &id)? > 0 {
                    self.writer.delete_term(tantivy::Term::from_field_text(ID, &id));
                }
                self.writer.add_document(document)?;
                self.pages += 1;
            }
        }
        (self.report)(Progress::Pages(self.pages));
        Ok(())
    }
}
