//! The study's TOML files, which people edit too. A change by the program keeps their comments.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use toml_edit::{Decor, DocumentMut, Item, RawString, Table, Value};

use crate::{
    analysis::journal::Version,
    files::{lock_folder, parse_toml, read_text, write_atomically},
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
        let _lock = lock_folder(folder)?;
        let (path, text) = (folder.join(Self::FILE), Self::text(folder)?);
        let (before, mut document) = (Self::parse(&path, &text)?, text.parse()?);
        change(&before, &mut document)?;
        let text = document.to_string();
        toml::from_str::<Self>(&text)?.validate()?;
        write_atomically(&path, text.as_bytes())
    }

    fn text(folder: &Path) -> Result<String> {
        let path = folder.join(Self::FILE);
        Ok(if path.exists() { read_text(&path)? + "\n" } else { Self::DEFAULT.to_owned() })
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        parse_toml::<Version>(path, text)?.check(path.display())?;
        let document: Self = parse_toml(path, text)?;
        document.validate().with_context(|| path.display().to_string())?;
        Ok(document)
    }
}

/// Gives a key a value, and keeps the comment after the old one.
pub fn set(table: &mut Table, key: &str, value: impl Into<Value>) {
    let mut value = value.into();
    if let Some(old) = table.get(key).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    table[key] = value.into();
}

/// Moves the comments above something that is being removed to the end of the file.
pub fn keep_comments(document: &mut DocumentMut, removed: Option<Decor>) {
    let above =
        removed.as_ref().and_then(Decor::prefix).and_then(RawString::as_str).filter(|comment| comment.contains('#'));
    let end = document.trailing().as_str().unwrap_or_default().to_owned();
    document.set_trailing(end + above.unwrap_or_default());
}
