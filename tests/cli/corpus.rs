use std::{fs::File, io::Write};

use serde_json::json;
use zip::{ZipWriter, write::FileOptions};

use crate::{Desk, json_lines};

/// With the quirks of FEVER's dump: an empty record, escaped brackets, link columns, empty rows and a decomposed id.
pub const PAGES: &str = r#"{"id": "", "text": "", "lines": ""}
{"id": "Cafe\u0301_Noir_-LRB-film-RRB-", "text": "", "lines": "0\tCafé Noir is a film -LRB- 1961 -RRB- by Ola Berg .\tOla Berg\tOla Berg\n1\t\n7\tIt was shot in Bergen ."}
{"id": "Ola_Berg", "text": "", "lines": "0\tOla Berg is a Norwegian director .\n1\tHe lives in Oslo .\n2\t"}"#;

#[test]
fn an_imported_zip_gives_evidence_under_its_own_ids_and_line_numbers() {
    let desk = Desk::with(&[]);
    let mut zip = ZipWriter::new(File::create(desk.0.path().join("pages.zip")).unwrap());
    for (name, text) in [("wiki-pages/wiki-001.jsonl", PAGES), ("__MACOSX/wiki-pages/._wiki-001.jsonl", "\0\x05")] {
        zip.start_file(name, FileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    desk.run(&["corpus", "add", "films", "pages.zip"]).done();

    let checked =
        desk.run(&["check", "cafe noir was shot in Bergen", "--corpus", "films", "--verifier", "glaf", "--json"]);
    let prediction = &json_lines(&checked.done())[0];
    assert_eq!(prediction["predicted_evidence"][0], json!(["Cafe\u{301}_Noir_-LRB-film-RRB-", 7]));
    assert!(prediction["trace"].to_string().contains("Café Noir is a film (1961) by Ola Berg."));
}

#[test]
fn corpora_are_added_to_listed_and_removed() {
    let desk = Desk::with(&[("pages.jsonl", &format!("{PAGES}\n{{broken")), ("empty.jsonl", "")]);
    let first = desk.run(&["corpus", "add", "films", "pages.jsonl"]);
    assert!(first.err.contains("pages.jsonl:4"), "{}", first.err);
    assert!(desk.run(&["corpus", "add", "films", "pages.jsonl"]).done().contains("now has 2"));
    desk.run(&["corpus", "add", "films", "empty.jsonl"]).failed_with("found no pages");
    assert!(
        desk.run(&["corpus", "list"])
            .done()
            .lines()
            .any(|line| line.starts_with("films") && line.ends_with(" 2 pages"))
    );

    desk.run(&["corpus", "remove", ".."]).failed_with("not a corpus name");
    desk.run(&["corpus", "remove", "films"]).done();
    desk.run(&["check", "Ann sings.", "--corpus", "films"]).failed_with("hopscope corpus add films");
}
