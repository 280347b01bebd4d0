//! A text that is checked sentence by sentence: what each sentence needs from around it, and what became of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A sentence, heading or table row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statement {
    pub text: String,
    pub setting: Setting,
}

/// Where a statement stands in its document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    pub layout: Layout,
    /// The headings above it, the outermost first.
    pub headings: Vec<String>,
    /// What introduces the list or table that it is in, the outermost first.
    pub lead_ins: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    #[default]
    Prose,
    Heading,
    /// It introduces the next statement.
    LeadIn,
    /// The first sentence of an item. The others are prose.
    Item,
    Row(Vec<Cell>),
    Aside(Aside),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cell {
    /// Empty if its column has none.
    pub header: String,
    pub value: String,
}

/// Text that is no part of the running text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Aside {
    Code,
    TableHeader,
    RunningHead,
    PageNumber,
}

impl Aside {
    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::TableHeader => "a table's header",
            Self::RunningHead => "a running head",
            Self::PageNumber => "a page number",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    /// The statement in words that stand alone.
    Made(String),
    /// Why it is no claim.
    Skipped(String),
}

impl Claim {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Made(text) => Some(text),
            Self::Skipped(_) => None,
        }
    }
}

/// `text` after its lead-ins, with a colon after each.
pub fn introduced(lead_ins: &[String], text: &str) -> String {
    let lead_ins = lead_ins.iter().map(|lead_in| lead_in.trim_end_matches([':', '.', ' ']));
    lead_ins.chain([text]).collect::<Vec<_>>().join(": ")
}
