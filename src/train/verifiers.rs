//! Trains GLAF and LOREN in their default forms, and scores them through the whole pipeline.

use anyhow::Result;
use serde_json::json;

use super::{
    Job, Model, attention,
    heads::{Example, HELD_OUT_SETS, balanced, test_examples},
    made::{Facts, chain},
    pointer,
    scores::{Judged, Scores},
};
use crate::{
    analysis::{
        claims::{Claim, Gold},
        dataset::read_labelled,
    },
    files::file_name,
    neural::Pretrained,
    pipeline::{Chains, Checkpoint, Engine, Reach, in_order},
    trace::{Decoding, Label, MAX_CHAIN, Query, Trace, Verifiers},
};

const NOTES: &str = "Scores are for the whole pipeline, on claims that were not trained on. Unseen chains have two to four \
    sentences among look-alikes, and a relation that training had not.";

/// Claims to score on, and their lines where they come from a test's file.
struct Set {
    name: String,
    examples: Vec<Example>,
    lines: Vec<(Claim, Gold)>,
}

pub fn train(job: &Job) -> Result<()> {
    job.shop.parent.hand_down(&job.out)?;
    // Better now than after the training.
    let sets = sets(job)?;
    let stages = job.shop.stages(false, Reach { sentences: job.design.sentences, chains: Chains::Attention })?;
    let verifiers = match job.recipe.model() {
        Model::Glaf => Verifiers::Glaf,
        Model::Loren => Verifiers::Loren,
        _ => Verifiers::Both,
    };
    let mut cards = Vec::new();
    if verifiers.includes(Verifiers::Glaf) {
        cards.push((Model::Glaf, json!({"examples": attention::train(job, &stages)?})));
    }
    if verifiers.includes(Verifiers::Loren) {
        cards.push((Model::Loren, json!({"examples": pointer::train(job, &stages)?})));
    }

    let checkpoint = Checkpoint::open(Some(&job.out))?.calibrated(job.shop.parent.calibration.clone());
    let engine = Engine::load(&checkpoint, job.shop.backend, verifiers, job.shop.corpus.clone())?.without_corrections();
    for set in sets.iter().filter(|set| !set.examples.is_empty()) {
        let mut traces = Vec::new();
        let check =
            |engine: &mut Engine, example: &Example| engine.check(&Query { verifiers, ..example.query.clone() });
        in_order(&engine, job.shop.threads, set.examples.iter(), check, |trace| trace.map(|trace| traces.push(trace)))?;
        for (model, scores) in &mut cards {
            scores[&set.name] = json!(score(*model, &traces, set));
        }
    }
    cards.into_iter().try_for_each(|(model, mut scores)| {
        scores["calibration"] = json!(checkpoint.calibration.0);
        job.write_card(&model.name(), Pretrained::VERIFIER, NOTES, scores)
    })
}

fn sets(job: &Job) -> Result<Vec<Set>> {
    let (held_out, mut random) = (read_labelled(job.held_out()?)?, job.random(2));
    let mut held_out: Vec<_> = held_out.iter().collect();
    random.shuffle(&mut held_out);
    let count = job.recipe.scored.min(held_out.len());
    let chains = Label::ALL.into_iter().cycle().take(count);
    let chains = chains
        .map(|label| Example::of_pair(chain(random.usize(2..=MAX_CHAIN), label, Facts::HeldOut, &mut random).pair));
    let examples = [balanced(&held_out).take(count).collect(), chains.collect()];
    let set = |(name, examples): (&str, _)| Set { name: name.to_owned(), examples, lines: Vec::new() };
    let mut sets: Vec<_> = HELD_OUT_SETS.into_iter().zip(examples).map(set).collect();
    for path in &job.shop.tests {
        let lines = read_labelled(path)?;
        sets.push(Set { name: file_name(path), examples: test_examples(path, &lines)?, lines });
    }
    Ok(sets)
}

fn score(model: Model, traces: &[Trace], set: &Set) -> Scores {
    let judged = |(at, trace): (usize, &Trace)| {
        let verdicts = match model {
            Model::Glaf => Decoding { claim: trace.glaf()?.probs, phrases: Vec::new() },
            _ => trace.loren().map(|loren| Decoding {
                claim: loren.probs,
                phrases: loren.phrases.iter().map(|phrase| phrase.probs).collect(),
            })?,
        };
        let culprits = set.lines.get(at).map_or(&[][..], |(_, gold)| &gold.culprits);
        Some(Judged { verdicts, label: set.examples[at].label, culprits })
    };
    Scores::of(&traces.iter().enumerate().filter_map(judged).collect::<Vec<_>>())
}
