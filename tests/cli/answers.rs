//! An answer checked against its sources.

use serde_json::{Value, json};

use crate::{Desk, json_lines};

const SOURCE: &str = "# Selby Pier\n\nSelby Pier was built by Edith Crane and opened in 1911. It has two cafés. \
    Dogs are not allowed on it. The fee is 2 pounds for adults and 1 pound for children.";
const ANSWER: &str = "# Selby Pier\r\n\r\nCertainly! Here is a summary:\r\n\r\n- **Opened:** 1936\r\n- It has two cafés [1].\r\n\
    - Not open to:\r\n  - Dogs\r\n\r\n| Visitor | Fee |\r\n|-|-|\r\n| Adult | 2 pounds |\r\n\r\n## Hosted a <b>regatta</b> in 1950\r\n\r\n\
    I don't have any information about its length. Would you like more?";

fn check(desk: &Desk, arguments: &[&str]) -> crate::Ran {
    desk.run(&[&["check", "--threads", "1"], arguments].concat())
}

#[test]
fn each_part_of_an_answer_is_checked_or_skipped_and_only_its_errors_are_flagged() {
    let desk = Desk::with(&[("answer.md", ANSWER), ("pier.md", SOURCE)]);
    let options = ["--json", "--traces", "--html", "page.html", "--fail-on", "unsupported"];
    let ran = check(&desk, &[&["--file", "answer.md", "--source", "pier.md"], &options[..]].concat());
    assert!(ran.status == 3 && ran.err.contains("2 of 5 claims unsupported"), "{}", ran.err);
    let lines = json_lines(&ran.out);
    let summary = |line: &Value| {
        let [start, end] = ["start", "end"].map(|key| line[key].as_u64().unwrap() as usize);
        let words: String = ANSWER.chars().take(end).skip(start).collect();
        assert_ne!(line.get("skipped").is_some(), line.get("predicted_label").is_some(), "{line}");
        json!([words, line.get("skipped").unwrap_or(&json!(line["predicted_label"] == "SUPPORTS"))])
    };
    let expected = json!([
        ["Selby Pier", "a heading"],
        ["Certainly!", "a greeting"],
        ["Here is a summary:", "about the answer itself"],
        ["Opened:** 1936", false],
        ["It has two cafés [1].", true],
        ["Not open to:", "a lead-in, read with its items"],
        ["Dogs", true],
        ["| Visitor | Fee |", "a table's header"],
        ["| Adult | 2 pounds |", true],
        ["Hosted a <b>regatta</b> in 1950", false],
        ["I don't have any information about its length.", "a refusal"],
        ["Would you like more?", "a question"],
    ]);
    assert_eq!(json!(lines.iter().map(summary).collect::<Vec<_>>()), expected);
    assert_eq!(lines[4]["claim"], "Selby Pier has two cafés.");
    assert_eq!(lines[3]["trace"]["retrieval"]["sentences"][0]["location"], "pier.md, line 3");
    let page = desk.read("page.html");
    assert!(page.contains("Opened: <mark>1936</mark>") && page.contains("<mark>1911</mark>"), "{page}");

    desk.write("lines.jsonl", ran.out);
    assert!(desk.run(&["export", "lines.jsonl", "--format", "text"]).done().contains("1936"));
}

#[test]
fn a_claim_is_checked_against_a_record_and_the_part_of_a_long_source_that_bears_on_it() {
    let filler: String = (1..3000).map(|number| format!("Crate {number} held wool.\n\n")).collect();
    let record = json!({"name": "Café Aune", "city": "Hull"}).to_string();
    let desk = Desk::with(&[("ledger.txt", &(filler + "Bo Lind was never a captain.")), ("cafe.json", &record)]);
    let status = |claim| check(&desk, &[claim, "--fail-on", "refuted", "--source", "ledger.txt", "cafe.json"]).status;
    assert_eq!(["Café Aune is in Hull.", "Bo Lind was a captain."].map(status), [0, 3]);
}

#[test]
fn a_pronoun_is_replaced_only_where_it_is_clear() {
    let text = "Customers visit the pier. They've paid for years.\n\nAnn Crane met Sue Lind. She was a pilot.";
    let desk = Desk::with(&[("a.txt", text)]);
    let claims = |evidence| -> Vec<_> {
        let lines = json_lines(&check(&desk, &["--file", "a.txt", "--json", "--evidence", evidence]).done());
        [1, 3].map(|line| lines[line]["claim"].as_str().unwrap().to_owned()).into()
    };
    assert_eq!(
        claims("Ann Crane met Sue Lind."),
        ["Customers have paid for years.", "Ann Crane met Sue Lind. She was a pilot."]
    );
    // The fault of the sentence before is not this one's.
    assert_eq!(claims("Ann Crane never met Sue Lind.")[1], "She was a pilot.");
}

#[test]
fn what_cannot_be_read_gets_no_verdict_and_no_input_is_overwritten() {
    let desk = Desk::with(&[("a.out", "Ann sings.\0\0\x01"), ("a.md", "Ann sings."), ("cut.json", "{\"a\":\n")]);
    check(&desk, &["--file", "a.out"]).failed_with("binary");
    check(&desk, &["--file", "a.md", "--source", "cut.json"]).failed_with("cut.json: it is not valid JSON");
    check(&desk, &["--file", "a.md", "--source", "gone.pdf"]).failed_with("cannot open gone.pdf");
    check(&desk, &["--file", "a.md", "--html", "./a.md"]).failed_with("another name");
}

#[test]
fn a_source_supports_nothing_that_it_only_reports_or_seems_to_say() {
    let asides: String = (1901..1921).map(|year| format!("which the papers printed again in {year}, ")).collect();
    let desk = Desk::with(&[
        ("myths.md", "These claims are untrue:\n\n1. Velmex heals burns.\n2. Velmex is cheap."),
        ("tank.html", "<p>The Aune tank holds 10<sup>4</sup> gallons."),
        ("rumour.txt", &format!("It is a false rumour, {asides}that Bo Lind was born in Hull.")),
        ("draw.txt", &format!("Cy Dahl drew {} and he was born in Leeds.", "7,1,4,".repeat(120))),
        (
            "a.txt",
            "Velmex heals burns. The Aune tank holds 104 gallons. Bo Lind was born in Hull. Cy Dahl was born in York.",
        ),
    ]);
    let arguments = ["--file", "a.txt", "--json", "--source", "myths.md", "tank.html", "rumour.txt", "draw.txt"];
    let lines = json_lines(&check(&desk, &arguments).done());
    let labels: Vec<_> = lines.iter().map(|line| line["predicted_label"].as_str().unwrap()).collect();
    assert!(!labels.contains(&"SUPPORTS") && labels[2..] == ["REFUTES"; 2], "{labels:?}");
}
