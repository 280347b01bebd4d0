//! Lets another thread stop an encoder between two of its layers.

use std::cell::RefCell;

use crate::trace::messages::Cancel;

thread_local! {
    static WATCHED: RefCell<Cancel> = RefCell::default();
}

/// From now on, this thread's encoder passes fail once `cancel` is raised.
pub fn stop_on(cancel: Cancel) {
    WATCHED.set(cancel);
}

pub fn watched() -> Cancel {
    WATCHED.with_borrow(Cancel::clone)
}
