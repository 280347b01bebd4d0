//! What the verifiers have in common, as training sees them.

use anyhow::Result;

use super::features::Features;
use crate::{
    neural::{
        Loss,
        tasks::{
            baselines::{BaselineHead, Passes},
            glaf::{Controls, Lesson, PaperGlaf, PaperGlafInput, RuleGlaf},
            loren::{Judgement, LatentInput, LatentLoren, PaperLoren, PaperLorenInput},
        },
    },
    trace::{Decoding, Label, Probs},
};

pub trait Learner {
    type Input;
    fn loss(&self, batch: &[(&Self::Input, Label)], calibrating: bool) -> Result<Loss>;
    /// Only LOREN has verdicts on phrases.
    fn judge(&self, input: &Self::Input) -> Result<Decoding>;
}

/// Picks a learner's inputs.
pub type Inputs<L> = fn(&Features) -> &[<L as Learner>::Input];

impl Learner for RuleGlaf {
    type Input = Lesson;

    fn loss(&self, batch: &[(&Lesson, Label)], calibrating: bool) -> Result<Loss> {
        Ok(self.loss(batch, calibrating))
    }

    fn judge(&self, lesson: &Lesson) -> Result<Decoding> {
        Ok(whole(self.reason(&lesson.scene, &Controls::default(), Vec::new()).probs))
    }
}

impl Learner for PaperGlaf {
    type Input = PaperGlafInput;

    fn loss(&self, batch: &[(&PaperGlafInput, Label)], _: bool) -> Result<Loss> {
        self.loss(batch)
    }

    fn judge(&self, input: &PaperGlafInput) -> Result<Decoding> {
        Ok(whole(self.reason(input, &Controls::default())?.probs))
    }
}

impl Learner for LatentLoren {
    type Input = LatentInput;

    fn loss(&self, batch: &[(&LatentInput, Label)], calibrating: bool) -> Result<Loss> {
        Ok(self.loss(batch, calibrating))
    }

    fn judge(&self, input: &LatentInput) -> Result<Decoding> {
        Ok(self.judge(input, &vec![None; input.phrases.len()]).last().clone())
    }
}

impl Learner for PaperLoren {
    type Input = PaperLorenInput;

    fn loss(&self, batch: &[(&PaperLorenInput, Label)], _: bool) -> Result<Loss> {
        self.loss(batch)
    }

    fn judge(&self, input: &PaperLorenInput) -> Result<Decoding> {
        self.judge(input, &vec![None; input.premises.len()]).map(|judgement| Judgement::last(&judgement).clone())
    }
}

impl Learner for BaselineHead {
    type Input = Passes;

    fn loss(&self, batch: &[(&Passes, Label)], calibrating: bool) -> Result<Loss> {
        Ok(self.loss(batch, calibrating))
    }

    fn judge(&self, passes: &Passes) -> Result<Decoding> {
        Ok(whole(self.verdict(passes)))
    }
}

fn whole(claim: Probs) -> Decoding {
    Decoding { phrases: Vec::new(), claim }
}
