//! Drawing a seeded sample of a study's claims.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};

use super::Study;
use crate::analysis::sample::{Sample, Stratify, Stratum, lot};

impl Sample {
    /// Takes the claims whose hash with the seed is least, so a larger sample holds the smaller one.
    pub fn draw(study: &Study, filter: &str, size: usize, seed: u64, by: Option<Stratify>) -> Result<Self> {
        let mut groups = BTreeMap::<String, Vec<&String>>::new();
        for row in study.rows_where(filter)? {
            let name = by.map_or("all".to_owned(), |by| by.stratum(study, row));
            groups.entry(name).or_default().push(&study.run.rows[row].key);
        }
        ensure!(!groups.is_empty(), "no claim matches the filter, so there is nothing to draw from");
        ensure!(size >= groups.len(), "draw {} at least, so that each stratum has a claim", groups.len());

        // A stratum that runs out leaves its places to the others.
        let turns = (0..size).map_while(|turn| {
            let open: Vec<_> = groups.iter().filter(|(_, keys)| keys.len() > turn).map(|(name, _)| name).collect();
            (!open.is_empty()).then_some(open)
        });
        let mut quotas = HashMap::<String, usize>::new();
        turns.flatten().take(size).for_each(|name| *quotas.entry(name.clone()).or_default() += 1);

        let stratum = |(name, mut keys): (String, Vec<&String>)| {
            keys.sort_by_cached_key(|key| lot(seed, key));
            Stratum { population: keys.len(), claims: keys.into_iter().take(quotas[&name]).cloned().collect(), name }
        };
        let strata = groups.into_iter().map(stratum).collect();
        Ok(Self { run: study.run.id.clone(), filter: filter.trim().to_owned(), seed, by, strata })
    }
}

impl Stratify {
    fn stratum(self, study: &Study, index: usize) -> String {
        let row = &study.run.rows[index];
        let predicted = row.predicted_name();
        match self {
            Self::Gold => row.gold_name().to_owned(),
            Self::Predicted => predicted.to_owned(),
            Self::Cell => format!("{} as {predicted}", row.gold_name()),
            Self::Blame => {
                let stage = study.findings.get(&index).and_then(|finding| finding.stage);
                stage.map_or("no blame", |stage| stage.name()).to_owned()
            }
        }
    }
}
