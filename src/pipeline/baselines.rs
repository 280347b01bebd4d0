//! The passes that the baselines learn from. They take the same evidence as GLAF, and have no trace.

use anyhow::Result;

use super::{Found, Stages};
use crate::neural::tasks::{baselines::Passes, glaf::PremiseFeatures};

impl Stages {
    /// `None` with no evidence.
    pub fn passes(&self, claim: &str, Found { retrieval, graph, sources, .. }: &Found) -> Result<Option<Passes>> {
        let premises: Vec<_> = [sources.joined()].into_iter().chain(sources.each()).collect();
        let passes = self.read(claim, premises.iter().map(|premise| premise.text.clone()))?;
        let mut read = premises.iter().zip(&passes).map(|(premise, pass)| {
            let features = premise.features(claim, &graph.clauses[0].triple.subject.text, retrieval, graph);
            (pass, PremiseFeatures { any_chain: false, ..features })
        });
        Ok(read.next().filter(|_| premises.len() > 1).map(|(joined, features)| Passes {
            joined: (joined.pooled.clone(), features),
            sentences: read.map(|(pass, features)| (pass.pooled.clone(), features, pass.kernels())).collect(),
        }))
    }

    pub fn pass_without_evidence(&self, claim: &str) -> Result<Passes> {
        let pooled = self.read(claim, [String::new()].into_iter())?[0].pooled.clone();
        Ok(Passes { joined: (pooled, PremiseFeatures::default()), sentences: Vec::new() })
    }
}
