//! Any system's predictions.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use super::{
    labels::{Labels, text_of},
    mapping::Mapping,
    names,
    names::{Names, named},
    passages::Passages,
    places::Pointers,
    schema,
};
use crate::{
    analysis::{claims::Id, join::Placed},
    files::{Line, literal, records, schema::plain_name},
    trace::{Label, Passage, Place, Probs},
};

pub struct Predicted {
    /// Or why the line has none.
    pub label: Result<Label, String>,
    pub evidence: Vec<Place>,
    /// The evidence of a system that gives its words, and not its places.
    pub quotes: Vec<Passage>,
    /// SciFact's systems give each page a label of its own.
    pub page_labels: Option<Vec<(String, Label)>>,
    pub probs: Option<Probs>,
    pub confidence: Option<f32>,
    pub error: Option<String>,
    pub deciding_claim: Option<String>,
    pub glaf: Option<Label>,
    pub loren: Option<Label>,
}

/// A line may hold a whole trace, so only what is asked for is parsed.
struct Fields<'a> {
    values: BTreeMap<String, Box<RawValue>>,
    mapping: &'a Mapping,
}

#[derive(Deserialize)]
struct Verifier {
    label: Label,
}

pub fn read_predictions(path: &Path, mapping: &Mapping) -> Result<Vec<Placed<Predicted>>> {
    let labels = Labels::new(&mapping.labels, std::iter::empty());
    let placed = |line: Line| {
        let fields = Fields { values: line.json()?, mapping };
        let (id, value) = fields.read(&labels).map_err(|fault| anyhow!("{}: {fault:#}", line.place))?;
        Ok(Placed { place: line.place, id: id.map(|id| id.to_string()), value })
    };
    let schema = schema("predicted_label", "the row has no predicted label", mapping);
    records::open(path, schema)?.map(|line| placed(line?)).collect()
}

impl Fields<'_> {
    fn read(&self, labels: &Labels) -> Result<(Option<Id>, Predicted)> {
        let id = self.find("id", names::ID).map(serde_json::from_value).transpose()?;
        let error = self.if_it_fits::<String>("error").filter(|error| !error.trim().is_empty());
        let (label, evidence) = match self.find("predicted_label", names::PREDICTED_LABEL) {
            Some(label) => (Some(label), self.find("predicted_evidence", names::PREDICTED_EVIDENCE)),
            // SciFact's own form. Its gold has a list for each page, and must not pass for predictions.
            None => {
                let is_predicted =
                    |pages: &Value| pages.as_object().is_some_and(|pages| pages.values().all(Value::is_object));
                (None, self.if_it_fits::<Value>("evidence").filter(is_predicted))
            }
        };
        let evidence = evidence.map(|value| value.as_str().and_then(literal::parse).unwrap_or(value));
        let pointers = evidence.as_ref().and_then(Pointers::of);
        let quotes = evidence.filter(|_| pointers.is_none()).map(|words| Passages::of(&words, "", false));
        let pointers = pointers.unwrap_or_default();
        let label = match (label, pointers.label()) {
            (Some(label), _) => {
                let meaning = labels.read(self.mapping.chosen("predicted_label").unwrap_or_default(), &label);
                meaning.and_then(|meaning| meaning.label().ok_or_else(|| "there is no predicted label".to_owned()))
            }
            (None, Some(label)) => Ok(label),
            (None, None) => {
                Err(error.clone().context("it has no predicted_label: name it with --field predicted_label=NAME")?)
            }
        };
        let verifier = |name| self.if_it_fits::<Verifier>(name).map(|verifier| verifier.label);
        let predicted = Predicted {
            label,
            evidence: pointers.groups.into_iter().flatten().collect(),
            quotes: quotes.unwrap_or_default(),
            page_labels: pointers.page_labels,
            probs: self.if_it_fits("probs"),
            confidence: self.find("confidence", names::CONFIDENCE).and_then(|value| share(&text_of(&value))),
            deciding_claim: self.if_it_fits("deciding_claim"),
            glaf: verifier("glaf"),
            loren: verifier("loren"),
            error,
        };
        Ok((id, predicted))
    }

    /// Under the user's name for it, or ours, or a usual one. One `--field` serves the gold file too.
    fn find(&self, field: &str, usual: Names) -> Option<Value> {
        let under = |key: &str| self.if_it_fits::<Value>(key).filter(|value| !value.is_null());
        let called = |names: &[&str]| named(self.values.keys(), names).iter().find_map(|key| under(key));
        match self.mapping.chosen(field) {
            Some("") if field != "id" => None,
            chosen => {
                chosen.and_then(|name| called(&[&plain_name(name)])).or_else(|| under(field)).or_else(|| called(usual))
            }
        }
    }

    /// Another system may use one of our optional fields for something else.
    fn if_it_fits<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.values.get(key)?.get()).ok()
    }
}

/// "0.9", "0,9" or "90%".
fn share(text: &str) -> Option<f32> {
    let (digits, scale) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits.trim(), 100.0));
    digits.replace(',', ".").parse::<f64>().ok().map(|number| (number / scale) as f32)
}
