//! What the user has said of a file's fields and labels.

use std::str::FromStr;

use super::labels::Spelling;
use crate::files::schema::plain_name;

/// What `--field` can name.
const FIELDS: [&str; 12] = [
    "id",
    "claim",
    "label",
    "sentences",
    "title",
    "evidence",
    "needed",
    "phrases",
    "edits",
    "predicted_label",
    "predicted_evidence",
    "confidence",
];

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Mapping {
    /// The field that holds the id, claim, label, sentences, title, evidence, needed, phrases, edits, predicted_label,
    /// predicted_evidence or confidence. THEIRS may be a path, as in meta.id, or empty for none. Repeatable
    #[arg(long = "field", value_name = "OURS=THEIRS", help_heading = "Data sets")]
    pub fields: Vec<FieldChoice>,
    /// What a label means: supports, refutes, nei, not_supported, or none to leave its claims unscored. Repeatable
    #[arg(long = "label", value_name = "THEIRS=OURS", help_heading = "Data sets", allow_hyphen_values = true)]
    pub labels: Vec<Spelling>,
}

#[derive(Clone, Debug)]
pub struct FieldChoice {
    ours: &'static str,
    theirs: String,
}

impl FromStr for FieldChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (ours, theirs) = text.split_once('=').ok_or("write OURS=THEIRS, as in claim=hypothesis")?;
        let field = FIELDS.into_iter().find(|field| plain_name(field) == plain_name(ours));
        let ours = field.ok_or_else(|| format!("{ours:?} is none of {}", FIELDS.join(", ")))?;
        Ok(Self { ours, theirs: theirs.trim().to_owned() })
    }
}

impl Mapping {
    /// The user's name for a field. It is empty if they want none.
    pub fn chosen(&self, field: &str) -> Option<&str> {
        self.fields.iter().rfind(|choice| choice.ours == field).map(|choice| choice.theirs.as_str())
    }
}
