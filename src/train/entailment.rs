//! Trains the adapters of the encoder that GLAF and LOREN share, on the short premises that they give it.

use anyhow::Result;
use fastrand::Rng;
use serde_json::json;

use super::{
    job::{Job, share},
    pairs::{Pair, balanced, chained, contrasts},
};
use crate::{
    analysis::claims::{Claim, Gold, read_labelled},
    corpus::Corpus,
    neural::{Pretrained, Weights, verifier::Verifier},
    trace::Label,
};

const HELD_OUT: usize = 1_200;

pub fn train(job: &Job) -> Result<()> {
    // The heads take their claims from the other end.
    let labelled: Vec<_> = job.claims()?.into_iter().rev().collect();
    let examples = match job.recipe.made_examples {
        true => examples(&job.shop.corpus, &labelled, job.limit(), &mut job.random(1))?,
        false => balanced(&job.shop.corpus, &labelled, job.limit())?,
    };
    let held_out = read_labelled(job.held_out()?)?;
    let held_out: Vec<_> = held_out.iter().collect();
    let sets = [balanced(&job.shop.corpus, &held_out, HELD_OUT)?, contrasts(&job.shop.corpus, &held_out)?];
    let score = |weights: &Weights| -> Result<_> {
        let verifier = Verifier::new(weights)?;
        Ok(json!({"as_they_are": accuracy(&verifier, &sets[0])?, "contrasts": accuracy(&verifier, &sets[1])?}))
    };

    let weights = job.weights();
    let verifier = Verifier::new(&weights)?;
    let before = score(&Weights::read(&weights.to_bytes()?, job.shop.backend)?)?;
    job.note(format!("entailment: before training, {before}"));
    job.fit("entailment", &weights, &examples, |batch, _| {
        let premises: Vec<_> = batch.iter().map(|pair| pair.premise()).collect();
        let pairs: Vec<_> = premises.iter().zip(batch).map(|(premise, pair)| (&**premise, &*pair.claim)).collect();
        verifier.loss(&pairs, &batch.iter().map(|pair| pair.label).collect::<Vec<_>>())
    })?;

    let scores =
        json!({"examples": examples.len(), "before": before, "after": score(&job.save("entailment", &weights)?)?});
    let notes = "Scores are accuracies on the second file's claims, which are not trained on: each with its gold sentences, \
        or the likeliest sentence where it has none; and with evidence changed so that two claims swap their labels.";
    job.write_card("entailment", Pretrained::VERIFIER, notes, scores)
}

fn accuracy(verifier: &Verifier, pairs: &[Pair]) -> Result<serde_json::Value> {
    let mut right = 0;
    for pair in pairs {
        right += usize::from(verifier.read(&[(&pair.premise(), &pair.claim)])?[0].gist.probs().label() == pair.label);
    }
    Ok(json!({"pairs": pairs.len(), "accuracy": share(right, pairs.len())}))
}

/// Half are claims as they are, and the rest work against what FEVER's wording and the encoder's memory give away.
fn examples(corpus: &Corpus, claims: &[&(Claim, Gold)], count: usize, random: &mut Rng) -> Result<Vec<Pair>> {
    let plain = balanced(corpus, claims, count)?;
    let (usual, spare) = plain.split_at(plain.len().min(count / 2));
    let mut examples = usual.to_vec();
    examples.extend(contrasts(corpus, claims)?.into_iter().take(count / 5));
    examples.extend(spare.iter().flat_map(|pair| pair.with_other_values(random)).take(count / 10));
    examples.extend(spare.iter().filter_map(Pair::negated).take(count / 14));
    let others = spare.iter().rev().take(count / 10).filter_map(|pair| pair.off_subject(corpus).transpose());
    examples.extend(others.take(count / 20).collect::<Result<Vec<_>>>()?);
    examples.extend((0..count.min(plain.len()) / 12).map(|index| chained(Label::ALL[index % 3], random)));
    examples.iter_mut().filter(|_| random.f32() < 0.3).for_each(Pair::untitle);
    Ok(examples)
}
