//! What the explorer and the worker say to each other.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use super::{
    Page, Query, Setup, Trace, Verdict,
    answer::{Claim, Statement},
};

/// Each request ends in exactly one of `Done`, `Failed` and `Cancelled`.
#[derive(Clone, Debug)]
pub struct Request {
    /// Chosen by the sender, and repeated in each reply.
    pub revision: u64,
    pub cancel: Cancel,
    pub job: Job,
}

/// The worker takes waiting jobs in this order of kinds. A request replaces a waiting one of its own kind.
#[derive(Clone, Debug, PartialEq)]
pub enum Job {
    /// Loads the models and a corpus, or switches to others. Replies with `Ready`.
    /// It must come first. If it fails, what was open stays open.
    Open { corpus: String, checkpoint: Option<PathBuf> },
    /// Replies with `Titles` that start with the end of this half-typed claim.
    Suggest(String),
    /// Replies with `Pages`: those of these ids that the corpus has.
    Pages(Vec<String>),
    /// Replies with a `Trace` after each stage, each fuller than the last.
    Check(Query),
    /// Replies with the `Claims` that these statements of one text make.
    Resolve(Vec<Statement>),
    /// Replies with the finished `Trace` alone.
    CheckAside(Query),
    /// Replies with a `WhatIf` for each query in turn. Other jobs run between them.
    WhatIf(Vec<Query>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub revision: u64,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Also before a check, if the corpus has changed on the disk.
    Ready {
        setup: Box<Setup>,
        corpora: Vec<String>,
    },
    /// `replaces` is how many characters at the end of the claim the titles would replace.
    Titles {
        titles: Vec<String>,
        replaces: usize,
    },
    /// A wiki has asked us to wait, and this is the countdown.
    Waiting(String),
    Pages(Vec<Page>),
    Claims(Vec<Claim>),
    Trace(Box<Trace>),
    WhatIf {
        index: usize,
        verdict: Verdict,
    },
    Done,
    Failed(String),
    Cancelled,
}

/// A flag that the sender raises and the worker checks between its steps.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
