//! What if, and compare.

use super::{RODNEY_KING, SAUSAGE_PARTY, session::Session, tape};
use crate::{
    trace::{Edit, Evidence, Query, messages::Job},
    tui::view::figures::{number, signed},
};

#[test]
fn each_key_makes_its_edit_shows_before_and_after_and_can_be_undone() {
    let cases = [
        ("2x", "drop 1"),
        ("2Gr", "read "),
        ("2e<ctrl-u>It is a small county.<enter>", "reword 1 It is a small county."),
        ("2aParis | It is big.<enter>", "add Paris | It is big."),
        ("3/Sacramento<enter>x", "drop "),
        ("3/Sacramento<enter>e<ctrl-w>June<enter>", "reword "),
        ("4p", "pin "),
        ("4c", "cut "),
        ("4 c", "cut "),
        ("4 +", "link "),
        ("4 =", "flatten fission"),
        ("4s<ctrl-u>4 2<enter>", "pool 4 2"),
        ("5ge<ctrl-u>The floods<enter>", "answer 1 The floods"),
        ("5gfref<enter>", "force 1 REFUTES"),
        (":drop 1<enter>", "drop 1"),
    ];
    for (keys, start) in cases {
        let mut session = Session::on(RODNEY_KING);
        let edits = session.keys(keys).edits();
        assert!(matches!(&edits[..], [edit] if edit.starts_with(start)), "{keys}: {edits:?}");
        let after = session.app.case.finished().unwrap().verdict.unwrap().probs;
        session.shows(&format!("✎ {start}")).shows("before ").shows(&format!(
            "{} {}",
            after.label(),
            number(after.confidence())
        ));
        assert!(session.keys("u").edits().is_empty(), "{keys}");
        assert_eq!(session.keys("<ctrl-r>").edits(), edits);
    }
}

#[test]
fn the_same_key_takes_an_edit_back() {
    for keys in ["2xx", "4 pp", "4 ==", "5gfref<enter>f"] {
        let mut session = Session::on(RODNEY_KING);
        assert!(session.keys(keys).edits().is_empty(), "{keys}");
        session.shows("✎ without ");
    }
}

#[test]
fn a_pasted_paragraph_is_added_as_sentences_in_one_step() {
    let mut session = Session::on(RODNEY_KING);
    assert_eq!(session.paste("It rained.\r\nIt was May.").edits(), ["add It rained.", "add It was May."]);
    assert!(session.keys("u").edits().is_empty());
    session.paste(&"It rained. ".repeat(21)).shows("too much to paste");
}

#[test]
fn an_edit_that_will_not_do_says_why_and_changes_nothing() {
    let mut session = Session::on(RODNEY_KING);
    session.keys(":drop 999<enter>").shows("names a sentence that is not among").shows("verdict ");
    assert!(session.edits().is_empty());
    session.keys("s<ctrl-u>many<enter>").shows("\"many\" is not a number").shows("One round for each number");
    session.keys("<esc>1x").shows("Select a sentence or a single triple");
}

#[test]
fn gold_reaches_the_worker_only_on_request_and_the_header_says_so() {
    let mut session = Session::on_labelled_claim();
    let saw_gold = |session: &Session| {
        let is_gold = |query: &Query| matches!(query.evidence, Evidence::Gold(_));
        session.answered.iter().any(|job| match job {
            Job::Check(query) => is_gold(query),
            Job::WhatIf(queries) => queries.iter().any(is_gold),
            _ => false,
        })
    };
    session
        .keys("1<tab>z")
        .shows("a whole set was found")
        .shows("rank 3 ● read")
        .shows("page not retrieved")
        .shows("not in the corpus");
    assert!(!saw_gold(session.keys("23456").shows("retrieved evidence")));
    assert!(saw_gold(session.keys("1*").shows("· GOLD evidence ·")));
    session.keys("*").shows("· retrieved evidence ·");
    session.keys("*i<backspace>").shows("· retrieved evidence ·");
    Session::on(RODNEY_KING).keys("*").shows("has no gold evidence");
}

#[test]
fn with_no_evidence_every_view_has_something_to_say() {
    let mut session = Session::on(RODNEY_KING);
    session.keys("0").shows("· no evidence ·").shows("verdict ? NOT ENOUGH INFO");
    let views = ["no corpus was searched", "no evidence.", "no graph", "no nodes", "abstains", "cannot be settled"];
    for (view, text) in (1..).zip(views) {
        session.keys(&view.to_string()).shows(text);
    }
}

#[test]
fn if_removed_is_the_difference_between_two_real_runs() {
    let mut session = Session::on(RODNEY_KING);
    let whole = session.app.case.finished().unwrap().verdict.unwrap().probs;
    let without = tape::check(&Query { edits: vec![Edit::DropSentence(0)], ..Query::new(RODNEY_KING) }).unwrap();
    let change = without.verdict.unwrap().probs.of(whole.label()) - whole.confidence();
    session.keys("6").shows(&format!("1  {}", signed(change)));
}

#[test]
fn compare_names_the_first_stage_that_differs() {
    let cases = [
        ("P7", "They agree at every stage"),
        ("2x7", "first differ at Sentences."),
        ("3/Sacramento<enter>x7", "first differ at Triples."),
        ("4s<ctrl-u>4 2<enter>7", "first differ at Hops"),
        ("5gfref<enter>7", "first differ at Phrases."),
        (&format!("P<ctrl-n>{SAUSAGE_PARTY}<enter>7"), "first differ at Pages."),
    ];
    for (keys, text) in cases {
        Session::on(RODNEY_KING).keys(keys).shows(text);
    }
    Session::on(RODNEY_KING).keys("7").shows("nothing to compare");
    Session::on(RODNEY_KING).keys(&format!("2x7<ctrl-n>{SAUSAGE_PARTY}<enter>")).shows("In plain words");
}
