//! Text that the user gives: a sentence of evidence, and the limit on a claim.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const MAX_CLAIM_CHARS: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Passage {
    #[serde(default)]
    pub title: String,
    pub text: String,
}
