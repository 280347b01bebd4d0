//! The evidence exactly as the verifiers read it: titled, with edited triples masked, alone or joined.

use std::collections::HashMap;

use crate::{
    corpus::coverage,
    language::{
        candidate_answers,
        graph::{Fact, sentences_of},
    },
    neural::tasks::{glaf::PremiseFeatures, verifier::Encoded},
    trace::{
        AnswerSource, Graph, Node, PhraseKind, Reading, Retrieval, Sentence, Span, Tree, Triple, TripleId, base_title,
    },
};

#[derive(Default)]
pub struct Sources {
    texts: Vec<Source>,
    /// Each triple's source, and its subject, relation and object there.
    places: HashMap<TripleId, (usize, [Vec<Span>; 3])>,
}

/// A sentence after its title, or a reworded triple as a sentence of its own.
struct Source {
    sentence: usize,
    text: String,
    /// Where the sentence starts. `None` for a reworded triple.
    offset: Option<usize>,
    /// The words of `text` that could fill a blank.
    candidates: Vec<Candidate>,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub span: Span,
    pub kind: PhraseKind,
    pub is_title: bool,
}

/// Some sources, with a space between each and the next.
#[derive(Clone, PartialEq)]
pub struct Premise {
    pub text: String,
    /// Each source, and where it lies in `text`.
    parts: Vec<(usize, Span)>,
    pub sentences: Vec<usize>,
    is_chain: bool,
}

impl Sources {
    /// `facts` are what is left of the sentence's triples, and `removed` are those that were dropped or reworded.
    pub(super) fn add(&mut self, at: usize, sentence: &Sentence, tree: &Tree, facts: &[Fact], removed: &[Triple]) {
        let (reworded, intact): (Vec<_>, Vec<_>) = facts.iter().partition(|fact| fact.reworded);
        if !intact.is_empty() {
            let offset = sentence.text_offset();
            for fact in &intact {
                let mut parts =
                    spans(&fact.triple).map(|spans| spans.iter().map(|span| span.shifted(offset)).collect::<Vec<_>>());
                if fact.triple.subject.resolved {
                    parts[0].push(Span::whole(&sentence.title));
                }
                self.places.insert(fact.id, (self.texts.len(), parts));
            }
            let text = Sentence { text: masked(&sentence.text, removed, &intact), ..sentence.clone() }.titled();
            let is_unmasked = |(span, _): &(Span, _)| span.of(&sentence.text) == span.shifted(offset).of(&text);
            let phrases = candidate_answers(&sentence.text, tree).into_iter().filter(is_unmasked);
            let title =
                Candidate { span: Span::whole(base_title(&sentence.title)), kind: PhraseKind::Entity, is_title: true };
            let phrases = phrases.map(|(span, kind)| Candidate { span: span.shifted(offset), kind, is_title: false });
            let candidates = phrases.chain([title]).collect();
            self.texts.push(Source { sentence: at, text, offset: Some(offset), candidates });
        }
        for Fact { id, triple, .. } in reworded {
            let words = triple.parts().map(|part| &*part.text);
            let start = |part: usize| words[..part].iter().map(|text| text.chars().count() + 1).sum();
            let spans = [0, 1, 2].map(|part| Span::whole(words[part]).shifted(start(part)));
            self.places.insert(*id, (self.texts.len(), spans.map(|span| vec![span])));
            let kinds = [PhraseKind::Entity, PhraseKind::Verb, PhraseKind::Noun];
            let candidates =
                spans.into_iter().zip(kinds).map(|(span, kind)| Candidate { span, kind, is_title: false }).collect();
            let text = format!("{}.", words.join(" ").trim_end());
            self.texts.push(Source { sentence: at, text, offset: None, candidates });
        }
    }

    /// These sentences in this order, as one text.
    pub(super) fn of_sentences(&self, sentences: impl Iterator<Item = usize>) -> Premise {
        let sources =
            |sentence: usize| (0..self.texts.len()).filter(move |&source| self.texts[source].sentence == sentence);
        self.premise(sentences.flat_map(sources), true)
    }

    /// Their spans are in `premise`.
    pub(super) fn candidates(&self, premise: &Premise) -> Vec<Candidate> {
        let of_part = |&(source, whole): &(usize, Span)| {
            self.texts[source]
                .candidates
                .iter()
                .map(move |found| Candidate { span: found.span.shifted(whole.start), ..*found })
        };
        premise
            .parts
            .iter()
            .flat_map(of_part)
            .filter(|candidate| !candidate.span.of(&premise.text).trim().is_empty())
            .collect()
    }

    /// All the evidence, as one text.
    pub(super) fn joined(&self) -> Premise {
        self.premise(0..self.texts.len(), false)
    }

    /// Each sentence alone.
    pub(super) fn each(&self) -> impl Iterator<Item = Premise> {
        (0..self.texts.len()).map(|source| self.premise([source], false))
    }

