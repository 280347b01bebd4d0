//! Shares with their 95% intervals, and the tests that compare them.

use std::fmt;

use serde::Serialize;

/// The normal quantile for 95% intervals.
pub const Z: f64 = 1.959_963_984_540_054;

/// `count` out of `total`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Share {
    pub count: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Share {
    pub fn new(count: usize, total: usize) -> Self {
        Self { count, total }
    }

    pub fn add(&mut self, counts: bool) {
        self.count += usize::from(counts);
        self.total += 1;
    }

    pub fn value(self) -> f64 {
        self.count as f64 / self.total.max(1) as f64
    }

    pub fn estimate(self) -> Estimate {
        wilson(self.value(), self.total as f64, Z)
    }

    /// Newcombe's interval for the difference of two independent shares, `z` standard errors wide.
    pub fn minus(self, other: Self, z: f64) -> Estimate {
        let [a, b] = [self, other].map(|share| wilson(share.value(), share.total as f64, z));
        let value = a.value - b.value;
        let (down, up) = ((a.value - a.low).hypot(b.high - b.value), (a.high - a.value).hypot(b.value - b.low));
        Estimate { value, low: value - down, high: value + up }
    }
}

impl FromIterator<bool> for Share {
    fn from_iter<I: IntoIterator<Item = bool>>(cases: I) -> Self {
        let mut share = Self::default();
        cases.into_iter().for_each(|counts| share.add(counts));
        share
    }
}

impl Estimate {
    /// "25.5–36.6", in points.
    pub fn interval(self) -> String {
        let between = if self.low < 0.0 { " to " } else { "–" };
        format!("{:.1}{between}{:.1}", 100.0 * self.low, 100.0 * self.high)
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{} ({})", percent(self.value), self.interval()))
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// Wilson's score interval. For a weighted sample, `size` is the effective one.
pub fn wilson(value: f64, size: f64, z: f64) -> Estimate {
    if size == 0.0 {
        return Estimate { value, low: 0.0, high: 1.0 };
    }
    let centre = (value * size + z * z / 2.0) / (size + z * z);
    let reach = z * (value * (1.0 - value) * size + z * z / 4.0).sqrt() / (size + z * z);
    Estimate { value, low: (centre - reach).max(0.0).min(value), high: (centre + reach).min(1.0).max(value) }
}

/// McNemar's exact two-sided test: how often chance alone would split the changed claims this unevenly.
pub fn mcnemar(fixed: usize, broken: usize) -> f64 {
    let changed = (fixed + broken) as f64;
    // In logarithms, since half to the power of a thousand is zero in floating point.
    let mut log_term = -changed * 2f64.ln();
    let mut tail = log_term.exp();
    for k in (0..fixed.min(broken)).map(|k| k as f64) {
        log_term += ((changed - k) / (k + 1.0)).ln();
        tail += log_term.exp();
    }
    (2.0 * tail).min(1.0)
}

/// The change in accuracy between two runs on the same claims, with Agresti and Min's interval.
pub fn paired_difference(fixed: usize, broken: usize, total: usize) -> Estimate {
    let (gain, loss, size) = (fixed as f64 + 0.5, broken as f64 + 0.5, total as f64 + 2.0);
    let centre = (gain - loss) / size;
    let reach = Z * (gain + loss - (gain - loss).powi(2) / size).sqrt() / size;
    Estimate { value: (gain - loss) / total as f64, low: (centre - reach).max(-1.0), high: (centre + reach).min(1.0) }
}

/// Cohen's kappa for two people's yes or no. It has no value where both always said the same one thing.
pub fn kappa(answers: &[(bool, bool)]) -> Option<f64> {
    let share = |counts: fn(&(bool, bool)) -> bool| answers.iter().map(counts).collect::<Share>().value();
    let (agreed, first, second) = (share(|(a, b)| a == b), share(|(a, _)| *a), share(|(_, b)| *b));
    let by_chance = first * second + (1.0 - first) * (1.0 - second);
    (by_chance < 1.0).then(|| (agreed - by_chance) / (1.0 - by_chance))
}

pub fn harmonic_mean(a: f64, b: f64) -> f64 {
    if a + b == 0.0 { 0.0 } else { 2.0 * a * b / (a + b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(estimate: Estimate) -> [f64; 2] {
        [estimate.low, estimate.high].map(|end| (end * 1e4).round() / 1e4)
    }

    /// The worked examples of Newcombe's two papers in Statistics in Medicine 17 (1998).
    #[test]
    fn intervals_match_the_published_examples() {
        for (count, total, ends) in [(81, 263, [0.2553, 0.3662]), (0, 20, [0.0, 0.1611]), (1, 29, [0.0061, 0.1718])] {
            assert_eq!(rounded(Share::new(count, total).estimate()), ends);
        }
        assert_eq!(rounded(Share::new(56, 70).minus(Share::new(48, 80), Z)), [0.0524, 0.3339]);
        assert_eq!(rounded(Share::new(0, 10).minus(Share::new(0, 20), Z)), [-0.1611, 0.2775]);
    }

    #[test]
    fn the_paired_test_matches_sums_in_whole_numbers() {
        for (fixed, broken) in [(0, 0), (1, 0), (9, 2), (5, 5), (30, 61)] {
            let changed = (fixed + broken) as u128;
            let choose = |k: u128| (0..k).fold(1, |ways, i| ways * (changed - i) / (i + 1));
            let tail: u128 = (0..=fixed.min(broken) as u128).map(choose).sum();
            let exact = (2.0 * tail as f64 / 2f64.powi(changed as i32)).min(1.0);
            assert!((mcnemar(fixed, broken) / exact - 1.0).abs() < 1e-9, "{fixed} {broken}");
        }
        // The normal curve, with the continuity correction, gives 0.0477.
        assert!((mcnemar(5100, 4901) - 0.0477).abs() < 1e-4);
    }

    #[test]
    fn kappa_matches_a_case_worked_by_hand() {
        let cells = [((true, true), 20), ((true, false), 5), ((false, true), 10), ((false, false), 15)];
        let answers: Vec<_> = cells.into_iter().flat_map(|(pair, count)| vec![pair; count]).collect();
        // They agree on 0.7, and would on 0.5 by chance.
        assert!((kappa(&answers).unwrap() - 0.4).abs() < 1e-12);
        assert_eq!(kappa(&[(false, false); 9]), None);
    }
}
