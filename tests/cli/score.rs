use serde_json::Value;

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
