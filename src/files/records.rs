//! JSON lines, a JSON array, a table, a workbook or Parquet, all read as JSON lines.

use std::{mem, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{json, value::RawValue};

use super::{
    BINARY, Line, Lines,
    delimited::Table,
    extension, has_extension, parquet,
    schema::{LINES_ABOVE_HEADER, Records, Schema},
    unpacked_name, whole_text, workbook,
};

/// Whether a file of this name is read by `binary_records`.
pub fn is_binary_table(name: &Path) -> bool {
    matches!(extension(name).as_str(), "xlsx" | "xlsm" | "parquet")
}

/// The records of a file in any form.
pub fn open(path: &Path, schema: Schema) -> Result<Records<'static>> {
    if is_binary_table(path) { binary_records(path, path, schema) } else { records(path, Lines::open(path)?, schema) }
}

/// Those of a workbook or of Parquet, which need a file to seek in. `name` tells which, and stands in messages.
pub fn binary_records(path: &Path, name: &Path, schema: Schema) -> Result<Records<'static>> {
    if has_extension(name, "parquet") { parquet::rows(path, name) } else { workbook::rows(path, name, &schema) }
}

/// Those of a text.
pub fn records<'a>(path: &Path, mut lines: Lines<'a>, schema: Schema) -> Result<Records<'a>> {
    let unpacked = unpacked_name(path);
    let is_named = |extensions: &[&str]| extensions.iter().any(|extension| has_extension(&unpacked, extension));
    ensure!(!is_binary_table(&unpacked), "unpack {} first", path.display());
    ensure!(!is_named(&["xls", "ods", "numbers"]), "{}: save the sheet as .xlsx or CSV", path.display());
    let head: Vec<Line> = lines.by_ref().take(LINES_ABOVE_HEADER).collect::<Result<_>>()?;
    let Some(first) = head.first() else { return Ok(Box::new(lines)) };

    let mut texts = head.iter().filter_map(|line| line.text().ok()).map(str::trim);
    let opening: String = texts.clone().flat_map(str::chars).filter(|c| !c.is_whitespace()).take(4).collect();
    let is_indented_object = first.text().is_ok_and(|text| text.trim() == "{");
    let is_table = is_named(&["csv", "tsv"]) && !opening.starts_with('{');
    let is_json = !is_table && (is_named(&["jsonl", "json", "ndjson"]) || texts.any(|text| text.starts_with("{\"")));
    let table =
        Table::find(&head, &schema).filter(|table| !is_json && (is_table || !table.could_be_a_list(first.number)));
    let is_binary = opening == "%PDF" || first.is_binary() || (!is_json && head.iter().any(Line::is_binary));
    ensure!(table.is_some() || !is_binary, "{}: {BINARY}", path.display());
    let lines = head.into_iter().map(Ok).chain(lines);

    if opening.starts_with("[{") || opening == "[]" {
        array(path, whole_text(lines)?)
    } else if is_indented_object {
        array(path, format!("[{}]", whole_text(lines)?))
    } else if let Some(table) = table {
        table.rows(path, lines)
    } else if is_table {
        whole_text(lines.take(LINES_ABOVE_HEADER))?;
        bail!(schema.lacks_header(path))
    } else if is_json || !schema.takes_plain_lines {
        Ok(Box::new(lines))
    } else {
        plain_lines(path, lines.collect::<Result<_>>()?, schema.required.0)
    }
}

/// The rows of a table. Without a header, its columns are the schema's fields in their order.
pub fn table(path: &Path, schema: Schema) -> Result<Records<'static>> {
    let mut lines = Lines::open(path)?;
    let head: Vec<Line> = lines.by_ref().take(LINES_ABOVE_HEADER).collect::<Result<_>>()?;
    let table = Table::find(&head, &schema).or_else(|| Table::implied(&head, &schema));
    let table = table.with_context(|| {
        let fields: Vec<_> = schema.fields.iter().map(|(field, _)| *field).collect();
        format!("{} has no rows of {}, with tabs between them", path.display(), fields.join(", "))
    })?;
    table.rows(path, head.into_iter().map(Ok).chain(lines))
}

/// Any line would pass for a record here, so the file must be text throughout, and no table.
fn plain_lines(path: &Path, lines: Vec<Line>, field: &'static str) -> Result<Records<'static>> {
    ensure!(!lines.iter().any(Line::is_binary), "{}: {BINARY}", path.display());
    let has_columns = lines.iter().all(|line| line.text().is_ok_and(|text| text.trim().contains('\t')));
    ensure!(!has_columns, "{} is a table with no column named {field:?}: add a header row", path.display());
    let path = path.to_owned();
    let record = move |line: Line| match line.text().map(str::trim) {
        Ok(text) if text.contains('\r') => {
            Line::new(&path, line.number, Err("some lines end in a bare CR: save the file with LF or CRLF"))
        }
        Ok(text) => Line::new(&path, line.number, Ok(json!({ field: text }).to_string())),
        Err(_) => line,
    };
    Ok(Box::new(lines.into_iter().map(record).map(Ok)))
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
