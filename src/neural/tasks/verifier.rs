//! The inference model that GLAF and LOREN share, and the vectors that they take from it.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tch::{Kind, Reduction, Tensor};

use crate::{
    neural::{
        Loss, Pretrained, Weights,
        runtime::{
            tensors::{Shared, floats, indices, rows, to_bytes, unit},
            weights::Dense,
        },
        transformers::encoder::{Classifier, DEPTHS, Encoder, Rows, Tokens, Tuner},
    },
    trace::{Label, Probs, Span},
};

/// KGAT's Gaussian kernels over the cosines of tokens: one for exact matches, and the others from 0.9 down to −0.9.
pub(in crate::neural) const KERNELS: usize = 11;

/// FEVER's labels, and those of the changed pairs, are wrong about this often.
const LABEL_NOISE: f64 = 0.05;
/// By label. Few of a claim's tokens are at fault, so those count for more.
const TAG_WEIGHTS: [f32; 3] = [1.0, 4.0, 4.0];

/// Gives a verdict on each token of the claim, in training only. It keeps the tokens' vectors from all saying what the first does.
pub struct Tagger(Dense);

/// An example to train on.
pub struct Labelled<'a> {
    pub premise: String,
    pub claim: &'a str,
    pub label: Label,
    /// `None` for words of the claim whose verdict is unknown.
    pub verdict_on: &'a dyn Fn(Span) -> Option<Label>,
}

pub struct Entailment {
    encoder: Encoder,
    classifier: Classifier,
    /// Where supports, refutes and not enough info stand among its outputs.
    order: [usize; 3],
}

/// One pass over a premise and a claim.
pub struct Encoded {
    tokens: Tokens,
    /// In half precision, and for each token at each of the `DEPTHS`.
    vectors: Shared,
    pub pooled: PooledOutput,
}

/// What a pass says as a whole.
#[derive(Clone, Serialize, Deserialize)]
pub struct PooledOutput {
    pub(in crate::neural) vector: Vector,
    pub(in crate::neural) logits: [f32; 3],
}

/// In half precision, which is how training caches it, so the heads meet the same numbers in use.
#[derive(Clone, Serialize, Deserialize)]
pub struct Vector(Vec<u8>);

pub(in crate::neural) fn tuner(weights: &Weights) -> Tuner<'_> {
    Tuner::new(weights).on_upper_half()
}

impl Entailment {
    pub fn new(weights: &Weights) -> Result<Self> {
        let encoder = Encoder::tuned(Pretrained::VERIFIER, weights, tuner(weights))?;
        let order = encoder.label_order();
        let classifier = Classifier::new(&encoder, weights, 3, order.is_some())?;
        Ok(Self { encoder, classifier, order: order.unwrap_or([0, 1, 2]) })
    }

    /// The length of its `Vector`s.
    pub fn width(&self) -> i64 {
        self.encoder.width()
    }

