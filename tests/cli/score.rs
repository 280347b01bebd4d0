use serde_json::{Value, json};

use crate::{Desk, json_lines};

const GOLD: &str = r#"{"id": 1, "label": "SUPPORTS", "evidence": [[[0, 0, "A", 0], [0, 0, "B", 1]], [[0, 0, "C", 2]]]}
{"id": 2, "label": "REFUTES", "evidence": [[[0, 0, "A", 0], [0, 0, "B", 1]]]}
{"id": 3, "label": "NOT ENOUGH INFO", "evidence": [[[0, null, null, null]]]}
{"id": 4, "label": "SUPPORTS", "evidence": [[[0, 0, "D", 0]]]}"#;

const PREDICTIONS: &str = r#"{"id": 1, "predicted_label": "SUPPORTS", "predicted_evidence": [["A", 0], ["X", 0], ["X", 1], ["C", 2]]}
{"id": 2, "predicted_label": "REFUTES", "predicted_evidence": [["A", 0]]}
{"id": 3, "predicted_label": "NOT ENOUGH INFO", "predicted_evidence": [["X", 0]]}
{"id": 4, "predicted_label": "REFUTES", "predicted_evidence": []}"#;

fn score(predictions: &str, gold: &str) -> Value {
    json_lines(&Desk::with(&[("p", predictions), ("g", gold)]).run(&["score", "p", "g", "--json"]).done()).remove(0)
}

#[test]
fn the_five_figures_match_a_count_on_paper() {
    // Precision is the mean of 2/4, 1/1 and, for no evidence, 1. Only the first claim has a whole group.
    let wanted = [
        ("fever_score", 0.5),
        ("label_accuracy", 0.75),
        ("precision", 5.0 / 6.0),
        ("recall", 1.0 / 3.0),
        ("f1", 10.0 / 21.0),
    ];
    let scores = score(PREDICTIONS, GOLD);
    for (name, value) in wanted {
        assert!((scores[name].as_f64().unwrap() - value).abs() < 1e-12, "{name} in {scores}");
    }
}

#[test]
fn rows_join_by_id_and_by_position_where_ids_are_alike() {
    let clean = score(PREDICTIONS, GOLD);
    let reversed = format!("\u{feff}{}", PREDICTIONS.lines().rev().collect::<Vec<_>>().join("\r\n\r\n"));
    assert_eq!(score(&reversed, GOLD), clean);
    let alike = |rows: &str| rows.lines().map(|row| format!("{{\"id\": 0{}\n", &row[8..])).collect::<String>();
    assert_eq!(score(&alike(PREDICTIONS), &alike(GOLD)), clean);
}

#[test]
fn a_fault_names_its_file_and_line() {
    let without_last = PREDICTIONS.rsplit_once('\n').unwrap().0;
    Desk::with(&[("p", without_last), ("g", GOLD)]).run(&["score", "p", "g"]).failed_with("g:4");
    Desk::with(&[("p", &format!("{without_last}\n{{oops")), ("g", GOLD)]).run(&["score", "p", "g"]).failed_with("p:4");
}

fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

#[track_caller]
fn assert_figures(scores: &Value, wanted: &[(&str, f64)]) {
    for (name, value) in wanted {
        assert!((scores[name].as_f64().unwrap() - value).abs() < 1e-12, "{name} in {scores}");
    }
}

#[test]
fn a_claim_that_failed_is_an_error_and_never_right() {
    let failed = PREDICTIONS.replace("\"id\": 3,", "\"id\": 3, \"error\": \"too long\",");
    // Of the supported, one of two is right. Of the others, one of two is, since the second failed.
    let wanted = [("errors", 1.0), ("label_accuracy", 0.5), ("fever_score", 0.25), ("balanced_accuracy", 0.5)];
    assert_figures(&score(&failed, GOLD), &wanted);
    let desk = Desk::with(&[("p", &failed), ("g", GOLD)]);
    let listed = json_lines(&desk.run(&["analyze", "p", "g", "--list", "--where", "wrong error"]).done());
    assert_eq!([&listed[0]["error"], &listed[0]["predicted_label"]], [&json!("too long"), &Value::Null]);
    assert!(desk.run(&["report", "p", "g"]).done().contains("errors, among the wrong labels"));
}

