//! GLAF as its paper has it: an encoder of its own reads each triple alone, and all is trained end to end.

#[cfg(test)]
mod tests;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tch::Tensor;

use super::{
    Controls,
    report::report,
    rounds::{Equations, Nodes, RoundOutput, rounds},
};
use crate::{
    neural::{
        GlafSwitches, Loss, Pretrained, Weights,
        runtime::{
            design::Tuning,
            tensors::{Shared, group_means, pad},
            weights::Dense,
        },
        tasks::heads::Targets,
        transformers::encoder::{Encoder, Rows, Tuner},
    },
    trace::{Hops, Label},
};

const MAX_TOKENS: usize = 140;
/// The paper's. A frozen encoder's vectors get none: it cannot adapt to the noise, and the head then learns far more slowly.
const DROPOUT: f64 = 0.6;

/// The subject, relation and object of a claim, and of one triple at least.
#[derive(Serialize, Deserialize)]
pub struct PaperGlafInput {
    pub claim: [String; 3],
    pub triples: Vec<[String; 3]>,
}

pub struct PaperGlaf {
    encoder: Encoder,
    network: Network,
    dropout: f64,
}

/// Equations 4 to 19.
struct Network {
    switches: GlafSwitches,
    /// ω₁ and ω₂.
    fission: [Shared; 2],
    /// One for each round. A round that an edit adds has the last's.
    merge: Vec<Shared>,
    split: Vec<Shared>,
    key: Shared,
    vote: [Dense; 2],
}

/// The encoder's three vectors for each triple, side by side.
struct Vectors {
    /// `[scenes, 1, ..]`.
    claim: Tensor,
    /// `[scenes, nodes, ..]`.
    triples: Tensor,
    real: Tensor,
}

impl PaperGlaf {
    pub fn new(weights: &Weights) -> Result<Self> {
        let encoder = Encoder::tuned(Pretrained::VERIFIER, weights, Tuner::new(weights))?;
        let dropout = if weights.design.tuning == Tuning::Frozen { 0.0 } else { DROPOUT };
        Ok(Self { network: Network::new(weights, encoder.width())?, encoder, dropout })
    }

    pub fn reason(&self, input: &PaperGlafInput, controls: &Controls) -> Result<Hops> {
        let vectors = self.encode(&[input], false)?;
        let steps = self.network.rounds(&vectors, controls);
        Ok(report(&steps, |last| self.network.votes(&vectors, last), controls, Vec::new()))
    }

    pub fn loss(&self, batch: &[(&PaperGlafInput, Label)]) -> Result<Loss> {
        let vectors = self.encode(&batch.iter().map(|(input, _)| *input).collect::<Vec<_>>(), true)?;
        Ok(self.network.loss(&vectors, &Targets::new(batch)))
    }

    /// Equations 2 and 3. A part's vector is the mean of its tokens and the separator after them.
    fn encode(&self, scenes: &[&PaperGlafInput], training: bool) -> Result<Vectors> {
        let triples = scenes.iter().map(|input| &input.claim).chain(scenes.iter().flat_map(|input| &input.triples));
        let (mut batch, mut groups, mut earlier) = (Vec::new(), Vec::new(), 0);
        for triple in triples {
            let (tokens, parts) = self.encoder.tokenizer.separated(triple, MAX_TOKENS)?;
            groups.extend(parts.map(|part| part.map(|token| earlier + token).collect()));
            earlier += tokens.ids.len();
            batch.push(tokens);
        }
        let parts =
            group_means(&self.encoder.forward(&batch, Rows::All, None)?, &groups).dropout(self.dropout, training);
        let (parts, count) = (parts.view([batch.len() as i64, -1]), scenes.len() as i64);
        let sizes: Vec<_> = scenes.iter().map(|input| input.triples.len()).collect();
        let (triples, real) = pad(&parts.slice(0, count, None, 1), &sizes);
        Ok(Vectors { claim: parts.narrow(0, 0, count).unsqueeze(1), triples, real })
    }
}

impl Network {
    fn new(weights: &Weights, width: i64) -> Result<Self> {
        let switches = weights.design.glaf.clone();
        let each = |name: &str, count: usize, inputs, outputs| -> Result<Vec<_>> {
            (0..count).map(|round| weights.matrix(&format!("{name}.{round}"), inputs, outputs)).collect()
        };
        Ok(Self {
            fission: [weights.matrix("fission.own", width, width)?, weights.matrix("fission.attended", width, width)?],
            merge: each("merge", switches.iterations + 1, 3 * width, width)?,
            split: each("split", switches.iterations.max(1), width, 3 * width)?,
            key: weights.matrix("key", 2 * width, width)?,
            vote: [weights.dense("vote.hidden", 2 * width, width)?, weights.dense("vote.output", width, 3)?],
            switches,
        })
    }

    fn rounds(&self, vectors: &Vectors, controls: &Controls) -> Vec<RoundOutput> {
        let key = times(&vectors.claim.narrow(2, 0, self.key.size()[1]), &self.key);
        let nodes = Nodes { parts: vectors.triples.shallow_clone(), key, real: vectors.real.shallow_clone() };
        rounds(self, &nodes, &self.switches, controls)
    }

    /// Equation 17.
    fn votes(&self, vectors: &Vectors, step: &RoundOutput) -> Tensor {
        let claim_object = vectors.claim.chunk(3, -1)[2].expand_as(&step.state);
        let hidden = self.vote[0].of(&Tensor::cat(&[&step.state, &claim_object], -1)).relu();
        self.vote[1].of(&hidden).softmax(-1, None)
    }

    /// Equation 19.
    fn loss(&self, vectors: &Vectors, targets: &Targets) -> Loss {
        let steps = self.rounds(vectors, &Controls::default());
        let last = &steps[steps.len() - 1];
        let verdict = last.verdict(&self.votes(vectors, last));
        targets.loss(targets.cross_entropy(&verdict), &verdict)
    }
}

impl Equations for Network {
    fn scales(&self) -> [Tensor; 3] {
        [1.0f32; 3].map(Tensor::from)
    }

    fn absorb(&self, object: &Tensor, attended: &Tensor) -> Tensor {
        (times(object, &self.fission[0]) + times(attended, &self.fission[1])).leaky_relu()
    }

    fn merge(&self, round: usize, parts: &Tensor) -> Tensor {
        times(parts, &self.merge[round.min(self.merge.len() - 1)])
    }

    fn aggregate(&self, _: &Tensor, attended: Tensor) -> Tensor {
        attended
    }

    fn split(&self, round: usize, _: &Tensor, state: &Tensor) -> Tensor {
        times(state, &self.split[round.min(self.split.len() - 1)])
    }
}

fn times(vectors: &Tensor, matrix: &Tensor) -> Tensor {
    vectors.matmul(&matrix.tr())
}
