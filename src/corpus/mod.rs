//! Pages: importing them, keeping them in a tantivy index, and finding them by title or by BM25.

mod fever;
mod import;
mod index;
mod library;
mod terms;
mod titles;

pub use import::Progress;
pub use index::{Corpus, Hit};
pub use library::{BUILT_IN, Library, Summary};
pub use terms::{Term, base_title, coverage, matches, terms};
pub use titles::Mention;
