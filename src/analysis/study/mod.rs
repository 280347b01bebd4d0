//! A study: a run, and the folder that holds people's work on it. The files are the truth, and are read after each change.

mod codebook;
mod document;
mod draw;
mod funnel;
mod saved_slices;
mod subject;
mod tags;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Result, ensure};
pub use codebook::{Codebook, Revision, Tag, is_key};
use document::Document;
use saved_slices::Slices;
use tags::Event;
pub use tags::{Change, Judgement, Pointer};

use super::{blame::Finding, journal, run::Run, sample::Sample};
use crate::files::{has_extension, write_atomically};

/// Lets git join two copies of a journal by keeping the lines of both.
const GIT_ATTRIBUTES: &str = "*.jsonl merge=union\n";

/// Claims are known by their index in `run.rows`.
pub struct Study {
    pub run: Run,
    pub folder: PathBuf,
    /// Whose file the changes go to.
    pub tagger: String,
    pub codebook: Codebook,
    /// Filters by name.
    pub slices: BTreeMap<String, String>,
    pub samples: BTreeMap<String, Sample>,
    /// Each tagger's judgements of this run.
    pub taggers: BTreeMap<String, BTreeMap<usize, Judgement>>,
    /// The tags that anybody gave the same claims in other runs.
    pub earlier: BTreeMap<usize, BTreeSet<String>>,
    pub findings: BTreeMap<usize, Finding>,
    /// Whether each label was right in an older run, where that run has the claim.
    pub right_before: Option<Vec<Option<bool>>>,
    /// Lines of the journals that could not be read.
    pub skipped: Vec<String>,
    /// The folder is from before studies recorded their claims, and nothing but its name and ids say that it is of these.
    pub is_presumed: bool,
    /// The folder was found by its claims, so it must record them.
    records_subject: bool,
    tagged_runs: BTreeSet<String>,
    /// Most of the ids in its tags and samples are this run's.
    has_these_ids: bool,
    /// The time of the last change that was read, which a new one must follow even if the clock is behind.
    latest: i64,
    stamps: Option<Vec<(PathBuf, u64, SystemTime)>>,
}

impl Study {
    /// The folder need not exist, and is made at the first change.
    pub fn open(run: Run, folder: PathBuf, tagger: &str) -> Result<Self> {
        let tagger = tagger.to_lowercase();
        check_name("tagger", &tagger)?;
        let mut study = Self {
            run,
            folder,
            tagger,
            codebook: Codebook::default(),
            slices: BTreeMap::new(),
            samples: BTreeMap::new(),
            taggers: BTreeMap::new(),
            earlier: BTreeMap::new(),
            findings: BTreeMap::new(),
            right_before: None,
            skipped: Vec::new(),
            is_presumed: false,
            records_subject: false,
            tagged_runs: BTreeSet::new(),
            has_these_ids: true,
            latest: 0,
            stamps: None,
        };
        study.refresh()?;
        Ok(study)
    }

    /// Reads the folder again if any program has changed it, and says whether one had.
    pub fn refresh(&mut self) -> Result<bool> {
        let files = ["", "tags", "samples", "blame"].into_iter().flat_map(|folder| self.files(folder, None));
        let stamp =
            |path: PathBuf| fs::metadata(&path).ok().and_then(|file| Some((path, file.len(), file.modified().ok()?)));
        let stamps = Some(files.filter_map(stamp).collect());
        if stamps == self.stamps {
            return Ok(false);
        }
        self.read()?;
        self.stamps = stamps;
        Ok(true)
    }

    fn read(&mut self) -> Result<()> {
        let (mut codebook, mut skipped) = (Codebook::load(&self.folder)?, Vec::new());
        let mut known_ids = Vec::new();
        let mut judgements = BTreeMap::<(String, String, usize), Judgement>::new();
        for path in self.files("tags", Some("jsonl")) {
            let mut events: Vec<Event> = journal::read(&path, &mut skipped)?;
            events.sort_by_key(|event| event.at);
            for event in events {
                self.latest = self.latest.max(event.at);
                self.tagged_runs.insert(event.run.clone());
                let row = self.run.index_of(&event.claim);
                known_ids.push(row.is_some());
                let Some(row) = row else { continue };
                judgements.entry((stem(&path), event.run.clone(), row)).or_default().apply(event, &codebook);
            }
        }
        let samples = self.files("samples", Some("json")).into_iter();
        let samples: BTreeMap<_, Sample> =
            samples.map(|path| Ok((stem(&path), journal::read_json(&path)?))).collect::<Result<_>>()?;
        known_ids.extend(samples.values().flat_map(Sample::claims).map(|key| self.run.index_of(key).is_some()));
        self.has_these_ids = 2 * known_ids.iter().filter(|is_known| **is_known).count() >= known_ids.len();
        let blame = self.folder.join(self.findings_file());
        let findings: Vec<Finding> = if blame.exists() { journal::read(&blame, &mut skipped)? } else { Vec::new() };
        self.slices = Slices::load(&self.folder)?.filters;

        (self.taggers, self.earlier) = Default::default();
        for ((tagger, run, row), judgement) in judgements {
            if run == self.run.id {
                self.taggers.entry(tagger).or_default().insert(row, judgement);
            } else if !judgement.tags.is_empty() {
                self.earlier.entry(row).or_default().extend(judgement.tags.into_keys());
            }
        }
        self.findings =
            findings.into_iter().filter_map(|finding| Some((self.run.index_of(&finding.claim)?, finding))).collect();
        self.latest = codebook.tags.iter().map(|tag| tag.revised).fold(self.latest, i64::max);
        if !self.run.is_ours {
            let judgements = || self.taggers.values().flat_map(BTreeMap::values);
            let is_given = |name: &String| {
                judgements().any(|judgement| judgement.tags.contains_key(name))
                    || self.earlier.values().any(|tags| tags.contains(name))
            };
            codebook.tags.retain(|tag| !tag.is_our_stage() || is_given(&tag.name));
        }
        (self.codebook, self.samples, self.skipped) = (codebook, samples, skipped);
        Ok(())
    }

