//! The study's TOML files, which people edit too. A change by the program keeps their comments.

use std::{collections::BTreeMap, ops::Range, path::Path};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use toml::{Spanned, Value};

use crate::{
    analysis::journal::{Version, read_text},
    files::{lock_folder, parse_toml, write_atomically},
};

/// A table's values, with where each stands in the file.
pub type Fields = BTreeMap<String, Spanned<Value>>;

/// Some bytes of a file, and what replaces them.
pub type Splice = (Range<usize>, String);

pub trait Document: DeserializeOwned {
    const FILE: &str;
    /// What stands in for the file until it is first changed.
    const DEFAULT: &str;

    fn validate(&self) -> Result<()>;

    fn load(folder: &Path) -> Result<Self> {
        Self::parse(&folder.join(Self::FILE), &Self::text(folder)?)
    }

    /// Changes the file as it is now, while no other program can, unless the result would not be valid.
    fn edit(folder: &Path, change: impl FnOnce(&Self, &str) -> Result<Vec<Splice>>) -> Result<()> {
        let _lock = lock_folder(folder)?;
        let (path, mut text) = (folder.join(Self::FILE), Self::text(folder)?);
        let mut splices = change(&Self::parse(&path, &text)?, &text)?;
        splices.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
        splices.into_iter().for_each(|(bytes, replacement)| text.replace_range(bytes, &replacement));
        toml::from_str::<Self>(&text)?.validate()?;
        write_atomically(&path, text.as_bytes())
    }

    fn text(folder: &Path) -> Result<String> {
        let path = folder.join(Self::FILE);
        if path.exists() { read_text(&path) } else { Ok(Self::DEFAULT.to_owned()) }
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        parse_toml::<Version>(path, text)?.check(path.display())?;
        let document: Self = parse_toml(path, text)?;
        document.validate().with_context(|| path.display().to_string())?;
        Ok(document)
    }
}

/// Gives a key of a table a value, in place or on a new last line.
pub fn set(text: &str, fields: &Fields, key: &str, value: impl Into<Value>) -> Splice {
    match fields.get(key) {
        Some(old) => (old.span(), value.into().to_string()),
        None => {
            let end = fields.values().map(|field| lines_of(text, field.span()).end).max().unwrap_or(text.len());
            (end..end, toml::Table::from_iter([(key.to_owned(), value.into())]).to_string())
        }
    }
}

/// The whole lines that these bytes lie in.
pub fn lines_of(text: &str, bytes: Range<usize>) -> Range<usize> {
    let start = text[..bytes.start].rfind('\n').map_or(0, |newline| newline + 1);
    start..text[bytes.end..].find('\n').map_or(text.len(), |newline| bytes.end + newline + 1)
}
