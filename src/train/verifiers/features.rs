//! Each example as the verifiers take it. It is encoded once and cached, so that another run needs only what it adds.

use std::fs;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::examples::Example;
use crate::{
    files::write_atomically,
    neural::{
        baselines::Passes,
        glaf::{Clues, Lesson},
        loren::{Dossier, Testimony},
    },
    pipeline::{Found, Stages, in_order},
    trace::Clause,
    train::{Job, Progress},
};

/// A killed run loses at most this many examples' work.
const CHUNK: usize = 100;

/// Each list has an input for each clause, or one for the claim, or none where there is no evidence.
#[derive(Default, Serialize, Deserialize)]
pub struct Features {
    parts: Vec<Part>,
    /// The example turned out not to count.
    pub is_void: bool,
    pub lessons: Vec<Lesson>,
    pub dossier: Vec<Dossier>,
    pub passes: Vec<Passes>,
    pub claim_alone: Vec<Passes>,
    pub clues: Vec<Clues>,
    pub testimony: Vec<Testimony>,
}

/// Names a list of `Features`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    Lessons,
    Dossier,
    Passes,
    ClaimAlone,
    Clues,
    Testimony,
}

pub fn encode(job: &Job, stages: &Stages, parts: &[Part], sets: &[Vec<Example>]) -> Result<Vec<Vec<Features>>> {
    let source = format!("{} {:?}", job.shop.inputs()?, stages.reach);
    let (mut done, total) = (0, sets.iter().map(Vec::len).sum());
    let mut encode_chunk = |chunk: &[Example]| -> Result<_> {
        let cache = job.scratch("features", &format!("{source} {}", serde_json::to_string(chunk)?));
        // What cannot be read is encoded again.
        let known = fs::read(&cache).ok().and_then(|bytes| postcard::from_bytes::<Vec<Features>>(&bytes).ok());
        let known = known.filter(|known| known.len() == chunk.len());
        let known = known.unwrap_or_else(|| chunk.iter().map(|_| Features::default()).collect());
        done += chunk.len();
        if parts.iter().all(|part| known[0].parts.contains(part)) {
            return Ok(known);
        }
        let mut all = Vec::new();
        let complete = |stages: &mut Stages, (example, known): (&Example, Features)| {
            known.with(parts, example, stages).with_context(|| format!("the claim {:?}", example.query.claim))
        };
        in_order(stages, job.shop.threads, chunk.iter().zip(known), complete, |own| own.map(|own| all.push(own)))?;
        write_atomically(&cache, &postcard::to_stdvec(&all)?)?;
        (job.shop.watch)(Progress::Prepared { done, total });
        Ok(all)
    };
    let encode_set = |set: &Vec<Example>| {
        let chunks = set.chunks(CHUNK).map(&mut encode_chunk).collect::<Result<Vec<_>>>()?;
        Ok(chunks.into_iter().flatten().collect())
    };
    sets.iter().map(encode_set).collect()
}

impl Features {
    fn with(mut self, parts: &[Part], example: &Example, stages: &mut Stages) -> Result<Self> {
        let missing: Vec<_> = parts.iter().copied().filter(|part| !self.parts.contains(part)).collect();
        self.parts.extend(&missing);
        if missing.contains(&Part::ClaimAlone) {
            self.claim_alone.push(stages.pass_without_evidence(&example.query.claim)?);
        }
        if missing == [Part::ClaimAlone] {
            return Ok(self);
        }
        let Some((query, found)) = example.prepare(stages)? else { return Ok(Self { is_void: true, ..self }) };
        for part in missing {
            let clauses = found.graph.clauses.iter();
            match part {
                Part::Lessons => {
                    let lessons = clauses.filter_map(|clause| lesson(example, clause, &found, stages).transpose());
                    self.lessons = lessons.collect::<Result<_>>()?;
                }
                Part::Dossier => self.dossier.extend(stages.inquire(&query, &found)?.dossier),
                Part::Passes => self.passes.extend(stages.passes(&query.claim, &found)?),
                Part::Clues => self.clues.extend(clauses.filter_map(|clause| found.clues(clause))),
                Part::Testimony => self.testimony.extend(stages.testify(&query, &found, true)?.1),
                Part::ClaimAlone => {}
            }
        }
        Ok(self)
    }
}

fn lesson(example: &Example, clause: &Clause, found: &Found, stages: &mut Stages) -> Result<Option<Lesson>> {
    let is_gold = |&at: &usize| example.gold.iter().any(|gold| gold.is_same(&found.retrieval.sentences[at].place));
    Ok(stages.scene(clause, found)?.map(|(scene, readings)| Lesson {
        is_gold: scene.nodes.iter().map(|node| readings[node.pass].sentences.iter().all(is_gold)).collect(),
        ends: found.graph.nodes.iter().map(|node| (node.subject, node.object)).collect(),
        scene,
    }))
}
