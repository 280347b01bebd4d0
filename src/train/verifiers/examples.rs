//! What the verifiers learn from: labelled claims with retrieved evidence, and variations against FEVER's biases.

use anyhow::Result;
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{
    analysis::claims::{Claim, Gold},
    corpus::{Corpus, coverage},
    language::probes,
    neural::{glaf::Lesson, loren::Dossier},
    pipeline::{Found, Stages},
    trace::{Evidence, Label, Passage, PhraseKind, Place, Query, Sentence, Span},
    train::{
        chains::chain,
        pairs::{self, Pair},
        variations,
    },
};

#[derive(Serialize)]
pub struct Example {
    query: Query,
    label: Label,
    gold: Vec<Place>,
    twist: Twist,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
enum Twist {
    None,
    /// The evidence loses its titles, as pasted text has none.
    Untitled,
    /// Only sentences that do not name the claim's subject are left, as when a corpus has no page on it.
    OffSubject,
    /// Phrases as a user may give them: no negation is one, and a quantifier joins its neighbour.
    PlainPhrases,
}

/// An example as the heads take it.
#[derive(Serialize, Deserialize)]
pub struct Features {
    pub label: Label,
    /// `None` with several clauses, since the label does not say which is at fault.
    pub glaf: Option<Lesson>,
    pub loren: Option<Dossier>,
}

/// The labels in turn, for as long as each lasts. A shorter list is the start of a longer one.
pub fn balanced<'a>(claims: &[&'a (Claim, Gold)]) -> impl Iterator<Item = Example> + use<'a> {
    let mut queues = Label::ALL
        .map(|label| claims.iter().copied().filter(|(_, gold)| gold.label == Some(label)).rev().collect::<Vec<_>>());
    let turn = move |_| {
        let next = Label::ALL.into_iter().filter_map(|label| Some((label, queues[label as usize].pop()?)));
        let example = |(label, (claim, gold)): (Label, &(Claim, Gold))| Example {
            query: claim.query.clone(),
            label,
            gold: gold.evidence.concat(),
            twist: Twist::None,
        };
        Some(next.map(example).collect::<Vec<_>>()).filter(|turn| !turn.is_empty())
    };
    (0..).map_while(turn).flatten()
}

/// Claims whose evidence was changed, so that only reading it can tell their label. Two of three are contrasts.
pub fn changed(corpus: &Corpus, claims: &[&(Claim, Gold)], count: usize, random: &mut Rng) -> Result<Vec<Example>> {
    let plain = pairs::balanced(corpus, claims, count)?;
    let mut values = plain.iter().flat_map(|pair| pair.with_other_values(random)).collect::<Vec<_>>().into_iter();
    let contrasts = pairs::contrasts(corpus, claims)?;
    let mixed =
        contrasts.chunks(4).flat_map(|some| some.iter().cloned().chain(values.by_ref().take(2)).collect::<Vec<_>>());
    let example = |mut pair: Pair| {
        if random.bool() {
            pair.untitle();
        }
        let query = Query { evidence: Evidence::Given(pair.evidence), ..Query::new(pair.claim) };
        Example { query, label: pair.label, gold: Vec::new(), twist: Twist::None }
    };
    Ok(mixed.map(example).collect())
}

/// Of twenty examples, ten have a claim and its evidence as they are, two are chains, and the others are varied.
pub fn varied(
    mut claims: impl Iterator<Item = Example>,
    mut changed: impl Iterator<Item = Example>,
    mut random: Rng,
) -> impl Iterator<Item = Example> {
    (0..).map_while(move |index: usize| {
        Some(match index % 20 {
            0 | 10 => generated(index / 10, false, &mut random),
            2 | 11 | 18 => changed.next().or_else(|| claims.next())?,
            5 | 7 | 12 => Example { twist: Twist::Untitled, ..claims.next()? },
            15 if index % 40 == 15 => {
                Example { twist: Twist::OffSubject, label: Label::NotEnoughInfo, ..claims.next()? }
            }
            15 | 17 => claims.find_map(negated)?,
            3 | 8 | 13 => Example { twist: Twist::PlainPhrases, ..claims.next()? },
            _ => claims.next()?,
        })
    })
}

pub fn generated(index: usize, held_out: bool, random: &mut Rng) -> Example {
    let label = Label::ALL[index % 3];
    Example { query: chain(label, held_out, random), label, gold: Vec::new(), twist: Twist::None }
}

fn negated(mut example: Example) -> Option<Example> {
    (example.query.claim, example.label) = variations::negated(&example.query.claim, example.label)?;
    Some(example)
}

impl Example {
    pub fn features(&self, stages: &mut Stages) -> Result<Features> {
        let mut query = self.query.clone();
        query.validate()?;
        let mut retrieval = stages.retrieve(&query)?;
        let passage =
            |sentence: &Sentence, title: &str| Passage { title: title.to_owned(), text: sentence.text.clone() };
        let given = match self.twist {
            Twist::Untitled => Some(retrieval.read().map(|(_, sentence)| passage(sentence, "")).collect()),
            Twist::OffSubject => {
                let subject = retrieval.names.first().map_or(&*query.claim, |name| name.of(&query.claim));
                let others = retrieval.sentences.iter().filter(|sentence| coverage(subject, &sentence.titled()) < 0.7);
                Some(others.take(2).map(|sentence| passage(sentence, &sentence.title)).collect())
            }
            _ => None,
        };
        if let Some(passages) = given {
            query.evidence = Evidence::Given(passages);
            retrieval = stages.retrieve(&query)?;
        }
        let found = stages.graph(&query, retrieval)?;
        if self.twist == Twist::PlainPhrases {
            query.phrases = Some(plain_phrases(&query.claim, &found));
        }
        Ok(Features {
            label: self.label,
            glaf: self.lesson(stages, &found)?,
            loren: stages.inquire(&query, &found)?.dossier,
        })
    }

    fn lesson(&self, stages: &mut Stages, found: &Found) -> Result<Option<Lesson>> {
        let ([clause], nodes) = (&found.graph.clauses[..], &found.graph.nodes) else { return Ok(None) };
        let is_gold = |at: usize| self.gold.iter().any(|gold| gold.is_same(&found.retrieval.sentences[at].place));
        Ok(stages.scene(clause, found)?.map(|(scene, readings)| Lesson {
            is_gold: scene
                .nodes
                .iter()
                .map(|node| readings[node.pass].sentences.iter().all(|&at| is_gold(at)))
                .collect(),
            ends: nodes.iter().map(|node| (node.subject, node.object)).collect(),
            scene,
        }))
    }
}

fn plain_phrases(claim: &str, found: &Found) -> Vec<Span> {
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
