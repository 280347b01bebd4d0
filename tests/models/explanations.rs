//! The numbers in a trace are the ones that made its verdict. The sums here use nothing of the library.

use hopscope::trace::{Attention, Hops, Probs, Query, Timings, Trace};

use crate::{RODNEY_KING, check, engine, given};

fn assert_close(own: impl IntoIterator<Item = f32>, wanted: impl IntoIterator<Item = f32>) {
    let (own, wanted): (Vec<_>, Vec<_>) = (own.into_iter().collect(), wanted.into_iter().collect());
    assert!(
        own.len() == wanted.len() && own.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 1e-4),
        "{own:?} is not {wanted:?}"
    );
}

fn soft_logic(parts: &[[f32; 3]]) -> [f32; 3] {
    let supports: f32 = parts.iter().map(|part| part[0]).product();
    let refutes = 1.0 - parts.iter().map(|part| 1.0 - part[1]).product::<f32>();
    [supports, refutes, 1.0 - supports - refutes]
}

fn assert_softmax(attention: &Attention) {
    for (cosines, weights) in attention.cosines.iter().zip(&attention.weights) {
        let odds: Vec<_> = cosines.iter().map(|cosine| (cosine * attention.scale).exp()).collect();
        assert_close(weights.clone(), odds.iter().map(|own| own / odds.iter().sum::<f32>()));
    }
}

/// The clause's verdict, from its last round of pooling and its votes.
fn replay(hops: &Hops, nodes: usize) -> [f32; 3] {
    let (mut alive, mut shares): (Vec<_>, Vec<_>) = ((0..nodes).collect(), Vec::new());
    for (round, size) in hops.rounds.iter().zip([10, 5, 3]) {
        assert_eq!(round.nodes, alive);
        assert_softmax(&round.fission);
        assert_softmax(&round.aggregation);
        let mut ranked: Vec<_> = round.nodes.iter().zip(&round.pooling).collect();
        ranked.sort_by(|a, b| b.1.cosine.total_cmp(&a.1.cosine));
        assert!(ranked.iter().enumerate().all(|(rank, (_, pooled))| pooled.kept == (rank < size)));
        ranked.truncate(size);
        ranked.sort_by_key(|(node, _)| **node);
        (alive, shares) = ranked.into_iter().map(|(node, pooled)| (*node, pooled.share)).unzip();
    }
    assert_eq!(hops.votes.iter().map(|vote| vote.node).collect::<Vec<_>>(), alive);
    assert_close(
        hops.votes.iter().map(|vote| vote.share),
        shares.iter().map(|share| share / shares.iter().sum::<f32>()),
    );
    [0, 1, 2].map(|label| hops.votes.iter().map(|vote| vote.share * vote.probs.to_array()[label]).sum())
}

#[test]
fn the_verdict_follows_from_the_trace_alone() {
    let sentences = [
        "Harlow Mill | Harlow Mill, a brick mill in Kent, was built by Edith Crane and John Crane in 1804 and burned in 1890.",
        "Edith Crane | She was an engineer, a painter and a farmer who lived in Dover, Deal and Rye.",
    ];
    for query in
        [Query::new(RODNEY_KING), given("Harlow Mill was built by an engineer and sold by a baker.", &sentences)]
    {
        let trace: Trace = serde_json::from_str(&serde_json::to_string(&check(&query)).unwrap()).unwrap();
        let (glaf, loren, verdict) = (trace.glaf.unwrap(), trace.loren.unwrap(), trace.verdict.unwrap());
        let nodes = trace.graph.unwrap().nodes.len();
        let by_graph = soft_logic(&glaf.clauses.iter().map(|hops| replay(hops, nodes)).collect::<Vec<_>>());
        assert_close(glaf.probs.to_array(), by_graph);

        let last = loren.rounds.last().unwrap();
        assert_eq!(loren.phrases.iter().map(|phrase| phrase.probs).collect::<Vec<_>>(), last.phrases);
        assert_close(
            loren.logic.to_array(),
            soft_logic(&last.phrases.iter().copied().map(Probs::to_array).collect::<Vec<_>>()),
        );
        let mixed = (0..3)
            .map(|at| verdict.glaf_weight * by_graph[at] + (1.0 - verdict.glaf_weight) * last.claim.to_array()[at]);
        assert_close(verdict.probs.to_array(), mixed);
        assert!((0.25..=0.75).contains(&verdict.glaf_weight));
    }
}

#[test]
fn glaf_reads_two_sentences_together_only_along_a_chain() {
    let trace = check(&given("Ann is a poet.", &["Ann | Ann is a poet.", "Bob | Bob is a cook."]));
    assert!(trace.glaf.unwrap().clauses[0].readings.iter().all(|reading| reading.sentences.len() == 1));
}

#[test]
fn a_claim_gives_the_same_trace_from_memory() {
    let mut engine = engine();
    let mut untimed = || Trace { milliseconds: Timings::default(), ..engine.check(&Query::new(RODNEY_KING)).unwrap() };
    assert_eq!(untimed(), untimed());
}
