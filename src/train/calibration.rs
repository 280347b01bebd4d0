//! Fits a calibration: the powers and weights under which the verifiers' own rules make the claims' labels likeliest.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Job,
    heads::{Example, balanced},
    job::{rounded, share},
    made::{Facts, chain, details},
    others::by_support,
};
use crate::{
    analysis::claims::Gold,
    neural::{Design, Pretrained, Tuning, Weights, tasks::verifier::Entailment},
    pipeline::{Checkpoint, Engine, calibration_file},
    trace::{Calibration, Label, MAX_CHAIN, Probs, Query, Scaling, Trace, Verifiers, Vote},
};

/// With made examples, there is one for this many of the data's claims.
const MADE_RATIO: usize = 3;
/// The search tries each number times and over these factors.
const STEPS: [f32; 5] = [2.0, 1.4, 1.15, 1.05, 1.02];
/// The cost of a number that is e times its default, in nats for the whole data. It keeps a few claims from deciding much.
const PRIOR_COST: f64 = 1.0;
const LEAST_PROBABILITY: f64 = 1e-4;

const NOTES: &str = "Each label's probability is raised to its power and multiplied by its weight, in each of GLAF's readings and \
    each of LOREN's phrases, where supports gains `per_doubling` as their number doubles. Scores are on the claims that it was fitted to.";

/// What the verifiers said of a claim before any calibration.
#[derive(Serialize, Deserialize)]
struct Uncalibrated {
    /// Each with its share in the last pooling.
    readings: Vec<(f32, Probs)>,
    phrases: Vec<Probs>,
    /// The text with the largest share of the vote.
    premise: String,
}

/// A claim to fit to.
struct Labelled {
    said: Uncalibrated,
    /// Two, where its label is NOT SUPPORTED.
    right: Vec<Label>,
    weight: f64,
}

pub fn train(job: &Job) -> Result<()> {
    let checkpoint = Checkpoint::clone(&job.shop.parent).calibrated(("none".to_owned(), Calibration::default()));
    let engine =
        Engine::load(&checkpoint, job.shop.backend, Verifiers::Both, job.shop.corpus.clone())?.without_corrections();
    let mut claims = labelled(job, &engine, balanced(&job.claims()?).take(job.limit()).map(exactly).collect())?;
    let real = claims.len();
    if let Some(teacher) = &job.recipe.teacher {
        claims = without_doubted(job, teacher, claims)?;
    }
    let left_out = real - claims.len();
    claims.extend(labelled(job, &engine, made(job, real / MADE_RATIO).into_iter().map(exactly).collect())?);
    claims.extend(labelled(job, &engine, others(job)?)?);
    let claims: Vec<_> = claims.into_iter().map(|(_, labelled)| labelled).collect();
    ensure!(!claims.is_empty(), "the data gives no labelled claims to calibrate on");

    let (readings, glaf) = fit(&claims, Uncalibrated::by_glaf);
    let (phrases, loren) = fit(&claims, Uncalibrated::by_loren);
    let scores = json!({"claims": claims.len(), "left_out": left_out, "weights": engine.setup().weights, "glaf": glaf, "loren": loren});
    job.write_card_with(
        calibration_file(Calibration { readings, phrases })?,
        "calibration",
        Pretrained::VERIFIER,
        NOTES,
        scores,
    )
}

fn exactly(example: Example) -> (Query, Vec<Label>) {
    (example.query, vec![example.label])
}

/// Each with its claim's words.
fn labelled(job: &Job, engine: &Engine, claims: Vec<(Query, Vec<Label>)>) -> Result<Vec<(String, Labelled)>> {
    let check = |engine: &mut Engine, (query, _): &(Query, _)| Uncalibrated::of(&engine.check(query)?).map(Some);
    let said = job.encode_once("verdicts", engine, &engine.setup().weights, &claims, check)?;
    let labelled = |(said, (query, right)): (_, (Query, _))| (query.claim, Labelled { said, right, weight: 1.0 });
    Ok(said.into_iter().flatten().zip(claims).map(labelled).collect())
}

