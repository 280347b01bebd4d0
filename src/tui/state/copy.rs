//! What goes to the clipboard.

use super::{App, Effect};
use crate::trace::{Evidence, PLAIN, Place, Verifiers, printable, shell_word};

impl App {
    pub(super) fn copy_selection(&mut self) {
        let Some(pane) = self.focused_pane() else { return };
        match self.selected().filter(|_| pane.follows_selection).and_then(|item| self.words_of(item)) {
            Some(words) => self.copy("the row", printable(&words)),
            None => self.copy("the pane", pane.sheet.plain()),
        }
    }

    pub(super) fn copy_command(&mut self) {
        match self.command_line() {
            Some(command) => self.copy("the command", command),
            None => self.warn("`hopscope check` cannot take this claim's own titles and phrases."),
        }
    }

    fn copy(&mut self, what: &str, text: String) {
        self.effects.push(Effect::Copy(text));
        self.note(format!("Sent {what} to the terminal's clipboard."));
    }

    /// The shell command that gives the same trace without the explorer, if there is one.
    fn command_line(&self) -> Option<String> {
        let query = Some(self.case.query()).filter(|query| query.phrases.is_none())?;
        let option = |name: &str, value: &str| format!("--{name}={}", shell_word(value));
        let mut words = vec!["hopscope check".to_owned(), option("corpus", &self.worker.corpus)];
        let calibration = self.setup().and_then(|setup| setup.calibration.as_ref()).filter(|(name, _)| name != PLAIN);
        words.extend(calibration.map(|(name, _)| option("calibration", name)));
        words.extend(self.worker.checkpoint.iter().map(|folder| option("checkpoint", &folder.to_string_lossy())));
        words.extend(
            self.worker.setup.iter().flat_map(|setup| &setup.background).map(|file| option("background", file)),
        );
        let model = self.worker.setup.as_ref().and_then(|setup| setup.model.as_ref());
        words.extend(model.map(|model| option(model.option(), &model.spec)));
        if query.verifiers != Verifiers::Both {
            words.push(option("verifier", &format!("{:?}", query.verifiers).to_lowercase()));
        }
        match &query.evidence {
            Evidence::Retrieved => {}
            Evidence::Given(passages) if passages.is_empty() => words.push("--no-evidence".to_owned()),
            Evidence::Given(passages) if passages.iter().any(|passage| !passage.title.is_empty()) => return None,
            Evidence::Given(passages) => words.extend(passages.iter().map(|passage| option("evidence", &passage.text))),
            Evidence::Gold(places) => {
                words.extend(places.iter().map(|Place(page, line)| option("gold", &format!("{page}:{line}"))));
            }
        }
        words.extend(query.edits.iter().map(|edit| option("edit", &edit.to_string())));
        Some(format!("{} -- {}", words.join(" "), shell_word(&query.claim)))
    }
}
