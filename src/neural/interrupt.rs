//! Lets another thread stop an encoder between two of its layers.

use std::cell::RefCell;

use anyhow::{Result, ensure};

use crate::trace::messages::Cancel;

thread_local! {
    static WATCHED: RefCell<Cancel> = RefCell::default();
}

/// From now on, this thread's encoder passes fail once `cancel` is raised.
pub fn stop_on(cancel: Cancel) {
    WATCHED.set(cancel);
}

pub(super) fn go_on() -> Result<()> {
    ensure!(!WATCHED.with_borrow(Cancel::is_cancelled), "cancelled");
    Ok(())
}
