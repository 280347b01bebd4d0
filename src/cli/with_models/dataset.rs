//! Checking a data set's claims, against the evidence that they were made for.

use anyhow::{Result, bail};

use crate::{
    analysis::{claims::Claim, dataset::Dataset},
    cli::output::note,
    corpus::Corpus,
    documents::Document,
    pipeline::Engine,
    trace::{Label, Probs, Query, Trace, Verifiers, is_remote},
};

/// How many of a file's pages are looked for in the corpus.
const PAGES_TRIED: usize = 200;

/// Says how the file was read, and refuses it if its evidence is out of reach. A corpus that the user names is trusted.
pub fn admit(dataset: &Dataset, names_corpus: bool, corpus: impl FnOnce() -> Result<Corpus>) -> Result<()> {
    note(&dataset.reading);
    if let Some(field) = dataset.unread.as_ref().filter(|_| !names_corpus) {
        bail!(
            "the field {field:?} may be the evidence: give --field 'sentences={field}', or name a --corpus to search"
        );
    }
    let pages: Vec<_> = dataset.pages().take(PAGES_TRIED).collect();
    if pages.is_empty() {
        return Ok(());
    }
    let corpus = corpus()?;
    let lacking: Vec<_> = pages.iter().filter(|page| !matches!(corpus.page(page), Ok(Some(_)))).collect();
    if 2 * lacking.len() <= pages.len() || is_remote(&corpus.name) {
        return Ok(());
    }
    let lack =
        format!("lacks {} of the first {} pages that it names, such as {}", lacking.len(), pages.len(), lacking[0]);
    if !names_corpus {
        bail!(
            "the file's evidence lies in a corpus, and the built-in one {lack}: \
             index it with `hopscope corpus add NAME PATH`, and give --corpus NAME"
        );
    }
    note(format!("warning: is {} the file's corpus? It {lack}", corpus.name));
    Ok(())
}

/// Of a whole text, the trace is that of its least supported sentence.
pub fn check(engine: &mut Engine, claim: &Claim, verifiers: Verifiers) -> Result<Trace> {
    if let Some(fault) = &claim.fault {
        bail!("{fault}");
    }
    let query = |text: &str| Query { claim: text.to_owned(), verifiers, ..claim.query.clone() };
    let mut traces = Vec::new();
    if claim.by_sentence {
        let units = Document::of_text(claim.query.claim.clone()).units();
        let statements: Vec<_> = units.into_iter().map(|unit| unit.statement).collect();
        for sentence in engine.claims_of(&statements, &query)? {
            traces.extend(sentence.text().map(|text| engine.check(&query(text))).transpose()?);
        }
    }
    // REFUTES outranks NOT ENOUGH INFO, as in the logic of phrases.
    let fault = |trace: &Trace| {
        let probs = trace.verdict.map_or(Probs::certain(Label::NotEnoughInfo), |verdict| verdict.probs);
        (probs.label() == Label::Refutes, probs.label() != Label::Supports, 1.0 - probs.supports)
    };
    let worst = traces.into_iter().reduce(|worst, next| if fault(&next) > fault(&worst) { next } else { worst });
    worst.map_or_else(|| engine.check(&query(&claim.query.claim)), Ok)
}
