//! Typing, and a worker that is slow, late or broken.

use super::{
    RODNEY_KING, SAUSAGE_PARTY,
    session::{Session, recorded},
};
use crate::{
    trace::{
        Query, Trace,
        messages::{Event, Job, Request},
    },
    tui::{Claim, Options, state::Input},
};

fn last_check(session: &Session) -> Request {
    session.waiting.iter().rfind(|request| matches!(request.job, Job::Check(_))).unwrap().clone()
}

#[test]
fn a_claim_typed_while_the_models_load_is_checked_once_without_enter() {
    let mut session = Session::starting(Options::default(), "");
    session.keys_alone(RODNEY_KING).shows("loading the models").shows(RODNEY_KING).lacks("verdict");
    session.settle().shows("─ verdict ");
    assert_eq!(session.answered.iter().filter(|job| matches!(job, Job::Check(_))).count(), 1);
}

#[test]
fn typing_marks_the_old_result_stale_and_cancels_outdated_work() {
    let mut session = Session::on(RODNEY_KING);
    session.keys_alone("ix").shows("stale").shows("was ").lacks("verdict ").input(Input::Paused);
    let outdated = last_check(&session);
    session.keys_alone("<backspace>");
    assert!(outdated.cancel.is_cancelled());
    session.reply(&outdated, [Event::Trace(recorded(SAUSAGE_PARTY).into()), Event::Done]);
    session.lacks("Sausage").lacks("verdict ").settle().lacks("stale").shows("─ verdict ");
}

#[test]
fn each_stage_shows_as_soon_as_it_comes_and_esc_stops_the_rest() {
    let mut session = Session::new();
    let request = last_check(session.keys_alone(&format!("{RODNEY_KING}<enter>")));
    let retrieved = Trace { graph: None, opinions: Default::default(), verdict: None, ..recorded(RODNEY_KING) };
    session.reply(&request, [Event::Trace(retrieved.into())]);
    session.shows("1992 Los Angeles riots").shows("parsing…").keys_alone("3").shows("Working…");
    session.keys_alone("<esc>").shows("Stopped.");
    assert!(request.cancel.is_cancelled());
    session.keys("i<enter>").shows("─ verdict ");
}

#[test]
fn looking_around_asks_for_nothing_twice() {
    let mut session = Session::on(RODNEY_KING);
    let asked = session.keys("123456").answered.len();
    assert_eq!(session.keys("654321").answered.len(), asked);
}

#[test]
fn titles_are_suggested_and_history_is_recalled() {
    let mut session = Session::new();
    session.keys("Sausage P").shows("tab Sausage Party").keys("<tab>was released in May of 2016.<enter>");
    assert_eq!(session.app.case.query().claim, SAUSAGE_PARTY);
    session.keys(&format!("<ctrl-n>{RODNEY_KING}<enter>i<up>")).shows(&format!("│ {SAUSAGE_PARTY}"));
    session.keys("<down>").shows(&format!("│ {RODNEY_KING}"));
}

#[test]
fn an_example_is_one_choice_away_and_an_empty_claim_is_refused() {
    Session::new().keys("<enter>").shows("the claim is empty").keys("<down><enter>").shows("─ verdict ");
}

#[test]
fn a_subject_that_the_corpus_lacks_is_named() {
    Session::on("Zorblax Quendary founded Microsoft.").shows("This corpus has no page on “Zorblax Quendary”.");
    Session::on(RODNEY_KING).lacks("This corpus has no page");
}

#[test]
fn a_failure_is_shown_and_is_not_retried_unasked() {
    let mut session = Session::new();
    let request = last_check(session.keys_alone(&format!("{RODNEY_KING}<enter>")));
    session.waiting.clear();
    session.reply(&request, [Event::Failed("out of memory".to_owned())]);
    session.keys("2").shows("out of memory").shows("the check failed");
    session.keys("i<enter>").shows("─ verdict ").input(Input::WorkerGone);
    session.shows("The worker has stopped");
}

#[test]
fn a_recorded_trace_needs_no_models_until_it_is_edited() {
    let mut session = Session::starting(Options::default(), "");
    let opening = session.waiting.pop_front().unwrap();
    session.reply(&opening, [Event::Cancelled]);
    let claim =
        Claim { id: "1".to_owned(), text: RODNEY_KING.to_owned(), label: None, two_way: false, evidence: Vec::new() };
    session.app.visit(claim, Query::new(RODNEY_KING), Some(recorded(RODNEY_KING)));
    assert!(session.keys("6543212").shows("recorded").answered.is_empty());
    assert_eq!(session.keys("x").shows("─ verdict ").lacks("  recorded").edits(), ["drop 1"]);
}
