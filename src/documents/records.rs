//! JSON and CSV as documents, in which each value stands after its name.

use anyhow::{Context, Result};
use serde_json::{Deserializer, Map, Value};

use super::{
    Document, Kind, Text,
    table::{Row, sentence},
};
use crate::{
    language::is_closed,
    trace::{Position, answer::Cell},
};

const TITLE_KEYS: [&str; 2] = ["title", "name"];
/// Their values are prose, which needs no name before it.
const TEXT_KEYS: [&str; 7] = ["text", "content", "contents", "body", "page content", "passage", "context"];
const SEPARATORS: [u8; 4] = *b"|,;\t";
/// How many rows show which separator a table has.
const SAMPLED_ROWS: usize = 20;
/// A record in a list is one sentence, up to this many values.
const CELLS_PER_ROW: usize = 8;

/// One value, or one on each line.
pub fn json(source: &str) -> Result<Document> {
    let (mut document, mut values) = (Document::default(), Deserializer::from_str(source).into_iter::<Value>());
    let (mut line, mut counted) = (1, 0);
    loop {
        let start = source.len() - source[values.byte_offset()..].trim_start().len();
        line += source[std::mem::replace(&mut counted, start)..start].matches('\n').count();
        let Some(value) = values.next() else { return Ok(document) };
        Reader { document: &mut document, position: Position::Line(line) }
            .add_records(&value.context("it is not valid JSON")?);
    }
}

impl Document {
    /// A record, or a list of them.
    pub fn of_json(value: &Value) -> Self {
        let mut document = Self::default();
        Reader { document: &mut document, position: Position::Line(1) }.add_records(value);
        document
    }
}

pub fn table(source: &str) -> Result<Document> {
    let records = |separator: u8| {
        let mut builder = csv::ReaderBuilder::new();
        // A quote in a TSV is a quote, and swallows no rows.
        builder.has_headers(false).flexible(true).delimiter(separator).quoting(separator != b'\t');
        builder.from_reader(source.as_bytes()).into_records()
    };
    // Decimal commas split some rows, and the true separator splits the header too.
    let split_rows =
        |separator: &u8| records(*separator).take(SAMPLED_ROWS).flatten().filter(|row| row.len() > 1).count();
    let separator = SEPARATORS.into_iter().filter(|separator| split_rows(separator) > 0).max_by_key(split_rows);
    let (mut rows, mut has_header) = (Vec::new(), false);
    for record in records(separator.unwrap_or(b'\t')) {
        let record = record?;
        let line = record.position().map_or(1, |position| position.line() as usize);
        let is_header = !has_header && record.iter().filter(|cell| !cell.trim().is_empty()).count() > 1;
        has_header |= is_header;
        rows.push(Row::new(record.iter().map(str::to_owned).collect(), Some(is_header), Position::Line(line)));
    }
    join_second_header(&mut rows);
    let mut document = Document::default();
    document.add_table(rows, 0);
    Ok(document)
}

/// A spreadsheet writes a header that spans columns into the first of them, and names each in the next row.
fn join_second_header(rows: &mut [Row]) {
    let Some(first) = rows.iter().position(|row| row.is_header == Some(true)) else { return };
    let [upper, lower, ..] = &mut rows[first..] else { return };
    let fills_gap =
        upper.cells.iter().zip(&lower.cells).skip(1).any(|(upper, lower)| upper.is_empty() && !lower.is_empty());
    if fills_gap && !lower.cells.iter().any(|cell| cell.starts_with(char::is_numeric)) {
        lower.is_header = Some(true);
        for column in 1..upper.cells.len() {
            if upper.cells[column].is_empty() {
                upper.cells[column] = upper.cells[column - 1].clone();
            }
        }
    }
}

struct Reader<'a> {
    document: &'a mut Document,
    position: Position,
}

