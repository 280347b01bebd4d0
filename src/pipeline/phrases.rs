//! The fourth stage: ask the reader about each phrase, build its local premise, and let LOREN judge.

use anyhow::Result;

use super::{
    Found, Stages,
    verifiers::{AnyLoren, Either},
};
use crate::{
    corpus::coverage,
    language::{fill, probes},
    neural::loren::{Dossier, PhraseInput, PhraseSigns, SLOTS, Testimony},
    trace::{Answer, Edit, Label, Loren, Phrase, PhraseKind, Probe, Probs, Query, Reading, squeezed},
};

/// How many of the reader's answers make a local premise in the paper.
const PAPER_ANSWERS: usize = 3;

/// All that LOREN gathers before its head runs.
pub struct Inquiry {
    /// Each is NOT ENOUGH INFO so far.
    phrases: Vec<Phrase>,
    readings: Vec<Reading>,
    /// `None` with no evidence.
    pub dossier: Option<Dossier>,
}

impl Stages {
    pub(super) fn loren(&mut self, model: &AnyLoren, query: &Query, found: &Found) -> Result<Loren> {
        let forced = |phrases: &[Phrase]| {
            let mut forced = vec![None; phrases.len()];
            for edit in &query.edits {
                if let Edit::Force(phrase, label) = edit {
                    forced[*phrase] = Some(*label);
                }
            }
            forced
        };
        let (judgement, mut phrases, readings) = match model {
            Either::Head(head) => {
                let Inquiry { phrases, readings, dossier } = self.inquire(query, found)?;
                (dossier.map(|dossier| head.judge(&dossier, &forced(&phrases))), phrases, readings)
            }
            Either::Paper(paper) => {
                let (phrases, testimony) = self.testify(query, found, false)?;
                (testimony.map(|own| paper.judge(&own, &forced(&phrases))).transpose()?, phrases, Vec::new())
            }
        };
        let (forced, unknown) = (forced(&phrases), Probs::certain(Label::NotEnoughInfo));
        let Some(judgement) = judgement else {
            return Ok(Loren {
                phrases,
                readings: Vec::new(),
                rounds: Vec::new(),
                logic: unknown,
                probs: unknown,
                corrected: None,
            });
        };
        let last = judgement.last();
        for (at, phrase) in phrases.iter_mut().enumerate() {
            (phrase.probs, phrase.attention, phrase.forced) =
                (last.phrases[at], judgement.attention[at], forced[at].is_some());
        }
        Ok(Loren {
            corrected: corrected(&query.claim, &phrases),
            logic: Probs::conjunction(phrases.iter().map(|phrase| phrase.probs)),
            probs: last.claim,
            readings: readings.into_iter().zip(judgement.reading_shares).collect(),
            rounds: judgement.rounds,
            phrases,
        })
    }

