//! Trains the reader of LOREN's paper: on supported claims only, to write one phrase of each from its probe and evidence.

use anyhow::Result;
use serde_json::json;

use super::{
    Progress,
    job::{Job, share},
};
use crate::{
    corpus::coverage,
    language::probes,
    neural::{Pretrained, tasks::writer::Writer},
    pipeline::{Chains, Reach},
    trace::{Label, Probe, Sentence},
};

const HELD_OUT: usize = 100;
const SENTENCES: usize = 5;

pub fn train(job: &Job) -> Result<()> {
    let weights = job.weights();
    let writer = Writer::new(&weights)?;

    let reach = Reach { sentences: job.design.sentences.or(Some(SENTENCES)), chains: Chains::Nothing };
    let (stages, mut random) = (job.shop.stages(false, reach)?, job.random(0));
    let mut claims = job.claims()?;
    claims.retain(|(_, gold)| gold.label == Some(Label::Supports));
    claims.truncate(job.limit() + HELD_OUT);
    let (mut asked, mut evidence) = (Vec::new(), Vec::new());
    for (done, some) in (0..).step_by(job.recipe.batch).zip(claims.chunks(job.recipe.batch)) {
        (job.shop.watch)(Progress::Prepared { done, total: claims.len() });
        let start = asked.len();
        for (claim, _) in some {
            let retrieval = stages.retriever().retrieve(&claim.query)?;
            let tree = stages.parse(&[(claim.query.claim.clone(), retrieval.names.clone())])?.remove(0);
            let probes: Vec<_> =
                probes(&claim.query.claim, &tree, None).into_iter().filter(|probe| !probe.is_operator()).collect();
            if let Some(probe) = random.choice(probes) {
                asked.push(probe);
                evidence.push(
                    retrieval.read().map(|(_, sentence)| Sentence::titled(sentence)).collect::<Vec<_>>().join(" "),
                );
            }
        }
        writer.ask(&mut asked[start..])?;
    }
    let examples: Vec<(&Probe, &str)> = asked.iter().zip(evidence.iter().map(String::as_str)).collect();
    let (held_out, examples) = examples.split_at(HELD_OUT.min(examples.len() / 10));
    job.fit("reader", &weights, examples, |batch, _| {
        writer.loss(&batch.iter().map(|example| **example).collect::<Vec<_>>())
    })?;

    let (writer, mut answered) = (Writer::new(&job.save("reader", &weights)?)?, 0);
    for (probe, evidence) in held_out {
        answered += usize::from(coverage(&probe.text, &writer.answer(&[probe], evidence)?[0][0].0) == 1.0);
    }
    let scores = json!({"examples": examples.len(), "answer_holds_phrase": share(answered, held_out.len())});
    let notes = "Scores are on training examples that were held out. Unlike the paper's, this reader is a T5 and not BART, \
        its questions come from a prompted Flan-T5 and not from a T5 that was tuned to ask, and it trains without dropout.";
    job.write_card("reader", Pretrained::READER, notes, scores)
}
