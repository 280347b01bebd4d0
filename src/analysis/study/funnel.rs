//! A study's wrong claims, by the stage that lost the answer.

use super::Study;
use crate::analysis::blame::{FunnelRow, Stage};

impl Study {
    /// The funnel over those of `rows` that have been blamed. Empty if none has.
    pub fn funnel(&self, rows: &[usize]) -> Vec<FunnelRow> {
        let blamed = rows.iter().filter_map(|row| {
            let finding = self.findings.get(row)?;
            let repaired = self.run.rows[*row].is_wrong().then(|| finding.trials.iter().any(|trial| trial.right));
            Some((finding.stage?, repaired))
        });
        let blamed: Vec<_> = blamed.collect();
        let step = |stage| FunnelRow {
            stage,
            reached: blamed.iter().filter(|(lost_at, _)| *lost_at >= stage).count(),
            lost: blamed.iter().map(|(lost_at, _)| *lost_at == stage).collect(),
            repaired: blamed
                .iter()
                .filter(|(lost_at, _)| *lost_at == stage)
                .filter_map(|(_, repaired)| *repaired)
                .collect(),
        };
        Stage::ALL.into_iter().filter(|_| !blamed.is_empty()).map(step).collect()
    }
}
