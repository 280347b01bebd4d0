//! How data sets spell their labels.

use std::str::FromStr;

use serde_json::Value;

use super::names::{Names, holds_word};
use crate::{files::schema::plain_name, trace::Label};

pub const NOT_SUPPORTED: &str = "NOT SUPPORTED";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Is(Label),
    /// Refuted or open: the other class of a set with two.
    NotSupported,
    /// The claim has no label.
    Unlabelled,
}

const SPELLINGS: [(Meaning, Names); 5] = [
    (
        Meaning::Is(Label::Supports),
        &[
            "true",
            "yes",
            "entailed",
            "entails",
            "entail",
            "consistent",
            "faithful",
            "factual",
            "correct",
            "grounded",
            "attributable",
            "fullysupported",
            "pass",
        ],
    ),
    (Meaning::Is(Label::Refutes), &["contradict", "contradicts", "contradicted", "contradictory"]),
    (
        Meaning::Is(Label::NotEnoughInfo),
        &[
            "notenoughevidence",
            "noinfo",
            "noevidence",
            "insufficientevidence",
            "unproven",
            "unverifiable",
            "unverified",
            "notverifiable",
            "conflictingevidencecherrypicking",
            "conflictingevidence",
            "conflicting",
            "disputed",
            "mixture",
        ],
    ),
    (
        Meaning::NotSupported,
        &[
            "notsupported",
            "notsupport",
            "unsupported",
            "partiallysupported",
            "notentailment",
            "nonentailment",
            "notentailed",
            "inconsistent",
            "unfaithful",
            "nonfactual",
            "incorrect",
            "ungrounded",
            "notattributable",
            "hallucinated",
            "hallucination",
            "fail",
            "false",
            "no",
        ],
    ),
    (Meaning::Unlabelled, &["", "-", "hidden"]),
];

/// A field with such a name answers a question, so its 1 and 0 are no mere codes.
const ASKS_IF_TRUE: Names = &["supported", "consistent", "faithful", "factual"];
const ASKS_IF_FALSE: Names = &["hallucinat", "unsupported", "notsupported", "inconsistent", "unfaithful"];

/// One `--label THEIRS=OURS`.
#[derive(Clone, Debug)]
pub struct Spelling {
    theirs: String,
    ours: Meaning,
}

impl FromStr for Spelling {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (theirs, ours) = text.rsplit_once('=').ok_or("write THEIRS=OURS, as in 1=supports")?;
        let meaning = if plain_name(ours) == "none" { Some(Meaning::Unlabelled) } else { Meaning::usual(ours) };
        let ours = meaning.ok_or(format!("{ours:?} is none of supports, refutes, nei, not_supported and none"))?;
        Ok(Self { theirs: comparable(theirs), ours })
    }
}

impl Meaning {
    pub fn usual(text: &str) -> Option<Self> {
        let plain = comparable(text);
        let listed =
            || SPELLINGS.iter().find(|(_, spellings)| spellings.contains(&&*plain)).map(|(meaning, _)| *meaning);
        plain.parse().ok().map(Self::Is).or_else(listed)
    }

    /// NOT SUPPORTED is held as REFUTES.
    pub fn label(self) -> Option<Label> {
        match self {
            Self::Is(label) => Some(label),
            Self::NotSupported => Some(Label::Refutes),
            Self::Unlabelled => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Is(label) => label.name(),
            Self::NotSupported => NOT_SUPPORTED,
            Self::Unlabelled => "no label",
        }
    }
}

/// How one file's labels are read.
#[derive(Default)]
pub struct Labels {
    chosen: Vec<Spelling>,
    /// The file has a label for what is open, so its "false" means refuted.
    has_three: bool,
}

impl Labels {
    pub fn new<'a>(chosen: &[Spelling], mut sample: impl Iterator<Item = &'a Value>) -> Self {
        let labels = Self { chosen: chosen.to_vec(), has_three: false };
        let has_three = sample.any(|value| labels.read("", value) == Ok(Meaning::Is(Label::NotEnoughInfo)));
        Self { has_three, ..labels }
    }

    /// `field` is the name that the value stands under.
    pub fn read(&self, field: &str, value: &Value) -> Result<Meaning, String> {
        let supported = |is_so: bool| if is_so { Meaning::Is(Label::Supports) } else { Meaning::NotSupported };
        if let Some(spans) = value.as_array().filter(|spans| spans.iter().all(is_span)) {
            return Ok(supported(spans.is_empty()));
        }
        let text = text_of(value);
        let spelling = comparable(&text);
        if let Some(chosen) = self.chosen.iter().rfind(|chosen| chosen.theirs == spelling) {
            return Ok(chosen.ours);
        }
        let is_yes = matches!(&*spelling, "1" | "true" | "yes");
        let is_answer = is_yes || matches!(&*spelling, "0" | "false" | "no");
        match &*spelling {
            _ if is_answer && holds_word(field, ASKS_IF_FALSE) => Ok(supported(!is_yes)),
            _ if is_answer && holds_word(field, ASKS_IF_TRUE) => Ok(supported(is_yes)),
            "false" | "no" | "incorrect" if self.has_three => Ok(Meaning::Is(Label::Refutes)),
            // Sets differ in what 0 and 1 mean, so no number is guessed at.
            _ => Meaning::usual(&text).ok_or_else(|| {
                format!("{text:?} is not a label that we know: give --label '{text}=supports', or refutes, nei or not_supported")
            }),
        }
    }
}

pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Marks the words of a response that its source does not bear out.
fn is_span(value: &Value) -> bool {
    value.get("start").is_some() && value.get("end").is_some()
}

/// Data frames write 1 as 1.0, -1 is not 1, and ✓ is not ✗.
fn comparable(text: &str) -> String {
    let words = || Some(plain_name(text)).filter(|words| !words.is_empty()).unwrap_or_else(|| text.trim().to_owned());
    text.trim().parse::<f64>().map_or_else(|_| words(), |number| number.to_string())
}

/// Any usual spelling of a label. NOT SUPPORTED is read as REFUTES.
pub fn read_label(text: &str) -> Option<Label> {
    Meaning::usual(text)?.label()
}
