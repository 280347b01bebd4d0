//! Copies the numbers of one scene's rounds into the trace.

use tch::Tensor;

use super::{
    Controls,
    rounds::{Attended, Step},
};
use crate::{
    neural::tensors::{floats, indices, probs, rows},
    trace::{Attention, Hops, Pooled, Probs, Reading, Round, Vote},
};

/// `vote` gives each node's verdict after a round.
pub(super) fn report(
    steps: &[Step],
    vote: impl Fn(&Step) -> Tensor,
    controls: &Controls,
    readings: Vec<Reading>,
) -> Hops {
    let votes = steps.last().map_or(Vec::new(), |last| {
        let (shares, probs) = (floats(&last.kept_shares), probs(&vote(last)));
        chosen(&last.kept).into_iter().map(|node| Vote { node, share: shares[node], probs: probs[node] }).collect()
    });
    let probs = Probs::mixture(votes.iter().map(|vote| (vote.share, vote.probs)));
    Hops { readings, rounds: steps.iter().map(|step| round(step, controls)).collect(), votes, probs }
}

fn round(step: &Step, controls: &Controls) -> Round {
    let (nodes, kept) = (chosen(&step.alive), chosen(&step.kept));
    let picks = indices(nodes.iter().copied());
    let square = |matrix: &Tensor| rows(&matrix.get(0).index_select(0, &picks).index_select(1, &picks));
    let attention = |attended: &Attended| Attention {
        cosines: square(&attended.cosines),
        scale: floats(&attended.scale)[0],
        weights: square(&attended.weights),
    };

    let (cosines, shares) = (floats(&step.cosines), floats(&step.shares));
    let best_dropped = nodes.iter().filter(|node| !kept.contains(node)).map(|&node| cosines[node]).reduce(f32::max);
    let earned = kept.iter().map(|&node| cosines[node]).filter(|&cosine| Some(cosine) >= best_dropped);
    let worst_kept = earned.reduce(f32::min);
    let pooled = |node: &usize| {
        let (cosine, kept) = (cosines[*node], kept.contains(node));
        let margin = if kept { best_dropped } else { worst_kept }.map(|rival| cosine - rival);
        Pooled { cosine, share: shares[*node], margin, kept, pinned: controls.pinned.contains(node) }
    };
    Round {
        fission: attention(&step.fission),
        aggregation: attention(&step.aggregation),
        pooling: nodes.iter().map(pooled).collect(),
        nodes,
    }
}

fn chosen(mask: &Tensor) -> Vec<usize> {
    floats(mask).iter().enumerate().filter(|(_, is)| **is > 0.0).map(|(node, _)| node).collect()
}
