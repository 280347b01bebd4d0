//! Sees that a data set is checked against the evidence that it was made for.

use anyhow::{Result, bail};

use super::options::EngineArgs;
use crate::{analysis::dataset::Dataset, cli::output::note, trace::is_remote};

/// How many of a file's pages are looked for in the corpus.
const PAGES_TRIED: usize = 200;

/// Says how the file was read, and refuses it if its evidence is out of reach. A corpus that the user names is trusted.
pub fn admit(dataset: &Dataset, engine: &EngineArgs) -> Result<()> {
    note(&dataset.reading);
    if let Some(field) = dataset.unread.as_ref().filter(|_| !engine.names_corpus()) {
        bail!(
            "the field {field:?} may be the evidence: give --field 'sentences={field}', or name a --corpus to search"
        );
    }
    let pages: Vec<_> = dataset.pages().take(PAGES_TRIED).collect();
    if pages.is_empty() {
        return Ok(());
    }
    let corpus = engine.corpus()?;
    let lacking: Vec<_> = pages.iter().filter(|page| !matches!(corpus.page(page), Ok(Some(_)))).collect();
    if 2 * lacking.len() <= pages.len() || is_remote(&corpus.name) {
        return Ok(());
    }
    let lack =
        format!("lacks {} of the first {} pages that it names, such as {}", lacking.len(), pages.len(), lacking[0]);
    if !engine.names_corpus() {
        bail!(
            "the file's evidence lies in a corpus, and the built-in one {lack}: \
             index it with `hopscope corpus add NAME PATH`, and give --corpus NAME"
        );
    }
    note(format!("warning: is {} the file's corpus? It {lack}", corpus.name));
    Ok(())
}
