//! Trains LOREN's pointer, on pairs of which some are labelled phrase by phrase.

use anyhow::{Context, Result};

use super::{
    Job,
    heads::plain_phrases,
    mixture::mixed,
    others,
    pairs::{Detail, Pair},
    renamed,
};
use crate::{
    analysis::claims::{Claim, Gold},
    corpus::coverage,
    neural::tasks::loren::pointer::{Known, KnownAnswer, Pointer, PointerInput, TaughtPhrases},
    pipeline::{Pointable, Stages},
    trace::{Evidence, Label, Passage, PhraseKind, Probe, Query, Span},
};

/// One claim in this many has its phrases as a user may give them.
const PLAIN_PHRASES_EVERY: usize = 4;
const TWO_SENTENCES_EVERY: usize = 3;
/// A candidate is taken for an answer if the two have this much of their words in common.
const LEAST_OVERLAP: f32 = 0.5;

/// Returns how many pairs it learned from.
pub fn train(job: &Job, stages: &Stages) -> Result<usize> {
    let claims = job.claims()?;
    let mut pairs = mixed(&job.shop.corpus, &claims, &job.recipe.mixture(), job.limit(), &mut job.random(3))?;
    pairs.extend(to_retrieve(&claims, (pairs.len() as f64 * job.recipe.retrieved / 100.0) as usize));
    pairs.extend(unrelated(&pairs, job.recipe.unrelated));
    pairs.extend(others::pairs(job, stages, job.share_of_limit(job.recipe.others)?)?);
    pairs.extend(renamed::pairs(job, stages)?);
    let encode = |stages: &mut Stages, pair: &Pair| {
        pointable(stages, pair).with_context(|| format!("the claim {:?}", pair.claim))
    };
    let inputs = job.encode_once("phrases", stages, "", &pairs, encode)?;
    let mut examples: Vec<_> =
        inputs.into_iter().zip(&pairs).filter_map(|(input, pair)| Some((taught(input?, pair), pair.label))).collect();
    examples.extend(misplaced(job, stages, &claims)?);

    let weights = job.weights();
    let pointer = Pointer::new(&weights, stages.width())?;
    job.fit("loren", &weights, &examples, |batch, _| {
        Ok(pointer.loss(&batch.iter().map(|(taught, label)| (taught, *label)).collect::<Vec<_>>()))
    })?;
    job.save("loren", &weights).map(|_| examples.len())
}

/// Pairs with no evidence yet. Half are NOT ENOUGH INFO, which has no gold sentence to show how close a search can come.
fn to_retrieve(claims: &[&(Claim, Gold)], count: usize) -> Vec<Pair> {
    let with = |label: Label, count: usize| {
        let claims = claims
            .iter()
            .rev()
            .filter(move |(claim, gold)| gold.label == Some(label) && claim.query.evidence == Evidence::Retrieved);
        claims.take(count).map(move |(claim, _)| Pair::new(Vec::new(), claim.query.claim.clone(), label))
    };
    with(Label::Supports, count / 4)
        .chain(with(Label::Refutes, count / 4))
        .chain(with(Label::NotEnoughInfo, count / 2))
        .collect()
}

/// Claims with the titled evidence of others, which says nothing on any of their phrases. There are `share` for a hundred `pairs`.
fn unrelated(pairs: &[Pair], share: f64) -> Vec<Pair> {
    let is_titled = |pair: &&Pair| matches!(&pair.evidence[..], [passage] if !passage.title.is_empty());
    let crossed = pairs.iter().rev().zip(pairs.iter().filter(is_titled));
    let apart = crossed.filter(|(claimed, found)| coverage(&claimed.claim, &found.premise()) == 0.0);
    let pair = |(claimed, found): (&Pair, &Pair)| {
        let whole = Detail { span: Span::whole(&claimed.claim), label: Some(Label::NotEnoughInfo), filler: None };
        Pair {
            details: Some(vec![whole]),
            ..Pair::new(found.evidence.clone(), claimed.claim.clone(), Label::NotEnoughInfo)
        }
    };
    apart.take((pairs.len() as f64 * share / 100.0) as usize).map(pair).collect()
}

/// Claims with another of their evidence's names in one place, so that finding every word is not enough.
/// That may leave a claim true, false or open, so the encoder says which, and the true ones are left out.
fn misplaced(job: &Job, stages: &Stages, claims: &[&(Claim, Gold)]) -> Result<Vec<(TaughtPhrases, Label)>> {
    let (count, mut random) = (job.share_of_limit(job.recipe.misplaced)?, job.random(4));
    let supported = claims.iter().filter(|(_, gold)| job.recipe.made_examples && gold.label == Some(Label::Supports));
    let pairs = supported.filter_map(|claim| {
        Pair::of(&job.shop.corpus, claim).map(|pair| pair?.with_a_name_misplaced(&mut random)).transpose()
    });
    let pairs = pairs.take(count).collect::<Result<Vec<_>>>()?;
    let encode = |stages: &mut Stages, pair: &Pair| {
        let Some(input) = pointable(stages, pair)? else { return Ok(None) };
        let label = stages.reading(&input.premise, &pair.claim)?.label();
        Ok((label != Label::Supports).then_some((input, label)))
    };
    let labelled = |(encoded, pair): (Option<(Pointable, Label)>, Pair)| {
        let (input, label) = encoded?;
        Some((taught(input, &pair.relabelled(label)), label))
    };
    Ok(job.encode_once("misplaced", stages, "", &pairs, encode)?.into_iter().zip(pairs).filter_map(labelled).collect())
}

