//! A text as claims that each stand alone.

use anyhow::Result;

use super::{Engine, Stages};
use crate::{
    language::pronouns::{Discourse, Kind, Mention},
    neural::use_all_threads_by_default,
    trace::MAX_CLAIM_CHARS,
};

impl Engine {
    /// One claim for each of a text's sentences, with names in the place of its pronouns.
    pub fn claims_of(&mut self, sentences: &[String]) -> Result<Vec<String>> {
        use_all_threads_by_default();
        let mut discourse = Discourse::default();
        let claim = |sentence: &String| {
            // It will be refused when it is checked.
            if sentence.chars().count() > MAX_CLAIM_CHARS {
                return Ok(sentence.clone());
            }
            let tree = self.stages.parse(&[(sentence.clone(), Vec::new())])?.remove(0);
            discourse.resolve(sentence, &tree, |mention, kind| self.stages.could_be(mention, kind))
        };
        sentences.iter().map(claim).collect()
    }
}

impl Stages {
    /// No list of names tells a man from a company, but the verifier can.
    fn could_be(&mut self, mention: &Mention, kind: Kind) -> Result<bool> {
        let mut support = |noun: &str| -> Result<f32> {
            let passes = self.read(&format!("{} is {noun}.", mention.words), [mention.context.clone()].into_iter())?;
            let probs = passes[0].gist.probs();
            Ok(probs.supports - probs.refutes)
        };
        let is_person = support("a person")? > support("not a person")?;
        Ok(match kind {
            Kind::Man => is_person && support("a man")? > -0.5,
            Kind::Woman => is_person && support("a woman")? > -0.5,
            Kind::Thing | Kind::Several => !is_person,
        })
    }
}
