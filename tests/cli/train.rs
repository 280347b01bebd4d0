use std::fs;

use serde_json::Value;

use crate::{Desk, corpus::PAGES, json_lines};

const TREEBANK: &str = "# text = Dogs chase cats
1\tDogs\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_
2\tchase\t_\tVERB\t_\t_\t0\troot\t_\t_
3\tcats\t_\tNOUN\t_\t_\t2\tobj\t_\t_
";

const CLAIMS: &str = r#"{"claim": "Ola Berg is a Norwegian director.", "label": "SUPPORTS", "evidence": [[[0, 0, "Ola_Berg", 0]]]}
{"claim": "Ola Berg lives in Oslo.", "label": "SUPPORTS", "evidence": [[[0, 0, "Ola_Berg", 1]]]}
{"claim": "Ola Berg is a Danish director.", "label": "REFUTES", "evidence": [[[0, 0, "Ola_Berg", 0]]]}
{"claim": "Ola Berg owns a boat.", "label": "NOT ENOUGH INFO"}"#;

fn card(desk: &Desk, path: &str) -> Value {
    serde_json::from_slice(&fs::read(desk.0.path().join(path)).unwrap()).unwrap()
}

#[test]
fn the_parser_learns_its_treebank_and_a_seed_repeats() {
    let desk = Desk::with(&[("trees.conllu", TREEBANK)]);
    let train = |out| {
        desk.run(&[
            "train",
            "parser",
            "trees.conllu",
            "--held-out",
            "trees.conllu",
            "--epochs",
            "12",
            "--threads",
            "1",
            "--out",
            out,
        ])
        .done();
        fs::read(desk.0.path().join(out).join("parser.safetensors")).unwrap()
    };
    assert!(train("a") == train("b"));
    assert_eq!(card(&desk, "a/parser.json")["scores"]["labelled_attachment"], 1.0);
}

#[test]
fn trained_weights_load_as_a_checkpoint() {
    let desk = Desk::with(&[("pages.jsonl", PAGES), ("claims.jsonl", CLAIMS)]);
    desk.run(&["corpus", "add", "films", "pages.jsonl"]).done();
    for model in ["ranker", "reader", "entailment", "verifiers"] {
        desk.run(&["train", model, "claims.jsonl", "--held-out", "claims.jsonl", "--corpus", "films", "--out", "own"])
            .done();
    }
    for model in ["ranker", "reader", "entailment", "glaf", "loren"] {
        assert_eq!(card(&desk, &format!("own/{model}.json"))["data"][0]["file"], "claims.jsonl");
    }
    let check = |more: &[&str]| {
        json_lines(
            &desk.run(&[&["check", "Ola Berg lives in Oslo.", "--corpus", "films", "--json"], more].concat()).done(),
        )
        .remove(0)
    };
    let (own, built_in) = (check(&["--checkpoint", "own"]), check(&[]));
    assert_eq!(own["trace"]["setup"]["checkpoint"], "own");
    assert_ne!(own["glaf"]["probs"], built_in["glaf"]["probs"]);
}
