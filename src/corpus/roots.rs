//! The files, folders and addresses that a corpus was made from. The index knows a file by its whole path, which is the
//! user's own business, so a page leaves it under the root's short name: "/home/ann/notes/mill.md" as "notes/mill.md".

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    io::ErrorKind,
    path::Path,
};

use serde::{Deserialize, Serialize};

use crate::files::{extension, file_name, unpacked_name};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, String>", into = "BTreeMap<String, String>")]
pub struct Roots {
    /// By path or address.
    names: BTreeMap<String, String>,
    paths: HashMap<String, String>,
}

impl Roots {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// Unless it lies within another. Those that lie within it go.
    pub fn add(&mut self, path: &str) {
        if renamed(path, &self.names).is_some() {
            return;
        }
        let within: Vec<_> =
            self.names.range(format!("{path}/")..format!("{path}0")).map(|(path, _)| path.clone()).collect();
        within.iter().for_each(|path| self.remove(path));
        let first =
            if path.starts_with('/') { file_name(Path::new(path)).replace('/', "root") } else { path.to_owned() };
        let mut names = [first.clone()].into_iter().chain((2..).map(|number| format!("{first} ({number})")));
        let name = names.find(|name| !self.paths.contains_key(name)).unwrap_or_default();
        self.names.insert(path.to_owned(), name.clone());
        self.paths.insert(name, path.to_owned());
    }

    pub fn remove(&mut self, path: &str) {
        self.names.remove(path).and_then(|name| self.paths.remove(&name));
    }

    /// A page's id or source, as it is shown.
    pub fn shown(&self, stored: String) -> String {
        if stored.starts_with('/') { renamed(&stored, &self.names).unwrap_or(stored) } else { stored }
    }

    /// What `shown` was given, if it changed it.
    pub fn stored(&self, shown: &str) -> Option<String> {
        starts(shown).find_map(|(start, rest)| Some(format!("{}{rest}", self.paths.get(start)?)))
    }
}

fn renamed(path: &str, names: &BTreeMap<String, String>) -> Option<String> {
    starts(path).find_map(|(start, rest)| Some(format!("{}{rest}", names.get(start)?)))
}

/// Each way to part a path into a root and the rest. A later page of a file has "#2" after its path.
fn starts(path: &str) -> impl Iterator<Item = (&str, &str)> {
    path.match_indices(['/', '#']).map(|(at, _)| at).chain([path.len()]).map(|at| path.split_at(at))
}

/// A file or folder on this machine, which can be read again.
pub fn is_local(source: &str) -> bool {
    source.starts_with('/')
        && !["/dev", "/proc"]
            .iter()
            .any(|folder| Path::new(source).starts_with(folder) && !source.starts_with("/dev/shm/"))
}

/// It has been deleted or moved. An archive or a packed dump is a mere copy, which people delete once it is indexed.
pub fn is_gone(source: &str) -> bool {
    let is_packed = |path: &Path| unpacked_name(path) != path || matches!(extension(path).as_str(), "zip" | "tar");
    let is_missing = |fault: std::io::Error| matches!(fault.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    is_local(source) && !Path::new(source).ancestors().any(is_packed) && fs::metadata(source).is_err_and(is_missing)
}

impl From<BTreeMap<String, String>> for Roots {
    fn from(names: BTreeMap<String, String>) -> Self {
        Self { paths: names.iter().map(|(path, name)| (name.clone(), path.clone())).collect(), names }
    }
}

impl From<Roots> for BTreeMap<String, String> {
    fn from(roots: Roots) -> Self {
        roots.names
    }
}
