//! What runs the real models.

use std::{fs, process::Stdio, thread::sleep, time::Duration};

use super::GOLD;
use crate::{Desk, json_lines};

fn checked(gold: &str) -> Desk {
    let desk = Desk::with(&[("g", gold)]);
    desk.run(&["run", "g", "-o", "p", "--traces", "t"]).done();
    desk
}

fn claims(ids: &[usize]) -> String {
    ids.iter().map(|id| format!("{}\n", GOLD.lines().nth(id - 1).unwrap())).collect()
}

#[test]
fn blame_names_the_stage_in_which_a_fault_was_planted() {
    let table = checked(&claims(&[1, 2, 8, 9, 10])).run(&["blame", "p", "g", "--plant"]).done();
    let counts = |column| {
        table.lines().skip(1).map(move |line| line.split_whitespace().nth(column).unwrap().parse::<usize>().unwrap())
    };
    assert!(counts(1).filter(|broke| *broke > 0).count() >= 5, "{table}");
    assert!(10 * counts(2).sum::<usize>() >= 9 * counts(1).sum::<usize>(), "{table}");
}

#[test]
fn real_failures_are_blamed_once_and_open_as_traces() {
    // A page that the corpus lacks, a sentence that is beside the point, and a label that is wrong.
    let gold = claims(&[2, 8, 9]).replace("\"Sausage_Party\"", "\"Nowhere\"").replace("Curie\", 1", "Curie\", 4");
    let desk = checked(&gold.replace("Thames.\", \"label\": \"REFUTES", "Seine.\", \"label\": \"REFUTES"));
    assert!(desk.run(&["blame", "p", "g", "--study", "s"]).err.contains("GOLD evidence"));
    let again = desk.run(&["blame", "p", "g", "--study", "s"]);
    assert!(!again.err.contains("Rerunning") && again.out.contains("for 3 of the 3 failures"), "{}", again.err);
    let lines = json_lines(&desk.run(&["analyze", "p", "g", "--study", "s", "--list"]).done());
    assert_eq!(lines.iter().map(|line| &line["blame"]["stage"]).collect::<Vec<_>>(), ["page", "sentence", "verifier"]);

    let mut pty = desk.analyze("", "--where id:9", (80, 24));
    pty.press("3", "It stands on the river Seine.");
    pty.press("\r", "The run's own trace");
    assert_eq!(pty.verdict(), Some("SUPPORTS"));
    pty.press("0", "NOT ENOUGH INFO");
    pty.press("\x1b", "Your tags");
}

#[test]
fn another_systems_claim_opens_as_a_new_check() {
    let desk = Desk::with_run();
    let mut pty = desk.analyze("", "--where id:8", (80, 24));
    pty.press("2\r", "this is a new check");
    pty.wait_for_verdict("Marie Curie");
    pty.press("\x1b", "2 Claims");
    desk.run(&["blame", "p", "g"]).failed_with("name its corpus with --corpus");
}

#[test]
fn rewrites_change_the_verdict_and_a_suite_sets_the_exit_status() {
    let desk = checked(&claims(&[8, 10]));
    let outcomes = json_lines(&desk.run(&["rewrite", "p", "g", "--json", "--by", "negate,number"]).done());
    let passed =
        |words: &str| outcomes.iter().any(|outcome| outcome["rewritten"] == words && outcome["passed"] == true);
    assert!(
        passed("Marie Curie was not born in Warsaw.") && passed("Mount Everest was first climbed in 1936."),
        "{outcomes:?}"
    );

    desk.run(&["suite", "add", "suite.jsonl", "p", "g", "--where", "id:8"]).done();
    assert_eq!(desk.run(&["suite", "run", "suite.jsonl"]).done(), "1 of 1 passed\n");
    desk.write("suite.jsonl", desk.read("suite.jsonl").replace("SUPPORTS", "REFUTES"));
    let ran = desk.run(&["suite", "run", "suite.jsonl"]);
    assert!(ran.status == 1 && ran.out.contains("FAIL 8: wanted REFUTES, got SUPPORTS"), "{}", ran.out);
}

#[test]
fn a_killed_run_resumes_after_its_last_whole_line() {
    let claims: String = (1900..1916).map(|year| format!("Marie Curie moved to Paris in {year}.\n")).collect();
    let desk = Desk::with(&[("claims.txt", &claims)]);
    let arguments = ["run", "claims.txt", "-o", "p", "--traces", "t", "--verifier", "glaf", "--threads", "1"];
    let mut child = desk.command(&arguments).stderr(Stdio::null()).spawn().unwrap();
    while fs::read_to_string(desk.path("t.partial")).unwrap_or_default().matches('\n').count() < 2 {
        assert!(child.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(2));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    // The mark shows that the first line is kept, and not computed again.
    desk.write("p.partial", desk.read("p.partial").replacen("{", "{\"mark\":1,", 1) + "{\"id\": 9, \"pre");

    assert!(desk.run(&arguments).err.contains("Resuming after"));
    for name in ["p", "t"] {
        assert!(json_lines(&desk.read(name)).iter().map(|line| line["id"].as_u64().unwrap()).eq(1..=16));
    }
    assert!(desk.read("p").starts_with("{\"mark\"") && !desk.path("p.partial.run.json").exists());
}

#[test]
fn shards_give_the_lines_of_one_run_and_a_missing_one_is_noticed() {
    let desk = checked(&claims(&[1, 2, 8, 9, 10]));
    for shard in ["0", "1", "2"] {
        desk.run(&["run", "g", "-o", shard, "--shard", &format!("{shard}/3")]).done();
    }
    let whole = desk.read("p");
    for (index, shard) in ["0", "1", "2"].into_iter().enumerate() {
        assert!(desk.read(shard).lines().eq(whole.lines().skip(index).step_by(3)));
    }
    assert_eq!(desk.run(&["score", "2", "0", "1", "g"]).done(), desk.run(&["score", "p", "g"]).done());
    assert_eq!(json_lines(&desk.run(&["analyze", "0", "1", "2", "g", "--list"]).done()).len(), 5);
    desk.run(&["score", "0", "2", "g"]).failed_with("1 of 3 shards are missing: 1/3");
    desk.run(&["score", "0", "1", "1", "g"]).failed_with("are both shard 1/3");
    assert_eq!(desk.run(&["run", "g", "--shard", "3/3"]).status, 2);
}

#[test]
fn a_claim_lines_edits_are_applied_and_a_bad_one_fails_only_its_line() {
    let line = |id: u32, edit: &str| {
        let sentences = serde_json::json!([{"text": "Ann Lee sings."}]);
        serde_json::json!({"id": id, "claim": "Ann Lee sings.", "sentences": sentences, "edits": [edit]}).to_string()
    };
    let claims = [line(1, "force 1 REFUTES"), line(2, "zap 1"), line(3, "drop 9")].join("\n");
    let ran = Desk::with(&[("c.jsonl", &claims)]).run(&["run", "c.jsonl", "--verifier", "loren", "--threads", "1"]);
    let lines = crate::json_lines(&ran.out);
    assert_eq!(lines[0]["loren"]["phrases"][0]["label"], "REFUTES");
    assert!(lines[1]["error"].as_str().unwrap().contains("\"zap\" is not an edit"));
    assert!(lines[2]["error"].as_str().unwrap().contains("drop 9"));
    ran.failed_with("c.jsonl:2: claim 2");
}
