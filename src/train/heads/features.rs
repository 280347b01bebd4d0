//! Each example as these verifiers take it.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::examples::Example;
use crate::{
    neural::tasks::{
        baselines::Passes,
        glaf::{Lesson, PaperGlafInput},
        loren::{LatentInput, PaperLorenInput},
    },
    pipeline::{Found, Stages},
    trace::Clause,
    train::Job,
};

/// Each list has an input for each clause, or one for the claim, or none where there is no evidence.
#[derive(Default, Serialize, Deserialize)]
pub struct Features {
    parts: Vec<Part>,
    /// The example turned out not to count.
    pub is_void: bool,
    pub lessons: Vec<Lesson>,
    pub input: Vec<LatentInput>,
    pub passes: Vec<Passes>,
    pub claim_alone: Vec<Passes>,
    pub paper_glaf: Vec<PaperGlafInput>,
    pub paper_loren: Vec<PaperLorenInput>,
}

/// Names a list of `Features`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    Lessons,
    LatentInput,
    Passes,
    ClaimAlone,
    PaperGlafInput,
    PaperLorenInput,
}

pub fn encode(job: &Job, stages: &Stages, parts: &[Part], sets: &[Vec<Example>]) -> Result<Vec<Vec<Features>>> {
    let is_complete = |known: &Features| parts.iter().all(|part| known.parts.contains(part));
    let complete = |stages: &mut Stages, example: &Example, known: Features| {
        known.with(parts, example, stages).with_context(|| format!("the claim {:?}", example.query.claim))
    };
    sets.iter()
        .map(|set| job.encode("features", stages, &format!("{:?}", stages.reach), set, is_complete, complete))
        .collect()
}

impl Features {
    fn with(mut self, parts: &[Part], example: &Example, stages: &Stages) -> Result<Self> {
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
                Part::LatentInput => self.input.extend(stages.inquire(&query, &found)?.input),
                Part::Passes => self.passes.extend(stages.passes(&query.claim, &found)?),
                Part::PaperGlafInput => {
                    self.paper_glaf.extend(clauses.filter_map(|clause| found.paper_glaf_input(clause)))
                }
                Part::PaperLorenInput => self.paper_loren.extend(stages.paper_loren_input(&query, &found, true)?.1),
                Part::ClaimAlone => {}
            }
        }
        Ok(self)
    }
}

fn lesson(example: &Example, clause: &Clause, found: &Found, stages: &Stages) -> Result<Option<Lesson>> {
    let is_gold = |&at: &usize| example.gold.iter().any(|gold| gold.is_same(&found.retrieval.sentences[at].place));
    Ok(stages.scene(clause, found)?.map(|(scene, readings)| Lesson {
        is_gold: scene.nodes.iter().map(|node| readings[node.pass].sentences.iter().all(is_gold)).collect(),
        ends: found.graph.nodes.iter().map(|node| (node.subject, node.object)).collect(),
        scene,
    }))
}
