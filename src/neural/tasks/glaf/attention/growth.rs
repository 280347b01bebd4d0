//! The rounds: nodes attend, strong edges make chains, and pooling keeps the best nodes.

use tch::{Kind, Tensor};

use super::{
    GraphAttention, GraphInput, SCALE,
    chain::{Chain, Edge},
    features::Features,
    pooling::Pooling,
};
use crate::{
    neural::runtime::tensors::{indices, only, pad, rows},
    trace::{Attention, Axes, Joiner, Layer, MAX_CHAIN, Round, STRONG_EDGE},
};

/// In the last round, a node with less of a share is not worth a pass of the encoder.
const LEAST_SHARE: f32 = 0.1;
/// With a claim beside it, a longer text might not fit the encoder's window.
const MAX_CHAIN_CHARACTERS: usize = 1_600;
/// The strongest so many edges of a layer make chains in one round.
const MAX_NEW_CHAINS: usize = 10;

/// What edits ask of the rounds.
#[derive(Default)]
pub struct Edits {
    /// In the place of those that the model was trained with.
    pub pool_sizes: Option<Vec<usize>>,
    pub flat: Vec<Layer>,
    /// No chain may hold all the sentences of one of these.
    pub apart: Vec<Vec<usize>>,
    /// The triples of nodes to keep.
    pub pinned: Vec<Vec<usize>>,
    /// The triples of chains to make, and keep.
    pub linked: Vec<Vec<usize>>,
}

/// Node i is triple i, for as many as there are triples. The chains follow.
pub struct Growth {
    pub nodes: Vec<Chain>,
    pub rounds: Vec<Round>,
    /// The nodes to read, each with its share.
    pub kept: Vec<(usize, f32)>,
}

/// The graph as it grows.
pub(super) struct Search<'a> {
    pub model: &'a GraphAttention,
    pub input: &'a GraphInput,
    pub features: Features<'a>,
    pub edits: &'a Edits,
    pub nodes: Vec<Chain>,
}

/// One layer's attention in one round.
pub(super) struct Attended {
    pub by: Joiner,
    pub rows: Vec<usize>,
    scores: Tensor,
    /// `[rows, triples + 1]`, with the weight on none last.
    pub weights: Tensor,
    /// For each cell: the node's triple that attends.
    pub origins: Vec<Vec<usize>>,
}

impl GraphAttention {
    pub fn grow(&self, input: &GraphInput, edits: &Edits) -> Growth {
        let mut search = Search::new(self, input, edits);
        let sizes = search.pool_sizes();
        let mut growing: Vec<_> = (0..input.triples.len()).collect();
        let mut candidates: Vec<_> = (0..search.nodes.len()).collect();
        let (mut rounds, mut kept) = (Vec::new(), Vec::new());
        for (round, &size) in sizes.iter().enumerate() {
            let attended = search.attend(&growing);
            let made = search.join(&attended, round, &candidates);
            candidates.extend(&made);
            let pooling = search.pool(&candidates);

            let mut positions = search.keep(&candidates, &pooling, size, 0.0);
            growing = positions.iter().map(|&at| candidates[at]).filter(|node| search.can_grow(*node, &made)).collect();
            let is_last = growing.is_empty() || round + 1 == sizes.len();
            if is_last {
                let least_share = if edits.pool_sizes.is_some() || !self.switches.pooling { 0.0 } else { LEAST_SHARE };
                positions = search.keep(&candidates, &pooling, size.min(sizes[sizes.len() - 1]), least_share);
            }
            let report = search.report(&attended, &candidates, &pooling, &positions);
            kept = positions.iter().map(|&at| (candidates[at], report.pooling[at].share)).collect();
            candidates = positions.iter().map(|&at| candidates[at]).collect();
            rounds.push(report);
            if is_last {
                break;
            }
        }
        Growth { nodes: search.nodes, rounds, kept }
    }
}