    /// The premises that the graph's nodes are read from, and for each node the index of its own.
    pub(super) fn of_nodes(&self, nodes: &[Node]) -> (Vec<Premise>, Vec<usize>) {
        let mut premises = Vec::new();
        let mut index_of = |node: &Node| {
            let premise = match node.id.second {
                None => self.premise([self.places[&node.id.first].0], false),
                Some(_) => self.of_sentences(sentences_of(node, nodes).into_iter()),
            };
            premises.iter().position(|known| *known == premise).unwrap_or_else(|| {
                premises.push(premise);
                premises.len() - 1
            })
        };
        let owners = nodes.iter().map(&mut index_of).collect();
        (premises, owners)
    }

    /// Where a node's subject, relation and object lie in its premise.
    pub(super) fn spans(&self, node: &Node, premise: &Premise) -> [Vec<Span>; 3] {
        let within = |id: TripleId| {
            let (source, parts) = &self.places[&id];
            let start = premise.parts.iter().find(|(part, _)| part == source).map_or(0, |(_, span)| span.start);
            parts.each_ref().map(|spans| spans.iter().map(|span| span.shifted(start)).collect::<Vec<_>>())
        };
        let [subject, relation, object] = within(node.id.first);
        match node.id.second.map(within) {
            None => [subject, relation, object],
            Some([_, onward, end]) => [subject, [relation, object, onward].concat(), end],
        }
    }

    /// The words of `span`, as far as they lie in one source of `premise`, and where they come from.
    pub(super) fn quote(&self, premise: &Premise, span: Span) -> Option<(String, AnswerSource)> {
        let (source, whole) = premise.parts.iter().find(|(_, whole)| whole.overlaps(span))?;
        let Source { sentence, text, offset, .. } = &self.texts[*source];
        let mut span = Span::new(span.start.saturating_sub(whole.start), span.end.min(whole.end) - whole.start);
        let source = match *offset {
            None => AnswerSource::Edit,
            Some(offset) if span.start >= offset => {
                AnswerSource::Text { sentence: *sentence, span: Span::new(span.start - offset, span.end - offset) }
            }
            Some(offset) => {
                span.end = span.end.min(offset.saturating_sub(": ".len()));
                AnswerSource::Title { sentence: *sentence }
            }
        };
        Some((span.of(text).trim().to_owned(), source)).filter(|(words, _)| !words.is_empty())
    }

    fn premise(&self, sources: impl IntoIterator<Item = usize>, is_chain: bool) -> Premise {
        let mut premise = Premise { text: String::new(), parts: Vec::new(), sentences: Vec::new(), is_chain };
        for at in sources {
            let Source { sentence, text, .. } = &self.texts[at];
            let start = premise.parts.last().map_or(0, |(_, span)| span.end + 1);
            premise.text += if start == 0 { "" } else { " " };
            premise.text += text;
            premise.parts.push((at, Span::whole(text).shifted(start)));
            premise.sentences.push(*sentence);
        }
        premise.sentences.dedup();
        premise
    }
}

impl Premise {
    pub(super) fn reading(&self, pass: &Encoded) -> Reading {
        Reading { sentences: self.sentences.clone(), premise: self.text.clone(), probs: pass.pooled.probs() }
    }

    pub(super) fn features(&self, claim: &str, subject: &str, retrieval: &Retrieval, graph: &Graph) -> PremiseFeatures {
        let relevance = self.sentences.iter().map(|&at| retrieval.sentences[at].score).fold(f32::MIN, f32::max);
        let best = retrieval.read().map(|(_, sentence)| sentence.score).fold(relevance, f32::max);
        PremiseFeatures {
            relevance: (relevance / 4.0).tanh(),
            lag: ((best - relevance) / 3.0).tanh(),
            has_claim: coverage(claim, &self.text),
            has_subject: coverage(subject, &self.text),
            is_untitled: self.sentences.iter().any(|&at| retrieval.sentences[at].title.is_empty()),
            is_chain: self.is_chain,
            is_joined: self.sentences.len() > 1,
            any_chain: graph.chains().next().is_some(),
        }
    }
}

fn spans(triple: &Triple) -> [&[Span]; 3] {
    triple.parts().map(|part| &part.spans[..])
}

/// `text` without the removed triples' objects, and without their other words that no triple left has.
/// Its length stays the same, so that spans still hold.
fn masked(text: &str, removed: &[Triple], left: &[&Fact]) -> String {
    let has = |spans: &[Span], at: usize| spans.iter().any(|span| span.contains(Span::new(at, at + 1)));
    let is_in = |triple: &Triple, at: usize| spans(triple).iter().any(|spans| has(spans, at));
    let is_masked = |at: usize| {
        let is_needed = || left.iter().any(|fact| is_in(&fact.triple, at));
        removed.iter().any(|triple| has(&triple.object.spans, at) || is_in(triple, at) && !is_needed())
    };
    let mut in_gap = false;
    let mask = |(at, letter): (usize, char)| {
        let was_in_gap = std::mem::replace(&mut in_gap, false);
        in_gap = is_masked(at) || was_in_gap && letter == ' ';
        match (in_gap, was_in_gap) {
            (false, _) => letter,
            (true, false) => '…',
            (true, true) => ' ',
        }
    };
    text.chars().enumerate().map(mask).collect()
}
