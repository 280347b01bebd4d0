//! What the verifiers learn from: labelled claims with retrieved evidence, and variations against FEVER's biases.

use anyhow::Result;
use fastrand::Rng;
use serde::Serialize;

use crate::{
    analysis::claims::{Claim, Gold},
    corpus::{Corpus, coverage},
    language::probes,
    pipeline::{Found, Stages},
    trace::{Evidence, Label, Passage, PhraseKind, Place, Query, Sentence, Span},
    train::{
        made::{Facts, chain},
        pairs::{self, Pair},
        variations,
    },
};

/// Made examples are drawn from at least this many claims, so that a shorter run can use a longer one's cache.
const POOL: usize = 9_000;

#[derive(Serialize)]
pub struct Example {
    pub query: Query,
    pub label: Label,
    pub gold: Vec<Place>,
    twist: Twist,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
enum Twist {
    None,
    /// FEVER's NOT ENOUGH INFO says that an annotator found nothing, and not that this sentence says nothing.
    /// So the example counts only if the encoder finds the claim open too.
    IfOpen,
    /// Only sentences that do not name the claim's subject are left, as when a corpus has no page on it.
    OffSubject,
    PlainPhrases,
}

/// The labels in turn, for as long as each lasts. A shorter list is the start of a longer one.
pub fn balanced<'a>(claims: &[&'a (Claim, Gold)]) -> impl Iterator<Item = Example> + use<'a> {
    let mut queues = Label::ALL
        .map(|label| claims.iter().copied().filter(|(_, gold)| gold.label == Some(label)).rev().collect::<Vec<_>>());
    let turn = move |_| {
        let next = Label::ALL.into_iter().filter_map(|label| Some((label, queues[label as usize].pop()?)));
        let example = |(label, claim)| Example::new(claim, label);
        Some(next.map(example).collect::<Vec<_>>()).filter(|turn| !turn.is_empty())
    };
    (0..).map_while(turn).flatten()
}

/// Claims with a sentence or two that were chosen for them: their gold, or else the likeliest.
fn chosen(corpus: &Corpus, claims: &[&(Claim, Gold)], count: usize, random: &mut Rng) -> Result<Vec<Example>> {
    let example = |pair: Pair| {
        let twist = if pair.label == Label::NotEnoughInfo { Twist::IfOpen } else { Twist::None };
        Example { twist, ..pasted(pair, random) }
    };
    Ok(pairs::balanced(corpus, claims, count)?.into_iter().map(example).collect())
}

/// True claims whose evidence has lost the words that settle them.
pub fn masked(corpus: &Corpus, claims: &[&(Claim, Gold)], count: usize, random: &mut Rng) -> Result<Vec<Example>> {
    let pairs = claims.iter().filter_map(|claim| Pair::of(corpus, claim).map(|pair| pair?.masked()).transpose());
    pairs.take(count).map(|pair| Ok(pasted(pair?, random))).collect()
}

#[derive(Clone, Copy)]
enum Kind {
    Retrieved,
    Chosen,
    Changed,
    PlainPhrases,
    Chain,
    Joined,
    NegatedRetrieved,
    NegatedChosen,
    OffSubject,
}

/// How many of each kind there are in one turn of the mixture.
const MIXTURE: [(Kind, usize); 9] = [
    (Kind::Retrieved, 14),
    (Kind::Chosen, 10),
    (Kind::Changed, 6),
    (Kind::PlainPhrases, 6),
    (Kind::Chain, 4),
    (Kind::Joined, 3),
    (Kind::NegatedRetrieved, 2),
    (Kind::NegatedChosen, 2),
    (Kind::OffSubject, 1),
];

/// The `MIXTURE`. Where a kind runs out, a claim with its retrieved evidence takes its place.
pub fn varied(corpus: &Corpus, claims: &[&(Claim, Gold)], count: usize, mut random: Rng) -> Result<Vec<Example>> {
    let (pool, backwards) = (count.min(claims.len()).max(POOL), claims.iter().rev().copied().collect::<Vec<_>>());
    let mut chosen = chosen(corpus, &backwards, pool / 2, &mut random.fork())?.into_iter();
    let mut changed = changed(corpus, claims, pool, &mut random.fork())?.into_iter();
    let mut joined = pairs::joined(corpus, claims, pool / 10, &mut random.fork())?.into_iter();
    let mut claims = balanced(claims);
    let mut turn: Vec<_> = MIXTURE.into_iter().flat_map(|(kind, share)| [kind].repeat(share)).collect();
    random.shuffle(&mut turn);
    let mut chains = 0..;
    let example = |kind: Kind| {
        let made = match kind {
            Kind::Retrieved => None,
            Kind::Chosen => chosen.next(),
            Kind::Changed => changed.next().map(|pair| pasted(pair, &mut random)),
            Kind::PlainPhrases => Some(Example { twist: Twist::PlainPhrases, ..claims.next()? }),
            Kind::Chain => Some(generated(chains.next()?, false, &mut random)),
            Kind::Joined => joined.next().map(|pair| pasted(pair, &mut random)),
            Kind::NegatedRetrieved => claims.find_map(negated),
            Kind::NegatedChosen => chosen.find_map(negated),
            Kind::OffSubject => {
                Some(Example { twist: Twist::OffSubject, label: Label::NotEnoughInfo, ..claims.next()? })
            }
        };
        made.or_else(|| claims.next())
    };
    Ok(turn.into_iter().cycle().take(count).map_while(example).collect())
}

