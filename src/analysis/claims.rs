//! FEVER's claim lines. What a model may see and the gold answer are read apart, so that one cannot leak into the other.

use std::{collections::HashSet, fmt, path::Path};

use anyhow::{Result, anyhow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::formats::claim_lines;
use crate::{
    files::Line,
    trace::{Evidence, Label, Passage, Place, Query, Span, Verifiers},
};

/// Written back exactly as it was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "an id must be a number or a string")]
pub enum Id {
    Number(serde_json::Number),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Claim {
    /// The line's number, where it has no id.
    pub id: Id,
    pub query: Query,
    /// Why it cannot be checked, although its line could be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gold {
    pub id: Option<Id>,
    /// `None` in a blind file.
    pub label: Option<Label>,
    /// Any one group settles the claim. Empty where there is not enough information.
    pub evidence: Vec<Vec<Place>>,
    /// The label is HoVer's NOT_SUPPORTED, which stands for REFUTES and NOT ENOUGH INFO alike.
    pub two_way: bool,
    /// Which of the claim's own `phrases` are false, where that is known.
    pub culprits: Vec<usize>,
}

impl Claim {
    /// What to ask of these verifiers.
    pub fn query_for(&self, verifiers: Verifiers) -> Result<Query> {
        match &self.fault {
            Some(fault) => Err(anyhow!("{fault}")),
            None => Ok(Query { verifiers, ..self.query.clone() }),
        }
    }

    pub fn read(line: &Line) -> Result<Self> {
        #[derive(Deserialize)]
        struct Fields {
            id: Option<Id>,
            uid: Option<Id>,
            claim: String,
            sentences: Option<Vec<Passage>>,
            phrases: Option<Vec<(usize, usize)>>,
            edits: Option<Vec<String>>,
        }
        let Fields { id, uid, claim, sentences, phrases, edits } = line.json()?;
        let edits =
            edits.iter().flatten().map(|edit| edit.parse().map_err(|cause| format!("the edit {edit:?}: {cause}")));
        let (edits, fault) = match edits.collect() {
            Ok(edits) => (edits, None),
            Err(fault) => (Vec::new(), Some(fault)),
        };
        let query = Query {
            evidence: sentences.map_or(Evidence::Retrieved, Evidence::Given),
            phrases: phrases.map(|phrases| phrases.into_iter().map(|(start, end)| Span::new(start, end)).collect()),
            edits,
            ..Query::new(claim)
        };
        Ok(Self { id: id.or(uid).unwrap_or(Id::Number(line.number.into())), query, fault })
    }
}

impl Gold {
    pub fn read(line: &Line) -> Result<Self> {
        /// An annotation id, an evidence id, a page and a line.
        type Entry = (IgnoredAny, IgnoredAny, Option<String>, Option<u32>);
        #[derive(Deserialize)]
        struct Fields {
            id: Option<Id>,
            label: Option<String>,
            evidence: Option<Vec<Vec<Entry>>>,
            culprits: Option<serde_json::Value>,
            // HoVer's names.
            uid: Option<Id>,
            supporting_facts: Option<Vec<Place>>,
        }
        let Fields { id, label, evidence, culprits, uid, supporting_facts } = line.json()?;
        let label = label.as_deref().map(str::trim).filter(|label| !label.is_empty());
        let two_way = label.is_some_and(is_not_supported);
        let label = label.map(|label| read_label(label).map_err(|cause| anyhow!("{}: {cause}", line.place)));
        let group =
            |entries: Vec<Entry>| entries.into_iter().map(|(_, _, page, line)| Some(Place(page?, line?))).collect();
        let evidence = evidence.into_iter().flatten().filter_map(group).chain(supporting_facts).collect();
        let culprits = culprits.and_then(|indices| serde_json::from_value(indices).ok()).unwrap_or_default();
        Ok(Self { id: id.or(uid), label: label.transpose()?, evidence, two_way, culprits })
    }

    pub fn has(&self, place: &Place) -> bool {
        self.evidence.iter().flatten().any(|gold| gold.is_same(place))
    }

    pub fn accepts(&self, label: Label) -> bool {
        self.label == Some(label) || (self.two_way && label != Label::Supports)
    }

    /// Each gold sentence once, in the file's order.
    pub fn places(&self) -> Vec<Place> {
        let mut seen = HashSet::new();
        self.evidence.iter().flatten().filter(|place| seen.insert(*place)).cloned().collect()
    }
}

/// Every claim of a file with its gold answer. The first broken line is an error.
pub fn read_labelled(path: &Path) -> Result<Vec<(Claim, Gold)>> {
    claim_lines(path)?.map(|line| line.and_then(|line| Ok((Claim::read(&line)?, Gold::read(&line)?)))).collect()
}

/// Any usual spelling of a label. HoVer's NOT_SUPPORTED is read as REFUTES.
pub fn read_label(text: &str) -> Result<Label, String> {
    text.trim()
        .trim_end_matches('.')
        .parse()
        .or_else(|cause| if is_not_supported(text) { Ok(Label::Refutes) } else { Err(cause) })
}

fn is_not_supported(label: &str) -> bool {
    label.chars().filter(|c| c.is_alphabetic()).map(|c| c.to_ascii_lowercase()).eq("notsupported".chars())
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            // Data frames write 7 as 7.0.
            Self::Number(number) => f.pad(number.to_string().trim_end_matches(".0")),
            Self::Text(text) => text.fmt(f),
        }
    }
}
