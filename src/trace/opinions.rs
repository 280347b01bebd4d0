//! Each verifier's result, and the verdict that they give together.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Glaf, Loren, Outside, Probs, Span, Trace};

/// What one verifier says, with the steps that led to it.
#[derive(Clone, Debug, PartialEq)]
pub enum Opinion {
    Glaf(Glaf),
    Loren(Loren),
    Outside(Outside),
}

/// Those of the verifiers that have run, in that order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "ByName", into = "ByName")]
pub struct Opinions(pub Vec<Opinion>);

/// In JSON each stands under its verifier's name, and is null unless that has run.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct ByName {
    glaf: Option<Glaf>,
    loren: Option<Loren>,
    /// Someone else's model. It is absent unless one has run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    model: Option<Outside>,
}

/// The headline verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub probs: Probs,
    /// GLAF's weight in the mix; the other verifier has the rest. It is 1 or 0 when one ran alone.
    #[serde(default)]
    pub glaf_weight: f32,
}

impl Opinion {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Glaf(_) => "GLAF",
            Self::Loren(_) => "LOREN",
            Self::Outside(_) => "model",
        }
    }

    pub fn probs(&self) -> Probs {
        match self {
            Self::Glaf(glaf) => glaf.probs,
            Self::Loren(loren) => loren.probs,
            Self::Outside(outside) => outside.said.probs,
        }
    }

    /// Both follow an edit of the evidence or the graph, but only LOREN one of a phrase. It weighs more, so that the verdict does too.
    fn weight(&self) -> f32 {
        match self {
            Self::Glaf(_) => 0.4,
            Self::Loren(_) => 0.6,
            Self::Outside(_) => 1.0,
        }
    }
}

impl Trace {
    pub fn glaf(&self) -> Option<&Glaf> {
        self.opinions.0.iter().find_map(|opinion| if let Opinion::Glaf(glaf) = opinion { Some(glaf) } else { None })
    }

    pub fn loren(&self) -> Option<&Loren> {
        self.opinions.0.iter().find_map(|opinion| if let Opinion::Loren(loren) = opinion { Some(loren) } else { None })
    }

    pub fn outside(&self) -> Option<&Outside> {
        self.opinions
            .0
            .iter()
            .find_map(|opinion| if let Opinion::Outside(outside) = opinion { Some(outside) } else { None })
    }

    /// Each phrase's place in the claim and its verdict, from LOREN or from reruns. `None` until one of those has run.
    pub fn phrase_verdicts(&self) -> Option<Vec<(Span, Probs)>> {
        let by_loren = |loren: &Loren| loren.phrases.iter().map(|phrase| (phrase.probe.span, phrase.probs)).collect();
        let by_reruns = |outside: &Outside| outside.phrases.iter().map(|phrase| (phrase.span, phrase.probs)).collect();
        self.loren().map(by_loren).or_else(|| self.outside().map(by_reruns))
    }

    /// GLAF's verdict and LOREN's, of those that have run.
    pub fn verdicts(&self) -> [Option<Probs>; 2] {
        [self.glaf().map(|glaf| glaf.probs), self.loren().map(|loren| loren.probs)]
    }

    pub fn add(&mut self, opinion: Opinion, milliseconds: f32) {
        match opinion {
            Opinion::Glaf(_) => self.milliseconds.glaf += milliseconds,
            Opinion::Loren(_) => self.milliseconds.loren += milliseconds,
            Opinion::Outside(_) => self.milliseconds.model = Some(milliseconds),
        }
        self.opinions.0.push(opinion);
    }

    /// Mixes the opinions into the verdict.
    pub fn conclude(&mut self) {
        let total: f32 = self.opinions.0.iter().map(Opinion::weight).sum();
        let shares = || self.opinions.0.iter().map(|opinion| (opinion.weight() / total, opinion));
        let glaf_weight =
            shares().find(|(_, opinion)| matches!(opinion, Opinion::Glaf(_))).map_or(0.0, |(share, _)| share);
        let probs = Probs::mixture(shares().map(|(share, opinion)| (share, opinion.probs())));
        self.verdict = (total > 0.0).then_some(Verdict { probs, glaf_weight });
    }

    /// What the verdict is a mix of: each verifier's name, weight and opinion.
    pub fn mix(&self) -> impl Iterator<Item = (&'static str, f32, Probs)> {
        self.opinions.0.iter().filter_map(|opinion| {
            let glaf_weight = self.verdict?.glaf_weight;
            let weight = if matches!(opinion, Opinion::Glaf(_)) { glaf_weight } else { 1.0 - glaf_weight };
            Some((opinion.name(), weight, opinion.probs()))
        })
    }
}

impl From<ByName> for Opinions {
    fn from(ByName { glaf, loren, model }: ByName) -> Self {
        Self(
            [glaf.map(Opinion::Glaf), loren.map(Opinion::Loren), model.map(Opinion::Outside)]
                .into_iter()
                .flatten()
                .collect(),
        )
    }
}

impl From<Opinions> for ByName {
    fn from(Opinions(opinions): Opinions) -> Self {
        let mut named = Self::default();
        for opinion in opinions {
            match opinion {
                Opinion::Glaf(glaf) => named.glaf = Some(glaf),
                Opinion::Loren(loren) => named.loren = Some(loren),
                Opinion::Outside(outside) => named.model = Some(outside),
            }
        }
        named
    }
}
