//! `check`, `run`, `parse` and `setup`.

use std::{
    fs::{self, File},
    net::TcpListener,
};

use serde_json::{Value, json};

use crate::{Desk, Ran, json_lines};

#[test]
fn a_cpu_that_is_capped_at_avx2_runs_int8_and_agrees_with_fp32() {
    let desk = Desk::with(&[]);
    let check = |more: &[&str]| {
        let arguments =
            ["check", "Ann was born in 1950.", "--evidence", "Ann was born in 1962.", "--device", "cpu", "--json"];
        let mut command = desk.command(&[&arguments, more].concat());
        let line = json_lines(&Ran::of(command.env("ONEDNN_MAX_CPU_ISA", "AVX2")).done()).remove(0);
        (line["trace"]["setup"]["precision"].clone(), line["probs"]["refutes"].as_f64().unwrap())
    };
    let ((precision, refutes), (_, in_fp32)) = (check(&[]), check(&["--precision", "fp32"]));
    assert_eq!(precision, "int8");
    assert!(refutes > 0.5 && (refutes - in_fp32).abs() < 0.03, "{refutes} and {in_fp32}");
}

#[test]
fn the_cache_of_int8_layers_changes_no_number_and_may_be_damaged_or_unwritable() {
    let desk = Desk::with(&[("a-file", "")]);
    let hub = hopscope::neural::Pretrained::RANKER.folder().unwrap().ancestors().nth(3).unwrap().to_owned();
    let check = |before: &str, cache: &str| {
        let script =
            format!("{before}; XDG_CACHE_HOME=$PWD/{cache} hopscope check 'Paris is in Spain.' --device cpu --json");
        json_lines(&Ran::of(desk.shell(&script).env("HF_HUB_CACHE", &hub)).done()).remove(0)["probs"].clone()
    };
    let uncached = check("true", "a-file");
    assert_eq!(check("true", "cache"), uncached);
    assert_eq!(check("test $(ls cache/hopscope | wc -l) = 3", "cache"), uncached);
    assert_eq!(check("truncate -s 9999 cache/hopscope/*", "cache"), uncached);
}

