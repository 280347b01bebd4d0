//! Pairs of a premise and a claim, of several kinds in the shares that a recipe gives.

use std::collections::BTreeMap;

use anyhow::Result;
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{
    combined::{conjoined_or_halved, crowded, introduced, of_another_subject},
    made::{Facts, chain, comparison, details, relation, two_things},
    pairs::{Pair, balanced, contrasts, joined},
};
use crate::{
    analysis::claims::{Claim, Gold},
    corpus::Corpus,
    trace::{Label, MAX_CHAIN},
};

/// Pasted evidence often has no titles.
const UNTITLED: f32 = 0.3;
/// The share of the claims that are in lower case.
pub const HASTY: f32 = 0.08;
/// Most claims cannot be varied in a given way, so this many are tried for each pair that is wanted.
const CLAIMS_TRIED: usize = 12;

/// Each kind's share. Only their ratios count.
pub type Mixture = BTreeMap<Source, f64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The data's claims as they are.
    Claims,
    Contrasts,
    OtherValues,
    Cuts,
    Masked,
    Negated,
    OffSubject,
    Joined,
    Details,
    /// The claim with one blank filled otherwise, as an edit fills it.
    Answers,
    Chains,
    PartChains,
    Relations,
    Comparisons,
    TwoThings,
    Conjoined,
    Crowded,
    OtherSubjects,
    Introduced,
}

/// About `count` pairs, or as many as the claims allow. Each kind starts at another of the claims.
pub fn mixed(
    corpus: &Corpus,
    claims: &[&(Claim, Gold)],
    mixture: &Mixture,
    count: usize,
    random: &mut Rng,
) -> Result<Vec<Pair>> {
    let (count, total) = (count.min(claims.len()), mixture.values().sum::<f64>());
    let (mut claims, mut pairs) = (claims.to_vec(), Vec::new());
    for (source, share) in mixture {
        let wanted = (count as f64 * share / total).ceil() as usize;
        let mut random = random.fork();
        let mut some = source.pairs(corpus, &claims, wanted, &mut random)?;
        some.truncate(wanted);
        if *source != Source::Claims || mixture.len() > 1 {
            some.iter_mut().filter(|_| random.f32() < UNTITLED).for_each(Pair::untitle);
            some.iter_mut().filter(|_| random.f32() < HASTY).for_each(Pair::type_hastily);
        }
        pairs.extend(some);
        let step = claims.len() / mixture.len();
        claims.rotate_left(step);
    }
    Ok(pairs)
}

impl Source {
    fn pairs(self, corpus: &Corpus, claims: &[&(Claim, Gold)], count: usize, random: &mut Rng) -> Result<Vec<Pair>> {
        let labels = Label::ALL.into_iter().cycle().take(count);
        let with = |label: Label| {
            let claims = claims.iter().filter(move |(_, gold)| gold.label == Some(label)).take(count * CLAIMS_TRIED);
            claims.filter_map(|claim| Pair::of(corpus, claim).transpose()).collect::<Result<Vec<_>>>()
        };
        let mut made_chain =
            |label| (chain(random.usize(2..=MAX_CHAIN), label, Facts::Training, random), random.fork());
        Ok(match self {
            Self::Claims => balanced(corpus, claims, count)?,
            Self::Contrasts => contrasts(corpus, claims)?,
            Self::OtherValues => {
                with(Label::Supports)?.iter().flat_map(|pair| pair.with_other_values(random)).collect()
            }
            Self::Cuts => {
                let cut = |pair: &Pair| {
                    let changed = pair.with_other_values(random).first().and_then(|changed| changed.with_a_cut(random));
                    changed.or_else(|| pair.with_a_cut(random))
                };
                with(Label::Supports)?.iter().filter_map(cut).collect()
            }
            Self::Masked => with(Label::Supports)?.iter().filter_map(Pair::masked).collect(),
            Self::Negated => balanced(corpus, claims, 4 * count)?.iter().filter_map(Pair::negated).collect(),
            Self::OffSubject => {
                let pairs = with(Label::Supports)?;
                pairs
                    .iter()
                    .filter_map(|pair| pair.off_subject(corpus).transpose())
                    .take(count)
                    .collect::<Result<_>>()?
            }
            Self::Joined => joined(corpus, claims, count, random)?,
            Self::Details => labels.map(|label| details(label, Facts::Training, random)).collect(),
            Self::Relations => labels.map(|label| relation(label, random)).collect(),
            Self::Comparisons => labels.map(|label| comparison(label, random)).collect(),
            Self::TwoThings => labels.map(|label| two_things(label, random)).collect(),
            Self::Conjoined => {
                let (any, supported) = (balanced(corpus, claims, count)?, with(Label::Supports)?);
                any.iter()
                    .zip(supported.iter().rev())
                    .map(|(first, second)| conjoined_or_halved(first, second, random))
                    .collect()
            }
            Self::Crowded => {
                let pairs = balanced(corpus, claims, 2 * count)?;
                let settled = pairs.iter().filter(|pair| pair.label != Label::NotEnoughInfo).take(count);
                settled.map(|pair| crowded(corpus, pair, random)).collect::<Result<_>>()?
            }
            Self::Introduced => {
                let mut pairs = Vec::new();
                for label in Label::ALL {
                    let found =
                        with(label)?.into_iter().filter_map(|pair| introduced(corpus, &pair, random).transpose());
                    pairs.extend(found.take(count / Label::ALL.len()).collect::<Result<Vec<_>>>()?);
                }
                pairs
            }
            Self::OtherSubjects => {
                let pairs = with(Label::Supports)?;
                pairs.windows(2).filter_map(|both| of_another_subject(&both[0], &both[1], random)).collect()
            }
            Self::Answers => {
                let real =
                    contrasts(corpus, claims)?.into_iter().rev().filter_map(|pair| pair.answered()).take(count / 3);
                let made = std::iter::repeat_with(|| details(Label::Refutes, Facts::Training, random));
                real.chain(made.filter_map(|pair| pair.answered())).take(count).collect()
            }
            Self::Chains => labels.map(&mut made_chain).map(|(chain, mut random)| chain.as_read(&mut random)).collect(),
            Self::PartChains => {
                labels.map(&mut made_chain).map(|(chain, mut random)| chain.in_part(&mut random)).collect()
            }
        })
    }
}
