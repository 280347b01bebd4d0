//! A place in a trace, and its name in files and on the command line.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    steps::{Moment, Phase, Step},
    trace::Trace,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum View {
    #[default]
    Pages,
    Sentences,
    Triples,
    Hops,
    Phrases,
    Verdict,
    Compare,
}

impl View {
    /// In the order of the pipeline.
    pub const STAGES: [Self; 6] =
        [Self::Pages, Self::Sentences, Self::Triples, Self::Hops, Self::Phrases, Self::Verdict];

    pub fn can_show(self, trace: &Trace) -> bool {
        match self {
            Self::Pages | Self::Sentences => trace.retrieval.is_some(),
            Self::Triples => trace.graph.is_some(),
            Self::Hops => trace.glaf().is_some() || trace.outside().is_some(),
            Self::Phrases => trace.loren().is_some() || trace.outside().is_some(),
            Self::Verdict | Self::Compare => trace.verdict.is_some(),
        }
    }
}

/// Written as "sentences", "round 2 pooling" or "clause 2 vote".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Spot {
    pub view: View,
    /// Only the Hops view has steps.
    pub step: Step,
}

impl Spot {
    pub fn of(view: View) -> Self {
        Self { view, step: Step::default() }
    }

    /// The vote is known by its name alone, since an edit may change how many rounds come before it.
    pub fn in_hops(step: Step) -> Self {
        Self {
            view: View::Hops,
            step: if step.phase == Phase::Vote { Step { round: usize::MAX, ..step } } else { step },
        }
    }

    /// Each place at which Space stops.
    pub fn all(trace: &Trace) -> Vec<Self> {
        let spots = |view| match view {
            View::Hops if trace.outside().is_none() => {
                Moment::all(trace).iter().map(|moment| Self::in_hops(moment.step)).collect()
            }
            _ => vec![Self::of(view)],
        };
        View::STAGES.into_iter().filter(|view| view.can_show(trace)).flat_map(spots).collect()
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Step { clause, round, phase } = self.step;
        let clause = if clause > 0 { format!("clause {} ", clause + 1) } else { String::new() };
        let name = match (self.view, phase) {
            (View::Hops, Phase::Chain) => format!("{clause}chain"),
            (View::Hops, Phase::Vote) => format!("{clause}vote"),
            (View::Hops, _) => format!("{clause}round {} {phase:?}", round + 1),
            (view, _) => format!("{view:?}"),
        };
        f.pad(&name.to_lowercase())
    }
}

impl FromStr for Spot {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fault = || {
            format!(
                "{text:?} is no place in a trace: use pages, sentences, triples, phrases, verdict, compare, \
                 or a step such as \"chain\", \"round 1 fission\", \"vote\" or \"clause 2 round 1 pooling\""
            )
        };
        let index =
            |number: &str| number.parse::<u16>().ok().and_then(|n| usize::from(n).checked_sub(1)).ok_or_else(fault);
        let lower = text.to_lowercase();
        let words: Vec<_> = lower.split_whitespace().collect();
        let (clause, rest) = match &words[..] {
            ["clause", number, rest @ ..] => (index(number)?, rest),
            rest => (0, rest),
        };
        let is_named = |thing: &dyn fmt::Debug, name: &str| format!("{thing:?}").eq_ignore_ascii_case(name);
        match rest {
            ["chain"] => Ok(Self::in_hops(Step { clause, ..Step::default() })),
            ["vote"] => Ok(Self::in_hops(Step { clause, ..Step::LAST })),
            ["round", number, name] => {
                let phase = [Phase::Fission, Phase::Aggregation, Phase::Pooling]
                    .into_iter()
                    .find(|phase| is_named(phase, name));
                Ok(Self::in_hops(Step { clause, round: index(number)?, phase: phase.ok_or_else(fault)? }))
            }
            [name] if clause == 0 => View::STAGES
                .into_iter()
                .chain([View::Compare])
                .find(|view| is_named(view, name))
                .map(Self::of)
                .ok_or_else(fault),
            _ => Err(fault()),
        }
    }
}

impl TryFrom<String> for Spot {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Spot> for String {
    fn from(spot: Spot) -> Self {
        spot.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spots_read_back_as_written_and_sort_in_the_order_of_the_steps() {
        let names = [
            "pages",
            "chain",
            "round 1 pooling",
            "round 2 fission",
            "vote",
            "clause 2 round 1 fission",
            "clause 2 vote",
            "verdict",
        ];
        let spots = names.map(|name| name.to_uppercase().parse::<Spot>().unwrap());
        assert_eq!(spots.map(String::from), names);
        assert!(spots.is_sorted());
        assert!(
            ["round 0 fission", "round 1 vote", "clause 2 pages", ""].iter().all(|name| name.parse::<Spot>().is_err())
        );
    }
}
