//! Remembers what the encoders said of their latest inputs, so that an edit or a keystroke reruns only what it changed.

use std::{
    hash::Hash,
    num::NonZero,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;
use lru::LruCache;

/// A clone shares what it remembers.
#[derive(Clone)]
pub struct Memo<K, V>(Arc<Mutex<LruCache<K, V>>>);

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(LruCache::new(NonZero::new(capacity).unwrap_or(NonZero::<usize>::MIN)))))
    }

    /// A value for each key. `compute` gets, in one batch, each key that is not remembered, once.
    pub fn get(&self, keys: &[K], compute: impl FnOnce(&[&K]) -> Result<Vec<V>>) -> Result<Vec<V>> {
        let cache = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known: Vec<_> = keys.iter().map(|key| cache().get(key).cloned()).collect();
        let mut missing = Vec::new();
        let mut slot = |key| {
            missing.iter().position(|other| *other == key).unwrap_or_else(|| {
                missing.push(key);
                missing.len() - 1
            })
        };
        let slots: Vec<_> = keys.iter().zip(known).map(|(key, value)| value.ok_or_else(|| slot(key))).collect();
        let computed = compute(&missing)?;
        for (key, value) in missing.into_iter().zip(&computed) {
            cache().put(key.clone(), value.clone());
        }
        Ok(slots.into_iter().map(|slot| slot.unwrap_or_else(|at| computed[at].clone())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_is_computed_once_even_in_a_batch_larger_than_the_memory() {
        let memo = Memo::new(2);
        let mut asked = Vec::new();
        let mut double = |keys: &[i32]| {
            let compute = |missing: &[&i32]| {
                asked.push(missing.iter().map(|key| **key).collect::<Vec<_>>());
                Ok(missing.iter().map(|key| **key * 2).collect())
            };
            memo.get(keys, compute).unwrap()
        };
        assert_eq!(double(&[1, 2, 1, 3]), [2, 4, 2, 6]);
        assert_eq!(double(&[3, 4, 2]), [6, 8, 4]);
        assert_eq!(asked, [vec![1, 2, 3], vec![4]]);
    }
}
