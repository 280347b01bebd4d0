//! The verifiers of a checkpoint, each in the form that it was trained in.

use anyhow::{Result, ensure};

use super::{Chains, Checkpoint, Reach, Trained, glaf::AttentionGlaf, verifier::Verifier};
use crate::{
    neural::{
        Backend, Design, Form, Pretrained, Weights,
        tasks::{
            glaf::{PaperGlaf, RuleGlaf, attention::GraphAttention},
            loren::{LatentLoren, PaperLoren, pointer::Pointer},
        },
    },
    trace::Verifiers,
};

pub struct Models {
    /// Each with the choice that runs it alone.
    pub verifiers: Vec<(Verifiers, Box<dyn Verifier>)>,
    /// Chooses the texts for both, if GLAF has its default form.
    pub attention: Option<GraphAttention>,
    /// They share their evidence, so it is what the more demanding one wants.
    pub reach: Reach,
    /// Their encoders' names, for the header.
    pub encoders: String,
    /// One of them has its default form. The others have their calibration in their weights.
    pub takes_calibration: bool,
}

impl Models {
    /// `width` is that of the checkpoint's shared encoder.
    pub fn load(checkpoint: &Checkpoint, backend: Backend, wanted: Verifiers, width: i64) -> Result<Self> {
        let glaf = checkpoint.design(Trained::Glaf)?;
        let chains = match glaf.form {
            Form::Default => Chains::Attention,
            _ if glaf.glaf.chains => Chains::Rules,
            _ => Chains::Nothing,
        };
        let attention =
            (chains == Chains::Attention).then(|| checkpoint.load(Trained::Glaf, backend, GraphAttention::new));
        let (mut verifiers, mut designs) = (Vec::new(), Vec::new());
        for (alone, model) in [(Verifiers::Glaf, Trained::Glaf), (Verifiers::Loren, Trained::Loren)] {
            if wanted.includes(alone) {
                designs.push(design_of(checkpoint, model)?);
                verifiers.push((alone, checkpoint.load(model, backend, |weights| verifier(model, weights, width))?));
            }
        }
        let mut names: Vec<_> = designs.iter().map(encoder_name).collect();
        names.dedup();
        Ok(Self {
            verifiers,
            attention: attention.transpose()?,
            reach: Reach { sentences: designs.iter().filter_map(|design| design.sentences).max(), chains },
            encoders: names.join(" + "),
            takes_calibration: designs.iter().any(|design| design.form == Form::Default),
        })
    }
}

fn verifier(model: Trained, weights: &Weights, width: i64) -> Result<Box<dyn Verifier>> {
    Ok(match (model, weights.design.form) {
        (Trained::Glaf, Form::Default) => Box::new(AttentionGlaf),
        (Trained::Glaf, Form::Original) => Box::new(RuleGlaf::new(weights, width)?),
        (Trained::Glaf, Form::Paper) => Box::new(PaperGlaf::new(weights)?),
        (_, Form::Default) => Box::new(Pointer::new(weights, width)?),
        (_, Form::Original) => Box::new(LatentLoren::new(weights, width)?),
        (_, Form::Paper) => Box::new(PaperLoren::new(weights)?),
    })
}

/// With the encoder that it reads by. Refuses a head that has learned from the vectors of another.
fn design_of(checkpoint: &Checkpoint, model: Trained) -> Result<Design> {
    let mut design = checkpoint.design(model)?;
    ensure!(
        design.entailment.as_ref().is_none_or(|hash| *hash == checkpoint.hash(&[Trained::Entailment])),
        "GLAF and LOREN have not learned from the entailment weights in {0}: run `hopscope train verifiers` with --out {0}",
        checkpoint.name
    );
    if design.form != Form::Paper {
        design.encoder = checkpoint.design(Trained::Entailment)?.encoder;
    }
    Ok(design)
}

fn encoder_name(design: &Design) -> String {
    let encoder = design.encoder.as_ref().filter(|encoder| **encoder != Pretrained::VERIFIER);
    let name = encoder.map_or("deberta-base", Pretrained::short_name);
    let name = name.rsplit('/').next().unwrap_or(name);
    if design.form == Form::Paper { format!("{name} (paper)") } else { name.to_owned() }
}
