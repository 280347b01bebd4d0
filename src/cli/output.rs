//! Results go to stdout and notes to stderr, and neither ever holds a control sequence.

use std::io::{Write, stderr, stdout};

use anyhow::Result;
use serde::Serialize;

use crate::trace::printable;

pub fn print(line: impl AsRef<str>) -> Result<()> {
    Ok(writeln!(stdout(), "{}", printable(line.as_ref()))?)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(stdout().write_all(json_line(value)?.as_bytes())?)
}

pub fn note(line: impl AsRef<str>) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(stderr(), "{}", printable(line.as_ref()));
}

pub fn json_line(value: &impl Serialize) -> Result<String> {
    Ok(inert_json(&serde_json::to_string(value)?))
}

/// JSON leaves the C1 controls and direction marks bare, and terminals obey them, so they are escaped too.
pub fn inert_json(json: &str) -> String {
    let mut line = String::with_capacity(json.len() + 1);
    for (letter, shown) in json.chars().zip(printable(json).chars()) {
        if letter == shown { line.push(letter) } else { line += &format!("\\u{:04x}", u32::from(letter)) }
    }
    line + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_keeps_every_character_and_shows_no_control() {
        let text = "é\x1b[2J\u{9b}\u{202e}\u{2028}🙂";
        let line = json_line(&text).unwrap();
        assert_eq!(line, "\"é\\u001b[2J\\u009b\\u202e\\u2028🙂\"\n");
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), text);
    }
}