#[test]
fn run_keeps_the_order_skips_blank_lines_and_reports_broken_ones() {
    let claims = r#"{"id": "a", "claim": "Microsoft was founded by Steve Jobs.", "label": "SUPPORTS", "other": 1}

{"id": 2, "claim":
{"id": 3, "claim": ""}
{"id": 4, "claim": "🙂 Ann sings.", "sentences": [], "phrases": [[6, 11], [2, 5]]}
{"id": 5, "claim": "Microsoft was founded by Steve Jobs."}"#;
    let desk = Desk::with(&[("claims.jsonl", claims)]);
    let ran = desk.run(&["run", "claims.jsonl", "-o", "out.jsonl", "--traces", "traces.jsonl"]);
    assert!(ran.out.is_empty() && ran.err.contains("claims.jsonl:4"), "{}", ran.err);
    ran.failed_with("claims.jsonl:3");

    let read = |name| json_lines(&fs::read_to_string(desk.0.path().join(name)).unwrap());
    let lines = read("out.jsonl");
    let column = |name| lines.iter().map(|line| line[name].clone()).collect::<Value>();
    assert_eq!(column("id"), json!(["a", 3, 4, 5]));
    assert_eq!(column("predicted_label"), json!(["REFUTES", "NOT ENOUGH INFO", "NOT ENOUGH INFO", "REFUTES"]));
    assert_eq!(lines[0]["probs"], lines[3]["probs"], "a gold label must reach no model");
    assert_eq!(lines[0]["predicted_evidence"][0][0], "Microsoft");
    let unknown = json!({"supports": 0.0, "refutes": 0.0, "nei": 1.0});
    let phrase =
        json!({"text": "sings", "start": 6, "end": 11, "label": "NOT ENOUGH INFO", "probs": unknown, "answer": null});
    assert_eq!(lines[2]["loren"]["phrases"][0], phrase);
    assert_eq!(read("traces.jsonl")[0]["trace"]["verdict"]["probs"], lines[0]["probs"]);
}

#[test]
fn run_never_overwrites_its_input_or_a_result_that_it_cannot_replace() {
    let desk = Desk::with(&[("claims.jsonl", r#"{"claim": "Ann sings."}"#), ("out.jsonl", "earlier")]);
    desk.run(&["run", "claims.jsonl", "-o", "./claims.jsonl"]).failed_with("would be overwritten");
    desk.run(&["run", "claims.jsonl", "-o", "out.jsonl", "--corpus", "none"]).failed_with("no corpus none");
    assert_eq!(fs::read_to_string(desk.0.path().join("out.jsonl")).unwrap(), "earlier");
}

#[test]
fn check_shows_an_edits_effect_and_no_escape_code() {
    let evidence = "The mill \x1b[2J was built in 1804.";
    let shown = Desk::with(&[])
        .run(&[
            "check",
            "The mill was built in 1804.",
            "--evidence",
            evidence,
            "--edit",
            "add \x1b]0;x\x07",
            "--edit",
            "drop 1",
        ])
        .done();
    assert!(shown.contains("verdict   NOT ENOUGH INFO") && shown.contains("unedited  SUPPORTS"), "{shown}");
    assert!(!shown.contains('\x1b'));
}

#[test]
fn claims_that_are_empty_or_too_long_are_refused() {
    let desk = Desk::with(&[]);
    desk.run(&["check", " "]).failed_with("the claim is empty");
    desk.run(&["check", &"é".repeat(2_001)]).failed_with("the limit is 2000");
}

#[test]
fn parse_gives_one_line_for_each() {
    let desk = Desk::with(&[("in.txt", "\u{feff}Ann was born in Rome.\r\n\r\n🙂\r\n")]);
    let lines = json_lines(
        &Ran::of(desk.command(&["parse", "--json"]).stdin(File::open(desk.0.path().join("in.txt")).unwrap())).done(),
    );
    assert_eq!(lines.len(), 3);
    let triple = &lines[0]["triples"][0];
    assert_eq!(
        ["subject", "relation", "object", "role"].map(|field| triple[field].clone()),
        ["Ann", "was born in", "Rome", "place"]
    );
    assert_eq!(lines[1]["triples"], json!([]));
}

#[test]
fn a_missing_model_or_network_says_what_to_do() {
    let desk = Desk::with(&[]);
    let without_models = |arguments: &[&str]| {
        let mut command = desk.command(arguments);
        command.env("HF_HUB_CACHE", desk.0.path());
        command
    };
    Ran::of(&mut without_models(&["check", "Ann sings."])).failed_with("run `hopscope setup`");
    Ran::of(without_models(&["setup"]).env("HF_HUB_OFFLINE", "1")).failed_with("HF_HUB_OFFLINE");

    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", server.local_addr().unwrap());
    std::thread::spawn(move || server.incoming().for_each(drop));
    Ran::of(without_models(&["setup"]).env("HF_ENDPOINT", endpoint)).failed_with("check the network");
}

#[test]
fn a_damaged_checkpoint_is_named() {
    let desk = Desk::with(&[("parser.safetensors", "<html>")]);
    desk.run(&["parse", "--checkpoint", "."]).failed_with("parser.safetensors");
    desk.run(&["parse", "--checkpoint", "nowhere"]).failed_with("holds no weights");
}

#[test]
fn the_papers_own_models_are_built_in_and_read_their_evidence() {
    let check = |evidence: &str| {
        let arguments =
            ["check", "Harlow Mill was built in 1804.", "--evidence", evidence, "--checkpoint=paper", "--json"];
        json_lines(&Desk::with(&[]).run(&arguments).done()).remove(0)
    };
    let [right, wrong] = ["Harlow Mill was built in 1804.", "Harlow Mill was built in 1921."].map(check);
    assert_eq!([&right["loren"]["label"], &wrong["loren"]["label"]], ["SUPPORTS", "REFUTES"]);
    assert_ne!(right["glaf"]["probs"], wrong["glaf"]["probs"]);
    assert_eq!(right["trace"]["setup"]["encoder"], "all-MiniLM-L6-v2 (paper) + deberta-base (paper)");
}
