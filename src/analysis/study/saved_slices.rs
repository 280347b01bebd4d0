//! The file of filters that have been given a name.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::{
    check_name,
    document::{Document, Fields, lines_of, set},
};

#[derive(Deserialize)]
pub struct Slices<T = BTreeMap<String, String>> {
    #[serde(default, rename = "slices")]
    pub filters: T,
}

impl Slices {
    /// With no filter, the slice is deleted.
    pub fn save(folder: &Path, name: &str, filter: Option<&str>) -> Result<()> {
        Self::edit(folder, |_, text| {
            ensure!(text.contains("[slices]"), "list the slices of {} under [slices]", Self::FILE);
            let fields = toml::from_str::<Slices<Fields>>(text)?.filters;
            ensure!(filter.is_none() || !fields.contains_key(name), "there is a slice named {name} already");
            let deleted = fields.get(name).map(|old| (lines_of(text, old.span()), String::new()));
            Ok(Vec::from_iter(filter.map(|filter| set(text, &fields, name, filter)).or(deleted)))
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
