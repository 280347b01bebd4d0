//! Styles by role. The terminal's own foreground and background are left alone.

use std::collections::BTreeMap;

use ratatui::style::{Color, Style};
use serde::Deserialize;

use crate::trace::Label;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ThemeName {
    Dark,
    Light,
    HighContrast,
    #[serde(alias = "no-colour")]
    #[value(alias = "no-colour")]
    NoColor,
    Ascii,
}

macro_rules! roles {
    ($($role:ident $field:ident: $dark:literal $light:literal $contrast:literal $plain:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Role { $($role,)* }

        pub struct Theme {
            pub name: ThemeName,
            $(pub $field: Style,)*
        }

        impl Theme {
            pub fn new(name: ThemeName, custom: &BTreeMap<Role, StyleSpec>) -> Self {
                let style = |role, specs: [&str; 4]| {
                    let built_in = || StyleSpec::try_from(specs[(name as usize).min(3)].to_owned()).ok();
                    custom.get(&role).copied().or_else(built_in).unwrap_or_default().0
                };
                Self { name, $($field: style(Role::$role, [$dark, $light, $contrast, $plain]),)* }
            }
        }
    };
}

roles! {
    //                    dark              light            high contrast               no colour, ASCII
    Accent accent:        "75"              "26"             "bold"                      "bold"
    Strong strong:        "bold"            "bold"           "bold"                      "bold"
    Muted muted:          "246"             "241"            ""                          ""
    Faint faint:          "241"             "246"            ""                          "dim"
    Tab tab:              "bold 16 on 75"   "bold 231 on 26" "bold reversed"             "bold reversed"
    Selection selection:  "on 236"          "on 254"         "bold"                      "bold"
    Supports supports:    "78"              "28"             "bold 16 on 51"             "bold"
    Refutes refutes:      "204"             "160"            "bold 231 on 124"           "bold"
    Unknown unknown:      "179"             "130"            "bold 16 on 226"            ""
    Subject subject:      "bold 117"        "bold 25"        "bold underlined"           "bold underlined"
    Relation relation:    "italic 183"      "italic 91"      "bold reversed"             "reversed"
    Object object:        "bold 216"        "bold 166"       "underlined"                "underlined"
    Matched matched:      "underlined 117"  "underlined 25"  "bold underlined"           "underlined"
    Found found:          "16 on 221"       "16 on 222"      "bold reversed"             "reversed"
    Gold gold:            "bold 220"        "bold 136"       "bold 16 on 226"            "bold"
    Warning warning:      "bold 215"        "bold 166"       "bold reversed"             "bold"
}

/// How many shades a heat map has.
pub const HEAT_LEVELS: usize = 8;

impl Theme {
    pub fn label(&self, label: Label) -> Style {
        match label {
            Label::Supports => self.supports,
            Label::Refutes => self.refutes,
            Label::NotEnoughInfo => self.unknown,
        }
    }

    /// The style of a heat map's cell, and the mark that shows its level where colour does not.
    pub fn heat(&self, level: usize) -> (Style, char) {
        let tinted = |ramp: [u8; HEAT_LEVELS], [on_low, on_high]: [u8; 2]| {
            let text = if level <= HEAT_LEVELS / 2 { on_low } else { on_high };
            (Style::new().bg(Color::Indexed(ramp[level])).fg(Color::Indexed(text)), ' ')
        };
        match self.name {
            // Untinted, so that the selection's bar runs through.
            _ if level == 0 => (Style::new(), ' '),
            ThemeName::Dark => tinted([233, 235, 237, 23, 30, 37, 44, 123], [253, 16]),
            ThemeName::Light => tinted([231, 255, 254, 153, 117, 32, 26, 18], [236, 231]),
            _ => (Style::new(), [' ', ' ', ' ', '░', '▒', '▒', '▓', '█'][level]),
        }
    }
}

/// A style in words, such as "bold red on #202020".
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct StyleSpec(Style);

impl TryFrom<String> for StyleSpec {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let colour = |word: &str| {
            word.parse::<Color>().map_err(|_| format!("{word:?} is not a colour, such as red, 208 or #ff8700"))
        };
        let mut words = text.split_whitespace();
        let mut style = Style::new();
        while let Some(word) = words.next() {
            style = match word {
                "bold" => style.bold(),
                "dim" => style.dim(),
                "italic" => style.italic(),
                "underlined" => style.underlined(),
                "reversed" => style.reversed(),
                "on" => style.bg(colour(words.next().unwrap_or_default())?),
                _ => style.fg(colour(word)?),
            };
        }
        Ok(Self(style))
    }
}

/// The ASCII stand-in for a character that the explorer draws with. Letters of any script stay as they are.
pub fn ascii(symbol: &str) -> Option<&'static str> {
    Some(match symbol {
        "─" | "╌" | "−" | "–" | "—" => "-",
        "━" => "=",
        "│" => "|",
        "╭" | "╮" | "╰" | "╯" | "├" | "┬" | "┏" | "┓" | "┗" | "┛" | "┯" | "┳" | "┣" | "┡" | "┠" | "✓" => {
            "+"
        }
        "┃" | "█" | "≠" => "#",
        "▶" | "▸" | "→" | "›" | "↗" => ">",
        "‹" => "<",
        "↑" => "^",
        "↓" => "v",
        "✗" | "×" => "x",
        "★" | "●" | "✎" | "▓" => "*",
        "▒" => "+",
        "░" => " ",
        "·" | "○" => ".",
        "…" => "~",
        "“" | "”" => "\"",
        "\u{fffd}" => "?",
        _ => return None,
    })
}
