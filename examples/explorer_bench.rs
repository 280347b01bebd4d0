//! Times the explorer through a pseudo-terminal, from the keys going in to the whole frame coming out.
//!
//!     cargo run --release --example explorer_bench -- target/release/hopscope built-in

#[path = "../tests/explorer/pty.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod pty;

use std::{
    fs,
    os::unix::fs::symlink,
    path::PathBuf,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use clap::Parser;
use hopscope::home::Home;
use pty::Pty;

const SIZE: (u16, u16) = (120, 40);
const STARTS: usize = 5;
const EDITS: usize = 20;
const IDLE: Duration = Duration::from_secs(3);
const BETWEEN_KEYS: Duration = Duration::from_millis(30);
const CLAIM: &str = "The Rodney King riots took place in the most populous county in";
/// Each is used once, so that nothing about the whole claim is remembered.
const LAST_WORDS: [&str; 16] = [
    "America", "Canada", "Texas", "Europe", "Mexico", "Nevada", "France", "Oregon", "Brazil", "Ohio", "Japan", "Utah",
    "Spain", "Idaho", "India", "Maine",
];

#[derive(Parser)]
struct Arguments {
    /// The hopscope binary
    binary: PathBuf,
    /// A corpus that covers the Rodney King riots
    corpus: String,
}

fn main() -> Result<()> {
    let Arguments { binary, corpus } = Arguments::parse();
    let binary = binary.canonicalize().context("no such binary")?;
    // The user's corpora, but not their config or history.
    let home = Home(tempfile::tempdir()?.keep());
    symlink(std::path::absolute(Home::find()?.corpora())?, home.corpora())?;
    let start = || {
        let mut pty = Pty::spawn(&binary, &["--corpus", &corpus], &home.0, SIZE);
        pty.wait_for("Type a claim");
        pty
    };

    println!("| milliseconds | samples | median | 99th percentile |\n|---|---|---|---|");
    report("first screen, with the models loading", (0..STARTS).map(|_| timed(start).0).collect());
    let mut pty = start();
    pty.send(&format!("{CLAIM} California\r"));
    pty.wait_for_verdict("California");
    let (while_browsing, while_waiting) = LAST_WORDS.split_at(LAST_WORDS.len() / 2);
    report(
        "key to new view, with the worker busy",
        while_browsing.iter().flat_map(|word| browse(&mut pty, word)).collect(),
    );
    report(
        "last key of a new word to fresh verdicts",
        while_waiting.iter().map(|word| retype(&mut pty, word)).collect(),
    );
    report("pin or unpin a node", pin_and_unpin(&mut pty));
    let (bytes, ticks) = idle(&mut pty)?;
    println!("\nIdle for {IDLE:?}: {bytes} bytes drawn, {ticks} clock ticks of CPU.");
    Ok(fs::remove_dir_all(&home.0)?)
}

fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed(), result)
}

fn press(pty: &mut Pty, keys: &str, wait: impl FnOnce(&mut Pty)) -> Duration {
    let work = || {
        pty.send(keys);
        wait(pty);
    };
    timed(work).0
}

/// Switches between two views for as long as a new claim is being checked.
fn browse(pty: &mut Pty, word: &str) -> Vec<Duration> {
    press(pty, &format!("1i\x17{word}\r"), |pty| pty.wait_for(&format!("county in {word}")));
    let mut times = Vec::new();
    while pty.verdict().is_none() {
        for (key, caption) in [("4", "Fission:"), ("3", "cut into triples")] {
            sleep(BETWEEN_KEYS);
            times.push(press(pty, key, |pty| pty.wait_for(caption)));
        }
    }
    times
}

/// Types a new last word, with no Enter, so that the pause before a check is counted.
fn retype(pty: &mut Pty, word: &str) -> Duration {
    let (start, last) = word.split_at(word.len() - 1);
    pty.send("5i\x17");
    for letter in start.chars() {
        pty.send(&letter.to_string());
        sleep(BETWEEN_KEYS);
    }
    let time = press(pty, last, |pty| pty.wait_for_verdict(&format!("county in {word}")));
    pty.send("\r");
    time
}

fn pin_and_unpin(pty: &mut Pty) -> Vec<Duration> {
    press(pty, "3", |pty| pty.wait_for("cut into triples"));
    let changes = ["✎ pin", "✎ undid pin"].into_iter().cycle().take(EDITS);
    changes.map(|change| press(pty, "p", |pty| pty.wait_for_verdict(change))).collect()
}

/// What is drawn and computed while nothing happens. It reads the CPU time from Linux's /proc.
fn idle(pty: &mut Pty) -> Result<(usize, u64)> {
    let stat = format!("/proc/{}/stat", pty.child.process_id().context("the explorer has exited")?);
    let ticks = || -> Result<u64> {
        let stat = fs::read_to_string(&stat)?;
        stat.rsplit(')')
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .skip(11)
            .take(2)
            .map(|ticks| Ok(ticks.parse::<u64>()?))
            .sum()
    };
    while pty.output.recv_timeout(Duration::from_secs(1)).is_ok() {}
    let before = ticks()?;
    sleep(IDLE);
    Ok((pty.output.try_iter().map(|chunk| chunk.len()).sum(), ticks()? - before))
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let percentile = |p: usize| times[(times.len() * p).div_ceil(100) - 1].as_secs_f64() * 1e3;
    println!("| {what} | {} | {:.1} | {:.1} |", times.len(), percentile(50), percentile(99));
}
