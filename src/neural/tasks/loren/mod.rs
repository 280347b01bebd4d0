//! LOREN: a verdict for each phrase. By default the claim's is their soft logic (`pointer`). The other two forms decode
//! latent ones, q(z | y, x), in turn with the claim's, p(y | z, x).

mod head;
mod input;
mod paper;
pub mod pointer;
mod prior;

pub use head::LatentLoren;
pub use input::*;
pub use paper::{PaperLoren, PaperLorenInput, SLOTS};
use tch::Tensor;

use super::heads::matrix;
use crate::{
    neural::{
        Logic,
        runtime::tensors::{floats, probs},
    },
    trace::{Decoding, Label, Probs},
};

const ROUNDS: usize = 3;
/// Hard logic is certain, and a loss takes logarithms.
const HARD_DOUBT: f64 = 0.03;

/// What LOREN says of one claim.
pub struct Judgement {
    pub reading_shares: Vec<f32>,
    pub attention: Vec<f32>,
    pub rounds: Vec<Decoding>,
}

impl Judgement {
    /// Each round is the verdicts on the phrases, and on the claim.
    fn new(reading_shares: Vec<f32>, attention: &Tensor, rounds: &[(Tensor, Tensor)]) -> Self {
        let round = |(phrases, claim): &(Tensor, Tensor)| Decoding { phrases: probs(phrases), claim: probs(claim)[0] };
        Self { reading_shares, attention: floats(attention), rounds: rounds.iter().map(round).collect() }
    }

    pub fn last(&self) -> &Decoding {
        &self.rounds[ROUNDS - 1]
    }
}

/// The phrases' verdicts, with those that an edit has set.
fn forcing(phrases: &Tensor, forced: &[Option<Label>]) -> Tensor {
    let set =
        matrix(forced.iter().flat_map(|label| label.map_or([0.0; 3], |label| Probs::certain(label).to_array())), 3);
    phrases * (1.0 - set.sum_dim_intlist(1, true, None)) + set
}

/// `Probs::conjunction` over the `real` phrases, with a gradient.
fn conjunction(phrases: &Tensor, real: &Tensor) -> Tensor {
    let all = |holds: Tensor| holds.masked_fill(&real.logical_not(), 1.0).prod_dim_int(-1, false, None);
    let (supports, unrefuted) = (all(phrases.select(-1, 0)), all(1.0 - phrases.select(-1, 1)));
    Tensor::stack(&[&supports, &(1.0 - &unrefuted), &(&unrefuted - &supports).clamp_min(0.0)], -1)
}

/// What the phrases say of the claim in the loss.
fn claim_by_logic(phrases: &Tensor, real: &Tensor, logic: Logic) -> Tensor {
    match logic {
        Logic::Soft => conjunction(phrases, real),
        Logic::Hard => conjunction(&hardened(phrases), real) * (1.0 - HARD_DOUBT) + HARD_DOUBT / 3.0,
    }
}

/// Certain of each row's likeliest label, with the gradient of the probabilities.
fn hardened(probs: &Tensor) -> Tensor {
    probs.argmax(-1, false).one_hot(3) + (probs - probs.detach())
}
