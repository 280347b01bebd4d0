//! Runs a program in a pseudo-terminal and reads its screen. The latency benchmark uses this too.

use std::{
    io::{Read, Write},
    path::Path,
    sync::mpsc::{Receiver, channel},
    thread,
    time::{Duration, Instant},
};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Only a hung program is silent for this long.
const PATIENCE: Duration = Duration::from_secs(90);
const FRAME_START: &str = "\x1b[?2026h";
const FRAME_END: &str = "\x1b[?2026l";
const COLOUR_QUERY_END: &str = "\x1b[c";
const WHITE_ON_BLACK: &str = "\x1b]10;rgb:ffff/ffff/ffff\x07\x1b]11;rgb:0000/0000/0000\x07\x1b[?62c";

pub struct Pty {
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty + Send>,
    pub output: Receiver<Vec<u8>>,
    pub emulator: vt100::Parser,
    keyboard: Box<dyn Write + Send>,
    mid_frame: bool,
    recent: Vec<u8>,
}

impl Pty {
    pub fn spawn(program: &Path, arguments: &[&str], home: &Path, (cols, rows): (u16, u16)) -> Self {
        let pair = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(arguments);
        command.env("HOPSCOPE_HOME", home);
        command.env("TERM", "xterm-256color");
        command.env_remove("NO_COLOR");
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, keyboard) = (pair.master.try_clone_reader().unwrap(), pair.master.take_writer().unwrap());
        let (sender, output) = channel();
        thread::spawn(move || {
            let mut chunk = [0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut chunk)
                && sender.send(chunk[..length].to_vec()).is_ok()
            {}
        });
        let emulator = vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0);
        Self { child, master: pair.master, output, emulator, keyboard, mid_frame: false, recent: Vec::new() }
    }

    pub fn send(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    pub fn text(&self) -> String {
        self.emulator.screen().contents()
    }

    /// Returns at the first whole frame for which `condition` holds.
    pub fn wait_until(&mut self, what: &str, condition: impl Fn(&Self) -> bool) {
        while self.mid_frame || !condition(self) {
            let chunk = self.output.recv_timeout(PATIENCE);
            let chunk = chunk.unwrap_or_else(|error| panic!("{error}, waiting for {what:?} on:\n{}", self.text()));
            self.show(&chunk);
        }
    }

    /// Lets some time pass, as a user does between two keys, and keeps the screen up to date.
    #[allow(dead_code, reason = "only the benchmark has a clock")]
    pub fn catch_up(&mut self, time: Duration) {
        let end = Instant::now() + time;
        while let Ok(chunk) = self.output.recv_timeout(end.saturating_duration_since(Instant::now())) {
            self.show(&chunk);
        }
        self.wait_until("a whole frame", |_| true);
    }

    fn show(&mut self, chunk: &[u8]) {
        self.emulator.process(chunk);
        // A mark may be split between two chunks.
        self.recent.extend(chunk);
        let recent = String::from_utf8_lossy(&self.recent).into_owned();
        self.recent.drain(..self.recent.len().saturating_sub(FRAME_END.len() - 1));
        let (start, end) = (recent.rfind(FRAME_START), recent.rfind(FRAME_END));
        if start != end {
            self.mid_frame = start > end;
        }
        if String::from_utf8_lossy(chunk).contains(COLOUR_QUERY_END) {
            self.send(WHITE_ON_BLACK);
        }
    }

    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |pty| pty.text().contains(text));
    }

    /// The first line of the claim box.
    pub fn claim(&self) -> String {
        let (screen, (_, width)) = (self.emulator.screen(), self.emulator.screen().size());
        screen.contents_between(2, 2, 2, width.get() - 1).trim_end().to_owned()
    }

    /// The label that follows the word "verdict", which it does only while that holds for the claim in the box.
    pub fn verdict(&self) -> Option<&'static str> {
        let text = self.text();
        let headline = text.split_once("─ verdict ")?.1.trim_start_matches(['✓', '✗', '?', ' ']);
        ["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"].into_iter().find(|label| headline.starts_with(label))
    }

    /// Waits until the screen has both `text` and a verdict.
    pub fn wait_for_verdict(&mut self, text: &str) {
        self.wait_until(text, |pty| pty.text().contains(text) && pty.verdict().is_some());
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.child.kill().ok();
        }
    }
}
