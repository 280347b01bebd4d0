//! What a trace says of one sentence of an answer: the phrases at fault, and the source's words for each.

use crate::trace::{AnswerSource, Label, LeftOut, Phrase, Probs, Sentence, Span, Trace, whole_matches};

/// How many of the source's sentences are shown where no phrase is at fault.
const MAX_QUOTES: usize = 3;

pub struct Findings<'a> {
    pub probs: Probs,
    /// The claim, if it has other words than the sentence.
    pub checked_as: Option<&'a str>,
    pub faults: Vec<Fault<'a>>,
    pub quotes: Vec<Quote<'a>>,
    pub corrected: Option<&'a str>,
}

pub struct Fault<'a> {
    pub phrase: &'a str,
    pub label: Label,
    /// Where the sentence has it. A name that stands in for a pronoun is not there.
    pub span: Option<Span>,
    /// What the source has in its place.
    pub instead: Option<&'a str>,
}

pub struct Quote<'a> {
    pub text: &'a str,
    /// Its file and line, or its title.
    pub source: &'a str,
    /// Its words for the phrases at fault.
    pub spans: Vec<Span>,
}

impl<'a> Findings<'a> {
    /// `None` if the trace has no verdict.
    pub fn of(sentence: &str, trace: &'a Trace) -> Option<Self> {
        let (probs, claim) = (trace.verdict?.probs, &*trace.query.claim);
        let phrases = trace.loren().map_or(&[][..], |loren| &loren.phrases);
        let with = |label: Label| phrases.iter().filter(|phrase| phrase.probs.label() == label).collect::<Vec<_>>();
        let at_fault = match probs.label() {
            Label::Supports => Vec::new(),
            Label::Refutes => with(Label::Refutes),
            Label::NotEnoughInfo => [with(Label::Refutes), with(Label::NotEnoughInfo)].concat(),
        };
        let fault = |phrase: &&'a Phrase| Fault {
            phrase: &phrase.probe.text,
            label: phrase.probs.label(),
            span: place_in(sentence, claim, phrase.probe.span),
            instead: phrase
                .answer
                .as_ref()
                .map(|answer| &*answer.text)
                .filter(|words| !words.eq_ignore_ascii_case(&phrase.probe.text)),
        };
        let shown = if at_fault.is_empty() { phrases.iter().collect() } else { at_fault.clone() };
        Some(Self {
            probs,
            checked_as: (claim != sentence).then_some(claim),
            faults: at_fault.iter().map(fault).chain(faults_by_reruns(sentence, trace)).collect(),
            quotes: quotes(trace, &shown, !at_fault.is_empty()),
            corrected: trace
                .loren()
                .and_then(|loren| loren.corrected.as_deref())
                .filter(|_| probs.label() == Label::Refutes),
        })
    }

    /// The sentence's faulty phrases, from left to right.
    pub fn lit(&self) -> Vec<Span> {
        self.faults.iter().filter_map(|fault| fault.span).collect()
    }
}

impl Fault<'_> {
    /// "1992 → 1987", or "1992 (not in the source)".
    pub fn describe(&self) -> String {
        match (self.label, self.instead) {
            (Label::Refutes, Some(instead)) => format!("{} → {instead}", self.phrase),
            (Label::Refutes, None) => self.phrase.to_owned(),
            _ => format!("{} (not found)", self.phrase),
        }
    }
}

/// `text` in runs, each with whether one of `spans` covers it.
pub fn runs<'a>(text: &'a str, spans: &[Span]) -> Vec<(&'a str, bool)> {
    let is_lit = |index: usize| spans.iter().any(|span| span.contains(Span::new(index, index + 1)));
    let letters: Vec<_> =
        text.char_indices().enumerate().map(|(index, (at, c))| (at..at + c.len_utf8(), is_lit(index))).collect();
    letters.chunk_by(|a, b| a.1 == b.1).map(|run| (&text[run[0].0.start..run[run.len() - 1].0.end], run[0].1)).collect()
}

/// An outside model's reruns tell which phrase is at fault only if they leave some other supported.
fn faults_by_reruns<'a>(sentence: &str, trace: &'a Trace) -> Vec<Fault<'a>> {
    let phrases = trace.outside().map_or(&[][..], |outside| &outside.phrases);
    let clears_some = phrases.iter().any(|phrase| phrase.probs.label() == Label::Supports);
    let fault = |phrase: &'a LeftOut| Fault {
        phrase: &phrase.text,
        label: phrase.probs.label(),
        span: place_in(sentence, &trace.query.claim, phrase.span),
        instead: None,
    };
    phrases.iter().map(fault).filter(|fault| clears_some && fault.label != Label::Supports).collect()
}

/// The sentences that the phrases' answers came from, or else the one that was ranked best.
fn quotes<'a>(trace: &'a Trace, phrases: &[&Phrase], is_lit: bool) -> Vec<Quote<'a>> {
    let answers = phrases.iter().filter_map(|phrase| match phrase.answer.as_ref()?.source {
        AnswerSource::Text { sentence, span } => Some((sentence, span)),
        _ => None,
    });
    let answers: Vec<_> = answers.collect();
    let mut read: Vec<_> = trace.retrieval.iter().flat_map(|retrieval| retrieval.read()).collect();
    let has_answer = |index: usize| answers.iter().any(|(sentence, _)| *sentence == index);
    let best = read.first().map(|(index, _)| *index).filter(|_| answers.is_empty() || !is_lit);
    read.retain(|(index, _)| has_answer(*index) || Some(*index) == best);
    let quote = |(index, found): (usize, &'a Sentence)| Quote {
        text: &found.text,
        source: found.location.as_ref().unwrap_or(&found.title),
        spans: answers.iter().filter(|(sentence, _)| is_lit && *sentence == index).map(|(_, span)| *span).collect(),
    };
    read.into_iter().map(quote).take(if is_lit { usize::MAX } else { MAX_QUOTES }).collect()
}

/// Where `sentence` has this phrase of `claim`. What a claim adds comes first, so copies are counted from the end.
fn place_in(sentence: &str, claim: &str, phrase: Span) -> Option<Span> {
    let [sentence, claim] = [sentence, claim].map(str::to_ascii_lowercase);
    let (words, after) = (phrase.of(&claim), Span::new(phrase.end, usize::MAX).of(&claim));
    let words = [words, words.trim_start_matches("the ")].into_iter().find(|words| sentence.contains(words))?;
    let starts: Vec<_> = whole_matches(&sentence, words).collect();
    let start = starts.iter().rev().nth(whole_matches(after, words).count())?;
    Some(Span::whole(words).shifted(sentence[..*start].chars().count()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_in_the_sentence_whatever_the_claim_has_added() {
        let (sentence, claim) = ("É: Oslo to Oslo [1]", "Ann left Oslo. Ann went Oslo to Oslo.");
        let found =
            [(0, 3), (9, 13), (24, 28), (32, 36)].map(|(start, end)| place_in(sentence, claim, Span::new(start, end)));
        assert_eq!(found, [None, None, Some(Span::new(3, 7)), Some(Span::new(11, 15))]);
        assert_eq!(runs(sentence, &[Span::new(3, 7)]), [("É: ", false), ("Oslo", true), (" to Oslo [1]", false)]);
    }
}
