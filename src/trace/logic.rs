//! The three labels, and the logic that combines them.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Label {
    #[serde(rename = "SUPPORTS")]
    Supports,
    #[serde(rename = "REFUTES")]
    Refutes,
    #[serde(rename = "NOT ENOUGH INFO")]
    NotEnoughInfo,
}

impl Label {
    /// In the order of `Probs::to_array` and of every model's output.
    pub const ALL: [Self; 3] = [Self::Supports, Self::Refutes, Self::NotEnoughInfo];

    pub fn name(self) -> &'static str {
        match self {
            Self::Supports => "SUPPORTS",
            Self::Refutes => "REFUTES",
            Self::NotEnoughInfo => "NOT ENOUGH INFO",
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Label {
    type Err = String;

    /// Takes any letter case, and the spellings of other data sets.
    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().replace([' ', '_', '-'], "").as_str() {
            "supports" | "supported" | "support" | "entailment" => Ok(Self::Supports),
            "refutes" | "refuted" | "refute" | "contradiction" => Ok(Self::Refutes),
            "notenoughinfo" | "notenoughinformation" | "nei" | "neutral" => Ok(Self::NotEnoughInfo),
            _ => Err(format!("{text:?} is not a label: use SUPPORTS, REFUTES or NOT ENOUGH INFO")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Probs {
    pub supports: f32,
    pub refutes: f32,
    pub nei: f32,
}

impl Probs {
    pub fn certain(label: Label) -> Self {
        Label::ALL.map(|other| f32::from(other == label)).into()
    }

    pub fn to_array(self) -> [f32; 3] {
        [self.supports, self.refutes, self.nei]
    }

    pub fn of(self, label: Label) -> f32 {
        self.to_array()[label as usize]
    }

    /// The likeliest label. A tie goes to the more cautious one.
    pub fn label(self) -> Label {
        Label::ALL.into_iter().max_by(|a, b| self.of(*a).total_cmp(&self.of(*b))).unwrap_or(Label::NotEnoughInfo)
    }

    pub fn confidence(self) -> f32 {
        self.of(self.label())
    }

    /// The weighted sum of `parts`, whose weights add up to one.
    pub fn mixture(parts: impl IntoIterator<Item = (f32, Self)>) -> Self {
        let add =
            |sum: [f32; 3], (weight, part): (f32, Self)| Label::ALL.map(|l| sum[l as usize] + weight * part.of(l));
        parts.into_iter().fold([0.0; 3], add).into()
    }

    /// LOREN's soft logic: supported if every part is, refuted if any part is.
    pub fn conjunction(parts: impl IntoIterator<Item = Self>) -> Self {
        let (supports, unrefuted) =
            parts.into_iter().fold((1.0, 1.0), |(all, none), part| (all * part.supports, none * (1.0 - part.refutes)));
        Self { supports, refutes: 1.0 - unrefuted, nei: (unrefuted - supports).max(0.0) }
    }
}

impl From<[f32; 3]> for Probs {
    fn from([supports, refutes, nei]: [f32; 3]) -> Self {
        Self { supports, refutes, nei }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn soft_logic_matches_figure_3_of_the_loren_paper() {
        let cases: [(&[[f32; 3]], [f32; 3]); 3] = [
            (&[[0.981, 0.009, 0.009], [0.178, 0.805, 0.017], [0.808, 0.088, 0.104]], [0.141, 0.824, 0.035]),
            (&[[0.981, 0.004, 0.015], [0.014, 0.520, 0.466]], [0.014, 0.522, 0.464]),
            (
                &[[0.828, 0.162, 0.010], [0.052, 0.913, 0.035], [0.669, 0.314, 0.017], [0.393, 0.464, 0.143]],
                [0.011, 0.973, 0.016],
            ),
        ];
        for (phrases, claim) in cases {
            let product = Probs::conjunction(phrases.iter().map(|&phrase| phrase.into()));
            assert!(product.to_array().iter().zip(claim).all(|(a, b)| (a - b).abs() < 0.001), "{product:?}");
        }
    }

    #[test]
    fn on_certain_parts_soft_logic_is_hard_logic() {
        use Label::*;
        let combine = |labels: [Label; 2]| Probs::conjunction(labels.map(Probs::certain));
        assert_eq!(combine([Supports, Supports]), Probs::certain(Supports));
        assert_eq!(combine([Supports, NotEnoughInfo]), Probs::certain(NotEnoughInfo));
        assert_eq!(combine([NotEnoughInfo, Refutes]), Probs::certain(Refutes));
    }
}
