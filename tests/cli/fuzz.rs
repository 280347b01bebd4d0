//! Each parser gets sound input with seeded damage. It may refuse that, but never panic. `HOPSCOPE_FUZZ=N` tries N times as much.

use std::{env, fs, panic, path::Path};

use fastrand::Rng;
use hopscope::{
    analysis::{dataset::read_labelled, run::Run},
    corpus::Library,
    export::Format,
    home::Home,
    neural::{Backend, Device},
    pipeline::{Checkpoint, Engine},
    session::{Session, script::Script},
    trace::{BUILT_IN, Edit, Verifiers},
    train::Recipe,
    tui::{ThemeName, camera},
};

use crate::{
    Desk,
    analysis::{GOLD, PREDICTIONS},
    corpus::PAGES,
};

#[rustfmt::skip]
const PIECES: [&str; 32] = [
    "\"", "'", ",", ";", "\t", "\\t", "\n", "\\n", "\r", " ", "[", "]", "{", "}", "(", ")", "|", "+", ".", ":", "=", "<", "-1", "0",
    "99999999999999999999", "1e99", "null", "é", "\u{301}", "🙂", "-LRB-", "\u{feff}",
];

fn damaged(text: &str, random: &mut Rng) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let span = start..bytes.len().min(start + random.usize(..12) * random.usize(..3));
        let new = match random.u8(..8) {
            0 => bytes[span.clone()].repeat(3),
            1 => vec![random.u8(..)],
            2 => Vec::new(),
            _ => random.choice(PIECES).unwrap().into(),
        };
        bytes.splice(span, new);
    }
    bytes
}

/// `read` says whether it took the file. Some damage must pass and some must not, or the test would reach too little.
fn fuzz(samples: &[(&str, &str)], rounds: u64, read: impl Fn(&Path) -> bool) {
    let (desk, times) = (Desk::with(&[]), env::var("HOPSCOPE_FUZZ").map_or(1, |times| times.parse().unwrap()));
    let mut outcomes = Vec::new();
    for (name, text) in samples {
        desk.write(name, text);
        assert!(read(&desk.path(name)), "the sample {name} is sound");
        for seed in 0..rounds * times {
            let bytes = damaged(text, &mut Rng::with_seed(seed));
            desk.write(name, &bytes);
            let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| read(&desk.path(name))));
            outcomes.push(
                outcome.unwrap_or_else(|_| panic!("{name}, seed {seed}: {:.2000}", String::from_utf8_lossy(&bytes))),
            );
        }
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn claim_and_prediction_files() {
    let table = "Claims\n\nid;claim;label;sentences\n1;\"Ann; sings.\";supports;Ann sings.\n2;Bo runs.;NEI;\n";
    let array = "[\n {\"uid\": \"a\", \"claim\": \"Ann.\", \"label\": \"NOT_SUPPORTED\", \"supporting_facts\": [[\"A\", 0]]},\n {\"claim\": \"é\"}\n]";
    fuzz(&[("c.jsonl", GOLD), ("c.csv", table), ("c.json", array)], 500, |path| read_labelled(path).is_ok());
    let gold = Desk::with_run();
    fuzz(&[("p.jsonl", PREDICTIONS)], 500, |path| Run::open(&[path.to_owned()], &gold.path("g")).is_ok());
}

#[test]
fn filters_and_edits() {
    let text = |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    let study = Desk::with_run().study("a");
    let filter = "wrong gold:refutes conf>0.9 (negation or not id:1,2) -\"born in\" page:é";
    fuzz(&[("filter", filter)], 1_000, |path| study.select(&text(path)).is_ok());
    let edits = [
        "reword 2.1 Ann | sings | well",
        "cut 2.1+3.2 1.1",
        "pool 10 5 3",
        "add Ann | She sings.",
        "force 2 REFUTES",
        "answer 1 é",
    ];
    fuzz(&edits.map(|edit| ("edit", edit)), 300, |path| {
        let edit = text(path).parse::<Edit>();
        edit.map(|edit| assert_eq!(edit.to_string().parse::<Edit>().ok(), Some(edit))).is_ok()
    });
}

#[test]
fn sessions_scripts_and_recipes() {
    fuzz(&[("s.json", include_str!("../../sessions/great-wall.json"))], 150, |path| {
        let export = |session: Session| {
            [Format::Markdown, Format::Svg, Format::Screen]
                .map(|format| camera::export(&session, format, ThemeName::Dark, (80, 24)))
        };
        Session::read(path).map(export).is_ok()
    });
    fuzz(&[("s.toml", include_str!("../../sessions/is-not.toml"))], 300, |path| Script::read(path).is_ok());
    fuzz(&[("g.toml", include_str!("../../docs/ablations.toml"))], 200, |path| Recipe::read_grid(path, &[]).is_ok());
}

#[test]
fn pages_documents_and_background_triples() {
    let extracted = "<doc id=\"1\" title=\"Ann\">\nAnn\nAnn sings in <a href=\"Oslo%20Hall\">a hall</a>.\n</doc>\n";
    let markdown = "# Mill\n\nIt *burnt* in [1904](x).\n\n| a | b |\n|---|---|\n| c | é |\n";
    let add = |path: &Path| {
        let library = Library::new(&Home(path.with_extension("home")));
        library.add("own", &[path.display().to_string()], &drop).and_then(|_| library.remove("own")).is_ok()
    };
    fuzz(&[("pages.jsonl", PAGES), ("wiki_00", extracted), ("mill.md", markdown)], 30, add);
    fuzz(&[("facts.tsv", "Oslo\tis in\tNorway\nthe é\tis\ta (b)\n")], 30, |path| {
        let library = Library::new(&Home(path.with_extension("home"))).with_background(Some(path));
        library.and_then(|opened| opened.open("built-in")?.background.unwrap().bridges("Norway b", "Oslo é")).is_ok()
    });
}

#[test]
fn claims_and_evidence_through_the_models() {
    let corpus = Library::new(&Home("unused".into())).open(BUILT_IN).unwrap();
    let backend = Backend::choose(Device::Cpu, None).unwrap();
    let engine = Engine::load(&Checkpoint::open(None).unwrap(), backend, Verifiers::Both, corpus).unwrap();
    let line =
        r#"{"claim": "Ann, a poet, isn't Bo's heir.", "sentences": [{"text": "Ann (1901–70) wrote and sang."}]}"#;
    fuzz(&[("c.jsonl", line)], 60, |path| {
        let claims = read_labelled(path).unwrap_or_default();
        let mut sound = claims.iter().filter(|(claim, _)| claim.query.validate().is_ok());
        sound.next().map(|(claim, _)| engine.clone().check(&claim.query).unwrap().check_soundness().unwrap()).is_some()
    });
}
