//! LOREN's default form: for each phrase, point at the words of the evidence that fill its blank, and then judge those.
//!
//! It works on the vectors of the phrase and the candidate answers, and never sees the encoder's verdict on the claim.

mod input;

use anyhow::Result;
pub use input::*;
use tch::{Kind, Tensor};

use super::claim_by_logic;
use crate::{
    neural::{
        LorenSwitches, Loss, Weights,
        runtime::{
            tensors::{floats, only, pad, probs, unit},
            weights::Dense,
        },
        tasks::{
            heads::{Targets, matrix},
            verifier::Vector,
        },
        transformers::encoder::DEPTHS,
    },
    trace::{Label, Probs},
};

const WIDTH: i64 = 128;
const DROPOUT: f64 = 0.3;
/// Adam moves each of a projection's many inputs at the same rate, so undamped they would swamp the few features.
const PROJECTION_GAIN: f64 = 0.15;
/// Lets the few numbers that say how well two spans match steer the pointer from the start.
const FEATURE_GAIN: f64 = 3.0;
const POINTER_WEIGHT: f64 = 0.5;
const WRONG_ANSWER_WEIGHT: f64 = 0.15;
/// The share of the claims' labels that is taken to be wrong, so that those do not teach the phrases.
const LABEL_NOISE: f64 = 0.06;
const LEAST_PROBABILITY: f64 = 1e-7;

pub struct Pointer {
    switches: LorenSwitches,
    phrase: Embedder,
    candidate: Embedder,
    /// From a phrase and a candidate side by side, their product, and what they have in common.
    pair: Dense,
    point: Dense,
    judge: Dense,
    abstain: [Dense; 2],
}

struct Embedder {
    vector: Dense,
    features: Dense,
}

/// What the reader finds for one phrase.
#[derive(Clone, Copy)]
pub struct Pointed {
    /// The likeliest of the candidates.
    pub candidate: usize,
    /// The probability that the evidence has an answer at all.
    pub confidence: f32,
    /// The phrase's verdict, given that answer.
    pub if_right: Probs,
}

/// Each is `[texts, phrases, ..]`.
struct Output {
    /// Over the candidates, and last over none.
    pointer: Tensor,
    /// For each candidate.
    judged: Tensor,
    is_real: Tensor,
    /// `[texts, candidates]`
    is_candidate: Tensor,
}

impl Pointer {
    /// `inputs` is the width of the encoder.
    pub fn new(weights: &Weights, inputs: i64) -> Result<Self> {
        let embedder = |name: &str, features: usize| -> Result<_> {
            Ok(Embedder {
                vector: weights.dense(&format!("{name}.vector"), inputs * DEPTHS.len() as i64, WIDTH)?,
                features: weights.dense(&format!("{name}.features"), features as i64, WIDTH)?,
            })
        };
        Ok(Self {
            switches: weights.design.loren,
            phrase: embedder("phrase", PHRASE_FEATURES)?,
            candidate: embedder("candidate", CANDIDATE_FEATURES)?,
            pair: weights.dense("pair", 3 * WIDTH + (MATCH_FEATURES + DEPTHS.len()) as i64, WIDTH)?,
            point: weights.dense("point", WIDTH + (MATCH_FEATURES + DEPTHS.len()) as i64, 1)?,
            judge: weights.dense("judge", WIDTH, 3)?,
            abstain: [weights.dense("abstain.hidden", WIDTH, WIDTH)?, weights.dense("abstain.output", WIDTH, 1)?],
        })
    }

    /// One for each phrase.
    pub fn point(&self, input: &PointerInput) -> Vec<Pointed> {
        let Output { pointer, judged, .. } = self.forward(&[input], false);
        let (count, judged) = (input.candidates.len(), probs(&judged));
        let pointed = |(phrase, weights): (usize, &[f32])| {
            let candidate = (0..count).rev().max_by(|a, b| weights[*a].total_cmp(&weights[*b])).unwrap_or(0);
            Pointed { candidate, confidence: 1.0 - weights[count], if_right: judged[phrase * count + candidate] }
        };
        floats(&pointer).chunks(count + 1).enumerate().map(pointed).collect()
    }

