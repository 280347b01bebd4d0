//! The tags, their keys and their definitions. A rename or merge is recorded here, so no tagger's file is rewritten.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml_edit::{ArrayOfTables, Decor, Value};

use super::{
    check_name,
    document::{Document, keep_comments, set},
};

/// The workbench moves, undoes and quits with these.
const RESERVED_KEYS: &str = "gjknqu";

/// The tags that name a stage of hopscope's own pipeline, which another system need not have.
const OUR_STAGES: [&str; 3] = ["parsing", "reader", "pooling"];

#[derive(Debug, Default, Deserialize)]
pub struct Codebook {
    #[serde(default, rename = "tag")]
    pub tags: Vec<Tag>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tag {
    pub name: String,
    pub key: Option<char>,
    #[serde(default)]
    pub definition: String,
    /// Names that were renamed or merged to this one.
    #[serde(default)]
    pub formerly: Vec<String>,
    /// When its meaning last changed, in microseconds since 1970. Claims judged before then are to be revisited.
    #[serde(default)]
    pub revised: i64,
}

pub enum Revision {
    Add {
        name: String,
        key: Option<char>,
        definition: String,
    },
    Define {
        tag: String,
        definition: String,
    },
    /// To a name that another tag has, it is a merge.
    Rename {
        tag: String,
        to: String,
    },
    /// Asks for the tag's claims to be looked at again, as after a split.
    Revisit {
        tag: String,
    },
}

impl Codebook {
    pub fn get(&self, name: &str) -> Option<&Tag> {
        self.tags.iter().find(|tag| tag.name == name)
    }

    /// Today's name for a tag. One that has left the codebook keeps its own.
    pub fn resolve<'a>(&'a self, name: &'a str) -> &'a str {
        self.tags.iter().find(|tag| tag.formerly.iter().any(|old| old == name)).map_or(name, |tag| &tag.name)
    }

    /// Writes the usual codebook, with or without the tags for our own stages.
    pub(super) fn create(folder: &Path, has_our_stages: bool) -> Result<()> {
        Self::edit(folder, |book, document| {
            let mut is_kept = book.tags.iter().map(|tag| has_our_stages || !tag.is_our_stage());
            let tables = document.get_mut("tag").and_then(toml_edit::Item::as_array_of_tables_mut);
            tables.into_iter().for_each(|tables| tables.retain(|_| is_kept.next().unwrap_or(true)));
            Ok(())
        })
    }

    pub(super) fn revise(folder: &Path, revision: Revision, now: i64) -> Result<()> {
        Self::edit(folder, |book, document| {
            let tables = document.entry("tag").or_insert(toml_edit::array()).as_array_of_tables_mut();
            let removed =
                book.apply(revision, now, tables.context("write each tag of the codebook under its own [[tag]]")?)?;
            keep_comments(document, removed);
            Ok(())
        })
    }

    /// `tables` has one for each tag. Returns what surrounded the one that a merge has removed.
    fn apply(&self, revision: Revision, now: i64, tables: &mut ArrayOfTables) -> Result<Option<Decor>> {
        let index = |name: &str| {
            self.tags.iter().position(|tag| tag.name == name).with_context(|| format!("{name} is not in the codebook"))
        };
        let mut change = |at: usize, key, value: Value| tables.get_mut(at).map(|table| set(table, key, value));
        match revision {
            Revision::Add { name, key, definition } => {
                let is_free = |key: &char| is_key(*key) && self.tags.iter().all(|tag| tag.key != Some(*key));
                let key = key.or_else(|| name.chars().chain('a'..='z').find(is_free));
                let fields = [("name", Some(name)), ("key", key.map(String::from)), ("definition", Some(definition))];
                tables.push(fields.into_iter().filter_map(|(field, value)| Some((field, value?))).collect());
            }
            Revision::Define { tag, definition } => drop(change(index(&tag)?, "definition", definition.into())),
            Revision::Revisit { tag } => drop(change(index(&tag)?, "revised", now.into())),
            Revision::Rename { tag, to } => {
                ensure!(tag != to, "that is its name already");
                let (from, target) = (index(&tag)?, index(&to).ok());
                let names = target.iter().flat_map(|at| self.tags[*at].names()).chain(self.tags[from].names());
                change(target.unwrap_or(from), "formerly", names.filter(|old| *old != to).collect());
                if let Some(target) = target {
                    change(target, "revised", now.into());
                    let removed = tables.get(from).map(|table| table.decor().clone());
                    tables.remove(from);
                    return Ok(removed);
                }
                change(from, "name", to.into());
            }
        }
        Ok(None)
    }
}

impl Document for Codebook {
    const FILE: &str = "codebook.toml";
    const DEFAULT: &str = include_str!("codebook.toml");

    fn validate(&self) -> Result<()> {
        for (at, tag) in self.tags.iter().enumerate() {
            check_name("tag", &tag.name)?;
            ensure!(tag.key.is_none_or(is_key), "{}: a key is a lower-case letter, none of {RESERVED_KEYS}", tag.name);
            for other in &self.tags[..at] {
                ensure!(tag.key.is_none() || tag.key != other.key, "{} and {} have one key", other.name, tag.name);
                let shared = tag.names().find(|name| other.names().any(|taken| taken == *name));
                ensure!(shared.is_none(), "{} is or was a name of {}", shared.unwrap_or_default(), other.name);
            }
        }
        Ok(())
    }
}

impl Tag {
    /// By its definition too, since the user may have a tag of the same name.
    pub(super) fn is_our_stage(&self) -> bool {
        OUR_STAGES.contains(&&*self.name) && Codebook::DEFAULT.contains(&format!("\"{}\"", self.definition))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.formerly.iter().chain([&self.name]).map(String::as_str)
    }
}

/// Whether a tag may have this key.
pub fn is_key(key: char) -> bool {
    key.is_lowercase() && !RESERVED_KEYS.contains(key)
}
