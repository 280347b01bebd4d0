//! A session as JSON, and the traces that can stand in for one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Deserializer;

use super::{MAX_RECORDS, Record, Session, Store};
use crate::trace::{Trace, refuse_newer};

const FORMAT: u32 = 2;
const TOUR: &str = include_str!("../../sessions/tour.json");

/// A saved exploration.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Session")]
pub struct SessionFile<'a> {
    /// The format's version.
    hopscope_session: u32,
    #[serde(flatten)]
    session: &'a Session,
}

/// Read before the rest, whose shape a newer format may have changed.
#[derive(Deserialize)]
struct Opening {
    hopscope_session: Option<u32>,
}

#[derive(Deserialize)]
struct Prediction {
    trace: Option<Trace>,
}

impl Session {
    pub fn tour() -> Result<Self> {
        Ok(Self::parse(TOUR)?.0)
    }

    /// A session, or the traces from `check --json` or `run --traces`.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Store::open(path, PathBuf::new())?.0)
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string(&SessionFile { hopscope_session: FORMAT, session: self })? + "\n")
    }

    /// Also says whether the text was a session, and not prediction lines.
    pub(super) fn parse(text: &str) -> Result<(Self, bool)> {
        const FOREIGN: &str = "it is neither a hopscope session nor a trace from `check --json` or `run --traces`";
        let explain = |error: serde_json::Error| match error.is_eof() {
            true => anyhow!("it was cut short: {error}"),
            false => anyhow!("it is damaged: {error}"),
        };
        ensure!(text.trim_start().starts_with('{'), FOREIGN);
        let opening: Opening = Deserializer::from_str(text).into_iter().next().context(FOREIGN)?.map_err(explain)?;
        let session = match opening.hopscope_session {
            Some(format) => {
                refuse_newer("it", format, FORMAT)?;
                serde_json::from_str(text).map_err(explain)?
            }
            None => {
                let lines = Deserializer::from_str(text).into_iter::<Prediction>().take(MAX_RECORDS + 1);
                let lines = lines.collect::<Result<Vec<_>, _>>().map_err(explain)?;
                ensure!(
                    lines.len() <= MAX_RECORDS,
                    "it has over {MAX_RECORDS} lines: `hopscope analyze` opens a whole run"
                );
                let record = |mut trace: Trace| {
                    trace.fill_missing_stages();
                    Record::new(trace)
                };
                let records: Vec<_> = lines.into_iter().filter_map(|line| line.trace).map(record).collect();
                ensure!(!records.is_empty(), FOREIGN);
                Self { records, ..Self::default() }
            }
        };
        for (record, number) in session.records.iter().zip(1..) {
            record.trace.check_soundness().with_context(|| format!("trace {number}"))?;
        }
        let is_whole = |paragraph: &super::Paragraph| {
            !paragraph.sentences.is_empty() && [0, paragraph.sentences.len()].contains(&paragraph.claims.len())
        };
        ensure!(session.paragraphs.iter().all(is_whole), "it is damaged: a paragraph does not fit its claims");
        Ok((session, opening.hopscope_session.is_some()))
    }
}
