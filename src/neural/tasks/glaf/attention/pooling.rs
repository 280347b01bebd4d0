//! Pooling: how well each node fits the claim, and which are kept.

use tch::Tensor;

use super::{SCALE, growth::Search};
use crate::{
    neural::{runtime::tensors::floats, tasks::glaf::report::margins},
    trace::{Layer, Pooled},
};

pub(super) struct Pooling {
    /// For each candidate. They have the gradient.
    pub scores: Tensor,
    /// Positions among the candidates: the best node of each set of sentences, from the best down.
    pub ranked: Vec<usize>,
    /// In that order.
    shares: Vec<f32>,
}

impl Search<'_> {
    pub fn pool(&self, candidates: &[usize]) -> Pooling {
        let mut features = Vec::new();
        candidates
            .iter()
            .for_each(|&node| self.features.pooling(&self.features.holder(&self.nodes[node]), &mut features));
        let scores = self.model.pooling.of(features) * f64::from(!self.edits.flat.contains(&Layer::Pooling));

        // A pinned node counts as much as the best.
        let mut values = floats(&scores);
        let best = values.iter().copied().fold(f32::MIN, f32::max);
        (0..values.len()).filter(|&at| self.is_pinned(candidates[at])).for_each(|at| values[at] = best);
        let mut order: Vec<_> = (0..candidates.len()).collect();
        order.sort_by(|&a, &b| {
            values[b].total_cmp(&values[a]).then(self.is_pinned(candidates[b]).cmp(&self.is_pinned(candidates[a])))
        });
        let mut ranked: Vec<usize> = Vec::new();
        for at in order {
            if !ranked
                .iter()
                .any(|&better| self.nodes[candidates[better]].has_the_sentences_of(&self.nodes[candidates[at]]))
            {
                ranked.push(at);
            }
        }
        let odds: Vec<_> = ranked.iter().map(|&at| ((values[at] - best) * SCALE).exp()).collect();
        let total: f32 = odds.iter().sum();
        Pooling { scores, ranked, shares: odds.iter().map(|odds| odds / total).collect() }
    }

    /// Positions among the candidates: the best `size` that have `least_share`, the very best whatever its share, and the pinned.
    pub fn keep(&self, candidates: &[usize], pooling: &Pooling, size: usize, least_share: f32) -> Vec<usize> {
        let is_kept = |&(rank, &at): &(usize, &usize)| {
            rank < size && (rank == 0 || pooling.shares[rank] >= least_share) || self.is_pinned(candidates[at])
        };
        pooling.ranked.iter().enumerate().filter(is_kept).map(|(_, &at)| at).collect()
    }

    fn is_pinned(&self, node: usize) -> bool {
        self.edits.pinned.iter().chain(&self.edits.linked).any(|triples| *triples == self.nodes[node].triples)
    }

    /// For the trace: each candidate's score, share and fate.
    pub fn pooled(&self, candidates: &[usize], pooling: &Pooling, kept: &[usize]) -> Vec<Pooled> {
        let scores = floats(&pooling.scores);
        let unranked = |(&node, &score): (&usize, &f32)| Pooled {
            score,
            share: 0.0,
            margin: None,
            kept: false,
            pinned: self.is_pinned(node),
        };
        let mut pooled: Vec<_> = candidates.iter().zip(&scores).map(unranked).collect();
        let margins = margins(&pooling.ranked.iter().map(|at| (scores[*at], kept.contains(at))).collect::<Vec<_>>());
        for ((&at, &share), margin) in pooling.ranked.iter().zip(&pooling.shares).zip(margins) {
            pooled[at] = Pooled { share, margin, kept: kept.contains(&at), ..pooled[at] };
        }
        pooled
    }
}
