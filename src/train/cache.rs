//! Examples are encoded once and kept, so that another run needs only what it adds.

use std::fs;

use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};

use super::{Job, Progress};
use crate::{files::write_atomically, pipeline::in_order};

/// A killed run loses at most this many examples' work.
const CHUNK: usize = 100;

impl Job<'_> {
    /// What `encode` makes of each example, which is `None` for one that does not count. `name` says what that is,
    /// and `settings` what it depends on besides the workshop's inputs.
    pub(super) fn encode_once<S: Clone + Send, E: Serialize + Sync, F: Serialize + DeserializeOwned + Send>(
        &self,
        name: &str,
        stages: &S,
        settings: &str,
        examples: &[E],
        encode: impl Fn(&mut S, &E) -> Result<Option<F>> + Sync,
    ) -> Result<Vec<Option<F>>> {
        let complete = |stages: &mut S, example: &E, _| encode(stages, example).map(Some);
        Ok(self
            .encode(name, stages, settings, examples, Option::is_some, complete)?
            .into_iter()
            .map(Option::flatten)
            .collect())
    }

    /// `complete` adds what is missing to what is known of an example, which at first is the default.
    pub(super) fn encode<S: Clone + Send, E: Serialize + Sync, F: Default + Serialize + DeserializeOwned + Send>(
        &self,
        name: &str,
        stages: &S,
        settings: &str,
        examples: &[E],
        is_complete: impl Fn(&F) -> bool,
        complete: impl Fn(&mut S, &E, F) -> Result<F> + Sync,
    ) -> Result<Vec<F>> {
        let (source, mut all) = (format!("{} {settings}", self.shop.inputs()?), Vec::new());
        for chunk in examples.chunks(CHUNK) {
            let cache = self.scratch(name, &format!("{source} {}", serde_json::to_string(chunk)?));
            // What cannot be read is encoded again.
            let known = fs::read(&cache).ok().and_then(|bytes| postcard::from_bytes::<Vec<F>>(&bytes).ok());
            let known = known.filter(|known| known.len() == chunk.len());
            let known = known.unwrap_or_else(|| chunk.iter().map(|_| F::default()).collect());
            if known.iter().all(&is_complete) {
                all.extend(known);
                continue;
            }
            let start = all.len();
            let work = |stages: &mut S, (example, known)| complete(stages, example, known);
            in_order(stages, self.shop.threads, chunk.iter().zip(known), work, |features| {
                features.map(|features| all.push(features))
            })?;
            write_atomically(&cache, &postcard::to_stdvec(&all[start..])?)?;
            (self.shop.watch)(Progress::Prepared { done: all.len(), total: examples.len() });
        }
        Ok(all)
    }
}
