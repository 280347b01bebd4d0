//! The user's own program, asked one JSON line at a time.

use std::{
    sync::{Mutex, PoisonError, mpsc::RecvTimeoutError},
    time::{Duration, Instant},
};

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde::Serialize;

use super::{
    Model, Question,
    answer::{Fields, fields_of, said},
    excerpt,
    process::{MAX_LINE_BYTES, Process},
};
use crate::{neural::watched, trace::Said};

/// How soon a wait notices that it was cancelled.
const TICK: Duration = Duration::from_millis(20);
/// The first answer after a start may take this many times as long, since the program loads its model.
const START_FACTOR: u32 = 2;

pub struct Program {
    command: String,
    timeout: Duration,
    /// `None` from a failure until the next question.
    dialogue: Mutex<Option<Dialogue>>,
}

struct Dialogue {
    process: Process,
    /// The last question's. They count from 1.
    id: u64,
    /// When the last question was asked, until it is answered.
    open_since: Option<Instant>,
}

#[derive(Serialize)]
struct Line<'a> {
    id: u64,
    #[serde(flatten)]
    question: &'a Question,
}

impl Program {
    pub fn start(command: &str, timeout: Duration) -> Result<Self> {
        Ok(Self { command: command.to_owned(), timeout, dialogue: Mutex::new(Some(Dialogue::start(command)?)) })
    }

    /// One that has ended, or that fails on a question which nobody waits for any more, is no fault of the next claim's.
    fn ready(&self, earlier: Option<Dialogue>) -> Result<Dialogue> {
        if let Some(mut dialogue) = earlier {
            let is_sound = dialogue.open_since.is_none() || dialogue.receive(self.timeout).is_ok();
            if is_sound && (dialogue.id == 0 || !dialogue.process.has_ended()) {
                return Ok(dialogue);
            }
        }
        Dialogue::start(&self.command)
    }
}

impl Model for Program {
    fn ask(&self, question: &Question) -> Result<Said> {
        let mut slot = self.dialogue.lock().unwrap_or_else(PoisonError::into_inner);
        let mut dialogue = self.ready(slot.take())?;
        let outcome = match dialogue.exchange(question, self.timeout) {
            Ok(None) => Err(anyhow!("cancelled")),
            Ok(Some(fields)) => match (fields.get("error").map(reported), said(fields, question)) {
                // It knows of this failure, so it can go on.
                (Some(fault), _) => Err(fault),
                (None, Ok(said)) => Ok(said),
                (None, Err(fault)) => return Err(dialogue.give_up(&fault)),
            },
            Err(fault) => return Err(dialogue.give_up(&fault)),
        };
        *slot = Some(dialogue);
        outcome
    }

    fn version(&self) -> Option<String> {
        None
    }
}

fn reported(error: &serde_json::Value) -> Error {
    anyhow!("the program failed: {}", excerpt(&error.as_str().map_or_else(|| error.to_string(), str::to_owned)))
}

impl Dialogue {
    fn start(command: &str) -> Result<Self> {
        Ok(Self { process: Process::start(command)?, id: 0, open_since: None })
    }

    /// `None` if it is cancelled.
    fn exchange(&mut self, question: &Question, timeout: Duration) -> Result<Option<Fields>> {
        if watched().is_cancelled() {
            return Ok(None);
        }
        self.id += 1;
        let mut line = serde_json::to_vec(&Line { id: self.id, question })?;
        line.push(b'\n');
        self.process.send(line);
        self.open_since = Some(Instant::now());
        self.receive(timeout)
    }

    /// `None` if it is cancelled, which leaves the question open.
    fn receive(&mut self, timeout: Duration) -> Result<Option<Fields>> {
        let allowed = if self.id == 1 { START_FACTOR * timeout } else { timeout };
        while !watched().is_cancelled() {
            match self.process.lines.recv_timeout(TICK) {
                Ok(line) => {
                    ensure!(line.len() <= MAX_LINE_BYTES, "wrote a line of more than {} MiB", MAX_LINE_BYTES >> 20);
                    self.open_since = None;
                    return fields_of(&line, self.id).map(Some);
                }
                Err(RecvTimeoutError::Disconnected) => bail!("{} before it answered", self.process.ending()),
                Err(RecvTimeoutError::Timeout) => ensure!(
                    self.open_since.is_some_and(|asked| asked.elapsed() < allowed),
                    "gave no answer in {} s (it must flush each line, and --model-timeout allows longer)",
                    allowed.as_secs()
                ),
            }
        }
        Ok(None)
    }

    fn give_up(self, fault: &Error) -> Error {
        match self.process.last_words() {
            stderr if stderr.is_empty() => anyhow!("the program {fault:#}"),
            stderr => anyhow!("the program {fault:#}. Its stderr ends: {stderr}"),
        }
    }
}
