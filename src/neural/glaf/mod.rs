//! GLAF's head: rounds of fission, aggregation and pooling, and the votes of the nodes that are left.
//!
//! Equation numbers are those of the paper. Every round has the same weights, so an edit may add rounds.

mod input;
mod loss;
mod report;

use anyhow::Result;
pub use input::*;
pub use loss::Lesson;
use tch::{Kind, Tensor};

use super::{
    Weights,
    heads::{Calibration, GistLayer, Perceptron, Projection, Scale, WIDTH, matrix},
    tensors::{indices, only, pad},
    verifier::{self, Vector},
    weights::Dense,
};

pub struct GlafHead {
    gist: GistLayer,
    parts: [Projection; 3],
    claim: [Projection; 3],
    /// Shared by subjects and objects, so that two mentions of one name start with a cosine near 1.
    name: Dense,
    signs: Dense,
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
struct Start {
    parts: [Tensor; 3],
    key: Tensor,
    claim_object: Tensor,
    gist: Tensor,
    logits: Tensor,
    real: Tensor,
}

/// One round. Each tensor is `[scenes, nodes, ..]`, with the dropped nodes masked rather than removed.
struct Step {
    alive: Tensor,
    fission: Attended,
    aggregation: Attended,
    cosines: Tensor,
    shares: Tensor,
    kept: Tensor,
    /// The shares among the kept nodes alone.
    kept_shares: Tensor,
    state: Tensor,
}

struct Attended {
    cosines: Tensor,
    weights: Tensor,
}

impl GlafHead {
    pub fn new(weights: &Weights) -> Result<Self> {
        let three = |name: &str| -> Result<_> {
            let part = |part: &str| Projection::new(weights, &format!("{name}.{part}"));
            Ok([part("subject")?, part("relation")?, part("object")?])
        };
        Ok(Self {
            gist: GistLayer::new(weights, "gist")?,
            parts: three("node")?,
            claim: three("claim")?,
            name: weights.dense("name", verifier::WIDTH, WIDTH)?,
            signs: weights.scaled_dense("signs", NodeSigns::COUNT, WIDTH, 2.0)?,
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

    /// Equations 2 and 3, with spans of one pass in place of a pass for each triple.
    fn start(&self, scenes: &[&Scene], training: bool) -> Start {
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
        let signs = self.signs.of(&matrix(nodes().flat_map(|node| node.signs.values()), NodeSigns::COUNT));
        let [subject, relation, object] =
            [part(0) + name(0), part(1) + signs, part(2) + name(1)].map(|part| pad(&part, &sizes).0);
        let claim = [0, 1, 2].map(|at| self.claim[at].of(passes().map(|pass| &pass.claim[at]), training));
        let (gist, logits) = self.gist.of(passes().map(|pass| &pass.gist), training);
        let gist = of_own_pass(gist);
        Start {
            parts: [subject, relation + &gist, object],
            key: of_own_pass(self.key.of(&Tensor::cat(&claim[..2], -1))),
            claim_object: of_own_pass(claim[2].shallow_clone()),
            gist,
            logits: of_own_pass(logits),
            real,
        }
    }

    /// `controls` apply to every scene.
    fn rounds(&self, start: &Start, controls: &Controls) -> Vec<Step> {
        let (pinned, uncut) = controls.masks(start.real.size()[1] as usize);
        let [mut subject, mut relation, mut object] = start.parts.each_ref().map(Tensor::shallow_clone);
        let mut alive = start.real.shallow_clone();
        let mut steps = Vec::new();
        for &size in &controls.pool_sizes {
            let open = only(&alive.unsqueeze(1).logical_and(&uncut));
            // Equations 4 to 9.
            let fission = attend(&object, &subject, &self.fission_scale, &open);
            object =
                &object + self.fission.of(&Tensor::cat(&[&object, &fission.weights.bmm(&object)], -1)).leaky_relu();
            let merged = self.merge.of(&Tensor::cat(&[&subject, &relation, &object], -1)).gelu("none");
            // Equations 10 to 13, added to the node so that nodes stay apart.
            let aggregation = attend(&merged, &merged, &self.aggregation_scale, &open);
            let state = &merged + self.aggregation.of(&aggregation.weights.bmm(&merged));
            let changes = self.split.of(&state).chunk(3, -1);
            (subject, relation, object) = (subject + &changes[0], relation + &changes[1], object + &changes[2]);
            // Equations 14 to 16. A pinned node is kept besides the best.
            let cosines = (unit(&start.key) * unit(&state)).sum_dim_intlist(-1, false, None);
            let order = (&cosines + only(&alive)).argsort_stable(true, -1, true);
            let kept = order.argsort(-1, false).lt(size as i64).logical_or(&pinned).logical_and(&alive);
            let among = |nodes: &Tensor| (&cosines * self.pooling_scale.get() + only(nodes)).softmax(-1, None);
            let (shares, kept_shares) = (among(&alive), among(&kept));
            let alive = std::mem::replace(&mut alive, kept.shallow_clone());
            steps.push(Step { alive, fission, aggregation, cosines, shares, kept, kept_shares, state });
        }
        steps
    }

    /// Equation 17, as a correction to the encoder's own verdict on the node's pass.
    fn votes(&self, start: &Start, step: &Step, training: bool) -> Tensor {
        let correction = self.vote.of(&[&step.state, &start.claim_object, &start.gist], training);
        self.calibration.of(&(correction + &start.logits * self.trust.get())).softmax(-1, None)
    }
}

impl Controls {
    /// Which nodes are pinned, and which pairs may attend to each other. A node always may to itself.
    fn masks(&self, count: usize) -> (Tensor, Tensor) {
        let pinned: Vec<_> = (0..count).map(|node| self.pinned.contains(&node)).collect();
        let mut uncut = vec![true; count * count];
        for &(a, b) in self.cuts.iter().filter(|(a, b)| a != b) {
            (uncut[a * count + b], uncut[b * count + a]) = (false, false);
        }
        (Tensor::from_slice(&pinned), Tensor::from_slice(&uncut).view([count as i64, -1]))
    }
}

fn attend(queries: &Tensor, keys: &Tensor, scale: &Scale, open: &Tensor) -> Attended {
    let cosines = unit(queries).bmm(&unit(keys).transpose(1, 2));
    Attended { weights: (&cosines * scale.get() + open).softmax(-1, None), cosines }
}

fn unit(vectors: &Tensor) -> Tensor {
    vectors * (vectors.square().sum_dim_intlist(-1, true, Kind::Float) + 1e-8).rsqrt()
}
