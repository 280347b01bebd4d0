use std::{
    fs::{self, File},
    io::{Read, Write},
    net::TcpListener,
    thread,
};

use hopscope::{
    corpus::{Corpus, Library, terms},
    home::Home,
};
use serde_json::json;
use zip::{ZipWriter, write::FileOptions};

use crate::{Desk, Ran, json_lines, pty::Pty, server::Server};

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

fn open(desk: &Desk) -> Corpus {
    Library::new(&Home(desk.path("home"))).open("own").unwrap()
}

/// The ids of the best pages for the word.
fn found(corpus: &Corpus, word: &str, limit: usize) -> Vec<String> {
    corpus.search(&terms(word), None, limit).unwrap().into_iter().map(|hit| hit.page.id).collect()
}

fn with_notes() -> Desk {
    let desk = Desk::with(&[("rows.csv", "title,text\nGate,The old gate by the long road is green.")]);
    fs::create_dir(desk.path("notes")).unwrap();
    ["a", "b"].iter().for_each(|name| desk.write(&format!("notes/{name}.txt"), "The mill is green."));
    desk.run(&["corpus", "add", "own", "notes", "rows.csv"]).done();
    desk
}

#[test]
fn a_file_that_has_gone_or_moved_gives_no_evidence_and_a_source_can_be_removed() {
    let desk = with_notes();
    let corpus = open(&desk);
    assert_eq!(found(&corpus, "green", 9), ["notes/a.txt", "notes/b.txt", "Gate"]);
    fs::rename(desk.path("notes"), desk.path("moved")).unwrap();
    assert_eq!(found(&corpus, "green", 1), ["Gate"]);
    assert_eq!(corpus.page("notes/a.txt").unwrap(), None);
    assert!(corpus.warning().unwrap().contains("notes has gone"));
    assert!(desk.run(&["corpus", "list", "own"]).done().contains("gone: "));

    fs::rename(desk.path("rows.csv"), desk.path("moved/rows.csv")).unwrap();
    assert!(desk.run(&["corpus", "add", "own", "moved"]).done().contains("now has 3"));
    assert_eq!(found(&open(&desk), "green", 9), ["moved/a.txt", "moved/b.txt", "Gate"]);
    desk.run(&["corpus", "remove", "own", "moved/a.txt"]).done();
    desk.run(&["corpus", "remove", "own", "moved/a.txt"]).failed_with("is not in it");
    assert_eq!(found(&open(&desk), "mill", 9), ["moved/b.txt"]);
    desk.write("moved/c.txt", "The pond is deep.");
    desk.run(&["corpus", "add", "own"]).done();
    assert_eq!(found(&open(&desk), "pond", 9), ["moved/c.txt"]);
    assert!(desk.run(&["corpus", "remove", "own", "moved"]).done().contains("now has 0 pages"));
    assert_eq!(open(&desk).sources().count(), 0);
}

#[test]
fn an_index_of_format_1_shows_no_absolute_path_either() {
    let desk = with_notes();
    let mut meta: serde_json::Value = serde_json::from_str(&desk.read("home/corpora/own/meta.json")).unwrap();
    meta["payload"] = "1 2026-01-01".into();
    desk.write("home/corpora/own/meta.json", meta.to_string());
    assert_eq!(found(&open(&desk), "mill", 9), ["a.txt", "b.txt"]);
    for id in ["a.txt".to_owned(), desk.path("notes/a.txt").canonicalize().unwrap().display().to_string()] {
        assert_eq!(open(&desk).page(&id).unwrap().unwrap().source.unwrap(), "a.txt");
    }
    desk.run(&["corpus", "add", "own", "notes"]).done();
    assert_eq!(found(&open(&desk), "mill", 9), ["notes/a.txt", "notes/b.txt"]);
}

#[test]
fn nothing_that_a_run_writes_holds_an_absolute_path() {
    let desk = with_notes();
    desk.write("c.txt", "The mill is green.");
    desk.write("facts.tsv", "mill\tis a\tbuilding");
    fs::create_dir(desk.path("out")).unwrap();
    let options = "--corpus own --background $PWD/facts.tsv --threads 1";
    Ran::of(&mut desk.shell(&format!("hopscope run c.txt -o $PWD/out/p --traces $PWD/t {options}"))).done();
    let written = ["out/p", "out/p.run.json", "t"].map(|name| desk.read(name)).concat();
    assert!(written.contains("notes/a.txt, line 1") && written.contains("\"../t\""));
    assert!(!written.contains(desk.0.path().file_name().unwrap().to_str().unwrap()));
}

