//! A list that narrows as the user types: the palette, and the choosers of claim, corpus, theme and label.

use super::moves::stepped;
use crate::{
    trace::Edit,
    tui::{actions::Action, field::Field, theme::ThemeName},
};

#[derive(Clone)]
pub enum Choice {
    Action(Action),
    Edit(Edit),
    Claim(String),
    /// An index into the claim file.
    FileClaim(usize),
    /// Indices into the session's records.
    Record(usize),
    Forget(usize),
    Corpus(String),
    /// FEVER's dump, which takes too long to wait for here.
    Download,
    Theme(ThemeName),
}

pub struct Entry {
    pub label: String,
    pub detail: String,
    pub choice: Choice,
    /// The label and detail in lower case.
    searched: String,
}

pub struct Picker {
    pub title: String,
    pub field: Field,
    /// A position among the matches.
    pub selected: usize,
    entries: Vec<Entry>,
    matches: Vec<usize>,
    takes_edits: bool,
}

impl Picker {
    pub fn new(title: impl Into<String>, entries: impl IntoIterator<Item = (String, String, Choice)>) -> Self {
        let entry = |(label, detail, choice)| {
            let searched = format!("{label} {detail}").to_lowercase();
            Entry { label, detail, choice, searched }
        };
        let entries: Vec<_> = entries.into_iter().map(entry).collect();
        let matches = (0..entries.len()).collect();
        Self { title: title.into(), field: Field::default(), selected: 0, entries, matches, takes_edits: false }
    }

    pub fn taking_edits(self) -> Self {
        Self { takes_edits: true, ..self }
    }

    pub fn matches(&self) -> impl ExactSizeIterator<Item = &Entry> {
        self.matches.iter().map(|&index| &self.entries[index])
    }

    /// The text as an edit, if it has arguments and names no command.
    pub fn typed_edit(&self) -> Option<Result<Edit, String>> {
        let text = self.field.text().trim();
        let edit = (self.takes_edits && text.contains(' ')).then(|| text.parse::<Edit>());
        edit.filter(|edit| edit.is_ok() || self.matches.is_empty())
    }

    pub fn choice(&self) -> Result<Choice, String> {
        match self.typed_edit() {
            Some(edit) => edit.map(Choice::Edit),
            None => Ok(self.matches().nth(self.selected).ok_or("Nothing matches.")?.choice.clone()),
        }
    }

    pub fn move_by(&mut self, by: isize) {
        self.selected = stepped(Some(self.selected), by, self.matches.len());
    }

    pub fn filter(&mut self) {
        let wanted = self.field.text().trim().to_lowercase();
        let ranked = self.entries.iter().enumerate().filter_map(|(index, entry)| Some((entry.rank(&wanted)?, index)));
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        self.matches = ranked.into_iter().map(|(_, index)| index).collect();
        self.selected = 0;
    }
}

impl Entry {
    /// Best is the whole label, then its start, then words from anywhere, then the label's letters in order.
    fn rank(&self, wanted: &str) -> Option<usize> {
        let mut letters = self.label.chars();
        [
            self.label.eq_ignore_ascii_case(wanted),
            self.searched.starts_with(wanted),
            wanted.split(' ').all(|word| self.searched.contains(word)),
            wanted.chars().all(|letter| letters.any(|other| other.eq_ignore_ascii_case(&letter))),
        ]
        .iter()
        .position(|&holds| holds)
    }
}
