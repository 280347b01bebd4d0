use std::fs;

use serde_json::{Value, json};

use crate::{Desk, Ran, corpus::PAGES, json_lines, server::Server};

pub const TREEBANK: &str = "# text = Dogs chase cats
1\tDogs\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_
2\tchase\t_\tVERB\t_\t_\t0\troot\t_\t_
3\tcats\t_\tNOUN\t_\t_\t2\tobj\t_\t_
";

pub const CLAIMS: &str = r#"{"claim": "Ola Berg is a Norwegian director.", "label": "SUPPORTS", "evidence": [[[0, 0, "Ola_Berg", 0]]]}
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
            "--set",
            "epochs=12",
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

/// With a small corpus, its claims, and models with random weights in `tiny`.
fn workshop() -> Desk {
    let desk = Desk::with(&[("pages.jsonl", PAGES), ("claims.jsonl", CLAIMS)]);
    desk.run(&["corpus", "add", "films", "pages.jsonl"]).done();
    desk.take("tests/fixtures/tiny", "tiny");
    desk
}

/// `settings` has spaces between them.
fn train(desk: &Desk, recipe: &str, settings: &str) -> Ran {
    let mut arguments =
        vec!["train", recipe, "claims.jsonl", "--held-out", "claims.jsonl", "--corpus", "films", "--out", "own"];
    arguments.extend(settings.split_whitespace().flat_map(|setting| ["--set", setting]));
    desk.run(&arguments)
}

fn check(desk: &Desk, more: &[&str]) -> Ran {
    desk.run(
        &[&["check", "Ola Berg lives in Oslo.", "--corpus", "films", "--json", "--checkpoint", "own"], more].concat(),
    )
}

fn trace(desk: &Desk, more: &[&str]) -> Value {
    json_lines(&check(desk, more).done()).remove(0)["trace"].take()
}

#[test]
fn trained_weights_load_as_a_checkpoint_whose_cards_say_where_they_came_from() {
    let desk = workshop();
    for model in ["ranker", "reader", "entailment"] {
        train(&desk, model, "").done();
    }
    check(&desk, &[]).failed_with("have not learned from the entailment weights in own");
    train(&desk, "verifiers", "seed=7").done();
    assert_eq!(trace(&desk, &[])["setup"]["checkpoint"], "own");

    let card = card(&desk, "own/glaf.json");
    assert_eq!([&card["seed"], &card["parent"]["name"]], [&json!(7), &json!("own")]);
    assert_eq!(
        card["data"][0],
        json!({"file": "claims.jsonl", "sha256": hopscope::files::sha256(&desk.path("claims.jsonl")).unwrap()})
    );
    assert!(card["scores"]["held_out"]["accuracy"].is_number());
}

#[test]
fn any_encoder_trains_frozen_with_adapters_or_whole() {
    for (encoder, tuning, is_trained) in
        [("bert", "frozen", "classifier"), ("roberta", "adapters", ".up"), ("bert", "full", "pretrained.word")]
    {
        let desk = workshop();
        train(
            &desk,
            "entailment",
            &format!("encoder=tiny/{encoder} tuning={tuning} epochs=100 rate=0.003 made_examples=false"),
        )
        .done();
        let names = String::from_utf8_lossy(&fs::read(desk.path("own/entailment.safetensors")).unwrap()).into_owned();
        assert_eq!(
            [".up", "pretrained.word"].map(|name| names.contains(name)),
            [".up", "pretrained.word"].map(|name| name == is_trained)
        );
        assert!(!desk.read("own/entailment.json").contains(desk.0.path().to_str().unwrap()), "a card holds no path");
        if tuning == "full" {
            assert_eq!(card(&desk, "own/entailment.json")["scores"]["after"]["as_they_are"]["accuracy"], 1.0);
        }
        train(&desk, "glaf", "glaf.iterations=0").done();
        let trace = trace(&desk, &["--verifier", "glaf"]);
        assert_eq!([&trace["setup"]["encoder"], &trace["setup"]["pool_sizes"]], [&json!(encoder), &json!([3])]);
        assert_eq!(trace["glaf"]["clauses"][0]["rounds"].as_array().unwrap().len(), 1);
        desk.write(&format!("tiny/{encoder}/config.json"), "{}");
        check(&desk, &["--verifier", "glaf"]).failed_with("config.json is damaged or has changed");
    }
}

#[test]
fn claims_may_bring_their_own_sentences_and_have_two_labels() {
    let desk = workshop();
    let line = |at: usize| json!({"claim": format!("Mill {at} burnt."), "label": (["SUPPORTS", "REFUTES"][at % 2]), "sentences": [{"text": "It burnt."}]});
    desk.write("claims.jsonl", (0..6).map(|at| format!("{}\n", line(at))).collect::<String>());
    train(&desk, "entailment", "encoder=tiny/bert made_examples=false").done();
    assert_eq!(card(&desk, "own/entailment.json")["scores"]["examples"], 6);
}

#[test]
fn the_paper_presets_learn_their_claims_and_give_whole_traces() {
    let desk = workshop();
    train(&desk, "reader-paper", "encoder=tiny/t5 questioner=tiny/t5").done();
    for (preset, name) in [("glaf-paper", "glaf"), ("loren-paper", "loren")] {
        train(&desk, preset, "encoder=tiny/bert epochs=150 rate=0.005").done();
        let loss = card(&desk, &format!("own/{name}.json"))["scores"]["held_out"]["log_loss"].as_f64().unwrap();
        assert!(loss < 0.5, "{name}: {loss}");
    }
    let trace = trace(&desk, &["--edit", "force 1 REFUTES", "--edit", "pool 9 9 9 1"]);
    assert_eq!(trace["setup"]["encoder"], "bert (paper)");
    assert_eq!(trace["glaf"]["clauses"][0]["rounds"][3]["fission"]["scale"], 1.0);
    let phrase = &trace["loren"]["phrases"][0];
    assert_eq!([&phrase["answer"]["source"], &phrase["probs"]["refutes"]], [&json!("generated"), &json!(1.0)]);
    desk.write("trace.json", json!({"trace": trace}).to_string());
    assert!(desk.run(&["export", "trace.json", "--format", "html"]).done().contains("generated"));
}

