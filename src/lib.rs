//! A debugger for fact verification. `docs/architecture.md` follows one claim through these modules.
//!
//! ```
//! # #[cfg(feature = "torch")] {
//! use hopscope::{corpus::{BUILT_IN, Library}, home::Home, neural::{Backend, Device}};
//! use hopscope::{pipeline::{Checkpoint, Engine}, trace::{Label, Query, Verifiers}};
//!
//! let corpus = Library::new(&Home::find()?).open(BUILT_IN)?;
//! let backend = Backend::choose(Device::Auto, None)?;
//! let mut engine = Engine::load(&Checkpoint::open(None)?, backend, Verifiers::Both, corpus)?;
//! let trace = engine.check(&Query::new("Microsoft was founded by Steve Jobs."))?;
//! assert_eq!(trace.verdict.map(|verdict| verdict.probs.label()), Some(Label::Refutes));
//! # }
//! # anyhow::Ok(())
//! ```

pub mod analysis;
pub mod cli;
#[cfg(feature = "torch")]
pub mod corpus;
pub mod documents;
pub mod experiment;
pub mod export;
pub mod files;
pub mod home;
pub mod language;
#[cfg(feature = "torch")]
pub mod net;
#[cfg(feature = "torch")]
pub mod neural;
#[cfg(feature = "torch")]
pub mod pipeline;
pub mod session;
pub mod trace;
#[cfg(feature = "torch")]
pub mod train;
pub mod tui;
