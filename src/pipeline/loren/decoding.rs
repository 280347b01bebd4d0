//! LOREN with latent decoding, and the paper's: ask a reader about each phrase, build its local premise, and decode.

use anyhow::Result;

use super::{overrides, phrase, probes_of};
use crate::{
    corpus::coverage,
    neural::tasks::loren::{
        Judgement, LatentInput, LatentLoren, LatentPhraseFeatures, PaperLoren, PaperLorenInput, PhraseInput, SLOTS,
    },
    pipeline::{
        Found, Stages,
        verifier::{Case, Verifier},
    },
    trace::{Answer, Label, Loren, Opinion, Phrase, PhraseKind, Probe, Query, Reading},
};

/// How many of the reader's answers make a local premise in the paper.
const PAPER_ANSWERS: usize = 3;

/// All that LOREN gathers before its head runs.
pub struct Inquiry {
    /// Each is NOT ENOUGH INFO so far.
    phrases: Vec<Phrase>,
    readings: Vec<Reading>,
    /// `None` with no evidence.
    pub input: Option<LatentInput>,
}

impl Verifier for LatentLoren {
    fn verify(&self, stages: &Stages, case: &Case) -> Result<Opinion> {
        let Inquiry { phrases, readings, input } = stages.inquire(case.query, case.found)?;
        let forced = forced(case.query, &phrases)?;
        let judgement = input.map(|input| self.judge(&input, &forced));
        stages.with_correction(decoded(phrases, readings, judgement, &forced), case)
    }
}

impl Verifier for PaperLoren {
    fn verify(&self, stages: &Stages, case: &Case) -> Result<Opinion> {
        let (phrases, input) = stages.paper_loren_input(case.query, case.found, false)?;
        let forced = forced(case.query, &phrases)?;
        let judgement = input.map(|input| self.judge(&input, &forced)).transpose()?;
        stages.with_correction(decoded(phrases, Vec::new(), judgement, &forced), case)
    }
}

fn forced(query: &Query, phrases: &[Phrase]) -> Result<Vec<Option<Label>>> {
    Ok(overrides(&query.edits, phrases.len())?.iter().map(|set| set.label).collect())
}

/// With no evidence there is no judgement.
fn decoded(
    mut phrases: Vec<Phrase>,
    readings: Vec<Reading>,
    judgement: Option<Judgement>,
    forced: &[Option<Label>],
) -> Loren {
    let Some(judgement) = judgement else { return Loren::of_phrases(phrases, Vec::new()) };
    let last = judgement.last().clone();
    for (at, phrase) in phrases.iter_mut().enumerate() {
        (phrase.probs, phrase.attention, phrase.forced) =
            (last.phrases[at], judgement.attention[at], forced[at].is_some());
    }
    let readings = readings.into_iter().zip(judgement.reading_shares).collect();
    Loren { probs: last.claim, rounds: judgement.rounds, ..Loren::of_phrases(phrases, readings) }
}

/// With the best `count` of each probe's answers.
fn unjudged(claim: &str, probes: &[Probe], answers: &[Vec<Answer>], count: usize) -> Vec<Phrase> {
    probes
        .iter()
        .zip(answers)
        .map(|(probe, answers)| phrase(claim, probe, &answers[..count.min(answers.len())]))
        .collect()
}

impl Stages {
    pub fn inquire(&self, query: &Query, found: &Found) -> Result<Inquiry> {
        let (claim, Found { retrieval, graph, sources, .. }) = (&*query.claim, found);
        let mut probes = probes_of(query, found);
        let answers = self.answer(&mut probes, &query.edits, found)?;
        let mut phrases = unjudged(claim, &probes, &answers, 1);
        if graph.nodes.is_empty() {
            return Ok(Inquiry { phrases, readings: Vec::new(), input: None });
        }

        // With one clause, GLAF's passes are over the whole claim too, and cost nothing more.
        let mut premises = vec![sources.joined()];
        if graph.clauses.len() == 1 {
            premises.extend(sources.of_nodes(&graph.nodes).0);
            if let Some(same) = premises.iter().skip(1).position(|premise| premise.text == premises[0].text) {
                premises[0] = premises.remove(same + 1);
            }
        }
        let texts = premises.iter().map(|premise| &premise.text).chain(phrases.iter().map(|phrase| &phrase.premise));
        let passes = self.read(claim, texts.cloned())?;
        let (globals, locals) = passes.split_at(premises.len());

        let titles = retrieval.read().map(|(_, sentence)| &*sentence.title).collect::<Vec<_>>().join(" ");
        let mut inputs = Vec::new();
        for (Phrase { probe, answer, premise_probs, .. }, local) in phrases.iter_mut().zip(locals) {
            *premise_probs = Some(local.pooled.probs());
            let features = LatentPhraseFeatures {
                kind: probe.kind,
                negated: probe.negated,
                is_operator: probe.is_operator(),
                confidence: answer.as_ref().map_or(0.0, |answer| answer.confidence),
                in_answer: answer.as_ref().map_or(0.0, |answer| coverage(&probe.text, &answer.text)),
                in_evidence: coverage(&probe.text, &premises[0].text),
                in_titles: coverage(&probe.text, &titles),
                position: (probe.span.start + probe.span.end) as f32 / (2 * claim.chars().count()) as f32,
            };
            inputs.push(PhraseInput {
                local: local.pooled.clone(),
                words: [local, &globals[0]].map(|pass| pass.of_claim(&[probe.span])),
                features,
            });
        }
        let subject = &graph.clauses[0].triple.subject.text;
        let read = || premises.iter().zip(globals);
        let readings =
            read().map(|(premise, pass)| (pass.pooled.clone(), premise.features(claim, subject, retrieval, graph)));
        let input = LatentInput { readings: readings.collect(), phrases: inputs };
        Ok(Inquiry {
            phrases,
            readings: read().map(|(premise, pass)| premise.reading(pass)).collect(),
            input: Some(input),
        })
    }

    /// What the paper's LOREN reads, and its phrases. For training, each best premise is also judged on its own.
    pub fn paper_loren_input(
        &self,
        query: &Query,
        found: &Found,
        training: bool,
    ) -> Result<(Vec<Phrase>, Option<PaperLorenInput>)> {
        let mut probes = probes_of(query, found);
        if query.phrases.as_ref().is_none_or(Vec::is_empty)
            && probes.iter().any(|probe| probe.kind != PhraseKind::Negation)
        {
            probes.retain(|probe| probe.kind != PhraseKind::Negation);
            probes.sort_by_key(|probe| (probe.kind as usize).max(PhraseKind::Number as usize));
        }
        probes.truncate(SLOTS);
        let answers = self.answer(&mut probes, &query.edits, found)?;
        let phrases = unjudged(&query.claim, &probes, &answers, PAPER_ANSWERS);
        let best = unjudged(&query.claim, &probes, &answers, 1).into_iter().map(|phrase| phrase.premise);
        let local = self.read(&query.claim, best.filter(|_| training))?;
        let input = PaperLorenInput {
            claim: query.claim.clone(),
            evidence: found.sources.joined().text,
            premises: phrases.iter().map(|phrase| phrase.premise.clone()).collect(),
            local: local.iter().map(|pass| pass.pooled.probs()).collect(),
        };
        Ok((phrases, Some(input).filter(|input| !input.evidence.is_empty())))
    }
}
