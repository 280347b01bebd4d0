//! Keys by name, and what they are bound to.

use std::{collections::BTreeMap, fmt};

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde::{
    Deserialize, Deserializer, de,
    de::{SeqAccess, Visitor, value::SeqAccessDeserializer},
};

use super::actions::{Action, COMMANDS};

const NAMES: [(&str, KeyCode); 15] = [
    ("space", KeyCode::Char(' ')),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("shift-tab", KeyCode::BackTab),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Key {
    pub code: KeyCode,
    /// Never Shift, which the code already shows.
    pub modifiers: KeyModifiers,
}

impl Key {
    /// The character that this key types.
    pub fn text(self) -> Option<char> {
        self.code.as_char().filter(|_| self.modifiers.is_empty())
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        match (event.modifiers - KeyModifiers::SHIFT, event.code) {
            // What some terminals send for these two.
            (KeyModifiers::CONTROL, KeyCode::Char('h')) => KeyEvent::from(KeyCode::Backspace).into(),
            (KeyModifiers::CONTROL, KeyCode::Char('j')) => KeyEvent::from(KeyCode::Enter).into(),
            (modifiers, code) => Self { code, modifiers },
        }
    }
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (modifiers, name) = match text.split_once(['-', '+']) {
            // A terminal sends the same for Ctrl-X as for Ctrl-x.
            Some(("ctrl", name)) => (KeyModifiers::CONTROL, name.to_lowercase()),
            Some(("alt", name)) => (KeyModifiers::ALT, name.to_owned()),
            Some(("shift", "tab")) => (KeyModifiers::NONE, "shift-tab".to_owned()),
            _ => (KeyModifiers::NONE, text.clone()),
        };
        let named = NAMES.iter().find(|(known, _)| *known == name).map(|(_, code)| *code);
        let function = name.strip_prefix('f').and_then(|number| number.parse().ok()).map(KeyCode::F);
        let code = named.or(function).or(name.parse().ok().map(KeyCode::Char));
        let fault = || format!("{text:?} is not a key, such as \"x\", \"ctrl-x\", \"space\" or \"f2\"");
        code.map(|code| Self { code, modifiers }).ok_or_else(fault)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.modifiers {
            KeyModifiers::CONTROL => "ctrl-",
            KeyModifiers::ALT => "alt-",
            _ => "",
        })?;
        match (NAMES.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::F(number)) => write!(f, "f{number}"),
            (None, code) => write!(f, "{code}"),
        }
    }
}

pub struct Keymap(Vec<(Key, Action)>);

impl Keymap {
    /// The user's keys replace a command's own, and are taken from any command that they would clash with.
    pub fn new(custom: &BTreeMap<Action, Keys>) -> Self {
        let mut map = Self(custom.iter().flat_map(|(action, keys)| keys.0.iter().map(|key| (*key, *action))).collect());
        for command in COMMANDS.iter().filter(|command| !custom.contains_key(&command.action)) {
            for key in command.keys.split(' ').flat_map(|name| Key::try_from(name.to_owned())) {
                let clashes = |typing| command.group.works(typing) && map.action(key, typing).is_some();
                if !clashes(true) && !clashes(false) {
                    map.0.push((key, command.action));
                }
            }
        }
        map
    }

    pub fn action(&self, key: Key, typing: bool) -> Option<Action> {
        let mut bound = self.0.iter().filter(|(other, _)| *other == key).map(|(_, action)| *action);
        bound.find(|action| action.command().group.works(typing))
    }

    pub fn keys(&self, action: Action) -> impl Iterator<Item = Key> {
        self.0.iter().filter(move |(_, other)| *other == action).map(|(key, _)| *key)
    }

    /// All of a command's keys, as text.
    pub fn listed(&self, action: Action) -> String {
        self.keys(action).map(|key| key.to_string()).collect::<Vec<_>>().join(" ")
    }

    /// How to tell the user to run a command: by its first key, or by its name if it has none.
    pub fn name(&self, action: Action) -> String {
        self.keys(action).next().map_or_else(|| format!(":{}", action.command().name), |key| key.to_string())
    }
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Keys(#[serde(deserialize_with = "one_or_more")] pub Vec<Key>);

/// Reads `"x"` as `["x"]`.
fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Key>, D::Error> {
    struct OneOrMore;

    impl<'de> Visitor<'de> for OneOrMore {
        type Value = Vec<Key>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a key in quotes, or a list of them")
        }

        fn visit_str<E: de::Error>(self, name: &str) -> Result<Vec<Key>, E> {
            Ok(vec![Key::try_from(name.to_owned()).map_err(E::custom)?])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, names: A) -> Result<Vec<Key>, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(names))
        }
    }
    deserializer.deserialize_any(OneOrMore)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_key_is_valid_and_clashes_with_no_other() {
        let keymap = Keymap::new(&BTreeMap::new());
        for command in COMMANDS {
            assert_eq!(keymap.listed(command.action), command.keys);
        }
    }

    #[test]
    fn a_custom_key_is_taken_from_its_old_command() {
        let key = |name: &str| Key::try_from(name.to_owned()).unwrap();
        let keymap = Keymap::new(&BTreeMap::from([(Action::Drop, Keys(vec![key("u")]))]));
        assert_eq!(keymap.action(key("u"), false), Some(Action::Drop));
        assert_eq!(keymap.action(key("x"), false), None);
        assert_eq!(keymap.name(Action::Undo), ":undo");
    }
}
