//! Sentences from a label and its value, from a row, and from a predicate with no subject.

use anyhow::Result;

use super::{
    Wording,
    grammar::{ACTIVE_ONLY, PREPOSITIONS, closed, is_past, lower_case_words, needs_more},
};
use crate::{language::chatter::capitalised, trace::answer::Cell};

/// What follows these without a preposition is a place.
const PLACING: [&str; 5] = ["born", "died", "located", "based", "headquartered"];

impl Wording<'_> {
    /// The first cell names what the others are about.
    pub(super) fn row(&mut self, cells: &[Cell], topic: Option<&str>) -> Result<String> {
        let is_generic =
            |cell: &Cell| ["value", "details", "detail", "information"].contains(&&*cell.header.to_lowercase());
        match cells {
            [cell] => self.labelled(&cell.header, &cell.value, topic),
            [name, value] if is_generic(value) => self.labelled(&name.value, &value.value, topic),
            _ => {
                let words = |cell: &Cell| {
                    if cell.header.is_empty() { cell.value.clone() } else { format!("{}: {}", cell.header, cell.value) }
                };
                let Some((first, others)) =
                    cells.split_first().filter(|(_, others)| others.iter().all(|cell| !cell.header.is_empty()))
                else {
                    return Ok(cells.iter().map(words).collect::<Vec<_>>().join("; "));
                };
                let mut clauses = Vec::new();
                for cell in others {
                    let clause = self.labelled(&cell.header, &cell.value, Some(&first.value))?;
                    clauses.push(clause.trim_end_matches('.').replacen(
                        "The ",
                        if clauses.is_empty() { "The " } else { "the " },
                        1,
                    ));
                }
                Ok(closed(&clauses.join(", and ")))
            }
        }
    }

    /// "Opened" or "Designer", and its value.
    pub(super) fn labelled(&mut self, label: &str, value: &str, topic: Option<&str>) -> Result<String> {
        let (name, value) = (lower_case_words(label), value.trim_end_matches('.'));
        let first = name.split(' ').next().unwrap_or_default();
        let sentence = if name.is_empty() {
            value.to_owned()
        } else if is_past(first) && (name == first || needs_more(&name)) {
            let auxiliary = if ACTIVE_ONLY.contains(&first) { "" } else { "was " };
            let subject = topic.map(|topic| format!("{topic} {auxiliary}")).unwrap_or_default();
            format!("{subject}{name} {}{value}", if name == first { preposition(first, value) } else { "" })
        } else {
            let verb =
                if name.ends_with('s') && !name.ends_with("ss") && !name.ends_with("us") { "include" } else { "is" };
            let owner = topic.map(|topic| format!(" of {topic}")).unwrap_or_default();
            format!("The {name}{owner} {verb} {}", self.uncapitalised(value)?)
        };
        Ok(closed(&capitalised(&sentence)))
    }

    /// "Won a prize" or "Not open to cars", after its subject.
    pub(super) fn predicate(&mut self, text: &str, subject: Option<&str>) -> Result<Option<String>> {
        let (Some(subject), false) = (subject, self.has_subject(text)?) else { return Ok(None) };
        let mut words = text
            .split(' ')
            .map(str::to_lowercase)
            .skip_while(|word| ["not", "never", "also", "first"].contains(&&**word));
        let (Some(first), Some(second)) = (words.next(), words.next()) else { return Ok(None) };
        let rest = text.chars().take(1).flat_map(char::to_lowercase).chain(text.chars().skip(1)).collect::<String>();
        let before_preposition = PREPOSITIONS.contains(&&*second);
        let auxiliary = if is_past(&first) {
            if before_preposition && !ACTIVE_ONLY.contains(&&*first) { "was " } else { "" }
        } else if first.ends_with('s') && !first.ends_with("ss") && self.is_tagged(text, &first, &["VERB", "AUX"])? {
            ""
        } else if before_preposition && self.is_tagged(text, &first, &["ADJ"])? {
            "is "
        } else {
            return Ok(None);
        };
        // "Related topics" has a participle too, but is a noun phrase.
        let is_attribute = is_past(&first) && !before_preposition && text.split(' ').count() < 3;
        Ok((!is_attribute).then(|| closed(&capitalised(&format!("{subject} {auxiliary}{rest}")))))
    }
}

/// What joins "opened" to "1911", "3 May 1911" or "Ann Crane", with its space.
fn preposition(participle: &str, value: &str) -> &'static str {
    let words: Vec<_> = value.split([' ', ',']).collect();
    if PREPOSITIONS.contains(&words[0]) {
        ""
    } else if words.len() > 2 && words.iter().take(2).any(|word| word.parse::<u8>().is_ok()) {
        "on "
    } else if value.contains(char::is_numeric) || PLACING.contains(&participle) {
        "in "
    } else {
        "by "
    }
}
