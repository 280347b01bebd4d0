//! Where the Hugging Face hub and its cache are, as its own tools find them.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::net::agent;

pub fn is_hub_name(name: &str) -> bool {
    let is_word = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split('/').count() <= 2 && name.split('/').all(is_word)
}

pub fn latest_revision(name: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Revision {
        sha: String,
    }
    let url = format!("{}/api/models/{name}/revision/main", endpoint(name)?);
    let response = agent()?.get(&url).call().with_context(|| format!("cannot fetch {url}"))?;
    ensure!(response.status().is_success(), "{name} is no folder, and the hub answered {} for it", response.status());
    let revision: Revision = serde_json::from_reader(response.into_body().into_reader()).context(url)?;
    Ok(revision.sha)
}

pub fn endpoint(wanted: &str) -> Result<String> {
    let offline = variable("HF_HUB_OFFLINE").is_some_and(|v| ["1", "true", "yes", "on"].contains(&&*v.to_lowercase()));
    ensure!(
        !offline,
        "the model {wanted} is not in {}, and HF_HUB_OFFLINE forbids fetching it",
        repository(wanted)?.display()
    );
    Ok(variable("HF_ENDPOINT").map_or("https://huggingface.co".to_owned(), |own| own.trim_end_matches('/').to_owned()))
}

pub fn repository(name: &str) -> Result<PathBuf> {
    let cache = variable("HF_HUB_CACHE")
        .map(PathBuf::from)
        .or_else(|| variable("HF_HOME").map(|home| Path::new(&home).join("hub")))
        .or_else(|| variable("XDG_CACHE_HOME").map(|cache| Path::new(&cache).join("huggingface/hub")))
        .or_else(|| env::home_dir().map(|home| home.join(".cache/huggingface/hub")))
        .context("there is no home folder to keep models in: set HF_HOME")?;
    Ok(cache.join(format!("models--{}", name.replace('/', "--"))))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
