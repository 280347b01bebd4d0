//! LOREN as its authors ran it: an encoder of its own, trained end to end. Where their paper and code differ, the code holds.

#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use tch::Tensor;

use super::{Judgement, ROUNDS, claim_by_logic, forcing, hardened, prior};
use crate::{
    neural::{
        LorenSwitches, Loss, Pretrained, Prior, Weights,
        runtime::{
            tensors::{Shared, mixed, only, pad, rows},
            weights::Dense,
        },
        tasks::heads::{Targets, matrix},
        transformers::encoder::{Encoder, Rows, Tuner},
    },
    trace::{Label, Probs},
};

/// The most phrases that it judges.
pub const SLOTS: usize = 8;
const GLOBAL_TOKENS: usize = 256;
const LOCAL_TOKENS: usize = 128;

/// It has from one to `SLOTS` premises.
#[derive(Serialize, Deserialize)]
pub struct PaperLorenInput {
    pub claim: String,
    pub evidence: String,
    pub premises: Vec<String>,
    /// For training: an inference model's verdict on each phrase's best premise.
    pub local: Vec<Probs>,
}

pub struct PaperLoren {
    encoder: Encoder,
    network: Network,
}

struct Network {
    switches: LorenSwitches,
    pooling: Dense,
    attention: Shared,
    phrase: Dense,
    claim: Dense,
    /// The last layer of both heads. Its rows are also the labels' embeddings.
    labels: Shared,
}

/// Each tensor starts with the claims.
struct Vectors {
    global: Tensor,
    locals: Tensor,
    real: Tensor,
    attention: Tensor,
}

impl PaperLoren {
    pub fn new(weights: &Weights) -> Result<Self> {
        let encoder = Encoder::tuned(Pretrained::VERIFIER, weights, Tuner::new(weights))?;
        Ok(Self { network: Network::new(weights, encoder.width())?, encoder })
    }

    /// The phrases start out undecided, where the paper draws them at random.
    pub fn judge(&self, input: &PaperLorenInput, forced: &[Option<Label>]) -> Result<Judgement> {
        let vectors = self.encode(&[input])?;
        let mut given = forcing(&Tensor::full([1, forced.len() as i64, 3], 1.0 / 3.0, tch::kind::FLOAT_CPU), forced);
        let round = |_| {
            let claim = self.network.claim(&vectors, &given);
            let phrases = forcing(&self.network.phrases(&vectors, &claim), forced);
            given = hardened(&phrases);
            (phrases, claim)
        };
        let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
        Ok(Judgement::new(Vec::new(), &vectors.attention, &rounds))
    }

    pub fn loss(&self, batch: &[(&PaperLorenInput, Label)]) -> Result<Loss> {
        let vectors = self.encode(&batch.iter().map(|(input, _)| *input).collect::<Vec<_>>())?;
        let uniform = Tensor::rand([batch.len() as i64, vectors.real.size()[1], 3], tch::kind::FLOAT_CPU);
        let gumbel = -(-uniform.clamp_min(1e-20).log()).log();
        let batch: Vec<_> = batch.iter().map(|(input, label)| (&input.local[..], *label)).collect();
        Ok(self.network.loss(&vectors, &batch, &gumbel))
    }

    fn encode(&self, inputs: &[&PaperLorenInput]) -> Result<Vectors> {
        let pair = |premise: &str, claim: &str, most| Ok(self.encoder.tokenizer.pair(premise, claim)?.within(most));
        let globals = inputs.iter().map(|input| pair(&input.evidence, &input.claim, GLOBAL_TOKENS));
        let locals = inputs
            .iter()
            .flat_map(|input| input.premises.iter().map(|premise| pair(premise, &input.claim, LOCAL_TOKENS)));
        let batch = globals.chain(locals).collect::<Result<Vec<_>>>()?;
        let lengths: Vec<_> = batch.iter().map(|tokens| tokens.ids.len()).collect();
        let sizes: Vec<_> = inputs.iter().map(|input| input.premises.len()).collect();
        Ok(self.network.pool(&self.encoder.forward(&batch, Rows::All, None)?, &lengths, &sizes))
    }
}

