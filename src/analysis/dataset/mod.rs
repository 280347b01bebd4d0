//! Any data set as claims with their gold answers, by general rules. No set has a reader of its own.

mod entry;
mod labels;
mod layout;
mod mapping;
mod names;
mod passages;
mod places;
mod predictions;

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use anyhow::{Context, Result};
pub use entry::Entry;
pub use labels::{Meaning, NOT_SUPPORTED, read_label};
pub use mapping::Mapping;
pub(super) use predictions::{Predicted, read_predictions};
use serde_json::{Value, json};

use self::{
    labels::text_of,
    layout::Layout,
    names::{Record, named, value_named},
};
use super::claims::{Claim, Gold, Id, page_key};
use crate::files::{
    Line, literal, records,
    schema::{Columns, Records, Schema, plain_name},
};

/// How many records decide what the fields hold.
const SAMPLE_RECORDS: usize = 500;

/// By which a table's header is known.
const HEADINGS: [(&str, &[&str]); 7] = [
    ("id", names::ID),
    ("claim", names::CLAIM),
    ("label", names::LABEL),
    ("sentences", names::EVIDENCE),
    ("predicted_label", names::PREDICTED_LABEL),
    ("predicted_evidence", names::PREDICTED_EVIDENCE),
    ("confidence", names::CONFIDENCE),
];

pub struct Dataset {
    /// An `Err` is a record that could not be read at all.
    pub entries: Vec<Result<Entry>>,
    /// How the fields and labels were read, for the user.
    pub reading: String,
    /// A field that looks like evidence and has no usual name, in a file that has no other.
    pub unread: Option<String>,
}

/// A record, before its fields are understood.
struct Raw {
    place: String,
    number: usize,
    /// Set for one of several claims within a record.
    id: Option<Id>,
    record: Record,
}

impl Dataset {
    pub fn open(path: &Path, mapping: &Mapping) -> Result<Self> {
        let lines = records::open(path, schema("claim", "the row has no claim", mapping))?;
        let mut raws = lines.flat_map(|line| match line.and_then(|line| claims_within(line, mapping)) {
            Ok(raws) => raws.into_iter().map(Ok).collect(),
            Err(fault) => vec![Err(fault)],
        });
        let sample: Vec<_> = raws.by_ref().take(SAMPLE_RECORDS).collect();
        let records: Vec<_> = sample.iter().flatten().map(|raw| &raw.record).collect();
        let layout = Layout::of(&records, mapping).with_context(|| path.display().to_string())?;
        let entries = sample.into_iter().chain(raws).map(|raw| layout.entry(raw?)).collect();
        Ok(Self { entries, reading: format!("{}: {}", path.display(), layout.description), unread: layout.unread })
    }

    /// Every claim with its gold answer. The first broken record is an error.
    pub fn labelled(self) -> Result<Vec<(Claim, Gold)>> {
        self.entries.into_iter().map(|entry| entry.and_then(|entry| Ok((entry.claim?, entry.gold?)))).collect()
    }

    /// The pages in which the evidence lies, for the claims that do not bring it. Each comes once.
    pub fn pages(&self) -> impl Iterator<Item = &String> {
        let mut seen = HashSet::new();
        self.entries.iter().flatten().flat_map(|entry| &entry.pages).filter(move |page| seen.insert(*page))
    }

    /// By `page_key`, how the file spells each page that has more than one spelling.
    pub fn spellings(&self) -> HashMap<String, String> {
        let varying = self.pages().filter(|page| !page.is_ascii() || page.contains('&'));
        varying.map(|page| (page_key(page), page.clone())).collect()
    }
}

/// A file's records as they are, for fields that a claim does not have.
pub fn claim_lines(path: &Path) -> Result<Records<'static>> {
    records::open(path, schema("claim", "the row has no claim", &Mapping::default()))
}

fn schema(required: &'static str, lack: &'static str, mapping: &Mapping) -> Schema {
    Schema {
        fields: &HEADINGS,
        required: (required, lack),
        value: cell_value,
        columns: Columns::All { required: mapping.chosen(required).map(str::to_owned) },
        takes_plain_lines: required == "claim",
    }
}

fn cell_value(field: &str, cell: &str) -> Value {
    // "007" stays text, so that it is written back as it was.
    let digits = cell.strip_suffix(".0").unwrap_or(cell);
    let number = digits.parse::<i64>().ok().filter(|number| field == "id" && number.to_string() == digits);
    number.map_or_else(|| cell.into(), Value::from)
}

/// A list or a record may have been saved as its text.
fn with_literals(mut record: Record, claim: Option<&String>) -> Record {
    for (_, value) in record.iter_mut().filter(|(key, _)| Some(*key) != claim) {
        if let Some(parsed) = value.as_str().and_then(literal::parse) {
            *value = parsed;
        }
    }
    record
}

/// A record is one claim, or holds a list of them, such as several models' responses. They then share its other fields.
fn claims_within(line: Line, mapping: &Mapping) -> Result<Vec<Raw>> {
    let record: Record = line.json()?;
    // FEVEROUS opens with such a record, as a header.
    if record.len() > 2 && record.values().all(|value| value == "") {
        return Ok(Vec::new());
    }
    let chosen = mapping.chosen("claim").map(plain_name);
    let claim_key = |record: &Record| {
        let keys = match &chosen {
            None if record.get("claim").is_some_and(Value::is_string) => vec!["claim".to_owned()],
            None => named(record.keys(), names::CLAIM),
            Some(name) => named(record.keys(), &[name]),
        };
        keys.into_iter().find(|key| record[key].is_string())
    };
    let claim = claim_key(&record);
    let mut record = with_literals(record, claim.as_ref());
    // A `text` beside a list of records with a `claim` is their document.
    let holds_claims = |(key, list): &(&String, &Value)| {
        let inner = list.get(0).and_then(Value::as_object).and_then(claim_key);
        let is_surer =
            inner.is_some_and(|inner| claim.as_ref().is_none_or(|outer| inner == "claim" && *outer != inner));
        is_surer && named([*key], names::EVIDENCE).is_empty()
    };
    let list = record.iter().find(holds_claims).map(|(key, _)| key.clone());
    let Some(Value::Array(items)) = list.and_then(|key| record.shift_remove(&key)) else {
        return Ok(vec![Raw { place: line.place, number: line.number, id: None, record }]);
    };
    let id_of = |record: &Record| match mapping.chosen("id") {
        Some(key) => record.get(key).cloned(),
        None => value_named(record, names::ID).cloned(),
    };
    let outer_id = id_of(&record).map_or_else(|| line.number.to_string(), |id| text_of(&id));
    let raw = |(item, position): (Value, usize)| {
        let place = format!("{} (claim {position})", line.place);
        let Value::Object(inner) = item else { anyhow::bail!("{place}: this is not a JSON object") };
        let id = id_of(&inner).unwrap_or_else(|| json!(format!("{outer_id}-{position}")));
        let id = Some(serde_json::from_value(id).with_context(|| place.clone())?);
        Ok(Raw { place, number: line.number, id, record: record.clone().into_iter().chain(inner).collect() })
    };
    items.into_iter().zip(1..).map(raw).collect()
}

/// Every claim of a file with its gold answer. The first broken line is an error.
pub fn read_labelled(path: &Path) -> Result<Vec<(Claim, Gold)>> {
    Dataset::open(path, &Mapping::default())?.labelled()
}
