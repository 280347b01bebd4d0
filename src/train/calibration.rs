//! Fits a calibration: the powers and weights under which the verifiers' own rules make the claims' labels likeliest.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Job,
    heads::{Example, balanced},
    job::{rounded, share},
    made::{Facts, chain, details},
};
use crate::{
    neural::{Design, Pretrained, Tuning, Weights, verifier::Entailment},
    pipeline::{Checkpoint, Engine, calibration_file, in_order},
    trace::{Calibration, Label, MAX_CHAIN, Probs, Scaling, Trace, Verifiers, Vote},
};

/// With made examples, there is one for this many of the data's claims.
const MADE_RATIO: usize = 3;
/// The search tries each number times and over these factors.
const STEPS: [f32; 5] = [2.0, 1.4, 1.15, 1.05, 1.02];
/// The cost of a number that is e times its default, in nats for the whole data. It keeps a few claims from deciding much.
const PRIOR_COST: f64 = 1.0;
const LEAST_PROBABILITY: f64 = 1e-4;

const NOTES: &str = "Each label's probability is raised to its power and multiplied by its weight, in each of GLAF's readings and \
    each of LOREN's phrases. Scores are on the claims that it was fitted to.";

/// What the verifiers said of a claim before any calibration.
#[derive(Serialize, Deserialize)]
struct Uncalibrated {
    /// Each with its share in the last pooling.
    readings: Vec<(f32, Probs)>,
    phrases: Vec<Probs>,
    /// The text with the largest share of the vote.
    premise: String,
}

type Labelled = (Uncalibrated, Label);

pub fn train(job: &Job) -> Result<()> {
    let checkpoint = Checkpoint::clone(&job.shop.parent).calibrated(("none".to_owned(), Calibration::default()));
    let engine =
        Engine::load(&checkpoint, job.shop.backend, Verifiers::Both, job.shop.corpus.clone())?.without_corrections();
    let check = |engine: &mut Engine, example: &Example| Uncalibrated::of(&engine.check(&example.query)?).map(Some);
    let mut examples: Vec<_> = balanced(&job.claims()?).take(job.limit()).collect();
    let real = examples.len();
    examples.extend(made(job, real / MADE_RATIO));
    let said = job.encode_once("verdicts", &engine, &engine.setup().weights, &examples, check)?;
    let mut claims: Vec<_> = said.into_iter().flatten().zip(&examples).collect();
    if let Some(teacher) = &job.recipe.teacher {
        let mut is_doubted = doubted(job, teacher, &claims[..real])?.into_iter();
        claims.retain(|_| is_doubted.next() != Some(true));
    }
    let claims: Vec<_> = claims.into_iter().map(|(said, example)| (said, example.label)).collect();
    ensure!(!claims.is_empty(), "the data gives no labelled claims to calibrate on");

    let (readings, glaf) = fit(&claims, Uncalibrated::by_glaf);
    let (phrases, loren) = fit(&claims, Uncalibrated::by_loren);
    let scores = json!({"claims": claims.len(), "left_out": examples.len() - claims.len(), "weights": engine.setup().weights, "glaf": glaf, "loren": loren});
    job.write_card_with(
        calibration_file(Calibration { readings, phrases })?,
        "calibration",
        Pretrained::VERIFIER,
        NOTES,
        scores,
    )
}

fn made(job: &Job, count: usize) -> Vec<Example> {
    let mut random = job.random(1);
    let labels = Label::ALL.into_iter().cycle().take(if job.recipe.made_examples { count } else { 0 });
    let pair = |label| match random.usize(..4) {
        0 => chain(random.usize(2..=MAX_CHAIN), label, Facts::Training, &mut random).pair,
        _ => details(label, Facts::Training, &mut random),
    };
    labels.map(pair).map(Example::of_pair).collect()
}