impl Network {
    fn new(weights: &Weights, width: i64) -> Result<Self> {
        let (switches, hidden) = (weights.design.loren, width / 4);
        ensure!(switches.prior != Prior::Reader, "the paper's LOREN takes the prior nli, pseudo or uniform");
        Ok(Self {
            switches,
            pooling: weights.dense("pooling", width, 1)?,
            attention: weights.matrix("attention", 2 * width, 1)?,
            phrase: weights.dense("phrase", hidden + 2 * width, hidden)?,
            claim: weights.dense("claim", 2 * width + 3 * SLOTS as i64, hidden)?,
            labels: weights.matrix("labels", hidden, 3)?,
        })
    }

    /// `tokens` has the claims' global passes, and then for each claim as many local ones as `sizes` says.
    fn pool(&self, tokens: &Tensor, lengths: &[usize], sizes: &[usize]) -> Vectors {
        let (tokens, real) = pad(tokens, lengths);
        let pooled = mixed(&(self.pooling.of(&tokens).squeeze_dim(2) + only(&real)).softmax(1, None), &tokens);
        let global = pooled.narrow(0, 0, sizes.len() as i64);
        let (locals, real) = pad(&pooled.slice(0, sizes.len() as i64, None, 1), sizes);
        let scores = Tensor::cat(&[&global.unsqueeze(1).expand_as(&locals), &locals], 2).matmul(&self.attention.tr());
        Vectors { attention: (scores.squeeze_dim(2) + only(&real)).softmax(1, None), global, locals, real }
    }

    /// q(z | y, x).
    fn phrases(&self, Vectors { global, locals, .. }: &Vectors, claim: &Tensor) -> Tensor {
        let each = |vector: &Tensor| vector.unsqueeze(1).repeat([1, locals.size()[1], 1]);
        self.verdict(&self.phrase, &[&each(&claim.mm(&self.labels)), locals, &each(global)])
    }

    /// p(y | z, x). An empty slot counts as supported.
    fn claim(&self, Vectors { global, locals, real, attention }: &Vectors, phrases: &Tensor) -> Tensor {
        let supported = matrix(Probs::certain(Label::Supports).to_array().into_iter(), 3);
        let others =
            ((phrases - &supported) * real.unsqueeze(2)).constant_pad_nd([0, 0, 0, SLOTS as i64 - real.size()[1]]);
        self.verdict(&self.claim, &[&mixed(attention, locals), global, &(others + supported).flatten(1, 2)])
    }

    fn verdict(&self, layer: &Dense, inputs: &[&Tensor]) -> Tensor {
        layer.of(&Tensor::cat(inputs, -1)).tanh().matmul(&self.labels.tr()).softmax(-1, None)
    }

    /// Each divergence is a mean over all its numbers, empty slots included.
    fn loss(&self, vectors: &Vectors, batch: &[(&[Probs], Label)], gumbel: &Tensor) -> Loss {
        let (targets, LorenSwitches { lambda, prior, logic }) = (Targets::new(batch), self.switches);
        let phrases = self.phrases(vectors, &targets.rows);
        let sample = hardened(&(phrases.clamp_min(1e-20).log() + gumbel).softmax(-1, None));
        let claim = self.claim(vectors, &sample);

        let priors = batch.iter().zip(rows(&vectors.attention));
        let priors =
            priors.flat_map(|((local, label), attention)| prior::of_the_paper(prior, *label, local, &attention));
        let sizes: Vec<_> = batch.iter().map(|(local, _)| local.len()).collect();
        let priors = pad(&matrix(priors.flatten().flat_map(Probs::to_array), 3), &sizes).0 * vectors.real.unsqueeze(2);
        let divergence = |from: &Tensor, to: &Tensor, numbers: usize| {
            (from * (from.clamp_min(1e-10).log() - to.clamp_min(1e-10).log())).sum(None)
                / (batch.len() * numbers) as f64
        };
        let variational = targets.cross_entropy(&claim) + divergence(&priors, &phrases, 3 * SLOTS);
        let distilled = divergence(&claim_by_logic(&phrases, &vectors.real, logic), &claim, 3);
        targets.loss(variational * (1.0 - lambda) + distilled * lambda, &claim)
    }
}