    /// Each pair is a premise and a claim.
    pub fn read(&self, pairs: &[(&str, &str)]) -> Result<Vec<Encoded>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let tokenize = |(premise, claim): &(&str, &str)| self.encoder.tokenizer.pair_with_notation(premise, claim);
        let batch = pairs.iter().map(tokenize).collect::<Result<Vec<_>>>()?;
        let lengths: Vec<_> = batch.iter().map(|tokens| tokens.ids.len() as i64).collect();
        let passes = self.encoder.forward(&batch, Rows::AllAtDepths, None)?.split_with_sizes(lengths, 0);
        let encoded = |(tokens, vectors): (Tokens, Tensor)| {
            let vectors = vectors.unflatten(1, [DEPTHS.len() as i64, -1]);
            let first = vectors.get(0).get(-1);
            let logits = rows(&self.classifier.of(&first)).remove(0);
            let pooled = PooledOutput { vector: Vector::new(&first), logits: self.order.map(|label| logits[label]) };
            // A copy, so that remembering one pass does not keep its whole batch.
            Encoded { tokens, vectors: Shared(vectors.to_kind(Kind::Half)), pooled }
        };
        Ok(batch.into_iter().zip(passes).map(encoded).collect())
    }

    pub fn tagger(&self, weights: &Weights) -> Result<Tagger> {
        Ok(Tagger(weights.scaled_dense("tagger", self.width(), 3, 0.1)?))
    }

    /// The cross-entropy of each claim's label, and of the verdict on each of its tokens where that is known.
    pub fn loss(&self, tagger: &Tagger, batch: &[Labelled]) -> Result<Loss> {
        let tokens =
            self.encoder.tokenize(&batch.iter().map(|pair| (&*pair.premise, pair.claim)).collect::<Vec<_>>())?;
        let vectors = self.encoder.forward(&tokens, Rows::All, None)?;
        let (mut firsts, mut tagged, mut tags, mut start) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (pair, tokens) in batch.iter().zip(&tokens) {
            firsts.push(start);
            for (at, place) in tokens.places.iter().enumerate() {
                let verdict = place.filter(|(text, _)| *text == 1).and_then(|(_, span)| (pair.verdict_on)(span));
                tagged.extend(verdict.map(|_| start + at));
                tags.extend(verdict.map(|label| label as usize));
            }
            start += tokens.ids.len();
        }
        let logits = self.classifier.of(&vectors.index_select(0, &indices(firsts)));
        let labels = indices(batch.iter().map(|pair| self.order[pair.label as usize]));
        let mut loss = logits.cross_entropy_loss::<Tensor>(&labels, None, Reduction::Mean, -1, LABEL_NOISE);
        if !tags.is_empty() {
            let tag_logits = tagger.0.of(&vectors.index_select(0, &indices(tagged)));
            let weights = Some(Tensor::from_slice(&TAG_WEIGHTS));
            loss += tag_logits.cross_entropy_loss(&indices(tags), weights, Reduction::Mean, -1, 0.0);
        }
        Ok(Loss::new(loss, &logits, &labels))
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

    /// How well the premise's tokens match the claim's: the log of each kernel's count, averaged over the claim.
    pub fn kernels(&self) -> Vec<f32> {
        let [premise, claim] = [0, 1].map(|text| unit(&self.covering(text, &[Span::new(0, usize::MAX)]).select(1, -1)));
        let cosines = claim.mm(&premise.tr());
        let count = |kernel: usize| {
            let (centre, width) = if kernel == 0 { (1.0, 1e-3) } else { (1.1 - 0.2 * kernel as f64, 0.1) };
            (((&cosines - centre) / width).square() / -2.0).exp().sum_dim_intlist(1, false, None)
        };
        let counts = Tensor::stack(&(0..KERNELS).map(count).collect::<Vec<_>>(), 0);
        floats(&counts.clamp_min(1e-10).log().mean_dim(1, false, None).nan_to_num(0.0, None, None))
    }

    fn of_text(&self, text: usize, spans: &[Span]) -> Vector {
        Vector::mean(&self.covering(text, spans).select(1, -1))
    }

    /// Some words of the premise, at each of the `DEPTHS`.
    pub fn deep_in_premise(&self, span: Span) -> Vector {
        Vector::mean(&self.covering(0, &[span]))
    }

    pub fn deep_in_claim(&self, span: Span) -> Vector {
        Vector::mean(&self.covering(1, &[span]))
    }

    fn covering(&self, text: usize, spans: &[Span]) -> Tensor {
        self.vectors.index_select(0, &indices(self.tokens.covering(text, spans))).to_kind(Kind::Float)
    }
}

impl PooledOutput {
    pub fn probs(&self) -> Probs {
        let odds = self.logits.map(f32::exp);
        odds.map(|odd| odd / odds.iter().sum::<f32>()).into()
    }

    /// The centred logits and the probabilities, scaled to about one.
    pub(in crate::neural) fn features(&self) -> impl Iterator<Item = f32> + use<> {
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
    pub(in crate::neural) fn stack<'a>(vectors: impl Iterator<Item = &'a Self>) -> Tensor {
        Self::stack_in_parts(vectors, 1).squeeze_dim(1)
    }

    /// The same as `[vectors, depths, width]`, for those that have all the `DEPTHS`.
    pub(in crate::neural) fn stack_by_depth<'a>(vectors: impl Iterator<Item = &'a Self>) -> Tensor {
        Self::stack_in_parts(vectors, DEPTHS.len() as i64)
    }

    fn stack_in_parts<'a>(vectors: impl Iterator<Item = &'a Self>, parts: i64) -> Tensor {
        let rows: Vec<_> = vectors.map(|vector| &vector.0[..]).collect();
        let shape = [rows.len() as i64, parts, rows[0].len() as i64 / 2 / parts];
        let stacked = Tensor::from_data_size(&rows.concat(), &shape, Kind::Half).to_kind(Kind::Float);
        stacked.layer_norm::<Tensor>([shape[2]], None, None, 1e-5, false)
    }
}
