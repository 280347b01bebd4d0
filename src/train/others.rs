//! Examples from the files of `--also`, whose claims bring their sentences and come from other fields than the data's.

use std::collections::BTreeSet;

use anyhow::Result;
use fastrand::Rng;

use super::{
    Job,
    pairs::{Detail, Pair},
};
use crate::{
    analysis::claims::{Claim, Gold},
    corpus::{coverage, terms},
    pipeline::Stages,
    trace::{Evidence, Label, MAX_CHAIN, Passage, titled},
};

/// Evidence up to this length is read whole. Of more, a few sentences are chosen, as GLAF will choose them.
const WHOLE_CHARS: usize = 800;
/// A longer excerpt costs more than it teaches.
const MAX_EXCERPT_CHARS: usize = 1_100;
/// Any sentence may share one word with a claim by chance.
const LEAST_NEW_WORDS: usize = 2;
/// An excerpt that lacks more of the claim's words than this, though its source has them, may not support it.
const MAX_LOST_COVERAGE: f32 = 0.12;
/// A sentence is surely needed if the claim loses this share of its words without it.
const LEAST_NEEDED_COVERAGE: f32 = 0.2;
/// One supported pair in this many also comes without a sentence that it needs.
const SHORTENED_EVERY: usize = 2;
/// NOT SUPPORTED is taken for REFUTES only where the encoder is this sure, since it takes much silence to refute.
const SURELY_REFUTED: f32 = 0.95;

/// About `count` pairs: as many from each file, and of those as many supported as not.
pub fn pairs(job: &Job, stages: &Stages, count: usize) -> Result<Vec<Pair>> {
    let (files, mut random) = (job.shop.others()?, job.random(5));
    let (mut pairs, mut unsettled) = (Vec::new(), Vec::new());
    for claims in files {
        for (side, is_supported) in by_support(claims, &mut random).into_iter().zip([true, false]) {
            let side = side.into_iter().filter_map(|(claim, gold)| Some((pair(claim, gold)?, gold)));
            for (at, (pair, gold)) in side.take(count.div_ceil(2 * files.len())).enumerate() {
                if is_supported && job.recipe.made_examples && at.is_multiple_of(SHORTENED_EVERY) {
                    pairs.extend(without_a_sentence(&pair, &mut random));
                }
                if gold.two_way { unsettled.push(pair) } else { pairs.push(pair) }
            }
        }
    }
    let refutes = |stages: &mut Stages, pair: &Pair| Ok(Some(stages.reading(&pair.premise(), &pair.claim)?.refutes));
    let refuted = job.encode_once("unsettled", stages, "", &unsettled, refutes)?;
    pairs.extend(unsettled.into_iter().zip(refuted).map(|(pair, refutes)| match refutes > Some(SURELY_REFUTED) {
        true => pair.relabelled(Label::Refutes),
        false => pair,
    }));
    Ok(pairs)
}

/// The supported claims and the others, each in a random order.
pub fn by_support<'a>(claims: &'a [(Claim, Gold)], random: &mut Rng) -> [Vec<&'a (Claim, Gold)>; 2] {
    let mut claims: Vec<_> = claims.iter().filter(|(_, gold)| gold.label.is_some()).collect();
    random.shuffle(&mut claims);
    let (supported, others) = claims.into_iter().partition(|(_, gold)| gold.label == Some(Label::Supports));
    [supported, others]
}

/// The sentences that between them have most of the claim's words, in their source's order. Each adds `least_gain` words.
pub fn covering(claim: &str, sentences: &[Passage], least_gain: usize) -> Vec<usize> {
    let words = |text: &str| -> BTreeSet<_> {
        terms(text).into_iter().filter(|term| !term.is_stop_word()).map(|term| term.stem).collect()
    };
    let held: Vec<_> = sentences.iter().map(|sentence| words(&titled(&sentence.title, &sentence.text))).collect();
    let (mut missing, mut chosen) = (words(claim), Vec::new());
    while chosen.len() < MAX_CHAIN {
        let gains = held.iter().map(|held| held.intersection(&missing).count()).enumerate();
        let Some((best, gain)) = gains.rev().max_by_key(|(_, gain)| *gain) else { break };
        if gain < least_gain && !chosen.is_empty() {
            break;
        }
        missing.retain(|word| !held[best].contains(word));
        chosen.push(best);
    }
    chosen.sort();
    chosen
}

/// NOT SUPPORTED becomes NOT ENOUGH INFO here. `None` where no short excerpt can stand for the evidence.
fn pair(claim: &Claim, gold: &Gold) -> Option<Pair> {
    let (Evidence::Given(sentences), claim) = (&claim.query.evidence, &claim.query.claim) else { return None };
    let label = if gold.two_way { Label::NotEnoughInfo } else { gold.label? };
    let whole = Pair::new(sentences.clone(), claim.clone(), label);
    let source = whole.premise();
    let chosen: Vec<_> = match gold.evidence.first() {
        Some(needed) => needed.iter().map(|place| place.1 as usize).collect(),
        None if source.len() <= WHOLE_CHARS => (0..sentences.len()).collect(),
        None => covering(claim, sentences, LEAST_NEW_WORDS),
    };
    let evidence = chosen.iter().map(|&at| sentences.get(at).cloned()).collect::<Option<_>>()?;
    let marked = gold.unsupported.iter().map(|&span| Detail { span, label: Some(label), filler: None });
    let details = if gold.unsupported.is_empty() { whole.details.clone() } else { Some(marked.collect()) };
    let pair = Pair { evidence, details, ..whole };
    let excerpt = pair.premise();
    let is_faithful = coverage(claim, &source) - coverage(claim, &excerpt) <= MAX_LOST_COVERAGE;
    (is_faithful && (1..=MAX_EXCERPT_CHARS).contains(&excerpt.len())).then_some(pair)
}

/// What is left of a supported claim's evidence neither supports nor refutes it.
fn without_a_sentence(pair: &Pair, random: &mut Rng) -> Option<Pair> {
    let (mut evidence, covered) = (pair.evidence.clone(), coverage(&pair.claim, &pair.premise()));
    evidence.remove(random.usize(..evidence.len()));
    let rest = Pair::new(evidence, pair.claim.clone(), Label::NotEnoughInfo);
    let lost = covered - coverage(&pair.claim, &rest.premise());
    (!rest.evidence.is_empty() && lost >= LEAST_NEEDED_COVERAGE).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passages(texts: &[&str]) -> Vec<Passage> {
        texts.iter().map(|text| Passage { title: String::new(), text: (*text).into() }).collect()
    }

    #[test]
    fn the_cover_takes_each_part_of_the_claim_once_and_no_chance_word() {
        let source = passages(&[
            "Rain fell on the harbour.",
            "The ferry carries forty cars.",
            "The old ferry carries cars too.",
            "It leaves the harbour at noon daily.",
        ]);
        assert_eq!(covering("The ferry carries forty cars and leaves at noon, in rain.", &source, 2), [1, 3]);
    }

    #[test]
    fn only_a_sentence_that_the_claim_needs_is_taken_out() {
        let evidence = passages(&["The ferry carries forty cars.", "Rain fell."]);
        let pair = Pair::new(evidence, "The ferry carries forty cars.".into(), Label::Supports);
        let made: Vec<_> = (0..20).filter_map(|seed| without_a_sentence(&pair, &mut Rng::with_seed(seed))).collect();
        assert!(!made.is_empty());
        assert!(made.iter().all(|rest| rest.premise() == "Rain fell." && rest.label == Label::NotEnoughInfo));
    }
}
