use std::path::Path;

use serde_json::{Value, json};

use super::{CLAIM, EVIDENCE, check, claims, line};
use crate::{Desk, json_lines, pty::Pty};

/// It refutes a question with both towns, supports one with Oslo alone, and misbehaves on request.
const MODEL: &str = r#"cd "$(dirname "$0")"
echo started >> starts
while IFS= read -r line; do
    printf '%s\n' "$line" >> questions
    id=${line#*:}; id=${id%%,*}
    case $line in
        *crash*) echo 'Traceback: out of tea' >&2; exit 7 ;;
        *hang*) sleep 600 ;;
        *chatter*) echo 'Loading weights' ;;
        *stray*) echo '{"id": 999, "label": "SUPPORTS"}' ;;
        *confess*) echo "{\"id\": $id, \"error\": \"too long\"}" ;;
        *Bergen*Oslo*) echo "{\"id\": $id, \"probs\": [0.125, 0.75, 0.125], \"rationale\": \"Two towns.\",
            \"spans\": [{\"sentence\": 0, \"start\": 18, \"end\": 22}], \"attention\": [{\"name\": \"last layer\",
            \"rows\": [\"Bergen\"], \"columns\": [\"lives\", \"Oslo\"], \"weights\": [[0.17, 0.83]]}]}" | tr -d '\n'; echo ;;
        *Oslo*) echo "{\"id\": $id, \"label\": \"entailment\"}" ;;
        *) echo "{\"id\": $id, \"label\": \"NOT ENOUGH INFO\"}" ;;
    esac
done
"#;
const SPEC: &str = "--model=exec:sh model.sh";

fn desk() -> Desk {
    Desk::with(&[("model.sh", MODEL)])
}

fn starts(desk: &Desk) -> usize {
    desk.read("starts").lines().count()
}

#[test]
fn its_verdict_is_the_label_and_its_reruns_find_the_phrase() {
    let desk = desk();
    let line = line(check(&desk, &[SPEC]));
    assert_eq!((&line["predicted_label"], &line["probs"]["refutes"]), (&json!("REFUTES"), &json!(0.75)));
    assert_eq!((&line["rationale"], line.get("glaf")), (&json!("Two towns."), None));
    assert_eq!(line["trace"].get("loren"), Some(&Value::Null));
    let question = json!({"id": 1, "claim": CLAIM, "sentences": [{"title": "", "text": EVIDENCE}]});
    assert_eq!((&json_lines(&desk.read("questions"))[0], starts(&desk)), (&question, 1));

    let phrases = line["trace"]["model"]["phrases"].as_array().unwrap();
    let faulted = phrases.iter().filter(|phrase| phrase["probs"]["refutes"] != 0.0);
    assert_eq!(faulted.map(|phrase| &phrase["text"]).collect::<Vec<_>>(), ["Bergen"]);
    let town = phrases.iter().find(|phrase| phrase["text"] == "Bergen").unwrap();
    assert_eq!((&town["claim"], &town["without"]["supports"]), (&json!("Ola Berg lives in something."), &json!(1.0)));

    // The saved trace opens with no model.
    desk.write("trace.json", line.to_string());
    let text = desk.run(&["export", "trace.json"]).done();
    assert!(text.contains("points at \"Oslo\"") && text.contains("attention: last layer, 1 × 2"), "{text}");
    assert!(desk.run(&["export", "trace.json", "--format", "csv"]).done().contains("0.83"));
    assert!(desk.run(&["export", "trace.json", "--format", "html"]).done().contains("last layer"));
    assert_eq!(starts(&desk), 1);
}

#[test]
fn it_gets_all_the_given_sentences_in_their_order_and_as_edited() {
    let desk = desk();
    let many: Vec<_> = (0..45).map(|at| json!({"title": "Ola", "text": format!("He saw {at} ships.")})).collect();
    let edited =
        |edit: &str| json!({"claim": CLAIM, "sentences": [{"title": "Ola", "text": EVIDENCE}], "edits": [edit]});
    let edits = ["drop 1", "reword 1 He left.", "reword 1.1 Ola | left | Norway", "force 1 REFUTES"].map(edited);
    let lines = [json!({"claim": "He saw 7 ships.", "sentences": many})].into_iter().chain(edits);
    desk.write("claims.jsonl", lines.map(|line| format!("{line}\n")).collect::<String>());
    desk.run(&["run", "claims.jsonl", "--threads=1", SPEC]).failed_with("changes a step of GLAF or LOREN");

    let sent: Vec<_> = json_lines(&desk.read("questions")).iter().map(|line| line["sentences"].clone()).collect();
    let one = |text: &str| json!([{"title": "Ola", "text": text}]);
    assert_eq!(sent, [json!(many), json!([]), one("He left."), one("Ola left Norway.")]);
}

