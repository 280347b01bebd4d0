//! Data sets in the shapes in which they are published.

use std::path::Path;

use clap::Parser;
use hopscope::{
    analysis::dataset::{Dataset, Mapping},
    trace::{Evidence, titled},
};
use serde_json::{Value, json};

use crate::Desk;

#[derive(Parser)]
struct Options {
    #[command(flatten)]
    mapping: Mapping,
}

/// Each claim as "ID; CLAIM; LABEL; SENTENCE | SENTENCE; GOLD PLACES", or as its fault.
fn read_file(path: &Path, options: &str) -> Vec<String> {
    let mapping = Options::parse_from(["hopscope"].into_iter().chain(options.split_whitespace())).mapping;
    let show = |claims: Vec<_>| claims.into_iter().map(shown).collect();
    Dataset::open(path, &mapping).and_then(Dataset::labelled).map_or_else(|fault| vec![format!("{fault:#}")], show)
}

fn shown((claim, gold): (hopscope::analysis::claims::Claim, hopscope::analysis::claims::Gold)) -> String {
    let sentences = match claim.query.evidence {
        Evidence::Given(passages) => passages.iter().map(|passage| titled(&passage.title, &passage.text)).collect(),
        _ => vec!["searched".to_owned()],
    };
    let label = gold.label.map_or("none", |label| if gold.two_way { "NOT SUPPORTED" } else { label.name() });
    format!("{}; {}; {label}; {}; {}", claim.id, claim.query.claim, sentences.join(" | "), json!(gold.evidence))
}

fn read(name: &str, text: &str, options: &str) -> Vec<String> {
    read_file(&Desk::with(&[(name, text)]).path(name), options)
}

fn read_record(record: Value, options: &str) -> String {
    read("a.jsonl", &record.to_string(), options).join("\n")
}

#[test]
fn usual_names_shapes_and_spellings_need_no_option() {
    let cases = [
        (
            json!({"uid": "a", "premise": "Ann sings. She hums.", "hypothesis": "C.", "label": "neutral", "reason": "It is not said anywhere."}),
            "a; C.; NOT ENOUGH INFO; Ann sings. | Ann sings. She hums.; []",
        ),
        (
            json!({"claim": "C.", "label": "refutes", "evidence": "Ann Lee\tAnn is from [[St_Ives,_Cornwall|St Ives]].\nBo\tBo [[hums]]."}),
            "1; C.; REFUTES; Ann Lee: Ann is from St Ives. | Bo: Bo hums.; []",
        ),
        (
            json!({"text": "C.", "wikipedia_page": "Ann", "retrieved_evidence": [{"text": "Not this."}], "gold_evidence": [{"section_header": "Life", "text": "Ann sings."}]}),
            "1; C.; none; Ann: Ann sings.; []",
        ),
        (
            json!({"claim": "C.", "label": "partially_supported", "evidence": ["Menu", "Ann sings. A lot."], "supporting_sentences": [[1], []], "meta": {"id": "w1"}}),
            r#"w1; C.; NOT SUPPORTED; Menu | Ann sings. A lot.; [[["",1]]]"#,
        ),
        (
            json!({"claim": "C.", "sentences": [{"title": "A", "text": "a."}, {"title": "B", "text": "b."}, {"title": "B", "text": "c."}], "needed": [["B", 1], ["A", 0]]}),
            r#"1; C.; none; A: a. | B: b. | B: c.; [[["B",2],["A",0]]]"#,
        ),
        (
            json!({"claim": "C.", "label": "Conflicting Evidence/Cherrypicking", "justification": "So the claim is false, as we have shown.",
                "questions": [{"question": "Does Ann sing", "answers": [{"answer": "No", "boolean_explanation": "She is mute.", "source_url": "u"}]}]}),
            "1; C.; NOT ENOUGH INFO; Does Ann sing? No. She is mute.; []",
        ),
        (
            json!({"source_id": 5, "source": {"question": "Who?", "passages": "Ann sings.\n\nBo hums."},
                "responses": [{"response": "A.", "labels": []}, {"response": "B.", "labels": [{"start": 0, "end": 1}]}]}),
            "5-1; A.; SUPPORTS; Ann sings. | Bo hums.; []\n5-2; B.; NOT SUPPORTED; Ann sings. | Bo hums.; []",
        ),
        (
            json!({"claim_id": "3", "claim": "C.", "claim_label": "DISPUTED", "evidences": [{"evidence_label": "REFUTES", "article": "Ice", "evidence": "It melts."}]}),
            "3; C.; NOT ENOUGH INFO; Ice: It melts.; []",
        ),
        (
            json!({"claim": "C.", "hallucinated": 1, "context": {"title": ["Ann", "Bo"], "sentences": [["Ann sings all day long in the old mill."], ["Bo hums."]]}}),
            "1; C.; NOT SUPPORTED; Ann: Ann sings all day long in the old mill. | Bo: Bo hums.; []",
        ),
        (json!({"claim": "C.", "evidence": [["Ann_Lee", "0", "She sings."]]}), "1; C.; none; Ann Lee: She sings.; []"),
        (
            json!({"statement": "C.", "label": false, "source": "Facebook", "context": "a speech"}),
            "1; C.; NOT SUPPORTED; searched; []",
        ),
        (
            json!({"claim": "C.", "evidence": {"12": [{"sentences": [4], "label": "CONTRADICT"}]}}),
            r#"1; C.; REFUTES; searched; [[["12",4]]]"#,
        ),
        (json!({"claim": "C.", "evidence": {}, "cited_doc_ids": [3]}), "1; C.; NOT ENOUGH INFO; searched; []"),
        (
            json!({"claim": "C.", "evidence": [{"content": ["Ann Lee_sentence_2"]}]}),
            r#"1; C.; none; searched; [[["Ann Lee",2]]]"#,
        ),
        (
            json!({"claim": "C.", "supporting_facts": [{"key": "Q&amp;A", "value": 1}]}),
            r#"1; C.; none; searched; [[["Q&A",1]]]"#,
        ),
    ];
    for (record, wanted) in cases {
        assert_eq!(read_record(record, ""), wanted);
    }
}

