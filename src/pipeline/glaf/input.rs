//! The graph as GLAF's attention takes it: which words of the claim each triple holds, and which names it shares with others.

use std::collections::HashMap;

use anyhow::Result;

use super::words::{Name, Words, best_match};
use crate::{
    language::graph::is_name,
    neural::tasks::glaf::attention::{Bridge, GraphInput, NAMING_SHARE, SentenceInput, TripleInput},
    pipeline::{Found, Stages},
    trace::{Node, base_title},
};

/// The cosines of two words' embeddings at which they start to count as near, and count for most.
const UNRELATED: f32 = 0.35;
const SYNONYMOUS: f32 = 0.8;
/// Only the word itself counts for 1.
const NEAREST: f32 = 0.9;
/// With these, a claim may weigh one name against another, so that what either's page says counts.
const COMPARING: [&str; 11] =
    ["than", "before", "after", "same", "different", "both", "either", "neither", "like", "unlike", "common"];

struct SentenceWords {
    text: Words,
    title: Words,
}

impl SentenceWords {
    /// It is from the page of a name that the claim has after its subject, and has nothing else of the claim.
    fn only_introduces(&self, claim: &Words, subject: &Words) -> bool {
        let adds = |stem: &str| self.text.has(stem) && !self.title.has(stem) && !subject.has(stem);
        self.title.share_in(claim) >= NAMING_SHARE
            && self.title.share_in(subject) < NAMING_SHARE
            && subject.share_in(&self.text) < NAMING_SHARE
            && !claim.terms.iter().any(|term| adds(&term.stem))
    }
}

struct TripleWords {
    sentence: usize,
    subject: Words,
    object: Words,
    /// The names in those that the claim lacks, and that may be bridges.
    hidden_in_subject: Vec<Name>,
    hidden_in_object: Vec<Name>,
}

/// For each stem of the evidence: how near it comes to each content word of the claim.
struct Nearness {
    by_stem: HashMap<String, Vec<f32>>,
    claim_words: usize,
}

impl Stages {
    /// Also gives the number in `Retrieval::sentences` of each of its sentences. `None` where the graph is empty.
    pub fn graph_input(&self, claim: &str, found: &Found) -> Result<Option<(GraphInput, Vec<usize>)>> {
        let Found { retrieval, graph, sources, .. } = found;
        let nodes = graph.edges();
        let mut numbers: Vec<_> = nodes.iter().map(|node| node.id.first.sentence).collect();
        numbers.dedup();
        let texts: Vec<_> = numbers.iter().map(|&at| sources.of_sentences([at].into_iter()).text).collect();
        let titles: Vec<_> = numbers.iter().map(|&at| base_title(&retrieval.sentences[at].title)).collect();
        // Scored alone, since a second hop's own score is for it and its source together.
        let relevances = self.rank(claim, texts.iter().cloned())?;

        let (claim_words, claim_subject) = (Words::of(claim), Words::of(&graph.clauses[0].triple.subject.text));
        let sentence_words: Vec<_> = texts
            .iter()
            .zip(&titles)
            .map(|(text, title)| SentenceWords { text: Words::of(text), title: Words::of(title) })
            .collect();
        let nearness =
            self.nearness((claim, &claim_words), texts.iter().zip(sentence_words.iter().map(|words| &words.text)))?;
        let compares = claim.split_whitespace().any(|word| COMPARING.contains(&word.to_lowercase().as_str()));
        let sentence = |(at, words): (usize, &SentenceWords)| SentenceInput {
            holds: nearness.held_by(&words.text),
            relevance: relevances[at],
            has_subject: claim_subject.share_in(&words.text),
            title_in_claim: words.title.share_in(&claim_words),
            is_untitled: titles[at].is_empty(),
            is_introduction: !compares && words.only_introduces(&claim_words, &claim_subject),
            characters: texts[at].chars().count(),
            page: titles.iter().position(|title| *title == titles[at] && !title.is_empty()),
        };

        let words_of = |node: &&Node| {
            let (subject, object) = (Words::of(&graph.entities[node.subject]), Words::of(&node.triple.object.text));
            TripleWords {
                sentence: numbers.iter().position(|at| *at == node.id.first.sentence).unwrap_or_default(),
                hidden_in_subject: subject.names_beyond(&claim_words),
                hidden_in_object: object.names_beyond(&claim_words),
                subject,
                object,
            }
        };
        let triple_words: Vec<_> = nodes.iter().map(words_of).collect();
        let all = || nodes.iter().copied().zip(&triple_words);
        let triple = |(node, words): (&Node, &TripleWords)| TripleInput {
            sentence: words.sentence,
            holds: nearness.held_by(&Words::of(&node.triple.to_string())),
            subject_in_claim: words.subject.share_in(&claim_words),
            object_in_claim: words.object.share_in(&claim_words),
            is_named: is_name(&graph.entities[node.subject]),
            subject: node.subject,
        };
        let input = GraphInput {
            is_name: claim_words.terms.iter().map(|term| term.capitalised).collect(),
            sentences: sentence_words.iter().enumerate().map(sentence).collect(),
            triples: all().map(triple).collect(),
            bridges: all().map(|from| all().map(|to| bridge(from, to, &sentence_words)).collect()).collect(),
        };
        Ok((!nodes.is_empty()).then_some((input, numbers)))
    }

