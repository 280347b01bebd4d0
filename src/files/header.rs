//! A table's header, which turns its rows into JSON objects.

use std::{cmp::Reverse, path::Path};

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use super::schema::{Columns, Schema, plain_name};

pub struct Header {
    /// Its line, or 0 if it is only implied.
    pub number: usize,
    schema: Schema,
    columns: Vec<Column>,
}

struct Column {
    /// The field that it holds, if we know its heading.
    field: Option<&'static str>,
    /// Its name in a row's object. Without one, it is left out.
    key: Option<String>,
    is_required: bool,
}

impl Header {
    /// These cells as a header, if they name the required column, and how good a header they are.
    /// A title may say "Claims" too, so the best is that with most known columns, then with the usual name, then the last.
    pub fn of(number: usize, cells: &[String], schema: &Schema) -> Option<(Self, impl Ord + use<>)> {
        let required = schema.required_headings();
        let rank = cells.iter().filter_map(|cell| required.iter().position(|name| *name == plain_name(cell))).min()?;
        let column = |heading: &String| {
            let name = plain_name(heading);
            let field = schema.fields.iter().find(|(_, headings)| headings.contains(&&*name)).map(|(field, _)| *field);
            let key = match schema.columns {
                Columns::Known => field.map(str::to_owned),
                Columns::All { .. } => Some(heading.clone()).filter(|heading| !heading.is_empty()),
            };
            Column { field, key, is_required: name == required[rank] }
        };
        let columns: Vec<_> = cells.iter().map(column).collect();
        let known = columns.iter().filter(|column| column.field.is_some() || column.is_required).count();
        Some((Self { number, schema: schema.clone(), columns }, (known, Reverse(rank), number)))
    }

    /// For a table without one: the schema's fields in their order.
    pub fn implied(schema: &Schema) -> Self {
        let column = |&(field, _): &(&'static str, _)| Column {
            field: Some(field),
            key: Some(field.to_owned()),
            is_required: field == schema.required.0,
        };
        Self { number: 0, schema: schema.clone(), columns: schema.fields.iter().map(column).collect() }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn refuse_repeats(&self, path: &Path) -> Result<()> {
        let mut seen = Vec::new();
        for key in self.columns.iter().filter(|column| column.field.is_some()).filter_map(|column| column.key.as_ref())
        {
            ensure!(!seen.contains(&key), "{}:{}: two columns hold the {key}: rename one", path.display(), self.number);
            seen.push(key);
        }
        Ok(())
    }

    /// An empty cell is null.
    pub fn object(&self, cells: &[String]) -> Result<String, &'static str> {
        let mut object = Map::new();
        for (at, column) in self.columns.iter().enumerate() {
            let cell = cells.get(at).filter(|cell| !cell.is_empty());
            if cell.is_none() && column.is_required {
                return Err(self.schema.required.1);
            }
            if let Some(key) = &column.key {
                let value = cell.map(|cell| (self.schema.value)(column.field.unwrap_or_default(), cell));
                object.insert(key.clone(), value.unwrap_or_default());
            }
        }
        Ok(Value::Object(object).to_string())
    }
}
