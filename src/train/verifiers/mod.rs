//! Trains GLAF's and LOREN's heads. The encoders are frozen, so each example is encoded once and cached.

mod examples;

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use self::examples::{Example, Features, balanced, changed, generated, varied};
use super::{
    Claims,
    job::{Job, Schedule, share},
};
use crate::{
    analysis::claims::{Claim, Gold},
    files::write_atomically,
    neural::{
        CALIBRATION, Loss, Pretrained, Weights,
        glaf::{Controls, GlafHead, Lesson},
        loren::{Dossier, LorenHead},
    },
    pipeline::{Checkpoint, Encoders, Stages, Trained, in_order},
    trace::{Label, Probs, Verifiers},
};

const SCHEDULE: Schedule = Schedule { epochs: 4, batch: 32, rate: 1.5e-3, weight_decay: 0.1, prefix: "" };
const CALIBRATING: Schedule = Schedule { epochs: 8, batch: 128, rate: 4e-3, weight_decay: 0.0, prefix: CALIBRATION };
const EXAMPLES: usize = 8_000;
/// There is one held-out claim for this many examples, and one held-out chain for the next.
const HELD_OUT_RATIO: usize = 5;
const CHAIN_RATIO: usize = 40;
/// A killed run loses at most this many examples' work.
const CHUNK: usize = 100;

/// What the two heads have in common, as training sees them.
trait Head: Sized {
    type Input;
    const NAME: &str;
    fn build(weights: &Weights) -> Result<Self>;
    fn input(features: &Features) -> Option<&Self::Input>;
    fn batch_loss(&self, batch: &[(&Self::Input, Label)], calibrating: bool) -> Loss;
    fn verdict(&self, input: &Self::Input) -> Probs;
}

pub fn train(job: &Job, claims: &Claims, held_out: &[(Claim, Gold)], checkpoint: &Checkpoint) -> Result<()> {
    let count = claims.limit.unwrap_or(EXAMPLES);
    let mut held_out: Vec<_> = held_out.iter().collect();
    job.random(1).shuffle(&mut held_out);
    let (labelled, mut random) = (claims.shuffled(job), job.random(2));
    let changed = changed(&claims.corpus, &labelled, count, &mut job.random(4))?;
    let sets: [Vec<_>; 3] = [
        varied(balanced(&labelled), changed.into_iter(), job.random(3)).take(count).collect(),
        balanced(&held_out).take(count.div_ceil(HELD_OUT_RATIO)).collect(),
        (0..count.div_ceil(CHAIN_RATIO)).map(|index| generated(index, true, &mut random)).collect(),
    ];

    let encoders = Encoders::load(checkpoint, job.backend, Verifiers::Both)?;
    let stages = Stages::new(encoders.into(), claims.corpus.clone());
    let parents = checkpoint.hash(&[Trained::Parser, Trained::Ranker, Trained::Reader, Trained::Entailment]);
    let source = format!("{parents} {} {} {:?}", claims.corpus.name, claims.corpus.page_count(), job.backend);
    let [training, held_out, chains] = sets.each_ref().map(|examples| encode(job, &stages, &source, examples));
    let sets = [training?, held_out?, chains?];
    fit::<GlafHead>(job, &sets, &parents)?;
    fit::<LorenHead>(job, &sets, &parents)
}

fn encode(job: &Job, stages: &Stages, source: &str, examples: &[Example]) -> Result<Vec<Features>> {
    let mut all = Vec::new();
    for chunk in examples.chunks(CHUNK) {
        let cache = job.scratch("features", &format!("{source} {}", serde_json::to_string(chunk)?));
        if cache.exists() {
            let cached: Vec<_> =
                postcard::from_bytes(&fs::read(&cache)?).with_context(|| format!("delete {}", cache.display()))?;
            all.extend(cached);
            continue;
        }
        let start = all.len();
        in_order(
            stages,
            job.threads,
            chunk.iter(),
            |stages, example| example.features(stages),
            |features| features.map(|one| all.push(one)),
        )?;
        write_atomically(&cache, &postcard::to_stdvec(&all[start..])?)?;
        eprintln!("verifiers: encoded {} of {}", all.len(), examples.len());
    }
    Ok(all)
}

fn fit<H: Head>(job: &Job, sets: &[Vec<Features>; 3], parents: &str) -> Result<()> {
    let [training, held_out, chains] =
        sets.each_ref().map(|set| set.iter().filter_map(|one| Some((H::input(one)?, one.label))).collect::<Vec<_>>());
    let weights = Weights::for_training(job.backend, job.seed);
    let head = H::build(&weights)?;
    let loss = |batch: &[&(&H::Input, Label)], calibrating| {
        Ok(head.batch_loss(&batch.iter().map(|one| **one).collect::<Vec<_>>(), calibrating))
    };
    job.fit(H::NAME, &weights, &SCHEDULE, &training, |batch, _| loss(batch, false))?;
    job.fit(&format!("{}-{CALIBRATION}", H::NAME), &weights, &CALIBRATING, &held_out, |batch, _| loss(batch, true))?;

    let head = H::build(&job.save(H::NAME, &weights)?)?;
    let score = |set: &[(&H::Input, Label)]| -> Value {
        let verdicts: Vec<_> = set.iter().map(|(input, label)| (head.verdict(input), *label)).collect();
        let right = verdicts.iter().filter(|(probs, label)| probs.label() == *label).count();
        let loss = verdicts.iter().map(|(probs, label)| -f64::from(probs.of(*label)).ln()).sum::<f64>()
            / set.len().max(1) as f64;
        json!({"claims": set.len(), "accuracy": share(right, set.len()), "log_loss": (loss * 1e4).round() / 1e4})
    };
    let scores = json!({"examples": training.len(), "held_out": score(&held_out), "unseen_chains": score(&chains)});
    let notes = format!(
        "Trained on the first file and on generated chains. The second file's claims fit a temperature and a bias for each \
         label, and give the held-out scores. Unseen chains have relations that training had not. \
         The parser, ranker, reader and entailment adapters had the hash {parents}."
    );
    job.write_card(H::NAME, Pretrained::VERIFIER, &notes, scores)
}

impl Head for GlafHead {
    type Input = Lesson;
    const NAME: &str = "glaf";

    fn build(weights: &Weights) -> Result<Self> {
        Self::new(weights)
    }

    fn input(features: &Features) -> Option<&Lesson> {
        features.glaf.as_ref()
    }

    fn batch_loss(&self, batch: &[(&Lesson, Label)], calibrating: bool) -> Loss {
        self.loss(batch, calibrating)
    }

    fn verdict(&self, lesson: &Lesson) -> Probs {
        self.reason(&lesson.scene, &Controls::default(), Vec::new()).probs
    }
}

impl Head for LorenHead {
    type Input = Dossier;
    const NAME: &str = "loren";

    fn build(weights: &Weights) -> Result<Self> {
        Self::new(weights)
    }

    fn input(features: &Features) -> Option<&Dossier> {
        features.loren.as_ref()
    }

    fn batch_loss(&self, batch: &[(&Dossier, Label)], calibrating: bool) -> Loss {
        self.loss(batch, calibrating)
    }

    fn verdict(&self, dossier: &Dossier) -> Probs {
        self.judge(dossier, &vec![None; dossier.phrases.len()]).last().claim
    }
}
