//! A fingerprint of one gold claim, by which a study knows its data set again.

use crate::{files::hashed_name, trace::Label};

/// Stands for one claim, by its id and its words.
pub type Mark = u64;

/// A file without the claims' words has only its labels to be known by.
pub fn mark(id: Option<&str>, words: &str, label: Option<Label>) -> Mark {
    let what = if words.trim().is_empty() { label.map_or("", |label| label.name()) } else { words };
    // 48 bits, which any reader of JSON keeps whole.
    Mark::from_str_radix(&hashed_name(&format!("{}\n{what}", id.unwrap_or_default()))[..12], 16).unwrap_or_default()
}
