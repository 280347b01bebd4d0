//! A file of each stored format, as the release that introduced the format wrote it. Never change one: add a folder.

use crate::{Desk, Ran, json_lines};

#[test]
fn all_that_format_1_stored_opens_whole() {
    let desk = Desk::with(&[]);
    desk.take("tests/fixtures/stored/1", "old");
    let run = |command: &str| Ran::of(&mut desk.shell(&format!("cd old; HOPSCOPE_HOME=. hopscope {command}"))).done();

    let session = run("export session.json");
    assert!(session.contains("A note that must outlive every release.") && session.contains("drop 1"), "{session}");
    assert!(run("export traces.jsonl --trace 2").contains("Ola Berg is a Danish director."));

    let listed = |filter: &str| {
        json_lines(&run(&format!("analyze run.jsonl claims.jsonl --study study --tagger a --list --where '{filter}'")))
    };
    let tagged = listed("tag:nationality note:kept slice:refuted sample:first");
    assert_eq!(tagged.iter().map(|row| &row["id"]).collect::<Vec<_>>(), ["2"]);
    assert_eq!(listed("blame:verifier").len(), 1);
    assert!(
        run("report run.jsonl claims.jsonl --study study").contains("retrieved evidence"),
        "the run's record is read"
    );
    run("suite run study/suite.jsonl --corpus films");

    // The heads learned from four claims, so only their number of rounds says anything.
    let checked = run("check 'Ola Berg lives in Oslo.' --corpus films --checkpoint checkpoint --json");
    let trace = &json_lines(&checked)[0]["trace"];
    assert_eq!(trace["retrieval"]["pages"][0]["id"], "Ola_Berg");
    assert_eq!(trace["glaf"]["clauses"][0]["rounds"].as_array().unwrap().len(), 2);
}

#[test]
fn all_that_format_2_stored_opens_whole() {
    let desk = Desk::with(&[]);
    desk.take("tests/fixtures/stored/2", "old");
    let run = |command: &str| Ran::of(&mut desk.shell(&format!("cd old; HOPSCOPE_HOME=. hopscope {command}"))).done();

    let session = run("export session.json");
    assert!(
        session.contains("A note that must outlive every release.") && session.contains("link 1.1 2.1"),
        "{session}"
    );
    assert!(run("export traces.jsonl").contains("Ola Berg lives in a city in Norway."));
    // The index knows its source, which is not there.
    assert!(run("corpus list films").contains("pages.jsonl"));

    let checked = run(
        "check 'Ola Berg lives in Oslo.' --evidence 'Ola Berg lives in Oslo.' --checkpoint checkpoint --calibration calibration.json --json",
    );
    let trace = &json_lines(&checked)[0]["trace"];
    assert_eq!(trace["setup"]["calibration"][1]["phrases"]["per_doubling"], 2.5);
    assert!(trace["glaf"]["clauses"][0]["rounds"][0]["fission"]["axes"].is_object(), "its attention makes the chains");
}
