//! What the real worker answered on the built-in corpus. With `HOPSCOPE_RECORD=1`, it is asked for whatever is missing.

use std::{
    fs::File,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::{Deserialize, Serialize};

use crate::trace::{
    Page, Query, Trace, Verdict,
    messages::{Event, Job},
};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/tui/tests/tape.json.gz");

#[derive(Default, Serialize, Deserialize)]
struct Tape {
    checks: Vec<(Query, Result<Trace, String>)>,
    what_ifs: Vec<(Query, Verdict)>,
    pages: Vec<(String, Option<Page>)>,
    titles: Vec<(String, (Vec<String>, usize))>,
}

pub fn check(query: &Query) -> Result<Trace, String> {
    let read = |event| match event {
        Event::Trace(trace) => Some(Ok(*trace)),
        Event::Failed(why) => Some(Err(why)),
        _ => None,
    };
    replay(|tape| &mut tape.checks, query, Job::Check(query.clone()), read)
}

pub fn what_if(query: &Query) -> Verdict {
    let read = |event| if let Event::WhatIf { verdict, .. } = event { Some(verdict) } else { None };
    replay(|tape| &mut tape.what_ifs, query, Job::WhatIf(vec![query.clone()]), read)
}

pub fn page(id: &str) -> Option<Page> {
    let read = |event| if let Event::Pages(mut pages) = event { Some(pages.pop()) } else { None };
    replay(|tape| &mut tape.pages, &id.to_owned(), Job::Pages(vec![id.to_owned()]), read)
}

pub fn titles(typed: &str) -> (Vec<String>, usize) {
    let read = |event| if let Event::Titles { titles, replaces } = event { Some((titles, replaces)) } else { None };
    replay(|tape| &mut tape.titles, &typed.to_owned(), Job::Suggest(typed.to_owned()), read)
}

/// What a track of the tape holds for `key`. To record it, `read` picks it out of the last of `job`'s replies.
fn replay<K: Clone + PartialEq, V: Clone>(
    track: fn(&mut Tape) -> &mut Vec<(K, V)>,
    key: &K,
    job: Job,
    read: fn(Event) -> Option<V>,
) -> V {
    let mut tape = tape();
    if let Some((_, value)) = track(&mut tape).iter().find(|(other, _)| other == key) {
        return value.clone();
    }
    let may_record = cfg!(feature = "torch") && std::env::var_os("HOPSCOPE_RECORD").is_some();
    assert!(may_record, "{job:?} is not on the tape: run the tests once with HOPSCOPE_RECORD=1");
    let value = ask_the_real_worker(job).into_iter().rev().find_map(read).unwrap();
    track(&mut tape).push((key.clone(), value.clone()));
    serde_json::to_writer(GzEncoder::new(File::create(PATH).unwrap(), Compression::best()), &*tape).unwrap();
    value
}

fn tape() -> MutexGuard<'static, Tape> {
    static TAPE: LazyLock<Mutex<Tape>> = LazyLock::new(|| {
        let text = File::open(PATH).and_then(|file| std::io::read_to_string(GzDecoder::new(file)));
        Mutex::new(text.map(|text| serde_json::from_str(&text).unwrap()).unwrap_or_default())
    });
    TAPE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(feature = "torch")]
#[test]
fn the_tape_is_as_new_as_the_weights() {
    use crate::pipeline::{Checkpoint, Trained};
    let built_in = Checkpoint::open(None).unwrap();
    let setup = check(&Query::new(super::RODNEY_KING)).unwrap().setup;
    let wanted = (built_in.hash(&Trained::ALL), Some(built_in.calibration));
    assert_eq!((setup.weights, setup.calibration), wanted, "delete the tape, and record it again");
}

#[cfg(not(feature = "torch"))]
fn ask_the_real_worker(_: Job) -> Vec<Event> {
    Vec::new()
}

#[cfg(feature = "torch")]
fn ask_the_real_worker(job: Job) -> Vec<Event> {
    use crate::{
        corpus::Library,
        home::Home,
        neural::{Backend, Device},
        pipeline::{
            open_calibration,
            worker::{self, Channels},
        },
        trace::{BUILT_IN, PLAIN, messages::Request},
    };

    fn ask((requests, replies): &mut Channels, job: Job) -> Vec<Event> {
        requests.send(Request { revision: 0, cancel: Default::default(), job }).unwrap();
        let mut events = Vec::new();
        while !matches!(events.last(), Some(Event::Done | Event::Failed(_))) {
            events.push(replies.blocking_recv().unwrap().event);
        }
        events
    }
    static WORKER: LazyLock<Mutex<Channels>> = LazyLock::new(|| {
        let library = Library::new(&Home::find().unwrap());
        let mut worker = worker::spawn(
            library,
            None,
            || Backend::choose(Device::Cpu, None),
            open_calibration(PLAIN).unwrap(),
            None,
            1,
        )
        .unwrap();
        let opened = ask(&mut worker, Job::Open { corpus: BUILT_IN.to_owned(), checkpoint: None });
        assert_eq!(opened.last(), Some(&Event::Done));
        Mutex::new(worker)
    });
    ask(&mut WORKER.lock().unwrap(), job)
}
