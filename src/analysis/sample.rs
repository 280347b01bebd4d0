//! Seeded samples, and the weighted shares that they estimate.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::stats::{Estimate, Share, Z, wilson};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub run: String,
    pub filter: String,
    pub seed: u64,
    pub by: Option<Stratify>,
    pub strata: Vec<Stratum>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stratum {
    pub name: String,
    /// How many claims it was drawn from.
    pub population: usize,
    /// In the order of the draw.
    pub claims: Vec<String>,
}

/// What a stratified sample takes equal numbers of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Stratify {
    /// The gold label
    Gold,
    /// The predicted label
    Predicted,
    /// The cell of the confusion matrix
    Cell,
    /// The stage that `hopscope blame` named
    Blame,
}

impl Sample {
    pub fn claims(&self) -> impl Iterator<Item = &str> {
        self.strata.iter().flat_map(|stratum| &stratum.claims).map(String::as_str)
    }

    pub fn population(&self) -> usize {
        self.strata.iter().map(|stratum| stratum.population).sum()
    }

    /// When each claim comes up. The strata take turns, so stopping early still leaves a random sample of each.
    pub fn turns(&self) -> HashMap<&str, usize> {
        self.strata.iter().flat_map(|stratum| stratum.claims.iter().map(String::as_str).zip(0..)).collect()
    }

    /// Each stratum's count of yes among the claims that have an answer.
    pub fn shares(&self, answer: impl Fn(&str) -> Option<bool>) -> Vec<Share> {
        self.strata.iter().map(|stratum| stratum.claims.iter().filter_map(|key| answer(key)).collect()).collect()
    }

    /// The population's share, with Wilson's interval at Kish's effective size. Strata with no answer are left out.
    pub fn estimate(&self, shares: &[Share]) -> Estimate {
        let (mut yes, mut weights, mut squares) = (0.0, 0.0, 0.0);
        for (stratum, share) in self.strata.iter().zip(shares).filter(|(_, share)| share.total > 0) {
            let population = stratum.population as f64;
            yes += population * share.value();
            weights += population;
            squares += population * population / share.total as f64;
        }
        if weights == 0.0 { Share::default().estimate() } else { wilson(yes / weights, weights * weights / squares, Z) }
    }

    pub fn describe(&self) -> String {
        let by = self.by.map(|by| format!(", stratified by {}", format!("{by:?}").to_lowercase())).unwrap_or_default();
        let of = if self.filter.is_empty() { String::new() } else { format!(" that match “{}”", self.filter) };
        format!("{} of the {} claims{of}, seed {}{by}", self.claims().count(), self.population(), self.seed)
    }
}

/// A claim's place in a seeded shuffle, the same on every machine and in every version.
pub fn lot(seed: u64, key: &str) -> [u8; 32] {
    Sha256::digest(format!("{seed}:{key}")).into()
}
