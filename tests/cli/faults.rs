//! Eighteen faults that users of other tools have reported. Those that are not here are tested with their feature:
//!
//! | fault | test |
//! |---|---|
//! | 3, results that do not repeat | `train::the_parser_learns_its_treebank_and_a_seed_repeats`, and `train::trained_weights_…` for the card |
//! | 6, an error page saved as data | `documents::an_address_is_fetched_and_an_error_page_is_never_indexed` |
//! | 15, a blank pane while the model runs | `tui::tests::live::each_stage_shows_as_soon_as_it_comes_…` and `a_failure_is_shown_…` |
//! | 16, explanations one click at a time | `sessions::exports_hold_the_traces_own_numbers` |
//! | 17, a view that fails on a large input | `tui::tests::hostile::among_200_triples_…` |
//! | 18, a panic on wide glyphs and accents | `tui::tests::hostile::every_view_draws_hostile_text_…` |

use std::{fs, process::Command};

use hopscope::neural::{
    Backend,
    transformers::encoder::{Encoder, Tuner},
};
use safetensors::SafeTensors;
use serde_json::json;

use crate::{Desk, ROOT, Ran, corpus::PAGES, json_lines, train::CLAIMS};

#[test]
fn fault_1_a_small_evidence_limit_changes_no_later_score() {
    let desk = Desk::with_run();
    let [first, cut, last] =
        ["3", "1", "3"].map(|limit| desk.run(&["score", "p", "g", "--max-evidence", limit]).done());
    assert!(first == last && cut != first);
}

#[test]
fn fault_2_gold_changes_no_prediction_and_every_output_names_the_evidence_mode() {
    let claim = r#""id": 1, "claim": "Microsoft was founded by Steve Jobs.""#;
    let gold = r#""label": "SUPPORTS", "evidence": [[[0, 0, "Apple_Inc.", 0]]]"#;
    let desk = Desk::with(&[("c", &format!("{{{claim}}}\n{{{claim}, {gold}}}"))]);
    let lines = json_lines(&desk.run(&["run", "c", "--traces", "t"]).done());
    assert_eq!(lines[0], lines[1]);
    for format in ["text", "markdown", "csv", "dot", "svg", "screen", "html", "cast"] {
        assert!(desk.run(&["export", "t", "--format", format]).done().contains("retrieved"), "{format}");
    }
}

