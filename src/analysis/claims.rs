//! FEVER's claim lines. What a model may see and the gold answer are read apart, so that one cannot leak into the other.

use std::{fmt, path::Path};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::{
    files::{Line, Lines},
    trace::{Evidence, Label, Passage, Place, Query, Span},
};

/// Written back exactly as it was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "an id must be a number or a string")]
pub enum Id {
    Number(serde_json::Number),
    Text(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// The line's number, where it has no id.
    pub id: Id,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gold {
    pub id: Option<Id>,
    /// `None` in a blind file.
    pub label: Option<Label>,
    /// Any one group settles the claim. Empty where there is not enough information.
    pub evidence: Vec<Vec<Place>>,
}

impl Claim {
    pub fn read(line: &Line) -> Result<Self> {
        #[derive(Deserialize)]
        struct Fields {
            id: Option<Id>,
            claim: String,
            sentences: Option<Vec<Passage>>,
            phrases: Option<Vec<(usize, usize)>>,
        }
        let Fields { id, claim, sentences, phrases } = line.json()?;
        let query = Query {
            evidence: sentences.map_or(Evidence::Retrieved, Evidence::Given),
            phrases: phrases.map(|phrases| phrases.into_iter().map(|(start, end)| Span::new(start, end)).collect()),
            ..Query::new(claim)
        };
        Ok(Self { id: id.unwrap_or(Id::Number(line.number.into())), query })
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
        }
        let Fields { id, label, evidence } = line.json()?;
        let label = label.map(|label| label.parse().map_err(|cause| anyhow!("{}: {cause}", line.place))).transpose()?;
        let group =
            |entries: Vec<Entry>| entries.into_iter().map(|(_, _, page, line)| Some(Place(page?, line?))).collect();
        Ok(Self { id, label, evidence: evidence.into_iter().flatten().filter_map(group).collect() })
    }

    pub fn has(&self, place: &Place) -> bool {
        self.evidence.iter().flatten().any(|gold| gold.is_same(place))
    }
}

/// Every claim of a file with its gold answer. The first broken line is an error.
pub fn read_labelled(path: &Path) -> Result<Vec<(Claim, Gold)>> {
    Lines::open(path)?.map(|line| line.and_then(|line| Ok((Claim::read(&line)?, Gold::read(&line)?)))).collect()
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
