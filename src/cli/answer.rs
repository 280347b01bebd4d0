//! An answer and its sources, read in the same way for `check` and for the explorer.

use std::path::Path;

use anyhow::{Result, ensure};

use super::output::note;
use crate::documents::{Document, Unit};

pub fn read_answer(path: &Path, max_sentences: usize) -> Result<Vec<Unit>> {
    let units = read(path)?.units();
    let (name, count) = (path.display(), units.len());
    ensure!(count > 0, "{name} has no sentence");
    ensure!(count <= max_sentences, "{name} has {count} sentences, and the limit is {max_sentences}");
    Ok(units)
}

/// `None` if there are no paths.
#[cfg(feature = "torch")]
pub fn read_sources(paths: &[std::path::PathBuf]) -> Result<Option<crate::pipeline::Sources>> {
    let mut pages = Vec::new();
    for path in paths {
        let (document, source) = (read(path)?, crate::files::shown_path(path));
        if let count @ 1.. = document.code_blocks() {
            note(format!("warning: {source}: code and front matter are not read as evidence (blocks: {count})"));
        }
        // A file's name, such as "chunk 3", would be taken for what its sentences are about.
        let title = document.title.as_deref().unwrap_or_default();
        let found = crate::corpus::paginate(&source, title, &source, document.sections_with_antecedents());
        ensure!(!found.is_empty(), "{} has no sentence", path.display());
        pages.extend(found);
    }
    (!paths.is_empty()).then(|| crate::pipeline::Sources::new(&pages)).transpose()
}

fn read(path: &Path) -> Result<Document> {
    let document = Document::read(path)?;
    document.warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
    Ok(document)
}
