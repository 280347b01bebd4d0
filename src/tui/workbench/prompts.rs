//! The questions that the workbench asks, and what it does with the answers.

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;

use super::{Mode, SAVED, View, Workbench, actions::Action};
use crate::{
    analysis::{
        sample::{Sample, Stratify},
        study::{Change, Revision},
    },
    tui::field::Field,
};

const DRAW_SYNTAX: &str = "NAME SIZE, then optionally: seed N, and by gold, predicted, cell or blame";

pub struct Prompt {
    pub title: String,
    pub help: String,
    pub field: Field,
    action: Action,
    /// The tag or the filter that the question is about.
    subject: String,
}

impl Workbench {
    pub(super) fn ask(&mut self, action: Action) -> Result<()> {
        let filter = self.place.filter.clone();
        let subject = match action {
            Action::Draw if filter.is_empty() => "failed".to_owned(),
            Action::SaveSlice if filter.is_empty() => bail!("Type a filter first, after /."),
            Action::DefineTag | Action::RenameTag => self.selected_tag()?,
            Action::Point => self.tag_to_point()?,
            _ => filter,
        };
        let (title, text, help) = match action {
            Action::Draw => {
                let name = (1..).map(|number| format!("s{number}")).find(|name| !self.study.samples.contains_key(name));
                (format!("draw from “{subject}”"), format!("{} 200 seed 1", name.unwrap_or_default()), DRAW_SYNTAX)
            }
            Action::SaveSlice => (format!("save “{subject}”"), String::new(), "A name for the slice."),
            Action::Note => ("note".to_owned(), self.judgement()?.note, "With no text, the note is removed."),
            Action::Point => {
                let help = "A sentence's number, or words of the claim. With no text, the pointer is removed.";
                (format!("point {subject} at"), String::new(), help)
            }
            Action::DefineTag => {
                let definition = self.study.codebook.get(&subject).map(|tag| tag.definition.clone());
                (format!("define {subject}"), definition.unwrap_or_default(), "When the tag applies.")
            }
            Action::RenameTag => {
                let help = "A new name. Another tag's name merges the two, and queues their claims to be revisited.";
                (format!("rename {subject}"), String::new(), help)
            }
            _ => (
                "add a tag".to_owned(),
                String::new(),
                "Its name, then optionally a letter for its key, then its definition.",
            ),
        };
        self.mode = Mode::Prompt(Prompt { title, help: help.to_owned(), field: Field::new(&text), action, subject });
        Ok(())
    }

    pub(super) fn answer(&mut self, prompt: &Prompt) -> Result<()> {
        let (text, subject) = (prompt.field.text().trim(), prompt.subject.clone());
        let name = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-");
        let revision = match prompt.action {
            Action::Draw => return self.draw_sample(&subject, &text.to_lowercase()),
            Action::Note => return self.record(vec![Change::Note { text: text.to_owned() }], "note"),
            Action::Point => return self.point_tag(&subject, text),
            Action::SaveSlice => {
                self.study.save_slice(&name, Some(&subject)).context("NOT saved")?;
                self.note(format!("Saved as slice:{name}."));
                return Ok(());
            }
            Action::DefineTag => Revision::Define { tag: subject, definition: text.to_owned() },
            Action::RenameTag => Revision::Rename { tag: subject, to: name },
            _ => new_tag(text),
        };
        self.revise(revision)
    }

    pub(super) fn revisit_tag(&mut self) -> Result<()> {
        self.revise(Revision::Revisit { tag: self.selected_tag()? })
    }

    pub(super) fn delete_slice(&mut self) -> Result<()> {
        let saved = self.slices.get(self.place.spot).filter(|(heading, _)| *heading == SAVED);
        let (_, slice) = saved.cloned().context("Select a saved slice first.")?;
        self.study.save_slice(&slice.name, None)?;
        self.note(format!("Deleted {}, which was: {}", slice.name, slice.filter));
        Ok(())
    }

    fn revise(&mut self, revision: Revision) -> Result<()> {
        self.study.revise(revision).context("NOT saved")?;
        self.note("Saved the codebook.");
        Ok(())
    }

    fn selected_tag(&self) -> Result<String> {
        self.study.tag_names().into_iter().nth(self.place.spot).context("Select a tag first.")
    }

    fn draw_sample(&mut self, filter: &str, text: &str) -> Result<()> {
        let words: Vec<_> = text.split_whitespace().collect();
        ensure!(words.len() >= 2, "Write {DRAW_SYNTAX}.");
        let number = |word: &str| word.parse::<u64>().with_context(|| format!("“{word}” is not a whole number"));
        let (name, size, mut seed, mut by) = (words[0], number(words[1])?, 1, None);
        for option in words[2..].chunks(2) {
            match option {
                ["seed", value] => seed = number(value)?,
                ["by", value] => {
                    by = Some(Stratify::from_str(value, true).map_err(|_| anyhow!("Write {DRAW_SYNTAX}."))?)
                }
                _ => bail!("Write {DRAW_SYNTAX}."),
            }
        }
        let sample = Sample::draw(&self.study, filter, size as usize, seed, by)?;
        self.study.save_sample(name, &sample).context("NOT saved")?;
        self.note(format!("Saved: {}.", sample.describe()));
        self.go_to(View::Tag, &format!("sample:{name}"))
    }
}

fn new_tag(text: &str) -> Revision {
    let split = |text| str::split_once(text, ' ').map_or((text, ""), |(word, rest)| (word, rest.trim()));
    let (name, rest) = split(text);
    // A capital, such as "A", opens the definition.
    let key = split(rest).0.parse::<char>().ok().filter(|key| key.is_lowercase());
    let definition = if key.is_some() { split(rest).1 } else { rest };
    Revision::Add { name: name.to_lowercase(), key, definition: definition.to_owned() }
}
