//! Copies the numbers of one scene's rounds into the trace.

use tch::Tensor;

use super::{
    Controls,
    rounds::{Attended, RoundOutput},
};
use crate::{
    neural::runtime::tensors::{floats, indices, probs, rows},
    trace::{Attention, Hops, Pooled, Probs, Reading, Round, Vote},
};

/// `vote` gives each node's verdict after a round.
pub(super) fn report(
    steps: &[RoundOutput],
    vote: impl Fn(&RoundOutput) -> Tensor,
    controls: &Controls,
    readings: Vec<Reading>,
) -> Hops {
    let votes = steps.last().map_or(Vec::new(), |last| {
        let (shares, probs) = (floats(&last.kept_shares), probs(&vote(last)));
        chosen(&last.kept)
            .into_iter()
            .map(|node| Vote { node, share: shares[node], probs: probs[node], pooled: None })
            .collect()
    });
    let probs = Probs::mixture(votes.iter().map(|vote| (vote.share, vote.probs)));
    Hops { readings, rounds: steps.iter().map(|step| round(step, controls)).collect(), votes, probs }
}

fn round(step: &RoundOutput, controls: &Controls) -> Round {
    let (nodes, kept) = (chosen(&step.alive), chosen(&step.kept));
    let picks = indices(nodes.iter().copied());
    let square = |matrix: &Tensor| rows(&matrix.get(0).index_select(0, &picks).index_select(1, &picks));
    let attention = |attended: &Attended| Attention {
        scores: square(&attended.cosines),
        scale: floats(&attended.scale)[0],
        weights: square(&attended.weights),
        axes: None,
    };

    let (cosines, shares) = (floats(&step.cosines), floats(&step.shares));
    let scores: Vec<_> = nodes.iter().map(|&node| (cosines[node], kept.contains(&node))).collect();
    let pooled = |(node, margin): (&usize, Option<f32>)| Pooled {
        score: cosines[*node],
        share: shares[*node],
        margin,
        kept: kept.contains(node),
        pinned: controls.pinned.contains(node),
    };
    Round {
        fission: attention(&step.fission),
        aggregation: attention(&step.aggregation),
        pooling: nodes.iter().zip(margins(&scores)).map(pooled).collect(),
        nodes,
    }
}

/// For each score and whether its node is kept: how far it lies from the nearest rival on the other side.
pub(super) fn margins(scores: &[(f32, bool)]) -> Vec<Option<f32>> {
    let those = |are_kept: bool| scores.iter().filter(move |(_, kept)| *kept == are_kept).map(|(score, _)| *score);
    let best_dropped = those(false).reduce(f32::max);
    let worst_kept = those(true).filter(|&score| Some(score) >= best_dropped).reduce(f32::min);
    scores
        .iter()
        .map(|&(score, kept)| if kept { best_dropped } else { worst_kept }.map(|rival| score - rival))
        .collect()
}

fn chosen(mask: &Tensor) -> Vec<usize> {
    floats(mask).iter().enumerate().filter(|(_, is)| **is > 0.0).map(|(node, _)| node).collect()
}
