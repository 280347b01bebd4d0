//! Trains LOREN's pointer, on pairs of which some are labelled phrase by phrase.

use anyhow::{Context, Result};

use super::{Job, heads::plain_phrases, mixture::mixed, pairs::Pair};
use crate::{
    corpus::coverage,
    neural::loren::pointer::{Known, KnownAnswer, Pointer, TaughtPhrases},
    pipeline::{Pointable, Stages},
    trace::{Label, PhraseKind, Probe, Query},
};

/// One claim in this many has its phrases as a user may give them.
const PLAIN_PHRASES_EVERY: usize = 4;
/// A candidate is taken for an answer if the two have this much of their words in common.
const LEAST_OVERLAP: f32 = 0.5;

/// Returns how many pairs it learned from.
pub fn train(job: &Job, stages: &Stages) -> Result<usize> {
    let pairs = mixed(&job.shop.corpus, &job.claims()?, &job.recipe.mixture(), job.limit(), &mut job.random(3))?;
    let encode = |stages: &mut Stages, pair: &Pair| {
        pointable(stages, pair).with_context(|| format!("the claim {:?}", pair.claim))
    };
    let inputs = job.encode_once("phrases", stages, "", &pairs, encode)?;
    let examples: Vec<_> =
        inputs.into_iter().zip(&pairs).filter_map(|(input, pair)| Some((taught(input?, pair), pair.label))).collect();

    let weights = job.weights();
    let pointer = Pointer::new(&weights, stages.width())?;
    job.fit("loren", &weights, &examples, |batch, _| {
        Ok(pointer.loss(&batch.iter().map(|(taught, label)| (taught, *label)).collect::<Vec<_>>()))
    })?;
    job.save("loren", &weights).map(|_| examples.len())
}

fn pointable(stages: &Stages, pair: &Pair) -> Result<Option<Pointable>> {
    let mut query = Query::new(&pair.claim);
    query.validate()?;
    let found = stages.graph_builder().build_from(&pair.claim, &pair.evidence)?;
    if pair.claim.len().is_multiple_of(PLAIN_PHRASES_EVERY) {
        query.phrases = Some(plain_phrases(&pair.claim, &found));
    }
    stages.pointable(&query, &found)
}

fn taught(Pointable { input, probes, candidates, premise }: Pointable, pair: &Pair) -> TaughtPhrases {
    // Where only the claim's label is known, a phrase that the evidence has word for word is not at fault, if another may be.
    let is_innocent = |probe: &Probe| {
        let has_scope = probe.negated || matches!(probe.kind, PhraseKind::Negation | PhraseKind::Quantifier);
        !has_scope && coverage(&probe.text, &premise) == 1.0
    };
    let has_suspect = pair.details.is_none() && !probes.iter().all(is_innocent);
    let known = |probe: &Probe| {
        let label = pair.verdict_on(probe.span).or((has_suspect && is_innocent(probe)).then_some(Label::Supports));
        let answer = match (pair.answer_for(probe.span), label) {
            (Some(words), _) => best_matches(&words, &candidates),
            (None, Some(Label::Supports)) => best_matches(&probe.text, &candidates),
            (None, Some(Label::NotEnoughInfo)) => KnownAnswer::None,
            (None, _) => KnownAnswer::Unknown,
        };
        Known { label, answer }
    };
    TaughtPhrases { input, known: probes.iter().map(known).collect() }
}

fn best_matches(words: &str, candidates: &[String]) -> KnownAnswer {
    let overlaps: Vec<_> =
        candidates.iter().map(|candidate| (coverage(words, candidate) + coverage(candidate, words)) / 2.0).collect();
    let best = overlaps.iter().copied().fold(0.0, f32::max);
    match best > LEAST_OVERLAP {
        true => KnownAnswer::AnyOf((0..candidates.len()).filter(|&at| overlaps[at] == best).collect()),
        false => KnownAnswer::Unknown,
    }
}
