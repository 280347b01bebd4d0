//! The pieces that a file is taken apart into, and the pages that each gives.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{
    pages::{Pages, paginate, title_of_file},
    records,
};
use crate::{
    documents::{Document, Form},
    files,
};

pub enum Piece {
    Document(PathBuf, Form, Vec<u8>),
    /// A JSON object, from a line, an array or a table of that file.
    Record(PathBuf, files::Line),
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
