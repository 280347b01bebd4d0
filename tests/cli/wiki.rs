//! A live wiki as the corpus: its faults from a fake, and its ways from a real MediaWiki.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    net::TcpListener,
    process::{Child, Command, Stdio},
    time::SystemTime,
};

use hopscope::{
    corpus::{Corpus, Library},
    home::Home,
};
use serde_json::{Value, json};

use crate::{Desk, json_lines, server::Server};

const CLAIM: &str = "Harlow Mill is a water mill.";

fn open(desk: &Desk, server: &Server) -> Corpus {
    Library::new(&Home(desk.0.path().join("home"))).open(&format!("{}/api.php", server.address)).unwrap()
}

/// The text of the mill's page comes only in the continuation.
fn mill(head: &str) -> (&'static str, String) {
    let page = json!({"ns": 0, "title": "Harlow Mill", "lastrevid": 7, "fullurl": "http://wiki.test/Harlow_Mill"});
    let answer = match head.contains("excontinue=1") {
        false => json!({"continue": {"excontinue": 1, "continue": "||info"}, "query": {"pages": [page]}}),
        true => {
            json!({"batchcomplete": true, "query": {"pages": [{"title": "Harlow Mill", "extract": "<p>It grinds corn.</p>"}]}})
        }
    };
    ("200 OK", answer.to_string())
}

#[test]
fn it_waits_when_told_to_follows_a_continuation_and_says_who_it_is() {
    let server = Server::start(|number, head| match number {
        0 => ("429 Too Many Requests\r\nRetry-After: 0", String::new()),
        1 => ("200 OK\r\nRetry-After: 0", json!({"error": {"code": "maxlag"}}).to_string()),
        _ => mill(head),
    });
    let desk = Desk::with(&[]);
    let corpus = open(&desk, &server);
    assert_eq!(server.requests(), [""; 0]);
    let page = corpus.about(CLAIM).unwrap().page("Harlow_Mill").unwrap().unwrap();
    assert_eq!(
        (&*page.lines[0].text, page.source.as_deref()),
        ("It grinds corn.", Some("http://wiki.test/Harlow_Mill?oldid=7"))
    );
    assert!(server.requests().iter().all(|head| head.contains("maxlag=5") && head.contains("user-agent: hopscope/")));
}

#[test]
fn a_password_in_the_address_reaches_the_wiki_and_no_trace() {
    let (desk, server) = (Desk::with(&[]), Server::start(|_, head| mill(head)));
    let api = format!("{}/api.php", server.address).replace("://", "://reader:swordfish@");
    let line = desk.run(&["check", CLAIM, "--corpus", &api, "--verifier", "glaf", "--json"]).done();
    assert!(line.contains("It grinds corn.") && !line.contains("swordfish"), "{line}");
    assert!(server.requests().iter().all(|head| head.contains("authorization: Basic ")));
}

