//! One text and the claim, as LOREN's pointer takes them.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::probes_of;
use crate::{
    corpus::{Term, coverage, terms},
    neural::tasks::loren::pointer::{CandidateFeatures, MatchFeatures, PhraseFeatures, PointerInput},
    pipeline::{Found, Stages, premises::Candidate},
    trace::{PhraseKind, Probe, Probs, Query, Span},
};

/// So many words on each side of a phrase say which blank it fills: "was born in", "directed by".
const CONTEXT_WORDS: usize = 3;

/// For training: the pointer's input, and the words behind it.
#[derive(Serialize, Deserialize)]
pub struct Pointable {
    pub input: PointerInput,
    pub probes: Vec<Probe>,
    pub candidates: Vec<String>,
    pub premise: String,
}

/// Some words of a text, and those around them.
struct InContext<'a> {
    words: &'a str,
    before: &'a [Term],
    after: &'a [Term],
}

impl Stages {
    /// On all of the evidence as one text. `None` where that has no words.
    pub fn pointable(&self, query: &Query, found: &Found) -> Result<Option<Pointable>> {
        let (premise, probes) = (found.sources.joined(), probes_of(query, found));
        let candidates = found.sources.candidates(&premise);
        let input = self.pointer_input(&query.claim, &probes, &premise.text, &candidates)?;
        let candidates = candidates.iter().map(|candidate| candidate.span.of(&premise.text).to_owned()).collect();
        Ok(input.map(|input| Pointable { input, probes, candidates, premise: premise.text }))
    }

    /// The encoder's own verdict, with no calibration.
    pub fn reading(&self, premise: &str, claim: &str) -> Result<Probs> {
        Ok(self.read(claim, [premise.to_owned()].into_iter())?[0].pooled.probs())
    }

    /// `None` with no phrases or no candidates.
    pub(super) fn pointer_input(
        &self,
        claim: &str,
        probes: &[Probe],
        premise: &str,
        candidates: &[Candidate],
    ) -> Result<Option<PointerInput>> {
        if probes.is_empty() || candidates.is_empty() {
            return Ok(None);
        }
        let pass = self.read(claim, [premise.to_owned()].into_iter())?.remove(0);
        let (claim_terms, premise_terms) = (terms(claim), terms(premise));
        let found: Vec<_> =
            candidates.iter().map(|candidate| InContext::new(premise, &premise_terms, candidate.span)).collect();

        let (mut phrases, mut matches) = (Vec::new(), Vec::new());
        for probe in probes {
            let phrase = InContext::new(claim, &claim_terms, probe.span);
            let row = candidates.iter().zip(&found).map(|(candidate, found)| MatchFeatures {
                phrase_in_candidate: coverage(phrase.words, found.words),
                candidate_in_phrase: coverage(found.words, phrase.words),
                candidate_elsewhere: coverage(found.words, &probe.cloze),
                is_same_kind: probe.kind == candidate.kind,
                are_alike_in_digits: phrase.words.contains(char::is_numeric) == found.words.contains(char::is_numeric),
                same_before: shared(phrase.before, found.before),
                same_after: shared(phrase.after, found.after),
            });
            let row: Vec<_> = row.collect();
            let features = PhraseFeatures {
                kind: probe.kind,
                is_operator: probe.is_operator(),
                negated: probe.negated,
                follows_negation: probes
                    .iter()
                    .any(|other| other.kind == PhraseKind::Negation && other.span < probe.span),
                in_evidence: coverage(phrase.words, premise),
                in_one_place: row.iter().map(|both| both.phrase_in_candidate).fold(0.0, f32::max),
            };
            phrases.push((pass.deep_in_claim(probe.span), features));
            matches.extend(row);
        }
        let described = |&Candidate { span, kind, is_title }: &Candidate| {
            let is_part = candidates.iter().any(|other| other.span != span && other.span.contains(span));
            (
                pass.deep_in_premise(span),
                CandidateFeatures { kind, is_title, is_part, in_claim: coverage(span.of(premise), claim) },
            )
        };
        Ok(Some(PointerInput::new(phrases, candidates.iter().map(described).collect(), matches)))
    }
}

impl<'a> InContext<'a> {
    fn new(text: &'a str, terms: &'a [Term], span: Span) -> Self {
        let start = terms.partition_point(|term| term.span.end <= span.start);
        let end = terms.partition_point(|term| term.span.start < span.end).max(start);
        let (before, after) =
            (&terms[start.saturating_sub(CONTEXT_WORDS)..start], &terms[end..terms.len().min(end + CONTEXT_WORDS)]);
        Self { words: span.of(text), before, after }
    }
}

fn shared(these: &[Term], those: &[Term]) -> f32 {
    these.iter().filter(|term| term.is_among(those)).count() as f32 / CONTEXT_WORDS as f32
}