/// They are longer than FEVER's, and so show how a verdict should depend on the number of phrases.
fn others(job: &Job) -> Result<Vec<(Query, Vec<Label>)>> {
    let (files, count, mut random) = (job.shop.others()?, job.share_of_limit(job.recipe.others)?, job.random(6));
    let mut drawn = Vec::new();
    for claims in files {
        let sides = by_support(claims, &mut random);
        let each = sides.iter().map(Vec::len).fold(count / (2 * files.len()), usize::min);
        drawn.extend(sides.into_iter().flat_map(|side| side.into_iter().take(each)));
    }
    let right = |gold: &Gold| Label::ALL.into_iter().filter(|label| gold.accepts(*label)).collect();
    Ok(drawn.into_iter().map(|(claim, gold)| (claim.query.clone(), right(gold))).collect())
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

/// Leaves out each NOT ENOUGH INFO claim whose evidence the teacher finds decisive. The others of that label take over their weight.
fn without_doubted(job: &Job, teacher: &str, claims: Vec<(String, Labelled)>) -> Result<Vec<(String, Labelled)>> {
    let design = Design { encoder: Some(Pretrained::find(teacher)?), tuning: Tuning::Frozen, ..Design::default() };
    let weights = Weights::read(&Weights::for_training(job.shop.backend, 1, design).to_bytes()?, job.shop.backend)?;
    let model = Entailment::new(&weights)
        .with_context(|| format!("the teacher {teacher} must be an inference model with three labels"))?;
    let is_open = |labelled: &Labelled| labelled.right == [Label::NotEnoughInfo];
    let is_doubted = |_: &mut (), (premise, claim): &(&str, &str)| {
        Ok(Some(model.read(&[(premise, claim)])?[0].pooled.probs().label() != Label::NotEnoughInfo))
    };
    let (open, mut kept): (Vec<_>, Vec<_>) =
        claims.into_iter().partition(|(_, labelled)| is_open(labelled) && !labelled.said.premise.is_empty());
    let pairs: Vec<_> = open.iter().map(|(claim, labelled)| (&*labelled.said.premise, &**claim)).collect();
    let doubted = job.encode_once("doubted", &(), teacher, &pairs, is_doubted)?;
    let weight = open.len() as f64 / doubted.iter().filter(|doubted| **doubted == Some(false)).count().max(1) as f64;
    let sure = open.into_iter().zip(doubted).filter(|(_, doubted)| *doubted == Some(false));
    kept.extend(sure.map(|((claim, labelled), _)| (claim, Labelled { weight, ..labelled })));
    Ok(kept)
}

/// By coordinate descent, since there are six numbers. The weight of NOT ENOUGH INFO stays 1.
fn fit(claims: &[Labelled], verdict: fn(&Uncalibrated, Scaling) -> Probs) -> (Scaling, Value) {
    let log_loss = |scaling: Scaling| -> f64 {
        let loss = |Labelled { said, right, weight }: &Labelled| {
            let probs = verdict(said, scaling);
            -weight * (right.iter().map(|label| f64::from(probs.of(*label))).sum::<f64>() + LEAST_PROBABILITY).ln()
        };
        claims.iter().map(loss).sum()
    };
    let cost = |scaling: Scaling| {
        let departure: f32 = scaling
            .powers
            .iter()
            .chain(&scaling.weights)
            .chain([&scaling.per_doubling])
            .map(|number| number.ln().powi(2))
            .sum();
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
        let right = claims.iter().filter(|claim| claim.right.contains(&verdict(&claim.said, scaling).label())).count();
        json!({"accuracy": share(right, claims.len()), "log_loss": rounded(log_loss(scaling) / claims.len() as f64)})
    };
    (best.0, json!({"before": scores(Scaling::default()), "after": scores(best.0)}))
}

fn neighbours(scaling: Scaling, step: f32) -> impl Iterator<Item = Scaling> {
    let moves = (0..6).flat_map(move |at| [(at, step), (at, step.recip())]);
    let moved = move |(at, factor): (usize, f32)| {
        let mut moved = scaling;
        *match at {
            0..3 => &mut moved.powers[at],
            3..5 => &mut moved.weights[at - 3],
            _ => &mut moved.per_doubling,
        } *= factor;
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
        Probs::conjunction(self.phrases.iter().map(|&probs| scaling.of_one_among(self.phrases.len(), probs)))
    }
}
