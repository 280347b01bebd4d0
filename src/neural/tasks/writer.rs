//! The reader of LOREN's paper: one T5 asks for a phrase, and another writes answers. It cannot abstain.

use anyhow::{Context, Result};

use super::reader::question;
use crate::{
    neural::{
        Loss, Weights,
        transformers::{
            encoder::Tuner,
            t5::{Search, T5},
        },
    },
    trace::{BLANK, Probe},
};

const ASKING: Search =
    Search { beams: 1, max_tokens: 24, length_penalty: 1.0, repetition_penalty: 1.5, may_repeat_trigrams: false };
const ANSWERING: Search =
    Search { beams: 4, max_tokens: 20, length_penalty: 1.2, repetition_penalty: 1.2, may_repeat_trigrams: true };

pub struct Writer {
    questioner: T5,
    answerer: T5,
}

impl Writer {
    pub fn new(weights: &Weights) -> Result<Self> {
        let models = weights.design.encoder.as_ref().zip(weights.design.questioner.as_ref());
        let (answerer, questioner) = models.context("the paper's reader needs an encoder and a questioner, both T5")?;
        Ok(Self {
            questioner: T5::load(questioner, weights.backend, Tuner::default())?,
            answerer: T5::load(answerer, weights.backend, Tuner::new(weights))?,
        })
    }

    /// Writes each probe's question anew. Where a question gives its answer away, that is blanked.
    pub fn ask(&self, probes: &mut [Probe]) -> Result<()> {
        let prompt = |Probe { text, cloze, .. }: &Probe| {
            format!("{}\nWrite a question whose answer is \"{text}\".", cloze.replacen(BLANK, text, 1))
        };
        if !probes.is_empty() {
            let written = self.questioner.write(&probes.iter().map(prompt).collect::<Vec<_>>(), ASKING)?;
            probes
                .iter_mut()
                .zip(written)
                .for_each(|(probe, best)| probe.question = best[0].0.replace(&probe.text, BLANK));
        }
        Ok(())
    }

    /// For each probe, its answers from the best down, each with its probability.
    pub fn answer(&self, probes: &[&Probe], evidence: &str) -> Result<Vec<Vec<(String, f32)>>> {
        let sources: Vec<_> = probes.iter().map(|probe| source(&question(probe), evidence)).collect();
        if sources.is_empty() { Ok(Vec::new()) } else { self.answerer.write(&sources, ANSWERING) }
    }

    /// Each probe's own phrase is the answer.
    pub fn loss(&self, batch: &[(&Probe, &str)]) -> Result<Loss> {
        let sources: Vec<_> = batch.iter().map(|(probe, evidence)| source(&question(probe), evidence)).collect();
        self.answerer.loss(&sources, &batch.iter().map(|(probe, _)| &*probe.text).collect::<Vec<_>>())
    }
}

fn source(question: &str, evidence: &str) -> String {
    format!("question: {question} context: {evidence}")
}