/// Claims whose evidence was changed, so that only reading it can tell their label. Two of three are contrasts.
fn changed(corpus: &Corpus, claims: &[&(Claim, Gold)], count: usize, random: &mut Rng) -> Result<Vec<Pair>> {
    let plain = pairs::balanced(corpus, claims, count / 2)?;
    let mut values = plain.iter().flat_map(|pair| pair.with_other_values(random)).collect::<Vec<_>>().into_iter();
    let mixed = |some: &[Pair]| some.iter().cloned().chain(values.by_ref().take(2)).collect::<Vec<_>>();
    Ok(pairs::contrasts(corpus, claims)?.chunks(4).flat_map(mixed).collect())
}

/// Half of what people paste has no title.
fn pasted(mut pair: Pair, random: &mut Rng) -> Example {
    if random.bool() {
        pair.untitle();
    }
    Example::of_pair(pair)
}

pub fn generated(index: usize, held_out: bool, random: &mut Rng) -> Example {
    let label = Label::ALL[index % 3];
    pasted(chain(2, label, if held_out { Facts::HeldOut } else { Facts::Training }, random).pair, random)
}

fn negated(mut example: Example) -> Option<Example> {
    (example.query.claim, example.label) = variations::negated(&example.query.claim, example.label)?;
    Some(example)
}

impl Example {
    pub fn of_pair(pair: Pair) -> Self {
        let query = Query { evidence: Evidence::Given(pair.evidence), ..Query::new(pair.claim) };
        Self { query, label: pair.label, gold: Vec::new(), twist: Twist::None }
    }

    pub fn new((claim, gold): &(Claim, Gold), label: Label) -> Self {
        Self { query: claim.query.clone(), label, gold: gold.evidence.concat(), twist: Twist::None }
    }

    /// The query as the verifiers will get it, and its evidence. `None` if the example does not count.
    pub fn prepare(&self, stages: &Stages) -> Result<Option<(Query, Found)>> {
        let mut query = self.query.clone();
        query.validate()?;
        let mut retrieval = stages.retriever().retrieve(&query)?;
        if self.twist == Twist::OffSubject {
            let subject = retrieval.names.first().map_or(&*query.claim, |name| name.of(&query.claim));
            let others = retrieval.sentences.iter().filter(|sentence| coverage(subject, &sentence.titled()) < 0.7);
            let passage = |sentence: &Sentence| Passage { title: sentence.title.clone(), text: sentence.text.clone() };
            query.evidence = Evidence::Given(others.take(2).map(passage).collect());
            retrieval = stages.retriever().retrieve(&query)?;
        }
        let found = stages.graph_builder().build(&query, retrieval)?;
        if self.twist == Twist::PlainPhrases {
            query.phrases = Some(plain_phrases(&query.claim, &found));
        }
        let is_open = |stages: &Stages| -> Result<_> {
            Ok(stages
                .passes(&query.claim, &found)?
                .is_some_and(|passes| passes.joined.0.probs().label() == Label::NotEnoughInfo))
        };
        Ok((self.twist != Twist::IfOpen || is_open(stages)?).then_some((query, found)))
    }
}

/// Phrases as a user may give them: no negation is one, and a quantifier joins its neighbour.
pub fn plain_phrases(claim: &str, found: &Found) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut quantifier = None;
    for probe in probes(claim, &found.graph.claim_tree, None) {
        match probe.kind {
            PhraseKind::Quantifier if probe.is_operator() => quantifier = Some(probe.span.start),
            _ if probe.is_operator() => {}
            _ => spans.push(Span::new(quantifier.take().unwrap_or(probe.span.start), probe.span.end)),
        }
    }
    spans
}
