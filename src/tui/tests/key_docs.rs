//! `docs/keys.md` is written from the action table.

use std::{env, fs};

use crate::{
    trace::EDIT_SYNTAX,
    tui::actions::{COMMANDS, Group},
};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md");

const INTRODUCTION: &str = "# Keys

<!-- Written from src/tui/actions.rs by `HOPSCOPE_RECORD=1 cargo test --no-default-features key_docs`. -->

`?` lists these in the explorer, and `:` runs a command by its name. The same names rebind keys in the
[config file](explorer.md#config-file). While you type, letters are text, and the shell's editing keys work:
`ctrl-a`, `ctrl-e`, `ctrl-w`, `ctrl-u`, `ctrl-k`, `alt-b` and `alt-f`.
";

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for group in Group::ALL {
        page += &format!("\n## {}\n\n| keys | command | what it does |\n|---|---|---|\n", group.title());
        for command in COMMANDS.iter().filter(|command| command.group == group) {
            page += &format!("| `{}` | {} | {} |\n", command.keys.replace(' ', "` `"), command.name, command.help);
        }
    }
    page + &format!(
        "\n## Edits\n\nType one after `:`, or give it to `hopscope check --edit`.\n\n```\n{EDIT_SYNTAX}\n```\n"
    )
}

#[test]
fn the_page_of_keys_is_current() {
    if env::var_os("HOPSCOPE_RECORD").is_some() {
        fs::write(PATH, page()).unwrap();
    }
    assert!(
        fs::read_to_string(PATH).unwrap() == page(),
        "docs/keys.md is out of date: its third line says what to run"
    );
}
