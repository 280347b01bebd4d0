//! Trains the adapters of the encoder that GLAF and LOREN share, on the short premises that they give it.

use anyhow::Result;
use serde_json::json;

use super::{
    job::{Job, share},
    made::{Facts, chain, details},
    mixture::mixed,
    others,
    pairs::{Pair, balanced, contrasts},
    renamed,
};
use crate::{
    analysis::dataset::read_labelled,
    neural::{
        Pretrained, Weights,
        tasks::verifier::{Entailment, Labelled},
    },
    pipeline::{Chains, Reach, Trained},
    trace::{Label, MAX_CHAIN},
};

/// Of each kind of pair that is scored, one for this many that are trained on.
const HELD_OUT_RATIO: usize = 50;
const LEAST_HELD_OUT: usize = 30;

pub fn train(job: &Job) -> Result<()> {
    // The heads take their claims from the other end.
    let (corpus, claims): (_, Vec<_>) = (&job.shop.corpus, job.claims()?.into_iter().rev().collect());
    let mut examples = mixed(corpus, &claims, &job.recipe.mixture(), job.limit(), &mut job.random(1))?;
    if !job.shop.also.is_empty() || job.recipe.renamed > 0.0 {
        let stages = job.shop.stages(false, Reach { sentences: None, chains: Chains::Attention })?;
        examples.extend(others::pairs(job, &stages, job.share_of_limit(job.recipe.others)?)?);
        examples.extend(renamed::pairs(job, &stages)?);
    }

    let weights = match job.recipe.warm_start {
        true => job
            .shop
            .parent
            .load(Trained::Entailment, job.shop.backend, |parent| Ok(job.weights().starting_from(parent)))?,
        false => job.weights(),
    };
    let verifier = Entailment::new(&weights)?;
    let tagger = verifier.tagger(&weights)?;
    job.fit("entailment", &weights, &examples, |batch, _| {
        let verdicts: Vec<_> = batch.iter().map(|pair| |span| pair.verdict_on(span)).collect();
        let labelled = batch.iter().zip(&verdicts).map(|(pair, verdict_on)| Labelled {
            premise: pair.premise(),
            claim: &pair.claim,
            label: pair.label,
            verdict_on,
        });
        verifier.loss(&tagger, &labelled.collect::<Vec<_>>())
    })?;

    let after = scores(job, &job.save("entailment", &weights)?, (examples.len() / HELD_OUT_RATIO).max(LEAST_HELD_OUT))?;
    let notes = "Scores are accuracies on pairs that are not trained on: the second file's claims, each with its gold sentences or \
        the likeliest sentence where it has none; those with evidence changed so that two claims swap their labels; and made \
        claims with facts that training had not.";
    job.write_card("entailment", Pretrained::VERIFIER, notes, json!({"examples": examples.len(), "after": after}))
}

fn scores(job: &Job, weights: &Weights, count: usize) -> Result<serde_json::Value> {
    let (verifier, held_out) = (Entailment::new(weights)?, read_labelled(job.held_out()?)?);
    let (held_out, corpus, mut random): (Vec<_>, _, _) = (held_out.iter().collect(), &job.shop.corpus, job.random(2));
    let labels = || Label::ALL.into_iter().cycle().take(count);
    let made: Vec<_> = labels().map(|label| details(label, Facts::HeldOut, &mut random)).collect();
    let chained = |label| chain(random.usize(2..=MAX_CHAIN), label, Facts::HeldOut, &mut random).as_read(&mut random);
    let sets = [
        ("as_they_are", balanced(corpus, &held_out, count)?),
        ("contrasts", contrasts(corpus, &held_out)?.into_iter().take(count).collect()),
        ("details", made),
        ("chains", labels().map(chained).collect()),
    ];
    sets.into_iter().map(|(name, pairs)| Ok((name, accuracy(&verifier, &pairs)?))).collect()
}

fn accuracy(verifier: &Entailment, pairs: &[Pair]) -> Result<serde_json::Value> {
    let mut right = 0;
    for pair in pairs {
        right += usize::from(verifier.read(&[(&pair.premise(), &pair.claim)])?[0].pooled.probs().label() == pair.label);
    }
    Ok(json!({"pairs": pairs.len(), "accuracy": share(right, pairs.len())}))
}
