//! Tunes glibc's allocator for the encoders' short-lived tensors. Other systems' allocators are left alone.
#![cfg_attr(target_env = "gnu", expect(unsafe_code))]

use std::sync::atomic::{AtomicUsize, Ordering};

/// About fifty claims.
const BATCHES_PER_TRIM: usize = 400;

#[cfg(target_env = "gnu")]
unsafe extern "C" {
    safe fn mallopt(parameter: i32, value: i32) -> i32;
    safe fn malloc_trim(pad: usize) -> i32;
}

/// glibc hands large blocks back to the kernel as they are freed, and each layer would fault them in anew.
pub fn keep_freed() {
    #[cfg(target_env = "gnu")]
    {
        const M_TRIM_THRESHOLD: i32 = -1;
        const M_MMAP_THRESHOLD: i32 = -3;
        mallopt(M_TRIM_THRESHOLD, 256 << 20);
        mallopt(M_MMAP_THRESHOLD, 32 << 20);
    }
}

/// Small blocks that live long come to lie between the freed ones, so over thousands of claims the holes would add up.
pub fn count_batch() {
    static BATCHES: AtomicUsize = AtomicUsize::new(1);
    if BATCHES.fetch_add(1, Ordering::Relaxed).is_multiple_of(BATCHES_PER_TRIM) {
        #[cfg(target_env = "gnu")]
        malloc_trim(0);
    }
}
