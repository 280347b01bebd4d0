//! Self-attention within each sequence of a packed batch.

use tch::Tensor;

use super::{WINDOW, file::Config};
use crate::neural::{
    tensors::{Shared, indices},
    weights::Dense,
};

/// DeBERTa's keys and queries for each distance between two tokens. They do not depend on the input.
pub struct Distances {
    /// `[heads, head width, 2 * WINDOW - 1]`, with a distance of zero in the middle.
    keys: Shared,
    queries: Shared,
}

impl Distances {
    pub fn new(embeddings: &Tensor, qkv: &Dense, config: &Config) -> Self {
        let projected = split_heads(&qkv.of(embeddings), config.num_attention_heads);
        let table = |part: &Tensor, direction: i64| {
            let distances = (1 - WINDOW as i64..WINDOW as i64).map(|distance| direction * distance);
            let buckets = indices(distances.map(|distance| bucket(distance, config.position_buckets)), part.device());
            Shared(part.index_select(1, &buckets).transpose(1, 2).contiguous())
        };
        Self { keys: table(&projected[1], -1), queries: table(&projected[0], 1) }
    }
}

/// Near distances have a bucket each, and far ones share buckets that grow logarithmically.
fn bucket(distance: i64, buckets: i64) -> usize {
    let near = buckets / 2;
    let far =
        |size: f64| ((size / near as f64).ln() / ((WINDOW - 1) as f64 / near as f64).ln() * (near - 1) as f64).ceil();
    let size = if distance.abs() <= near { distance.abs() } else { near + far(distance.abs() as f64) as i64 };
    (buckets + distance.signum() * size).clamp(0, 2 * buckets - 1) as usize
}

/// `qkv` has the sequences' rows one after another, then the filler rows, which are passed through.
pub fn attend(qkv: &Tensor, lengths: &[i64], heads: i64, distances: Option<&Distances>) -> Tensor {
    let filler = qkv.size()[0] - lengths.iter().sum::<i64>();
    let parts = qkv.split_with_sizes([lengths, &[filler]].concat(), 0);
    let mut contexts: Vec<_> = parts[..lengths.len()].iter().map(|part| attend_one(part, heads, distances)).collect();
    contexts.push(parts[lengths.len()].narrow(1, 0, qkv.size()[1] / 3));
    Tensor::cat(&contexts, 0)
}

fn attend_one(qkv: &Tensor, heads: i64, distances: Option<&Distances>) -> Tensor {
    let length = qkv.size()[0];
    let [query, key, value] = &split_heads(qkv, heads)[..] else { unreachable!("there are three parts") };
    let mut scores = query.bmm(&key.transpose(1, 2));
    let mut terms = 1;
    if let Some(distances) = distances {
        // Each token is scored against every distance; a skewed view then picks each pair's own.
        let by_distance = |tokens: &Tensor, table: &Tensor| {
            let reach = 2 * length - 1;
            let all = tokens.bmm(&table.narrow(2, WINDOW as i64 - length, reach));
            all.as_strided([heads, length, length], [length * reach, reach - 1, 1], length - 1)
        };
        scores += by_distance(query, &distances.keys);
        scores += by_distance(key, &distances.queries).transpose(1, 2);
        terms = 3;
    }
    scores *= ((terms * query.size()[2]) as f64).sqrt().recip();
    scores.softmax(-1, None).bmm(value).transpose(0, 1).reshape([length, -1])
}

/// Queries, keys and values, each `[heads, tokens, head width]`.
fn split_heads(qkv: &Tensor, heads: i64) -> Vec<Tensor> {
    qkv.view([qkv.size()[0], 3, heads, -1]).permute([1, 2, 0, 3]).unbind(0)
}
