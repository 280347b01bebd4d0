//! Asks once for the contact that Wikimedia wants.

use std::io::{IsTerminal, Write, stderr, stdin};

use anyhow::Result;

use super::output::note;
use crate::{corpus::Contact, home::Home};

/// Only a person at a terminal is asked.
pub fn ask_once(corpus: &str) -> Result<()> {
    let contact = Contact::new(&Home::find()?);
    if !(contact.is_wanted(corpus) && stdin().is_terminal() && stderr().is_terminal()) {
        return Ok(());
    }
    note("Wikimedia allows few requests unless they say how to reach you. Your answer goes to Wikimedia alone.");
    loop {
        write!(stderr(), "Your email or web address, or Enter for none: ")?;
        let mut answer = String::new();
        stdin().read_line(&mut answer)?;
        match contact.save(&answer) {
            Err(fault) if !answer.trim().is_empty() => note(format!("{fault:#}")),
            saved => return saved,
        }
    }
}
