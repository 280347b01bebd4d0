//! A Hugging Face classifier, with no training.

use anyhow::{Context, Result, ensure};

use super::{Model, Question, label_named};
use crate::{
    neural::{Backend, tasks::nli::Nli, transformers::encoder::WINDOW},
    trace::{Label, Probs, Said, titled},
};

pub struct Classifier {
    model: Nli,
    /// What each of its outputs means.
    labels: Vec<Label>,
}

impl Classifier {
    pub fn open(name: &str, labels: Option<&[Label]>, backend: Backend) -> Result<Self> {
        let model = Nli::open(name, backend).with_context(|| format!("cannot load the model {name}"))?;
        let (names, count) = (model.outputs.join(", "), model.outputs.len());
        let named = || model.outputs.iter().map(|name| label_named(name)).collect::<Option<Vec<_>>>();
        let example = if count == 2 { "not_supported,supports" } else { "supports,nei,refutes" };
        let labels = labels.map(<[Label]>::to_vec).or_else(named).with_context(|| {
            format!("{name} calls its outputs {names}: say what each means, in that order, as in 'hf:{name}#{example}'")
        })?;
        ensure!(labels.len() == count, "{name} has {count} outputs ({names}): give a label for each after the #");
        let supporting = labels.iter().filter(|label| **label == Label::Supports).count();
        ensure!(supporting == 1, "exactly one of the outputs of {name} ({names}) must mean supports");
        Ok(Self { model, labels })
    }

    /// The sentences in their order, in as few texts as fit beside the claim. There is always one.
    fn premises(&self, question: &Question) -> Result<Vec<String>> {
        let mut premises = vec![String::new()];
        for sentence in question.sentences.iter().map(|passage| titled(&passage.title, &passage.text)) {
            let last = premises.len() - 1;
            let joined = format!("{} {sentence}", premises[last]).trim_start().to_owned();
            if premises[last].is_empty() || self.model.fits(&joined, &question.claim)? {
                premises[last] = joined;
            } else {
                premises.push(sentence);
            }
        }
        Ok(premises)
    }

    fn probs(&self, outputs: &[f32]) -> Probs {
        Probs::mixture(outputs.iter().zip(&self.labels).map(|(share, label)| (*share, Probs::certain(*label))))
    }
}

impl Model for Classifier {
    fn ask(&self, question: &Question) -> Result<Said> {
        let premises = self.premises(question)?;
        let pairs: Vec<_> = premises.iter().map(|premise| (&**premise, &*question.claim)).collect();
        let readings = self.model.classify(&pairs)?;
        // A model that has no label for silence gives it as REFUTES, so only its support is decisive.
        let knows_silence = self.labels.contains(&Label::NotEnoughInfo);
        let doubt = |probs: &Probs| if knows_silence { probs.nei } else { probs.refutes };
        let decisive = readings.iter().map(|outputs| self.probs(outputs)).min_by(|a, b| doubt(a).total_cmp(&doubt(b)));
        let probs = decisive.filter(|probs| probs.supports.is_finite()).context("the model gave no numbers")?;
        let mut said = Said::new(probs);
        if pairs.len() > 1 {
            let parts = pairs.len();
            said.warnings
                .push(format!("the evidence was read in {parts} parts, and the most decisive gives the verdict"));
        }
        if !pairs.iter().all(|(premise, claim)| self.model.fits(premise, claim).unwrap_or(false)) {
            said.warnings.push(format!("a sentence and the claim fill the model's {WINDOW} tokens, and were cut"));
        }
        Ok(said)
    }

    fn version(&self) -> Option<String> {
        Some(self.model.version.clone())
    }
}
