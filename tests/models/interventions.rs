//! Each step decides the verdict: changing it changes the verdict as its caption says, and nothing else does.

use hopscope::{
    pipeline::Engine,
    steps::consequences,
    trace::{Evidence, Joiner, Label, Passage, Query, Trace, TripleId},
};

use crate::{RODNEY_KING, engine, given};

const FERRY: &str = "The Skarv ferry was christened in Tromsø in 1962 and measures 48 metres.";
const FRESCO: &str =
    "The Velm fresco was restored by an artist who was trained in a town that overlooks a lake in Austria.";
const CHAIN: [&str; 4] = [
    "Velm fresco | The Velm fresco was restored by Orla Quist.",
    "Orla Quist | Orla Quist was trained in Brannau.",
    "Brannau | Brannau overlooks Lake Tessel.",
    "Lake Tessel | Lake Tessel is in Austria.",
];
const LOOK_ALIKES: [&str; 3] = [
    "Orla Wend | Orla Wend was trained in Grissau.",
    "Grissau | Grissau overlooks Lake Murn.",
    "Lake Murn | Lake Murn is in Latvia.",
];

fn edited(engine: &mut Engine, query: &Query, edits: &[&str]) -> Trace {
    engine.check(&Query { edits: edits.iter().map(|edit| edit.parse().unwrap()).collect(), ..query.clone() }).unwrap()
}

/// The headline's, GLAF's and LOREN's.
fn labels(trace: &Trace) -> [Label; 3] {
    [trace.verdict.unwrap().probs, trace.glaf().unwrap().probs, trace.loren().unwrap().probs].map(|probs| probs.label())
}

/// From 1, as an edit names it.
fn phrase_number(trace: &Trace, words: &str) -> usize {
    1 + trace.loren().unwrap().phrases.iter().position(|phrase| phrase.probe.text.contains(words)).unwrap()
}

fn first_triple(trace: &Trace, title: &str) -> TripleId {
    let sentence = trace.retrieval.as_ref().unwrap().sentences.iter().position(|sentence| sentence.title == title);
    TripleId { sentence: sentence.unwrap(), triple: 0 }
}

#[test]
fn an_answer_decides_its_phrase_and_so_the_verdict() {
    let (mut engine, query) =
        (engine(), given(FERRY, &["The Skarv ferry, 48 metres long, was christened in 1962 in Tromsø."]));
    let trace = edited(&mut engine, &query, &[]);
    assert_eq!(labels(&trace), [Label::Supports; 3]);
    for (words, wrong) in [("Tromsø", "Bergen"), ("1962", "1971"), ("48", "90 metres")] {
        let number = phrase_number(&trace, words);
        let [headline, _, loren] = labels(&edited(&mut engine, &query, &[&format!("answer {number} {wrong}")]));
        assert_eq!([headline, loren], [Label::Refutes; 2], "{wrong}");
        assert_eq!(labels(&edited(&mut engine, &query, &[&format!("answer {number}")]))[0], Label::NotEnoughInfo);
        assert_eq!(labels(&edited(&mut engine, &query, &[&format!("force {number} refutes")]))[0], Label::Refutes);
    }

    let query = given(FERRY, &["The Skarv ferry, 48 metres long, was christened in 1971 in Tromsø."]);
    let (number, trace) = (phrase_number(&trace, "1962"), edited(&mut engine, &query, &[]));
    assert_eq!(labels(&trace), [Label::Refutes; 3]);
    assert_eq!(labels(&edited(&mut engine, &query, &[&format!("answer {number} 1962")]))[0], Label::Supports);
    assert_eq!(labels(&edited(&mut engine, &query, &[&format!("answer {number} 1971")])), labels(&trace));
}

#[test]
fn each_phrase_has_its_own_verdict_and_its_own_answer() {
    let trace = engine().check(&given(FERRY, &["The Skarv ferry was christened in Tromsø in 1971."])).unwrap();
    let found = ["Tromsø", "1962", "48"].map(|words| {
        let phrase = &trace.loren().unwrap().phrases[phrase_number(&trace, words) - 1];
        (phrase.probs.label(), phrase.answer.as_ref().map(|answer| &*answer.text))
    });
    assert_eq!(
        found,
        [(Label::Supports, Some("Tromsø")), (Label::Refutes, Some("1971")), (Label::NotEnoughInfo, None)]
    );
}

