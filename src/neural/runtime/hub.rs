//! Where the Hugging Face hub and its cache are, as its own tools find them.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{
    files::file_name,
    net::{Download, Refusal, without_password},
};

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
    let (url, folder) = (format!("{}/api/models/{name}/revision/main", endpoint(name)?), tempfile::tempdir()?);
    let path = folder.path().join("revision");
    download(name, &url, &path, None).with_context(|| format!("{name} is no folder, so we asked the hub"))?;
    let revision: Revision = serde_json::from_slice(&fs::read(path)?).context(without_password(&url))?;
    Ok(revision.sha)
}

/// Fetches one of a model's files, with the user's token if they have set one.
pub fn download(model: &str, url: &str, path: &Path, hash: Option<&str>) -> Result<()> {
    let token = variable("HF_TOKEN");
    let saved = Download { hash, token: token.as_deref().map(str::trim), ..Download::of(url) }.save(path);
    saved.map_err(|fault| {
        let cause = fault.downcast_ref().and_then(|refusal| explain(refusal, model, &file_name(path), token.is_some()));
        cause.map_or_else(|| fault.context(format!("cannot fetch {}", without_password(url))), anyhow::Error::msg)
    })
}

/// The hub answers 401 for a model that does not exist, so as not to give away a private one.
fn explain(refusal: &Refusal, model: &str, file: &str, has_token: bool) -> Option<String> {
    let access = if has_token { "see that HF_TOKEN is valid, and has access" } else { "set HF_TOKEN" };
    Some(match (refusal.code.as_deref(), refusal.status.as_u16()) {
        (Some("GatedRepo"), _) | (None, 403) => format!("{model} is gated: accept its terms on the hub, and {access}"),
        (Some("RevisionNotFound"), _) => format!("the hub no longer has this revision of {model}"),
        (Some("EntryNotFound"), _) | (None, 404) if file.contains('.') => {
            format!("{model} has no {file} on the hub: save it with `save_pretrained`, and give that folder")
        }
        (Some("RepoNotFound"), _) | (_, 401 | 404) => {
            format!("the hub has no model {model}, or it is private or gated: check the name, or {access}")
        }
        _ => return None,
    })
}

pub fn endpoint(wanted: &str) -> Result<String> {
    let offline = variable("HF_HUB_OFFLINE").is_some_and(|v| ["1", "true", "yes", "on"].contains(&&*v.to_lowercase()));
    ensure!(
        !offline,
        "the model {wanted} is not in {}, and HF_HUB_OFFLINE forbids fetching it",
        repository(wanted)?.display()
    );
    Ok(variable("HF_ENDPOINT")
        .map_or("https://huggingface.co".to_owned(), |address| address.trim_end_matches('/').to_owned()))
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
