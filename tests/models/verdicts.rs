//! What a user expects of a claim, from retrieval to the culprit.

use hopscope::trace::{Label, Origin, Probs, Query, Span, Trace, Verifiers};

use crate::{RODNEY_KING, check, engine, given};

const MILL: &str = "Harlow Mill | Harlow Mill was built by Edith Crane in 1804.";

fn label(trace: &Trace) -> Label {
    trace.verdict.unwrap().probs.label()
}

#[test]
fn the_second_hop_finds_the_county_and_a_chain_decides() {
    let trace = check(&Query::new(RODNEY_KING));
    assert_eq!(label(&trace), Label::Supports);
    let (retrieval, graph) = (trace.retrieval.clone().unwrap(), trace.graph.clone().unwrap());
    let (_, county) = retrieval.read().find(|(_, sentence)| sentence.title == "Los Angeles County").unwrap();
    assert!(matches!(&county.origin, Origin::SecondHop { from, .. } if from.0 == "1992_Los_Angeles_riots"));
    let votes = &trace.glaf().unwrap().clone().clauses[0].votes;
    let best = votes.iter().max_by(|a, b| a.share.total_cmp(&b.share)).unwrap();
    let chain: Vec<_> = graph.nodes[best.node].id.sentences().map(|at| &retrieval.sentences[at]).collect();
    assert!(chain.iter().any(|sentence| sentence.text.contains("riots")), "{chain:?}");
    assert!(chain.iter().any(|sentence| sentence.title == "Los Angeles County"), "{chain:?}");
}

#[test]
fn a_chain_holds_only_through_its_bridge() {
    let verdict = |second| {
        let query = given(
            "Saltmarsh is a poem by a sailor from Wales.",
            &["Saltmarsh | Saltmarsh is a poem by Idris Vane.", second],
        );
        label(&check(&Query { verifiers: Verifiers::Glaf, ..query }))
    };
    assert_eq!(verdict("Idris Vane | Idris Vane is a sailor from Wales."), Label::Supports);
    assert_eq!(verdict("Idris Vane | Idris Vane is a sailor from Ghana."), Label::Refutes);
    assert_eq!(verdict("Owen Pell | Owen Pell is a sailor from Wales."), Label::NotEnoughInfo);
}

#[test]
fn a_claim_about_two_things_needs_a_sentence_on_each() {
    let people = [
        "Ida Holt | Ida Holt (born 4 May 1931) is a Danish painter.",
        "Per Moe | Per Moe (born 9 June 1968) is a Danish cook.",
    ];
    for claim in [
        "Ida Holt and Per Moe are both Danish.",
        "Ida Holt is a painter. Per Moe is a cook.",
        "Ida Holt is older than Per Moe.",
    ] {
        assert_eq!(label(&check(&given(claim, &people))), Label::Supports, "{claim}");
        assert_eq!(label(&check(&given(claim, &people[..1]))), Label::NotEnoughInfo, "{claim}");
    }
}

#[test]
fn a_claim_in_lower_case_gets_the_same_label() {
    for (claim, wanted) in
        [("harlow mill was built by edith crane", Label::Supports), ("harlow mill was built in 1921", Label::Refutes)]
    {
        assert_eq!(label(&check(&given(claim, &[MILL]))), wanted, "{claim}");
    }
}

#[test]
fn a_sentence_that_only_introduces_a_wrong_name_does_not_confirm_it() {
    let evidence = [MILL, "Amos Pike | Amos Pike was an English engineer."];
    let trace = check(&given("Harlow Mill was built by Amos Pike.", &evidence));
    assert_eq!((label(&trace), trace.graph.unwrap().chains().count()), (Label::Refutes, 0));
}

#[test]
fn the_culprit_is_named_and_corrected() {
    let cases = [
        ("Harlow Mill was built by Edith Crane in 1921.", "1921"),
        ("Harlow Mill was not built by Edith Crane in 1804.", "not"),
    ];
    for (claim, culprit) in cases {
        let trace = check(&given(claim, &[MILL]));
        assert_eq!(label(&trace), Label::Refutes);
        let loren = trace.loren().unwrap().clone();
        assert_eq!(loren.culprits().map(|phrase| &*phrase.probe.text).collect::<Vec<_>>(), [culprit]);
        assert_eq!(loren.corrected.unwrap(), "Harlow Mill was built by Edith Crane in 1804.");
    }
}

