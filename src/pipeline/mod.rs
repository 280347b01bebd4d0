mod checkpoint;
pub mod parse;
pub mod search;
pub use checkpoint::*;
