//! Teaches the edges and the pooling directly, from the sentences that a claim needs. The claim's label plays no part.

use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

use super::{
    Chain, Edits, GraphAttention, GraphInput, SCALE,
    growth::{Attended, Search},
};
use crate::{
    neural::{
        Loss,
        runtime::tensors::{floats, indices, rows},
    },
    trace::{Joiner, MAX_CHAIN},
};

/// A node's merit is multiplied by these for each needed sentence that it lacks, and each that it has besides.
/// The encoder cannot guess what is missing, while an extra sentence costs little but time.
const MISSING_SENTENCE: f32 = 0.1;
const EXTRA_SENTENCE: f32 = 0.6;
/// Pooling can still drop a chain that should not have been made, but cannot make one that is missing.
const STRAY_WEIGHT: f64 = 0.5;
const LEAST_PROBABILITY: f64 = 1e-12;

#[derive(Clone, Serialize, Deserialize)]
pub struct GoldChain {
    pub input: GraphInput,
    /// Indices into its sentences. There is one at least.
    pub needed: Vec<usize>,
    /// Each of them leads to the next. Otherwise they may be joined in any order.
    pub is_ordered: bool,
}

impl GraphAttention {
    /// Its accuracy is how often the best node of the last round has the needed sentences, or as many as fit.
    pub fn loss(&self, batch: &[&GoldChain]) -> Loss {
        let (losses, hits): (Vec<_>, Vec<_>) = batch.iter().map(|gold| self.loss_of(gold)).unzip();
        let hits = indices(hits.into_iter().map(usize::from));
        Loss::new(Tensor::stack(&losses, 0).mean(None), &hits.one_hot(2), &hits.ones_like())
    }

    /// Grows the graph as in use, and also along the likeliest gold edge, so that every round has something to learn.
    fn loss_of(&self, gold: &GoldChain) -> (Tensor, bool) {
        let edits = Edits::default();
        let mut search = Search::new(self, &gold.input, &edits);
        let mut growing: Vec<_> = (0..gold.input.triples.len()).collect();
        let (mut candidates, mut losses, mut is_hit) = (growing.clone(), Vec::new(), false);
        for (round, size) in search.pool_sizes().into_iter().enumerate() {
            let layers = search.attend(&growing);
            losses.extend(layers.iter().map(|attended| stray_loss(&search, attended, gold) * STRAY_WEIGHT));
            let mut made = search.join(&layers, round, &candidates);
            let mut on_track = None;
            if let Some((attended, row, wanted)) = best_gold_row(&search, &layers, gold) {
                losses.push(-log((attended.weights.get(row as i64) * Tensor::from_slice(&wanted)).sum(None)));
                let weights: Vec<_> = rows(&attended.weights).swap_remove(row);
                let edges =
                    search.edges(attended, row, &weights, round).into_iter().filter(|edge| wanted[edge.to] > 0.0);
                let edge = edges.max_by(|a, b| a.weight.total_cmp(&b.weight));
                on_track = edge.map(|edge| search.add(attended.rows[row], edge, &candidates, &mut made));
            }
            candidates.extend(&made);

            let pooling = search.pool(&candidates);
            let merits: Vec<_> = pooling.ranked.iter().map(|&at| gold.merit(&search.nodes[candidates[at]])).collect();
            let best = merits.iter().copied().fold(f32::MIN, f32::max);
            let shares =
                (pooling.scores.index_select(0, &indices(pooling.ranked.clone())) * f64::from(SCALE)).softmax(0, None);
            losses.push(-log((shares * Tensor::from_slice(&merits) / f64::from(best)).sum(None)));
            is_hit = gold.found_in(&search.nodes[candidates[pooling.ranked[0]]]) == gold.needed.len().min(MAX_CHAIN);

            let mut kept: Vec<_> =
                search.keep(&candidates, &pooling, size, 0.0).iter().map(|&at| candidates[at]).collect();
            kept.extend(on_track.filter(|node| !kept.contains(node)));
            growing = kept.iter().copied().filter(|&node| search.can_grow(node, &made)).collect();
            candidates = kept;
            if growing.is_empty() {
                break;
            }
        }
        (Tensor::stack(&losses, 0).sum(None), is_hit)
    }
}

impl GoldChain {
    /// Whether `sentence` is a right one for `chain` to take next.
    fn continues(&self, chain: &Chain, sentence: usize) -> bool {
        match self.is_ordered {
            true => {
                self.needed.starts_with(&chain.sentences) && self.needed.get(chain.sentences.len()) == Some(&sentence)
            }
            false => {
                self.needed.contains(&sentence) && !chain.sentences.contains(&sentence) && self.found_in(chain) > 0
            }
        }
    }

    fn found_in(&self, chain: &Chain) -> usize {
        chain.sentences.iter().filter(|at| self.needed.contains(at)).count()
    }

    fn merit(&self, chain: &Chain) -> f32 {
        let found = self.found_in(chain);
        let (missing, extra) = (self.needed.len().min(MAX_CHAIN) - found, chain.sentences.len() - found);
        MISSING_SENTENCE.powi(missing as i32) * EXTRA_SENTENCE.powi(extra as i32)
    }
}

/// Against attention on any sentence but a right one. A sentence counts once, however many of its triples attend.
fn stray_loss(search: &Search, attended: &Attended, gold: &GoldChain) -> Tensor {
    let chains = || attended.rows.iter().map(|&node| &search.nodes[node]);
    let is_right =
        |chain| search.input.triples.iter().map(move |triple| gold.continues(chain, triple.sentence)).chain([true]);
    let right = Tensor::from_slice(&chains().flat_map(is_right).collect::<Vec<_>>()).view_as(&attended.weights);
    let crowds = indices(chains().map(|chain| chains().filter(|other| other.sentences == chain.sentences).count()));
    -(log((&attended.weights * right).sum_dim_intlist(1, false, None)) / crowds).sum(Kind::Float)
}

/// Of the rows that could go on along the gold, the one that is likeliest to, and a 1 for each of its right cells.
/// That is for fission to do if it can follow a name, and otherwise for aggregation.
fn best_gold_row<'a>(
    search: &Search,
    layers: &'a [Attended; 2],
    gold: &GoldChain,
) -> Option<(&'a Attended, usize, Vec<f32>)> {
    layers.iter().find_map(|attended| {
        let wanted = |row: usize| {
            let chain = &search.nodes[attended.rows[row]];
            let is_wanted = |to: usize| {
                let is_bridge = search.input.bridges[attended.origins[row][to]][to].shares_a_name();
                gold.continues(chain, search.input.triples[to].sentence)
                    && (is_bridge || attended.by != Joiner::Fission)
            };
            (0..search.input.triples.len()).map(is_wanted).chain([false]).map(f32::from).collect::<Vec<_>>()
        };
        let all: Vec<_> = (0..attended.rows.len()).map(wanted).collect();
        let right = Tensor::from_slice(&all.concat()).view_as(&attended.weights);
        let masses = floats(&(&attended.weights * right).sum_dim_intlist(1, false, None));
        let row = (0..all.len()).filter(|&row| masses[row] > 0.0).max_by(|a, b| masses[*a].total_cmp(&masses[*b]))?;
        Some((attended, row, all[row].clone()))
    })
}

fn log(probability: Tensor) -> Tensor {
    (probability + LEAST_PROBABILITY).log()
}
