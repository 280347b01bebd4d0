//! CSV and TSV as spreadsheets save them.

use std::path::Path;

use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use serde_json::{Map, Value, json};

use super::formats::whole_text;
use crate::files::Line;

const SEPARATORS: [u8; 4] = *b",\t;|";
/// Stands for the separator of a table with one column, whose commas are text.
const NO_SEPARATOR: u8 = 0x1f;

/// Each field of a JSON line, with the headings that stand for it, in lower case and without spaces.
const FIELDS: [(&str, &[&str]); 10] = [
    ("id", &["id", "uid", "claimid"]),
    ("claim", &["claim", "claims", "claimtext", "statement"]),
    ("label", &["label", "gold", "goldlabel", "verdict"]),
    ("evidence", &["evidence"]),
    ("supporting_facts", &["supportingfacts"]),
    ("sentences", &["sentences"]),
    ("phrases", &["phrases"]),
    ("predicted_label", &["predictedlabel", "predicted", "prediction"]),
    ("predicted_evidence", &["predictedevidence"]),
    ("confidence", &["confidence"]),
];

pub struct Header {
    number: usize,
    separator: u8,
    /// The field that every row must have.
    required: &'static str,
    /// The field that each column holds, if it is one that we read.
    columns: Vec<Option<&'static str>>,
}

impl Header {
    /// The row that has a column for `field`. Of several, the one with most known columns: a title may say "Claims".
    pub fn find(lines: &[Line], field: &'static str) -> Option<Self> {
        let readings = lines.iter().flat_map(|line| {
            SEPARATORS.into_iter().filter_map(|separator| {
                let cells = reader(line.text().ok()?, separator).into_records().next()?.ok()?;
                let separator = if cells.len() == 1 { NO_SEPARATOR } else { separator };
                Some(Self {
                    number: line.number,
                    separator,
                    required: field,
                    columns: cells.iter().map(field_named).collect(),
                })
            })
        });
        let headers = readings.filter(|header| header.columns.contains(&Some(field)));
        headers.max_by_key(|header| (header.columns.iter().flatten().count(), header.number))
    }

    /// One JSON line for each row that is not empty.
    pub fn rows(&self, path: &Path, lines: Vec<Line>) -> Result<Vec<Line>> {
        for (at, field) in self.columns.iter().enumerate().filter_map(|(at, field)| Some((at, (*field)?))) {
            let place = format!("{}:{}", path.display(), self.number);
            ensure!(!self.columns[..at].contains(&Some(field)), "{place}: two columns hold the {field}: rename one");
        }
        let below = lines.into_iter().filter(|line| line.number >= self.number);
        let (sound, mut rows): (Vec<_>, Vec<_>) = below.partition(|line| line.text().is_ok());
        let text = whole_text(sound.into_iter().map(Ok))?;
        let (mut number, mut counted) = (1, 0);
        for (index, record) in reader(&text, self.separator).into_records().enumerate() {
            let record = record?;
            // The reader's own position lies before any blank lines.
            let from = record.position().map_or(counted, |position| position.byte() as usize);
            let start = text.len() - text[from..].trim_start_matches(['\n', '\r']).len();
            number += text[counted..start].matches(['\n', '\r']).count();
            counted = start;
            if index > 0 && record.iter().any(|cell| !cell.is_empty()) {
                rows.push(Line::new(path, number, self.object(&record)));
            }
        }
        rows.sort_by_key(|row| row.number);
        Ok(rows)
    }

    fn object(&self, record: &StringRecord) -> Result<String, &'static str> {
        if record.iter().skip(self.columns.len()).any(|cell| !cell.is_empty()) {
            return Err("the row has more cells than the header: put quotes around a cell that holds the separator");
        }
        if record.len() < self.columns.len() && record.iter().any(|cell| cell.contains('\n')) {
            return Err("a quote opens on this line and is not closed, so it swallows the rows below");
        }
        let cells = self.columns.iter().zip(record).filter(|(_, cell)| !cell.is_empty());
        let fields = cells.filter_map(|(field, cell)| Some(((*field)?.to_owned(), value((*field)?, cell)?)));
        let object: Map<_, _> = fields.collect();
        match self.required {
            field if object.contains_key(field) => Ok(Value::Object(object).to_string()),
            "claim" => Err("the row has no claim"),
            _ => Err("the row has no predicted label"),
        }
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All).from_reader(text.as_bytes())
}

fn field_named(heading: &str) -> Option<&'static str> {
    let heading = heading.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_' || c == '-', "");
    FIELDS.iter().find(|(_, headings)| headings.contains(&heading.as_str())).map(|(field, _)| *field)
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
        // Words under "evidence" are somebody's notes, which name no sentence of a corpus.
        "evidence" if !cell.starts_with("[[") => None,
        "claim" | "label" | "predicted_label" => Some(text()),
        _ => Some(list().unwrap_or_else(text)),
    }
}