fn pointable(stages: &Stages, pair: &Pair) -> Result<Option<Pointable>> {
    let mut query = Query::new(&pair.claim);
    query.validate()?;
    let evidence = if pair.evidence.is_empty() { best_sentences(stages, &query)? } else { pair.evidence.clone() };
    let found = stages.graph_builder().build_from(&pair.claim, &evidence)?;
    if pair.claim.len().is_multiple_of(PLAIN_PHRASES_EVERY) {
        query.phrases = Some(plain_phrases(&pair.claim, &found));
    }
    stages.pointable(&query, &found)
}

/// Mostly one, as GLAF would choose, and now and then two.
fn best_sentences(stages: &Stages, query: &Query) -> Result<Vec<Passage>> {
    let retrieval = stages.retriever().retrieve(query)?;
    let count = if query.claim.len().is_multiple_of(TWO_SENTENCES_EVERY) { 2 } else { 1 };
    let best = retrieval.read().take(count);
    Ok(best.map(|(_, sentence)| Passage { title: sentence.title.clone(), text: sentence.text.clone() }).collect())
}

fn taught(Pointable { input, probes, candidates, premise }: Pointable, pair: &Pair) -> TaughtPhrases {
    let known = |probe: &Probe| {
        let labels = match pair.details {
            Some(_) => pair.verdict_on(probe.span).map_or(Label::ALL.into(), |label| vec![label]),
            None => implied_labels(probe, &probes, &premise, pair),
        };
        let label = if let [label] = labels[..] { Some(label) } else { None };
        let words = pair.answer_for(probe.span).or((label == Some(Label::Supports)).then(|| probe.text.clone()));
        let answer = match words.map(|words| best_matches(&words, &candidates)).filter(|best| !best.is_empty()) {
            Some(any_of) => KnownAnswer { any_of, may_be_none: false },
            None if label == Some(Label::NotEnoughInfo) => KnownAnswer { any_of: Vec::new(), may_be_none: true },
            None => {
                let any_of = match label {
                    Some(Label::Supports) => likely_answers(probe, &probes, &input, &candidates),
                    // What stands in a refuted phrase's place may be another phrase's words.
                    _ => kinds_that_fill(probe.kind).iter().flat_map(|kinds| input.candidates_of(kinds)).collect(),
                };
                KnownAnswer { may_be_none: any_of.is_empty() || labels.contains(&Label::NotEnoughInfo), any_of }
            }
        };
        Known { labels, answer }
    };
    let known = probes.iter().map(known).collect();
    TaughtPhrases { input, known }
}

/// Where no answer is known: the candidates of the likeliest kinds, but for those that are another phrase's words.
fn likely_answers(probe: &Probe, all: &[Probe], input: &PointerInput, candidates: &[String]) -> Vec<usize> {
    let others: Vec<_> = all.iter().filter(|other| other.span != probe.span).map(|other| &*other.text).collect();
    let others = others.join(" ");
    let is_free =
        |at: &usize| coverage(&candidates[*at], &others) < 1.0 || coverage(&probe.text, &candidates[*at]) > 0.0;
    let free = |kinds: &&[PhraseKind]| input.candidates_of(kinds).into_iter().filter(is_free).collect::<Vec<_>>();
    kinds_that_fill(probe.kind).iter().map(free).find(|free| !free.is_empty()).unwrap_or_default()
}

/// In groups, from the likeliest down.
fn kinds_that_fill(blank: PhraseKind) -> &'static [&'static [PhraseKind]] {
    use PhraseKind::*;
    match blank {
        Entity | Noun => &[&[Entity, Noun, Number, Modifier], &[Verb]],
        Number => &[&[Number, Noun], &[Entity, Modifier]],
        Verb => &[&[Verb], &[Noun, Modifier], &[Entity]],
        Modifier | Negation | Quantifier => &[&[Entity, Noun, Number, Verb, Modifier, Negation, Quantifier]],
    }
}

/// What the phrase's verdict may be, where only the claim's label is known.
fn implied_labels(probe: &Probe, all: &[Probe], premise: &str, pair: &Pair) -> Vec<Label> {
    let (claim, is_titled) = (pair.label, pair.evidence.iter().all(|passage| !passage.title.is_empty()));
    let has_scope =
        |probe: &Probe| probe.negated || matches!(probe.kind, PhraseKind::Negation | PhraseKind::Quantifier);
    let is_suspect = |probe: &Probe| has_scope(probe) || coverage(&probe.text, premise) < 1.0;
    let others = || all.iter().filter(|other| other.span != probe.span && is_suspect(other));
    let is_denied = |probe: &Probe| probe.negated || probe.kind == PhraseKind::Negation;
    // With no title, a pronoun may stand for the name.
    let is_unknown_name = probe.kind == PhraseKind::Entity && is_titled && coverage(&probe.text, premise) == 0.0;
    if !is_suspect(probe) && others().next().is_some() {
        vec![Label::Supports]
    } else if claim == Label::Refutes && is_denied(probe) && others().all(|other| other.negated) {
        vec![Label::Refutes]
    } else if claim == Label::NotEnoughInfo && is_unknown_name {
        vec![Label::NotEnoughInfo]
    } else if probe.kind == PhraseKind::Verb && others().any(has_scope) {
        // Evidence often has another word for a verb, and beside a "not" or an "only" that is no fault.
        vec![Label::Supports, Label::NotEnoughInfo]
    } else {
        Label::ALL.into()
    }
}

fn best_matches(words: &str, candidates: &[String]) -> Vec<usize> {
    let overlaps: Vec<_> =
        candidates.iter().map(|candidate| (coverage(words, candidate) + coverage(candidate, words)) / 2.0).collect();
    let best = overlaps.iter().copied().fold(0.0, f32::max);
    (0..candidates.len()).filter(|&at| overlaps[at] == best && best > LEAST_OVERLAP).collect()
}
