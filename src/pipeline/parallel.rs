//! One claim on each core, which is faster than all cores on each claim.

use std::{
    collections::BTreeMap,
    sync::{Mutex, mpsc},
    thread,
};

use anyhow::Result;

use crate::neural::use_threads;

/// Gives each of `threads` a clone of `state` to `work` with, and hands the results to `take` in the items' order.
pub fn in_order<S: Clone + Send, T, R: Send>(
    state: &S,
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut S, T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let items = Mutex::new(items.enumerate());
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(threads);
        for _ in 0..threads {
            let (mut state, sender, items, work) = (state.clone(), sender.clone(), &items, &work);
            let next = move || items.lock().ok()?.next();
            scope.spawn(move || {
                use_threads(1);
                // Sending fails once `take` has, which ends the thread.
                std::iter::from_fn(next).try_for_each(|(index, item)| sender.send((index, work(&mut state, item))).ok())
            });
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                take(result)?;
                due += 1;
            }
        }
        Ok(())
    })
}
