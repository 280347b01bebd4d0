//! The tags, their keys and their definitions. A rename or merge is recorded here, so no tagger's file is rewritten.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml::Value;

use super::{
    check_name,
    document::{Document, Fields, Splice, lines_of, set},
};

/// The workbench moves, undoes and quits with these.
const RESERVED_KEYS: &str = "gjknqu";
const HEADER: &str = "[[tag]]";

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

    pub(super) fn revise(folder: &Path, revision: Revision, now: i64) -> Result<()> {
        Self::edit(folder, |book, text| book.splices(revision, now, text))
    }

    fn splices(&self, revision: Revision, now: i64, text: &str) -> Result<Vec<Splice>> {
        #[derive(Deserialize)]
        struct Tables {
            #[serde(default)]
            tag: Vec<Fields>,
        }
        let tables = toml::from_str::<Tables>(text)?.tag;
        let headers: Vec<_> =
            text.match_indices(HEADER).filter(|(at, _)| lines_of(text, *at..*at).start == *at).collect();
        ensure!(headers.len() == tables.len(), "write each tag of the codebook under its own {HEADER}");
        let index = |name: &str| {
            self.tags.iter().position(|tag| tag.name == name).with_context(|| format!("{name} is not in the codebook"))
        };
        Ok(match revision {
            Revision::Add { name, key, definition } => {
                let is_free = |key: &char| is_key(*key) && self.tags.iter().all(|tag| tag.key != Some(*key));
                let key = key.or_else(|| name.chars().chain('a'..='z').find(is_free));
                let fields = [("name", Some(name)), ("key", key.map(String::from)), ("definition", Some(definition))];
                let lines =
                    fields.into_iter().filter_map(|(field, own)| Some(format!("{field} = {}\n", Value::from(own?))));
                vec![(text.len()..text.len(), format!("\n{HEADER}\n{}", lines.collect::<String>()))]
            }
            Revision::Define { tag, definition } => vec![set(text, &tables[index(&tag)?], "definition", definition)],
            Revision::Revisit { tag } => vec![set(text, &tables[index(&tag)?], "revised", now)],
            Revision::Rename { tag, to } => {
                ensure!(tag != to, "that is its name already");
                let (from, target) = (index(&tag)?, index(&to).ok());
                let names = target.iter().flat_map(|at| self.tags[*at].names()).chain(self.tags[from].names());
                let names: Vec<_> = names.filter(|old| *old != to).collect();
                let table = &tables[target.unwrap_or(from)];
                let mut splices = vec![set(text, table, "formerly", names)];
                if target.is_some() {
                    let end = tables[from].values().map(|field| field.span().end).max().unwrap_or(headers[from].0);
                    // Before the others, which may start where it does.
                    splices.insert(0, (lines_of(text, headers[from].0..end), String::new()));
                    splices.push(set(text, table, "revised", now));
                } else {
                    splices.push(set(text, table, "name", to));
                }
                splices
            }
        })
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
                let shared = tag.names().find(|name| other.names().any(|own| own == *name));
                ensure!(shared.is_none(), "{} is or was a name of {}", shared.unwrap_or_default(), other.name);
            }
        }
        Ok(())
    }
}

impl Tag {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.formerly.iter().chain([&self.name]).map(String::as_str)
    }
}

/// Whether a tag may have this key.
pub fn is_key(key: char) -> bool {
    key.is_lowercase() && !RESERVED_KEYS.contains(key)
}