#[test]
fn every_form_of_file_gives_the_same_claims() {
    let wanted = ["7; Ann sings.; SUPPORTS; Ann sings. | Bo is tall.; []", "8; Bo is mute.; REFUTES; Bo hums.; []"];
    for name in ["claims.parquet", "claims.xlsx"] {
        assert_eq!(
            read_file(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/datasets").join(name), ""),
            wanted
        );
    }
    let pandas = ",id,claim,contexts,label\n0,7.0,Ann sings.,\"['Ann sings.', 'Bo is tall.']\",SUPPORT\n1,8.0,Bo is mute.,['Bo hums.'],REFUTE";
    assert_eq!(read("a.csv", pandas, ""), wanted);
    let wrapped = json!({"version": 1, "data": [
        {"id": 7, "summary": "Ann sings.", "document": "Ann sings. Bo is tall.", "label": "consistent"},
        {"id": 8, "summary": "Bo is mute.", "document": "Bo hums.", "label": "contradiction"},
    ]});
    assert_eq!(read("a.json", &format!("{wrapped:#}"), ""), wanted);
}

#[test]
fn evidence_is_read_on_any_line_and_an_empty_cell_is_none() {
    let late = format!("{}{}", "{\"claim\": \"C.\"}\n".repeat(600), json!({"claim": "D.", "evidence": "Ann sings."}));
    assert_eq!(read("a.jsonl", &late, "")[600], "601; D.; none; Ann sings.; []");
    assert_eq!(
        read("a.csv", "claim,evidence\nC.,\nD.,Ann sings.", ""),
        ["2; C.; none; ; []", "3; D.; none; Ann sings.; []"]
    );
}

#[test]
fn evidence_in_no_known_shape_is_that_lines_error() {
    assert!(
        read_record(json!({"claim": "C.", "sentences": [{"title": "A"}]}), "").contains(":1: sentences: give a text")
    );
    assert!(
        read_record(json!({"claim": "C.", "evidence": [[[0, "A", "x"]]]}), "").contains(":1: evidence: give groups")
    );
    assert!(read_record(json!({"claim": "C.", "evidence": [["A", "3"]]}), "").ends_with(r#"[[["A",3]]]"#));
}

#[test]
fn options_name_any_field_and_label_and_no_number_is_guessed() {
    let record = json!({"in": {"says": "C."}, "backing": "Ann sings.", "y": 0.0});
    let fields = "--field claim=in.says --field sentences=backing --field label=y";
    assert!(read_record(record.clone(), fields).contains("give --label '0.0=supports'"));
    assert_eq!(
        read_record(record.clone(), &format!("{fields} --label 0=not_supported")),
        "1; C.; NOT SUPPORTED; Ann sings.; []"
    );
    assert!(
        read_record(record.clone(), "--field claim=say")
            .contains("no field \"say\" for --field claim, only in, backing, y")
    );
    assert!(read_record(record, "").contains("give --field claim=NAME"));
    assert_eq!(
        read("a.csv", "Title\nWhat;Evidence\nC.;It is so.", "--field claim=what --field sentences="),
        ["3; C.; none; searched; []"]
    );

    let desk = Desk::with(&[("g.csv", "key,claim,y\na,C.,1\nb,D.,0"), ("p.csv", "key,guess\nb,0\na,0")]);
    let options =
        "--json --field id=key --field label=y --field predicted_label=guess --label 1=supports --label 0=nei";
    let ran = desk.run(&["score", "p.csv", "g.csv"].into_iter().chain(options.split(' ')).collect::<Vec<_>>());
    assert!(
        ran.err.contains("g.csv: fields id=key, claim=claim, label=y; labels 1=SUPPORTS, 0=NOT ENOUGH INFO."),
        "{}",
        ran.err
    );
    assert!(ran.done().contains("\"label_accuracy\":0.5"));
}

#[cfg(feature = "torch")]
#[test]
fn a_file_is_checked_on_its_own_evidence_or_refused() {
    let claim = "Microsoft was founded by Steve Jobs.";
    let desk = Desk::with(&[
        ("own.csv", &format!("claim,evidence\n{claim},{claim}")),
        ("odd.csv", &format!("claim,backing\n{claim},{claim}")),
        ("far.jsonl", &json!({"claim": claim, "evidence": {}, "cited_doc_ids": [41]}).to_string()),
    ]);
    let ran = desk.run(&["run", "own.csv", "--threads", "1"]);
    assert!(ran.err.contains("sentences=evidence"), "{}", ran.err);
    assert_eq!(crate::json_lines(&ran.done())[0]["predicted_evidence"], json!([["", 0]]));
    desk.run(&["run", "odd.csv"]).failed_with("--field 'sentences=backing'");
    desk.run(&["--claims", "far.jsonl"]).failed_with("evidence lies in a corpus");
    desk.run(&["run", "far.jsonl"]).failed_with("evidence lies in a corpus");
}

#[cfg(feature = "torch")]
#[test]
fn a_whole_response_is_as_good_as_its_least_supported_sentence() {
    let source = json!({"name": "Harlow Mill", "city": "Cardiff", "opened": 1804});
    let response = format!("Sure!\n\n{}Harlow Mill opened in 1921.", "Harlow Mill is in Cardiff. ".repeat(80));
    let record = json!({"id": 1, "source": source, "response": response, "labels": [{"start": 0, "end": 1}]});
    let desk = Desk::with(&[("g.jsonl", &record.to_string())]);
    desk.run(&["run", "g.jsonl", "-o", "p", "--threads", "1"]).done();
    assert_eq!(crate::json_lines(&desk.read("p"))[0]["deciding_claim"], "Harlow Mill opened in 1921.");
    desk.run(&["suite", "add", "s.jsonl", "p", "g.jsonl", "--where", "right"]).done();
    desk.run(&["suite", "run", "s.jsonl", "--threads", "1"]).done();
}
