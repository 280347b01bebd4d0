//! The rows that the three scorers get. Each number lies between about −1 and 1.

use std::collections::BTreeSet;

use super::{Chain, GraphInput, NAMING_SHARE};
use crate::trace::{Joiner, MAX_CHAIN};

const NODE: usize = 8 + MAX_CHAIN;
const GAIN: usize = 4;
const TARGET: usize = 10 + 2 * GAIN;
/// What the rest of the graph has to offer a node, and what is new in one sentence. They end a row.
const OUTLOOK: usize = GAIN + 5;
const NOVELTY: usize = 4;
pub const FISSION_FEATURES: usize = NODE + TARGET + 12 + OUTLOOK + NOVELTY;
pub const AGGREGATION_FEATURES: usize = NODE + TARGET + 3 + OUTLOOK + NOVELTY;
pub const POOLING_FEATURES: usize = NODE + GAIN + 11 + OUTLOOK + 2;

/// The ranker's logits span about this much on each side of 0.
const RELEVANCE_SCALE: f32 = 4.0;
/// A count of words matters little beyond this.
const COUNT_SCALE: f32 = 2.0;
/// The content words of a claim of middling length.
const CLAIM_WORDS: f32 = 8.0;

/// What is worked out once for a graph.
pub struct Features<'a> {
    input: &'a GraphInput,
    best_relevance: f32,
    /// For each sentence: the best bridge from it to another, so that a chain can prefer a sentence that leads on.
    onward: Vec<f32>,
    /// For each word of the claim: how near any sentence comes to it, and one over the number that have it.
    attainable: Vec<f32>,
    rarity: Vec<f32>,
}

/// A node, and what its sentences hold between them.
pub struct Holder<'a> {
    chain: &'a Chain,
    holds: Vec<f32>,
    features: [f32; NODE],
    outlook: [f32; OUTLOOK],
}

impl<'a> Features<'a> {
    pub fn new(input: &'a GraphInput) -> Self {
        let mut onward = vec![0.0f32; input.sentences.len()];
        for (triple, bridges) in input.triples.iter().zip(&input.bridges) {
            onward[triple.sentence] =
                bridges.iter().map(|bridge| bridge.object_to_subject).fold(onward[triple.sentence], f32::max);
        }
        let holders = |word: usize| input.sentences.iter().map(move |sentence| sentence.holds[word]);
        let rarity = |word: usize| (holders(word).filter(|held| *held == 1.0).count().max(1) as f32).recip();
        let words = 0..input.is_name.len();
        Self {
            input,
            best_relevance: greatest(input.sentences.iter().map(|sentence| sentence.relevance)),
            onward,
            attainable: words.clone().map(|word| greatest(holders(word))).collect(),
            rarity: words.map(rarity).collect(),
        }
    }

