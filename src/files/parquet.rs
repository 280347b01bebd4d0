//! The rows of a Parquet file, which is how the Hugging Face hub serves a data set.

use std::{
    fs::File,
    iter,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::Value;

use super::{Line, schema::Records};

/// A class's number is replaced by its name, where the file has the names.
pub(super) fn rows(path: &Path, name: &Path) -> Result<Records<'static>> {
    let unreadable = format!("cannot read {} as Parquet", name.display());
    let file = File::open(path).with_context(|| format!("cannot open {}", name.display()))?;
    let reader = SerializedFileReader::new(file).context(unreadable.clone())?;
    let (features, name) = (features(&reader).unwrap_or_default(), name.to_owned());
    let (mut rows, mut number) = (Some(reader.into_iter()), 0);
    Ok(Box::new(iter::from_fn(move || {
        // The reader panics at a type that it lacks, and at some damage.
        let row = match catch_unwind(AssertUnwindSafe(|| rows.as_mut()?.next())) {
            Ok(row) => row?.map_err(anyhow::Error::from),
            Err(_) => Err(anyhow!("it is damaged, or has a column of a rare type")),
        };
        number += 1;
        rows.take_if(|_| row.is_err());
        let line = row.map(|row| Line::new(&name, number, Ok(named(row.to_json_value(), &features).to_string())));
        Some(line.with_context(|| unreadable.clone()))
    })))
}

/// What Hugging Face's `datasets` says of each column.
fn features(reader: &SerializedFileReader<File>) -> Option<Value> {
    let entries = reader.metadata().file_metadata().key_value_metadata()?;
    let text = entries.iter().find(|entry| entry.key == "huggingface")?.value.as_ref()?;
    serde_json::from_str::<Value>(text).ok()?.pointer("/info/features").cloned()
}

fn named(mut row: Value, features: &Value) -> Value {
    for (column, value) in row.as_object_mut().into_iter().flatten() {
        if let Some(name) = value.as_u64().and_then(|class| features[column]["names"].get(class as usize)) {
            *value = name.clone();
        }
    }
    row
}
