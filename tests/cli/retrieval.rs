//! Which pages a claim's evidence comes from.

use serde_json::json;

use crate::{Desk, json_lines};

/// The titles of the sentences that are reported for `claim`.
fn pages_found(claim: &str, pages: impl IntoIterator<Item = (String, String)>) -> Vec<String> {
    let lines: String =
        pages.into_iter().map(|(title, text)| format!("{}\n", json!({"title": title, "text": text}))).collect();
    let desk = Desk::with(&[("pages.jsonl", &lines)]);
    desk.run(&["corpus", "add", "mine", "pages.jsonl"]).done();
    let checked =
        json_lines(&desk.run(&["check", claim, "--corpus=mine", "--verifier=glaf", "--json"]).done()).remove(0);
    let sentences = checked["trace"]["retrieval"]["sentences"].as_array().unwrap().iter();
    sentences
        .filter(|sentence| sentence["status"] == "read")
        .map(|sentence| sentence["title"].as_str().unwrap().into())
        .collect()
}

fn pages(pages: &[(&str, &str)]) -> Vec<(String, String)> {
    pages.iter().map(|&(title, text)| (title.into(), text.into())).collect()
}

/// Enough of them to fill any search, each with `text` after its name.
fn crowd(text: &str) -> impl Iterator<Item = (String, String)> {
    ('A'..='T').map(move |letter| (format!("{letter}ovik"), format!("{letter}ovik {text}")))
}

#[test]
fn a_long_claim_is_followed_through_pages_that_it_never_names() {
    let chain = pages(&[
        ("Saltmarsh", "Saltmarsh is a poem written by Idris Vane."),
        ("Idris Vane", "Idris Vane was a poet who was born in Pellow."),
        ("Pellow", "Pellow is a village that lies beside the Orrin."),
        ("Orrin", "The Orrin is a river in Wales."),
    ]);
    let claim = "The poem Saltmarsh was written by a famous poet born in a small village that lies beside a long winding river \
        somewhere in western Wales.";
    let others = crowd("is a famous poem by a poet.");
    let found = pages_found(claim, chain.iter().cloned().chain(others));
    assert!(chain.iter().all(|(title, _)| found.contains(title)), "{found:?}");
}

#[test]
fn the_page_that_refutes_a_name_is_found_without_that_name() {
    let lakes = pages(&[
        ("Tarnell", "Tarnell is a lake."),
        ("Ulsmere", "Ulsmere is the deepest lake, as divers found long ago."),
    ]);
    let found = pages_found(
        "Tarnell is the deepest lake.",
        lakes.into_iter().chain(crowd("lies on the lake Tarnell, at Tarnell.")),
    );
    assert!(found.contains(&"Ulsmere".to_owned()), "{found:?}");
}

#[test]
fn a_namesake_elsewhere_is_evidence_only_where_the_claim_says_where() {
    let towns = || {
        pages(&[("Marlow", "Marlow is a port in England."), ("Marlow, West Dakota", "Marlow is a hamlet in America.")])
    };
    assert_eq!(pages_found("Marlow is a hamlet in America.", towns()), ["Marlow"]);
    assert!(pages_found("Marlow is a hamlet in West Dakota.", towns()).contains(&"Marlow, West Dakota".to_owned()));
}