    /// The claim's label teaches through the logic. What is known of single phrases teaches them directly.
    pub fn loss(&self, batch: &[(&TaughtPhrases, Label)]) -> Loss {
        let inputs: Vec<_> = batch.iter().map(|(taught, _)| &taught.input).collect();
        let Output { pointer, judged, is_real, is_candidate } = self.forward(&inputs, true);
        let count = judged.size()[2];
        let silent = Tensor::from_slice(&Probs::certain(Label::NotEnoughInfo).to_array());
        let phrases = (pointer.narrow(2, 0, count).unsqueeze(3) * &judged).sum_dim_intlist(2, false, None)
            + pointer.narrow(2, count, 1) * silent;
        let claims = claim_by_logic(&phrases, &is_real, self.switches.logic) * (1.0 - LABEL_NOISE) + LABEL_NOISE / 3.0;

        let sizes: Vec<_> = inputs.iter().map(|input| input.phrases.len()).collect();
        let known = || batch.iter().flat_map(|(taught, _)| &taught.known);
        let allowed_labels = known().flat_map(|known| Label::ALL.map(|label| known.labels.contains(&label)));
        let allowed_answers = known().flat_map(|known| {
            (0..=count as usize).map(|at| known.answer.allows(Some(at).filter(|&at| at < count as usize)))
        });
        let padded = |allowed: Vec<bool>, width: i64| pad(&matrix(allowed.into_iter().map(f32::from), width), &sizes).0;
        let (allowed_labels, allowed_answers) =
            (padded(allowed_labels.collect(), 3), padded(allowed_answers.collect(), count + 1));
        let log_loss = |likelihood: Tensor| {
            -((likelihood + LEAST_PROBABILITY).log() * &is_real).sum_dim_intlist(1, false, None).mean(Kind::Float)
        };
        let total = |probs: Tensor| probs.sum_dim_intlist(2, false, None);
        // Without this, the judge learns to confirm a true claim's phrase whatever it is given as the answer.
        let is_wrong = (1.0 - allowed_answers.narrow(2, 0, count)) * is_candidate.unsqueeze(1);
        let wrongly_confirmed =
            total(judged.select(3, Label::Supports as i64) * &is_wrong) / total(is_wrong).clamp_min(1.0);
        let of_phrases = log_loss(total(phrases * allowed_labels))
            + log_loss(total(pointer * allowed_answers)) * POINTER_WEIGHT
            + log_loss(1.0 - wrongly_confirmed * (1.0 - LABEL_NOISE)) * WRONG_ANSWER_WEIGHT;
        let (targets, lambda) = (Targets::new(batch), self.switches.lambda);
        targets.loss(targets.cross_entropy(&claims) * lambda + of_phrases * (1.0 - lambda), &claims)
    }

    fn forward(&self, inputs: &[&PointerInput], training: bool) -> Output {
        let embed = |embedder: &Embedder, of: fn(&PointerInput) -> &Vec<Words>| {
            let words = || inputs.iter().flat_map(|input| of(input));
            let sizes: Vec<_> = inputs.iter().map(|input| of(input).len()).collect();
            let vectors = Vector::stack_by_depth(words().map(|words| &words.vector));
            let features =
                matrix(words().flat_map(|words| words.features.iter().copied()), embedder.features.weight.size()[1]);
            let embedded = embedder.vector.of(&vectors.flatten(1, 2)).dropout(DROPOUT, training) * PROJECTION_GAIN
                + embedder.features.of(&features);
            let (embedded, is_real) = pad(&embedded, &sizes);
            (embedded, pad(&unit(&vectors), &sizes).0.transpose(1, 2), is_real)
        };
        let (phrases, phrase_vectors, is_real) = embed(&self.phrase, |input| &input.phrases);
        let (candidates, candidate_vectors, is_candidate) = embed(&self.candidate, |input| &input.candidates);

        let cosines = phrase_vectors.matmul(&candidate_vectors.transpose(2, 3)).permute([0, 2, 3, 1]);
        let matches = inputs.iter().map(|input| {
            let (rows, columns) = (input.phrases.len() as i64, input.candidates.len() as i64);
            let matches = Tensor::from_slice(input.matches.as_flattened()).view([rows, columns, -1]);
            matches.constant_pad_nd([0, 0, 0, cosines.size()[2] - columns, 0, cosines.size()[1] - rows])
        });
        let common = Tensor::cat(&[Tensor::stack(&matches.collect::<Vec<_>>(), 0), cosines], 3);
        let both = Tensor::broadcast_tensors(&[phrases.unsqueeze(2), candidates.unsqueeze(1)]);
        let pairs = self.pair.of(&Tensor::cat(&[&both[0], &both[1], &(&both[0] * &both[1]), &common], 3)).gelu("none");

        let scores = self.point.of(&Tensor::cat(&[&pairs, &(common * FEATURE_GAIN)], 3)).squeeze_dim(3)
            + only(&is_candidate).unsqueeze(1);
        let none = self.abstain[1].of(&self.abstain[0].of(&phrases).gelu("none"));
        // Whether there is an answer does not depend on how many words might be one.
        let best = scores.amax(2, true);
        let answers = (&best - none).sigmoid();
        let pointer = Tensor::cat(&[scores.softmax(2, None) * &answers, 1.0 - answers], 2);
        Output { pointer, judged: self.judge.of(&pairs).softmax(3, None), is_real, is_candidate }
    }
}
