use std::{collections::BTreeMap, fs};

use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde_json::{Value, json};

use super::{CLAIM, EVIDENCE, check, line};
use crate::{Desk, Ran, server::Server};

const SHARDS: [&str; 2] = ["model-1.safetensors", "model-2.safetensors"];

/// The tiny BERT in one shard, and in another a head that gives its outputs these probabilities, whatever it reads.
fn with_head(shares: &[f32]) -> Desk {
    let desk = Desk::with(&[]);
    desk.take("tests/fixtures/tiny/bert", "tiny");
    let path = |file: &str| desk.path("tiny").join(file);
    fs::rename(path("model.safetensors"), path(SHARDS[0])).unwrap();
    let width = 16;
    let weight = vec![0; shares.len() * width * size_of::<f32>()];
    let bias: Vec<_> = shares.iter().flat_map(|share| share.ln().to_le_bytes()).collect();
    let head = [
        ("classifier.weight", TensorView::new(Dtype::F32, vec![shares.len(), width], &weight).unwrap()),
        ("classifier.bias", TensorView::new(Dtype::F32, vec![shares.len()], &bias).unwrap()),
    ];
    fs::write(path(SHARDS[1]), safetensors::serialize(head, None).unwrap()).unwrap();
    let mut files = BTreeMap::new();
    for shard in SHARDS {
        let bytes = fs::read(path(shard)).unwrap();
        files
            .extend(SafeTensors::deserialize(&bytes).unwrap().names().into_iter().map(|name| (name.to_owned(), shard)));
    }
    fs::write(path("model.safetensors.index.json"), json!({"weight_map": files}).to_string()).unwrap();
    desk
}

fn configure(desk: &Desk, fields: &Value) {
    let mut config: Value = serde_json::from_str(&desk.read("tiny/config.json")).unwrap();
    config.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    desk.write("tiny/config.json", config.to_string());
}

fn percentages(line: &Value) -> [f64; 3] {
    ["supports", "refutes", "nei"].map(|label| (line["probs"][label].as_f64().unwrap() * 100.0).round())
}

#[test]
fn three_labels_are_read_in_any_order_and_long_evidence_in_parts() {
    let desk = with_head(&[0.5, 0.2, 0.3]);
    configure(&desk, &json!({"id2label": {"0": "CONTRADICTION", "1": "NEUTRAL", "2": "ENTAILMENT"}}));
    // Its tokens are letters.
    let long = ["ship", "boat"].map(|word| format!("--evidence=He saw a{}.", format!(" {word}").repeat(60)));
    let line = line(check(&desk, &["--model=tiny", &long[0], &long[1]]));
    assert_eq!(percentages(&line), [30.0, 50.0, 20.0]);
    assert!(line["trace"]["model"]["warnings"][0].as_str().unwrap().contains("read in 2 parts"));
}

#[test]
fn two_labels_that_say_nothing_need_a_mapping() {
    let desk = with_head(&[0.1, 0.9]);
    check(&desk, &["--model=tiny"]).failed_with("calls its outputs LABEL_0, LABEL_1: say what each means");
    assert_eq!(percentages(&line(check(&desk, &["--model=tiny#not_supported,supports"]))), [90.0, 0.0, 10.0]);
}

#[test]
fn a_model_on_the_hub_is_fetched_in_shards_and_then_needs_no_network() {
    let desk = with_head(&[0.1, 0.9]);
    let folder = desk.path("tiny");
    let hub = Server::start_with_bytes(move |_, request| {
        let file = request.split(' ').nth(1).unwrap().rsplit('/').next().unwrap();
        match fs::read(folder.join(file)) {
            _ if file == "main" => ("200 OK", br#"{"sha": "abc123"}"#.into()),
            Ok(bytes) => ("200 OK", bytes),
            Err(_) => ("404 Not Found", Vec::new()),
        }
    });
    // Our own models stay where they are.
    let cache = desk.path("hub");
    fs::create_dir(&cache).unwrap();
    for model in hopscope::neural::Pretrained::ALL {
        let repository = model.folder().unwrap().ancestors().nth(2).unwrap().to_owned();
        std::os::unix::fs::symlink(&repository, cache.join(repository.file_name().unwrap())).unwrap();
    }
    let check = || {
        let arguments =
            ["check", CLAIM, "--evidence", EVIDENCE, "--json", "--threads=1", "--model=hf:a/b#nei,supports"];
        line(Ran::of(desk.command(&arguments).env("HF_HUB_CACHE", &cache).env("HF_ENDPOINT", &hub.address)))
    };
    assert_eq!(percentages(&check()), [90.0, 0.0, 10.0]);
    let requests = hub.requests().len();
    assert_eq!(check()["trace"]["setup"]["model"]["version"], "abc123");
    assert_eq!(hub.requests().len(), requests);
}

#[test]
fn what_our_encoder_would_get_wrong_is_refused() {
    let deberta = json!({"model_type": "deberta-v2", "relative_attention": true, "share_att_key": true});
    let cases = [
        (json!({"model_type": "bart"}), "`hopscope.serve` in Python"),
        (deberta, "position_biased_input is missing"),
        (json!({"position_biased_input": false, "pos_att_type": "c2p"}), "pos_att_type is \"c2p\""),
    ];
    let desk = with_head(&[0.1, 0.9]);
    for (fields, fault) in cases {
        configure(&desk, &fields);
        check(&desk, &["--model=tiny"]).failed_with(fault);
    }
}

#[test]
fn a_real_inference_model_refutes_the_claim() {
    let model = format!("--model=hf:{}", hopscope::neural::Pretrained::VERIFIER.name);
    assert_eq!(line(check(&Desk::with(&[]), &[&model]))["predicted_label"], "REFUTES");
}
