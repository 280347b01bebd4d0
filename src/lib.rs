//! A debugger for fact verification. `docs/architecture.md` follows one claim through these modules.
#![cfg_attr(feature = "torch", doc = concat!("```\n", include_str!("../examples/trace.rs"), "```"))]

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
pub mod steps;
pub mod trace;
#[cfg(feature = "torch")]
pub mod train;
pub mod tui;
