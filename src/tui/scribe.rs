//! The thread that saves sessions and writes exports, so that no key waits for the disk.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Sender},
    thread::{self, JoinHandle},
};

use anyhow::{Result, anyhow, ensure};
use tokio::sync::mpsc::UnboundedSender;

use super::{ThemeName, camera, message::Message};
use crate::{
    export::Format,
    files::write_atomically,
    session::{Session, Store},
};

pub enum Errand {
    Save(Session),
    /// Only the position has changed, which is not worth a write to a file that somebody gave us.
    SavePosition(Session),
    SaveAs(Session, PathBuf),
    Export(Session, PathBuf, ThemeName),
}

pub struct Scribe {
    errands: Sender<Errand>,
    thread: JoinHandle<Result<Option<PathBuf>>>,
}

struct Desk {
    store: Store,
    /// A session without a file gets one unasked.
    saves_unasked: bool,
    /// The file that this run has written.
    written: Option<PathBuf>,
    /// Why the last save failed.
    fault: Option<anyhow::Error>,
}

impl Scribe {
    pub fn start(store: Store, saves_unasked: bool, messages: UnboundedSender<Message>) -> Self {
        let (errands, waiting) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut desk = Desk { store, saves_unasked, written: None, fault: None };
            while let Ok(first) = waiting.recv() {
                let mut errands = [first].into_iter().chain(waiting.try_iter()).peekable();
                while let Some(errand) = errands.next() {
                    if !matches!((&errand, errands.peek()), (Errand::Save(_), Some(Errand::Save(_)))) {
                        let told = desk
                            .run(errand)
                            .unwrap_or_else(|fault| Some(Message::Warning(format!("NOT saved: {fault:#}"))));
                        told.map(|message| messages.send(message));
                    }
                }
            }
            desk.fault.map_or(Ok(desk.written), |fault| Err(fault.context("the session was not saved")))
        });
        Self { errands, thread }
    }

    pub fn send(&self, errand: Errand) {
        // If the thread has died, `finish` says so.
        self.errands.send(errand).ok();
    }

    /// Waits for all errands, and returns the session's file if it was written.
    pub fn finish(self) -> Result<Option<PathBuf>> {
        drop(self.errands);
        self.thread.join().map_err(|_| anyhow!("saving the session failed, which is a bug"))?
    }
}

impl Desk {
    fn run(&mut self, errand: Errand) -> Result<Option<Message>> {
        match errand {
            Errand::Save(_) if !self.saves_unasked && self.store.path().is_none() => Ok(None),
            Errand::SavePosition(_) if !self.store.is_automatic() && self.written.is_none() => Ok(None),
            Errand::Save(session) | Errand::SavePosition(session) => {
                let moved = self.store.save(&session).inspect_err(|fault| self.fault = Some(anyhow!("{fault:#}")))?;
                let path = self.note_written();
                Ok(moved.map(|why| Message::Warning(format!("The session now saves to {path}, since {why}."))))
            }
            Errand::SaveAs(session, path) => {
                self.store.save_as(&session, &path)?;
                Ok(Some(Message::Note(format!("The session now saves to {}.", self.note_written()))))
            }
            Errand::Export(session, path, theme) => {
                ensure!(!path.exists(), "{} is there already", path.display());
                let bytes = camera::export(&session, Format::of_file(&path)?, theme, camera::USUAL_SIZE)?;
                write_atomically(&path, &bytes)?;
                Ok(Some(Message::Note(format!("Wrote {}.", path.display()))))
            }
        }
    }

    fn note_written(&mut self) -> String {
        (self.written, self.fault) = (self.store.path().map(Path::to_owned), None);
        self.written.clone().unwrap_or_default().display().to_string()
    }
}
