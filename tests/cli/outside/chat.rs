use std::{thread, time::Duration};

use serde_json::{Value, json};

use super::{CLAIM, EVIDENCE, claims};
use crate::{Desk, Ran, json_lines, server::Server};

const KEY: &str = "key-of-the-test";

fn completion(text: &str, logprobs: Value) -> (&'static str, String) {
    ("200 OK", json!({"choices": [{"message": {"content": text}, "logprobs": logprobs}]}).to_string())
}

fn run(desk: &Desk, server: &Server, options: &[&str]) -> Ran {
    let model = format!("--model={}/v1#small", server.address);
    let arguments = [&["run", "claims.jsonl", "-o", "run.jsonl", "--threads=1", &model], options].concat();
    Ran::of(desk.command(&arguments).env("HOPSCOPE_API_KEY", KEY))
}

fn body(request: &str) -> Value {
    serde_json::from_str(request.split_once("\n\n").unwrap().1).unwrap()
}

#[test]
fn it_gets_the_prompt_and_the_key_and_gives_probabilities_and_a_rationale() {
    let server = Server::start(|_, _| {
        let rivals =
            [("REF", 0.75f32), ("NOT", 0.25)].map(|(token, share)| json!({"token": token, "logprob": share.ln()}));
        let tokens = json!([{"token": "REF", "top_logprobs": rivals}, {"token": "UTES"}]);
        completion("REFUTES. He lives in Oslo.", json!({"content": tokens}))
    });
    let desk = Desk::with(&[("claims.jsonl", &claims(&[CLAIM])), ("prompt.txt", "{evidence} So, {claim}")]);
    run(&desk, &server, &["--prompt=prompt.txt", "--traces=traces.jsonl"]).done();
    let line = json_lines(&desk.read("run.jsonl")).remove(0);
    assert!((line["probs"]["refutes"].as_f64().unwrap() - 0.75).abs() < 1e-5, "{line}");
    assert_eq!(line["rationale"], "REFUTES. He lives in Oslo.");

    let request = server.requests().remove(0);
    assert!(request.starts_with("POST /v1/chat/completions ") && request.contains(&format!("Bearer {KEY}")));
    assert_eq!(body(&request)["model"], "small");
    assert_eq!(body(&request)["messages"][0]["content"], format!("- {EVIDENCE} So, {CLAIM}"));
    assert!(["run.jsonl", "run.jsonl.run.json", "traces.jsonl"].iter().all(|file| !desk.read(file).contains(KEY)));
}

#[test]
fn each_fault_of_the_server_fails_one_claim_or_is_overcome() {
    let server = Server::start(|number, request| match request {
        _ if number == 0 => ("429 Too Many Requests\r\nRetry-After: 0", String::new()),
        _ if request.contains("logprobs") => ("400 Bad Request", "logprobs are not supported".into()),
        _ if request.contains("locked") => {
            ("401 Unauthorized", json!({"error": {"message": format!("bad {KEY}")}}).to_string())
        }
        _ if request.contains("moved") => ("307 Temporary Redirect\r\nLocation: /elsewhere", String::new()),
        _ if request.contains("vague") => completion("Who can say?", Value::Null),
        _ if request.contains("a page") => ("200 OK", "<html>".into()),
        _ => {
            thread::sleep(Duration::from_secs(if request.contains("slow") { 6 } else { 0 }));
            completion("Supported.", Value::Null)
        }
    });
    let cases = [
        ("It is fine.", ""),
        ("It is locked.", "401 Unauthorized (set HOPSCOPE_API_KEY): bad [the key]"),
        ("It has moved.", "307"),
        ("It is vague.", "its reply names no label: \"Who can say?\""),
        ("It is a page.", "no chat completion: <html>"),
        ("It is slow.", "no answer in 3 s"),
    ];
    let desk = Desk::with(&[("claims.jsonl", &claims(&cases.map(|(claim, _)| claim)))]);
    run(&desk, &server, &["--model-timeout=3"]).failed_with("5 of the lines could not be checked");
    let lines = json_lines(&desk.read("run.jsonl"));
    assert_eq!(lines[0]["probs"]["supports"], 1.0);
    for ((_, fault), line) in cases.iter().zip(&lines).skip(1) {
        assert!(line["error"].as_str().unwrap().contains(fault), "{line}");
    }
    assert!(server.requests().iter().all(|request| !request.contains("elsewhere")));
}