    pub fn inquire(&mut self, query: &Query, found: &Found) -> Result<Inquiry> {
        let (claim, Found { retrieval, graph, sources }) = (&*query.claim, found);
        let mut probes = probes_of(query, found);
        let answers = self.answer(&mut probes, &query.edits, found)?;
        let mut phrases: Vec<_> =
            probes.iter().zip(&answers).map(|(probe, own)| phrase(claim, probe, own, 1)).collect();
        if graph.nodes.is_empty() {
            return Ok(Inquiry { phrases, readings: Vec::new(), dossier: None });
        }

        // With one clause, GLAF's passes are over the whole claim too, and cost nothing more.
        let mut premises = vec![sources.joined()];
        if graph.clauses.len() == 1 {
            premises.extend(sources.of_nodes(&graph.nodes).0);
            if let Some(same) = premises.iter().skip(1).position(|own| own.text == premises[0].text) {
                premises[0] = premises.remove(same + 1);
            }
        }
        let texts = premises.iter().map(|premise| &premise.text).chain(phrases.iter().map(|phrase| &phrase.premise));
        let passes = self.read(claim, texts.cloned())?;
        let (globals, locals) = passes.split_at(premises.len());

        let titles = retrieval.read().map(|(_, sentence)| &*sentence.title).collect::<Vec<_>>().join(" ");
        let mut inputs = Vec::new();
        for (Phrase { probe, answer, premise_probs, .. }, local) in phrases.iter_mut().zip(locals) {
            *premise_probs = Some(local.gist.probs());
            let signs = PhraseSigns {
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
                local: local.gist.clone(),
                words: [local, &globals[0]].map(|pass| pass.of_claim(&[probe.span])),
                signs,
            });
        }
        let subject = &graph.clauses[0].triple.subject.text;
        let read = || premises.iter().zip(globals);
        let readings =
            read().map(|(premise, pass)| (pass.gist.clone(), premise.signs(claim, subject, retrieval, graph)));
        let dossier = Dossier { readings: readings.collect(), phrases: inputs };
        Ok(Inquiry {
            phrases,
            readings: read().map(|(premise, pass)| premise.reading(pass)).collect(),
            dossier: Some(dossier),
        })
    }

    /// What the paper's LOREN reads, and its phrases. For training, each best premise is also judged on its own.
    pub fn testify(
        &mut self,
        query: &Query,
        found: &Found,
        training: bool,
    ) -> Result<(Vec<Phrase>, Option<Testimony>)> {
        let mut probes = probes_of(query, found);
        if query.phrases.as_ref().is_none_or(Vec::is_empty) && probes.iter().any(|own| own.kind != PhraseKind::Negation)
        {
            probes.retain(|probe| probe.kind != PhraseKind::Negation);
            probes.sort_by_key(|probe| (probe.kind as usize).max(PhraseKind::Number as usize));
        }
        probes.truncate(SLOTS);
        let answers = self.answer(&mut probes, &query.edits, found)?;
        let phrases: Vec<_> =
            probes.iter().zip(&answers).map(|(probe, own)| phrase(&query.claim, probe, own, PAPER_ANSWERS)).collect();
        let best = probes.iter().zip(&answers).map(|(probe, own)| phrase(&query.claim, probe, own, 1).premise);
        let local = self.read(&query.claim, best.filter(|_| training))?;
        let testimony = Testimony {
            claim: query.claim.clone(),
            evidence: found.sources.joined().text,
            premises: phrases.iter().map(|phrase| phrase.premise.clone()).collect(),
            local: local.iter().map(|pass| pass.gist.probs()).collect(),
        };
        Ok((phrases, Some(testimony).filter(|own| !own.evidence.is_empty())))
    }
}

fn probes_of(query: &Query, found: &Found) -> Vec<Probe> {
    probes(&query.claim, &found.graph.claim_tree, query.phrases.as_deref().filter(|given| !given.is_empty()))
}

/// Not yet judged. Its premise has the claim once for each of the best `count` answers.
fn phrase(claim: &str, probe: &Probe, answers: &[Answer], count: usize) -> Phrase {
    let filled: Vec<_> = answers.iter().take(count).map(|answer| fill(claim, probe, Some(&answer.text))).collect();
    Phrase {
        premise: if filled.is_empty() { fill(claim, probe, None) } else { filled.join(" ") },
        probe: probe.clone(),
        answer: answers.first().cloned(),
        premise_probs: None,
        attention: 0.0,
        probs: Probs::certain(Label::NotEnoughInfo),
        forced: false,
    }
}

/// `None` unless every refuted phrase can be put right: by the reader's answer, or by leaving out a "not" or an "only".
fn corrected(claim: &str, phrases: &[Phrase]) -> Option<String> {
    let mut culprits: Vec<_> = phrases.iter().filter(|phrase| phrase.probs.label() == Label::Refutes).collect();
    culprits.sort_by_key(|phrase| std::cmp::Reverse(phrase.probe.span));
    if culprits.windows(2).any(|pair| pair[0].probe.span.overlaps(pair[1].probe.span)) {
        return None;
    }
    let mut text = claim.to_owned();
    for Phrase { probe, answer, .. } in culprits {
        let answer = answer.as_ref().map(|answer| &*answer.text).or(probe.is_operator().then_some(""))?;
        text = probe.span.replaced(&text, answer);
    }
    Some(squeezed(&text)).filter(|text| *text != squeezed(claim))
}
