//! A document's sections as the pages of a corpus.

use std::path::Path;

use crate::{
    documents::{Section, section_title},
    files::unpacked_name,
    trace::{Line, Page},
};

/// Retrieval reads every sentence of a page that it finds, so a long text becomes several pages.
const SENTENCES_PER_PAGE: usize = 40;

#[derive(Default)]
pub struct Pages {
    pub pages: Vec<Page>,
    /// The ids are titles, which other records may have too. Otherwise a page replaces any with its id.
    pub may_share_ids: bool,
    pub unnumbered_rows: usize,
    /// The parts of a document that could not be read.
    pub warnings: Vec<String>,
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
