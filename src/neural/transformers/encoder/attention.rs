//! Self-attention within each sequence of a packed batch.

use tch::{Device, Kind, Tensor};

use super::{WINDOW, config::Config};
use crate::neural::{
    Backend,
    runtime::{
        cores,
        tensors::{Shared, indices, only, pad},
        weights::Dense,
    },
};

/// In bf16, oneDNN compiles kernels for each length that it meets, which pays only from this many tokens on.
const LONG: i64 = 80;

/// DeBERTa's keys and queries for each distance between two tokens. They do not depend on the input.
pub struct Distances {
    /// `[heads, head width, 2 * WINDOW - 1]`, with a distance of zero in the middle.
    pub keys: Shared,
    pub queries: Shared,
}

impl Distances {
    pub fn new(embeddings: &Tensor, qkv: &Dense, config: &Config) -> Self {
        let projected = by_head(&qkv.of(embeddings), config.num_attention_heads).unbind(0);
        let table = |part: &Tensor, direction: i64| {
            let distances = (1 - WINDOW as i64..WINDOW as i64).map(|distance| direction * distance);
            let buckets =
                indices(distances.map(|distance| bucket(distance, config.position_buckets, config.farthest())));
            Shared(part.index_select(1, &buckets).transpose(1, 2).contiguous())
        };
        Self { keys: table(&projected[1], -1), queries: table(&projected[0], 1) }
    }

    pub fn move_to(&mut self, device: Device) {
        (self.keys, self.queries) = (Shared(self.keys.to(device)), Shared(self.queries.to(device)));
    }

    /// Adds to `scores` what each token's content gives for each other's distance, both ways.
    /// The tensors may have only some of the heads, from `first_head` on.
    fn add(&self, mut scores: Tensor, query: &Tensor, key: &Tensor, first_head: i64) -> Tensor {
        let length = scores.size()[scores.dim() - 1];
        // Each token is scored against every distance; a skewed view then picks each pair's own.
        let by_distance = |tokens: &Tensor, table: &Tensor| {
            let reach = 2 * length - 1;
            let table = table.narrow(0, first_head, tokens.size()[tokens.dim() - 3]);
            let all =
                tokens.matmul(&table.narrow(2, WINDOW as i64 - length, reach).to_kind(tokens.kind())).contiguous();
            let mut strides = all.stride();
            strides[all.dim() - 2] = reach - 1;
            all.as_strided(
                tokens.size().into_iter().take(all.dim() - 1).chain([length]).collect::<Vec<_>>(),
                strides,
                length - 1,
            )
        };
        scores += by_distance(query, &self.keys);
        // In bf16, adding a transposed view takes four times as long as copying it first.
        scores += by_distance(key, &self.queries).transpose(-1, -2).contiguous();
        scores
    }
}

/// Near distances have a bucket each, and far ones share buckets that grow logarithmically.
fn bucket(distance: i64, buckets: i64, farthest: i64) -> usize {
    let near = buckets / 2;
    let far =
        |size: f64| ((size / near as f64).ln() / ((farthest - 1) as f64 / near as f64).ln() * (near - 1) as f64).ceil();
    let size = if distance.abs() <= near { distance.abs() } else { near + far(distance.abs() as f64) as i64 };
    (buckets + distance.signum() * size).clamp(0, 2 * buckets - 1) as usize
}

/// How the sequences of a packed batch are attended to.
pub enum Layout<'a> {
    /// One after another, by these lengths, and the long ones in this format. A CPU gains nothing from padding.
    Apart(&'a [i64], Kind),
    /// All at once, padded to the longest, since a GPU pays for each call.
    Together {
        /// `[sequences, longest]`: the packed row at each place.
        rows: Tensor,
        /// For each packed row, its place among those.
        places: Tensor,
        /// `[sequences, 1, 1, longest]`: shuts the padding out.
        mask: Tensor,
    },
}

impl Layout<'_> {
    pub fn together(lengths: &[i64], backend: Backend) -> Self {
        let sizes: Vec<_> = lengths.iter().map(|&length| length as usize).collect();
        let (rows, real) = pad(&indices(0..sizes.iter().sum()), &sizes);
        let (places, mask) = (real.view(-1).nonzero().view(-1), only(&real).view([sizes.len() as i64, 1, 1, -1]));
        let [rows, places, mask] =
            [rows, places, mask.to_kind(backend.float().kind())].map(|tensor| tensor.to(backend.device));
        Self::Together { rows, places, mask }
    }
}

/// `qkv` has the sequences' rows one after another, then any filler rows, which are passed through.
pub fn attend(qkv: &Tensor, layout: &Layout, heads: i64, distances: Option<&Distances>) -> Tensor {
    let (width, format) = (qkv.size()[1] / 3, qkv.kind());
    // DeBERTa's scores are a sum of three terms.
    let terms = if distances.is_some() { 3 } else { 1 };
    let scale = ((terms * width / heads) as f64).sqrt().recip();
    let with_distances = |scores: Tensor, query: &Tensor, key: &Tensor, first_head| match distances {
        Some(distances) => distances.add(scores, query, key, first_head),
        None => scores,
    };
    match layout {
        Layout::Apart(lengths, kind) => {
            let attend_one = |qkv: &Tensor| {
                let (by_head, kind) = (by_head(qkv, heads), if qkv.size()[0] < LONG { Kind::Float } else { *kind });
                let parts = cores::shares(heads, 1).map(|(first, count)| (first, by_head.narrow(1, first, count)));
                let contexts = cores::map(parts.collect(), |(first, qkv)| {
                    let [query, key, value] = &qkv.to_kind(kind).unbind(0)[..] else {
                        unreachable!("there are three parts")
                    };
                    let mut scores = with_distances(query.bmm(&key.transpose(1, 2)), query, key, first);
                    scores *= scale;
                    scores.softmax(-1, None).bmm(value).transpose(0, 1).flatten(1, 2).to_kind(format)
                });
                cores::joined(contexts, 1)
            };
            let filler = qkv.size()[0] - lengths.iter().sum::<i64>();
            let parts = qkv.split_with_sizes([lengths, &[filler][..]].concat(), 0);
            let contexts =
                parts[..lengths.len()].iter().map(attend_one).chain([parts[lengths.len()].narrow(1, 0, width)]);
            Tensor::cat(&contexts.collect::<Vec<_>>(), 0)
        }
        Layout::Together { rows, places, mask } => {
            let (count, longest) = (rows.size()[0], rows.size()[1]);
            let padded = qkv.to_kind(mask.kind()).index_select(0, &rows.view(-1)).view([count, longest, 3, heads, -1]);
            let [query, key, value] = &padded.permute([2, 0, 3, 1, 4]).unbind(0)[..] else {
                unreachable!("there are three parts")
            };
            let bias = match distances {
                Some(_) => with_distances(mask.repeat([1, heads, longest, 1]), query, key, 0) * scale,
                None => mask.shallow_clone(),
            };
            let context = Tensor::scaled_dot_product_attention(query, key, value, Some(bias), 0.0, false, scale, false);
            context.transpose(1, 2).reshape([-1, width]).index_select(0, places).to_kind(format)
        }
    }
}

/// Queries, keys and values, as `[3, heads, tokens, head width]`.
fn by_head(qkv: &Tensor, heads: i64) -> Tensor {
    qkv.view([qkv.size()[0], 3, heads, -1]).permute([1, 2, 0, 3])
}
