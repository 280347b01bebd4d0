//! The claim as the evidence would have it.

use anyhow::Result;

use crate::{
    pipeline::{Stages, verifier::Case},
    trace::{Label, Loren, Opinion, Phrase, squeezed},
};

impl Stages {
    /// Adds the correction, if there is one that the encoder finds supported by the text that counted most.
    pub(super) fn with_correction(&self, mut loren: Loren, case: &Case) -> Result<Opinion> {
        if let Some(corrected) = corrected(&case.query.claim, &loren.phrases).filter(|_| case.explains) {
            let best = loren.readings.iter().rev().max_by(|(_, a), (_, b)| a.total_cmp(b));
            let premise = best.map_or_else(|| case.found.sources.joined().text, |(reading, _)| reading.premise.clone());
            let is_supported = self.reading(&premise, &corrected)?.label() == Label::Supports;
            loren.corrected = is_supported.then_some(corrected);
        }
        Ok(Opinion::Loren(loren))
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
        text = probe.span.replaced(&text, if probe.is_operator() { "" } else { &answer.as_ref()?.text });
    }
    // Another article is no correction.
    let content = |text: &str| {
        let words = squeezed(text).to_lowercase();
        words.split(' ').filter(|word| !["a", "an", "the"].contains(word)).collect::<String>()
    };
    (content(&text) != content(claim)).then(|| squeezed(&text))
}
