//! The config file: theme, mouse, styles and keys.

use std::{collections::BTreeMap, fs, io::ErrorKind, path::Path};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

use super::{
    actions::Action,
    keys::Key,
    theme::{Role, StyleSpec, ThemeName},
};
use crate::trace::printable;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub theme: Option<ThemeName>,
    pub mouse: Option<bool>,
    pub styles: BTreeMap<Role, StyleSpec>,
    pub keys: BTreeMap<Action, Vec<Key>>,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            text => {
                let text = text.with_context(|| format!("cannot read {}", path.display()))?;
                Self::parse(&text).map_err(|fault| anyhow!("{}, {fault}", path.display()))
            }
        }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        toml::from_str(text).map_err(|error| {
            let at = error.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
            format!("line {line}: {}", printable(error.message()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str =
        "theme = \"light\"\nmouse = false\n[styles]\naccent = \"bold red on 17\"\n[keys]\ndrop = [\"d\"]\n";

    #[test]
    fn a_byte_order_mark_and_crlf_change_nothing() {
        let clean = Config::parse(GOOD).unwrap();
        assert_eq!((clean.theme, clean.mouse), (Some(ThemeName::Light), Some(false)));
        assert_eq!(Config::parse(&format!("\u{feff}{}", GOOD.replace('\n', "\r\n"))), Ok(clean));
    }

    #[test]
    fn a_bad_file_names_itself_the_line_and_the_cause() {
        let cases = [
            ("theme = \"neon\"", "line 1: unknown variant `neon`"),
            ("\ncolour = 1", "line 2: unknown field `colour`"),
            ("mouse = \"yes\"", "line 1: invalid type"),
            ("[keys]\n\nfly = [\"f\"]", "line 3: \"fly\" is not a command"),
            ("[keys]\ndrop = [\"hyper-x\"]", "line 2: \"hyper-x\" is not a key"),
            ("[styles]\naccent = \"shiny\"", "line 2: \"shiny\" is not a colour"),
            ("mouse = true\n[keys", "line 2: "),
        ];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        for (text, fault) in cases {
            fs::write(&path, text).unwrap();
            let message = Config::load(&path).unwrap_err().to_string();
            assert!(message.starts_with(&format!("{}, {fault}", path.display())), "{message}");
        }
    }
}
