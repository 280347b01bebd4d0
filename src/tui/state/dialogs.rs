//! Opens prompts and pickers, and acts on what they return.

use std::{mem, path::PathBuf};

use clap::ValueEnum;

use super::{App, Effect, Mode, Picker, View, claims::EXAMPLES, picker::Choice};
use crate::{
    export::Format,
    session::{Spot, Stop},
    trace::{Edit, WIKIPEDIA},
    tui::{
        actions::{Action, COMMANDS, Group},
        field::Field,
        theme::{Theme, ThemeName},
    },
};

/// The corpus that `corpus add` fetches by this name: the opening of every Wikipedia article of 2017.
const FEVER: &str = "fever";

/// A question with a line of text for its answer.
pub struct Prompt {
    pub title: String,
    pub help: String,
    pub field: Field,
    purpose: Purpose,
}

#[derive(Clone, Copy)]
enum Purpose {
    /// The title and the answer together spell an edit.
    Edit,
    Search,
    Checkpoint,
    Note,
    SaveAs,
    Export,
}

impl Prompt {
    pub(super) fn edit(command: String, text: &str, help: &str) -> Self {
        Self::new(Purpose::Edit, &command, text, help)
    }

    fn new(purpose: Purpose, title: &str, text: &str, help: &str) -> Self {
        Self { title: title.to_owned(), help: help.to_owned(), field: Field::new(text), purpose }
    }
}

impl App {
    pub(super) fn ask_for_search(&mut self) {
        self.mode = Mode::Prompt(Prompt::new(Purpose::Search, "search", "", "Words to find in the rows of this view."));
    }

    pub(super) fn ask_for_checkpoint(&mut self) {
        let folder = self.worker.checkpoint.as_deref().map(|folder| folder.to_string_lossy()).unwrap_or_default();
        let help = "A folder of trained weights, or “paper” for the papers' models. With no text, the built-in ones.";
        self.mode = Mode::Prompt(Prompt::new(Purpose::Checkpoint, "checkpoint", &folder, help));
    }

    pub(super) fn ask_for_note(&mut self) {
        let note = self.stop().and_then(|stop| self.recorder.session.note(stop)).unwrap_or_default();
        self.mode =
            Mode::Prompt(Prompt::new(Purpose::Note, "note", note, "It is shown at this step, and a demo stops here."));
    }

    pub(super) fn ask_for_session_file(&mut self) {
        self.mode = Mode::Prompt(Prompt::new(Purpose::SaveAs, "save as", "", "A new file, such as talk.json."));
    }

    pub(super) fn ask_for_export_file(&mut self) {
        let help = "A new file that ends in .html, .svg, .pdf, .txt, .md, .csv, .dot, .json or .cast.";
        self.mode = Mode::Prompt(Prompt::new(Purpose::Export, "export", "", help));
    }

    pub(super) fn pick_record(&mut self) {
        let entries = self.recorder.session.records.iter().enumerate().map(|(index, record)| {
            let (query, label) =
                (&record.trace.query, record.trace.verdict.map_or("", |verdict| verdict.probs.label().name()));
            let edits: String = query.edits.iter().map(|edit| format!("✎ {edit} · ")).collect();
            ((index + 1).to_string(), format!("{label:<15}  {edits}{}", query.claim), Choice::Record(index))
        });
        let mut picker = Picker::new("session", entries);
        picker.selected = self.stop().map_or(0, |stop| stop.record);
        self.mode = Mode::Picker(picker);
    }

    pub(super) fn offer_to_forget(&mut self) {
        let entry = |stop: Stop| {
            ("forget".to_owned(), "this trace and its notes, for good".to_owned(), Choice::Forget(stop.record))
        };
        self.mode = Mode::Picker(Picker::new("take it out of the session?", self.stop().map(entry)));
    }

    /// It asks first, since a stray key must not send a claim anywhere.
    pub(super) fn offer_wikipedia(&mut self) {
        let stored = match self.worker.corpora.iter().any(|name| name == FEVER) {
            true => (FEVER.to_owned(), "on this machine: sends nothing".to_owned(), Choice::Corpus(FEVER.to_owned())),
            false => ("download".to_owned(), "1.7 GB, then 5 GB on disk; it resumes".to_owned(), Choice::Download),
        };
        self.mode = Mode::Picker(Picker::new("search Wikipedia?", [wikipedia(), stored]));
    }

    pub(super) fn pick_command(&mut self) {
        self.rest();
        let offered = COMMANDS.iter().filter(|command| command.group != Group::Typing);
        let mut offered: Vec<_> = offered.filter(|command| command.action != Action::Palette).collect();
        offered.sort_by_key(|command| (self.allows(command.action).is_err(), command.group == Group::Move));
        let entries = offered.iter().map(|c| (c.name.to_owned(), c.help.to_owned(), Choice::Action(c.action)));
        self.mode = Mode::Picker(Picker::new("a command, or an edit such as “drop 2”", entries).taking_edits());
    }

