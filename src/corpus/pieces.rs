//! The pieces that a file is taken apart into, and the pages that each gives.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::records;
use crate::{
    documents::{Document, Form, Section, section_title},
    files::{self, unpacked_name},
    trace::{Line, Page},
};

/// Retrieval reads every sentence of a page that it finds, so a long text becomes several pages.
const SENTENCES_PER_PAGE: usize = 40;

pub enum Piece {
    Document(PathBuf, Form, Vec<u8>),
    /// A JSON object, from a line, an array or a table of that file.
    Record(PathBuf, files::Line),
}

#[derive(Default)]
pub struct Pages {
    pub pages: Vec<Page>,
    /// The ids are titles, which other records may have too. Otherwise a page replaces any with its id.
    pub may_share_ids: bool,
    pub unnumbered_rows: usize,
    /// The parts of a document that could not be read.
    pub warnings: Vec<String>,
}

impl Piece {
    pub fn path(&self) -> &Path {
        let (Self::Document(path, ..) | Self::Record(path, _)) = self;
        path
    }

    pub fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Document(.., bytes) => bytes.len(),
                Self::Record(_, line) => line.text().map_or(0, str::len),
            }
    }

    pub fn pages(&self) -> Result<Pages> {
        match self {
            Self::Record(path, line) => records::pages(path, line),
            Self::Document(path, form, bytes) => {
                let (document, source) = (Document::parse(path, *form, bytes)?, path.display().to_string());
                let title = document.title.clone().unwrap_or_else(|| title_of_file(path));
                let pages = paginate(&source, &title, &source, document.sections_with_antecedents());
                ensure!(!pages.is_empty(), "{source}: it has no sentence");
                Ok(Pages { pages, warnings: document.warnings, ..Pages::default() })
            }
        }
    }
}

pub fn title_of_file(path: &Path) -> String {
    unpacked_name(path).file_stem().unwrap_or_default().to_string_lossy().replace(['_', '-'], " ")
}

pub fn paginate(id: &str, title: &str, source: &str, sections: Vec<Section>) -> Vec<Page> {
    let parts =
        sections.iter().flat_map(|(heading, lines)| lines.chunks(SENTENCES_PER_PAGE).map(move |part| (heading, part)));
    let page = |(index, (heading, lines)): (usize, (&Option<String>, &[Line]))| Page {
        id: if index == 0 { id.to_owned() } else { format!("{id}#{}", index + 1) },
        title: section_title(title, heading.as_deref()),
        lines: lines.to_vec(),
        source: Some(source.to_owned()),
    };
    parts.enumerate().map(page).collect()
}
