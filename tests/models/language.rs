//! Triples and phrases, from the trained parser.

use std::path::Path;

use hopscope::{
    pipeline::{Checkpoint, Engine},
    trace::{PhraseKind, Query, Role, Trace, Verifiers},
};

use crate::{backend, check, engine, given};

fn read(sentence: &str) -> Trace {
    check(&given("It is so.", &[sentence]))
}

#[test]
fn each_construction_gives_its_triple() {
    let cases = [
        ("The dam was built by Irish workers.", "(The dam; was built by; Irish workers)", Role::Predicate),
        ("Lisbon, the capital of Portugal, has trams.", "(Lisbon; is; the capital of Portugal)", Role::Predicate),
        ("Ada met a poet who lived in Rome.", "(a poet; lived in; Rome)", Role::Place),
        ("Up is a film made by Pixar.", "(Up; made by; Pixar)", Role::Predicate),
        ("Ann was born in Rome and died in Oslo.", "(Ann; died in; Oslo)", Role::Place),
        ("Ann was born in Rome and raised in Oslo.", "(Ann; was raised in; Oslo)", Role::Place),
        ("Tom sells apples and pears.", "(Tom; sells; pears)", Role::Predicate),
        ("Penguins can not fly south.", "(Penguins; can not fly; south)", Role::Predicate),
        ("In 1970, the family moved to Leeds.", "(the family; moved in; 1970)", Role::Time),
        ("Ann left because it rained.", "(Ann; left because; it rained)", Role::Reason),
        ("Ann went home to feed the cat.", "(Ann; went to; feed the cat)", Role::Purpose),
        ("Marie Curie | She discovered radium.", "(Marie Curie; discovered; radium)", Role::Predicate),
        ("Jaws (film) | The film won three awards.", "(Jaws; won; three awards)", Role::Predicate),
        ("Alan Turing (23 June 1912 – 7 June 1954) was a logician.", "(Alan Turing; died; 7 June 1954)", Role::Time),
        ("Australia | Its capital is Canberra.", "(Australia's capital; is; Canberra)", Role::Predicate),
        ("The mill was built between 1930 and 1932.", "(The mill; was built between; 1930 and 1932)", Role::Time),
        ("RESULTS Pain fell in June.", "(Pain; fell in; June)", Role::Time),
        ("Ann wrote Emma, The Fall of the House and Ivy.", "(Ann; wrote; The Fall of the House)", Role::Predicate),
        ("The car was completed.", "(The car; was; completed)", Role::Predicate),
        (
            "Ellie is a film written and directed by Scott Coffey.",
            "(Ellie; directed by; Scott Coffey)",
            Role::Predicate,
        ),
        ("🙂 !!!", "(; ; 🙂 !!!)", Role::Sentence),
    ];
    for (sentence, triple, role) in cases {
        let found: Vec<_> = read(sentence)
            .graph
            .unwrap()
            .nodes
            .iter()
            .map(|node| (node.triple.to_string(), node.triple.role))
            .collect();
        assert!(found.contains(&(triple.to_owned(), role)), "{sentence} gave {found:?}");
    }
}

#[test]
fn no_triple_lacks_its_object_or_hangs_on_a_relative_pronoun() {
    for sentence in [
        "The Sun is the star around which the Earth moves.",
        "It follows a sausage who learns what happens to food once it is bought.",
        "Vik lies in a bay, which is in turn part of a fjord.",
        "The firm collapsed, and Ann left.",
    ] {
        for triple in read(sentence).graph.unwrap().nodes.into_iter().map(|node| node.triple) {
            let is_whole = !["", "turn"].contains(&&*triple.object.text) && triple.subject.text != "what";
            assert!(is_whole && !triple.relation.text.ends_with("which"), "{triple}");
        }
    }
}

#[test]
fn a_date_or_a_word_with_hyphens_is_one_phrase_and_a_connective_is_none() {
    let trace = check(&given("However, Walls died on 19 September 1984, aged ninety-two.", &[]));
    let phrases: Vec<_> = trace.loren().unwrap().phrases.iter().map(|phrase| &*phrase.probe.text).collect();
    assert_eq!(phrases, ["Walls", "died", "19 September 1984", "aged", "ninety-two"]);
}

#[test]
fn a_triples_spans_hold_its_words() {
    let sentence = "🙂 Penélope Cruz, a Spanish actress, won an Oscar in 2009.";
    let nodes = read(sentence).graph.unwrap().nodes;
    assert!(nodes.len() >= 3);
    for part in nodes.iter().flat_map(|node| [&node.triple.subject, &node.triple.object]) {
        assert_eq!(part.spans.iter().map(|span| span.of(sentence)).collect::<Vec<_>>().join(" "), part.text);
    }
}

#[test]
fn for_the_original_heads_a_claim_has_a_clause_for_each_predicate() {
    let checkpoint = Checkpoint::open(Some(Path::new("tests/fixtures/stored/1/checkpoint"))).unwrap();
    let mut engine = Engine::load(&checkpoint, backend(), Verifiers::Glaf, engine().corpus().clone()).unwrap();
    let mut clauses = |claim| -> Vec<_> {
        engine
            .check(&Query { verifiers: Verifiers::Glaf, ..given(claim, &[]) })
            .unwrap()
            .graph
            .unwrap()
            .clauses
            .into_iter()
            .map(|clause| clause.text)
            .collect()
    };
    assert_eq!(
        clauses("The mill was built by Romans and restored by monks."),
        ["The mill was built by Romans.", "The mill was restored by monks."]
    );
    assert_eq!(clauses("Ann sings or dances in Paris."), ["Ann sings or dances in Paris."]);
}

#[test]
fn negations_and_quantifiers_are_phrases() {
    use PhraseKind::*;
    let phrases = check(&given("Tom did not visit only the old towns in 1999.", &[])).loren().unwrap().clone().phrases;
    let found: Vec<_> = phrases.iter().map(|phrase| (&*phrase.probe.text, phrase.probe.kind)).collect();
    let wanted = [
        ("Tom", Entity),
        ("not", Negation),
        ("visit", Verb),
        ("only", Quantifier),
        ("the old towns", Noun),
        ("1999", Number),
    ];
    assert_eq!(found, wanted);
    assert_eq!(phrases[5].probe.cloze, "Tom did not visit only the old towns in ____.");
}
