//! A PDF's text. The file has only glyphs at their places, so lines, columns, tables and paragraphs are found here.
//!
//! Typesetters draw text in the order in which it is read, so that order is kept unless columns are drawn across.
//! Every distance is in ems, the size of the type.

mod columns;
mod glyphs;
mod lines;
mod margins;
mod outline;
mod paragraphs;
mod tables;

use std::{
    cell::Cell,
    collections::BTreeMap,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use anyhow::{Context, Result, bail};

use super::Document;

#[derive(Default)]
struct PageText {
    glyphs: Vec<Glyph>,
    /// Why some of its text is missing.
    fault: Option<&'static str>,
}

/// In points, with the baseline counted downwards.
struct Glyph {
    text: String,
    left: f64,
    right: f64,
    baseline: f64,
    size: f64,
    font: u128,
    /// How many right angles it is turned by.
    turn: i8,
}

pub fn document(bytes: &[u8]) -> Result<Document> {
    let pages = quietly(|| glyphs::pages(bytes)).context("its structure cannot be read")??;
    let mut faults = BTreeMap::<_, Vec<_>>::new();
    let mut lines = Vec::new();
    for (page, number) in pages.into_iter().zip(1..) {
        page.fault.into_iter().for_each(|fault| faults.entry(fault).or_default().push(number.to_string()));
        lines.push(lines::lines(&page.glyphs, number));
    }
    let margins = margins::take_margins(&mut lines);
    let fragments: Vec<_> = lines.into_iter().flat_map(columns::in_reading_order).collect();
    let mut document = outline::document(paragraphs::parts(&fragments), margins);
    let warning = |(fault, pages): (&str, Vec<String>)| format!("page {}: {fault}", pages.join(", "));
    document.warnings = faults.into_iter().map(warning).collect();
    match (&document.blocks[..], document.warnings.first()) {
        ([], Some(warning)) if !warning.contains("no text") => bail!("it has no text that can be read: {warning}"),
        ([], _) => bail!("it has no text: if it is a scan, run OCR on it first"),
        _ => Ok(document),
    }
}

/// The library may panic on a damaged file. That is a fault of the file, to be reported as one.
fn quietly<T>(read: impl FnOnce() -> T) -> Option<T> {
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
    let was_reading = IS_READING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read)).ok();
    IS_READING.set(was_reading);
    result
}

/// The value with the most weight.
fn commonest<T: Ord>(weighted: impl Iterator<Item = (T, usize)>) -> Option<T> {
    let mut totals = BTreeMap::new();
    weighted.for_each(|(value, weight)| *totals.entry(value).or_insert(0) += weight);
    totals.into_iter().max_by_key(|(_, total)| *total).map(|(value, _)| value)
}
