//! The two verifiers of a checkpoint, each in the form that it was trained in.

use anyhow::{Context, Result, ensure};

use super::{Checkpoint, Reach, Trained};
use crate::{
    neural::{
        Backend, Form, Pretrained,
        glaf::{GlafHead, PaperGlaf},
        loren::{LorenHead, PaperLoren},
    },
    trace::Verifiers,
};

pub enum Either<Head, Paper> {
    Head(Head),
    Paper(Paper),
}

pub type AnyGlaf = Either<GlafHead, PaperGlaf>;
pub type AnyLoren = Either<LorenHead, PaperLoren>;

pub struct Models {
    glaf: Option<AnyGlaf>,
    loren: Option<AnyLoren>,
    /// They share their evidence, so it is what the more demanding one wants.
    pub reach: Reach,
    /// Their encoders' names, for the header.
    pub encoders: String,
}

impl Models {
    /// `width` is that of the checkpoint's shared encoder.
    pub fn load(checkpoint: &Checkpoint, backend: Backend, verifiers: Verifiers, width: i64) -> Result<Self> {
        let mut reach = Reach { sentences: None, chains: true };
        let (shared, mut names) = (checkpoint.hash(&[Trained::Entailment]), Vec::new());
        let mut form_of = |model: Trained| -> Result<_> {
            let design = checkpoint.design(model)?;
            let encoder = design.encoder.unwrap_or(Pretrained::VERIFIER);
            ensure!(
                design.entailment.is_none_or(|own| own == shared),
                "GLAF and LOREN have not learned from the entailment weights in {0}: run `hopscope train verifiers` with --out {0}",
                checkpoint.name
            );
            reach.sentences = reach.sentences.max(design.sentences);
            reach.chains &= design.glaf.chains;
            let name = if encoder == Pretrained::VERIFIER { "deberta-base" } else { encoder.short_name() };
            let name = name.rsplit('/').next().unwrap_or(name);
            names.push(if design.form == Form::Paper { format!("{name} (paper)") } else { name.to_owned() });
            Ok(design.form)
        };
        let glaf = (verifiers != Verifiers::Loren).then(|| match form_of(Trained::Glaf)? {
            Form::Default => checkpoint.load(Trained::Glaf, backend, |own| GlafHead::new(own, width)).map(Either::Head),
            Form::Paper => checkpoint.load(Trained::Glaf, backend, PaperGlaf::new).map(Either::Paper),
        });
        let loren = (verifiers != Verifiers::Glaf).then(|| match form_of(Trained::Loren)? {
            Form::Default => {
                checkpoint.load(Trained::Loren, backend, |own| LorenHead::new(own, width)).map(Either::Head)
            }
            Form::Paper => checkpoint.load(Trained::Loren, backend, PaperLoren::new).map(Either::Paper),
        });
        names.dedup();
        Ok(Self { glaf: glaf.transpose()?, loren: loren.transpose()?, reach, encoders: names.join(" + ") })
    }

    pub fn glaf(&self) -> Result<&AnyGlaf> {
        self.glaf.as_ref().context("these models were loaded for LOREN alone")
    }

    pub fn loren(&self) -> Result<&AnyLoren> {
        self.loren.as_ref().context("these models were loaded for GLAF alone")
    }
}