/// For each claim: whether its label is NOT ENOUGH INFO, though the teacher finds that its evidence settles it.
fn doubted(job: &Job, teacher: &str, claims: &[(Uncalibrated, &Example)]) -> Result<Vec<bool>> {
    let design = Design { encoder: Some(Pretrained::find(teacher)?), tuning: Tuning::Frozen, ..Design::default() };
    let weights = Weights::read(&Weights::for_training(job.shop.backend, 1, design).to_bytes()?, job.shop.backend)?;
    let model = Entailment::new(&weights)
        .with_context(|| format!("the teacher {teacher} must be an inference model with three labels"))?;
    let is_doubted = |_: &mut (), (said, example): &(Uncalibrated, &Example)| -> Result<_> {
        let is_open = example.label == Label::NotEnoughInfo && !said.premise.is_empty();
        Ok(is_open
            && model.read(&[(&said.premise, &example.query.claim)])?[0].pooled.probs().label() != Label::NotEnoughInfo)
    };
    let mut all = Vec::new();
    in_order(&(), job.shop.threads, claims.iter(), is_doubted, |is_doubted| {
        is_doubted.map(|is_doubted| all.push(is_doubted))
    })?;
    Ok(all)
}

/// By coordinate descent, since there are five numbers. The weight of NOT ENOUGH INFO stays 1.
fn fit(claims: &[Labelled], verdict: fn(&Uncalibrated, Scaling) -> Probs) -> (Scaling, Value) {
    let log_loss = |scaling: Scaling| -> f64 {
        claims
            .iter()
            .map(|(said, label)| -(f64::from(verdict(said, scaling).of(*label)) + LEAST_PROBABILITY).ln())
            .sum()
    };
    let cost = |scaling: Scaling| {
        let departure: f32 = scaling.powers.iter().chain(&scaling.weights).map(|number| number.ln().powi(2)).sum();
        log_loss(scaling) + PRIOR_COST * f64::from(departure)
    };
    let mut best = (Scaling::default(), cost(Scaling::default()));
    for step in STEPS {
        while let Some(better) =
            neighbours(best.0, step).map(|scaling| (scaling, cost(scaling))).find(|(_, cost)| *cost < best.1)
        {
            best = better;
        }
    }
    let scores = |scaling: Scaling| {
        let right = claims.iter().filter(|(said, label)| verdict(said, scaling).label() == *label).count();
        json!({"accuracy": share(right, claims.len()), "log_loss": rounded(log_loss(scaling) / claims.len() as f64)})
    };
    (best.0, json!({"before": scores(Scaling::default()), "after": scores(best.0)}))
}

fn neighbours(scaling: Scaling, step: f32) -> impl Iterator<Item = Scaling> {
    let moves = (0..5).flat_map(move |at| [(at, step), (at, step.recip())]);
    let moved = move |(at, factor): (usize, f32)| {
        let mut moved = scaling;
        *(if at < 3 { &mut moved.powers[at] } else { &mut moved.weights[at - 3] }) *= factor;
        moved
    };
    moves.map(moved).filter(|moved| moved.is_sound())
}

impl Uncalibrated {
    fn of(trace: &Trace) -> Result<Self> {
        let (glaf, loren) = trace.glaf().zip(trace.loren()).context("a verifier did not run")?;
        let hops = &glaf.clauses[0];
        let is_default = loren.rounds.is_empty() && (hops.votes.is_empty() || hops.is_by_attention());
        ensure!(is_default, "only the default forms of GLAF and LOREN take a calibration");
        let best = hops.votes.iter().zip(&hops.readings).max_by(|(a, _), (b, _)| a.share.total_cmp(&b.share));
        Ok(Self {
            readings: hops.votes.iter().filter_map(|vote| Some((vote.pooled?, vote.probs))).collect(),
            phrases: loren.phrases.iter().map(|phrase| phrase.probs).collect(),
            premise: best.map(|(_, reading)| reading.premise.clone()).unwrap_or_default(),
        })
    }

    fn by_glaf(&self, scaling: Scaling) -> Probs {
        Vote::mixed(&self.readings.iter().map(|&(pooled, probs)| (pooled, scaling.of(probs))).collect::<Vec<_>>()).1
    }

    fn by_loren(&self, scaling: Scaling) -> Probs {
        Probs::conjunction(self.phrases.iter().map(|&probs| scaling.of(probs)))
    }
}
