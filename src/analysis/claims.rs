//! A claim and its gold answer. What a model may see is kept apart from the answer, so that nothing leaks.

use std::{collections::HashSet, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{
    files::without_entities,
    trace::{Label, Place, Query, Span},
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
    /// It is a whole text, whose least supported sentence decides.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_sentence: bool,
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
    /// The label is NOT SUPPORTED, which stands for REFUTES and NOT ENOUGH INFO alike.
    pub two_way: bool,
    /// Which of the claim's own `phrases` are false, where that is known.
    pub culprits: Vec<usize>,
    /// The words of the claim that people marked as unsupported.
    pub unsupported: Vec<Span>,
}

/// The data set whose official scorer suits a claim's gold, with what that needs besides.
#[derive(Clone, Debug, PartialEq)]
pub enum Benchmark {
    Fever,
    Hover {
        hops: Option<usize>,
    },
    /// The label of each page that has evidence.
    SciFact {
        labels: Vec<(String, Label)>,
    },
}

impl Gold {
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

/// What all the spellings of a page's id have in common: files differ in Unicode form, and in HTML's entities.
pub fn page_key(id: &str) -> String {
    without_entities(id).nfc().collect()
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
