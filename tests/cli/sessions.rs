//! Recording, exporting and refusing sessions.

use std::fs;

use hopscope::session::Session;
use serde_json::Value;

use crate::{Desk, json_lines};

const RODNEY_KING: &str = include_str!("../../sessions/rodney-king.json");
const FORMATS: [&str; 9] = ["json", "text", "markdown", "csv", "dot", "svg", "screen", "html", "cast"];

#[test]
fn every_shipped_session_is_a_recording_of_its_script() {
    for script in fs::read_dir("sessions")
        .unwrap()
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().unwrap() == "toml")
    {
        let checks = hopscope::session::script::Script::read(&script).unwrap().checks;
        let records = Session::read(&script.with_extension("json")).unwrap().records;
        assert!(
            checks
                .iter()
                .map(|check| (check.query(), &check.notes))
                .eq(records.iter().map(|record| (record.trace.query.clone(), &record.notes)))
        );
        #[cfg(feature = "torch")]
        {
            use hopscope::pipeline::{Checkpoint, Trained};
            let weights = Checkpoint::open(None).unwrap().hash(&Trained::ALL);
            assert!(records.iter().all(|record| record.trace.setup.weights == weights), "run `make sessions`");
        }
    }
}

#[test]
fn a_truncated_foreign_or_newer_file_is_refused_and_left_untouched() {
    let cases = [
        (&RODNEY_KING[..RODNEY_KING.floor_char_boundary(5_000)], "cut short"),
        ("", "neither a hopscope session"),
        ("PK\u{3}\u{4}", "neither a hopscope session"),
        (r#"{"name": "package"}"#, "neither a hopscope session"),
        (r#"{"hopscope_session": 99, "records": 7}"#, "upgrade"),
        (&RODNEY_KING.replacen(r#""votes":[{"node":"#, r#""votes":[{"node":99"#, 1), "trace 1: its hops do not fit"),
    ];
    for (text, cause) in cases {
        let desk = Desk::with(&[("file.json", text)]);
        for command in [&["file.json"][..], &["demo", "file.json"], &["export", "file.json"]] {
            desk.run(command).failed_with(cause);
        }
        assert_eq!(fs::read_to_string(desk.0.path().join("file.json")).unwrap(), text);
    }
}

#[test]
fn exports_hold_the_traces_own_numbers() {
    let desk = Desk::with(&[("talk.json", &format!("\u{feff}{RODNEY_KING}\r\n"))]);
    let export = |format| {
        desk.run(&["export", "talk.json", "--trace", "1", "--at", "round 2 fission", "--format", format]).done()
    };
    let trace = &json_lines(&export("json"))[0]["records"][0]["trace"];
    assert_eq!(trace, &serde_json::from_str::<Value>(RODNEY_KING).unwrap()["records"][0]["trace"]);

    let fission = &trace["glaf"]["clauses"][0]["rounds"][1]["fission"];
    let rows = fission["weights"].as_array().unwrap().iter().zip(fission["axes"]["none"].as_array().unwrap());
    let cells = rows.flat_map(|(row, none)| row.as_array().unwrap().iter().chain([none]));
    let weights: Vec<_> = cells.map(|weight| weight.as_f64().unwrap() as f32).collect();
    let table = export("csv");
    let rows = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap);
    let rows =
        rows.filter(|row| row[0].ends_with("round 2 of 3 · fission") && &row[2] == "weight" && &row[1] != "scale");
    assert!(rows.map(|row| row[3].to_owned()).eq(weights.iter().map(|weight| format!("{weight:.6}"))));
    let figure = export("svg");
    let shades = figure.split("fill-opacity=\"").skip(1).map(|rest| rest[..5].to_owned());
    assert!(shades.eq(weights.iter().map(|weight| format!("{weight:.3}"))));
    assert_eq!(export("html").matches("<pre ").count(), 5 + 1 + 3 * 3 + 1);
}

#[test]
fn the_figure_of_the_phrases_has_each_answer_and_whole_sentences_also_as_a_pdf() {
    let desk = Desk::with(&[("talk.json", RODNEY_KING)]);
    let export = |file| desk.run(&["export", "talk.json", "--trace", "1", "--at", "phrases", "-o", file]);
    export("figure.svg").done();
    let figure = desk.read("figure.svg");
    let words: Vec<_> = figure.split("</text>").filter_map(|part| Some(part.rsplit_once('>')?.1)).collect();
    let (words, session) = (words.join(" "), Session::read("sessions/rodney-king.json".as_ref()).unwrap());
    let trace = &session.records[0].trace;
    for answer in trace.loren().unwrap().phrases.iter().flat_map(|phrase| &phrase.answer) {
        assert!(words.contains(&format!("“{}”", answer.text)), "{words}");
    }
    assert!(words.contains(&trace.evidence()[0].text) && !words.contains("Attention"), "{words}");

    export("figure.pdf").done();
    let read_back = desk.run(&["check", "--file", "figure.pdf", "--no-evidence", "--json"]).done();
    assert!(read_back.contains("most populous county"), "{read_back}");
}

#[test]
fn an_asciicast_plays_back_as_the_talk() {
    let lines = json_lines(
        &Desk::with(&[("talk.json", RODNEY_KING)])
            .run(&["export", "talk.json", "--format=cast", "--size=80x24"])
            .done(),
    );
    let mut terminal = vt100::Parser::default();
    assert_eq!((&lines[0]["version"], &lines[0]["width"]), (&2.into(), &80.into()));
    assert!(lines[1..].is_sorted_by_key(|event| event[0].as_f64()));
    let session = Session::read("sessions/rodney-king.json".as_ref()).unwrap();
    terminal.process(lines[1][2].as_str().unwrap().as_bytes());
    for (stop, event) in session.talk().into_iter().zip(&lines[2..]) {
        terminal.process(event[2].as_str().unwrap().as_bytes());
        let words = terminal.screen().contents().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.contains(session.note(stop).unwrap()), "{words}");
    }
}

#[test]
fn text_stays_text_in_every_export() {
    let hostile = RODNEY_KING.replace("Los Angeles", r#"=</pre><script>x\u001b[2J\u009b\"\\ [a](b)"#);
    let desk = Desk::with(&[("talk.json", &hostile)]);
    for format in FORMATS {
        let text = desk.run(&["export", "talk.json", "--format", format]).done();
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{format}");
        let live = match format {
            "svg" | "screen" | "html" | "markdown" => "<script>x",
            "csv" => "\"=<",
            "dot" => "\u{fffd}\"",
            "cast" => "x\\u001b[2J",
            _ => continue,
        };
        assert!(text.contains("script") && !text.contains(live), "{format}");
    }
    desk.run(&["export", "talk.json", "-o", "./talk.json"]).failed_with("would replace");
}

#[cfg(feature = "torch")]
#[test]
fn a_script_is_recorded_unless_its_notes_no_longer_hold() {
    let script = "[[check]]\nclaim = 'Ann sings.'\nsentences = [{ text = 'Ann sings well.' }]\nexpect = 'supports'\nnotes.vote = 'Look.'\n";
    let broken = [("wrong.toml", script.replace("supports", "refutes")), ("typo.toml", script.replace("vote", "vot"))];
    let desk = Desk::with(&[
        ("talk.toml", script),
        ("mine.toml", script),
        ("mine.json", "{}"),
        (broken[0].0, &broken[0].1),
        (broken[1].0, &broken[1].1),
    ]);
    assert_eq!(desk.run(&["record", "talk.toml"]).done(), "talk.json: 1 traces, 1 stops\n");
    desk.run(&["record", "wrong.toml"]).failed_with("check 1: the verdict is SUPPORTS");
    desk.run(&["record", "typo.toml"]).failed_with("typo.toml:5: \"vot\" is no place");
    desk.run(&["record", "mine.toml"]).failed_with("move it away");
    assert!(desk.run(&["doctor", "talk.json"]).done().contains("with the network forbidden, \"Ann sings.\" gave"));
    crate::Ran::of(desk.command(&["doctor"]).env("HF_HUB_CACHE", "nowhere")).failed_with("5 faults");
}

#[test]
fn a_trace_of_another_program_opens_with_the_stages_that_it_has() {
    let verdict = r#""verdict": {"probs": {"supports": 0.1, "refutes": 0.7, "nei": 0.2}}"#;
    for evidence in ["", r#", "evidence": {"given": [{"text": "Ann is mute."}]}"#] {
        let line = format!(r#"{{"trace": {{"format": 2, "query": {{"claim": "Ann sings."{evidence}}}, {verdict}}}}}"#);
        let desk = Desk::with(&[("theirs.jsonl", &line)]);
        let export = |format| desk.run(&["export", "theirs.jsonl", "--format", format]).done();
        for shown in ["text", "markdown", "html"].map(export) {
            assert!(shown.contains("REFUTES") && shown.contains("Ann sings."), "{shown}");
        }
        assert_eq!(export("text").contains("Ann is mute."), !evidence.is_empty());
        assert!(export("html").contains("another program"));
    }
}
