//! Claims with a wrong name, beside sentences that say who or what that name is. Every word is there, and the claim is not true.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use super::{
    Job,
    combined::lead_of,
    pairs::{Detail, Pair, balanced},
    variations::{shared_names, swapped},
};
use crate::{
    corpus::{Corpus, coverage},
    pipeline::Stages,
    trace::{Label, Passage},
};

/// Few claims have a name that can be replaced, so this many are tried for each that is wanted.
const CLAIMS_TRIED: usize = 8;

#[derive(Serialize)]
struct Renamed {
    wrong: Pair,
    /// The claim as it was.
    right: String,
    /// The opening sentences of the new name's page, and of the old one's.
    leads: [Passage; 2],
}

/// The new name may make a claim false or open, so the encoder says which, before the other sentences are added.
/// Half of them also come with the right name, and the same sentences.
pub fn pairs(job: &Job, stages: &Stages) -> Result<Vec<Pair>> {
    let (count, mut random) = (job.share_of_limit(job.recipe.renamed)?, job.random(7));
    let mut claims = job.claims()?;
    claims.retain(|(_, gold)| job.recipe.made_examples && gold.label == Some(Label::Supports));
    let mut changed = renamed(&job.shop.corpus, &balanced(&job.shop.corpus, &claims, count * CLAIMS_TRIED)?)?;
    changed.truncate(count);
    let read = |stages: &mut Stages, renamed: &Renamed| {
        let label = stages.reading(&renamed.wrong.premise(), &renamed.wrong.claim)?.label();
        Ok((label != Label::Supports).then_some(label))
    };
    let labels = job.encode_once("renamed", stages, "", &changed, read)?;

    let mut pairs = Vec::new();
    for (Renamed { wrong, right, leads }, label) in changed.into_iter().zip(labels) {
        let Some(label) = label else { continue };
        let mut evidence = [&wrong.evidence[..], &leads[..random.usize(1..=leads.len())]].concat();
        random.shuffle(&mut evidence);
        pairs.extend(random.bool().then(|| Pair::new(evidence.clone(), right, Label::Supports)));
        pairs.push(Pair { evidence, ..wrong.relabelled(label) });
    }
    Ok(pairs)
}

/// True claims in which a name gives way to one that follows the same word in another claim.
fn renamed(corpus: &Corpus, pairs: &[Pair]) -> Result<Vec<Renamed>> {
    let (mut last_after, mut renamed) = (HashMap::<&str, Passage>::new(), Vec::new());
    for pair in pairs {
        let premise = pair.premise();
        let Some(&old) = shared_names(&pair.claim, &premise).last() else { continue };
        let before = pair.claim.split_once(old).and_then(|(before, _)| before.split_whitespace().last());
        let (Some(before), Some(old_lead)) = (before, lead_of(corpus, old)?) else { continue };
        let new_lead = last_after.insert(before, old_lead.clone());
        if let Some(new_lead) = new_lead.filter(|lead| coverage(&lead.title, &premise) == 0.0) {
            let claim = swapped(&pair.claim, old, &new_lead.title);
            let details = Detail::of(&claim, &new_lead.title, Label::Refutes, Some(old)).map(|detail| vec![detail]);
            let wrong = Pair { claim, label: Label::Refutes, details, ..pair.clone() };
            renamed.push(Renamed { wrong, right: pair.claim.clone(), leads: [new_lead, old_lead] });
        }
    }
    Ok(renamed)
}