#[test]
fn fault_4_a_blind_file_gets_no_score_and_dummy_labels_a_warning() {
    let lines =
        |more: &str| (0..40).map(|id| format!("{{\"id\": {id}, \"claim\": \"A.\", {more}}}\n")).collect::<String>();
    let [predicted, blind, dummy] =
        [r#""predicted_label": "SUPPORTS""#, r#""other": 1"#, r#""label": "SUPPORTS""#].map(lines);
    let desk = Desk::with(&[("p", &predicted), ("blind", &blind), ("dummy", &dummy)]);
    desk.run(&["score", "p", "blind"]).failed_with("no claim in blind has a label");
    assert!(desk.run(&["score", "p", "dummy"]).err.contains("is it a blind test file?"));
}

#[test]
fn faults_5_and_9_no_claim_vanishes_and_none_ends_the_run() {
    let claims = [
        json!({"id": "no hits", "claim": "Xqzzt vrrk."}),
        json!({"id": "no triples", "claim": "Ann sings.", "sentences": [{"text": "…"}]}),
        json!({"id": "no phrases", "claim": "?"}),
        json!({"id": "broken", "claim": "Ann sings.", "phrases": [[5, 99]]}),
        json!({"id": "last", "claim": "Ann sings.", "sentences": []}),
    ];
    let ran = Desk::with(&[("c", &claims.each_ref().map(|claim| format!("{claim}\n")).concat())]).run(&["run", "c"]);
    let lines = json_lines(&ran.out);
    assert!(lines.iter().map(|prediction| &prediction["id"]).eq(claims.iter().map(|prediction| &prediction["id"])));
    assert!([0, 2, 4].iter().all(|&at| lines[at]["predicted_label"] == "NOT ENOUGH INFO"));
    ran.failed_with("c:4: claim broken");
}

#[test]
fn fault_7_training_finds_its_own_nei_evidence_and_indexing_streams() {
    let page =
        |id| format!("{{\"id\": \"P{id}\", \"lines\": \"0\\tIt is .\", \"text\": \"{}\"}}\n", "x".repeat(1 << 20));
    let desk = Desk::with(&[("pages.jsonl", PAGES), ("c", CLAIMS), ("page", &page(0))]);
    // Twice as many bytes go in as the program may hold.
    let stream = "for _ in $(seq 1200); do cat page; done";
    Ran::of(&mut desk.shell(&format!("ulimit -d 600000; {stream} | hopscope corpus add large /dev/stdin"))).done();

    desk.run(&["corpus", "add", "films", "pages.jsonl"]).done();
    desk.run(&[
        "train",
        "pairwise",
        "c",
        "--held-out",
        "c",
        "--corpus",
        "films",
        "--set",
        "made_examples=false",
        "--out",
        "own",
    ])
    .done();
    assert_eq!(json_lines(&desk.read("own/pairwise.json").replace('\n', ""))[0]["scores"]["examples"], 4);
}

#[test]
fn fault_8_an_id_in_either_unicode_form_finds_its_page_and_a_missing_one_is_reported() {
    let [composed, decomposed] = ["Penélope_Cruz", "Pene\u{301}lope_Cruz"];
    let page = json!({"id": decomposed, "lines": "0\tPene\u{301}lope Cruz is a Spanish actress ."});
    let claim = |page| json!({"id": 1, "claim": "Penélope Cruz is an actress.", "label": "SUPPORTS", "evidence": [[[0, 0, page, 0]]]});
    let desk = Desk::with(&[("pages.jsonl", &page.to_string())]);
    [("nfc", composed), ("nfd", decomposed), ("lost", "Nobody")]
        .into_iter()
        .for_each(|(name, page)| desk.write(name, claim(page).to_string()));
    desk.run(&["corpus", "add", "films", "pages.jsonl"]).done();
    desk.run(&["run", "nfc", "--corpus", "films", "--verifier", "glaf", "-o", "p"]).done();
    assert_eq!(json_lines(&desk.run(&["score", "p", "nfd", "--json"]).done())[0]["fever_score"], 1.0);
    assert_eq!(json_lines(&desk.run(&["score", "p", "nfc", "--json"]).done())[0]["fever_score"], 1.0);
    // The official scorer tells the two forms apart, so a prediction has its gold's.
    assert_eq!(json_lines(&desk.read("p"))[0]["predicted_evidence"][0][0], composed);

    let train = |claims| {
        desk.run(&["train", "ranker", claims, "--corpus", "films", "--out", claims.to_uppercase().as_str()]).err
    };
    assert!(
        !train("nfc").contains("lacks")
            && train("lost").contains("lacks 1 of the first 1 gold pages in lost, such as Nobody")
    );
}

#[test]
fn fault_10_the_multi_evidence_split_is_built_in() {
    let group = |lines: &[u32]| lines.iter().map(|line| json!([0, 0, "A", line])).collect::<Vec<_>>();
    let sets = [vec![group(&[0])], vec![group(&[0]), group(&[1, 2])], vec![group(&[1, 2])]];
    let line = |(id, evidence)| json!({"id": id, "claim": "A.", "label": "SUPPORTS", "predicted_label": "SUPPORTS", "evidence": evidence});
    let lines: String = sets.iter().enumerate().map(|set| format!("{}\n", line(set))).collect();
    let study = Desk::with(&[("p", &lines), ("g", &lines)]).study("a");
    assert_eq!(["multi-evidence", "hops>1"].map(|filter| study.select(filter).unwrap()), [vec![1, 2], vec![2]]);
}

#[test]
fn fault_11_a_copy_of_the_binary_starts_in_an_empty_environment() {
    let desk = Desk::with(&[]);
    let script = "mkdir bin; cp \"$(command -v hopscope)\" bin; env -i bin/hopscope --version";
    assert!(Ran::of(&mut desk.shell(script)).done().starts_with("hopscope"));
}

#[test]
fn fault_12_asking_for_cuda_gives_cuda_or_a_loud_failure() {
    let ran = Desk::with(&[]).run(&["check", "Ann sings.", "--verifier", "glaf", "--device", "cuda"]);
    if ran.status == 0 {
        assert!(ran.out.contains("cuda bf16"))
    } else {
        ran.failed_with("--device cuda cannot be had")
    }
}

#[test]
fn fault_13_a_wrong_libtorch_stops_make_with_one_sentence() {
    let desk = Desk::with(&[]);
    let make = || {
        Ran::of(
            Command::new("make")
                .args(["-sC", ROOT, "libtorch"])
                .env("LIBTORCH", desk.0.path())
                .env_remove("LIBTORCH_USE_PYTORCH"),
        )
    };
    assert!(make().err.lines().next().unwrap().contains("is no whole libtorch"));
    ["lib", "include/torch/headeronly"].into_iter().for_each(|folder| fs::create_dir_all(desk.path(folder)).unwrap());
    desk.write("lib/libtorch_cpu.so", "");
    let header = |minor| {
        format!("#define TORCH_VERSION_MAJOR 2\n#define TORCH_VERSION_MINOR {minor}\n#define TORCH_VERSION_PATCH 1")
    };
    desk.write("include/torch/headeronly/version.h", header(4));
    let refused = make();
    assert!(
        refused.status != 0
            && refused.err.lines().next().unwrap().contains("is libtorch 2.4.1, and hopscope needs 2.11.0")
    );
    desk.write("include/torch/headeronly/version.h", header(11));
    make().done();
}

#[test]
fn fault_14_tensors_load_with_or_without_a_prefix_and_all_missing_ones_are_listed() {
    let desk = Desk::with(&[]);
    desk.take("tests/fixtures/tiny/bert", "bert");
    let bytes = fs::read(desk.path("bert/model.safetensors")).unwrap();
    let vectors = |rename: fn(String) -> String| {
        let tensors = SafeTensors::deserialize(&bytes)
            .unwrap()
            .tensors()
            .into_iter()
            .map(|(name, tensor)| (rename(name), tensor));
        desk.write("bert/model.safetensors", safetensors::serialize(tensors, None).unwrap());
        Encoder::open(&desk.path("bert"), Backend::REFERENCE, Tuner::default())?.vectors(&[("a", "b")])
    };
    let prefixed = vectors(|name| format!("bert.{}", name.replace("LayerNorm.weight", "LayerNorm.gamma")));
    assert_eq!(vectors(|name| name).unwrap(), prefixed.unwrap());
    let fault = format!("{:#}", vectors(|name| name.replace("key.bias", "other")).unwrap_err());
    assert!(fault.contains("lacks 2 tensors: encoder.layer.0.attention.self.key.bias, encoder.layer.1."), "{fault}");
}
