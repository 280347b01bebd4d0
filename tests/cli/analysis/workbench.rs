//! The real program in a pseudo-terminal.

use super::{ids, tag};
use crate::Desk;

const DOWN: &str = "\x1b[B";
const RIGHT: &str = "\x1b[C";
const ESC: &str = "\x1b";

/// The evidence's words come from the built-in corpus.
#[cfg(feature = "torch")]
#[test]
fn every_view_fits_a_small_window_and_a_large_one() {
    use hopscope::analysis::blame::{Finding, Repair, Stage, Trial};
    use insta::assert_snapshot;

    let desk = Desk::with_run();
    for (tagger, id, name) in [("b", 3, "negation"), ("b", 4, "hop"), ("a", 4, "negation"), ("a", 3, "negation")] {
        tag(&mut desk.study(tagger), id, name);
    }
    for (claim, stage, right) in
        [("3", Stage::Verifier, false), ("4", Stage::Sentence, true), ("10", Stage::Page, true)]
    {
        let trials = vec![Trial { with: Repair::GoldSentences, right }];
        let finding = Finding { claim: claim.into(), stage: Some(stage), why: "This is why.".into(), trials };
        desk.study("a").save_finding(&finding).unwrap();
    }
    for (width, height) in [(80, 24), (120, 40)] {
        let mut pty = desk.analyze("", "--where ''", (width, height));
        let steps = [
            ("", "Confusion"),
            ("2jjj", "4: Eminem"),
            ("3", "Your tags"),
            ("4", "Queues"),
            ("5", "Built in"),
            ("6", "put right"),
        ];
        let screens = steps.map(|(keys, shown)| {
            pty.press(keys, shown);
            pty.emulator.screen().rows(0, width).map(|row| row.trim_end().to_owned() + "\n").collect::<String>()
        });
        assert_snapshot!(format!("views_{width}x{height}"), screens.join(&format!("{}\n", "=".repeat(width.into()))));
    }
}

#[test]
fn a_cell_opens_as_a_list_and_a_filter_counts_as_it_is_typed() {
    let desk = Desk::with_run();
    let mut pty = desk.analyze("", "", (80, 24));
    pty.press(&format!("{DOWN}{DOWN}{DOWN}{RIGHT}"), "of the REFUTES claims were called NOT ENOUGH INFO");
    pty.press("\r", "gold:refutes predicted:nei");
    assert!(pty.text().contains("1 of 10") && pty.text().contains("Eminem never"));
    pty.press(ESC, "Confusion");
    pty.press("/wrong", "4 of 10");
    pty.press(" negatoin\r", "did you mean negation?");
    pty.press("\x7f\x7f\x7fion", "2 of 10");
    pty.press("\rSNo words\r", "Saved as slice:no-words");
    assert_eq!(ids(&desk.study("a"), "slice:no-words"), [3, 4]);
    pty.press("5j", "─ Saved");
    pty.press("X", "Deleted no-words, which was: wrong negation");
    assert!(desk.study("a").slices.is_empty());
}

#[test]
fn a_sample_is_tagged_resumed_and_reported() {
    let desk = Desk::with_run();
    let mut pty = desk.analyze("", "", (80, 24));
    pty.press("/wrong negation\rD\r", "Saved: 2 of the 2 claims");
    let order = ids(&desk.study("a"), "sample:s1");
    pty.press("xh", "Saved: hop added");
    pty.press("u", "is undone");
    pty.press("@nowhere\r", "neither in the claim");
    pty.press("\x151\r", "negation → ");
    pty.press("Nsee “not”\r", "Saved: note");
    pty.press("nw", "2 of 2 claims judged");
    drop(pty);

    let mut pty = desk.analyze("", "", (80, 24));
    assert!(
        pty.text().contains("sample:s1") && pty.text().contains(&format!("2/2 · id {}", order[1])),
        "{}",
        pty.text()
    );
    pty.press("4Aalias z Another name.\r", "z alias");
    pty.press("3zR", "suite.jsonl");
    pty.press("W", "Wrote report.html");
    let study = desk.study("a");
    assert_eq!(
        [ids(&study, "tag:negation note:see -tag:hop"), ids(&study, "tag:alias tag:commonsense")].concat(),
        order
    );
    assert!(desk.read("s/report/report.md").contains("Tags in the sample s1"));
    pty.send("q");
    assert!(pty.child.wait().unwrap().success());
}

#[test]
fn other_peoples_tags_are_hidden_until_asked_for() {
    let desk = Desk::with_run();
    tag(&mut desk.study("second"), 3, "hop");
    let mut pty = desk.analyze("", "--where id:3", (80, 24));
    pty.press("3x", "Saved");
    assert!(!pty.text().contains("second"));
    pty.press("V", "second      hop");
}

#[test]
fn another_systems_run_shows_its_verdict_and_evidence_and_none_of_our_stages() {
    let gold =
        "id,claim,evidence,label\n1,Ann sings.,Ann hums. Bo sings.,not_supported\n2,Bo sings.,Bo sings.,supported";
    let desk = Desk::with(&[("g", gold), ("p", "id,prediction,predicted_evidence\n1,supported,Bo sings.\n2,nei,")]);
    let mut pty = desk.analyze("", "", (80, 24));
    pty.wait_for("✗ not supported");
    pty.press("2\r", "That system's verdict");
    let screen = pty.text();
    assert!(
        ["gold ✗ NOT SUPPORTED", "predicted ✓ SUPPORTS", "Predicted evidence", "Ann hums."]
            .iter()
            .all(|part| screen.contains(part)),
        "{screen}"
    );
    assert!(!screen.contains("pooling"), "{screen}");
    pty.press("xNIt took Bo for Ann.\r", "Saved: note");
    assert!(!desk.read("s/codebook.toml").contains("pooling"));
    let report = desk.run(&["report", "p", "g", "--study", "s"]).done();
    assert!(
        ["Claims tagged negation", "a: It took Bo for Ann.", "was misread."].iter().all(|part| report.contains(part)),
        "{report}"
    );
}

#[cfg(feature = "torch")]
#[test]
fn the_evidences_words_come_from_a_corpus_that_is_added_while_the_workbench_is_open() {
    let desk = Desk::with(&[
        ("g", r#"{"id": 1, "claim": "Ola lives in Oslo.", "label": "SUPPORTS"}"#),
        ("p", r#"{"id": 1, "predicted_label": "REFUTES", "predicted_evidence": [["Ola_Berg", 0]]}"#),
        ("pages.jsonl", crate::corpus::PAGES),
    ]);
    let mut pty = desk.analyze("", "", (80, 24));
    pty.press("3", "once a corpus has them");
    desk.run(&["corpus", "add", "films", "pages.jsonl"]).done();
    pty.press("j", "a Norwegian director");
}
