//! GLAF with chains by rule: a small head that corrects the frozen encoder's verdict on every node.
//!
//! Every round has the same weights, so an edit may add rounds.

use anyhow::Result;
use tch::Tensor;

use super::{
    Controls, NodeFeatures, PremiseFeatures, Scene,
    report::report,
    rounds::{Equations, Nodes, RoundOutput, rounds},
};
use crate::{
    neural::{
        GlafSwitches, Weights,
        runtime::{
            tensors::{indices, pad},
            weights::Dense,
        },
        tasks::{
            heads::{Calibration, Perceptron, PooledOutputLayer, Projection, Scale, WIDTH, matrix},
            verifier::Vector,
        },
    },
    trace::{Hops, Reading},
};

pub struct RuleGlaf {
    pub(super) switches: GlafSwitches,
    pooled: PooledOutputLayer,
    parts: [Projection; 3],
    claim: [Projection; 3],
    /// Shared by subjects and objects, so that two mentions of one name start with a cosine near 1.
    name: Dense,
    features: Dense,
    fission: Dense,
    fission_scale: Scale,
    merge: Dense,
    aggregation: Dense,
    aggregation_scale: Scale,
    split: Dense,
    key: Dense,
    pooling_scale: Scale,
    vote: Perceptron,
    trust: Scale,
    calibration: Calibration,
}

/// Each is `[scenes, nodes, ..]`.
pub(super) struct Start {
    pub nodes: Nodes,
    claim_object: Tensor,
    pooled: Tensor,
    logits: Tensor,
}

impl RuleGlaf {
    /// `inputs` is the length of the verifier's vectors.
    pub fn new(weights: &Weights, inputs: i64) -> Result<Self> {
        let three = |name: &str| -> Result<_> {
            let part = |part: &str| Projection::new(weights, &format!("{name}.{part}"), inputs);
            Ok([part("subject")?, part("relation")?, part("object")?])
        };
        Ok(Self {
            switches: weights.design.glaf.clone(),
            pooled: PooledOutputLayer::new(weights, "gist", inputs)?,
            parts: three("node")?,
            claim: three("claim")?,
            name: weights.dense("name", inputs, WIDTH)?,
            features: weights.scaled_dense("signs", NodeFeatures::COUNT, WIDTH, 2.0)?,
            fission: weights.scaled_dense("fission", 2 * WIDTH, WIDTH, 0.3)?,
            fission_scale: Scale::new(weights, "fission.scale", 6.0)?,
            merge: weights.dense("merge", 3 * WIDTH, WIDTH)?,
            aggregation: weights.scaled_dense("aggregation", WIDTH, WIDTH, 0.3)?,
            aggregation_scale: Scale::new(weights, "aggregation.scale", 3.0)?,
            split: weights.scaled_dense("split", WIDTH, 3 * WIDTH, 0.1)?,
            key: weights.scaled_dense("key", 2 * WIDTH, WIDTH, 4.0)?,
            pooling_scale: Scale::new(weights, "pooling.scale", 6.0)?,
            vote: Perceptron::new(weights, "vote", 3, 3)?,
            trust: Scale::new(weights, "trust", 1.5)?,
            calibration: Calibration::new(weights)?,
        })
    }

    pub fn reason(&self, scene: &Scene, controls: &Controls, readings: Vec<Reading>) -> Hops {
        let start = self.start(&[scene], false);
        let steps = rounds(self, &start.nodes, &self.switches, controls);
        report(&steps, |last| self.votes(&start, last, false), controls, readings)
    }

    /// Equations 2 and 3, with spans of one pass in place of a pass for each triple.
    pub(super) fn start(&self, scenes: &[&Scene], training: bool) -> Start {
        let sizes: Vec<_> = scenes.iter().map(|scene| scene.nodes.len()).collect();
        let nodes = || scenes.iter().flat_map(|scene| &scene.nodes);
        let passes = || scenes.iter().flat_map(|scene| &scene.passes);
        let (mut owners, mut earlier) = (Vec::new(), 0);
        for scene in scenes {
            owners.extend(scene.nodes.iter().map(|node| earlier + node.pass));
            earlier += scene.passes.len();
        }
        let (owners, real) = pad(&indices(owners), &sizes);
        let of_own_pass = |by_pass: Tensor| by_pass.index(&[Some(&owners)]);

        let part = |at: usize| self.parts[at].of(nodes().map(|node| &node.parts[at]), training);
        let name = |at: usize| self.name.of(&Vector::stack(nodes().map(|node| &node.names[at]))) * 0.3;
        // Training shares its scenes between models with and without chains.
        let features = nodes().map(|node| {
            let premise = node.features.premise;
            NodeFeatures {
                premise: PremiseFeatures { any_chain: premise.any_chain && self.switches.chains, ..premise },
                ..node.features
            }
        });
        let features = self.features.of(&matrix(features.flat_map(NodeFeatures::values), NodeFeatures::COUNT));
        let flags = |flag: fn(PremiseFeatures) -> bool| {
            pad(&matrix(nodes().map(|node| flag(node.features.premise).into()), 1), &sizes).0
        };
        let real = if self.switches.chains {
            real
        } else {
            real.logical_and(&flags(|premise| !premise.is_chain).squeeze_dim(2))
        };
        let [subject, relation, object] =
            [part(0) + name(0), part(1) + features, part(2) + name(1)].map(|part| pad(&part, &sizes).0);
        let claim = [0, 1, 2].map(|at| self.claim[at].of(passes().map(|pass| &pass.claim[at]), training));
        let (pooled, logits) = self.pooled.of(passes().map(|pass| &pass.pooled), training);
        let pooled = of_own_pass(pooled);
        let key = of_own_pass(self.key.of(&Tensor::cat(&claim[..2], -1)));
        Start {
            nodes: Nodes { parts: Tensor::cat(&[subject, relation + &pooled, object], -1), key, real },
            claim_object: of_own_pass(claim[2].shallow_clone()),
            pooled,
            logits: of_own_pass(logits),
        }
    }

    /// Equation 17, as a correction to the encoder's own verdict on the node's pass.
    pub(super) fn votes(&self, start: &Start, step: &RoundOutput, training: bool) -> Tensor {
        let correction = self.vote.of(&[&step.state, &start.claim_object, &start.pooled], training);
        self.calibration.of(&(correction + &start.logits * self.trust.get())).softmax(-1, None)
    }
}

/// Each update is added to the node, so that nodes stay apart.
impl Equations for RuleGlaf {
    fn scales(&self) -> [Tensor; 3] {
        [&self.fission_scale, &self.aggregation_scale, &self.pooling_scale].map(Scale::get)
    }

    fn absorb(&self, object: &Tensor, attended: &Tensor) -> Tensor {
        object + self.fission.of(&Tensor::cat(&[object, attended], -1)).leaky_relu()
    }

    fn merge(&self, _: usize, parts: &Tensor) -> Tensor {
        self.merge.of(parts).gelu("none")
    }

    fn aggregate(&self, merged: &Tensor, attended: Tensor) -> Tensor {
        merged + self.aggregation.of(&attended)
    }

    fn split(&self, _: usize, parts: &Tensor, state: &Tensor) -> Tensor {
        parts + self.split.of(state)
    }
}
