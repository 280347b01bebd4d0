//! A debugger for fact verification. `docs/architecture.md` follows one claim through these modules.

pub mod trace;
pub mod tui;
