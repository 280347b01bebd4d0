//! A debugger for fact verification. `docs/architecture.md` follows one claim through these modules.

pub mod analysis;
pub mod cli;
#[cfg(feature = "torch")]
pub mod corpus;
pub mod experiment;
pub mod files;
pub mod home;
pub mod language;
#[cfg(feature = "torch")]
pub mod neural;
#[cfg(feature = "torch")]
pub mod pipeline;
pub mod trace;
#[cfg(feature = "torch")]
pub mod train;
pub mod tui;
