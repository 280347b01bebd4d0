//! A PDF's text, page by page.

use std::{cell::Cell, panic, sync::Once};

use anyhow::{Context, Result, anyhow, ensure};
use pdf_extract::{PlainTextOutput, output_doc_page};
use unicode_normalization::UnicodeNormalization;

use super::{Block, Document, plain};
use crate::trace::Position;

pub fn document(bytes: &[u8]) -> Result<Document> {
    let pages = quietly(|| pages(bytes)).context("its fonts or structure cannot be read")??;
    let mut document = Document::default();
    for (text, number) in pages.iter().zip(1..) {
        let page = plain::document(text.lines().map(|line| (line, Position::Page(number))));
        match page.title {
            title if number == 1 => document.title = title,
            // At the top of a later page it is a running head, or the end of a sentence.
            line => document.add_text(line.unwrap_or_default(), Position::Page(number)),
        }
        document.blocks.extend(page.blocks);
    }
    for block in &mut document.blocks {
        if let Block::Text(text, _) = block {
            *text = unhyphenated(text);
        }
    }
    ensure!(!document.blocks.is_empty(), "it has no text, as with a scan: run OCR on it first");
    Ok(document)
}

/// The library panics on what it does not know. That is a fault of the file, to be reported as one.
fn quietly<T>(read: impl FnOnce() -> T + panic::UnwindSafe) -> Option<T> {
    thread_local!(static IS_READING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_READING.get() {
                usual(panic);
            }
        }));
    });
    IS_READING.set(true);
    let result = panic::catch_unwind(read).ok();
    IS_READING.set(false);
    result
}

fn pages(bytes: &[u8]) -> Result<Vec<String>> {
    let pdf = pdf_extract::Document::load_mem(bytes).map_err(|error| anyhow!("it is not a whole PDF: {error}"))?;
    ensure!(!pdf.is_encrypted(), "it needs a password");
    let page = |number| {
        let mut text = String::new();
        output_doc_page(&pdf, &mut PlainTextOutput::new(&mut text), number)
            .map_err(|error| anyhow!("page {number}: {error}"))?;
        // This also takes ligatures apart.
        Ok(text.nfkc().collect())
    };
    pdf.get_pages().into_keys().map(page).collect()
}

/// Joins the words that the typesetter broke at the end of a line.
fn unhyphenated(text: &str) -> String {
    text.lines().filter(|line| !line.is_empty()).fold(String::new(), |mut whole, line| {
        let is_broken = whole.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_lowercase));
        if is_broken && line.starts_with(char::is_lowercase) {
            whole.pop();
        } else {
            whole.push(' ');
        }
        whole + line
    })
}
