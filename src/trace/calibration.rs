//! How a model's probabilities become the verifiers': the last step before the votes are mixed and the phrases are multiplied.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Label, Probs};

/// The name of the one that is used unless another is asked for.
pub const PLAIN: &str = "plain";

/// The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Calibration {
    /// For each of GLAF's readings.
    pub readings: Scaling,
    /// For each of LOREN's phrases.
    pub phrases: Scaling,
}

/// Each label's probability is raised to a power and weighted, and the three are normalised. What is certain stays so.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scaling {
    /// For supports, refutes and not enough info. Each is above 0.
    pub powers: [f32; 3],
    pub weights: [f32; 3],
    /// Multiplies the weight of supports each time that the number of phrases doubles: the more there are, the less likely is each to be at fault.
    pub per_doubling: f32,
}

impl Calibration {
    pub fn is_sound(self) -> bool {
        self.readings.is_sound() && self.phrases.is_sound()
    }
}

impl Scaling {
    /// Beyond these, a probability could vanish or overflow.
    const POWERS: RangeInclusive<f32> = 0.1..=5.0;
    const WEIGHTS: RangeInclusive<f32> = 0.001..=1_000.0;
    const PER_DOUBLING: RangeInclusive<f32> = 0.25..=4.0;

    pub fn of(self, probs: Probs) -> Probs {
        self.of_one_among(1, probs)
    }

    pub fn of_one_among(self, phrases: usize, probs: Probs) -> Probs {
        let mut odds =
            Label::ALL.map(|label| probs.of(label).powf(self.powers[label as usize]) * self.weights[label as usize]);
        odds[Label::Supports as usize] *= self.per_doubling.powf((phrases as f32).log2());
        let total: f32 = odds.iter().sum();
        odds.map(|odds| odds / total).into()
    }

    pub fn is_sound(self) -> bool {
        self.powers.iter().all(|power| Self::POWERS.contains(power))
            && self.weights.iter().all(|weight| Self::WEIGHTS.contains(weight))
            && Self::PER_DOUBLING.contains(&self.per_doubling)
    }
}

impl Default for Scaling {
    fn default() -> Self {
        Self { powers: [1.0; 3], weights: [1.0; 3], per_doubling: 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scaling_follows_its_formula_and_leaves_what_is_certain() {
        let scaling = Scaling { powers: [2.0, 1.0, 1.0], weights: [1.0, 1.0, 2.0], per_doubling: 3.0 };
        assert_eq!(scaling.of([0.5, 0.25, 0.25].into()), [0.25, 0.25, 0.5].into());
        assert_eq!(scaling.of_one_among(4, [0.5, 0.25, 0.25].into()).supports, 0.75);
        assert_eq!(Label::ALL.map(|label| scaling.of(Probs::certain(label))), Label::ALL.map(Probs::certain));
    }
}
