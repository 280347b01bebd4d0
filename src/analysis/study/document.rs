//! The study's TOML files, which people edit too. A change by the program keeps their comments.

use std::{
    fs::{self, File},
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use toml_edit::DocumentMut;

use crate::{
    analysis::journal::{Version, read_text},
    files::write_atomically,
};

pub trait Document: DeserializeOwned {
    const FILE: &str;
    /// What stands in for the file until it is first changed.
    const DEFAULT: &str;

    fn validate(&self) -> Result<()>;

    fn load(folder: &Path) -> Result<Self> {
        Self::parse(&folder.join(Self::FILE), &Self::text(folder)?)
    }

    /// Changes the file as it is now, while no other program can, unless the result would not be valid.
    fn edit(folder: &Path, change: impl FnOnce(&Self, &mut DocumentMut) -> Result<()>) -> Result<()> {
        let lock =
            fs::create_dir_all(folder).and_then(|()| File::open(folder)).and_then(|own| own.lock().map(|()| own));
        let _lock = lock.with_context(|| format!("cannot write in {}", folder.display()))?;
        let (path, text) = (folder.join(Self::FILE), Self::text(folder)?);
        let (before, mut document) = (Self::parse(&path, &text)?, text.parse()?);
        change(&before, &mut document)?;
        let text = document.to_string();
        toml::from_str::<Self>(&text)?.validate()?;
        write_atomically(&path, text.as_bytes())
    }

    fn text(folder: &Path) -> Result<String> {
        let path = folder.join(Self::FILE);
        if path.exists() { read_text(&path) } else { Ok(Self::DEFAULT.to_owned()) }
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let fault = |error: toml::de::Error| {
            let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
            anyhow!("{}:{line}: {}", path.display(), error.message())
        };
        toml::from_str::<Version>(text).map_err(fault)?.check(path.display())?;
        let document: Self = toml::from_str(text).map_err(fault)?;
        document.validate().with_context(|| path.display().to_string())?;
        Ok(document)
    }
}
