//! The headline figures of some claims: official scores, confusion and calibration.

use super::{
    run::Row,
    score::Scores,
    stats::{Share, harmonic_mean},
};
use crate::trace::Label;

pub const BINS: usize = 10;

pub struct Summary {
    pub scores: Scores,
    pub wrong: Share,
    /// The label is right, but the evidence lacks a whole gold group.
    pub incomplete: Share,
    /// By gold label, then by predicted label.
    pub confusion: [[usize; 3]; 3],
    /// By gold label: claims that failed, or got none of the three labels.
    pub unreadable: [usize; 3],
    /// By tenths of confidence.
    pub bins: [Bin; BINS],
}

#[derive(Clone, Copy, Default)]
pub struct Bin {
    pub right: Share,
    confidence_sum: f64,
}

impl Summary {
    pub fn of<'a>(rows: impl Iterator<Item = &'a Row>) -> Self {
        let (mut wrong, mut incomplete) = (Share::default(), Share::default());
        let (mut confusion, mut unreadable, mut bins) = ([[0; 3]; 3], [0; 3], [Bin::default(); BINS]);
        let rows: Vec<_> = rows.collect();
        for row in &rows {
            wrong.add(row.is_wrong());
            incomplete.add(row.is_incomplete());
            match row.predicted {
                Some(predicted) => confusion[row.label as usize][predicted as usize] += 1,
                None => unreadable[row.label as usize] += 1,
            }
            if let Some(confidence) = row.confidence {
                let bin = &mut bins[(1..BINS).take_while(|bin| confidence >= Bin::floor(*bin)).count()];
                bin.right.add(row.grade.right);
                bin.confidence_sum += f64::from(confidence);
            }
        }
        Self { scores: Scores::of(&rows), wrong, incomplete, confusion, unreadable, bins }
    }

    pub fn precision(&self, label: Label) -> Share {
        let at = label as usize;
        Share::new(self.confusion[at][at], self.confusion.iter().map(|row| row[at]).sum())
    }

    pub fn recall(&self, label: Label) -> Share {
        let at = label as usize;
        Share::new(self.confusion[at][at], self.confusion[at].iter().sum::<usize>() + self.unreadable[at])
    }

    pub fn f1(&self, label: Label) -> f64 {
        harmonic_mean(self.precision(label).value(), self.recall(label).value())
    }

    /// The bins that hold a claim, with their indices.
    pub fn filled_bins(&self) -> impl Iterator<Item = (usize, Bin)> {
        self.bins.into_iter().enumerate().filter(|(_, bin)| bin.right.total > 0)
    }

    /// The expected calibration error. `None` if the run gives no confidences.
    pub fn calibration_error(&self) -> Option<f64> {
        let claims: usize = self.bins.iter().map(|bin| bin.right.total).sum();
        let gaps: f64 = self.bins.iter().map(|bin| (bin.confidence_sum - bin.right.count as f64).abs()).sum();
        (claims > 0).then(|| gaps / claims as f64)
    }
}

impl Bin {
    /// The least confidence in a bin, exactly as a filter reads that number.
    pub fn floor(index: usize) -> f32 {
        index as f32 / BINS as f32
    }

    pub fn confidence(self) -> f64 {
        self.confidence_sum / self.right.total.max(1) as f64
    }
}