#[test]
fn a_crash_a_hang_or_a_bad_line_fails_that_claim_alone() {
    let desk = desk();
    let cases = [
        ("It is a crash.", Some("exit status: 7) before it answered. Its stderr ends: Traceback: out of tea")),
        ("Ola sings.", None),
        ("They hang.", Some("gave no answer in 3 s")),
        ("They chatter.", Some("no JSON object (its log belongs on stderr): Loading weights")),
        ("They stray.", Some("without the question's id")),
        ("They confess.", Some("the program failed: too long")),
        ("Ola dances.", None),
    ];
    desk.write("claims.jsonl", claims(&cases.map(|(claim, _)| claim)));
    let ran = desk.run(&["run", "claims.jsonl", "--threads=1", "--model-timeout=3", SPEC]);
    let lines = json_lines(&ran.out);
    assert_eq!((ran.status, lines.len(), starts(&desk)), (1, cases.len(), 5), "{}", ran.err);
    for ((_, fault), line) in cases.iter().zip(lines) {
        match fault {
            Some(fault) => {
                assert!(line["error"].as_str().unwrap().contains(fault) && ran.err.contains(fault), "{line}")
            }
            None => assert_eq!((&line["predicted_label"], line.get("error")), (&json!("SUPPORTS"), None)),
        }
    }
}

#[test]
fn blame_rewrite_and_suite_take_it_but_never_from_a_record() {
    let desk = desk();
    desk.write("claims.jsonl", claims(&[CLAIM, EVIDENCE]));
    let run = |arguments: &[&str]| desk.run(&[arguments, &["--threads=1"]].concat());
    run(&["run", "claims.jsonl", "-o", "run.jsonl", SPEC]).done();
    for command in ["blame", "rewrite"] {
        run(&[command, "run.jsonl", "claims.jsonl"]).failed_with("give --model 'exec:sh model.sh'");
    }
    assert_eq!(starts(&desk), 1);
    let blamed = run(&["blame", "run.jsonl", "claims.jsonl", SPEC]).done();
    assert!(blamed.lines().any(|row| row.contains("verifier") && row.contains("100")), "{blamed}");
    // It takes no notice of a negation.
    let rewritten = run(&["rewrite", "run.jsonl", "claims.jsonl", SPEC]).done();
    assert!(rewritten.contains("Ola Berg never lives in Oslo."), "{rewritten}");
    assert!(run(&["suite", "run", "claims.jsonl", SPEC]).out.contains("1 of 2 passed"));
}

#[test]
fn a_sentence_of_an_answer_is_shown_with_its_faulty_phrase() {
    let desk = desk();
    desk.write("answer.txt", CLAIM);
    let report = desk.run(&["check", "--file=answer.txt", "--evidence", EVIDENCE, "--threads=1", SPEC]).done();
    let count = |words: &str| report.matches(words).count();
    assert_eq!((count("Bergen"), count("Ola Berg")), (2, 2), "{report}");
}

#[test]
fn it_can_read_for_glaf() {
    let line = line(check(&desk(), &["--reading-model=exec:sh model.sh"]));
    assert_eq!(line["glaf"]["probs"], json!({"supports": 0.125, "refutes": 0.75, "nei": 0.125}));
    assert!(line["loren"]["phrases"].is_array() && line["trace"].get("model").is_none());
}

#[test]
fn the_explorer_shows_its_answer_and_goes_on_while_it_hangs() {
    let desk = desk();
    desk.write("source.txt", EVIDENCE);
    let (model, source) = (format!("--model=exec:sh {}", desk.path("model.sh").display()), desk.path("source.txt"));
    let arguments = [&model, "--model-timeout=5", "--threads=1", "--source", source.to_str().unwrap()];
    let mut pty = Pty::spawn(Path::new(env!("CARGO_BIN_EXE_hopscope")), &arguments, &desk.path("home"), (100, 40));
    pty.wait_for(" help");
    pty.send("They hang.\r");
    pty.wait_for("asking your model");
    pty.send(&format!("\x0e{CLAIM}\r"));
    pty.wait_for_verdict(CLAIM);
    assert_eq!(pty.verdict(), Some("REFUTES"));
    pty.send("4");
    ["4 Model", "Two towns.", "“Oslo”", "Attention: last layer", ".83", "→ ?"]
        .iter()
        .for_each(|text| pty.wait_for(text));
    pty.send("5");
    pty.wait_for("rerunning your model with a phrase left out");
    pty.send("2x");
    pty.wait_until("the drop", |pty| pty.verdict() == Some("NOT ENOUGH INFO"));
}