    pub(super) fn pick_claim(&mut self) {
        let from_file = self.claim.file.iter().enumerate().map(|(index, (claim, _))| {
            let label = claim.label_name();
            (claim.id.clone(), format!("{label:<15}  {}", claim.text), Choice::FileClaim(index))
        });
        let history = self.claim.history.iter().map(|claim| ("recent", claim.as_str()));
        let others = history.chain(EXAMPLES.map(|claim| ("example", claim)));
        let others = others.map(|(kind, claim)| (kind.to_owned(), claim.to_owned(), Choice::Claim(claim.to_owned())));
        self.mode = Mode::Picker(Picker::new("claims", from_file.chain(others)));
    }

    pub(super) fn pick_corpus(&mut self) {
        let entry = |name: &String| (name.clone(), in_use(*name == self.worker.corpus), Choice::Corpus(name.clone()));
        self.mode = Mode::Picker(Picker::new("corpus", self.worker.corpora.iter().map(entry).chain([wikipedia()])));
    }

    pub(super) fn pick_theme(&mut self) {
        let entries = ThemeName::value_variants().iter().filter_map(|&theme| {
            let name = theme.to_possible_value()?.get_name().to_owned();
            Some((name, in_use(theme == self.theme.name), Choice::Theme(theme)))
        });
        self.mode = Mode::Picker(Picker::new("theme", entries));
    }

    /// Enter, wherever the user is typing. A dialog whose answer will not do stays open.
    pub(super) fn submit(&mut self) {
        let dialog = mem::replace(&mut self.mode, Mode::Claim);
        let accepted = match &dialog {
            Mode::Prompt(prompt) => self.answer(prompt),
            Mode::Picker(picker) => picker.choice().map(|choice| self.take(choice)),
            _ => return self.submit_claim(),
        };
        if let Err(fault) = accepted {
            self.mode = dialog;
            self.warn(fault);
        }
    }

    fn answer(&mut self, prompt: &Prompt) -> Result<(), String> {
        self.rest();
        let text = prompt.field.text().trim();
        match prompt.purpose {
            Purpose::Edit => self.apply([format!("{} {text}", prompt.title).parse::<Edit>()?]),
            Purpose::Search if text.is_empty() => self.cursor.search.clear(),
            Purpose::Search => {
                self.cursor.search = text.to_owned();
                self.find(0);
            }
            Purpose::Checkpoint => {
                self.open(self.worker.corpus.clone(), (!text.is_empty()).then(|| path(text)));
            }
            Purpose::Note => self.set_note(text),
            Purpose::SaveAs if text.is_empty() => return Err("Give the file a name.".to_owned()),
            Purpose::SaveAs => self.effects.push(Effect::SaveAs(self.session(), path(text))),
            Purpose::Export => {
                Format::of_file(&path(text)).map_err(|fault| format!("Please {fault}."))?;
                self.export(path(text));
            }
        }
        Ok(())
    }

    fn take(&mut self, choice: Choice) {
        self.rest();
        match choice {
            Choice::Action(action) => self.perform(action),
            Choice::Edit(edit) => self.apply([edit]),
            Choice::Claim(claim) => self.check_afresh(claim),
            Choice::FileClaim(index) => self.check_from_file(index),
            Choice::Record(record) => self.replay(Stop { record, spot: Spot::of(View::Verdict) }),
            Choice::Forget(record) => self.forget(record),
            Choice::Corpus(corpus) => self.open(corpus, self.worker.checkpoint.clone()),
            Choice::Download => {
                let command = format!("hopscope corpus add {FEVER}");
                let key = self.keymap.name(Action::Corpus);
                self.note(format!(
                    "Run “{command}” (now copied) in another terminal. Once it is done, start again and press {key}."
                ));
                self.effects.push(Effect::Copy(command));
            }
            Choice::Theme(theme) => self.theme = Theme::new(theme, &self.styles),
        }
    }
}

/// No shell has expanded the tilde.
fn path(typed: &str) -> PathBuf {
    let in_home = typed.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| typed.into())
}

fn wikipedia() -> (String, String, Choice) {
    let detail = "live: sends the words of each claim to en.wikipedia.org".to_owned();
    (WIKIPEDIA.to_owned(), detail, Choice::Corpus(WIKIPEDIA.to_owned()))
}

fn in_use(is: bool) -> String {
    if is { "in use" } else { "" }.to_owned()
}
