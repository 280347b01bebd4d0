//! The thread that runs the models for the explorer. Only plain data leaves it.

use std::{
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use anyhow::{Context, Result, anyhow};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{Checkpoint, Engine};
use crate::{
    corpus::Library,
    neural::{Backend, use_threads},
    trace::{
        Verifiers,
        messages::{Event, Job, Reply, Request},
    },
};

struct Worker {
    library: Library,
    backend: Backend,
    threads: usize,
    replies: UnboundedSender<Reply>,
    /// The engine, and the checkpoint folder that it was loaded from.
    open: Option<(Engine, Option<PathBuf>)>,
}

/// A request, and how many of its what-ifs are done.
type Task = (Request, usize);

/// The worker ends when the sender is dropped.
pub fn spawn(
    library: Library,
    backend: Backend,
    threads: usize,
) -> Result<(Sender<Request>, UnboundedReceiver<Reply>)> {
    let ((sender, requests), (replies, receiver)) = (mpsc::channel(), unbounded_channel());
    let worker = Worker { library, backend, threads, replies, open: None };
    thread::Builder::new().name("worker".to_owned()).spawn(move || worker.serve(&requests))?;
    Ok((sender, receiver))
}

impl Worker {
    fn serve(mut self, requests: &Receiver<Request>) {
        // A slot for each kind of job, most urgent first.
        let mut waiting: [Option<Task>; 5] = Default::default();
        loop {
            let is_idle = waiting.iter().all(Option::is_none);
            let first = if is_idle { requests.recv().ok() } else { None };
            if is_idle && first.is_none() {
                return;
            }
            for request in first.into_iter().chain(requests.try_iter()) {
                if let Some((replaced, _)) = waiting[urgency(&request.job)].replace((request, 0)) {
                    self.reply(&replaced, Event::Cancelled);
                }
            }
            let Some((request, done)) = waiting.iter_mut().find_map(Option::take) else { continue };
            let step = catch_unwind(AssertUnwindSafe(|| self.step(&request, done)));
            match step.unwrap_or_else(|_| Err(anyhow!("a model failed, which is a bug; the log has the details"))) {
                _ if request.cancel.is_cancelled() => self.reply(&request, Event::Cancelled),
                Ok(()) if matches!(&request.job, Job::WhatIf(queries) if done + 1 < queries.len()) => {
                    let slot = urgency(&request.job);
                    waiting[slot] = Some((request, done + 1));
                }
                Ok(()) => self.reply(&request, Event::Done),
                Err(error) => self.reply(&request, Event::Failed(format!("{error:#}"))),
            }
        }
    }

    /// Does a whole job, or one of its what-ifs.
    fn step(&mut self, request: &Request, done: usize) -> Result<()> {
        let replies = self.replies.clone();
        let say = |event| drop(replies.send(Reply { revision: request.revision, event }));
        let go_on = || if request.cancel.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        if go_on().is_break() {
            return Ok(());
        }
        match &request.job {
            Job::Open { corpus, checkpoint } => {
                say(Event::Loading("the models".to_owned()));
                self.open(corpus, checkpoint.as_deref())?;
                say(Event::Ready { setup: self.engine()?.setup().clone(), corpora: self.library.names() });
            }
            Job::Suggest(typed) => {
                let (titles, replaces) = self.engine()?.corpus().suggest(typed)?;
                say(Event::Titles { titles, replaces });
            }
            Job::Pages(ids) => {
                let corpus = self.engine()?.corpus();
                say(Event::Pages(ids.iter().filter_map(|id| corpus.page(id).transpose()).collect::<Result<_>>()?));
            }
            Job::Check(query) => {
                let trace = self.engine()?.check_in_steps(query, |trace| {
                    say(Event::Trace(Box::new(trace.clone())));
                    go_on()
                })?;
                say(Event::Trace(Box::new(trace)));
            }
            Job::WhatIf(queries) => {
                let Some(query) = queries.get(done) else { return Ok(()) };
                let trace = self.engine()?.check_in_steps(query, |_| go_on())?;
                if trace.verdict.is_some() {
                    say(Event::WhatIf { index: done, trace: Box::new(trace) });
                }
            }
        }
        Ok(())
    }

    fn open(&mut self, corpus: &str, folder: Option<&Path>) -> Result<()> {
        let corpus = self.library.open(corpus)?;
        match &mut self.open {
            Some((engine, loaded)) if loaded.as_deref() == folder => engine.use_corpus(corpus),
            open => {
                let engine = Engine::load(&Checkpoint::open(folder)?, self.backend, Verifiers::Both, corpus)?;
                *open = Some((engine, folder.map(Path::to_owned)));
            }
        }
        use_threads(self.threads);
        Ok(())
    }

    fn engine(&mut self) -> Result<&mut Engine> {
        self.open.as_mut().map(|(engine, _)| engine).context("the models are not loaded")
    }

    fn reply(&self, request: &Request, event: Event) {
        // The explorer has quit if nobody listens.
        let _ = self.replies.send(Reply { revision: request.revision, event });
    }
}

fn urgency(job: &Job) -> usize {
    match job {
        Job::Open { .. } => 0,
        Job::Suggest(_) => 1,
        Job::Pages(_) => 2,
        Job::Check(_) => 3,
        Job::WhatIf(_) => 4,
    }
}
