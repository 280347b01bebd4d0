//! A session as a running order.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Session, Spot, View};

/// How long autoplay stays at a stop, and how much longer for each word of its note.
const GLANCE: Duration = Duration::from_millis(2_000);
const PER_WORD: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Stop {
    /// An index into `Session::records`.
    pub record: usize,
    pub spot: Spot,
}

impl Session {
    /// Every step of a record. One that follows a change of its claim ends with the comparison.
    pub fn steps(&self, record: usize) -> Vec<Stop> {
        let compared = (!self.before(record).is_empty()).then_some(Spot::of(View::Compare));
        Spot::all(&self.records[record].trace).into_iter().chain(compared).map(|spot| Stop { record, spot }).collect()
    }

    /// A record with notes stops at those. Without any, a new claim is stepped through, and a change shows its verdict.
    pub fn talk(&self) -> Vec<Stop> {
        let stops = |record: usize| {
            let (notes, is_change) = (&self.records[record].notes, !self.before(record).is_empty());
            let is_wanted = move |stop: &Stop| match notes.is_empty() {
                true => !is_change || stop.spot.view == View::Verdict,
                false => notes.contains_key(&stop.spot),
            };
            self.steps(record).into_iter().filter(is_wanted)
        };
        (0..self.records.len()).flat_map(stops).collect()
    }

    pub fn note(&self, stop: Stop) -> Option<&str> {
        Some(self.records.get(stop.record)?.notes.get(&stop.spot)?)
    }

    pub fn time_at(&self, stop: Stop) -> Duration {
        GLANCE + PER_WORD * self.note(stop).map_or(0, |note| note.split_whitespace().count() as u32)
    }
}
