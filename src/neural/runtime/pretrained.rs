//! The pretrained models, pinned by revision and hash, in the Hugging Face cache.

use std::{
    borrow::Cow,
    fs,
    io::{Write, stderr},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::hub::{download, endpoint, is_hub_name, latest_revision, repository};
use crate::{
    files::{hashed_name, sha256, write_atomically},
    net::refuse_web_page,
    neural::transformers::encoder::file::{INDEX, WEIGHTS, weight_files},
};

const FILES: [&str; 3] = ["config.json", "tokenizer.json", WEIGHTS];
/// In a model's folder of the cache, it holds the revision that was last fetched.
const LATEST: &str = "refs/main";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pretrained {
    /// On the hub, or a folder's whole path.
    pub name: Cow<'static, str>,
    /// Empty for a folder.
    revision: Cow<'static, str>,
    /// The SHA-256 of each of `FILES`.
    hashes: [Cow<'static, str>; 3],
}

impl Pretrained {
    pub const ALL: [Self; 4] = [Self::RANKER, Self::PARSER, Self::VERIFIER, Self::READER];

    pub const RANKER: Self = Self::pinned(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        [
            "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
            "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
            "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        ],
    );

    pub const PARSER: Self = Self::pinned(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        [
            "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ],
    );

    pub const VERIFIER: Self = Self::pinned(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        [
            "a6c616d6dabeacf90fd0e776c741d3f0f30a05533ccf0bd3b5b62e94cfaa8d57",
            "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
            "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
        ],
    );

    pub const READER: Self = Self::pinned(
        "deepset/tinyroberta-squad2",
        "12b287c9df677e28b07f0a023850dba68c997dbf",
        [
            "7ce4cd7a367750fda5a31ac623632463a07f853fc65b1079c27ff4e8bb52ad67",
            "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd",
            "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
        ],
    );

    const fn pinned(name: &'static str, revision: &'static str, [a, b, c]: [&'static str; 3]) -> Self {
        let hashes = [Cow::Borrowed(a), Cow::Borrowed(b), Cow::Borrowed(c)];
        Self { name: Cow::Borrowed(name), revision: Cow::Borrowed(revision), hashes }
    }

    /// Pins the model in a folder, or the one of that name in the cache, or else the hub's latest, which it fetches.
    pub fn find(name: &str) -> Result<Self> {
        let mut model = Self::named(name)?;
        model.fetch()?;
        if Self::ALL.contains(&model) {
            return Ok(model);
        }
        model.remember_revision()?;
        for (hash, file) in FILES.iter().enumerate() {
            let path = model.snapshot()?.join(file);
            ensure!(path.is_file(), "{name} has no {file}: save the model with `save_pretrained` and a fast tokenizer");
            model.hashes[hash] = sha256(&path)?.into();
        }
        Ok(model)
    }

    /// The folder of a model whose weights may be in shards, and its revision on the hub.
    /// `admit` sees the folder once that has the configuration, before anything large is fetched.
    pub(in crate::neural) fn fetch_as_saved(
        name: &str,
        admit: impl Fn(&Path) -> Result<()>,
    ) -> Result<(PathBuf, Option<String>)> {
        let model = Self::named(name)?;
        let ([config, tokenizer, _], folder) = (FILES, model.snapshot()?);
        model.fetch_file(config)?;
        admit(&folder)?;
        model.fetch_file(tokenizer)?;
        if !folder.join(INDEX).is_file() {
            model.fetch_file(WEIGHTS).or_else(|fault| model.fetch_file(INDEX).map_err(|_| fault))?;
        }
        weight_files(&folder)?.iter().try_for_each(|file| model.fetch_file(file))?;
        model.remember_revision()?;
        Ok((folder, (!model.is_folder()).then(|| model.revision.into_owned())))
    }

    /// With no hashes, unless it is one of ours.
    fn named(name: &str) -> Result<Self> {
        if let Some(known) = Self::ALL.into_iter().find(|known| known.name == name) {
            return Ok(known);
        }
        let mut model = Self { name: name.to_owned().into(), revision: "".into(), hashes: Default::default() };
        if Path::new(name).is_dir() {
            model.name = fs::canonicalize(name)?.display().to_string().into();
            return Ok(model);
        }
        ensure!(
            is_hub_name(name),
            "{name} is neither a folder nor a model's name on the hub, such as google-bert/bert-base-uncased"
        );
        let revision = fs::read_to_string(repository(name)?.join(LATEST)).or_else(|_| latest_revision(name))?;
        model.revision = revision.trim().to_owned().into();
        model.validate()?;
        Ok(model)
    }

    /// So that the next start needs no network.
    fn remember_revision(&self) -> Result<()> {
        if self.is_folder() || Self::ALL.contains(self) {
            return Ok(());
        }
        let latest = repository(&self.name)?.join(LATEST);
        if latest.is_file() { Ok(()) } else { write_atomically(&latest, self.revision.as_bytes()) }
    }

    /// A checkpoint may come from a stranger, and its names become paths in the cache.
    pub(in crate::neural) fn validate(&self) -> Result<()> {
        let is_sound = is_hub_name(&self.name) && self.revision.chars().all(|c| c.is_ascii_hexdigit());
        ensure!(self.is_folder() || is_sound, "{:?} at {:?} is no model of the hub", self.name, self.revision);
        Ok(())
    }

    /// For the explorer's header and for cards, which should show no path.
    pub fn short_name(&self) -> &str {
        if self.is_folder() { self.name.rsplit('/').next().unwrap_or_default() } else { &self.name }
    }

    /// Short, and of the files alone.
    pub fn hash(&self) -> String {
        format!("{:.8}", hashed_name(&self.hashes.concat()))
    }

    /// The folder that holds this model. It never uses the network.
    pub fn folder(&self) -> Result<PathBuf> {
        let folder = self.snapshot()?;
        let whole = FILES.iter().all(|file| folder.join(file).is_file());
        ensure!(whole, "the model {} is not in {}: {}", self.short_name(), folder.display(), self.remedy());
        // Unlike a revision in the cache, a folder may have been trained into since.
        if self.is_folder() {
            self.check_hashes(&folder)?;
        }
        Ok(folder)
    }

    /// Reads every file of the model, to see that none is damaged.
    pub fn verify(&self) -> Result<()> {
        let folder = self.folder()?;
        if self.is_folder() { Ok(()) } else { self.check_hashes(&folder) }
    }

    pub(in crate::neural) fn remedy(&self) -> &'static str {
        match Self::ALL.contains(self) {
            true => "run `hopscope setup`",
            false if self.is_folder() => "put the model that the checkpoint was trained on there",
            false => "run `hopscope setup --checkpoint FOLDER`",
        }
    }

    /// Downloads the files that are missing, showing progress on stderr.
    pub fn fetch(&self) -> Result<()> {
        FILES.into_iter().try_for_each(|file| self.fetch_file(file))
    }

    fn fetch_file(&self, file: &str) -> Result<()> {
        let path = self.snapshot()?.join(file);
        if self.is_folder() || path.is_file() {
            return Ok(());
        }
        let url = format!("{}/{}/resolve/{}/{file}", endpoint(&self.name)?, self.name, self.revision);
        let _ = writeln!(stderr(), "Fetching {file} of {}", self.name);
        let pinned = FILES.into_iter().zip(&self.hashes).find(|(name, hash)| *name == file && !hash.is_empty());
        download(&self.name, &url, &path, pinned.map(|(_, hash)| &**hash))?;
        if let Err(fault) = refuse_web_page(&path, Path::new(file)) {
            fs::remove_file(&path)?;
            return Err(fault);
        }
        Ok(())
    }

    fn check_hashes(&self, folder: &Path) -> Result<()> {
        for (path, hash) in FILES.map(|file| folder.join(file)).iter().zip(&self.hashes) {
            // A folder is the user's own work.
            let first = if self.is_folder() { "" } else { "delete it, and " };
            ensure!(sha256(path)? == *hash, "{} is damaged or has changed: {first}{}", path.display(), self.remedy());
        }
        Ok(())
    }

    fn is_folder(&self) -> bool {
        self.revision.is_empty()
    }

    fn snapshot(&self) -> Result<PathBuf> {
        Ok(if self.is_folder() {
            PathBuf::from(&*self.name)
        } else {
            repository(&self.name)?.join("snapshots").join(&*self.revision)
        })
    }
}
