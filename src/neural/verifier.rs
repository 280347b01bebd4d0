//! The inference model that GLAF and LOREN share, and the vectors that they take from it.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

use super::{
    Loss, Pretrained, Weights,
    encoder::{Adapters, Encoder, Rows, Tokens},
    tensors::{Shared, indices, rows, to_bytes},
    weights::Dense,
};
use crate::trace::{Label, Probs, Span};

/// The length of a `Vector`.
pub(super) const WIDTH: i64 = 768;
/// Where supports, refutes and not enough info stand among the model's entailment, neutral and contradiction.
const LABEL_ORDER: [usize; 3] = [0, 2, 1];

/// FEVER's labels, and those of the changed pairs, are wrong about this often.
const LABEL_NOISE: f64 = 0.05;

pub struct Verifier {
    encoder: Encoder,
    pooler: Dense,
    classifier: Dense,
}

/// One pass over a premise and a claim.
pub struct Encoded {
    tokens: Tokens,
    vectors: Shared,
    pub gist: Gist,
}

/// What a pass says as a whole.
#[derive(Clone, Serialize, Deserialize)]
pub struct Gist {
    pub(super) vector: Vector,
    pub(super) logits: [f32; 3],
}

/// In half precision, which is how training caches it, so the heads meet the same numbers in use.
#[derive(Clone, Serialize, Deserialize)]
pub struct Vector(Vec<u8>);

/// On the upper half of the layers.
pub(super) fn adapters(weights: &Weights) -> Adapters<'_> {
    Adapters { weights, rank: 16, first_layer: 6 }
}

impl Verifier {
    pub fn new(weights: &Weights) -> Result<Self> {
        let encoder = Encoder::load(Pretrained::VERIFIER, weights.backend, Some(adapters(weights)))?;
        Ok(Self { pooler: encoder.head("pooler.dense")?, classifier: encoder.head("classifier")?, encoder })
    }

    /// Each pair is a premise and a claim.
    pub fn read(&self, pairs: &[(&str, &str)]) -> Result<Vec<Encoded>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let batch = self.encoder.tokenize(pairs)?;
        let lengths: Vec<_> = batch.iter().map(|tokens| tokens.ids.len() as i64).collect();
        let passes = self.encoder.forward(&batch, Rows::All, None)?.split_with_sizes(lengths, 0);
        let encoded = |(tokens, vectors): (Tokens, Tensor)| {
            let first = vectors.get(0);
            let logits = rows(&self.logits(&first)).remove(0);
            let gist = Gist { vector: Vector::new(&first), logits: LABEL_ORDER.map(|label| logits[label]) };
            // A copy, so that remembering one pass does not keep its whole batch.
            Encoded { tokens, vectors: Shared(vectors.copy()), gist }
        };
        Ok(batch.into_iter().zip(passes).map(encoded).collect())
    }

    pub fn loss(&self, pairs: &[(&str, &str)], labels: &[Label]) -> Result<Loss> {
        let logits = self.logits(&self.encoder.forward(&self.encoder.tokenize(pairs)?, Rows::First, None)?);
        let labels = indices(labels.iter().map(|label| LABEL_ORDER[*label as usize]));
        Ok(Loss(logits.cross_entropy_loss::<Tensor>(&labels, None, tch::Reduction::Mean, -1, LABEL_NOISE)))
    }

    fn logits(&self, first: &Tensor) -> Tensor {
        self.classifier.of(&self.pooler.of(first).gelu("none"))
    }

    /// The mean of a text's word embeddings, which is the same wherever the words stand.
    pub fn spelling(&self, text: &str) -> Result<Vector> {
        let ids = self.encoder.tokenizer.ids(text, false)?;
        Ok(Vector::mean(&self.encoder.word_embeddings(&ids)?))
    }
}

impl Encoded {
    pub fn of_premise(&self, spans: &[Span]) -> Vector {
        self.of_text(0, spans)
    }

    pub fn of_claim(&self, spans: &[Span]) -> Vector {
        self.of_text(1, spans)
    }

    fn of_text(&self, text: usize, spans: &[Span]) -> Vector {
        Vector::mean(&self.vectors.index_select(0, &indices(self.tokens.covering(text, spans))))
    }
}

impl Gist {
    pub fn probs(&self) -> Probs {
        let odds = self.logits.map(f32::exp);
        odds.map(|own| own / odds.iter().sum::<f32>()).into()
    }

    /// The centred logits and the probabilities, scaled to about one.
    pub(super) fn signs(&self) -> impl Iterator<Item = f32> + use<> {
        let mean = self.logits.iter().sum::<f32>() / 3.0;
        self.logits.map(|logit| (logit - mean) / 3.0).into_iter().chain(self.probs().to_array())
    }
}

impl Vector {
    fn new(vector: &Tensor) -> Self {
        Self(to_bytes(&vector.to_kind(Kind::Half)))
    }

    /// Zeros where there are no rows.
    fn mean(matrix: &Tensor) -> Self {
        Self::new(&(matrix.sum_dim_intlist(0, false, None) / matrix.size()[0].max(1) as f64))
    }

    /// One row for each vector, each scaled to unit variance.
    pub(super) fn stack<'a>(vectors: impl Iterator<Item = &'a Self>) -> Tensor {
        let bytes = vectors.map(|vector| &vector.0[..]).collect::<Vec<_>>().concat();
        let count = bytes.len() as i64 / (2 * WIDTH);
        let stacked = Tensor::from_data_size(&bytes, &[count, WIDTH], Kind::Half).to_kind(Kind::Float);
        stacked.layer_norm::<Tensor>([WIDTH], None, None, 1e-5, false)
    }
}
