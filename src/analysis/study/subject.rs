//! Which claims a study is of. A gold file is known by what it holds, so two that share a name share no study, and one
//! that is moved, converted or corrected keeps its own.

use std::{
    collections::{BTreeSet, HashSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Study;
use crate::{
    analysis::{journal, mark::Mark, run::Run},
    files::{file_name, hashed_name},
};

const FILE: &str = "gold.json";
const SKETCH_CLAIMS: usize = 100;

/// Lies in each study that hopscope's home holds.
#[derive(Serialize, Deserialize)]
pub struct Subject {
    /// The least of the claims' marks, which are a random sample of them.
    sketch: BTreeSet<Mark>,
    /// The runs that the study had work on before it had this record. They may be of another file with the name.
    older_runs: BTreeSet<String>,
}

impl Subject {
    /// The two share most of their claims, or most of the smaller one's, as far as the sketch can tell.
    fn is_of(&self, marks: &HashSet<Mark>) -> bool {
        let shared = self.sketch.iter().filter(|mark| marks.contains(mark)).count();
        let limit = self.sketch.last().filter(|_| self.sketch.len() == SKETCH_CLAIMS).unwrap_or(&Mark::MAX);
        let comparable = marks.iter().filter(|mark| *mark <= limit).count();
        2 * shared > self.sketch.len().min(comparable)
    }

    fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE);
        path.exists().then(|| journal::read_json(&path)).transpose()
    }
}

impl Study {
    /// Opens the study of the run's gold file among those in `studies`.
    pub fn open_among(run: Run, studies: &Path, tagger: &str) -> Result<Self> {
        let name = run.gold.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
        let marks: HashSet<_> = run.marks.iter().copied().collect();
        // Once a folder was named after the gold file alone.
        let (older, prefix) = (studies.join(&name), format!("{name}-"));
        let record = Subject::read(&older)?;
        let mut study = Self::open(run, older, tagger)?;
        study.records_subject = true;
        let has_this_run = match &record {
            Some(subject) => subject.older_runs.contains(&study.run.id) || subject.is_of(&marks),
            None => study.runs().contains(&study.run.id),
        };
        if has_this_run {
            // Reading needs no record, so a home that takes none will do.
            study.record_subject().ok();
            return Ok(study);
        }
        let folders = fs::read_dir(studies).into_iter().flatten().flatten().map(|entry| entry.path());
        let folders: BTreeSet<PathBuf> = folders.filter(|folder| file_name(folder).starts_with(&prefix)).collect();
        for folder in folders {
            if Subject::read(&folder)?.is_some_and(|subject| subject.is_of(&marks)) {
                return study.moved_to(folder);
            }
        }
        if record.is_none() && study.folder.exists() && study.has_these_ids {
            study.is_presumed = true;
            return Ok(study);
        }
        let hash = hashed_name(&format!("{:?}", sketch(&study.run)));
        study.moved_to(studies.join(format!("{prefix}{hash:.8}")))
    }

    fn moved_to(self, folder: PathBuf) -> Result<Self> {
        Ok(Self { records_subject: true, ..Self::open(self.run, folder, &self.tagger)? })
    }

    /// Unless the folder is the user's choice, or has its record.
    pub(super) fn record_subject(&self) -> Result<()> {
        let path = self.within(FILE)?;
        if !self.records_subject || path.exists() {
            return Ok(());
        }
        let older_runs = self.runs().into_iter().filter(|run| *run != self.run.id).collect();
        journal::write_json(&path, &Subject { sketch: sketch(&self.run), older_runs })
    }

    /// Those that have tags, samples or blame here.
    fn runs(&self) -> BTreeSet<String> {
        let blamed = self.files("blame", Some("jsonl")).into_iter().map(|path| super::stem(&path));
        let sampled = self.samples.values().map(|sample| sample.run.clone());
        self.tagged_runs.iter().cloned().chain(sampled).chain(blamed).collect()
    }
}

fn sketch(run: &Run) -> BTreeSet<Mark> {
    let mut marks = run.marks.clone();
    marks.sort_unstable();
    marks.into_iter().take(SKETCH_CLAIMS).collect()
}
