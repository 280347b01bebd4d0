//! Trains the verifiers that learn from claims' labels alone: the original heads, the papers' models and the baselines.

mod examples;
mod features;
mod learners;

use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use examples::{Example, balanced, plain_phrases};
use serde_json::json;

use self::{
    examples::{generated, masked, varied},
    features::{Features, Part, encode},
    learners::{Inputs, Learner},
};
use super::{
    Job, Model, Recipe,
    scores::{Judged, Scores},
};
use crate::{
    analysis::{
        claims::{Claim, Gold},
        dataset::read_labelled,
    },
    files::file_name,
    neural::{
        CALIBRATION, Form, Pretrained, Weights,
        tasks::{
            baselines::{Baseline, BaselineHead},
            glaf::{PaperGlaf, RuleGlaf},
            loren::{LatentLoren, PaperLoren},
        },
    },
    pipeline::{Chains, Reach},
    trace::{Decoding, Label, Probs},
};

/// The held-out claims and the chains are each this many times fewer than the examples.
const RATIOS: [usize; 2] = [6, 45];
/// What a card calls those sets. They follow the training set, and the tests follow them.
pub const HELD_OUT_SETS: [&str; 2] = ["held_out", "unseen_chains"];
/// One example in this many is masked.
const MASKED_RATIO: usize = 31;

const HEAD_NOTES: &str = "The held-out claims fit a temperature and a bias for each label. Unseen chains have relations that \
    training had not. Tests are only scored.";
const PAPER_GLAF_NOTES: &str = "Unlike the paper's, its triples and evidence are hopscope's, its labels are trained in equal \
    numbers, and its encoder trains without dropout inside. A part's vector is the mean of its tokens. It is not calibrated.";
const PAPER_LOREN_NOTES: &str = "Unlike the paper's, its phrases and evidence are hopscope's, its labels are trained in equal \
    numbers, and its encoder trains without dropout. The NLI prior is hopscope's verifier, padding is masked, and decoding \
    starts from undecided phrases. It is not calibrated.";

struct Course<'a> {
    job: &'a Job<'a>,
    examples: Vec<Vec<Example>>,
    features: Vec<Vec<Features>>,
    tests: Vec<Vec<(Claim, Gold)>>,
}

pub fn train(job: &Job) -> Result<()> {
    let (model, is_paper) = (job.recipe.model(), job.recipe.form == Form::Paper);
    let parts: &[Part] = match model {
        Model::Glaf if is_paper => &[Part::PaperGlafInput],
        Model::Loren if is_paper => &[Part::PaperLorenInput],
        Model::Glaf => &[Part::Lessons],
        Model::Loren => &[Part::LatentInput],
        // The baselines' passes cost nothing more now, and a grid will want them.
        Model::Verifiers => &[Part::Lessons, Part::LatentInput, Part::Passes],
        Model::ClaimOnly => &[Part::ClaimAlone],
        _ => &[Part::Passes],
    };
    job.shop.parent.hand_down(&job.out)?;
    let tests: Vec<_> = job.shop.tests.iter().map(|path| read_labelled(path)).collect::<Result<_>>()?;
    let examples = examples(job, &tests)?;
    // A head leaves chains out by itself, and so shares its cache with the heads that have them.
    let chains = if !is_paper || job.design.glaf.chains { Chains::Rules } else { Chains::Nothing };
    let reach = Reach { sentences: job.design.sentences, chains };
    let stages = job.shop.stages(matches!(model, Model::Loren | Model::Verifiers), reach)?;
    let (features, width) = (encode(job, &stages, parts, &examples)?, stages.width());
    drop(stages);

    let course = Course { job, examples, features, tests };
    let baseline =
        |kind, inputs| course.teach(model, inputs, |weights| BaselineHead::new(weights, width, kind), HEAD_NOTES);
    let glaf =
        || course.teach(Model::Glaf, |features| &features.lessons, |weights| RuleGlaf::new(weights, width), HEAD_NOTES);
    let loren = || {
        course.teach(Model::Loren, |features| &features.input, |weights| LatentLoren::new(weights, width), HEAD_NOTES)
    };
    match model {
        Model::Glaf if is_paper => {
            course.teach(model, |features| &features.paper_glaf, PaperGlaf::new, PAPER_GLAF_NOTES)
        }
        Model::Loren if is_paper => {
            course.teach(model, |features| &features.paper_loren, PaperLoren::new, PAPER_LOREN_NOTES)
        }
        Model::Glaf => glaf(),
        Model::Loren => loren(),
        Model::ClaimOnly => baseline(Baseline::Concatenated, |features| &features.claim_alone),
        Model::Concatenated => baseline(Baseline::Concatenated, |features| &features.passes),
        Model::Pairwise => baseline(Baseline::Pairwise, |features| &features.passes),
        Model::SentenceGraph => baseline(Baseline::SentenceGraph, |features| &features.passes),
        _ => glaf().and_then(|()| loren()),
    }
}

