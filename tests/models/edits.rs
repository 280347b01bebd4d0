//! Each edit changes what the models are given, and the verdict follows.

use hopscope::trace::{Label, Query, Status, Trace};

use crate::{RODNEY_KING, check, engine, given};

fn query(edits: &[&str]) -> Query {
    let sentences = ["Harlow Mill | Harlow Mill was built by Edith Crane in 1804."];
    Query {
        edits: edits.iter().map(|edit| edit.parse().unwrap()).collect(),
        ..given("Harlow Mill was built in 1804.", &sentences)
    }
}

fn label(trace: &Trace) -> Label {
    trace.verdict.unwrap().probs.label()
}

#[test]
fn edits_to_the_evidence_change_the_verdict() {
    let cases: [(&[&str], Label); 7] = [
        (&[], Label::Supports),
        (&["drop 1"], Label::NotEnoughInfo),
        (&["drop 1", "read 1"], Label::Supports),
        (&["reword 1 It was built in 1920."], Label::Refutes),
        (&["drop 1", "add Harlow Mill | It was built in 1920."], Label::Refutes),
        (&["drop 1.2"], Label::NotEnoughInfo),
        (&["reword 1.2 Harlow Mill | was built in | 1920"], Label::Refutes),
    ];
    let mut engine = engine();
    for (edits, wanted) in cases {
        assert_eq!(label(&engine.check(&query(edits)).unwrap()), wanted, "{edits:?}");
    }
}

#[test]
fn a_dropped_triples_words_reach_no_model() {
    let trace = check(&query(&["drop 1.2"]));
    let (glaf, loren) = (trace.glaf().unwrap().clone(), trace.loren().unwrap().clone());
    for reading in glaf.clauses[0].readings.iter().chain(loren.readings.iter().map(|(reading, _)| reading)) {
        assert!(
            reading.premise.contains("built by Edith Crane") && !reading.premise.contains("1804"),
            "{}",
            reading.premise
        );
    }
}

#[test]
fn dropping_a_sentence_promotes_the_next() {
    let retrieval = check(&Query { edits: query(&["drop 1"]).edits, ..Query::new(RODNEY_KING) }).retrieval.unwrap();
    assert_eq!(retrieval.sentences[0].status, Status::Dropped);
    assert_eq!(retrieval.evidence().count(), 5);
}

#[test]
fn an_edit_of_what_is_not_there_is_refused() {
    for edit in
        ["drop 2", "drop 1.9", "pin 4.1", "cut 1.1 1.7", "force 9 refutes", "answer 9 x", "cut 1.1 1.2", "link 1.1 1.2"]
    {
        let error = engine().check(&query(&[edit])).unwrap_err().to_string();
        assert!(error.to_lowercase().contains(edit), "{error}");
    }
}

#[test]
fn an_edit_of_a_sentence_outside_the_graph_is_refused() {
    for edit in ["cut 9.9 1.1", "pin 9.1", "drop 9.1", "link 1.1 9.1"] {
        let error = engine().check(&Query { edits: query(&[edit]).edits, ..Query::new(RODNEY_KING) }).unwrap_err();
        assert!(error.to_string().contains("sentence 9 is not in the graph"), "{error}");
    }
}
