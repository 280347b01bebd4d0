//! The user's own files as a corpus, and a draft checked against them.

use std::{fs, io::Write, process::Stdio};

use bzip2::write::BzEncoder;
use hopscope::{
    corpus::{Corpus, Library, terms},
    home::Home,
};
use serde_json::json;

use crate::{Desk, json_lines, server::Server};

fn write(desk: &Desk, name: &str, bytes: impl AsRef<[u8]>) {
    let path = desk.0.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn open(desk: &Desk) -> Corpus {
    Library::new(&Home(desk.0.path().join("home"))).open("own").unwrap()
}

/// Each sentence that has the word, as "TITLE | TEXT | LOCATION".
fn find(desk: &Desk, word: &str) -> Vec<String> {
    let folder = format!("{}/", desk.0.path().canonicalize().unwrap().display());
    let mut found = Vec::new();
    for page in open(desk).search(&terms(word), None, 10).unwrap().into_iter().map(|hit| hit.page) {
        let lines = page.lines.iter().filter(|line| line.text.contains(word));
        found.extend(lines.map(|line| {
            format!("{} | {} | {}", page.title, line.text, page.location(line).unwrap().replace(&folder, ""))
        }));
    }
    found.sort();
    found
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = BzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_folder_gives_hits_with_their_file_and_place_and_says_what_it_skipped() {
    let desk = Desk::with(&[]);
    write(&desk, "docs/mill.md", "# Harlow Mill\n\n## Wheel\nIt is oak.\nThe wheel is green.");
    write(&desk, "docs/old_barn.TXT", "The door is green.");
    write(&desk, "docs/web/pond.html", "<title>Pond</title><p>It is deep.<p>The water is green.");
    write(&desk, "docs/ferry.pdf", include_bytes!("../fixtures/ferry.pdf"));
    write(
        &desk,
        "docs/rows.csv",
        "\u{feff}Exported today\r\nTitle;Text\r\nGate;\"It is old; it is green.\"\r\n;\r\nGate;It was green once.\r\n",
    );
    write(&desk, "docs/rows.jsonl.bz2", bzip2(br#"{"id": 1, "title": "Gate", "text": "Its post is green."}"#));
    write(&desk, "docs/.git/note.txt", "This is green too.");
    let broken = [
        ("photo.png", &b"\x89PNG"[..], ".png"),
        ("latin.txt", b"caf\xe9", "not UTF-8"),
        ("cut.pdf", b"%PDF-1.4", "PDF"),
        ("cut.zip", b"PK", "zip"),
    ];
    broken.iter().for_each(|(name, bytes, _)| write(&desk, &format!("docs/{name}"), bytes));

    let ran = desk.run(&["corpus", "add", "own", "docs"]);
    for (name, _, cause) in broken {
        assert!(ran.err.lines().any(|line| line.contains(name) && line.contains(cause)), "{name}: {}", ran.err);
    }
    ran.done();
    let expected = [
        "Gate | It is old; it is green. | docs/rows.csv, line 3",
        "Gate | It was green once. | docs/rows.csv, line 5",
        "Gate | Its post is green. | docs/rows.jsonl.bz2, line 1",
        "Harlow Mill (Wheel) | The wheel is green. | docs/mill.md, line 5",
        "Pond | The water is green. | docs/web/pond.html, paragraph 2",
        "The Tarn Ferry | Its first hull was green. | docs/ferry.pdf, page 2",
        "old barn | The door is green. | docs/old_barn.TXT, line 1",
    ];
    assert_eq!(find(&desk, "green"), expected);
}

#[test]
fn adding_again_updates_only_what_changed() {
    let desk = Desk::with(&[("other.txt", "The sky is red.")]);
    ["kept", "changed", "gone"]
        .iter()
        .for_each(|name| write(&desk, &format!("docs/{name}.txt"), "It is red. ".repeat(41)));
    desk.run(&["corpus", "add", "own", "docs", "other.txt"]).done();
    assert_eq!(open(&desk).page_count(), 7);

    write(&desk, "docs/changed.txt", "It is blue.");
    fs::remove_file(desk.0.path().join("docs/gone.txt")).unwrap();
    assert_eq!(desk.run(&["corpus", "add", "own", "./docs/"]).done(), "Added 1 pages to own, which now has 4.\n");
    assert!(find(&desk, "red").iter().all(|hit| hit.starts_with("kept") || hit.starts_with("other")));
    assert_eq!(find(&desk, "blue").len(), 1);
    assert!(desk.run(&["corpus", "add", "own", "docs"]).done().starts_with("Added 0 pages"));
}

#[test]
fn wikipedia_comes_from_wikiextractor_and_hotpotqa() {
    let desk = Desk::with(&[]);
    write(
        &desk,
        "text/AA/wiki_00",
        "<doc id=\"1\" url=\"u\" title=\"Q&amp;A\">\nQ&amp;A\n\nIt is a show. It is long.\n</doc>\n",
    );
    let abstract_ = json!({"id": "2", "title": "Ann Lee", "text": ["Ann sings.", "", " She is from St Ives."],
        "text_with_links": ["Ann sings.", "", " She is from <a href=\"St%20Ives%2C%20Cornwall\">St Ives</a>."]});
    let article = json!({"id": 3, "title": "Bob", "text": [["Bob"], ["Bob acts.", " He is tall."], ["He is old."]]});
    let (mut tar, member) = (tar::Builder::new(Vec::new()), bzip2(format!("{abstract_}\n{article}\n").as_bytes()));
    let mut header = tar::Header::new_gnu();
    header.set_size(member.len() as u64);
    tar.append_data(&mut header, "enwiki/AA/wiki_00.bz2", &member[..]).unwrap();
    write(&desk, "enwiki.tar.bz2", bzip2(&tar.into_inner().unwrap()));
    desk.run(&["corpus", "add", "own", "text", "enwiki.tar.bz2"]).done();

    let lines = |id: &str| -> Vec<_> {
        let lines = open(&desk).page(id).unwrap().unwrap().lines.into_iter();
        lines.map(|line| format!("{} {} {}", line.number, line.text, line.links.concat())).collect()
    };
    assert_eq!(lines("Q&A"), ["0 It is a show. ", "1 It is long. "]);
    assert_eq!(lines("Ann Lee"), ["0 Ann sings. ", "2 She is from St Ives. St Ives, Cornwall"]);
    assert_eq!(lines("Bob"), ["0 Bob acts. ", "1 He is tall. ", "2 He is old. "]);
}

#[test]
fn a_failed_or_killed_import_leaves_the_old_index_whole() {
    let desk = Desk::with(&[("a.txt", "It is red.")]);
    desk.run(&["corpus", "add", "own", "a.txt"]).done();
    write(&desk, "a.txt", "It is blue.");
    let many: String =
        (0..100_000).map(|number| format!("{}\n", json!({"title": number, "text": "It is blue."}))).collect();
    let packed = bzip2(many.as_bytes());
    write(&desk, "cut.jsonl.bz2", &packed[..packed.len() - 100]);
    desk.run(&["corpus", "add", "own", "a.txt", "cut.jsonl.bz2"]).failed_with("cut.jsonl.bz2");

    // It cannot finish while its input is open, and has read most of that when the write returns.
    let mut import =
        desk.command(&["corpus", "add", "own", "a.txt", "/dev/stdin"]).stdin(Stdio::piped()).spawn().unwrap();
    import.stdin.as_ref().unwrap().write_all(many.as_bytes()).unwrap();
    import.kill().and_then(|()| import.wait()).unwrap();
    assert_eq!((find(&desk, "red").len(), open(&desk).page_count()), (1, 1));
    desk.run(&["corpus", "add", "own", "a.txt"]).done();
    assert_eq!((find(&desk, "blue").len(), open(&desk).page_count()), (1, 1));
}

#[test]
fn an_address_is_fetched_and_an_error_page_is_never_indexed() {
    let server = Server::start(|_, head| match head.split(' ').nth(1) {
        Some("/mill?key=secret") => ("200 OK", "<!DOCTYPE html><h1>Mill</h1><p>It is green.".to_owned()),
        Some("/missing.txt") => ("404 Not Found", "It is green.".to_owned()),
        _ => ("200 OK", "<html><p>Sign in: it is green.".to_owned()),
    });
    let desk = Desk::with(&[]);
    let add = |path: &str| desk.run(&["corpus", "add", "own", &format!("{}/{path}", server.address)]);
    add("mill?key=secret").done();
    for (path, cause) in [("missing.txt", "404"), ("pages.zip", "web page"), ("notes.txt", "web page")] {
        add(path).failed_with(cause);
    }
    let found = find(&desk, "green");
    assert!(found.len() == 1 && found[0].contains(&server.address) && !found[0].contains("secret"), "{found:?}");
}

#[test]
fn a_draft_is_checked_sentence_by_sentence_with_its_pronouns_resolved() {
    let draft = "# Draft\n\nHarlow Mill was built by Edith Crane. She was born in Cardiff.\nIt opened in 1921. Its owner keeps bees.";
    let notes = "Harlow Mill was built by Edith Crane. Harlow Mill opened in 1804. Edith Crane was born in Cardiff.";
    let desk = Desk::with(&[("draft.md", draft), ("notes.txt", notes)]);
    desk.run(&["corpus", "add", "own", "notes.txt"]).done();
    let lines = json_lines(&desk.run(&["check", "--file", "draft.md", "--corpus", "own", "--json"]).done());
    let found: Vec<_> =
        lines.iter().map(|line| json!([line["position"]["line"], line["claim"], line["predicted_label"]])).collect();
    let expected = json!([
        [1, null, null],
        [3, "Harlow Mill was built by Edith Crane.", "SUPPORTS"],
        [3, "Edith Crane was born in Cardiff.", "SUPPORTS"],
        [4, "Harlow Mill opened in 1921.", "REFUTES"],
        [4, "Harlow Mill's owner keeps bees.", "NOT ENOUGH INFO"],
    ]);
    assert_eq!(json!(found), expected);
}
