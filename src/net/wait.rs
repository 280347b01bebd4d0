//! Waiting as a busy server asks, with a countdown.

use std::{
    cell::RefCell,
    fmt,
    io::{Write, stderr},
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use ureq::{Body, http::Response};

const TICK: Duration = Duration::from_millis(200);
/// Where the server names no time, the first wait is this, and each is twice the last.
const FIRST_WAIT: Duration = Duration::from_secs(2);
const MAX_DOUBLINGS: u32 = 5;
/// A server that keeps asking for no wait at all is believed this often.
const PROMPT_RETRIES: u32 = 3;
/// The longest wait and the most retries of one request: for a person at the screen, and in a long run.
const PATIENCE: [(Duration, u32); 2] = [(Duration::from_secs(120), 5), (Duration::from_secs(3_600), 20)];

static IS_PATIENT: AtomicBool = AtomicBool::new(false);

type Watcher = Box<dyn Fn(&str) -> ControlFlow<()>>;

thread_local! {
    static WATCHER: RefCell<Option<Watcher>> = const { RefCell::new(None) };
}

/// For a long run, which nobody watches.
pub fn be_patient() {
    IS_PATIENT.store(true, Ordering::Relaxed);
}

/// From now on this thread's countdowns go to `show`, which may end the wait, and not to stderr.
pub fn show_waits(show: impl Fn(&str) -> ControlFlow<()> + 'static) {
    WATCHER.set(Some(Box::new(show)));
}

pub fn is_busy(response: &Response<Body>) -> bool {
    [429, 503].contains(&response.status().as_u16())
}

/// The server wants more patience than we have. Nothing is wrong with what was asked.
#[derive(Debug)]
pub struct Busy(Duration);

/// When a server may be asked again.
#[derive(Default)]
pub struct Retries {
    count: u32,
    not_before: Option<Instant>,
}

impl Retries {
    pub fn put_off(&mut self, response: &Response<Body>) {
        let asked =
            response.headers().get("Retry-After").and_then(|seconds| seconds.to_str().ok()?.trim().parse().ok());
        let asked = asked.filter(|seconds| *seconds > 0 || self.count < PROMPT_RETRIES);
        let usual = FIRST_WAIT * 2u32.pow(self.count.min(MAX_DOUBLINGS));
        self.not_before =
            Some(Instant::now() + asked.map_or(usual, |seconds: u32| Duration::from_secs(seconds.into())));
        self.count += 1;
    }

    /// The next request starts with all its retries, but not sooner.
    pub fn renew(&mut self) {
        self.count = 0;
    }

    /// Returns once `server` may be asked.
    pub fn wait(&self, server: &str) -> Result<()> {
        let left = || self.not_before.map_or(Duration::ZERO, |time| time.saturating_duration_since(Instant::now()));
        let (longest, most_retries) = PATIENCE[usize::from(IS_PATIENT.load(Ordering::Relaxed))];
        ensure!(left() <= longest && self.count <= most_retries, Busy(left()));
        let countdown = || format!("Waiting {} s, as {server} asks.", seconds(left()));
        WATCHER.with_borrow(|watcher| {
            let line = (watcher.is_none() && !left().is_zero()).then(ProgressBar::new_spinner);
            if line.as_ref().is_some_and(ProgressBar::is_hidden) {
                writeln!(stderr(), "{}", countdown()).ok();
            }
            while !left().is_zero() {
                line.iter().for_each(|line| line.set_message(countdown()));
                ensure!(watcher.as_ref().is_none_or(|show| show(&countdown()).is_continue()), "cancelled");
                thread::sleep(left().min(TICK));
            }
            Ok(())
        })
    }
}

fn seconds(time: Duration) -> u64 {
    time.as_secs_f64().ceil() as u64
}

impl fmt::Display for Busy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "it is busy, and asks us to wait {} s", seconds(self.0))
    }
}

impl std::error::Error for Busy {}
