//! Someone else's model.

mod chat;
mod classifier;
mod program;

use serde_json::Value;

use crate::{Desk, Ran, json_lines};

const CLAIM: &str = "Ola Berg lives in Bergen.";
const EVIDENCE: &str = "Ola Berg lives in Oslo.";

fn check(desk: &Desk, options: &[&str]) -> Ran {
    desk.run(&[&["check", CLAIM, "--evidence", EVIDENCE, "--threads", "1", "--json"], options].concat())
}

#[track_caller]
fn line(ran: Ran) -> Value {
    json_lines(&ran.done()).remove(0)
}

/// A file of these claims, each on the same evidence.
fn claims(texts: &[&str]) -> String {
    let line = |text: &&str| serde_json::json!({"claim": text, "label": "SUPPORTS", "sentences": [{"text": EVIDENCE}]});
    texts.iter().map(|text| format!("{}\n", line(text))).collect()
}
