//! Pages: importing them, keeping them in a tantivy index or fetching them from a wiki, and finding them by title or by BM25.

mod background;
mod change;
mod fever;
mod import;
mod index;
mod library;
mod pages;
mod pieces;
mod records;
mod roots;
mod sources;
mod terms;
mod titles;
mod wiki;

pub use background::Background;
pub use fever::FEVER_DUMP;
pub use import::{Progress, Summary};
pub use index::{Corpus, Hit};
pub use library::Library;
pub use pages::paginate;
pub use terms::{Term, coverage, fold, matches, share_among, terms};
pub use titles::Mention;
pub use wiki::Contact;
