//! LOREN with latent decoding: a small head that corrects the frozen encoder's verdict, and decodes the phrases from that.

use anyhow::Result;
use tch::Tensor;

use super::{Judgement, LatentInput, LatentPhraseFeatures, ROUNDS, claim_by_logic, conjunction, forcing, prior};
use crate::{
    neural::{
        LorenSwitches, Loss, Weights,
        runtime::{
            tensors::{floats, mixed, only, pad, rows},
            weights::Dense,
        },
        tasks::{
            glaf::PremiseFeatures,
            heads::{
                Calibration, Perceptron, PooledOutputLayer, Projection, Scale, Targets, WIDTH, cross_entropy, matrix,
            },
        },
    },
    trace::{Label, Probs},
};

/// The power of the phrases' soft logic in the claim's verdict. It is fixed, so that a forced phrase always counts.
const LOGIC_POWER: f64 = 0.25;
/// The phrases are decoded given the last verdict raised to this power: nearly the paper's one label, but smooth.
const SHARPNESS: f64 = 4.0;
/// The phrases' verdicts under the two wrong labels are trained too, since decoding may reach those.
const WRONG_LABEL_WEIGHT: f64 = 0.2;

pub struct LatentLoren {
    switches: LorenSwitches,
    pooled: PooledOutputLayer,
    premise_features: Dense,
    pooling: Perceptron,
    local: PooledOutputLayer,
    words: [Projection; 2],
    phrase_features: Dense,
    attention: Perceptron,
    standing: Dense,
    phrase: Perceptron,
    claim: Perceptron,
    trust: Scale,
    calibration: Calibration,
}

/// All that does not change from round to round. Each tensor starts with the claims.
struct Start {
    reading_shares: Tensor,
    attention: Tensor,
    real: Tensor,
    /// `[claims, label, phrases, verdict]`.
    phrases: Tensor,
    logits: Tensor,
}

impl LatentLoren {
    /// `inputs` is the length of the verifier's vectors.
    pub fn new(weights: &Weights, inputs: i64) -> Result<Self> {
        Ok(Self {
            switches: weights.design.loren,
            pooled: PooledOutputLayer::new(weights, "gist", inputs)?,
            premise_features: weights.scaled_dense("premise_signs", PremiseFeatures::COUNT, WIDTH, 2.0)?,
            pooling: Perceptron::new(weights, "pooling", 1, 1)?,
            local: PooledOutputLayer::new(weights, "local", inputs)?,
            words: [
                Projection::new(weights, "words.local", inputs)?,
                Projection::new(weights, "words.global", inputs)?,
            ],
            phrase_features: weights.scaled_dense("phrase_signs", LatentPhraseFeatures::COUNT, WIDTH, 2.0)?,
            attention: Perceptron::new(weights, "attention", 2, 1)?,
            standing: weights.dense("standing", 2, WIDTH)?,
            phrase: Perceptron::new(weights, "phrase", 3, 9)?,
            claim: Perceptron::new(weights, "claim", 2, 3)?,
            trust: Scale::new(weights, "trust", 1.5)?,
            calibration: Calibration::new(weights)?,
        })
    }

    /// `forced` has, for each phrase, the verdict that an edit gave it.
    pub fn judge(&self, input: &LatentInput, forced: &[Option<Label>]) -> Judgement {
        let start = self.start(&[input], false);
        let rounds = self.decode(&start, &forcing(&start.phrases, forced));
        Judgement::new(floats(&start.reading_shares), &start.attention, &rounds)
    }