    pub fn holder(&self, chain: &'a Chain) -> Holder<'a> {
        let sentences = || chain.sentences.iter().map(|&at| &self.input.sentences[at]);
        let holds = self.held(&chain.sentences);
        let [names, words, ..] = self.gain(&holds, &vec![1.0; holds.len()]);
        let relevance = greatest(sentences().map(|sentence| sentence.relevance));
        let first = &self.input.sentences[chain.sentences[0]];
        let mut features = [0.0; NODE];
        features[..8].copy_from_slice(&[
            mean(&holds),
            names,
            words,
            squashed(relevance),
            squashed(self.best_relevance - relevance),
            greatest(sentences().map(|sentence| sentence.has_subject)),
            first.has_subject,
            first.title_in_claim,
        ]);
        features[8 + chain.sentences.len() - 1] = 1.0;
        Holder { outlook: self.outlook(chain, &holds), chain, holds, features }
    }

    /// What the other sentences could still add to a node, and how much the claim asks for.
    fn outlook(&self, chain: &Chain, holds: &[f32]) -> [f32; OUTLOOK] {
        let sentences = &self.input.sentences;
        let is_missed_page = |&at: &usize| sentences[at].page == Some(at) && self.is_named_anew(chain, at);
        let others = || (0..sentences.len()).filter(|at| !chain.sentences.contains(at));
        let [names, words, near, share] = self.gain(holds, &self.attainable);
        [
            names,
            words,
            near,
            share,
            self.rare_gain(holds, &self.attainable),
            counted((0..sentences.len()).filter(is_missed_page).count() as f32),
            squashed(greatest(others().map(|at| sentences[at].relevance))),
            counted(others().count() as f32),
            (holds.len() as f32 / CLAIM_WORDS).ln_1p() - 1.0,
        ]
    }

    fn novelty(&self, node: &Holder, to: usize) -> [f32; NOVELTY] {
        let at = self.input.triples[to].sentence;
        let sentence = &self.input.sentences[at];
        let offered: f32 = self.attainable.iter().zip(&node.holds).map(|(best, held)| best - held).sum();
        let added: f32 = sentence.holds.iter().zip(&node.holds).map(|(more, held)| (more - held).max(0.0)).sum();
        [
            self.rare_gain(&node.holds, &sentence.holds),
            added / offered.max(1.0),
            f32::from(self.is_named_anew(node.chain, at)),
            f32::from(self.has_page_of(node.chain, at)),
        ]
    }

    fn has_page_of(&self, chain: &Chain, sentence: usize) -> bool {
        let page = self.input.sentences[sentence].page;
        page.is_some() && chain.sentences.iter().any(|&at| self.input.sentences[at].page == page)
    }

    /// The claim names the sentence's page, of which the chain has nothing yet.
    fn is_named_anew(&self, chain: &Chain, sentence: usize) -> bool {
        self.input.sentences[sentence].title_in_claim >= NAMING_SHARE && !self.has_page_of(chain, sentence)
    }

    /// Whether triple `from` of the node speaks of what triple `to` is about.
    pub fn fission(&self, node: &Holder, from: usize, to: usize, row: &mut Vec<f32>) {
        let (bridge, source) = (self.input.bridges[from][to], &self.input.triples[from]);
        self.target(node, to, row);
        row.extend([
            f32::from(bridge.is_same_entity),
            bridge.subject_in_object,
            bridge.title_in_object,
            bridge.title_in_sentence,
            bridge.object_to_subject,
            bridge.object_to_sentence,
            bridge.subject_to_subject,
            bridge.subject_to_sentence,
            source.subject_in_claim,
            source.object_in_claim,
            mean(&source.holds),
            f32::from(node.chain.sentences.last() == Some(&source.sentence)),
        ]);
        row.extend(node.outlook);
        row.extend(self.novelty(node, to));
    }

    /// Whether triple `to` has parts of the claim that the node lacks. It knows nothing of bridges.
    pub fn aggregation(&self, node: &Holder, to: usize, row: &mut Vec<f32>) {
        let target = &self.input.triples[to];
        let members = || node.chain.triples.iter().map(|&member| &self.input.triples[member]);
        self.target(node, to, row);
        row.extend(
            [
                self.has_page_of(node.chain, target.sentence),
                members().any(|member| member.subject == target.subject),
                members().any(|member| member.is_named),
            ]
            .map(f32::from),
        );
        row.extend(node.outlook);
        row.extend(self.novelty(node, to));
    }

    pub fn pooling(&self, node: &Holder, row: &mut Vec<f32>) {
        let Chain { triples, sentences, edges } = node.chain;
        let members = || sentences.iter().map(|&at| &self.input.sentences[at]);
        let last = &self.input.triples[triples[triples.len() - 1]];
        // What the least useful sentence adds to the others.
        let adds = |&at: &usize| {
            let others: Vec<_> = sentences.iter().copied().filter(|&other| other != at).collect();
            self.gain(&self.held(&others), &self.input.sentences[at].holds)
        };
        let least_added = sentences.iter().map(adds).min_by(|a, b| a[2].total_cmp(&b[2])).unwrap_or_default();
        let count = |by: Joiner| edges.iter().filter(|edge| edge.by == by).count() as f32 / COUNT_SCALE;
        row.extend(node.features);
        row.extend(least_added);
        row.extend([
            edges.iter().map(|edge| edge.weight).fold(1.0, f32::min),
            edges.iter().map(|edge| edge.weight).product(),
            count(Joiner::Fission),
            count(Joiner::Aggregation),
            squashed(-greatest(members().map(|sentence| -sentence.relevance))),
            mean(&self.input.triples[triples[0]].holds),
            mean(&last.holds),
            last.subject_in_claim,
            last.object_in_claim,
            f32::from(last.is_named),
            self.onward[last.sentence],
        ]);
        let pages: BTreeSet<_> = members().map(|sentence| sentence.page).collect();
        row.extend(node.outlook);
        row.extend([
            pages.len() as f32 / sentences.len() as f32,
            f32::from(members().any(|sentence| sentence.is_untitled)),
        ]);
    }

    fn target(&self, node: &Holder, to: usize, row: &mut Vec<f32>) {
        let triple = &self.input.triples[to];
        let sentence = &self.input.sentences[triple.sentence];
        row.extend(node.features);
        row.extend(self.gain(&node.holds, &sentence.holds));
        row.extend(self.gain(&node.holds, &triple.holds));
        row.extend([
            squashed(sentence.relevance),
            squashed(self.best_relevance - sentence.relevance),
            mean(&sentence.holds),
            sentence.has_subject,
            sentence.title_in_claim,
            f32::from(sentence.is_untitled),
            self.onward[triple.sentence],
            triple.subject_in_claim,
            triple.object_in_claim,
            f32::from(triple.is_named),
        ]);
    }

    fn held(&self, sentences: &[usize]) -> Vec<f32> {
        let word = |word: usize| sentences.iter().map(|&at| self.input.sentences[at].holds[word]).fold(0.0, f32::max);
        (0..self.input.is_name.len()).map(word).collect()
    }

    /// What `more` adds to `held`: the claim's names, its other words, both with near words counted, and that as a share of what was lacking.
    fn gain(&self, held: &[f32], more: &[f32]) -> [f32; GAIN] {
        let (mut names, mut words, mut near, mut lacking) = (0.0, 0.0, 0.0, 0.0);
        for ((&held, &more), &is_name) in held.iter().zip(more).zip(&self.input.is_name) {
            if more == 1.0 && held < 1.0 {
                *(if is_name { &mut names } else { &mut words }) += 1.0;
            }
            near += (more - held).max(0.0);
            lacking += 1.0 - held;
        }
        [counted(names), counted(words), counted(near), near / lacking.max(1.0)]
    }

    /// The words that `more` adds to `held`, each counted the more the fewer sentences have it.
    fn rare_gain(&self, held: &[f32], more: &[f32]) -> f32 {
        let is_added = |&word: &usize| more[word] == 1.0 && held[word] < 1.0;
        counted((0..held.len()).filter(is_added).map(|word| self.rarity[word]).sum())
    }
}

fn counted(count: f32) -> f32 {
    count / (count + COUNT_SCALE)
}

fn squashed(relevance: f32) -> f32 {
    (relevance / RELEVANCE_SCALE).tanh()
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len().max(1) as f32
}

fn greatest(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::MIN, f32::max)
}
