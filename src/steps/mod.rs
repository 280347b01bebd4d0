//! A trace as people walk through it, for the explorer and the exports alike: its steps, their order and their worth.

mod consequences;
mod moments;
mod outline;
mod worth;

pub use consequences::consequences;
pub use moments::*;
pub use outline::*;
pub use worth::distinct;
