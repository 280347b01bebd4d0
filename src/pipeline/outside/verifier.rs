//! The model as a verifier, and as the reader of GLAF's texts.

use anyhow::{Result, bail};

use super::OutsideModel;
use crate::{
    language::fill,
    pipeline::{
        Stages,
        loren::probes_of,
        verifier::{Case, Verifier},
    },
    trace::{Edit, LeftOut, Opinion, Origin, Outside, Passage, Reading, Said, Sent, squeezed, titled},
};

impl Verifier for OutsideModel {
    fn verify(&self, _: &Stages, case: &Case) -> Result<Opinion> {
        if let Some(edit) = case.query.edits.iter().find(|edit| !changes_evidence(edit)) {
            bail!("\"{edit}\" changes a step of GLAF or LOREN: with --model, use drop, read, add or reword");
        }
        let mut read: Vec<_> = case.found.retrieval.read().collect();
        // Our ranker has sorted them, but the user's own sentences keep the user's order.
        read.sort_by_key(|(_, sentence)| match sentence.origin {
            Origin::Given => (sentence.place.1, sentence.window),
            _ => (u32::MAX, None),
        });
        let sentences: Vec<_> = read.into_iter().filter_map(|(index, _)| as_edited(index, case)).collect();
        let said = Said::clone(&*self.ask(&case.query.claim, passages(&sentences))?);
        let mut outside = Outside { sentences, said, phrases: Vec::new() };
        if case.explains {
            self.leave_out_phrases(&mut outside, case);
        }
        Ok(Opinion::Outside(outside))
    }
}

impl OutsideModel {
    /// The model's verdict on each text that GLAF chose. No calibration of ours fits it, so none is applied.
    pub(in crate::pipeline) fn readings(&self, case: &Case) -> Result<Vec<Reading>> {
        let mut readings = Vec::new();
        for (premise, _) in case.found.chosen_texts() {
            let sentences: Vec<_> = premise.sentences.iter().filter_map(|&index| as_edited(index, case)).collect();
            let probs = self.ask(&case.query.claim, passages(&sentences))?.probs;
            readings.push(Reading { sentences: premise.sentences, premise: premise.text, probs });
        }
        Ok(readings)
    }

    /// The verdict stands whatever becomes of these reruns.
    fn leave_out_phrases(&self, outside: &mut Outside, case: &Case) {
        for probe in probes_of(case.query, case.found) {
            let claim = fill(&case.query.claim, &probe, None);
            match self.ask(&claim, passages(&outside.sentences)) {
                Ok(said) => outside.phrases.push(LeftOut::new(probe.text, probe.span, claim, said.probs)),
                Err(fault) => {
                    outside.phrases.clear();
                    return outside.said.warnings.push(format!("no phrase is judged, since on “{claim}” {fault:#}"));
                }
            }
        }
        outside.judge_phrases();
    }
}

fn changes_evidence(edit: &Edit) -> bool {
    use Edit::*;
    matches!(
        edit,
        DropSentence(_) | ReadSentence(_) | AddSentence(_) | RewordSentence(..) | DropTriple(_) | RewordTriple(..)
    )
}

/// A sentence with its dropped triples masked and its reworded ones after it. `None` if nothing is left of it.
fn as_edited(index: usize, case: &Case) -> Option<Sent> {
    let sentence = &case.found.retrieval.sentences[index];
    let is_edited =
        |edit: &Edit| matches!(edit, Edit::DropTriple(id) | Edit::RewordTriple(id, _) if id.sentence == index);
    let text = if case.query.edits.iter().any(is_edited) {
        let premise = case.found.sources.of_sentences([index].into_iter()).text;
        squeezed(premise.strip_prefix(&titled(&sentence.title, "")).unwrap_or(&premise))
    } else {
        sentence.text.clone()
    };
    (!text.is_empty()).then(|| Sent { index, passage: Passage { title: sentence.title.clone(), text } })
}

fn passages(sentences: &[Sent]) -> Vec<Passage> {
    sentences.iter().map(|sent| sent.passage.clone()).collect()
}