#[test]
fn given_phrases_keep_their_order_and_take_a_negations_fault() {
    let phrases = Some(vec![Span::new(29, 40), Span::new(0, 11)]);
    let loren = check(&Query { phrases, ..given("Harlow Mill was not built by Edith Crane.", &[MILL]) })
        .loren()
        .unwrap()
        .clone();
    let found: Vec<_> = loren.phrases.iter().map(|phrase| (&*phrase.probe.text, phrase.probs.label())).collect();
    assert_eq!(found, [("Edith Crane", Label::Refutes), ("Harlow Mill", Label::Supports)]);
}

#[test]
fn without_evidence_nothing_is_known() {
    for query in
        [given("Ann is not only a poet.", &[]), given("Ann sings.", &[" "]), Query::new("🙂"), Query::new("Qzxv wkpt.")]
    {
        assert_eq!(check(&query).verdict.unwrap().probs, Probs::certain(Label::NotEnoughInfo), "{query:?}");
    }
    assert_eq!(label(&check(&Query::new("Zorblat Quenn was born in France."))), Label::NotEnoughInfo);
}

#[test]
fn an_exponent_or_a_fraction_is_no_digit_of_the_number_before_it() {
    for (raised, flat) in [("10⁶", "106"), ("1½", "11")] {
        let [raised, flat] = [raised, flat].map(|amount| format!("Lake Tarn holds {amount} litres."));
        assert_eq!(label(&check(&given(&raised, &[&raised]))), Label::Supports);
        assert_ne!(label(&check(&given(&flat, &[&raised]))), Label::Supports);
    }
}

#[test]
fn a_long_sentence_is_read_in_marked_windows() {
    let long =
        format!("{} Harlow Mill was built in 1804.", "Rain fell on the hills and the road and the river, ".repeat(40));
    let trace = check(&Query { verifiers: Verifiers::Glaf, ..given("Harlow Mill was built in 1804.", &[&long]) });
    assert_eq!(label(&trace), Label::Supports);
    assert!(trace.retrieval.clone().unwrap().sentences.iter().all(|sentence| sentence.window.is_some()));
}

#[test]
fn any_text_gets_a_verdict() {
    let pieces = [
        "Paris",
        "is",
        "not",
        "and",
        "of",
        "(",
        ")",
        ",",
        ".",
        "'s",
        "n't",
        "1999",
        "–",
        "🙂",
        "e\u{301}",
        "\u{301}",
        "שלום",
        "中文",
        "\x1b[2J",
        "[SEP]",
        "<s>",
        "İ",
        "ß",
        "(born 1950)",
        "who",
        "\n",
        "\u{200b}",
        "She",
        "only",
    ];
    let (mut random, mut engine) = (fastrand::Rng::with_seed(1), engine());
    let mut text = || {
        (0..random.usize(1..9))
            .map(|_| format!("{}{}", pieces[random.usize(..pieces.len())], ["", " ", " "][random.usize(..3)]))
            .collect::<String>()
    };
    for _ in 0..40 {
        let query = given(&(text() + "x"), &[&format!("{} | {}", text(), text()), &text()]);
        let probs = engine.check(&query).unwrap_or_else(|error| panic!("{query:?}: {error}")).verdict.unwrap().probs;
        assert!((probs.to_array().iter().sum::<f32>() - 1.0).abs() < 1e-3, "{query:?} gave {probs:?}");
    }
}

#[test]
fn sentences_meet_at_a_name_however_they_spell_or_place_it() {
    let cases = [
        (
            "The Orla flows into a lake in Peru.",
            ["Orla | The Orla flows into Lake Tesmin.", "Tesmin | Lake Tesmin lies in Peru."],
        ),
        (
            "Vandor is the capital of a country whose currency is the peso.",
            ["Vandor | Vandor is the capital of Keslia.", "Keslia | The currency of Keslia is the peso."],
        ),
        ("Ida Moen, a skier, lives in Oslo.", ["Ida Moen | Ida Moen is a skier.", "Ida Moen | Moen lives in Oslo."]),
    ];
    for (claim, sentences) in cases {
        let trace = check(&given(claim, &sentences));
        assert_eq!(trace.graph.clone().unwrap().chains().count(), 1, "{claim}");
        assert_eq!(trace.glaf().unwrap().clone().probs.label(), Label::Supports, "{claim}");
    }
}
