//! Keeps a session saved without ever writing over somebody else's work.

use std::{
    fs::{self, File, Metadata},
    io::Read,
    os::unix::fs::{MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::Session;
use crate::files::{decoded, has_extension, is_same_file, unpacked, unpacked_name, write_privately};

const MAX_BYTES: u64 = 512 << 20;

/// Where a session is saved.
pub struct Store {
    /// Takes the sessions that have no file of their own.
    folder: PathBuf,
    /// The file, as it was when we last read or wrote it.
    saved_to: Option<(PathBuf, Stamp)>,
}

type Stamp = (u64, u64, i64, i64);

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, saved_to: None }
    }

    pub fn open(path: &Path, folder: PathBuf) -> Result<(Session, Self)> {
        let open = || -> Result<_> {
            let (file, mut text) = (File::open(path)?, String::new());
            let before = file.metadata()?;
            ensure!(before.len() <= MAX_BYTES, "it is larger than the limit of 512 MiB");
            decoded(unpacked(path, file)).take(MAX_BYTES).read_to_string(&mut text)?;
            let (session, is_session) = Session::parse(&text)?;
            let is_ours = is_session && before.is_file() && unpacked_name(path) == path;
            Ok((session, path.canonicalize().ok().filter(|_| is_ours).map(|path| (path, stamp(&before)))))
        };
        let (session, saved_to) = open().with_context(|| format!("cannot open {}", path.display()))?;
        Ok((session, Self { folder, saved_to }))
    }

    /// The session that saved itself last.
    pub fn latest(folder: &Path) -> Option<PathBuf> {
        let files = fs::read_dir(folder).ok()?.flatten().filter(|file| has_extension(&file.path(), "json"));
        files
            .filter_map(|file| {
                Some((file.metadata().ok().filter(|metadata| metadata.len() > 0)?.modified().ok()?, file.path()))
            })
            .max()
            .map(|(_, path)| path)
    }

    pub fn path(&self) -> Option<&Path> {
        self.saved_to.as_ref().map(|(path, _)| path.as_path())
    }

    /// The file is one of those that saved themselves.
    pub fn is_automatic(&self) -> bool {
        self.path().and_then(Path::parent).is_some_and(|parent| is_same_file(parent, &self.folder))
    }

    /// If the file cannot take it, it goes to a new one in the folder, and the result says why.
    pub fn save(&mut self, session: &Session) -> Result<Option<String>> {
        let json = session.to_json()?;
        let fault = match self.saved_to.take() {
            None => None,
            Some((path, known)) => match replace(&path, known, &json) {
                Ok(stamp) => {
                    self.saved_to = Some((path, stamp));
                    return Ok(None);
                }
                Err(fault) => {
                    self.saved_to = Some((path, known));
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
        self.saved_to = Some((path.canonicalize()?, written));
        Ok(())
    }
}

fn replace(path: &Path, known: Stamp, json: &str) -> Result<Stamp> {
    let old = File::options().append(true).open(path).with_context(|| format!("cannot write {}", path.display()))?;
    old.lock()?;
    ensure!(stamp(&fs::metadata(path)?) == known, "another program has changed {}", path.display());
    Ok(stamp(&write_privately(path, json.as_bytes())?))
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