#[test]
fn a_chain_of_four_is_followed_among_look_alikes_and_holds_only_if_it_is_whole() {
    let mut engine = engine();
    let mut verdict = |chain: &[&str]| labels(&engine.check(&given(FRESCO, &[chain, &LOOK_ALIKES].concat())).unwrap());
    assert_eq!(verdict(&CHAIN), [Label::Supports; 3]);
    assert_eq!(verdict(&[CHAIN[0], CHAIN[1], CHAIN[3]]), [Label::NotEnoughInfo; 3]);

    // Without "Lake" in the names: docs/models.md has the limit for titles that share a word with the claim.
    let changed = |text: &&str| text.replace("Lake ", "").replace("Austria", "Finland");
    let sentences: Vec<_> = CHAIN.iter().chain(&LOOK_ALIKES).map(changed).collect();
    let contradicted = given(FRESCO, &sentences.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(labels(&engine.check(&contradicted).unwrap()), [Label::Refutes; 3]);
}

#[test]
fn the_chain_goes_with_any_of_its_edges_and_a_link_brings_it_back() {
    let (mut engine, query) = (engine(), given(FRESCO, &[&CHAIN[..], &LOOK_ALIKES].concat()));
    let trace = edited(&mut engine, &query, &[]);
    let best = &trace.graph.as_ref().unwrap().nodes[trace.glaf().unwrap().clauses[0].votes[0].node];
    assert_eq!(
        best.joins.iter().map(|join| (join.by, join.round)).collect::<Vec<_>>(),
        [0, 1, 2].map(|round| (Joiner::Fission, round))
    );
    for join in &best.joins {
        let cut = edited(&mut engine, &query, &[&format!("cut {} {}", join.from, join.to)]);
        assert_eq!(labels(&cut), [Label::NotEnoughInfo; 3], "{join:?}");
        assert!(
            consequences(&trace, &cut)
                .iter()
                .any(|said| said.starts_with("chains gone") && said.contains(&best.id.to_string()))
        );
    }
    let flat = ["flatten fission", "flatten aggregation"];
    assert_eq!(labels(&edited(&mut engine, &query, &flat)), [Label::NotEnoughInfo; 3]);
    let [a, b, c, d] = ["Velm fresco", "Orla Quist", "Brannau", "Lake Tessel"].map(|title| first_triple(&trace, title));
    assert_eq!(
        labels(&edited(&mut engine, &query, &[flat[0], flat[1], &format!("link {a}+{b} {c}+{d}")]))[..2],
        [Label::Supports; 2]
    );
}

#[test]
fn aggregation_joins_the_halves_of_a_conjunction() {
    let sentences =
        ["Skarv ferry | The Skarv ferry was christened in Tromsø in 1962.", "Skarv ferry | It measures 48 metres."];
    let (mut engine, query) = (engine(), given(FERRY, &sentences));
    let trace = edited(&mut engine, &query, &[]);
    assert_eq!(
        trace.graph.as_ref().unwrap().chains().map(|chain| chain.joins[0].by).collect::<Vec<_>>(),
        [Joiner::Aggregation]
    );
    assert_eq!(labels(&trace), [Label::Supports; 3]);
    assert_eq!(labels(&edited(&mut engine, &query, &["flatten aggregation"]))[1], Label::NotEnoughInfo);
}

#[test]
fn pooling_reads_as_many_as_it_is_told_and_a_pinned_node_counts_as_much_as_the_best() {
    let (mut engine, query) =
        (engine(), given("Brannau is in Austria.", &["Brannau | Brannau is in Austria.", LOOK_ALIKES[2], CHAIN[0]]));
    let mut pooled = |edits: &[&str]| -> Vec<_> {
        edited(&mut engine, &query, edits).glaf().unwrap().clauses[0]
            .votes
            .iter()
            .map(|vote| vote.pooled.unwrap())
            .collect()
    };
    assert_eq!([pooled(&[]).len(), pooled(&["pool 3"]).len()], [1, 3]);
    assert!(matches!(pooled(&["pin 3.1"])[..], [best, pinned] if best == pinned));
}

#[test]
fn one_text_has_one_verdict_however_it_arrives() {
    let mut engine = engine();
    for claim in [
        RODNEY_KING,
        "Sausage Party was released in May of 2016.",
        "Microsoft was founded by Bill Gates and promoted by Tim Cook.",
    ] {
        let found = engine.check(&Query::new(claim)).unwrap();
        let pasted: Vec<_> = found
            .evidence()
            .iter()
            .map(|found| Passage { title: found.title.clone(), text: found.text.clone() })
            .collect();
        let mut verdict = |passages: Vec<Passage>| {
            engine
                .check(&Query { evidence: Evidence::Given(passages), ..Query::new(claim) })
                .unwrap()
                .verdict
                .unwrap()
                .probs
        };
        let (retrieved, as_pasted) = (found.verdict.unwrap().probs, verdict(pasted.clone()));
        assert_eq!(as_pasted.label(), retrieved.label(), "{claim}");
        assert_eq!(verdict(pasted.iter().rev().chain(&pasted).cloned().collect()), as_pasted, "{claim}");
        let with_paris = edited(&mut engine, &Query::new(claim), &["add Paris | It is big."]).verdict.unwrap().probs;
        assert!((with_paris.of(retrieved.label()) - retrieved.confidence()).abs() < 0.02, "{claim}");
    }
}
