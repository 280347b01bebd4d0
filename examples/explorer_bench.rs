//! Times the explorer through a pseudo-terminal, from the keys going in to the whole frame coming out.
//!
//!     cargo run --release --example explorer_bench -- target/release/hopscope fever dev.jsonl

#[path = "../tests/explorer/pty.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod pty;

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use hopscope::{analysis::dataset::read_labelled, home::Home};
use pty::Pty;

const SIZE: (u16, u16) = (200, 60);
const STARTS: usize = 10;
const IDLE: Duration = Duration::from_secs(3);
/// A brisk typist, whose every key starts a check that the next one cancels.
const BETWEEN_LETTERS: Duration = Duration::from_millis(120);
/// A key that is held down.
const BETWEEN_VIEWS: Duration = Duration::from_millis(30);
/// Each view's key, and words that only it shows.
const VIEWS: [(&str, &str); 6] = [
    ("2", "The ranker scores"),
    ("3", "cut into triples"),
    ("4", "Attention chose"),
    ("5", "Soft logic:"),
    ("6", "The verdict weighs"),
    ("1", "Pages come from"),
];

#[derive(Parser)]
struct Arguments {
    /// The hopscope binary
    binary: PathBuf,
    corpus: String,
    /// FEVER's claim lines, about that corpus
    claims: PathBuf,
    /// How many of the first claims to use
    #[arg(long, default_value_t = 20)]
    count: usize,
}

#[derive(Default)]
struct Times {
    views: Vec<Duration>,
    words: Vec<Duration>,
    edits: Vec<Duration>,
    edits_while_busy: Vec<Duration>,
}

fn main() -> Result<()> {
    let Arguments { binary, corpus, claims, count } = Arguments::parse();
    let binary = binary.canonicalize().context("no such binary")?;
    let claims = split_claims(&claims, count)?;
    // The user's corpora, but not their config or history.
    let folder = tempfile::tempdir()?;
    let home = Home(folder.path().to_owned());
    symlink(std::path::absolute(Home::find()?.corpora())?, home.corpora())?;
    let start = || {
        let mut pty = Pty::spawn(&binary, &["--corpus", &corpus], &home.0, SIZE);
        pty.wait_for("Type a claim");
        pty
    };

    let starts = (0..STARTS).map(|_| timed(start).0).collect();
    let (mut pty, mut times) = (start(), Times::default());
    pty.send("Paris is a city.\r");
    pty.wait_for_verdict("Paris is a city.");
    for (index, (stem, word)) in claims.iter().enumerate() {
        let other_word = &claims[(index + 1) % claims.len()].1;
        times.views.extend(browse_while_checking(&mut pty, &format!("{stem} {word}")));
        times.words.push(retype(&mut pty, stem, word, other_word));
        edit(&mut pty, &mut times);
    }

    let (bytes, ticks) = idle(&mut pty)?;
    let crowded = browse_a_crowded_graph(&mut pty);

    println!("| milliseconds | samples | median | mean | 99th percentile |\n|---|---|---|---|---|");
    report("first screen, with the models loading", starts);
    report("key to new view, with the worker busy", times.views);
    report("the same, in a graph of 200 triples", crowded);
    report("last key of a changed word to fresh verdicts", times.words);
    report("pin, cut or pool size to new verdict", times.edits);
    report("a pin that interrupts the \"if removed\" reruns", times.edits_while_busy);
    println!("\nIdle for {IDLE:?}: {bytes} bytes drawn, {ticks} clock ticks of CPU.");
    Ok(())
}

