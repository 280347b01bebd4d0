//! The reader, which answers a probe with a span of the evidence or abstains: TinyRoBERTa with adapters.

use anyhow::Result;
use tch::Tensor;

use crate::{
    neural::{
        Loss, Pretrained, Weights,
        runtime::{
            tensors::{indices, only, pad, rows},
            weights::Dense,
        },
        transformers::encoder::{Encoder, Rows, Tokens, Tuner},
    },
    trace::{Probe, Span},
};

const MAX_ANSWER_TOKENS: usize = 14;
/// Below a half, since training has more unanswerable probes than use does.
const MIN_CONFIDENCE: f32 = 0.35;

pub struct Reader {
    encoder: Encoder,
    ends: Dense,
}

/// The best span of the evidence, and the probability that there is an answer.
#[derive(Clone, Copy, Debug)]
pub struct Extract {
    pub span: Span,
    pub confidence: f32,
}

/// Both kinds of probe, in one text.
pub fn question(probe: &Probe) -> String {
    format!("{} or {}", probe.question, probe.cloze)
}

impl Reader {
    pub fn new(weights: &Weights) -> Result<Self> {
        let encoder = Encoder::tuned(Pretrained::READER, weights, Tuner::new(weights))?;
        Ok(Self { ends: encoder.head(weights, "qa_outputs", 2)?, encoder })
    }

    /// One answer for each question and its evidence. `None` is an abstention.
    pub fn read(&self, asked: &[(&str, &str)]) -> Result<Vec<Option<Extract>>> {
        if asked.is_empty() {
            return Ok(Vec::new());
        }
        let (batch, logits) = self.logits(asked)?;
        let (starts, ends) = (rows(&logits.select(2, 0)), rows(&logits.select(2, 1)));
        let best = |((tokens, starts), ends): ((&Tokens, Vec<f32>), Vec<f32>)| {
            let evidence: Vec<_> = tokens
                .places
                .iter()
                .enumerate()
                .filter_map(|(at, place)| Some((at, place.filter(|p| p.0 == 1)?.1)))
                .collect();
            // An answer starts and ends with a whole word.
            let is_boundary = |index: usize| {
                evidence.get(index).is_none_or(|&(at, _)| index == 0 || tokens.words[at] != tokens.words[at - 1])
            };
            let spans = (0..evidence.len()).filter(|&first| is_boundary(first)).flat_map(|first| {
                (first..evidence.len().min(first + MAX_ANSWER_TOKENS))
                    .filter(|&last| is_boundary(last + 1))
                    .map(move |last| (first, last))
            });
            let scored = spans.map(|(first, last)| {
                (
                    starts[evidence[first].0] + ends[evidence[last].0],
                    Span::new(evidence[first].1.start, evidence[last].1.end),
                )
            });
            let scored: Vec<_> = scored.filter(|(_, span)| !span.is_empty()).collect();
            let &(best, span) = scored.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
            // Doubt about where an answer ends is no reason to abstain, so all spans count against abstaining.
            let answering: f32 = scored.iter().map(|(score, _)| (score - best).exp()).sum();
            let confidence = answering / (answering + (starts[0] + ends[0] - best).exp());
            (confidence > MIN_CONFIDENCE).then_some(Extract { span, confidence })
        };
        Ok(batch.iter().zip(starts).zip(ends).map(best).collect())
    }

    /// Where there is no answer, both ends should point at the first token.
    pub fn loss(&self, asked: &[(&str, &str)], answers: &[Option<Span>]) -> Result<Loss> {
        let (batch, logits) = self.logits(asked)?;
        let covered: Vec<_> =
            batch.iter().zip(answers).map(|(tokens, answer)| tokens.covering(1, answer.as_slice())).collect();
        let targets = |pick: fn(&[usize]) -> Option<&usize>| {
            indices(covered.iter().map(|tokens| pick(tokens).copied().unwrap_or(0)))
        };
        let (starts, ends) = (targets(<[usize]>::first), targets(<[usize]>::last));
        let loss =
            logits.select(2, 0).cross_entropy_for_logits(&starts) + logits.select(2, 1).cross_entropy_for_logits(&ends);
        Ok(Loss::new(loss / 2.0, &logits.select(2, 0), &starts))
    }

    /// `[probes, tokens, 2]`: each token as the answer's start and as its end.
    fn logits(&self, asked: &[(&str, &str)]) -> Result<(Vec<Tokens>, Tensor)> {
        let batch = self.encoder.tokenize(asked)?;
        let lengths: Vec<_> = batch.iter().map(|tokens| tokens.ids.len()).collect();
        let (logits, real) = pad(&self.ends.of(&self.encoder.forward(&batch, Rows::All, None)?), &lengths);
        Ok((batch, logits + only(&real).unsqueeze(2)))
    }
}
