//! CSV and TSV as spreadsheets save them.

use std::path::Path;

use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use serde_json::{Map, Value};

use super::{Line, records::Schema, whole_text};

const SEPARATORS: [u8; 4] = *b",\t;|";
/// Stands for the separator of a table with one column, whose commas are text.
const NO_SEPARATOR: u8 = 0x1f;

pub struct Header {
    /// Its line, or 0 if it is only implied.
    number: usize,
    separator: u8,
    schema: Schema,
    /// The field that each column holds, if it is one that we read.
    columns: Vec<Option<&'static str>>,
}

impl Header {
    /// The row that has the required column. Of several, the one with most known columns: a title may say "Claims".
    pub fn find(lines: &[Line], schema: Schema) -> Option<Self> {
        let readings = lines.iter().flat_map(|line| {
            SEPARATORS.into_iter().filter_map(|separator| {
                let cells = reader(line.text().ok()?, separator).into_records().next()?.ok()?;
                let separator = if cells.len() == 1 { NO_SEPARATOR } else { separator };
                Some(Self {
                    number: line.number,
                    separator,
                    schema,
                    columns: cells.iter().map(|heading| field_named(heading, schema)).collect(),
                })
            })
        });
        let headers = readings.filter(|header| header.columns.contains(&Some(schema.required.0)));
        headers.max_by_key(|header| (header.columns.iter().flatten().count(), header.number))
    }

    /// For a table without one: the separator that gives most of these lines a cell for each field, and tabs in a tie.
    pub fn implied(lines: &[Line], schema: Schema) -> Option<Self> {
        let fitting = |separator: &u8| {
            let rows =
                lines.iter().filter_map(|line| reader(line.text().ok()?, *separator).into_records().next()?.ok());
            rows.filter(|cells| cells.len() == schema.fields.len()).count()
        };
        let separator =
            SEPARATORS.into_iter().filter(|own| fitting(own) > 0).max_by_key(|own| (fitting(own), *own == b'\t'))?;
        Some(Self {
            number: 0,
            separator,
            schema,
            columns: schema.fields.iter().map(|(field, _)| Some(*field)).collect(),
        })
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
            if (index > 0 || self.number == 0) && record.iter().any(|cell| !cell.is_empty()) {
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
        let fields =
            cells.filter_map(|(field, cell)| Some(((*field)?.to_owned(), (self.schema.value)((*field)?, cell)?)));
        let object: Map<_, _> = fields.collect();
        let (field, lack) = self.schema.required;
        object.contains_key(field).then(|| Value::Object(object).to_string()).ok_or(lack)
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All).from_reader(text.as_bytes())
}

fn field_named(heading: &str, schema: Schema) -> Option<&'static str> {
    let heading = heading.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_' || c == '-', "");
    schema.fields.iter().find(|(_, headings)| headings.contains(&heading.as_str())).map(|(field, _)| *field)
}
