//! The layers on top of an encoder: the pretrained model's own where it has them, and new ones where it has not.

use anyhow::{Result, ensure};
use tch::Tensor;

use super::{Encoder, Family, Tuner};
use crate::{
    neural::{Weights, runtime::weights::Dense},
    trace::Label,
};

/// Scores a sequence by its first token.
pub struct Classifier {
    pooler: Dense,
    output: Dense,
    family: Family,
}

impl Classifier {
    /// `inherit` says whether the pretrained model's own outputs are the wanted ones.
    pub fn new(encoder: &Encoder, weights: &Weights, outputs: i64, inherit: bool) -> Result<Self> {
        let family = encoder.file.config.model_type;
        let [pooler, output] = layer_names(family);
        Ok(Self {
            pooler: encoder.head(weights, pooler, encoder.width())?,
            output: if inherit {
                encoder.head(weights, output, outputs)?
            } else {
                new_head(encoder, weights, output, outputs)?
            },
            family,
        })
    }

    /// The model's own, with the name of each output.
    pub fn pretrained(encoder: &Encoder) -> Result<(Self, Vec<String>)> {
        let (file, width) = (&encoder.file, encoder.width());
        let family = file.config.model_type;
        let [pooler, output] = layer_names(family);
        let (pooler, output) = (file.dense(pooler)?, file.dense(output)?);
        let (outputs, inputs) = output.weight.size2()?;
        ensure!(pooler.weight.size() == [inputs, width], "its layers do not fit each other");
        let name = |index| file.config.id2label.get(&index).cloned().unwrap_or_else(|| format!("LABEL_{index}"));
        Ok((Self { pooler, output, family }, (0..outputs as usize).map(name).collect()))
    }

    pub fn of(&self, first: &Tensor) -> Tensor {
        let pooled = self.pooler.of(first);
        self.output.of(&if self.family == Family::Deberta { pooled.gelu("none") } else { pooled.tanh() })
    }
}

impl Encoder {
    pub(in crate::neural) fn head(&self, weights: &Weights, name: &str, outputs: i64) -> Result<Dense> {
        match self.file.dense(name).ok().filter(|dense| dense.weight.size() == [outputs, self.width()]) {
            Some(dense) => Tuner::new(weights).dense(name, dense, false),
            None => new_head(self, weights, name, outputs),
        }
    }

    /// For an inference model: the index of each label among its outputs.
    pub(in crate::neural) fn label_order(&self) -> Option<[usize; 3]> {
        let names = &self.file.config.id2label;
        let index = |label| names.iter().find(|(_, name)| name.parse() == Ok(label)).map(|(index, _)| *index);
        let [supports, refutes, nei] = Label::ALL.map(index);
        Some([supports?, refutes?, nei?]).filter(|order| names.len() == 3 && order.iter().all(|&at| at < 3))
    }
}

fn layer_names(family: Family) -> [&'static str; 2] {
    if family == Family::Roberta { ["classifier.dense", "classifier.out_proj"] } else { ["pooler.dense", "classifier"] }
}

fn new_head(encoder: &Encoder, weights: &Weights, name: &str, outputs: i64) -> Result<Dense> {
    weights.scaled_dense(name, encoder.width(), outputs, 0.5)
}
