//! The file of filters that have been given a name.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{
    check_name,
    document::{Document, keep_comments, set},
};

#[derive(Deserialize)]
pub struct Slices {
    #[serde(default, rename = "slices")]
    pub filters: BTreeMap<String, String>,
}

impl Slices {
    /// With no filter, the slice is deleted.
    pub fn save(folder: &Path, name: &str, filter: Option<&str>) -> Result<()> {
        Self::edit(folder, |slices, document| {
            let table = document.entry("slices").or_insert(toml_edit::table()).as_table_mut();
            let table = table.with_context(|| format!("list the slices of {} under [slices]", Self::FILE))?;
            ensure!(filter.is_none() || !slices.filters.contains_key(name), "there is a slice named {name} already");
            match filter {
                Some(filter) => set(table, name, filter),
                None => {
                    let removed = table.remove_entry(name).map(|(key, _)| key.leaf_decor().clone());
                    keep_comments(document, removed);
                }
            }
            Ok(())
        })
    }
}

impl Document for Slices {
    const FILE: &str = "slices.toml";
    const DEFAULT: &str = "format = 1\n\n# Each line is: name = 'filter'\n[slices]\n";

    fn validate(&self) -> Result<()> {
        self.filters.keys().try_for_each(|name| check_name("slice", name))
    }
}
