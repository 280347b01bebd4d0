//! What one kind of record holds, for the readers of every form of table.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::Line;

/// A table may have a title, a date and the like above its header.
pub(super) const LINES_ABOVE_HEADER: usize = 20;

/// An `Err` item means that the rest cannot be read. A broken record is a `Line` without text.
pub type Records<'a> = Box<dyn Iterator<Item = Result<Line>> + 'a>;

/// What one kind of record holds.
#[derive(Clone)]
pub struct Schema {
    /// Each field, with the headings that stand for it, as `plain_name` gives them.
    pub fields: &'static [(&'static str, &'static [&'static str])],
    /// The field that every row must have, and what to say of a row that lacks it.
    pub required: (&'static str, &'static str),
    /// A cell as the value of its field, which is empty for an unknown heading.
    pub value: fn(&str, &str) -> Value,
    pub columns: Columns,
    /// In a file of no other form, each line is the required field.
    pub takes_plain_lines: bool,
}

/// Which of a table's columns its records have.
#[derive(Clone)]
pub enum Columns {
    /// Those of the schema, under the fields' names.
    Known,
    /// All, under their own headings. The user may have named the required one.
    All { required: Option<String> },
}

impl Schema {
    /// The usual one comes first.
    pub(super) fn required_headings(&self) -> Vec<String> {
        if let Columns::All { required: Some(heading) } = &self.columns {
            return vec![plain_name(heading)];
        }
        let headings = self.fields.iter().filter(|(field, _)| *field == self.required.0).flat_map(|(_, names)| *names);
        headings.map(|heading| (*heading).to_owned()).collect()
    }

    pub(super) fn lacks_header(&self, path: &Path) -> String {
        let (column, option) = match &self.columns {
            Columns::Known => (self.required.0, String::new()),
            Columns::All { required } => (
                required.as_deref().unwrap_or(self.required.0),
                format!(", or name its column with --field {}=NAME", self.required.0),
            ),
        };
        let file = path.display();
        format!(
            "{file} has no column named {column:?} in its first {LINES_ABOVE_HEADER} rows: add a header row{option}"
        )
    }
}

/// "Gold label" and "gold_label" are one name.
pub fn plain_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
