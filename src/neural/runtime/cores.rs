//! How a batch is shared among the CPU's cores.
//!
//! libtorch's own threads spin at a barrier after every operation, so one busy core can make a claim take thirty
//! times as long. Outside training, each core encodes whole sequences instead, and a lone sequence is shared by its
//! tokens and heads, three times in a layer.

use std::{
    cell::{Cell, RefCell},
    num::NonZero,
    rc::Rc,
    thread,
};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use tch::Tensor;

/// With fewer tokens for each core, reading the weights takes all the time.
const LEAST_ROWS: i64 = 8;

thread_local! {
    /// `None` until this thread has been set up.
    static CORES: Cell<Option<usize>> = const { Cell::new(None) };
    /// As many threads as this one may use cores. Kernels spread over whichever pool they are called in.
    static POOL: RefCell<Option<Rc<ThreadPool>>> = const { RefCell::new(None) };
    static IS_IN_POOL: Cell<bool> = const { Cell::new(false) };
}

/// Sets how many cores the calling thread's batches may use.
pub fn use_threads(count: usize) {
    if CORES.replace(Some(count)).is_none() {
        tch::set_num_threads(1);
    }
}

/// All of them, unless the calling thread has been given a number.
pub fn use_all_threads_by_default() {
    if CORES.get().is_none() {
        use_threads(thread::available_parallelism().map_or(1, NonZero::get));
    }
}

/// A backward pass cannot be split by sequence, so training a large model shares each operation among the cores.
pub fn train_with_threads(count: usize) {
    CORES.set(Some(1));
    tch::set_num_threads(count as i32);
}

pub(in crate::neural) fn count() -> usize {
    CORES.get().unwrap_or(1)
}

/// The parts' results, in order.
pub(in crate::neural) fn map<T: Send, R: Send>(parts: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    if count().min(parts.len()) <= 1 {
        return parts.into_iter().map(work).collect();
    }
    let share = parts.len() / count();
    confined(|| parts.into_par_iter().with_min_len(share).map(|part| with_cores(1, || work(part))).collect())
}

/// Runs `work` where even a library's own parallelism gets no more cores than the calling thread may use.
pub(in crate::neural) fn confined<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    if IS_IN_POOL.get() {
        return work();
    }
    let cores = count();
    let pool = POOL.with_borrow_mut(|pool| {
        pool.take_if(|pool| pool.current_num_threads() != cores);
        pool.get_or_insert_with(|| new_pool(cores).into()).clone()
    });
    pool.install(|| with_cores(cores, work))
}

fn new_pool(threads: usize) -> ThreadPool {
    let set_up = |_| {
        IS_IN_POOL.set(true);
        use_threads(1);
    };
    ThreadPoolBuilder::new().num_threads(threads).start_handler(set_up).build().expect("a thread can be started")
}

fn with_cores<R>(cores: usize, work: impl FnOnce() -> R) -> R {
    let before = CORES.replace(Some(cores));
    let result = work();
    CORES.set(before);
    result
}

/// Divides `total` things among the cores in whole `unit`s: where each share starts, and its size.
pub(in crate::neural) fn shares(total: i64, unit: i64) -> impl Iterator<Item = (i64, i64)> {
    let size = (total as usize).div_ceil(count()).next_multiple_of(unit as usize).max(1);
    (0..total).step_by(size).map(move |start| (start, (total - start).min(size as i64)))
}

/// For `work` in which each row of the result needs only that row of each of `inputs`.
pub(in crate::neural) fn by_rows<const N: usize>(
    inputs: [&Tensor; N],
    work: impl Fn([&Tensor; N]) -> Tensor + Sync,
) -> Tensor {
    if count() == 1 || inputs[0].device() != tch::Device::Cpu {
        return work(inputs);
    }
    let parts =
        shares(inputs[0].size()[0], LEAST_ROWS).map(|(start, size)| inputs.map(|input| input.narrow(0, start, size)));
    joined(map(parts.collect(), |part| work(part.each_ref())), 0)
}

pub(in crate::neural) fn joined(mut parts: Vec<Tensor>, dimension: i64) -> Tensor {
    if parts.len() == 1 { parts.remove(0) } else { Tensor::cat(&parts, dimension) }
}
