//! Every form of claim or prediction file, read as FEVER's JSON lines.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

pub use crate::files::records::Records;
use crate::files::{
    Lines,
    records::{Schema, records},
};

const FIELDS: [(&str, &[&str]); 11] = [
    ("id", &["id", "uid", "claimid"]),
    ("claim", &["claim", "claims", "claimtext", "statement"]),
    ("label", &["label", "gold", "goldlabel", "verdict"]),
    ("evidence", &["evidence"]),
    ("supporting_facts", &["supportingfacts"]),
    ("sentences", &["sentences"]),
    ("phrases", &["phrases"]),
    ("edits", &["edits"]),
    ("predicted_label", &["predictedlabel", "predicted", "prediction"]),
    ("predicted_evidence", &["predictedevidence"]),
    ("confidence", &["confidence"]),
];

/// Reads JSON lines, a JSON array, a table with a `claim` column, or one claim to a line.
pub fn claim_lines(path: &Path) -> Result<Records<'static>> {
    let required = ("claim", "the row has no claim");
    records(path, Lines::open(path)?, Schema { fields: &FIELDS, required, value, takes_plain_lines: true })
}

/// Reads JSON lines, a JSON array, or a table with a `predicted_label` column.
pub fn prediction_lines(path: &Path) -> Result<Records<'static>> {
    let required = ("predicted_label", "the row has no predicted label");
    records(path, Lines::open(path)?, Schema { fields: &FIELDS, required, value, takes_plain_lines: false })
}

fn value(field: &str, cell: &str) -> Option<Value> {
    let list = || serde_json::from_str::<Vec<Value>>(cell).ok().map(Value::Array);
    let text = || Value::from(cell);
    match field {
        // "007" stays text, so that it is written back as it was.
        "id" => {
            let digits = cell.strip_suffix(".0").unwrap_or(cell);
            Some(digits.parse::<i64>().ok().filter(|id| id.to_string() == digits).map_or_else(text, Value::from))
        }
        "confidence" => {
            let (digits, scale) = cell.strip_suffix('%').map_or((cell, 1.0), |digits| (digits.trim(), 100.0));
            digits.replace(',', ".").parse::<f64>().ok().map(|number| Value::from(number / scale))
        }
        "sentences" => list().or_else(|| Some(json!([{ "text": cell }]))),
        "edits" => list().or_else(|| Some(json!([cell]))),
        // Words under "evidence" are somebody's notes, which name no sentence of a corpus.
        "evidence" if !cell.starts_with("[[") => None,
        "claim" | "label" | "predicted_label" => Some(text()),
        _ => Some(list().unwrap_or_else(text)),
    }
}
