//! JSON lines, a JSON array or a table, all read as JSON lines.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Deserializer, Value, json};

use super::{Line, Lines, has_extension, spreadsheet::Header, unpacked_name, whole_text};

/// A table may have a title, a date and the like above its header.
const LINES_ABOVE_HEADER: usize = 20;

/// An `Err` item means that the rest cannot be read. A broken record is a `Line` without text.
pub type Records<'a> = Box<dyn Iterator<Item = Result<Line>> + 'a>;

/// What one kind of record holds.
#[derive(Clone, Copy)]
pub struct Schema {
    /// Each field, with the headings that stand for it, in lower case and without spaces.
    pub fields: &'static [(&'static str, &'static [&'static str])],
    /// The field that every row must have, and what to say of a row that lacks it.
    pub required: (&'static str, &'static str),
    /// A cell as the value of its field. `None` leaves it out.
    pub value: fn(&str, &str) -> Option<Value>,
    /// In a file of no other form, each line is the required field.
    pub takes_plain_lines: bool,
}

pub fn records<'a>(path: &Path, mut lines: Lines<'a>, schema: Schema) -> Result<Records<'a>> {
    let column = schema.required.0;
    let head: Vec<Line> = lines.by_ref().take(LINES_ABOVE_HEADER).collect::<Result<_>>()?;
    let unpacked = unpacked_name(path);
    let is_named = |extensions: &[&str]| extensions.iter().any(|extension| has_extension(&unpacked, extension));
    let workbooks = ["xlsx", "xls", "ods", "numbers"];
    ensure!(!is_named(&workbooks), "{} is a workbook: save the sheet as CSV (UTF-8)", path.display());

    let mut texts = head.iter().filter_map(|line| line.text().ok()).map(str::trim);
    let opening: String = texts.clone().flat_map(str::chars).filter(|c| !c.is_whitespace()).take(2).collect();
    let is_json = is_named(&["jsonl", "json", "ndjson"]) || texts.any(|text| text.starts_with("{\""));
    let header = Header::find(&head, schema).filter(|_| !is_json);
    let is_empty = head.is_empty();
    let lines = head.into_iter().map(Ok).chain(lines);

    if opening == "[{" || opening == "[]" {
        Ok(Box::new(array(path, &whole_text(lines)?)?.into_iter().map(Ok)))
    } else if let Some(header) = header {
        Ok(Box::new(header.rows(path, lines.collect::<Result<_>>()?)?.into_iter().map(Ok)))
    } else if is_named(&["csv", "tsv"]) && !is_json && !is_empty {
        let with_cause = whole_text(lines.take(LINES_ABOVE_HEADER)).err();
        let cause = with_cause.map_or_else(|| "add a header row".to_owned(), |cause| cause.to_string());
        bail!("{} has no column named {column:?} in its first {LINES_ABOVE_HEADER} rows: {cause}", path.display())
    } else if is_json || !schema.takes_plain_lines {
        Ok(Box::new(lines))
    } else {
        let path = path.to_owned();
        Ok(Box::new(lines.map(move |line| line.map(|line| plain(&path, line, column)))))
    }
}

/// The rows of a table. Without a header, its columns are the schema's fields in their order.
pub fn table(path: &Path, schema: Schema) -> Result<Records<'static>> {
    let lines: Vec<Line> = Lines::open(path)?.collect::<Result<_>>()?;
    let head = &lines[..lines.len().min(LINES_ABOVE_HEADER)];
    let header = Header::find(head, schema).or_else(|| Header::implied(head, schema));
    let header = header.with_context(|| {
        let fields: Vec<_> = schema.fields.iter().map(|(field, _)| *field).collect();
        format!("{} has no rows of {}, with tabs between them", path.display(), fields.join(", "))
    })?;
    Ok(Box::new(header.rows(path, lines)?.into_iter().map(Ok)))
}

fn plain(path: &Path, line: Line, field: &str) -> Line {
    match line.text().map(str::trim) {
        Ok(text) if text.contains('\r') => {
            Line::new(path, line.number, Err("the lines end in a bare CR: save the file with LF or CRLF"))
        }
        Ok(text) => Line::new(path, line.number, Ok(json!({ field: text }).to_string())),
        Err(_) => line,
    }
}

fn array(path: &Path, text: &str) -> Result<Vec<Line>> {
    let items: Vec<Value> = serde_json::from_str(text).map_err(|error| anyhow!("{}: {error}", path.display()))?;
    // The text is sound, so a second pass can find the line on which each item starts.
    let (mut rest, mut number) = (text, 1);
    let mut lines = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let before = rest.find(if index == 0 { '[' } else { ',' }).map_or(0, |mark| mark + 1);
        let start = rest.len() - rest[before..].trim_start().len();
        let mut stream = Deserializer::from_str(&rest[start..]).into_iter::<serde::de::IgnoredAny>();
        stream.next();
        let end = start + stream.byte_offset();
        let mut line = Line::new(path, number + rest[..start].matches('\n').count(), Ok(item.to_string()));
        // Items may share a line, so one without an id is known by its position.
        line.place += &format!(" (item {})", index + 1);
        line.number = index + 1;
        lines.push(line);
        number += rest[..end].matches('\n').count();
        rest = &rest[end..];
    }
    Ok(lines)
}
