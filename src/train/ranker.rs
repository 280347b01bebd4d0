//! Trains the ranker to put a claim's gold sentences above the others that the search finds, in both hops.

use anyhow::Result;
use serde_json::json;

use super::job::{Job, share};
use crate::{
    analysis::{claims::Gold, grade::MAX_EVIDENCE},
    corpus::Corpus,
    neural::{Pretrained, tasks::ranker::Ranker},
    pipeline::search::{Candidate, Search},
    trace::Origin,
};

const HELD_OUT: usize = 300;

struct Example<'a> {
    claim: &'a str,
    /// Passages, and whether each is evidence.
    passages: Vec<(String, bool)>,
}

pub fn train(job: &Job) -> Result<()> {
    let mut random = job.random(0);
    let mut verifiable = job.claims()?.into_iter().filter(|(_, gold)| !gold.evidence.is_empty());
    let held_out: Vec<_> = verifiable.by_ref().take(HELD_OUT.min(job.claims()?.len() / 10)).collect();
    // Few claims need a second page, so they are all kept and the others thinned.
    let spans_pages = |gold: &Gold| gold.evidence.iter().any(|group| group.iter().any(|place| place.0 != group[0].0));
    let examples = verifiable.enumerate().filter(|(index, (_, gold))| index % 3 == 0 || spans_pages(gold));
    let examples = examples
        .filter_map(|(_, (claim, gold))| example(&job.shop.corpus, &claim.query.claim, gold, &mut random).transpose());
    let examples: Vec<_> = examples.take(job.limit()).collect::<Result<_>>()?;

    let weights = job.weights();
    let ranker = Ranker::new(&weights)?;
    job.fit("ranker", &weights, &examples, |batch, _| {
        let passages =
            batch.iter().flat_map(|example| example.passages.iter().map(|(text, is)| ((example.claim, &**text), *is)));
        let (pairs, is_evidence): (Vec<_>, Vec<_>) = passages.unzip();
        ranker.loss(&pairs, &is_evidence)
    })?;

    let ranker = Ranker::new(&job.save("ranker", &weights)?)?;
    let mut ranks = Vec::new();
    for (claim, gold) in &held_out {
        let claim = &claim.query.claim;
        let candidates = Search::new(job.shop.corpus.clone(), claim)?.first_hop()?;
        let scores =
            ranker.score(&candidates.iter().map(|candidate| (&**claim, &*candidate.passage)).collect::<Vec<_>>())?;
        let gold_scores = candidates.iter().zip(&scores).filter(|(candidate, _)| gold.has(&candidate.sentence.place));
        ranks.extend(gold_scores.map(|(_, score)| scores.iter().filter(|other| *other > score).count()).min());
    }
    let within = |limit| share(ranks.iter().filter(|&&rank| rank < limit).count(), held_out.len());
    let scores = json!({"claims": examples.len(), "gold_first": within(1), "gold_in_five": within(MAX_EVIDENCE), "gold_shortlisted": within(usize::MAX)});
    let notes = "Scores are for the first hop on training claims that were held out: how often any gold sentence ranks that high.";
    job.write_card("ranker", Pretrained::RANKER, notes, scores)
}

fn example<'a>(
    corpus: &Corpus,
    claim: &'a str,
    gold: &Gold,
    random: &mut fastrand::Rng,
) -> Result<Option<Example<'a>>> {
    let mut search = Search::new(corpus.clone(), claim)?;
    let first = search.first_hop()?;
    let is_gold = |candidate: &&Candidate| gold.has(&candidate.sentence.place);
    let is_named = |candidate: &&Candidate| matches!(candidate.sentence.origin, Origin::Title { .. });
    let sources: Vec<_> =
        first.iter().filter(is_gold).filter(is_named).take(2).map(|candidate| &candidate.sentence).collect();
    let second = search.next_hop(&sources)?;

    let mut passages = Vec::new();
    for (hop, evidence, others) in [(&first, 2, 3), (&second, 1, 1)] {
        let (good, mut bad): (Vec<_>, Vec<_>) = hop.iter().partition(is_gold);
        passages.extend(
            random.choose_multiple(good, evidence).into_iter().map(|candidate| (candidate.passage.clone(), true)),
        );
        for _ in 0..others.min(bad.len()) {
            // The shortlist's best are the hardest to tell from evidence, so they are drawn most.
            let pick = (random.f32().powi(2) * bad.len() as f32) as usize;
            passages.push((bad.remove(pick).passage.clone(), false));
        }
    }
    Ok(passages.iter().any(|(_, is_evidence)| *is_evidence).then_some(Example { claim, passages }))
}