#[test]
fn a_grid_trains_each_row_once_and_prints_intervals() {
    let desk = workshop();
    let row = |preset: &str| format!("[[row]]\nname = '{preset}'\npreset = '{preset}'\n");
    let rows = ["claim-only", "concatenated", "pairwise", "sentence-graph", "loren"].map(row).concat();
    desk.write("grid.toml", format!("[all]\nepochs = 1\nloren.logic = 'hard'\n{rows}[[row]]\nname = '../off'\npreset = 'glaf'\nglaf.fission = false"));
    train(&desk, "entailment", "encoder=tiny/bert").done();
    let data = ["claims.jsonl", "--held-out", "claims.jsonl", "--test", "claims.jsonl", "--corpus", "films"];
    let grid = || desk.run(&[&["grid", "grid.toml", "--checkpoint", "own", "--out", "grid"], &data[..]].concat());
    let (first, again) = (grid(), grid());
    assert!(first.err.contains("Row 6 of 6") && !again.err.contains("Row"), "{}", first.err);
    let table = first.done();
    assert_eq!(table.lines().filter(|line| line.matches("% (").count() == 2).count(), 6, "{table}");
    assert_eq!(again.done(), table);

    // A row is a checkpoint that needs no other.
    let checked = desk.run(&[
        "check",
        "Ola Berg lives in Oslo.",
        "--corpus",
        "films",
        "--verifier",
        "glaf",
        "--json",
        "--checkpoint",
        "grid/06----off",
    ]);
    let fission = json_lines(&checked.done())[0]["trace"]["glaf"]["clauses"][0]["rounds"][0]["fission"].clone();
    let weights = fission["weights"][0].as_array().unwrap().iter().map(|weight| weight.as_f64().unwrap());
    let none = fission["axes"]["none"][0].as_f64().unwrap();
    assert!(weights.filter(|weight| *weight > 0.0).all(|weight| weight <= none + 1e-6), "it is flat: {fission}");
}

#[test]
fn a_grid_trains_a_row_again_when_what_it_learned_from_has_changed() {
    let desk = workshop();
    desk.write("grid.toml", "[[row]]\nname = 'own'\npreset = 'glaf-paper'\nencoder = 'tiny/bert'\nepochs = 1");
    desk.write("facts.tsv", "Oslo\tis in\tNorway");
    let grid =
        "hopscope grid grid.toml claims.jsonl --held-out claims.jsonl --corpus films --background facts.tsv --out grid";
    for (change, is_trained) in [
        ("true", true),
        ("touch facts.tsv", false),
        ("echo 'Bergen\tis in\tNorway' > facts.tsv", true),
        ("echo >> tiny/bert/config.json", true),
        ("sed s/Oslo/Bergen/ pages.jsonl > new; mv new pages.jsonl; hopscope corpus add films pages.jsonl", true),
    ] {
        let ran = Ran::of(&mut desk.shell(&format!("{change}; {grid}")));
        assert_eq!((ran.status, ran.err.contains("Row 1 of 1")), (0, is_trained), "{change}: {}", ran.err);
    }
}

#[test]
fn a_wrong_setting_is_named_with_its_line_before_any_training() {
    let desk = workshop();
    desk.write("saved.toml", "\u{feff}preset = 'glaf'\r\n\r\n[glaf]\r\nfision = false\r\n");
    train(&desk, "saved.toml", "").failed_with("saved.toml:4: unknown field `fision`");
    train(&desk, "graf", "").failed_with("use one of");
    train(&desk, "loren", "loren.lambda=1.5").failed_with("loren.lambda must be");
    train(&desk, "glaf", "encoder=tiny/bert").failed_with("train the preset entailment");
    train(&desk, "ranker", "encoder=tiny/t5").failed_with("must be a BERT, RoBERTa or DeBERTa-v3");
}

#[test]
fn an_encoder_is_fetched_by_name_but_never_because_a_checkpoint_names_it() {
    let desk = Desk::with(&[("trees.conllu", TREEBANK)]);
    let hub = Server::start_with_bytes(|_, head| match head.split(' ').nth(1).unwrap().rsplit_once('/').unwrap() {
        ("/api/models/lab/small/revision", "main") => ("200 OK", br#"{"sha": "abc123"}"#.to_vec()),
        ("/lab/small/resolve/abc123", file) => {
            ("200 OK", fs::read(format!("{}/tests/fixtures/tiny/bert/{file}", crate::ROOT)).unwrap())
        }
        _ => ("404 Not Found", Vec::new()),
    });
    let run = |script: &str| {
        Ran::of(desk.shell(script).env("HF_ENDPOINT", &hub.address).env_remove("HF_HUB_CACHE").env("HF_HOME", "hf"))
    };
    let train = "hopscope train parser trees.conllu --held-out trees.conllu --out own --set encoder=";
    run(&format!("{train}lab/none")).failed_with("the hub has no model lab/none");
    run(&format!("{train}lab/small")).done();
    run(&format!("HF_HUB_OFFLINE=1 {train}lab/small")).done();

    let asked = hub.requests().len();
    run("rm -r hf/hub; echo Dogs bark | hopscope parse --checkpoint own").failed_with("hopscope setup --checkpoint");
    assert_eq!(hub.requests().len(), asked);
}
