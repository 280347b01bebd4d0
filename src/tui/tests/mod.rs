//! Keys go to the real `update`, a scripted worker answers with recorded traces, and the tests read the screen.

mod answer;
mod edits;
mod finish;
mod hostile;
mod key_docs;
mod live;
mod replay;
mod screens;
mod session;
mod tape;

const RODNEY_KING: &str = "The Rodney King riots took place in the most populous county in the USA.";
const SAUSAGE_PARTY: &str = "Sausage Party was released in May of 2016.";
const MICROSOFT: &str = "Microsoft was founded by Bill Gates and promoted by Tim Cook.";

/// `HOPSCOPE_FUZZ=N` tries N times as much random input.
pub fn fuzz_times() -> u64 {
    std::env::var("HOPSCOPE_FUZZ").map_or(1, |times| times.parse().unwrap())
}
