//! JSON lines, a JSON array or a table, all read as JSON lines.

use std::{mem, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json, value::RawValue};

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
        array(path, whole_text(lines)?)
    } else if let Some(header) = header {
        header.rows(path, lines)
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
    let mut lines = Lines::open(path)?;
    let head: Vec<Line> = lines.by_ref().take(LINES_ABOVE_HEADER).collect::<Result<_>>()?;
    let header = Header::find(&head, schema).or_else(|| Header::implied(&head, schema));
    let header = header.with_context(|| {
        let fields: Vec<_> = schema.fields.iter().map(|(field, _)| *field).collect();
        format!("{} has no rows of {}, with tabs between them", path.display(), fields.join(", "))
    })?;
    header.rows(path, head.into_iter().map(Ok).chain(lines))
}

fn plain(path: &Path, line: Line, field: &str) -> Line {
    match line.text().map(str::trim) {
        Ok(text) if text.contains('\r') => {
            Line::new(path, line.number, Err("some lines end in a bare CR: save the file with LF or CRLF"))
        }
        Ok(text) => Line::new(path, line.number, Ok(json!({ field: text }).to_string())),
        Err(_) => line,
    }
}

fn array(path: &Path, text: String) -> Result<Records<'static>> {
    let items: Vec<&RawValue> = serde_json::from_str(&text).map_err(|error| anyhow!("{}: {error}", path.display()))?;
    let start_of = |item: &RawValue| item.get().as_ptr().addr() - text.as_ptr().addr();
    let items: Vec<_> = items.into_iter().map(|item| start_of(item)..start_of(item) + item.get().len()).collect();
    let (path, mut counted, mut number) = (path.to_owned(), 0, 1);
    Ok(Box::new(items.into_iter().zip(1..).map(move |(item, position)| {
        number += text[mem::replace(&mut counted, item.start)..item.start].matches('\n').count();
        // A sound JSON text has line ends only between its values.
        let mut line = Line::new(&path, number, Ok(text[item].replace('\n', " ")));
        // Items may share a line, so one without an id is known by its position.
        line.place += &format!(" (item {position})");
        line.number = position;
        Ok(line)
    })))
}