    /// With `calibrating`, it is the claim's cross-entropy alone and without dropout.
    pub fn loss(&self, batch: &[(&LatentInput, Label)], calibrating: bool) -> Loss {
        let start = self.start(&batch.iter().map(|(input, _)| *input).collect::<Vec<_>>(), !calibrating);
        let targets = Targets::new(batch);
        // Decoded as in use. Given phrases sampled under the gold label, as in the paper, p would learn to copy them.
        let rounds = self.decode(&start, &start.phrases.detach());
        let verdict = &rounds[ROUNDS - 1].1;
        if calibrating {
            return targets.loss(targets.cross_entropy(verdict), verdict);
        }

        let sizes: Vec<_> = batch.iter().map(|(input, _)| input.phrases.len()).collect();
        let attention = rows(&start.attention);
        let prior = |label: Label| {
            let verdicts = batch.iter().zip(&attention).flat_map(|((LatentInput { phrases, .. }, _), attention)| {
                let local: Vec<_> = phrases.iter().map(|phrase| phrase.local.probs()).collect();
                prior::of_the_paper(self.switches.prior, label, &local, attention)
                    .unwrap_or_else(|| prior::by_reader(phrases, label))
            });
            pad(&matrix(verdicts.flat_map(Probs::to_array), 3), &sizes).0 * start.real.unsqueeze(2)
        };
        let priors = Tensor::stack(&Label::ALL.map(prior), 1);
        let each_label = Tensor::eye(3, tch::kind::FLOAT_CPU);
        let LorenSwitches { lambda, logic, .. } = self.switches;
        let phrases = cross_entropy(&start.phrases, &priors).sum_dim_intlist(-1, false, None)
            + cross_entropy(&claim_by_logic(&start.phrases, &start.real.unsqueeze(1), logic), &each_label)
                * (lambda / (1.0 - lambda));
        let phrases = (phrases * targets.rows.clamp_min(WRONG_LABEL_WEIGHT)).mean(None);
        let at_fault = priors.select(1, Label::Refutes as i64).select(2, Label::Refutes as i64);
        let attention =
            cross_entropy(&start.attention, &(&at_fault / at_fault.sum_dim_intlist(1, true, None))).mean(None);
        targets.loss(targets.cross_entropy(verdict) + phrases + attention * 0.2, verdict)
    }

    fn start(&self, inputs: &[&LatentInput], training: bool) -> Start {
        let readings = || inputs.iter().flat_map(|input| &input.readings);
        let sizes: Vec<_> = inputs.iter().map(|input| input.readings.len()).collect();
        let (pooleds, logits) = self.pooled.of(readings().map(|(pooled, _)| pooled), training);
        let features = matrix(readings().flat_map(|(_, features)| features.values()), PremiseFeatures::COUNT);
        let (vectors, real) = pad(&(pooleds + self.premise_features.of(&features)).gelu("none"), &sizes);
        let reading_shares =
            (self.pooling.of(&[&vectors], training).squeeze_dim(2) * 3.0 + only(&real)).softmax(1, None);
        let (global, logits) = (mixed(&reading_shares, &vectors), mixed(&reading_shares, &pad(&logits, &sizes).0));

        let phrases = || inputs.iter().flat_map(|input| &input.phrases);
        let sizes: Vec<_> = inputs.iter().map(|input| input.phrases.len()).collect();
        let features = matrix(phrases().flat_map(|phrase| phrase.features.values()), LatentPhraseFeatures::COUNT);
        let words = |at: usize| self.words[at].of(phrases().map(|phrase| &phrase.words[at]), training);
        let locals =
            self.local.of(phrases().map(|phrase| &phrase.local), training).0 + self.phrase_features.of(&features);
        let (locals, real) = pad(&(locals + words(0) + words(1)).gelu("none"), &sizes);
        let beside = |vector: &Tensor| vector.unsqueeze(1).expand_as(&locals);
        let scores = self.attention.of(&[&locals, &beside(&global)], training).squeeze_dim(2) * 3.0;
        let attention = (scores + only(&real)).softmax(1, None);
        let culprit = mixed(&attention, &locals);

        // A phrase is at fault only by comparison with the others.
        let standing = Tensor::stack(&[&attention, &(&attention / attention.amax(1, true))], 2);
        let phrases = self
            .phrase
            .of(&[&(&locals + self.standing.of(&standing) * 2.0), &beside(&global), &beside(&culprit)], training);
        Start {
            phrases: (phrases * 3.0).unflatten(2, [3, 3]).transpose(1, 2).softmax(-1, None),
            logits: self.claim.of(&[&global, &culprit], training) + logits * self.trust.get(),
            reading_shares,
            attention,
            real,
        }
    }

    /// Each round's verdicts on the phrases and on the claim. The first round finds the labels equally likely.
    fn decode(&self, start: &Start, phrases_by_label: &Tensor) -> Vec<(Tensor, Tensor)> {
        let mut given = start.logits.zeros_like().softmax(-1, None);
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let phrases = (phrases_by_label * given.view([-1, 3, 1, 1])).sum_dim_intlist(1, false, None);
            let logic = conjunction(&phrases, &start.real).clamp_min(1e-20).log();
            let logits = self.calibration.of(&start.logits) + logic * LOGIC_POWER;
            given = (logits.detach() * SHARPNESS).softmax(-1, None);
            rounds.push((phrases, logits.softmax(-1, None)));
        }
        rounds
    }
}
