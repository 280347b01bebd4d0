//! Background triples.

use serde_json::Value;

use crate::{Desk, json_lines};

const CLAIM: &str = "Harlow Mill is in Norvania.";
const EVIDENCE: &str = "Harlow Mill stands in Dunwick.";
const TRIPLES: &str =
    "Dunwick\tis located in\tNorvania\nDunwick\tis known for\tcheese\nOstby\tis located in\tNorvania\n";

fn check(desk: &Desk, more: &[&str]) -> Value {
    let arguments = [&["check", CLAIM, "--evidence", EVIDENCE, "--verifier", "glaf", "--json"], more].concat();
    json_lines(&desk.run(&arguments).done()).remove(0)
}

fn added(prediction: &Value) -> Vec<&Value> {
    let sentences = prediction["trace"]["retrieval"]["sentences"].as_array().unwrap().iter();
    sentences
        .filter(|sentence| sentence["origin"].get("background").is_some())
        .map(|sentence| &sentence["text"])
        .collect()
}

#[test]
fn only_a_triple_that_bridges_joins_the_graph_and_it_can_settle_the_claim() {
    let desk = Desk::with(&[("facts.tsv", TRIPLES)]);
    assert_ne!(check(&desk, &[])["predicted_label"], "SUPPORTS");
    let helped = check(&desk, &["--background", "facts.tsv"]);
    assert_eq!(added(&helped), ["Dunwick is located in Norvania."]);
    assert_eq!(helped["predicted_label"], "SUPPORTS");
    assert_eq!(helped["predicted_evidence"].as_array().unwrap().len(), 1, "it has no place in a corpus");
    let nodes = helped["trace"]["graph"]["nodes"].as_array().unwrap();
    assert!(nodes.iter().any(|node| node["id"]["second"]["sentence"] == 1), "a chain runs through it");
    assert_eq!(check(&desk, &["--background", "facts.tsv", "--edit", "drop 2"])["probs"], check(&desk, &[])["probs"]);

    desk.write("facts.tsv", "Dunwick\tis near\tNorvania");
    assert_eq!(added(&check(&desk, &["--background", "facts.tsv"])), ["Dunwick is near Norvania."]);
}

#[test]
fn every_form_of_file_gives_the_same_bridge() {
    let assertion = |relation, subject| format!("/a/[]\t/r/{relation}\t{subject}\t/c/en/norvania/n/wn\t{{}}\n");
    let forms = [
        (
            "saved.csv",
            "\u{feff}My facts\r\n\r\nObject;Subject;Predicate\r\nNorvania;Dunwick;is located in\r\n;;\r\n".to_owned(),
        ),
        ("commas.txt", TRIPLES.replace('\t', ", ")),
        (
            "assertions.csv",
            assertion("RelatedTo", "/c/en/dunwick")
                + &assertion("AtLocation", "/c/de/dunwick")
                + &assertion("AtLocation", "/c/en/dunwick"),
        ),
    ];
    for (name, text) in forms {
        let desk = Desk::with(&[(name, &text)]);
        let library = hopscope::corpus::Library::new(&hopscope::home::Home(desk.path("home")));
        let corpus = library.with_background(Some(&desk.path(name))).unwrap().open("built-in").unwrap();
        let bridges = corpus.background.unwrap().bridges(CLAIM, EVIDENCE).unwrap();
        let texts: Vec<_> = bridges.iter().map(|(_, text, _)| text.to_lowercase()).collect();
        assert_eq!(texts, ["dunwick is located in norvania."], "{name}");
    }
}

#[test]
fn a_broken_file_is_named_with_its_line() {
    let desk = Desk::with(&[("short.tsv", "a\tis\tb\nc\tis\n"), ("prose.txt", "Dunwick is a town.")]);
    desk.run(&["check", CLAIM, "--background", "short.tsv"]).failed_with("short.tsv:2");
    desk.run(&["check", CLAIM, "--background", "prose.txt"]).failed_with("no rows of subject, relation, object");
}
