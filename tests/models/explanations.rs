//! The numbers in a trace are the ones that made its verdict. The sums here use nothing of the library.

use hopscope::trace::{Attention, Graph, Hops, Joiner, Loren, Phrase, Query, Scaling, Timings, Trace};

use crate::{RODNEY_KING, check, engine, given};

fn assert_close(actual: impl IntoIterator<Item = f32>, wanted: impl IntoIterator<Item = f32>) {
    let (actual, wanted): (Vec<_>, Vec<_>) = (actual.into_iter().collect(), wanted.into_iter().collect());
    assert!(
        actual.len() == wanted.len() && actual.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 1e-3),
        "{actual:?} is not {wanted:?}"
    );
}

fn soft_logic(parts: &[[f32; 3]]) -> [f32; 3] {
    let supports: f32 = parts.iter().map(|part| part[0]).product();
    let refutes = 1.0 - parts.iter().map(|part| 1.0 - part[1]).product::<f32>();
    [supports, refutes, 1.0 - supports - refutes]
}

/// Each row is the softmax of the scores that are open to it, and of a 0 for none.
fn assert_softmax(attention: &Attention, graph: &Graph) {
    let axes = attention.axes.as_ref().unwrap();
    for (row, &node) in axes.rows.iter().enumerate() {
        let is_open =
            |column: &usize| !graph.nodes[node].id.sentences().any(|at| at == graph.nodes[*column].id.first.sentence);
        let cells = axes.columns.iter().zip(&attention.scores[row]);
        let odds: Vec<_> = cells
            .map(|(column, score)| f32::from(is_open(column)) * (score * attention.scale).exp())
            .chain([1.0])
            .collect();
        let weights = attention.weights[row].iter().copied().chain([axes.none[row]]);
        assert_close(weights, odds.iter().map(|cell| cell / odds.iter().sum::<f32>()));
    }
}

/// Every chain stands on an edge of a heat map that was strong enough, from a node that was in play.
fn assert_chains_follow_edges(hops: &Hops, graph: &Graph) {
    for chain in graph.chains() {
        let (join, triples) = (chain.joins.last().unwrap(), chain.id.triples().collect::<Vec<_>>());
        assert_eq!(join.round + 2, triples.len());
        let round = &hops.rounds[join.round];
        let attention = if join.by == Joiner::Fission { &round.fission } else { &round.aggregation };
        let axes = attention.axes.as_ref().unwrap();
        let is_start = |node: &usize| graph.nodes[*node].id.triples().eq(triples[..triples.len() - 1].iter().copied());
        let cells = axes.columns.iter().zip(&attention.weights[axes.rows.iter().position(is_start).unwrap()]);
        let on_sentence = cells.filter(|(column, _)| graph.nodes[**column].id.first.sentence == join.to.sentence);
        assert_close([on_sentence.map(|(_, weight)| weight).sum()], [join.weight]);
        assert!(join.weight >= hopscope::trace::STRONG_EDGE);
    }
}

/// GLAF's verdict, from the last pooling and the readings of the nodes that it kept.
fn replay(hops: &Hops, trace: &Trace) -> [f32; 3] {
    let (graph, sentences) = (trace.graph.as_ref().unwrap(), &trace.retrieval.as_ref().unwrap().sentences);
    assert_chains_follow_edges(hops, graph);
    for round in &hops.rounds {
        assert_softmax(&round.fission, graph);
        assert_softmax(&round.aggregation, graph);
        let ranked: Vec<_> = round.pooling.iter().filter(|pooled| pooled.share > 0.0).collect();
        let total: f32 = ranked.iter().map(|pooled| (10.0 * pooled.score).exp()).sum();
        assert_close(
            ranked.iter().map(|pooled| pooled.share),
            ranked.iter().map(|pooled| (10.0 * pooled.score).exp() / total),
        );
    }
    let last = hops.rounds.last().unwrap();
    let mut kept: Vec<_> = last.nodes.iter().zip(&last.pooling).filter(|(_, pooled)| pooled.kept).collect();
    kept.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    assert_eq!(kept.len(), hops.readings.len());
    let mut weights = Vec::new();
    for ((node, pooled), reading) in kept.into_iter().zip(&hops.readings) {
        let texts: Vec<_> = graph.nodes[*node].id.sentences().map(|at| sentences[at].titled()).collect();
        assert_eq!(reading.premise, texts.join(" "));
        weights.push(pooled.share * (1.05 - reading.probs.nei));
    }
    let total: f32 = weights.iter().sum();
    [0, 1, 2].map(|label| {
        weights
            .iter()
            .zip(&hops.readings)
            .map(|(weight, reading)| weight / total * reading.probs.to_array()[label])
            .sum()
    })
}

/// LOREN's verdict, from each answer's confidence and the verdict on it.
fn judge(loren: &Loren, Scaling { powers, mut weights, per_doubling }: Scaling) -> [f32; 3] {
    weights[0] *= per_doubling.powf((loren.phrases.len() as f32).log2());
    let verdict = |phrase: &Phrase| {
        let confidence = phrase.answer.as_ref().or(phrase.guess.as_ref()).unwrap().confidence;
        let [supports, refutes, _] = phrase.premise_probs.unwrap().to_array().map(|share| share * confidence);
        let raw = [supports, refutes, (1.0 - supports - refutes).max(0.0)];
        let odds = [0, 1, 2].map(|label| raw[label].powf(powers[label]) * weights[label]);
        odds.map(|share| share / odds.iter().sum::<f32>())
    };
    soft_logic(&loren.phrases.iter().map(verdict).collect::<Vec<_>>())
}

#[test]
fn both_verdicts_follow_from_the_trace_alone() {
    let sentences = [
        "Harlow Mill | Harlow Mill, a brick mill in Kent, was built by Edith Crane and John Crane in 1804 and burned in 1890.",
        "Edith Crane | She was an engineer, a painter and a farmer who lived in Dover, Deal and Rye.",
        "Rye | Rye is a port in Sussex.",
    ];
    let claims = [
        "Harlow Mill was built by an engineer and sold by a baker.",
        "Harlow Mill was built by a painter who lived in a port in Fife.",
    ];
    for query in [Query::new(RODNEY_KING), given(claims[0], &sentences), given(claims[1], &sentences)] {
        let trace: Trace = serde_json::from_str(&serde_json::to_string(&check(&query)).unwrap()).unwrap();
        let (glaf, loren, verdict) = (trace.glaf().unwrap(), trace.loren().unwrap(), trace.verdict.unwrap());
        let by_graph = replay(&glaf.clauses[0], &trace);
        let by_phrases = judge(loren, trace.setup.calibration.as_ref().unwrap().1.phrases);
        assert_close(glaf.probs.to_array(), by_graph);
        assert_close(loren.probs.to_array(), by_phrases);
        assert_close(verdict.probs.to_array(), (0..3).map(|label| 0.4 * by_graph[label] + 0.6 * by_phrases[label]));
    }
}

#[test]
fn glaf_reads_two_sentences_together_only_along_a_chain() {
    let trace = check(&given("Ann is a poet.", &["Ann | Ann is a poet.", "Bob | Bob is a cook."]));
    assert!(trace.glaf().unwrap().clone().clauses[0].readings.iter().all(|reading| reading.sentences.len() == 1));
}

#[test]
fn a_claim_gives_the_same_trace_from_memory() {
    let mut engine = engine();
    let mut untimed = || Trace { milliseconds: Timings::default(), ..engine.check(&Query::new(RODNEY_KING)).unwrap() };
    assert_eq!(untimed(), untimed());
}
