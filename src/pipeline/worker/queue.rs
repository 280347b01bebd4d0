//! Which request runs next, and how each one ends.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use anyhow::{Result, anyhow};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::trace::messages::{Event, Job, Reply, Request};

pub type Channels = (Sender<Request>, UnboundedReceiver<Reply>);

/// A whole job, or the what-if at `index`.
#[derive(Clone)]
pub struct Task {
    pub request: Request,
    pub index: usize,
    replies: UnboundedSender<Reply>,
}

impl Task {
    pub fn say(&self, event: Event) {
        // The explorer has quit if nobody listens.
        self.replies.send(Reply { revision: self.request.revision, event }).ok();
    }

    fn is_last(&self) -> bool {
        !matches!(&self.request.job, Job::WhatIf(queries) if self.index + 1 < queries.len())
    }
}

/// Starts a thread that gives `take` one step at a time. It ends when the sender is dropped.
pub fn serve(take: impl FnMut(Task) -> Result<()> + Send + 'static) -> Result<Channels> {
    let ((sender, requests), (replies, receiver)) = (mpsc::channel(), unbounded_channel());
    thread::Builder::new().name("worker".to_owned()).spawn(move || run(&requests, &replies, take))?;
    Ok((sender, receiver))
}

fn run(requests: &Receiver<Request>, replies: &UnboundedSender<Reply>, mut take: impl FnMut(Task) -> Result<()>) {
    // A slot for each kind of job, most urgent first.
    let mut waiting: [Option<Task>; 7] = Default::default();
    loop {
        let is_idle = waiting.iter().all(Option::is_none);
        let awaited = if is_idle { requests.recv().ok() } else { None };
        for request in awaited.into_iter().chain(requests.try_iter()) {
            let slot = &mut waiting[urgency(&request.job)];
            if let Some(replaced) = slot.replace(Task { request, index: 0, replies: replies.clone() }) {
                replaced.say(Event::Cancelled);
            }
        }
        let Some(step) = waiting.iter_mut().find_map(Option::take) else { return };
        let is_cancelled = || step.request.cancel.is_cancelled();
        let result = catch_unwind(AssertUnwindSafe(|| if is_cancelled() { Ok(()) } else { take(step.clone()) }));
        match result.unwrap_or_else(|_| Err(anyhow!("a model failed, which is a bug: explorer.log has the details"))) {
            _ if is_cancelled() => step.say(Event::Cancelled),
            Err(error) => step.say(Event::Failed(format!("{error:#}"))),
            Ok(()) if step.is_last() => step.say(Event::Done),
            Ok(()) => {
                let slot = urgency(&step.request.job);
                waiting[slot] = Some(Task { index: step.index + 1, ..step });
            }
        }
    }
}

fn urgency(job: &Job) -> usize {
    match job {
        Job::Open { .. } => 0,
        Job::Suggest(_) => 1,
        Job::Pages(_) => 2,
        Job::Check(_) => 3,
        Job::Resolve(_) => 4,
        Job::CheckAside(_) => 5,
        Job::WhatIf(_) => 6,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::{Query, messages::Cancel};

    fn request(revision: u64, job: Job) -> Request {
        Request { revision, cancel: Cancel::default(), job }
    }

    fn check(revision: u64) -> Request {
        request(revision, Job::Check(Query::default()))
    }

    /// Sends `first`, and `meanwhile` during the first step. Returns the steps taken and how each request ended.
    fn history(first: Vec<Request>, mut meanwhile: Vec<Request>) -> Vec<String> {
        let ((sender, requests), (replies, mut receiver)) = (mpsc::channel(), unbounded_channel());
        first.into_iter().for_each(|request| sender.send(request).unwrap());
        let mut sender = Some(sender);
        run(&requests, &replies, |step| {
            if let Some(sender) = sender.take() {
                meanwhile.drain(..).for_each(|request| sender.send(request).unwrap());
            }
            assert_ne!(step.request.revision, 13, "the test's panic");
            step.say(Event::Titles { titles: Vec::new(), replaces: step.index });
            Ok(())
        });
        let describe = |Reply { revision, event }| match event {
            Event::Titles { replaces, .. } => format!("{revision} step {replaces}"),
            Event::Failed(_) => format!("{revision} Failed"),
            end => format!("{revision} {end:?}"),
        };
        std::iter::from_fn(|| receiver.try_recv().ok()).map(describe).collect()
    }

    #[test]
    fn a_newer_request_replaces_a_waiting_one_and_a_cancelled_one_never_runs() {
        let outdated = request(3, Job::Pages(Vec::new()));
        outdated.cancel.cancel();
        assert_eq!(
            history(vec![check(1), check(2), outdated], vec![]),
            ["1 Cancelled", "3 Cancelled", "2 step 0", "2 Done"]
        );
    }

    #[test]
    fn a_check_runs_between_two_what_ifs() {
        let what_ifs = request(1, Job::WhatIf(vec![Query::default(); 2]));
        assert_eq!(history(vec![what_ifs], vec![check(2)]), ["1 step 0", "2 step 0", "2 Done", "1 step 1", "1 Done"]);
    }

    #[test]
    fn a_panic_fails_only_its_own_request() {
        assert_eq!(history(vec![check(13)], vec![check(14)]), ["13 Failed", "14 step 0", "14 Done"]);
    }
}
