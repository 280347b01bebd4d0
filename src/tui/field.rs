//! A line of text being typed, with the shell's editing keys.

use crossterm::event::{KeyCode, KeyModifiers};
use tui_input::{Input, InputRequest};

use super::keys::Key;
use crate::trace::{MAX_CLAIM_CHARS, Span, printable};

#[derive(Clone, Debug, Default)]
pub struct Field(Input);

impl Field {
    pub fn new(text: &str) -> Self {
        Self(Input::new(printable(text)))
    }

    pub fn text(&self) -> &str {
        self.0.value()
    }

    /// In characters.
    pub fn cursor(&self) -> usize {
        self.0.cursor()
    }

    pub fn is_at_end(&self) -> bool {
        self.cursor() == self.text().chars().count()
    }

    pub fn move_to(&mut self, cursor: usize) {
        self.0.handle(InputRequest::SetCursor(cursor));
    }

    /// Puts `text` in the place of the `replaced` characters before the cursor.
    pub fn insert(&mut self, text: &str, replaced: usize) -> Result<(), String> {
        let span = Span::new(self.cursor().saturating_sub(replaced), self.cursor());
        let whole = span.replaced(self.text(), &printable(text));
        let length = whole.chars().count();
        if length > MAX_CLAIM_CHARS {
            return Err(format!("That would make {length} characters, and the limit is {MAX_CLAIM_CHARS}."));
        }
        self.0 = Input::new(whole).with_cursor(span.start + text.chars().count());
        Ok(())
    }

    /// Moves or deletes, if `key` is one that does.
    pub fn edit(&mut self, key: Key) {
        use InputRequest::*;
        use KeyCode::*;
        const PLAIN: KeyModifiers = KeyModifiers::NONE;
        const CTRL: KeyModifiers = KeyModifiers::CONTROL;
        const ALT: KeyModifiers = KeyModifiers::ALT;
        self.0.handle(match (key.modifiers, key.code) {
            (PLAIN, Backspace) => DeletePrevChar,
            (PLAIN, Delete) | (CTRL, Char('d')) => DeleteNextChar,
            (PLAIN, Left) | (CTRL, Char('b')) => GoToPrevChar,
            (PLAIN, Right) | (CTRL, Char('f')) => GoToNextChar,
            (CTRL | ALT, Left) | (ALT, Char('b')) => GoToPrevWord,
            (CTRL | ALT, Right) | (ALT, Char('f')) => GoToNextWord,
            (PLAIN, Home) | (CTRL, Char('a')) => GoToStart,
            (PLAIN, End) | (CTRL, Char('e')) => GoToEnd,
            (CTRL, Char('w')) | (ALT, Backspace) => DeletePrevWord,
            (CTRL, Delete) | (ALT, Char('d')) => DeleteNextWord,
            (CTRL, Char('u')) => DeleteFromStart,
            (CTRL, Char('k')) => DeleteTillEnd,
            _ => return,
        });
    }
}
