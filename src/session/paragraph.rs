//! A text that was checked sentence by sentence. The verdicts are in the session's records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trace::answer::{Claim, Setting, Statement};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Paragraph {
    pub sentences: Vec<String>,
    /// Each sentence in words that stand alone. Empty until that is done.
    pub claims: Vec<String>,
    /// Where each sentence stands. Without these, all are prose.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<Setting>,
    /// For each sentence, why it is no claim.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Option<String>>,
}

impl Paragraph {
    pub fn new(statements: Vec<Statement>) -> Self {
        let (sentences, settings) = statements.into_iter().map(|Statement { text, setting }| (text, setting)).unzip();
        Self { sentences, settings, ..Self::default() }
    }

    pub fn statements(&self) -> Vec<Statement> {
        let settings = self.settings.iter().cloned().chain(std::iter::repeat_with(Setting::default));
        self.sentences.iter().cloned().zip(settings).map(|(text, setting)| Statement { text, setting }).collect()
    }

    pub fn set_claims(&mut self, claims: &[Claim]) {
        let split = |claim: &Claim| match claim {
            Claim::Made(text) => (text.clone(), None),
            Claim::Skipped(reason) => (String::new(), Some(reason.clone())),
        };
        (self.claims, self.skipped) = claims.iter().map(split).unzip();
    }

    pub fn claim(&self, index: usize) -> Option<&str> {
        self.claims.get(index).map(String::as_str).filter(|_| self.reason_to_skip(index).is_none())
    }

    pub fn reason_to_skip(&self, index: usize) -> Option<&str> {
        self.skipped.get(index)?.as_deref()
    }
}
