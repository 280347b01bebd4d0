//! The rounds of fission, aggregation and pooling, as the paper's GLAF and the one with chains by rule have them. Equation numbers are the paper's.

use tch::Tensor;

use super::Controls;
use crate::{
    neural::{
        GlafSwitches,
        runtime::tensors::{mixed, only, unit},
    },
    trace::Layer,
};

/// Where the forms differ. Each tensor is `[scenes, nodes, ..]`, and the parts are subject, relation and object.
pub(super) trait Equations {
    /// What the cosines of fission, aggregation and pooling are multiplied by.
    fn scales(&self) -> [Tensor; 3];
    /// Equation 7.
    fn absorb(&self, object: &Tensor, attended: &Tensor) -> Tensor;
    /// Equation 9.
    fn merge(&self, round: usize, parts: &Tensor) -> Tensor;
    /// Equation 12.
    fn aggregate(&self, merged: &Tensor, attended: Tensor) -> Tensor;
    /// Equation 13.
    fn split(&self, round: usize, parts: &Tensor, state: &Tensor) -> Tensor;
}

pub(super) struct Nodes {
    /// The three parts side by side.
    pub parts: Tensor,
    /// What pooling compares each node with.
    pub key: Tensor,
    pub real: Tensor,
}

/// One round, with the dropped nodes masked rather than removed.
pub(super) struct RoundOutput {
    pub alive: Tensor,
    pub fission: Attended,
    pub aggregation: Attended,
    pub cosines: Tensor,
    pub shares: Tensor,
    pub kept: Tensor,
    /// The shares among the kept nodes alone.
    pub kept_shares: Tensor,
    pub state: Tensor,
}

pub(super) struct Attended {
    pub cosines: Tensor,
    pub scale: Tensor,
    pub weights: Tensor,
}

/// `controls` apply to every scene. In a layer that is switched off, each node attends to itself alone.
pub(super) fn rounds(
    form: &impl Equations,
    nodes: &Nodes,
    switches: &GlafSwitches,
    controls: &Controls,
) -> Vec<RoundOutput> {
    let count = nodes.real.size()[1];
    let (pinned, uncut) = controls.masks(count as usize);
    let itself = Tensor::eye(count, (tch::Kind::Bool, tch::Device::Cpu));
    let scales = form.scales();
    let [fission_scale, aggregation_scale, pooling_scale] =
        Layer::ALL.map(|layer| &scales[layer as usize] * f64::from(!controls.flat.contains(&layer)));
    let (mut parts, mut alive) = (nodes.parts.shallow_clone(), nodes.real.shallow_clone());
    let mut steps: Vec<RoundOutput> = Vec::new();
    for (round, size) in controls.pool_sizes.clone().unwrap_or_else(|| switches.pool_sizes()).into_iter().enumerate() {
        if let Some(last) = steps.last() {
            parts = form.split(round - 1, &parts, &last.state);
        }
        let reachable = alive.unsqueeze(1).logical_and(&uncut);
        let open = |is_on: bool| only(if is_on { &reachable } else { &itself });
        // Equations 4 to 9.
        let [subject, relation, object] = &parts.chunk(3, -1)[..] else { unreachable!("there are three parts") };
        let fission = attend(object, subject, &fission_scale, &open(switches.fission));
        if switches.fission {
            parts = Tensor::cat(&[subject, relation, &form.absorb(object, &fission.weights.bmm(object))], -1);
        }
        let merged = form.merge(round, &parts);
        // Equations 10 to 12.
        let aggregation = attend(&merged, &merged, &aggregation_scale, &open(switches.aggregation));
        let state =
            if switches.aggregation { form.aggregate(&merged, aggregation.weights.bmm(&merged)) } else { merged };
        // Equations 14 to 16. A pinned node is kept besides the best.
        let cosines = (unit(&nodes.key) * unit(&state)).sum_dim_intlist(-1, false, None);
        let order = (&cosines + only(&alive)).argsort_stable(true, -1, true);
        let kept = order.argsort(-1, false).lt(size as i64).logical_or(&pinned).logical_and(&alive);
        let among = |nodes: &Tensor| (&cosines * &pooling_scale + only(nodes)).softmax(-1, None);
        let (shares, kept_shares) = (among(&alive), among(&kept));
        let alive = std::mem::replace(&mut alive, kept.shallow_clone());
        steps.push(RoundOutput { alive, fission, aggregation, cosines, shares, kept, kept_shares, state });
    }
    steps
}

impl RoundOutput {
    /// Equation 18.
    pub fn verdict(&self, votes: &Tensor) -> Tensor {
        mixed(&self.kept_shares, votes)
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

fn attend(queries: &Tensor, keys: &Tensor, scale: &Tensor, open: &Tensor) -> Attended {
    let cosines = unit(queries).bmm(&unit(keys).transpose(1, 2));
    Attended { weights: (&cosines * scale + open).softmax(-1, None), cosines, scale: scale.shallow_clone() }
}