#[test]
fn a_long_wait_is_not_sat_out_and_the_wiki_is_left_alone_meanwhile() {
    let (desk, server) =
        (Desk::with(&[]), Server::start(|_, _| ("429 Too Many Requests\r\nRetry-After: 600", String::new())));
    let corpus = open(&desk, &server);
    for claim in [CLAIM, "Ann sings."] {
        assert!(format!("{:#}", corpus.about(claim).err().unwrap()).contains("asks us to wait 600 s"));
    }
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_run_counts_a_wait_down_and_never_turns_it_into_a_failed_claim() {
    let server = Server::start(|number, head| match number {
        0..7 => ("429 Too Many Requests\r\nRetry-After: 1", String::new()),
        _ if head.contains("Ann") => ("429 Too Many Requests\r\nRetry-After: 9999", String::new()),
        _ => mill(head),
    });
    let desk = Desk::with(&[("c.txt", &format!("{CLAIM}\nAnn sings."))]);
    let api = format!("{}/api.php", server.address);
    let mut command = desk.command(&["run", "c.txt", "-o", "p", "--corpus", &api, "--threads", "1"]);
    let ran = crate::Ran::of(command.env("HOPSCOPE_CONTACT", "a@example.org"));
    assert!(ran.err.contains("Waiting 1 s, as the wiki asks."), "{}", ran.err);
    ran.failed_with("start the run again later");
    let lines = json_lines(&desk.read("p.partial"));
    assert!(lines.len() == 1 && lines[0]["error"].is_null());
    assert!(server.requests().iter().all(|head| head.contains(" (a@example.org)")));
}

#[test]
fn the_explorer_counts_a_wait_down() {
    let (desk, server) =
        (Desk::with(&[]), Server::start(|_, _| ("429 Too Many Requests\r\nRetry-After: 100", String::new())));
    let arguments = ["--corpus", &format!("{}/api.php", server.address), "--threads", "1", "--theme", "dark"];
    let mut pty =
        crate::pty::Pty::spawn(env!("CARGO_BIN_EXE_hopscope").as_ref(), &arguments, &desk.path("home"), (80, 24));
    pty.wait_for("ONLINE");
    pty.send(&format!("{CLAIM}\r"));
    pty.wait_for("Waiting 9");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_settled_name_takes_no_search_and_a_redirect_to_a_section_is_no_alias() {
    let redirects = json!([
        {"from": "Old Mill", "to": "Harlow Mill"},
        {"from": "Edith Crane", "to": "Harlow Mill", "tofragment": "Owners"},
    ]);
    let pages = json!([{"ns": 0, "title": "Harlow Mill", "lastrevid": 7, "extract": "<p>It grinds corn.</p>"}]);
    let answer = json!({"batchcomplete": true, "query": {"redirects": redirects, "pages": pages}}).to_string();
    let (desk, server) = (Desk::with(&[]), Server::start(move |_, _| ("200 OK", answer.clone())));
    let corpus = open(&desk, &server).about("Old Mill grinds corn.").unwrap();
    let is_name = |words: &str| !corpus.mentions(&hopscope::corpus::terms(words)).unwrap().is_empty();
    assert!(is_name("Old Mill") && !is_name("Edith Crane"));
    corpus.around(["Harlow Mill is old."].into_iter()).unwrap();
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_silent_wiki_is_given_up_on() {
    // The system accepts the connection, and nobody ever reads it.
    let (desk, listener) = (Desk::with(&[]), TcpListener::bind("127.0.0.1:0").unwrap());
    let api = format!("http://{}/api.php", listener.local_addr().unwrap());
    let corpus = Library::new(&Home(desk.0.path().to_owned())).open(&api).unwrap();
    assert!(format!("{:#}", corpus.about(CLAIM).err().unwrap()).contains("did not answer within 15 s"));
}

#[test]
fn a_fault_is_named_and_never_cached() {
    let server = Server::start(|number, head| match number {
        0 => ("200 OK", "<html>Log in to the hotel's network</html>".to_owned()),
        1 => ("403 Forbidden", String::new()),
        2 => ("200 OK", json!({"error": {"code": "readapidenied", "info": "You need read permission."}}).to_string()),
        _ => mill(head),
    });
    let desk = Desk::with(&[]);
    let corpus = open(&desk, &server);
    for cause in ["no MediaWiki API", "403", "read permission"] {
        assert!(format!("{:#}", corpus.about(CLAIM).err().unwrap()).contains(cause));
    }
    assert_eq!(corpus.about(CLAIM).unwrap().page_count(), 1);
}

#[test]
fn only_the_user_can_choose_a_wiki() {
    let (desk, server) = (
        Desk::with(&[("gold.jsonl", r#"{"id": 1, "claim": "Harlow Mill grinds corn.", "label": "REFUTES"}"#)]),
        Server::start(|_, head| mill(head)),
    );
    let api = format!("{}/api.php", server.address);
    desk.run(&["check", CLAIM, "--corpus", &api, "--evidence", "It is a mill.", "--verifier", "glaf"]).done();
    assert_eq!(server.requests(), [""; 0]);

    desk.run(&["run", "gold.jsonl", "-o", "run.jsonl", "--corpus", &api, "--verifier", "glaf"]).done();
    fs::remove_dir_all(desk.0.path().join("home/wikis")).unwrap();
    let asked = server.requests().len();
    desk.run(&["blame", "run.jsonl", "gold.jsonl"]).failed_with("live wiki");
    assert_eq!(server.requests().len(), asked);
}

struct MediaWiki(Child, String);

impl MediaWiki {
    fn start(desk: &Desk, extensions: &[&str]) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/mediawiki.sh"));
        let mut child = command.arg(desk.0.path()).arg(&port).args(extensions).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        assert!(log.by_ref().inspect(|line| println!("{line}")).any(|line| line.ends_with("started")));
        std::thread::spawn(|| log.count());
        Self(child, format!("http://127.0.0.1:{port}/api.php"))
    }
}

impl Drop for MediaWiki {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
#[ignore = "it needs Debian's mediawiki: see scripts/mediawiki.sh"]
fn a_real_mediawiki_gives_redirects_meanings_and_a_second_hop_and_then_repeats_offline() {
    for extensions in [&["TextExtracts"][..], &[]] {
        let desk = Desk::with(&[]);
        let wiki = MediaWiki::start(&desk, extensions);
        let api = wiki.1.clone();
        let check = |claim: &str| -> Value {
            json_lines(&desk.run(&["check", claim, "--corpus", &api, "--verifier", "glaf", "--json"]).done()).remove(0)
        };
        let chain = "Old Mill stands in the wettest county in Wales.";
        let online = check(chain);
        let (retrieval, evidence) = (&online["trace"]["retrieval"], online["predicted_evidence"].as_array().unwrap());
        assert_eq!(online["predicted_label"], "SUPPORTS");
        assert_eq!(retrieval["pages"][0]["origin"], json!({"title": {"phrase": "Old Mill"}}));
        assert!(evidence.contains(&json!(["Harlow_Mill", 0])) && evidence.contains(&json!(["Tarn_County", 0])));
        assert!(retrieval["sentences"][0]["location"].as_str().unwrap().contains("oldid="));
        assert_eq!(retrieval.to_string().contains("1921"), extensions.is_empty());

        let ambiguous = check("Vesper is a silent film.");
        assert_eq!(ambiguous["predicted_evidence"][0], json!(["Vesper_(film)", 0]));
        assert!(!ambiguous.to_string().contains("may refer to"));
        assert_eq!(check("folk band from cork")["predicted_evidence"][0][0], "Vesper_(band)");

        drop(wiki);
        for file in walkdir::WalkDir::new(desk.0.path().join("home/wikis")).into_iter().flatten() {
            File::open(file.path()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        assert_eq!(check(chain)["probs"], online["probs"]);
        desk.run(&["check", "Ann sings.", "--corpus", &api]).failed_with("cannot search");
    }
}
