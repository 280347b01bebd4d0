use std::io::Write;

use flate2::write::GzEncoder;
use hopscope::{
    analysis::dataset::{Dataset, Mapping, read_labelled},
    trace::{Label, Place},
};

use super::{GOLD, PREDICTIONS};
use crate::{Desk, json_lines};

const FIRST: &str = "Zoë sang \"Yes, No\".";
const SECOND: &str = "Ann sings; Bo hums.";

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_form_of_claim_file_reads_alike() {
    let csv = "id,claim,label\n7,\"Zoë sang \"\"Yes, No\"\".\",SUPPORTS\nb,Ann sings; Bo hums.,NOT ENOUGH INFO\n";
    let tsv = "Label\tClaim ID\tClaim\nSupported\t7\tZoë sang \"Yes, No\".\nNEI\tb\tAnn sings; Bo hums.";
    let excel = "\u{feff}Claims;;\r\n;;\r\n ID ;CLAIM;Gold label;\r\n7;\"Zoë sang \"\"Yes, No\"\".\"; supports ;\r\n\
        ;;;\r\nb;\"Ann sings; Bo hums.\";not_enough_info;\r\n";
    let first = r#"{"id": 7, "claim": "Zoë sang \"Yes, No\".", "label": "supports"}"#;
    let second = r#"{"uid": "b", "claim": "Ann sings; Bo hums.", "label": "nei"}"#;
    let files = [
        ("a.csv", csv.into()),
        ("a.csv.gz", gzipped(csv)),
        ("a.tsv", tsv.into()),
        ("unicode.txt", format!("\u{feff}{tsv}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("excel.CSV", excel.into()),
        ("a.jsonl.gz", gzipped(&format!("{first}\n\n{second}"))),
        ("a.json", format!("[\n  {first},\n  {second}\n]").into()),
    ];
    let desk = Desk::with(&[]);
    for (name, bytes) in files {
        desk.write(name, bytes);
        let read = read_labelled(&desk.path(name)).unwrap().into_iter();
        let read: Vec<_> =
            read.map(|(claim, gold)| (serde_json::json!(claim.id), claim.query.claim, gold.label)).collect();
        let wanted =
            [(7.into(), FIRST.into(), Some(Label::Supports)), ("b".into(), SECOND.into(), Some(Label::NotEnoughInfo))];
        assert_eq!(read, wanted, "{name}");
    }
}

#[test]
fn claims_one_to_a_line_are_known_by_their_line_and_have_no_label() {
    let desk = Desk::with(&[
        ("plain.txt", &format!("\n{FIRST}\r\n\r\n {SECOND}")),
        ("one.csv", &format!("Claim\n{FIRST}\n\n{SECOND}")),
    ]);
    for name in ["plain.txt", "one.csv"] {
        let read = read_labelled(&desk.path(name)).unwrap();
        let read: Vec<_> =
            read.iter().map(|(claim, gold)| (claim.id.to_string(), &*claim.query.claim, gold.label)).collect();
        assert_eq!(read, [("2".into(), FIRST, None), ("4".into(), SECOND, None)]);
    }
    desk.write("p", PREDICTIONS);
    desk.run(&["score", "p", "plain.txt"]).failed_with("has a label, so there is no score");
}

#[test]
fn a_broken_row_names_its_line_and_spoils_no_other() {
    let desk = Desk::with(&[]);
    desk.write("a.csv", b"id,claim\n1,\"two\nlines\"\n\n2,a, b\n3,caf\xe9\n4,fine\n5\n\"6,open\n7,lost\n");
    let read =
        Dataset::open(&desk.path("a.csv"), &Mapping::default()).unwrap().entries.into_iter().map(|entry| entry?.claim);
    let read: Vec<_> =
        read.map(|claim| claim.map_or_else(|fault| fault.to_string(), |claim| claim.query.claim)).collect();
    let wanted = [
        "two\nlines",
        ":5: the row has more cells",
        ":6: the line is not UTF-8",
        "fine",
        ":8: the row has no claim",
        ":9: a quote opens",
        "lost",
    ];
    assert!(read.len() == wanted.len() && read.iter().zip(wanted).all(|(cell, part)| cell.contains(part)), "{read:?}");
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let cases = [
        ("a.csv", "1,Ann sings.", "no column named \"claim\""),
        ("b.csv", "claim,label,verdict\nAnn sings.,NEI,SUPPORTS", "both label and verdict hold a label"),
        ("c.csv", "claim,label\nAnn sings.,maybe", "c.csv:2: \"maybe\" is not a label"),
        ("d.json", "[{\"claim\": \"A\"},\n{\"claim\": 3}]", "d.json:2 (item 2)"),
        ("e.json", "[{\"claim\": \"A\"},\n{", "line 2"),
        ("f.xlsx", "PK", "cannot read"),
        ("g.parquet", "PAR1", "as Parquet"),
        ("h.png", "\u{89}PNG\r\n\x1a\nAnn sings.\n\0\0", "binary data"),
        ("i.txt", &format!("{}\x01\x02", "Ann sings.\n".repeat(30)), "binary data"),
        ("j.txt", "1\tAnn sings.\n2\tBo hums.", "is a table"),
    ];
    for (name, text, cause) in cases {
        let fault = read_labelled(&Desk::with(&[(name, text)]).path(name)).unwrap_err().to_string();
        assert!(fault.contains(cause), "{fault}");
    }
}

#[test]
fn hover_has_two_labels_and_one_group_of_facts() {
    let gold = r#"[{"uid": "a", "claim": "A.", "supporting_facts": [["X", 0], ["Y", 2]], "label": "SUPPORTED", "num_hops": 2},
        {"uid": "b", "claim": "B.", "supporting_facts": [["X", 1]], "label": "NOT_SUPPORTED"}]"#;
    let desk = Desk::with(&[("g.json", gold), ("p.csv", "id,prediction\nb,NEI\na,refutes")]);
    let facts = vec![Place("X".into(), 0), Place("Y".into(), 2)];
    assert_eq!(read_labelled(&desk.path("g.json")).unwrap()[0].1.evidence, [facts]);
    let right = json_lines(&desk.run(&["analyze", "p.csv", "g.json", "--list", "--where", "right"]).done());
    assert!(right.len() == 1 && right[0]["id"] == "b");
}

#[test]
fn missing_repeated_and_unknown_ids_are_reported_by_line() {
    let predictions = PREDICTIONS.replace("\"id\": 2,", "\"id\": \"1\",").replace("\"id\": 9,", "\"id\": 99,");
    let desk = Desk::with(&[("p", &predictions), ("g", &GOLD.replace("\"label\": \"NOT ENOUGH INFO\", ", ""))]);
    let ran = desk.run(&["analyze", "p", "g", "--list"]);
    let problems = [
        "p:2: the id 1 is already used at p:1",
        "g:2: the claim 2 has no prediction",
        "g:9: the claim 9 has no prediction",
        "p:9: no gold claim has the id 99",
        "g:6: there is no label",
    ];
    assert!(problems.iter().all(|problem| ran.err.contains(problem)), "{}", ran.err);
    assert_eq!(json_lines(&ran.done()).len(), 6);
    desk.run(&["score", "p", "g"]).failed_with("exactly one prediction");
}