/// The training set, the `HELD_OUT_SETS` and the tests.
fn examples(job: &Job, tests: &[Vec<(Claim, Gold)>]) -> Result<Vec<Vec<Example>>> {
    let (claims, held_out, corpus) = (job.claims()?, read_labelled(job.held_out()?)?, &job.shop.corpus);
    let mut held_out: Vec<_> = held_out.iter().collect();
    job.random(1).shuffle(&mut held_out);
    let training = match job.recipe.made_examples {
        true => {
            let mut examples = varied(corpus, &claims, job.limit() - job.limit() / MASKED_RATIO, job.random(3))?;
            examples.extend(masked(corpus, &claims, examples.len() / (MASKED_RATIO - 1), &mut job.random(5))?);
            examples
        }
        false => balanced(&claims).take(job.limit()).collect(),
    };
    let ([retrieved, chains], mut random) = (RATIOS.map(|ratio| training.len().div_ceil(ratio)), job.random(2));
    // Only a head is calibrated on them.
    let retrieved = if job.recipe.is_head() { retrieved } else { retrieved.min(job.recipe.scored) };
    let retrieved = balanced(&held_out).take(retrieved).collect();
    let chains = (0..chains).map(|index| generated(index, true, &mut random)).collect();
    let mut sets = vec![training, retrieved, chains];
    for (path, claims) in job.shop.tests.iter().zip(tests) {
        sets.push(test_examples(path, claims)?);
    }
    Ok(sets)
}

pub fn test_examples(path: &Path, claims: &[(Claim, Gold)]) -> Result<Vec<Example>> {
    ensure!(!claims.is_empty(), "{} holds no claims", path.display());
    let unlabelled = |claim: &Claim| format!("{}: claim {} has no label", path.display(), claim.id);
    claims.iter().map(|line| Ok(Example::new(line, line.1.label.with_context(|| unlabelled(&line.0))?))).collect()
}

impl Course<'_> {
    fn teach<L: Learner>(
        &self,
        model: Model,
        inputs: Inputs<L>,
        build: impl Fn(&Weights) -> Result<L>,
        notes: &str,
    ) -> Result<()> {
        let (job, name) = (self.job, model.name());
        // With several clauses, the label does not say which is at fault.
        let labelled = |set: usize| {
            let pairs = self.features[set].iter().map(inputs).zip(&self.examples[set]);
            pairs.filter(|(found, _)| found.len() == 1).map(|(found, example)| (&found[0], example.label))
        };
        let (training, weights): (Vec<_>, _) = (labelled(0).collect(), job.weights());
        let learner = build(&weights)?;
        let loss = |batch: &[&(&L::Input, Label)], calibrating| {
            learner.loss(&batch.iter().map(|example| **example).collect::<Vec<_>>(), calibrating)
        };
        job.fit(&name, &weights, &training, |batch, _| loss(batch, false))?;
        if job.recipe.is_head() {
            let mut schedule = Recipe::default();
            (schedule.epochs, schedule.batch, schedule.rate, schedule.weight_decay) = (8, 128, 4e-3, 0.0);
            let held_out: Vec<_> = labelled(1).collect();
            job.fit_part(
                &format!("{name}-{CALIBRATION}"),
                &weights,
                (CALIBRATION, &schedule),
                &held_out,
                |batch, _| loss(batch, true),
            )?;
        }

        let learner = build(&job.save(&name, &weights)?)?;
        let mut scores = json!({"examples": training.len()});
        for (set, name) in (1..).zip(HELD_OUT_SETS).filter(|(set, _)| !self.examples[*set].is_empty()) {
            scores[name] = json!(self.score(&learner, inputs, set, &[])?);
        }
        for (set, (path, claims)) in (1 + HELD_OUT_SETS.len()..).zip(job.shop.tests.iter().zip(&self.tests)) {
            scores[file_name(path)] = json!(self.score(&learner, inputs, set, claims)?);
        }
        job.write_card(&name, Pretrained::VERIFIER, notes, scores)
    }

    fn score<L: Learner>(
        &self,
        learner: &L,
        inputs: Inputs<L>,
        set: usize,
        claims: &[(Claim, Gold)],
    ) -> Result<Scores> {
        let mut judged = Vec::new();
        for (at, (features, example)) in self.features[set].iter().zip(&self.examples[set]).enumerate() {
            let parts = inputs(features).iter().map(|input| learner.judge(input)).collect::<Result<Vec<_>>>()?;
            let claim = match parts.is_empty() {
                true => Probs::certain(Label::NotEnoughInfo),
                false => Probs::conjunction(parts.iter().map(|part| part.claim)),
            };
            let verdicts = Decoding { claim, phrases: parts.into_iter().flat_map(|part| part.phrases).collect() };
            let culprits = claims.get(at).map_or(&[][..], |(_, gold)| &gold.culprits);
            judged.extend((!features.is_void).then_some(Judged { verdicts, label: example.label, culprits }));
        }
        Ok(Scores::of(&judged))
    }
}