#[test]
fn a_resumed_run_never_mixes_two_versions_of_a_corpus() {
    let desk = with_notes();
    desk.write("c.txt", "The mill is green.");
    let run = || desk.run(&["run", "c.txt", "-o", "p", "--corpus", "own", "--threads", "1"]).err;
    let interrupt = || {
        let mut manifest: serde_json::Value = serde_json::from_str(&desk.read("p.run.json")).unwrap();
        manifest["finished_bytes"].take();
        desk.write("p.partial.run.json", manifest.to_string());
        fs::rename(desk.path("p"), desk.path("p.partial")).unwrap();
    };
    run();
    interrupt();
    assert!(run().contains("Resuming after 1"));
    interrupt();
    desk.write("notes/a.txt", "The mill is red.");
    desk.run(&["corpus", "add", "own"]).done();
    assert!(run().contains("starts afresh"));
    interrupt();
    fs::remove_file(desk.path("notes/a.txt")).unwrap();
    assert!(run().contains("starts afresh"));
}

#[test]
fn an_open_explorer_sees_a_changed_corpus() {
    let desk = with_notes();
    let arguments = ["--corpus", "own", "--threads", "1", "--theme", "dark"];
    let mut pty = Pty::spawn(env!("CARGO_BIN_EXE_hopscope").as_ref(), &arguments, &desk.path("home"), (120, 40));
    pty.wait_for("weights");
    desk.write("notes/c.txt", "The pond is nine metres deep.");
    desk.run(&["corpus", "add", "own"]).done();
    pty.send("The pond is deep.\r");
    pty.wait_for("nine metres");
}

#[test]
fn a_full_disk_is_named_and_the_space_is_given_back() {
    let page = |number: u64| format!("{}\n", json!({"title": number, "text": format!("It is {:x}.", number.pow(3))}));
    let desk = with_notes();
    desk.write("many.jsonl", (0..30_000).map(page).collect::<String>());
    let files = || fs::read_dir(desk.path("home/corpora/own")).unwrap().count();
    let before = files();
    for name in ["own", "new"] {
        // A limit on a file's size fails a write part way through, as a full disk does.
        let script = format!("trap '' XFSZ; ulimit -f 100; hopscope corpus add {name} many.jsonl");
        Ran::of(&mut desk.shell(&script)).failed_with("File too large");
    }
    assert_eq!((files(), open(&desk).page_count()), (before, 3));
    assert!(!desk.path("home/corpora/new").exists());
}

#[test]
fn records_lose_their_entities_and_keep_the_ids_and_numbers_that_gold_uses() {
    let records = [
        json!({"id": "1", "title": "AT&amp;T", "text": "AT&amp;T says &quot;3 &lt; 5&quot; in &lt;a href=\"Ohio\"&gt;Ohio&lt;/a&gt;."}),
        json!({"doc_id": 41, "title": "On mills.", "abstract": vec!["Mills turn."; 45]}),
        json!({"id": "Zoë", "lines": "0\tShe sings ."}),
    ];
    let desk = Desk::with(&[("wiki_00", &records.map(|record| format!("{record}\n")).concat())]);
    desk.run(&["corpus", "add", "own", "wiki_00"]).done();
    let page = |id: &str| open(&desk).page(id).unwrap().unwrap();
    assert_eq!(page("AT&T").lines[0].text, "AT&T says \"3 < 5\" in Ohio.");
    assert_eq!((&*page("41").title, page("41").lines[44].number), ("On mills.", 44));
    assert_eq!(page("Zoë").id, "Zoe\u{308}");
}

#[test]
fn the_hub_gets_the_token_and_its_refusals_are_named() {
    let server = Server::start(|_, head| match head.contains("authorization: Bearer made-up") {
        true => ("404 Not Found\r\nX-Error-Code: EntryNotFound", String::new()),
        false => ("401 Unauthorized\r\nX-Error-Code: GatedRepo", String::new()),
    });
    let desk = Desk::with(&[]);
    let setup = |name: &str, value: &str| {
        let mut command = desk.command(&["setup"]);
        Ran::of(command.env("HF_HUB_CACHE", desk.path("hub")).env("HF_ENDPOINT", &server.address).env(name, value))
    };
    setup("HF_TOKEN", "").failed_with("is gated: accept its terms on the hub, and set HF_TOKEN");
    setup("HF_TOKEN", "made-up").failed_with("has no config.json on the hub");
    let asked = server.requests().len();
    setup("HTTPS_PROXY", "gopher://127.0.0.1:1").failed_with("HTTPS_PROXY names no proxy");

    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("socks5://{}", proxy.local_addr().unwrap());
    let greeting = thread::spawn(move || {
        let mut version = [0];
        proxy.accept().unwrap().0.read_exact(&mut version).unwrap();
        version
    });
    assert_eq!(setup("ALL_PROXY", &address).status, 1);
    assert_eq!(server.requests().len(), asked);
    assert_eq!(greeting.join().unwrap(), [5]);
}