impl Reader<'_> {
    fn add_records(&mut self, value: &Value) {
        let records = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        records.iter().for_each(|record| self.add_record(record));
    }

    /// A record's name is the heading of its values. Without one they stay together, as in a table's row.
    fn add_record(&mut self, record: &Value) {
        let fields = record.as_object().into_iter().flatten();
        let title = fields
            .clone()
            .find(|(key, _)| TITLE_KEYS.contains(&&*spelt_out(key)))
            .and_then(|(_, title)| title.as_str());
        // Even an empty heading ends the section of the record before.
        let text = Text::at(title.unwrap_or_default(), self.position);
        self.document.blocks.push(super::Block { kind: Kind::Heading(1), depth: 0, text });
        match (title, record) {
            (Some(_), _) => fields.for_each(|(key, value)| self.add(&spelt_out(key), value, 0)),
            (None, Value::Object(fields)) => self.add_together(fields, 0),
            (None, _) => self.add("", record, 0),
        }
    }

    fn add(&mut self, name: &str, value: &Value, depth: usize) {
        if let Some(value) = short_form(value) {
            return self.add_row(vec![Cell { header: name.to_owned(), value }], depth);
        }
        let is_named = !name.is_empty() && !TEXT_KEYS.contains(&name);
        if is_named {
            self.add_text(&format!("{name}:"), depth);
        }
        let depth = depth + usize::from(is_named);
        match value {
            Value::Object(fields) => fields.iter().for_each(|(key, value)| self.add(&spelt_out(key), value, depth)),
            Value::Array(items) => items.iter().for_each(|item| match item {
                Value::Object(fields) => self.add_together(fields, depth),
                _ => self.add("", item, depth),
            }),
            _ => value.as_str().unwrap_or_default().lines().for_each(|line| self.add_text(line, depth)),
        }
    }

    /// The short values as rows that each start with the first, which also introduces the long ones.
    fn add_together(&mut self, fields: &Map<String, Value>, depth: usize) {
        let cell = |(key, value): (&String, &Value)| Some(Cell { header: spelt_out(key), value: short_form(value)? });
        let cells: Vec<_> = fields.iter().filter_map(cell).collect();
        let first = &cells[..cells.len().min(1)];
        for others in cells[first.len()..].chunks(CELLS_PER_ROW) {
            self.add_row([first, others].concat(), depth);
        }
        let long: Vec<_> = fields.iter().filter(|(_, value)| short_form(value).is_none()).collect();
        if cells.len() == 1 || !long.is_empty() {
            self.add_text(&sentence(first), depth);
        }
        long.into_iter().for_each(|(key, value)| self.add(&spelt_out(key), value, depth + first.len()));
    }

    fn add_row(&mut self, cells: Vec<Cell>, depth: usize) {
        let text = Text::at(&sentence(&cells), self.position);
        self.document.add(Kind::Row(cells), depth, text);
    }

    fn add_text(&mut self, words: &str, depth: usize) {
        self.document.add_paragraph(depth, Text::at(words, self.position));
    }
}

/// A value in a few words, unless it is prose or has parts.
fn short_form(value: &Value) -> Option<String> {
    const MAX_WORDS: usize = 12;
    let words = match value {
        Value::Null => "not stated".to_owned(),
        Value::String(text) if text.trim().is_empty() => "not stated".to_owned(),
        Value::Bool(is_so) => if *is_so { "yes" } else { "no" }.to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(text) if is_closed(text) && text.split(' ').count() > 2 => return None,
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "none".to_owned(),
        Value::Array(items) => items.iter().map(short_form).collect::<Option<Vec<_>>>()?.join(", "),
        Value::Object(_) => return None,
    };
    (words.split_whitespace().count() <= MAX_WORDS).then_some(words)
}

/// "outdoor seating", for "OutdoorSeating" or "outdoor_seating". "WiFi" and "ISBN" stay as they are.
fn spelt_out(key: &str) -> String {
    let (mut words, mut lower_run) = (String::new(), 0);
    for letter in key.replace('_', " ").chars() {
        if letter.is_uppercase() && lower_run > 1 {
            words.push(' ');
        }
        lower_run = if letter.is_lowercase() { lower_run + 1 } else { 0 };
        words.push(letter);
    }
    let cased =
        |word: &str| if word.chars().skip(1).any(char::is_uppercase) { word.to_owned() } else { word.to_lowercase() };
    words.split_whitespace().map(cased).collect::<Vec<_>>().join(" ")
}
