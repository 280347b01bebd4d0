//! What a separate reader finds in the evidence for each phrase of the claim.

use anyhow::{Context, Result};

use super::overrides;
use crate::{
    corpus::coverage,
    language::phrase_around,
    neural::tasks::reader::Extract,
    pipeline::{Found, Stages, stages::AnyReader},
    trace::{Answer, AnswerSource, Edit, Probe},
};

impl Stages {
    /// For each probe, the reader's answers from the best down, or an edit's in their place.
    /// The paper's reader writes the probes' questions anew.
    pub(super) fn answer(&self, probes: &mut [Probe], edits: &[Edit], found: &Found) -> Result<Vec<Vec<Answer>>> {
        let (evidence, encoders) = (found.sources.joined(), self.encoders.clone());
        let reader = encoders.reader.as_ref().context("these models were loaded for GLAF alone")?;
        if let AnyReader::Generative(writer) = reader {
            writer.ask(probes)?;
        }
        let is_asked = |probe: &&Probe| !probe.is_operator() && !evidence.text.is_empty();
        let asked: Vec<_> = probes.iter().filter(is_asked).collect();
        let replies: Vec<Vec<_>> = match reader {
            AnyReader::Extractive(reader) => {
                let quote = |probe: &Probe, Extract { span, confidence }| {
                    let (text, source) = found.sources.quote(&evidence, span)?;
                    Some(completed(Answer { text, confidence, source }, probe, found))
                };
                let extracts = self.ask(reader, &asked, &evidence.text)?.into_iter().zip(&asked);
                extracts
                    .map(|(extract, probe)| extract.and_then(|found| quote(probe, found)).into_iter().collect())
                    .collect()
            }
            AnyReader::Generative(writer) => {
                let answer = |(text, confidence)| Answer { text, confidence, source: AnswerSource::Generated };
                writer
                    .answer(&asked, &evidence.text)?
                    .into_iter()
                    .map(|answers| answers.into_iter().map(answer).collect())
                    .collect()
            }
        };
        let mut replies = replies.into_iter();
        let mut answers: Vec<_> =
            probes.iter().map(|probe| is_asked(&probe).then(|| replies.next()).flatten().unwrap_or_default()).collect();
        for (answers, set) in answers.iter_mut().zip(overrides(edits, probes.len())?) {
            if let Some(text) = set.answer {
                *answers = text.into_iter().map(Answer::edited).collect();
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
