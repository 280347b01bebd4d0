//! The passes that the baselines learn from. They take the same evidence as GLAF, and have no trace.

use anyhow::Result;

use super::{Found, Stages};
use crate::neural::{baselines::Passes, glaf::PremiseSigns};

impl Stages {
    /// `None` with no evidence.
    pub fn passes(&self, claim: &str, Found { retrieval, graph, sources, .. }: &Found) -> Result<Option<Passes>> {
        let premises: Vec<_> = [sources.joined()].into_iter().chain(sources.each()).collect();
        let passes = self.read(claim, premises.iter().map(|premise| premise.text.clone()))?;
        let mut read = premises.iter().zip(&passes).map(|(premise, pass)| {
            let signs = premise.signs(claim, &graph.clauses[0].triple.subject.text, retrieval, graph);
            (pass, PremiseSigns { any_chain: false, ..signs })
        });
        Ok(read.next().filter(|_| premises.len() > 1).map(|(joined, signs)| Passes {
            joined: (joined.gist.clone(), signs),
            sentences: read.map(|(pass, signs)| (pass.gist.clone(), signs, pass.kernels())).collect(),
        }))
    }

    pub fn pass_without_evidence(&self, claim: &str) -> Result<Passes> {
        let gist = self.read(claim, [String::new()].into_iter())?[0].gist.clone();
        Ok(Passes { joined: (gist, PremiseSigns::default()), sentences: Vec::new() })
    }
}
