//! GLAF's loss: equation 19, and two weak terms without which attention would settle anywhere.

use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

use super::{Controls, RuleGlaf, Scene, rounds::rounds};
use crate::{
    neural::{
        Loss,
        runtime::tensors::{mixed, pad},
        tasks::heads::{Targets, cross_entropy, matrix},
    },
    trace::Label,
};

/// Pooling has no gradient, so the verdict that all of a round's nodes would give is trained too.
const ROUND_WEIGHT: f64 = 0.3;
const POOLING_WEIGHT: f64 = 0.1;
const FISSION_WEIGHT: f64 = 0.1;
/// How much pooling should prefer a gold sentence's nodes, and those that say what the claim says, in logits.
const GOLD_PULL: f32 = 2.5;
const STATEMENT_PULL: f32 = 4.0;

/// A scene, and what is known of its nodes in training.
#[derive(Serialize, Deserialize)]
pub struct Lesson {
    pub scene: Scene,
    pub is_gold: Vec<bool>,
    /// Each node's subject and object, as vertices of the graph.
    pub ends: Vec<(usize, usize)>,
}

impl RuleGlaf {
    /// With `calibrating`, it is equation 19 alone and without dropout.
    pub fn loss(&self, batch: &[(&Lesson, Label)], calibrating: bool) -> Loss {
        let start = self.start(&batch.iter().map(|(lesson, _)| &lesson.scene).collect::<Vec<_>>(), !calibrating);
        let targets = Targets::new(batch);
        let steps = rounds(self, &start.nodes, &self.switches, &Controls::default());
        let votes: Vec<_> = steps.iter().map(|step| self.votes(&start, step, !calibrating)).collect();
        let verdict = steps[steps.len() - 1].verdict(&votes[votes.len() - 1]);
        let mut loss = targets.cross_entropy(&verdict);
        if calibrating {
            return targets.loss(loss, &verdict);
        }

        let sizes: Vec<_> = batch.iter().map(|(lesson, _)| lesson.ends.len()).collect();
        let pulls = batch.iter().flat_map(|(lesson, _)| lesson.pulls());
        let pulls = pad(&matrix(pulls, 1).squeeze_dim(1).exp(), &sizes).0;
        let ends = batch.iter().flat_map(|(lesson, _)| &lesson.ends).flat_map(|&(from, to)| [from as f32, to as f32]);
        let ends = pad(&matrix(ends, 2), &sizes).0;
        // Row i marks the nodes whose subject is node i's object.
        let links = ends.select(2, 1).unsqueeze(2).eq_tensor(&ends.select(2, 0).unsqueeze(1)).to_kind(Kind::Float);
        for (step, votes) in steps.iter().zip(&votes) {
            let links = shares_of(&links * step.alive.unsqueeze(1) * step.alive.unsqueeze(2));
            let fission = cross_entropy(&step.fission.weights, &links).sum(None) / links.sum(None).clamp_min(1.0);
            let pooling = cross_entropy(&step.shares, &shares_of(&pulls * &step.alive)).mean(None);
            loss += targets.cross_entropy(&mixed(&step.shares, votes)) * ROUND_WEIGHT
                + pooling * POOLING_WEIGHT
                + fission * if self.switches.fission { FISSION_WEIGHT } else { 0.0 };
        }
        targets.loss(loss, &verdict)
    }
}

impl Lesson {
    fn pulls(&self) -> impl Iterator<Item = f32> {
        self.scene.nodes.iter().zip(&self.is_gold).map(|(node, &is_gold)| {
            GOLD_PULL * f32::from(is_gold) + STATEMENT_PULL * node.features.same_statement + node.features.same_subject
        })
    }
}

/// Each row as shares of its sum. A row of zeros stays so.
fn shares_of(weights: Tensor) -> Tensor {
    &weights / weights.sum_dim_intlist(-1, true, None).clamp_min(1e-6)
}
