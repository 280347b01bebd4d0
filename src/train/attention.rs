//! Trains GLAF's attention on graphs whose needed sentences are known.

use anyhow::{Context, Result};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{
    Job,
    combined::{conjoined, crowded},
    made::{Facts, chain, details, relation, two_things},
    mixture::HASTY,
    others::covering,
    pairs::{Pair, balanced, joined},
};
use crate::{
    analysis::claims::{Claim, Gold},
    neural::{
        Design, Weights,
        tasks::glaf::attention::{GoldChain, GraphAttention},
    },
    pipeline::Stages,
    trace::{Evidence, Label, MAX_CHAIN, Passage, Place, Query},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GraphSource {
    /// The data's claims, with the evidence that is retrieved for them.
    OneSentence,
    TwoPages,
    /// Those of `--also` that mark the sentences which they need.
    MultiHop,
    Chains,
    Details,
    /// Two of the data's claims about one page, as one.
    Joined,
    /// The other claims of `--also`, as many from each file. They are taken to need the sentences that cover their words, or all of a few.
    Covered,
    /// Two of the data's claims about different pages, as one, among sentences that a search finds.
    Conjoined,
    TwoThings,
    Relations,
}

#[derive(Serialize)]
struct Example {
    query: Query,
    needed: Vec<Place>,
    is_ordered: bool,
}

/// Returns how many graphs it learned from.
pub fn train(job: &Job, stages: &Stages) -> Result<usize> {
    let mut graphs = Vec::new();
    for (&source, share) in &job.recipe.graphs {
        let (mut examples, mut random) = (examples(job, source, job.share_of_limit(*share)?)?, job.random(9));
        for example in examples.iter_mut().filter(|_| job.recipe.made_examples && random.f32() < HASTY) {
            example.query.claim.make_ascii_lowercase();
        }
        let encode = |stages: &mut Stages, example: &Example| {
            example.encode(stages).with_context(|| format!("the claim {:?}", example.query.claim))
        };
        graphs.extend(
            job.encode_once("graphs", stages, &format!("{:?}", stages.reach), &examples, encode)?.into_iter().flatten(),
        );
    }
    // It reads none of the encoder's vectors, so it goes with any encoder.
    let design = Design { encoder: None, entailment: None, ..job.design.clone() };
    let weights = Weights::for_training(job.shop.backend, job.recipe.seed, design);
    let attention = GraphAttention::new(&weights)?;
    job.fit("glaf", &weights, &graphs, |batch, _| Ok(attention.loss(batch)))?;
    job.save("glaf", &weights).map(|_| graphs.len())
}

fn examples(job: &Job, source: GraphSource, count: usize) -> Result<Vec<Example>> {
    let mut random = job.random(10 + source as usize);
    let labels = Label::ALL.into_iter().cycle().take(if job.recipe.made_examples { count } else { 0 });
    let with_gold = |fits: fn(&[Place]) -> bool| -> Result<Vec<_>> {
        Ok(job
            .claims()?
            .into_iter()
            .filter_map(Example::of_claim)
            .filter(|example| fits(&example.needed))
            .take(count)
            .collect())
    };
    let mut others: Vec<_> = job.shop.others()?.iter().flatten().collect();
    random.shuffle(&mut others);
    Ok(match source {
        GraphSource::OneSentence => with_gold(|places| places.len() == 1)?,
        // FEVER's training split merges its annotators' groups, so several sentences of one page are often alternatives.
        GraphSource::TwoPages => with_gold(|places| matches!(places, [a, b] if a.0 != b.0))?,
        GraphSource::MultiHop => others.into_iter().filter_map(Example::of_claim).take(count).collect(),
        GraphSource::Covered => {
            let (files, mut examples) = (job.shop.others()?, Vec::new());
            for claims in files {
                let drawn = random.choose_multiple(claims, count / files.len());
                examples.extend(drawn.into_iter().filter_map(Example::covered));
            }
            examples
        }
        GraphSource::Chains => labels.map(|label| Example::of_chain(label, &mut random)).collect(),
        GraphSource::Joined => {
            let pairs = joined(&job.shop.corpus, &job.claims()?, labels.count(), &mut random)?.into_iter();
            pairs.filter(|pair| pair.evidence.len() == 2).map(|pair| Example::of_pair(pair, &[0, 1])).collect()
        }
        GraphSource::Conjoined => {
            let (corpus, mut examples) = (&job.shop.corpus, Vec::new());
            for both in balanced(corpus, &job.claims()?, 2 * labels.count())?.chunks_exact(2) {
                let pair = conjoined(&both[0], &both[1], &mut random);
                examples.push(Example::among(crowded(corpus, &pair, &mut random)?, &pair.evidence));
            }
            examples
        }
        GraphSource::TwoThings | GraphSource::Relations => {
            let make = if source == GraphSource::TwoThings { two_things } else { relation };
            let example = |label| {
                let pair = make(label, &mut random);
                let others = details(label, Facts::Training, &mut random).evidence;
                Example::among(
                    Pair { evidence: [others, pair.evidence.clone()].concat(), ..pair.clone() },
                    &pair.evidence,
                )
            };
            labels.map(example).collect()
        }
        GraphSource::Details => {
            labels.map(|label| Example::of_details(details(label, Facts::Training, &mut random))).collect()
        }
    })
}

impl Example {
    fn of_claim((claim, gold): &(Claim, Gold)) -> Option<Self> {
        Some(Self { query: claim.query.clone(), needed: gold.evidence.first()?.clone(), is_ordered: false })
    }

    fn covered((claim, gold): &(Claim, Gold)) -> Option<Self> {
        let Evidence::Given(sentences) = &claim.query.evidence else { return None };
        // Whoever gives a claim only a few sentences has chosen them for it. Of many, one word may be the date that settles it.
        let needed = match sentences.len() {
            count @ ..=MAX_CHAIN => (0..count).collect(),
            _ => covering(&claim.query.claim, sentences, 1),
        };
        let pair = Pair::new(sentences.clone(), claim.query.claim.clone(), gold.label?);
        (gold.evidence.is_empty() && pair.label != Label::NotEnoughInfo).then(|| Self::of_pair(pair, &needed))
    }

    fn of_chain(label: Label, random: &mut Rng) -> Self {
        let chain = chain(random.usize(2..=MAX_CHAIN), label, Facts::Training, random);
        Self { is_ordered: true, ..Self::of_pair(chain.pair, &chain.path) }
    }

    /// It needs the sentences that have a filler, and the first, which names the subject, if they have no titles to do that.
    fn of_details(pair: Pair) -> Self {
        let fillers: Vec<_> = pair.details.iter().flatten().filter_map(|detail| detail.filler.as_ref()).collect();
        let has_filler = |text: &str| fillers.iter().any(|filler| text.to_lowercase().contains(&filler.to_lowercase()));
        let is_needed = |&at: &usize| {
            has_filler(&pair.evidence[at].text) || at == 0 && (pair.evidence[0].title.is_empty() || fillers.is_empty())
        };
        let needed: Vec<_> = (0..pair.evidence.len()).filter(is_needed).collect();
        Self::of_pair(pair, &needed)
    }

    /// Of the pair's sentences, it needs these.
    fn among(pair: Pair, needed: &[Passage]) -> Self {
        let needed: Vec<_> = (0..pair.evidence.len()).filter(|&at| needed.contains(&pair.evidence[at])).collect();
        Self::of_pair(pair, &needed)
    }

    fn of_pair(pair: Pair, needed: &[usize]) -> Self {
        let needed = needed.iter().map(|&at| Place(pair.evidence[at].title.clone(), at as u32)).collect();
        Self {
            query: Query { evidence: Evidence::Given(pair.evidence), ..Query::new(pair.claim) },
            needed,
            is_ordered: false,
        }
    }

    /// `None` where the graph has none of the needed sentences.
    fn encode(&self, stages: &Stages) -> Result<Option<GoldChain>> {
        self.query.validate()?;
        let retrieval = stages.retriever().retrieve(&self.query)?;
        let found = stages.graph_builder().build(&self.query, retrieval)?;
        let Some((input, numbers)) = stages.graph_input(&self.query.claim, &found)? else { return Ok(None) };
        let position =
            |place: &Place| numbers.iter().position(|&at| found.retrieval.sentences[at].place.is_same(place));
        let needed: Vec<_> = self.needed.iter().filter_map(position).collect();
        Ok((!needed.is_empty()).then_some(GoldChain { input, needed, is_ordered: self.is_ordered }))
    }
}
