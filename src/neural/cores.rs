//! How a batch is shared among the CPU's cores.
//!
//! libtorch's own threads spin at a barrier after every operation, so one busy core can make a claim take thirty
//! times as long. Outside training, each core encodes whole sequences instead.

use std::cell::Cell;

use rayon::prelude::*;

thread_local! {
    /// `None` until this thread has been set up.
    static CORES: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Sets how many cores the calling thread's batches may use.
pub fn use_threads(count: usize) {
    if CORES.replace(Some(count)).is_none() {
        tch::set_num_threads(1);
    }
}

/// A backward pass cannot be split by sequence, so training a large model shares each operation among the cores.
pub fn train_with_threads(count: usize) {
    CORES.set(Some(1));
    tch::set_num_threads(count as i32);
}

pub(super) fn count() -> usize {
    CORES.get().unwrap_or(1)
}

/// The parts' results, in order.
pub(super) fn map<T: Send, R: Send>(parts: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    if count().min(parts.len()) <= 1 {
        return parts.into_iter().map(work).collect();
    }
    let share = parts.len() / count();
    let on_one_core = |part| {
        use_threads(1);
        work(part)
    };
    parts.into_par_iter().with_min_len(share).map(on_one_core).collect()
}