#[test]
fn evidence_figures_need_evidence_on_both_sides() {
    let without = |rows: &str| rows.replace("evidence\"", "other\"");
    for scores in [score(&without(PREDICTIONS), GOLD), score(PREDICTIONS, &without(GOLD))] {
        assert!(["fever_score", "precision", "recall", "f1"].iter().all(|name| scores[name].is_null()), "{scores}");
        // The labels' F1 are 2/3, 2/3 and 1.
        assert_figures(&scores, &[("label_accuracy", 0.75), ("balanced_accuracy", 0.75), ("macro_f1", 7.0 / 9.0)]);
    }
}

#[test]
fn against_not_supported_refutes_and_nei_are_one_label_on_both_sides() {
    let pairs = [
        ("supports", "supports"),
        ("supports", "nei"),
        ("NOT_SUPPORTED", "nei"),
        ("nei", "refutes"),
        ("refutes", "nei"),
    ];
    let both =
        lines(pairs.map(|(gold, predicted)| json!({"claim": "A.", "label": gold, "predicted_label": predicted})));
    let wanted = [("label_accuracy", 0.8), ("balanced_accuracy", 0.75), ("macro_f1", (2.0 / 3.0 + 6.0 / 7.0) / 2.0)];
    assert_figures(&score(&both, &both), &wanted);
    let report = Desk::with(&[("p", &both)]).run(&["report", "p", "p"]).done();
    assert!(report.contains("| NOT SUPPORTED") && !report.contains("REFUTES"), "{report}");
}

#[test]
fn hovers_score_counts_two_sentences_of_one_page_more_than_the_hops() {
    let facts = json!([["Q&amp;A", 1], ["Zoe\u{308}", 0]]);
    let found = [
        json!([["Zoë", 0], ["Q&A", 1]]),
        json!([["X", 0], ["Zoë", 3], ["Zoë", 0], ["Q&amp;A", 1]]),
        json!([["Zoë", 3], ["Zoë", 4], ["Zoë", 0], ["Q&A", 1]]),
        json!([["X", 0], ["Y", 0], ["Zoë", 0], ["Q&A", 1]]),
    ];
    let gold = (0..4).map(|id| json!({"uid": id, "label": "NOT_SUPPORTED", "num_hops": 2, "supporting_facts": facts}));
    let predicted = found
        .iter()
        .zip(0..)
        .map(|(found, id)| json!({"id": id, "predicted_label": "nei", "predicted_evidence": found}));
    let scores = score(&lines(predicted), &Value::from_iter(gold).to_string());
    assert_figures(&scores, &[("hover_score", 0.5), ("fact_em", 0.25), ("fact_f1", 0.75)]);
    assert!(scores["balanced_accuracy"].is_null());
}

#[test]
fn scifacts_figures_count_abstracts_and_whole_rationales() {
    let rationale = |sentences: &[u32], label: &str| json!({"sentences": sentences, "label": label});
    let gold = lines([
        json!({"id": 1, "evidence": {"10": [rationale(&[1, 2], "SUPPORT"), rationale(&[7], "SUPPORT")]}}),
        json!({"id": 2, "evidence": {"20": [rationale(&[0], "CONTRADICT")], "21": [rationale(&[4], "CONTRADICT")]}}),
        json!({"id": 3, "evidence": {}}),
    ]);
    let predicted = lines([
        // Half of one rationale, and the other past the first three sentences.
        json!({"id": 1, "evidence": {"10": rationale(&[1, 4, 5, 7], "SUPPORT"), "11": rationale(&[0], "NOT_ENOUGH_INFO")}}),
        json!({"id": 2, "evidence": {"20": rationale(&[0], "CONTRADICT"), "21": rationale(&[4], "SUPPORT")}}),
        json!({"id": 3, "evidence": {"30": rationale(&[2], "SUPPORT")}}),
    ]);
    let wanted = [
        ("abstract_label_only_precision", 2.0 / 4.0),
        ("abstract_label_only_recall", 2.0 / 3.0),
        ("abstract_rationalized_f1", 2.0 / 7.0),
        ("sentence_selection_precision", 3.0 / 7.0),
        ("sentence_selection_recall", 3.0 / 5.0),
        ("sentence_label_f1", 4.0 / 12.0),
    ];
    assert_figures(&score(&predicted, &gold), &wanted);
}
