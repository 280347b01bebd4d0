//! The fourth stage: ask the reader about each phrase, build its local premise, and let LOREN judge.

use anyhow::{Result, ensure};

use super::{Found, Stages};
use crate::{
    corpus::coverage,
    language::{fill, phrase_around, probes},
    neural::loren::{Dossier, LorenHead, PhraseInput, PhraseSigns},
    trace::{Answer, AnswerSource, Edit, Label, Loren, Phrase, Probe, Probs, Query, Reading},
};

/// All that LOREN gathers before its head runs.
pub struct Inquiry {
    /// Each is NOT ENOUGH INFO so far.
    phrases: Vec<Phrase>,
    readings: Vec<Reading>,
    /// `None` with no evidence.
    pub dossier: Option<Dossier>,
}

impl Stages {
    pub(super) fn loren(&mut self, head: &LorenHead, query: &Query, found: &Found) -> Result<Loren> {
        let Inquiry { mut phrases, readings, dossier } = self.inquire(query, found)?;
        let mut forced = vec![None; phrases.len()];
        for edit in &query.edits {
            if let Edit::Force(phrase, label) = edit {
                forced[*phrase] = Some(*label);
            }
        }
        let unknown = Probs::certain(Label::NotEnoughInfo);
        let Some(judgement) = dossier.map(|dossier| head.judge(&dossier, &forced)) else {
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
        let probes = probes(claim, &graph.claim_tree, query.phrases.as_deref().filter(|given| !given.is_empty()));
        let answers = self.answer(&probes, &query.edits, found)?;
        let phrase = |(probe, answer): (Probe, Option<Answer>)| Phrase {
            premise: fill(claim, &probe, answer.as_ref().map(|answer| &*answer.text)),
            probe,
            answer,
            premise_probs: None,
            attention: 0.0,
            probs: Probs::certain(Label::NotEnoughInfo),
            forced: false,
        };
        let mut phrases: Vec<_> = probes.into_iter().zip(answers).map(phrase).collect();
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

    /// The reader's answer to each probe, or an edit's in its place.
    fn answer(&mut self, probes: &[Probe], edits: &[Edit], found: &Found) -> Result<Vec<Option<Answer>>> {
        let evidence = found.sources.joined();
        let asked: Vec<_> =
            (0..probes.len()).filter(|&at| !probes[at].is_operator() && !evidence.text.is_empty()).collect();
        let extracts = self.ask(&asked.iter().map(|&at| &probes[at]).collect::<Vec<_>>(), &evidence.text)?;
        let mut answers = vec![None; probes.len()];
        for (at, extract) in asked.into_iter().zip(extracts) {
            answers[at] = extract.and_then(|extract| {
                let (text, source) = found.sources.quote(&evidence, extract.span)?;
                Some(completed(Answer { text, confidence: extract.confidence, source }, &probes[at], found))
            });
        }
        for edit in edits {
            if let Edit::Answer(phrase, _) | Edit::Force(phrase, _) = edit {
                ensure!(*phrase < probes.len(), "\"{edit}\": the claim has {} phrases", probes.len());
            }
            if let Edit::Answer(phrase, text) = edit {
                answers[*phrase] =
                    text.clone().map(|text| Answer { text, confidence: 1.0, source: AnswerSource::Edit });
            }
        }
        Ok(answers)
    }
}

/// For "a 1950 film" the reader may answer "film", and the difference lies in the words around that.
fn completed(answer: Answer, probe: &Probe, found: &Found) -> Answer {
    let is_fragment = coverage(&answer.text, &probe.text) == 1.0 && coverage(&probe.text, &answer.text) < 1.0;
    let AnswerSource::Text { sentence, span } = answer.source else { return answer };
    let Some(parse) = found.graph.parses.iter().find(|parse| is_fragment && parse.sentence == sentence) else {
        return answer;
    };
    let text = &found.retrieval.sentences[sentence].text;
    let span = phrase_around(text, &parse.tree, span);
    // Words that an edit has masked stay out of the answer.
    match found.sources.joined().text.contains(span.of(text)) {
        true => Answer { text: span.of(text).to_owned(), source: AnswerSource::Text { sentence, span }, ..answer },
        false => answer,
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
    Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
        .filter(|text| !text.split_whitespace().eq(claim.split_whitespace()))
}
