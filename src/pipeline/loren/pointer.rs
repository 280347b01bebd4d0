//! LOREN's default form: each phrase gets an answer from the texts that GLAF chose, and a verdict from that answer.

use anyhow::Result;

use super::{overrides, phrase, probes_of};
use crate::{
    corpus::fold,
    language::candidate_answers,
    neural::tasks::loren::pointer::{Pointed, Pointer},
    pipeline::{
        Stages,
        premises::Candidate,
        verifier::{Case, Verifier},
    },
    trace::{Answer, Label, Loren, Opinion, Phrase, Probe, Probs, Reading, Span, Vote, squeezed},
};

/// With less confidence than this, the reader gives no answer to a phrase that stays open.
const LEAST_CONFIDENCE: f32 = 0.5;

/// What a text that has no answer still counts for. It is more than in GLAF's vote, since any text may have one phrase by chance.
const SILENT_WEIGHT: f32 = 0.4;

/// An answer to one phrase, and what follows if it is right.
struct Finding {
    answer: Answer,
    if_right: Probs,
    /// Which of the chosen texts it comes from. `None` for an edit's.
    text: Option<usize>,
}

impl Verifier for Pointer {
    fn verify(&self, stages: &Stages, case: &Case) -> Result<Opinion> {
        let (claim, probes) = (&case.query.claim, probes_of(case.query, case.found));
        let overrides = overrides(&case.query.edits, probes.len())?;
        let readings = stages.readings(case)?;
        let answers = stages.find_answers(self, &probes, &readings, case)?;
        let mut readings: Vec<_> = readings.into_iter().map(|reading| (reading, 0.0)).collect();
        let mut phrases = Vec::new();
        for (at, (found, set)) in answers.into_iter().zip(overrides).enumerate() {
            let finding = match set.answer {
                None => found,
                Some(None) => None,
                Some(Some(words)) => stages.judge_answer(self, claim, &probes, at, words, found)?,
            };
            if let Some(text) = finding.as_ref().and_then(|finding| finding.text) {
                readings[text].1 += (probes.len() as f32).recip();
            }
            let mut phrase = judged(&probes[at], probes.len(), finding, case);
            if let Some(label) = set.label {
                (phrase.probs, phrase.forced) = (Probs::certain(label), true);
            }
            phrases.push(phrase);
        }
        stages.with_correction(Loren::of_phrases(phrases, readings), case)
    }
}

impl Stages {
    /// Each phrase takes the answer that counts most: by its text's share of GLAF's vote, how clearly that text reads, and how decisive it is.
    fn find_answers(
        &self,
        model: &Pointer,
        probes: &[Probe],
        readings: &[Reading],
        case: &Case,
    ) -> Result<Vec<Option<Finding>>> {
        let (sources, texts) = (&case.found.sources, case.found.chosen_texts());
        let pooled: Vec<_> =
            texts.iter().zip(readings).map(|((_, pooled), reading)| (*pooled, reading.probs)).collect();
        let (shares, _) = Vote::mixed(&pooled);
        let mut best: Vec<Option<(f32, Finding)>> = probes.iter().map(|_| None).collect();
        for (text, ((premise, _), share)) in texts.iter().zip(shares).enumerate() {
            let candidates = sources.candidates(premise);
            let Some(input) = self.pointer_input(&case.query.claim, probes, &premise.text, &candidates)? else {
                continue;
            };
            for (best, Pointed { candidate, confidence, if_right }) in best.iter_mut().zip(model.point(&input)) {
                let Some((words, source)) = sources.quote(premise, candidates[candidate].span) else { continue };
                let weight = share
                    * readings[text].probs.confidence()
                    * (1.0 - Phrase::verdict(confidence, if_right).nei + SILENT_WEIGHT);
                if best.as_ref().is_none_or(|(other, _)| weight > *other) {
                    *best = Some((
                        weight,
                        Finding { answer: Answer { text: words, confidence, source }, if_right, text: Some(text) },
                    ));
                }
            }
        }
        Ok(best.into_iter().map(|best| best.map(|(_, finding)| finding)).collect())
    }

    /// The same judge gets the user's words as the one candidate, in the claim with its blank filled by them.
    fn judge_answer(
        &self,
        model: &Pointer,
        claim: &str,
        probes: &[Probe],
        at: usize,
        words: String,
        found: Option<Finding>,
    ) -> Result<Option<Finding>> {
        let is_same = |other: &str| fold(&squeezed(other)) == fold(&squeezed(&words));
        let if_right = if is_same(&probes[at].text) {
            // A premise that equals the claim needs no pass.
            Some(Probs::certain(Label::Supports))
        } else if let Some(found) = found.filter(|found| is_same(&found.answer.text)) {
            Some(found.if_right)
        } else {
            let (premise, span) =
                (probes[at].span.replaced(claim, &words), Span::whole(&words).shifted(probes[at].span.start));
            let tree = self.parse(&[(premise.clone(), Vec::new())])?.remove(0);
            let phrase = candidate_answers(&premise, &tree)
                .into_iter()
                .filter(|(other, _)| other.overlaps(span))
                .max_by_key(|(other, _)| other.len());
            let candidate = Candidate { span, kind: phrase.map_or(probes[at].kind, |(_, kind)| kind), is_title: false };
            self.pointer_input(claim, probes, &premise, &[candidate])?.map(|input| model.point(&input)[at].if_right)
        };
        Ok(if_right.map(|if_right| Finding { answer: Answer::edited(words), if_right, text: None }))
    }
}

fn judged(probe: &Probe, phrases: usize, finding: Option<Finding>, case: &Case) -> Phrase {
    // The pointer looks for what fills the cloze, and is asked no question.
    let (claim, probe) = (&case.query.claim, Probe { question: String::new(), ..probe.clone() });
    let Some(Finding { answer, if_right, .. }) = finding else { return phrase(claim, &probe, &[]) };
    let probs = case.calibration.phrases.of_one_among(phrases, Phrase::verdict(answer.confidence, if_right));
    let abstains = answer.confidence < LEAST_CONFIDENCE && probs.label() == Label::NotEnoughInfo;
    let (answer, guess) = if abstains { (None, Some(answer)) } else { (Some(answer), None) };
    Phrase { guess, premise_probs: Some(if_right), probs, ..phrase(claim, &probe, answer.as_slice()) }
}
