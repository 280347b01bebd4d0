//! GLAF: rounds of fission, aggregation and pooling over a graph's nodes, and the votes of those that are left.

pub mod attention;
mod head;
mod input;
mod loss;
mod paper;
mod report;
mod rounds;

pub use head::RuleGlaf;
pub use input::*;
pub use loss::Lesson;
pub use paper::{PaperGlaf, PaperGlafInput};