    pub fn compare_with(&mut self, older: &Run) {
        let before = |key| older.index_of(key).map(|row| older.rows[row].grade.right);
        self.right_before = Some(self.run.rows.iter().map(|row| before(&row.key)).collect());
    }

    pub fn mine(&self) -> impl Iterator<Item = (usize, &Judgement)> {
        self.taggers.get(&self.tagger).into_iter().flatten().map(|(row, judgement)| (*row, judgement))
    }

    pub fn my_judgement(&self, row: usize) -> Option<&Judgement> {
        self.taggers.get(&self.tagger)?.get(&row)
    }

    /// One of its tags has changed its meaning since it was made.
    pub fn is_outdated(&self, judgement: &Judgement) -> bool {
        judgement.tags.keys().filter_map(|name| self.codebook.get(name)).any(|tag| tag.revised > judgement.at)
    }

    /// The codebook's tags, and then any that were given and have since left it.
    pub fn tag_names(&self) -> Vec<String> {
        let given = self.taggers.values().flatten().flat_map(|(_, judgement)| judgement.tags.keys());
        let given = given.chain(self.earlier.values().flatten());
        let strays: BTreeSet<_> = given.filter(|name| self.codebook.get(name).is_none()).collect();
        self.codebook.tags.iter().map(|tag| &tag.name).chain(strays).cloned().collect()
    }

    /// Puts changes to a claim on the disk, and returns the changes that would undo them.
    pub fn record(&mut self, row: usize, changes: Vec<Change>) -> Result<Vec<Change>> {
        self.prepare()?;
        let before = self.my_judgement(row).cloned().unwrap_or_default();
        let undo = changes.iter().map(|change| before.undoing(change)).collect();
        let event =
            |(change, at)| Event { at, run: self.run.id.clone(), claim: self.run.rows[row].key.clone(), change };
        let events: Vec<_> = changes.into_iter().zip(self.now()..).map(event).collect();
        journal::append(&self.within(&format!("tags/{}.jsonl", self.tagger))?, &events)?;
        self.refresh()?;
        Ok(undo)
    }

    pub fn revise(&mut self, revision: Revision) -> Result<()> {
        self.prepare()?;
        Codebook::revise(&self.folder, revision, self.now())?;
        self.read()
    }

    /// With no filter, the slice is deleted.
    pub fn save_slice(&mut self, name: &str, filter: Option<&str>) -> Result<()> {
        self.prepare()?;
        Slices::save(&self.folder, name, filter)?;
        self.read()
    }

    /// A sample is never replaced by another, since tags and reports rest on it.
    pub fn save_sample(&mut self, name: &str, sample: &Sample) -> Result<()> {
        check_name("sample", name)?;
        self.prepare()?;
        let is_free = self.samples.get(name).is_none_or(|known| known == sample);
        ensure!(is_free, "another sample is named {name}: choose a new name");
        journal::write_json(&self.within(&format!("samples/{name}.json"))?, sample)?;
        self.read()
    }

    /// It is among `findings` after the next `refresh`.
    pub fn save_finding(&self, finding: &Finding) -> Result<()> {
        self.record_subject()?;
        journal::append(&self.within(&self.findings_file())?, std::slice::from_ref(finding))
    }

    /// A path to write to. The folder may have come from a stranger, with links that lead out of it.
    pub fn within(&self, name: &str) -> Result<PathBuf> {
        for part in Path::new(name).ancestors().filter(|part| *part != "").map(|part| self.folder.join(part)) {
            ensure!(!part.is_symlink(), "{} is a link, and a study is written only within its folder", part.display());
        }
        Ok(self.folder.join(name))
    }

    fn findings_file(&self) -> String {
        format!("blame/{}.jsonl", self.run.id)
    }

    /// Catches up with other programs, which also refuses a newer format, and gives a new folder its first files.
    fn prepare(&mut self) -> Result<()> {
        self.refresh()?;
        self.record_subject()?;
        if !self.folder.join(Codebook::FILE).exists() {
            Codebook::create(&self.folder, self.run.is_ours)?;
        }
        let attributes = self.folder.join(".gitattributes");
        if attributes.exists() { Ok(()) } else { write_atomically(&attributes, GIT_ATTRIBUTES.as_bytes()) }
    }

    fn now(&self) -> i64 {
        let clock = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_micros() as i64);
        clock.max(self.latest.saturating_add(1))
    }

    fn files(&self, folder: &str, extension: Option<&str>) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.folder.join(folder)).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> =
            paths.filter(|path| extension.is_none_or(|wanted| has_extension(path, wanted))).collect();
        paths.sort();
        paths
    }
}

/// A name must be able to stand in a filter and in a file's name.
fn check_name(kind: &str, name: &str) -> Result<()> {
    let is_plain = |c: char| (c.is_alphanumeric() && !c.is_uppercase()) || matches!(c, '-' | '_' | '.');
    let fits = name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain) && name.len() <= 60;
    ensure!(fits, "{name:?} cannot name a {kind}: use up to 60 lower-case letters, digits and hyphens");
    Ok(())
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}
