//! Runs a script's checks, with every rerun that the explorer would show, to make a session.

use anyhow::{Context, Result, ensure};

use crate::{
    pipeline::Engine,
    session::{
        Record, Session, Stop,
        script::{Check, Script},
    },
};

pub fn record(engine: &mut Engine, script: &Script) -> Result<Session> {
    let mut session = Session { title: script.title.clone(), scripted: true, ..Session::default() };
    for (record, check) in script.checks.iter().enumerate() {
        let place = || format!("check {}", record + 1);
        session.records.push(run(engine, check).with_context(place)?);
        let steps = session.steps(record);
        for &spot in check.notes.keys() {
            ensure!(
                steps.contains(&Stop { record, spot }),
                "{}: it has a note at \"{spot}\", and no such step",
                place()
            );
        }
    }
    session.position = session.talk().first().copied().unwrap_or_default();
    Ok(session)
}

fn run(engine: &mut Engine, check: &Check) -> Result<Record> {
    let trace = engine.check(&check.query())?;
    let label = trace.verdict.context("it has no verdict")?.probs.label();
    if let Some(expected) = &check.expect {
        ensure!(label == expected.0, "the verdict is {label}, and its notes expect {}", expected.0);
    }
    let mut if_removed = Vec::new();
    for removal in trace.removals() {
        if_removed.extend(engine.check(&trace.query.without(removal))?.verdict.map(|verdict| (removal, verdict.probs)));
    }
    Ok(Record { notes: check.notes.clone(), if_removed, ..Record::new(trace) })
}