impl<'a> Search<'a> {
    pub fn new(model: &'a GraphAttention, input: &'a GraphInput, edits: &'a Edits) -> Self {
        let alone = |triple: usize| Chain {
            triples: vec![triple],
            sentences: vec![input.triples[triple].sentence],
            edges: Vec::new(),
        };
        let mut search = Self {
            model,
            input,
            features: Features::new(input),
            edits,
            nodes: (0..input.triples.len()).map(alone).collect(),
        };
        for triples in &edits.linked {
            let mut chain = alone(triples[0]);
            for pair in triples.windows(2) {
                chain = search
                    .extended(&chain, Edge { by: Joiner::Link, from: pair[0], to: pair[1], weight: 1.0, round: 0 });
            }
            search.nodes.push(chain);
        }
        search
    }

    pub fn pool_sizes(&self) -> Vec<usize> {
        self.edits.pool_sizes.clone().unwrap_or_else(|| self.model.switches.pool_sizes())
    }

    /// A node grows in the round after it was made.
    pub fn can_grow(&self, node: usize, made: &[usize]) -> bool {
        made.contains(&node) && self.nodes[node].sentences.len() < MAX_CHAIN
    }

    /// Fission and aggregation, from each of `growing` to every triple.
    pub fn attend(&self, growing: &[usize]) -> [Attended; 2] {
        let count = self.input.triples.len();
        let (mut fission, mut aggregation, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for chain in growing.iter().map(|&node| &self.nodes[node]) {
            let node = self.features.holder(chain);
            // Any object of a chain's sentences may lead on, and not only that of the triple by which it came in.
            let is_end = |&end: &usize| match chain.triples[..] {
                [triple] => end == triple,
                _ => chain.sentences.contains(&self.input.triples[end].sentence),
            };
            ends.push((0..count).filter(is_end).collect::<Vec<_>>());
            for &end in &ends[ends.len() - 1] {
                (0..count).for_each(|to| self.features.fission(&node, end, to, &mut fission));
            }
            (0..count).for_each(|to| self.features.aggregation(&node, to, &mut aggregation));
        }

        let sizes: Vec<_> = ends.iter().map(Vec::len).collect();
        let (by_end, is_real) = pad(&self.model.fission.of(fission).view([-1, count as i64]), &sizes);
        let (fission, best_ends) = (by_end + only(&is_real).unsqueeze(2)).max_dim(1, false);
        let best_ends = rows(&best_ends).into_iter().zip(&ends);
        let fission_origins =
            best_ends.map(|(row, ends)| row.iter().map(|&end| ends[end as usize]).collect()).collect();
        let aggregation = self.model.aggregation.of(aggregation).view([-1, count as i64]);
        let aggregation_origins = growing.iter().map(|&node| vec![self.nodes[node].triples[0]; count]).collect();
        [
            self.softmax(Joiner::Fission, growing, fission, fission_origins),
            self.softmax(Joiner::Aggregation, growing, aggregation, aggregation_origins),
        ]
    }

    fn softmax(&self, by: Joiner, growing: &[usize], scores: Tensor, origins: Vec<Vec<usize>>) -> Attended {
        let (layer, is_on) = match by {
            Joiner::Fission => (Layer::Fission, self.model.switches.fission),
            _ => (Layer::Aggregation, self.model.switches.aggregation),
        };
        let scores = if is_on && !self.edits.flat.contains(&layer) { scores } else { scores * 0.0 };
        // A sentence gets no more attention for having more triples.
        let triples = &self.input.triples;
        let crowds =
            triples.iter().map(|triple| triples.iter().filter(|other| other.sentence == triple.sentence).count());
        let scores = scores - indices(crowds).log() / f64::from(SCALE);
        let is_open: Vec<_> = growing
            .iter()
            .flat_map(|&node| triples.iter().map(move |triple| self.may_join(node, triple.sentence)))
            .collect();
        let logits = &scores * f64::from(SCALE) + only(&Tensor::from_slice(&is_open).view_as(&scores));
        Attended {
            by,
            rows: growing.to_vec(),
            scores,
            weights: logits.constant_pad_nd([0, 1]).softmax(1, Kind::Float),
            origins,
        }
    }

    fn may_join(&self, node: usize, sentence: usize) -> bool {
        let held = &self.nodes[node].sentences;
        let characters: usize = held.iter().chain([&sentence]).map(|&at| self.input.sentences[at].characters).sum();
        let is_cut = |apart: &Vec<usize>| apart.iter().all(|at| *at == sentence || held.contains(at));
        self.model.switches.chains
            && !held.contains(&sentence)
            && characters <= MAX_CHAIN_CHARACTERS
            && !self.would_only_add_a_name(held, sentence)
            && !self.edits.apart.iter().any(is_cut)
    }

    /// Beside an introduction that nothing leads to, a wrong name reads as confirmed. So one starts no chain, and needs a link to join any.
    fn would_only_add_a_name(&self, held: &[usize], sentence: usize) -> bool {
        let is_introduction = |at: usize| self.input.sentences[at].is_introduction;
        is_introduction(held[0])
            || is_introduction(sentence) && !held.iter().any(|&at| self.input.are_linked(at, sentence))
    }

    /// From one row to each sentence that it may join. An edge ends in the sentence's best triple, and has the weight of them all.
    pub fn edges(&self, attended: &Attended, row: usize, weights: &[f32], round: usize) -> Vec<Edge> {
        let to_sentence = |sentence: usize| {
            let triples =
                (0..self.input.triples.len()).filter(|&triple| self.input.triples[triple].sentence == sentence);
            let to = triples.clone().rev().max_by(|a, b| weights[*a].total_cmp(&weights[*b]))?;
            let weight = triples.map(|triple| weights[triple]).sum();
            Some(Edge { by: attended.by, from: attended.origins[row][to], to, weight, round })
        };
        (0..self.input.sentences.len())
            .filter(|&sentence| self.may_join(attended.rows[row], sentence))
            .filter_map(to_sentence)
            .collect()
    }

    /// Makes a chain of each strong edge, and returns them. Of several ways to the same sentences, the strongest is taken.
    pub fn join(&mut self, layers: &[Attended; 2], round: usize, known: &[usize]) -> Vec<usize> {
        let mut made = Vec::new();
        for attended in layers {
            let mut strong = Vec::new();
            for (row, weights) in rows(&attended.weights).iter().enumerate() {
                let edges = self.edges(attended, row, weights, round);
                let least = STRONG_EDGE.max((1.0 + f32::EPSILON.sqrt()) / (edges.len() + 1) as f32);
                strong.extend(
                    edges.into_iter().filter(|edge| edge.weight >= least).map(|edge| (attended.rows[row], edge)),
                );
            }
            strong.sort_by(|(_, a), (_, b)| b.weight.total_cmp(&a.weight));
            let room = made.len() + MAX_NEW_CHAINS;
            for (node, edge) in strong {
                if made.len() < room {
                    self.add(node, edge, known, &mut made);
                }
            }
        }
        made
    }

    /// Adds to `made` the chain that `edge` makes of `node`, unless one in play has its sentences. Returns the one that has them.
    pub fn add(&mut self, node: usize, edge: Edge, known: &[usize], made: &mut Vec<usize>) -> usize {
        let chain = self.extended(&self.nodes[node], edge);
        let same = known.iter().chain(&*made).copied().find(|&other| self.nodes[other].has_the_sentences_of(&chain));
        same.unwrap_or_else(|| {
            made.push(self.nodes.len());
            self.nodes.push(chain);
            self.nodes.len() - 1
        })
    }

    fn extended(&self, chain: &Chain, edge: Edge) -> Chain {
        let mut chain = chain.clone();
        chain.triples.push(edge.to);
        chain.sentences.push(self.input.triples[edge.to].sentence);
        chain.edges.push(edge);
        chain
    }

    fn report(
        &self,
        [fission, aggregation]: &[Attended; 2],
        candidates: &[usize],
        pooling: &Pooling,
        kept: &[usize],
    ) -> Round {
        let attention = |attended: &Attended| {
            let mut weights = rows(&attended.weights);
            let none = weights.iter_mut().filter_map(Vec::pop).collect();
            let axes = Axes { rows: attended.rows.clone(), columns: (0..self.input.triples.len()).collect(), none };
            Attention { scores: rows(&attended.scores), scale: SCALE, weights, axes: Some(axes) }
        };
        Round {
            nodes: candidates.to_vec(),
            fission: attention(fission),
            aggregation: attention(aggregation),
            pooling: self.pooled(candidates, pooling, kept),
        }
    }
}