/// Each claim less its last word, and that word. Only short ASCII claims are used, which the screen shows as typed.
fn split_claims(file: &Path, count: usize) -> Result<Vec<(String, String)>> {
    let claims = read_labelled(file)?.into_iter().map(|(claim, _)| claim.query.claim);
    let split = |claim: String| {
        let (stem, word) = claim.trim_end_matches(['.', ' ']).rsplit_once(' ')?;
        (claim.is_ascii() && claim.len() < 150).then(|| (stem.to_owned(), word.to_owned()))
    };
    let mut claims: Vec<_> = claims.filter_map(split).collect();
    claims.dedup_by(|a, b| a.1 == b.1);
    claims.truncate(count);
    ensure!(claims.len() >= 2, "the benchmark needs two claims at least");
    Ok(claims)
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

/// Goes round the views for as long as a new claim is being checked.
fn browse_while_checking(pty: &mut Pty, claim: &str) -> Vec<Duration> {
    press(pty, "X1", |pty| pty.wait_for_verdict("Pages come from"));
    press(pty, &format!("i\x1b[200~ {claim}\x1b[201~\x01{}\r", "\x04".repeat(pty.claim().len() + 1)), |pty| {
        pty.wait_until("the new claim", |pty| pty.claim() == claim && pty.text().contains("space next"));
    });
    let mut times = Vec::new();
    for (key, words) in VIEWS.iter().cycle() {
        pty.catch_up(BETWEEN_VIEWS);
        if pty.verdict().is_some() {
            break;
        }
        times.push(press(pty, key, |pty| pty.wait_for(words)));
    }
    times
}

/// Pastes twenty sentences that each list many things, and goes round the views while their reruns keep the worker busy.
fn browse_a_crowded_graph(pty: &mut Pty) -> Vec<Duration> {
    let cities = "Paris, Rome, Oslo, Lima, Cairo, Delhi, Tokyo, Quito, Accra, Sofia, Bern and Riga";
    let sentences: String = (1901..=1920).map(|year| format!("The Team of {year} visited {cities}. ")).collect();
    pty.send(&format!("3\x1b[200~{sentences}\x1b[201~"));
    pty.wait_for_verdict("200 triples");
    let step = |(key, words): &(&str, &str)| {
        pty.catch_up(BETWEEN_VIEWS);
        press(pty, key, |pty| pty.wait_for(words))
    };
    VIEWS.iter().cycle().skip(2).take(20 * VIEWS.len()).map(step).collect()
}

/// Types a new last word with no Enter, so that the pause before a check is counted.
fn retype(pty: &mut Pty, stem: &str, old: &str, new: &str) -> Duration {
    pty.send(&format!("5i\x05{}", "\x7f".repeat(old.len())));
    let (start, last) = new.split_at(new.len() - 1);
    for letter in start.chars() {
        pty.send(&letter.to_string());
        pty.catch_up(BETWEEN_LETTERS);
    }
    let claim = format!("{stem} {new}");
    let time = press(pty, last, |pty| pty.wait_until(&claim, |pty| pty.claim() == claim && pty.verdict().is_some()));
    pty.send("\r");
    time
}

/// Edits in the Hops view, first while its reruns keep the encoder busy and then once they are done.
fn edit(pty: &mut Pty, times: &mut Times) {
    press(pty, "4", |pty| pty.wait_for("Attention chose"));
    pty.catch_up(BETWEEN_LETTERS);
    let is_rerunning = |pty: &Pty| pty.text().contains("  …");
    let was_busy = is_rerunning(pty);
    let time = press(pty, "p", |pty| pty.wait_for_verdict("✎ pin"));
    if was_busy { &mut times.edits_while_busy } else { &mut times.edits }.push(time);
    for (typed, key, shown) in [("", "p", "✎ without pin"), ("s\x156 3", "\r", "✎ pool"), ("", "c", "✎ cut")] {
        pty.catch_up(BETWEEN_LETTERS);
        pty.wait_until("the reruns", |pty| !is_rerunning(pty));
        // A node that is no chain has no edge to cut.
        if key != "c" || pty.text().contains("c cut") {
            pty.send(typed);
            pty.catch_up(BETWEEN_VIEWS);
            times.edits.push(press(pty, key, |pty| pty.wait_for_verdict(shown)));
        }
    }
}

/// What is drawn and computed while nothing happens. It reads the CPU time from Linux's /proc.
fn idle(pty: &mut Pty) -> Result<(usize, u64)> {
    let stat = format!("/proc/{}/stat", pty.child.process_id().context("the explorer has exited")?);
    let ticks = || -> Result<u64> {
        let stat = fs::read_to_string(&stat)?;
        let after_name = stat.rsplit(')').next().unwrap_or_default();
        after_name.split_whitespace().skip(11).take(2).map(|ticks| Ok(ticks.parse::<u64>()?)).sum()
    };
    while pty.output.recv_timeout(IDLE).is_ok() {}
    let before = ticks()?;
    sleep(IDLE);
    Ok((pty.output.try_iter().map(|chunk| chunk.len()).sum(), ticks()? - before))
}

fn report(what: &str, times: Vec<Duration>) {
    let mut times: Vec<_> = times.iter().map(|time| time.as_secs_f64() * 1e3).collect();
    times.sort_by(f64::total_cmp);
    let percentile = |p: usize| times.get((times.len() * p).div_ceil(100).wrapping_sub(1)).unwrap_or(&f64::NAN);
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    println!("| {what} | {} | {:.1} | {mean:.1} | {:.1} |", times.len(), percentile(50), percentile(99));
}
