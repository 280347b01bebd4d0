//! Reads a session, and keeps one saved without ever writing over somebody else's work.

use std::{
    fs::{self, File, Metadata},
    io::Read,
    os::unix::fs::{MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Deserializer;

use super::{MAX_RECORDS, Record, Session};
use crate::{
    files::{decoded, unpacked, write_with_mode},
    trace::Trace,
};

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 512 << 20;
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
    fn parse(text: &str) -> Result<(Self, bool)> {
        const FOREIGN: &str = "it is neither a hopscope session nor a trace from `check --json` or `run --traces`";
        let explain = |error: serde_json::Error| match error.is_eof() {
            true => anyhow!("it was cut short: {error}"),
            false => anyhow!("it is damaged: {error}"),
        };
        ensure!(text.trim_start().starts_with('{'), FOREIGN);
        let opening: Opening = Deserializer::from_str(text).into_iter().next().context(FOREIGN)?.map_err(explain)?;
        let session = match opening.hopscope_session {
            Some(..=FORMAT) => serde_json::from_str(text).map_err(explain)?,
            Some(format) => bail!("it has format {format}, and this hopscope reads up to {FORMAT}: upgrade it"),
            None => {
                let lines = Deserializer::from_str(text).into_iter::<Prediction>().take(MAX_RECORDS + 1);
                let lines = lines.collect::<Result<Vec<_>, _>>().map_err(explain)?;
                ensure!(
                    lines.len() <= MAX_RECORDS,
                    "it has over {MAX_RECORDS} lines: `hopscope analyze` opens a whole run"
                );
                let records: Vec<_> = lines.into_iter().filter_map(|line| line.trace).map(Record::new).collect();
                ensure!(!records.is_empty(), FOREIGN);
                Self { records, ..Self::default() }
            }
        };
        for (record, number) in session.records.iter().zip(1..) {
            record.trace.check_soundness().with_context(|| format!("trace {number}"))?;
        }
        let is_whole =
            |own: &super::Paragraph| !own.sentences.is_empty() && [0, own.sentences.len()].contains(&own.claims.len());
        ensure!(session.paragraphs.iter().all(is_whole), "it is damaged: a paragraph does not fit its claims");
        Ok((session, opening.hopscope_session.is_some()))
    }
}

/// Where a session is saved.
pub struct Store {
    /// Takes the sessions that have no file of their own.
    folder: PathBuf,
    /// The file, as it was when we last read or wrote it.
    own: Option<(PathBuf, Stamp)>,
}

type Stamp = (u64, u64, i64, i64);

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, own: None }
    }

    pub fn open(path: &Path, folder: PathBuf) -> Result<(Session, Self)> {
        let open = || -> Result<_> {
            let (file, mut text) = (File::open(path)?, String::new());
            let before = file.metadata()?;
            ensure!(before.len() <= MAX_BYTES, "it is larger than the limit of 512 MiB");
            decoded(unpacked(path, file)).take(MAX_BYTES).read_to_string(&mut text)?;
            let (session, is_session) = Session::parse(&text)?;
            let is_ours = is_session && before.is_file() && crate::files::unpacked_name(path) == path;
            Ok((session, path.canonicalize().ok().filter(|_| is_ours).map(|path| (path, stamp(&before)))))
        };
        let (session, own) = open().with_context(|| format!("cannot open {}", path.display()))?;
        Ok((session, Self { folder, own }))
    }

    /// The session that saved itself last.
    pub fn latest(folder: &Path) -> Option<PathBuf> {
        let files = fs::read_dir(folder)
            .ok()?
            .flatten()
            .filter(|file| file.path().extension().is_some_and(|own| own == "json"));
        files
            .filter_map(|file| Some((file.metadata().ok().filter(|own| own.len() > 0)?.modified().ok()?, file.path())))
            .max()
            .map(|(_, path)| path)
    }

    pub fn path(&self) -> Option<&Path> {
        self.own.as_ref().map(|(path, _)| path.as_path())
    }

    /// The file is one of those that saved themselves.
    pub fn is_automatic(&self) -> bool {
        self.path().and_then(Path::parent).is_some_and(|parent| crate::files::is_same_file(parent, &self.folder))
    }

    /// If the file cannot take it, it goes to a new one in the folder, and the result says why.
    pub fn save(&mut self, session: &Session) -> Result<Option<String>> {
        let json = session.to_json()?;
        let fault = match self.own.take() {
            None => None,
            Some((path, known)) => match replace(&path, known, &json) {
                Ok(stamp) => {
                    self.own = Some((path, stamp));
                    return Ok(None);
                }
                Err(fault) => {
                    self.own = Some((path, known));
                    Some(format!("{fault:#}"))
                }
            },
        };
        fs::create_dir_all(&self.folder).with_context(|| format!("cannot create {}", self.folder.display()))?;
        let today = time::OffsetDateTime::now_utc().date();
        let free = (1..).map(|number| self.folder.join(format!("{today}-{number}.json"))).find(|path| !path.exists());
        self.create(&free.unwrap_or_default(), &json, 0o600)?;
        Ok(fault)
    }

    /// Saves to a new file from now on.
    pub fn save_as(&mut self, session: &Session, path: &Path) -> Result<()> {
        self.create(path, &session.to_json()?, 0o666)
    }

    fn create(&mut self, path: &Path, json: &str, mode: u32) -> Result<()> {
        let claimed = File::options().write(true).create_new(true).mode(mode).open(path);
        let claimed = claimed.with_context(|| format!("cannot create {}", path.display()))?.metadata()?;
        let written = replace(path, stamp(&claimed), json).inspect_err(|_| drop(fs::remove_file(path)))?;
        self.own = Some((path.canonicalize()?, written));
        Ok(())
    }
}

fn replace(path: &Path, known: Stamp, json: &str) -> Result<Stamp> {
    let old = File::options().append(true).open(path).with_context(|| format!("cannot write {}", path.display()))?;
    old.lock()?;
    let now = fs::metadata(path)?;
    ensure!(stamp(&now) == known, "another program has changed {}", path.display());
    Ok(stamp(&write_with_mode(path, json.as_bytes(), now.mode() & 0o777)?))
}

fn stamp(file: &Metadata) -> Stamp {
    (file.ino(), file.len(), file.mtime(), file.mtime_nsec())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_programs_on_one_file_neither_loses_its_work() {
        let folder = tempfile::tempdir().unwrap();
        let (path, home) = (folder.path().join("talk.json"), folder.path().join("sessions"));
        let titled = |title: &str| Session { title: title.to_owned(), ..Session::tour().unwrap() };
        Store::new(home.clone()).save_as(&titled("old"), &path).unwrap();
        let [mut first, mut second] = [(); 2].map(|()| Store::open(&path, home.clone()).unwrap().1);

        assert_eq!(first.save(&titled("first")).unwrap(), None);
        assert!(second.save(&titled("second")).unwrap().unwrap().contains("another program"));
        assert_eq!(second.save(&titled("second, later")).unwrap(), None);
        assert!(second.save_as(&titled("third"), &path).is_err());

        assert_eq!(Session::read(&path).unwrap(), titled("first"));
        let saved = Store::latest(&home).unwrap();
        assert_eq!(Session::read(&saved).unwrap(), titled("second, later"));
        assert_eq!(fs::metadata(saved).unwrap().mode() & 0o077, 0);
    }
}
