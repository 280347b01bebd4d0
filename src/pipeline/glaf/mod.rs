//! The third stage: GLAF reasons over the graph, in whichever form its weights have.

mod attention;
mod input;
mod original;
mod words;

pub use attention::{AttentionGlaf, Choice};
