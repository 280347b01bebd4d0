//! The text of a document, in sentences that know their place and keep what they need to be understood.

mod docx;
mod evidence;
mod form;
pub mod html;
mod markdown;
mod pdf;
mod plain;
mod records;
mod table;
mod text;
mod units;

pub use evidence::{Section, section_title};
pub use form::{Form, OPENING_BYTES, is_html, read_whole, start_of};
use text::Text;
pub use units::Unit;

use crate::trace::{
    Position,
    answer::{Aside, Cell},
    squeezed,
};

#[derive(Debug, Default)]
pub struct Document {
    pub title: Option<String>,
    /// What could not be read, such as a damaged page.
    pub warnings: Vec<String>,
    blocks: Vec<Block>,
    /// The text of a plain or Markdown file, into which the blocks point.
    file_text: String,
}

#[derive(Debug)]
struct Block {
    kind: Kind,
    /// How many lists, quotations and tables it lies in.
    depth: usize,
    text: Text,
}

#[derive(Debug, PartialEq)]
enum Kind {
    /// Its level, from 1. A title that is marked as such has 0.
    Heading(usize),
    Paragraph,
    Row(Vec<Cell>),
    Aside(Aside),
    /// The lead-ins at this depth and below are over, as at the edges of a table.
    End,
}

impl Document {
    /// Text with a paragraph or a list's item on each line, all at one place in its file.
    pub fn of_paragraphs(paragraphs: impl IntoIterator<Item = String>, position: Position) -> Self {
        let mut document = Self::default();
        for paragraph in paragraphs {
            let item = plain::after_marker(&paragraph);
            document.add_paragraph(item.is_some().into(), Text::at(item.unwrap_or(&paragraph), position));
        }
        document
    }

    /// Code is no evidence.
    pub fn code_blocks(&self) -> usize {
        self.blocks.iter().filter(|block| block.kind == Kind::Aside(Aside::Code)).count()
    }

    /// The first heading is the title, if the document opens with it.
    fn add_heading(&mut self, level: usize, text: Text) {
        let is_first = self.blocks.iter().all(|block| matches!(block.kind, Kind::Aside(_)));
        if is_first && self.title.is_none() && !text.is_blank() {
            self.title = Some(squeezed(&text.words));
        }
        self.add(Kind::Heading(level), 0, text);
    }

    fn add_paragraph(&mut self, depth: usize, text: Text) {
        self.add(Kind::Paragraph, depth, text);
    }

    /// A table that follows a list is not introduced by that list's lead-in.
    fn close_lists(&mut self, depth: usize) {
        if self.blocks.last().is_some_and(|last| last.depth > depth) {
            self.add(Kind::End, depth, Text::default());
        }
    }

    fn add(&mut self, kind: Kind, depth: usize, text: Text) {
        if kind == Kind::End || !text.is_blank() {
            self.blocks.push(Block { kind, depth, text });
        }
    }
}

#[cfg(test)]
mod tests;