    fn nearness<'a>(
        &self,
        (claim, claim_words): (&str, &Words),
        texts: impl Iterator<Item = (&'a String, &'a Words)>,
    ) -> Result<Nearness> {
        let mut spelled: Vec<_> =
            texts.flat_map(|(text, words)| words.terms.iter().map(|term| (&term.stem, term.span.of(text)))).collect();
        spelled.sort();
        spelled.dedup_by_key(|(stem, _)| *stem);
        let wanted: Vec<_> = claim_words.terms.iter().map(|term| term.span.of(claim)).collect();
        let cosines =
            self.encoders.ranker.similarities(&spelled.iter().map(|(_, word)| *word).collect::<Vec<_>>(), &wanted)?;
        let row = |((stem, _), cosines): ((&String, &str), Vec<f32>)| {
            let near = |cosine: f32| ((cosine - UNRELATED) / (SYNONYMOUS - UNRELATED)).clamp(0.0, NEAREST);
            let values = claim_words
                .terms
                .iter()
                .zip(cosines)
                .map(|(term, cosine)| if term.stem == *stem { 1.0 } else { near(cosine) });
            (stem.clone(), values.collect())
        };
        Ok(Nearness { by_stem: spelled.into_iter().zip(cosines).map(row).collect(), claim_words: wanted.len() })
    }
}

impl Nearness {
    fn held_by(&self, words: &Words) -> Vec<f32> {
        let mut held = vec![0.0f32; self.claim_words];
        for row in words.terms.iter().filter_map(|term| self.by_stem.get(&term.stem)) {
            held.iter_mut().zip(row).for_each(|(held, near)| *held = held.max(*near));
        }
        held
    }
}

fn bridge(
    (from_node, from): (&Node, &TripleWords),
    (to_node, to): (&Node, &TripleWords),
    sentences: &[SentenceWords],
) -> Bridge {
    if from.sentence == to.sentence {
        return Bridge::default();
    }
    let target = &sentences[to.sentence];
    let subjects = || to.subject.names.iter().chain(&target.title.names);
    Bridge {
        is_same_entity: from_node.object == to_node.subject,
        subject_in_object: to.subject.share_in(&from.object),
        title_in_object: target.title.share_in(&from.object),
        title_in_sentence: target.title.share_in(&sentences[from.sentence].text),
        object_to_subject: best_match(&from.hidden_in_object, subjects()),
        object_to_sentence: best_match(&from.hidden_in_object, target.text.names.iter()),
        subject_to_subject: best_match(&from.hidden_in_subject, subjects()),
        subject_to_sentence: best_match(&from.hidden_in_subject, target.text.names.iter()),
    }
}
