//! A running program and its three pipes, none of which can block us or grow without bound.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Read, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process_group};

pub const MAX_LINE_BYTES: usize = 16 << 20;
const STDERR_BYTES_KEPT: usize = 1_000;
/// How long a program may take to end by itself.
const GRACE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(2);
/// Ends its process group once its stdin closes, which happens however we end.
const KEEPER: &str = "read line; sleep 1; kill -s KILL 0";

pub struct Process {
    child: Child,
    /// Leads the group, which holds all that the command starts.
    keeper: Child,
    input: Option<Sender<Vec<u8>>>,
    /// Those that are not blank. One that is too long comes cut, a byte past the limit.
    pub lines: Receiver<Vec<u8>>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: JoinHandle<()>,
}

impl Process {
    pub fn start(command: &str) -> Result<Self> {
        let shell = |script: &str, group: u32, output: fn() -> Stdio| {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", script]).process_group(group.cast_signed());
            shell.stdin(Stdio::piped()).stdout(output()).stderr(output()).spawn().context("cannot start /bin/sh")
        };
        let keeper = shell(KEEPER, 0, Stdio::null)?;
        let mut child = shell(command, keeper.id(), Stdio::piped)?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), errors) = pipes.context("the program has no pipes")?;

        let (input, questions) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || questions.into_iter().try_for_each(|line| stdin.write_all(&line)));
        let (answers, lines) = mpsc::sync_channel(1);
        thread::spawn(move || lines_of(stdout).try_for_each(|line| answers.send(line)));
        let stderr = Arc::default();
        let kept = Arc::clone(&stderr);
        let stderr_reader = thread::spawn(move || keep_end(errors, &kept));
        Ok(Self { child, keeper, input: Some(input), lines, stderr, stderr_reader })
    }

    /// If the program has gone, `lines` tells.
    pub fn send(&self, line: Vec<u8>) {
        self.input.as_ref().and_then(|input| input.send(line).ok());
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// How a program that has closed its stdout ends.
    pub fn ending(&mut self) -> String {
        within_grace(|| self.has_ended());
        self.child
            .try_wait()
            .ok()
            .flatten()
            .map_or("closed its stdout".to_owned(), |status| format!("ended ({status})"))
    }

    /// Kills it, and gives the end of its stderr on one line.
    pub fn last_words(self) -> String {
        self.kill();
        within_grace(|| self.stderr_reader.is_finished());
        let mut kept = self.stderr.lock().unwrap_or_else(PoisonError::into_inner);
        let text = String::from_utf8_lossy(kept.make_contiguous());
        text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" | ")
    }

    fn kill(&self) {
        kill_process_group(Pid::from_child(&self.keeper), Signal::KILL).ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.input = None;
        within_grace(|| self.has_ended());
        self.kill();
        // It may have left the group.
        self.child.kill().ok();
        self.child.wait().ok();
        self.keeper.wait().ok();
    }
}

fn lines_of(stdout: impl Read) -> impl Iterator<Item = Vec<u8>> {
    let mut reader = BufReader::new(stdout);
    let next = move || {
        let mut line = Vec::new();
        let length = reader.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line).ok()?;
        (length > 0).then_some(line)
    };
    std::iter::from_fn(next).filter(|line| !line.trim_ascii().is_empty())
}

fn keep_end(mut stderr: impl Read, kept: &Mutex<VecDeque<u8>>) {
    let mut chunk = [0; 8_192];
    while let Ok(length @ 1..) = stderr.read(&mut chunk) {
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(&chunk[..length]);
        let excess = kept.len().saturating_sub(STDERR_BYTES_KEPT);
        kept.drain(..excess);
    }
}

fn within_grace(mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + GRACE;
    while !is_done() && Instant::now() < deadline {
        thread::sleep(POLL);
    }
}
