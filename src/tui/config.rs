//! The config file: theme, mouse, history, styles and keys.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use serde::Deserialize;

use super::{
    actions::Action,
    keys::Keys,
    theme::{Role, StyleSpec, ThemeName},
};
use crate::files::{parse_toml, read_text};

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub theme: Option<ThemeName>,
    pub mouse: Option<bool>,
    pub history: Option<bool>,
    pub styles: BTreeMap<Role, StyleSpec>,
    pub keys: BTreeMap<Action, Keys>,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        Self::parse(path, &read_text(path)?)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        parse_toml(path, &without_case(text))
    }
}

/// Letter case matters only in a key of one letter, so every longer word is put in lower case.
fn without_case(text: &str) -> String {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric();
    let mut bytes = text.as_bytes().to_vec();
    let words = bytes.chunk_by_mut(|a, b| is_letter(a) && is_letter(b)).filter(|word| word.len() > 1);
    words.for_each(<[u8]>::make_ascii_lowercase);
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn load(bytes: impl AsRef<[u8]>) -> Result<Config, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        fs::write(&path, bytes).unwrap();
        Config::load(&path).map_err(|error| error.to_string().replace(folder.path().to_str().unwrap(), ""))
    }

    #[test]
    fn a_file_as_people_save_it_reads_like_a_clean_one() {
        let clean = "theme = 'no-color'\nmouse = false\n[styles]\naccent = 'bold red on 17'\n\
            [keys]\ndrop = ['D']\nundo = ['ctrl-x', 'f2']\n";
        let typed = "\u{feff}Theme = 'No-Colour'\r\nMOUSE = False \r\n\r\n[Styles]\r\nAccent = 'Bold Red on 17'\r\n\
            [Keys]\r\nDrop = 'D'\r\nUndo = ['Ctrl+X', 'F2']";
        let config = load(clean).unwrap();
        assert_eq!((config.theme, config.mouse), (Some(ThemeName::NoColor), Some(false)));
        assert_eq!(config.keys[&Action::Drop].0[0].text(), Some('D'));
        assert_eq!(load(typed), load(clean));
        assert_eq!(load(typed.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), load(clean));
    }

    #[test]
    fn a_bad_file_names_itself_the_line_and_the_cause() {
        let cases = [
            ("theme = \"neon\"", "1: unknown variant `neon`"),
            ("\ncolour = 1", "2: unknown field `colour`"),
            ("mouse = \"yes\"", "1: invalid type"),
            ("[keys]\n\nfly = [\"f\"]", "3: \"fly\" is not a command"),
            ("[keys]\ndrop = [\"hyper-x\"]", "2: \"hyper-x\" is not a key"),
            ("[styles]\naccent = \"shiny\"", "2: \"shiny\" is not a colour"),
            ("mouse = true\n[keys", "2: "),
        ];
        for (text, fault) in cases {
            let message = load(text).unwrap_err();
            assert!(message.starts_with(&format!("/config.toml:{fault}")), "{message}");
        }
    }
}
