//! The pretrained models, pinned by revision and hash, in the Hugging Face cache.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{files::sha256, net::download};

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pretrained {
    pub name: &'static str,
    revision: &'static str,
    /// The SHA-256 of each of `FILES`.
    hashes: [&'static str; 3],
}

impl Pretrained {
    pub const ALL: [Self; 4] = [Self::RANKER, Self::PARSER, Self::VERIFIER, Self::READER];

    /// What the explorer's header calls `VERIFIER`.
    pub const VERIFIER_NICKNAME: &str = "deberta-base";

    pub const RANKER: Self = Self {
        name: "cross-encoder/ms-marco-MiniLM-L6-v2",
        revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        hashes: [
            "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
            "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
            "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        ],
    };

    pub const PARSER: Self = Self {
        name: "sentence-transformers/all-MiniLM-L6-v2",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        hashes: [
            "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ],
    };

    pub const VERIFIER: Self = Self {
        name: "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        revision: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        hashes: [
            "a6c616d6dabeacf90fd0e776c741d3f0f30a05533ccf0bd3b5b62e94cfaa8d57",
            "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
            "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
        ],
    };

    pub const READER: Self = Self {
        name: "deepset/tinyroberta-squad2",
        revision: "12b287c9df677e28b07f0a023850dba68c997dbf",
        hashes: [
            "7ce4cd7a367750fda5a31ac623632463a07f853fc65b1079c27ff4e8bb52ad67",
            "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd",
            "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
        ],
    };

    /// The folder that holds this model. It never uses the network.
    pub fn folder(self) -> Result<PathBuf> {
        let folder = self.snapshot()?;
        let whole = FILES.iter().all(|file| folder.join(file).is_file());
        ensure!(whole, "the model {} is not in {}: run `hopscope setup` to fetch it", self.name, folder.display());
        Ok(folder)
    }

    /// Reads every file of the model, to see that none is damaged.
    pub fn verify(self) -> Result<()> {
        let folder = self.folder()?;
        for (path, hash) in FILES.map(|file| folder.join(file)).iter().zip(self.hashes) {
            ensure!(sha256(path)? == hash, "{} is damaged: delete it, and run `hopscope setup`", path.display());
        }
        Ok(())
    }

    /// Downloads the files that are missing, showing progress on stderr.
    pub fn fetch(self) -> Result<()> {
        let folder = self.snapshot()?;
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        for (file, hash) in FILES.into_iter().zip(self.hashes).filter(|(file, _)| !folder.join(file).is_file()) {
            let offline =
                variable("HF_HUB_OFFLINE").is_some_and(|v| ["1", "true", "yes", "on"].contains(&&*v.to_lowercase()));
            ensure!(
                !offline,
                "the model {} is not in {}, and HF_HUB_OFFLINE forbids fetching it",
                self.name,
                folder.display()
            );
            let url = format!("{}/{}/resolve/{}/{file}", endpoint.trim_end_matches('/'), self.name, self.revision);
            eprintln!("Fetching {file} of {}", self.name);
            download(&url, &folder.join(file), Some(hash)).with_context(|| {
                format!("cannot fetch {url}: check the network, and run `hopscope setup` again to resume")
            })?;
        }
        Ok(())
    }

    fn snapshot(self) -> Result<PathBuf> {
        let cache = variable("HF_HUB_CACHE")
            .map(PathBuf::from)
            .or_else(|| variable("HF_HOME").map(|home| Path::new(&home).join("hub")))
            .or_else(|| variable("XDG_CACHE_HOME").map(|cache| Path::new(&cache).join("huggingface/hub")))
            .or_else(|| env::home_dir().map(|home| home.join(".cache/huggingface/hub")))
            .context("there is no home folder to keep models in: set HF_HOME")?;
        Ok(cache.join(format!("models--{}/snapshots/{}", self.name.replace('/', "--"), self.revision)))
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
