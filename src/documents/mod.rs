//! The running text of a text, Markdown, HTML or PDF file, in sentences that know their place.

pub mod html;
mod markdown;
mod pdf;
pub mod plain;

use std::{io::Read, path::Path};

use anyhow::{Context, Result, ensure};

use crate::{
    files::{Lines, extension, unpacked_name, whole_text},
    language::sentences,
    trace::{Line, Position, squeezed},
};

const MAX_DOCUMENT_BYTES: u64 = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Plain,
    Markdown,
    Html,
    Pdf,
}

#[derive(Debug, Default, PartialEq)]
pub struct Document {
    pub title: Option<String>,
    pub blocks: Vec<Block>,
}

#[derive(Debug, PartialEq)]
pub enum Block {
    Heading(String),
    /// A paragraph, list item or table row, with the line breaks that it has in its file.
    Text(String, Position),
}

impl Form {
    pub fn named(path: &Path) -> Option<Self> {
        Some(match extension(&unpacked_name(path)).as_str() {
            "txt" | "text" | "rst" => Self::Plain,
            "md" | "markdown" => Self::Markdown,
            "html" | "htm" | "xhtml" => Self::Html,
            "pdf" => Self::Pdf,
            _ => return None,
        })
    }
}

/// Enough to tell a form by, and to reach tar's mark.
pub const OPENING_BYTES: u64 = 512;

/// A file's first words, in lower case.
pub fn start_of(opening: &[u8]) -> String {
    String::from_utf8_lossy(opening).trim_start_matches(['\u{feff}', ' ', '\r', '\n']).to_lowercase()
}

pub fn is_html(start: &str) -> bool {
    start.starts_with("<!doctype html") || start.starts_with("<html")
}

/// A document's bytes, unless there are too many to hold.
pub fn read_whole(path: &Path, source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_DOCUMENT_BYTES + 1).read_to_end(&mut bytes).with_context(|| path.display().to_string())?;
    ensure!(bytes.len() as u64 <= MAX_DOCUMENT_BYTES, "{}: a document may have 128 MiB at most", path.display());
    Ok(bytes)
}

impl Document {
    pub fn parse(path: &Path, form: Form, bytes: &[u8]) -> Result<Self> {
        let text = || whole_text(Lines::new(path.display().to_string(), bytes)).map(|text| text.replace('\r', "\n"));
        Ok(match form {
            Form::Plain => plain::document(text()?.lines().zip((1..).map(Position::Line))),
            Form::Markdown => markdown::document(&text()?),
            Form::Html => html::document(&text()?),
            Form::Pdf => pdf::document(bytes).with_context(|| path.display().to_string())?,
        })
    }

    /// The sentences under each heading, numbered through the whole document.
    pub fn sections(&self) -> Vec<(Option<&str>, Vec<Line>)> {
        let (mut sections, mut numbers) = (vec![(None, Vec::new())], 0..);
        for block in &self.blocks {
            match (block, sections.last_mut()) {
                (Block::Text(text, position), Some((_, lines))) => {
                    let found = sentences_of(text, *position).zip(&mut numbers);
                    lines.extend(found.map(|(line, number)| Line { number, ..line }));
                }
                (Block::Heading(heading), _) => sections.push((Some(heading.as_str()), Vec::new())),
                _ => {}
            }
        }
        sections.retain(|(_, lines)| !lines.is_empty());
        sections
    }

    /// The first heading is the title, if the document opens with it.
    fn add_heading(&mut self, heading: &str) {
        match self.blocks.is_empty() && self.title.is_none() {
            _ if heading.trim().is_empty() => {}
            true => self.title = Some(squeezed(heading)),
            false => self.blocks.push(Block::Heading(squeezed(heading))),
        }
    }

    fn add_text(&mut self, text: String, position: Position) {
        if !text.trim().is_empty() {
            self.blocks.push(Block::Text(text, position));
        }
    }
}

fn sentences_of(text: &str, mut position: Position) -> impl Iterator<Item = Line> {
    let mut counted = 0;
    let worded = sentences(text).into_iter().filter(|range| text[range.clone()].contains(char::is_alphanumeric));
    worded.map(move |range| {
        if let Position::Line(number) = &mut position {
            *number += text[std::mem::replace(&mut counted, range.start)..range.start].matches('\n').count();
        }
        Line { text: squeezed(&text[range]), position: Some(position), ..Line::default() }
    })
}

/// A table's row as a sentence. Without its heading a cell says little.
fn row(headings: &[String], cells: &[String]) -> String {
    let cell = |(column, cell): (usize, &String)| match headings.get(column).map(|heading| squeezed(heading)) {
        Some(heading) if !heading.is_empty() => format!("{heading}: {}", squeezed(cell)),
        _ => squeezed(cell),
    };
    cells.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty()).map(cell).collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(form: Form, text: &str) -> Vec<String> {
        let document = Document::parse(Path::new("f"), form, text.as_bytes()).unwrap();
        let sections = document.sections().into_iter().flat_map(|(heading, lines)| {
            lines
                .into_iter()
                .map(move |line| format!("{} {:?} {}", heading.unwrap_or("-"), line.position.unwrap(), line.text))
        });
        document.title.iter().cloned().chain(sections).collect()
    }

    #[test]
    fn wrapped_text_is_joined_and_a_list_is_not() {
        let text = "Harlow Mill\n\nThe mill was built of stone by\nEdith Crane. It burned in\n1921. It is a ruin.\n\n- three floors\n- one wheel";
        let expected = [
            "Harlow Mill",
            "- Line(3) The mill was built of stone by Edith Crane.",
            "- Line(4) It burned in 1921.",
            "- Line(5) It is a ruin.",
            "- Line(7) three floors",
            "- Line(8) one wheel",
        ];
        assert_eq!(read(Form::Plain, text), expected);
        assert_eq!(read(Form::Plain, &format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected);
    }

    #[test]
    fn markdown_loses_its_markup_and_code() {
        let text = "---\ntitle: \"Harlow Mill\"\n---\nIt is a [**mill**](x.md).\nIt has `3` floors.![logo](a.png)\n\n```\nlet x;\n```\n\
            ## Owners\n| Name | From |\n|-|-|\n| Ann | 1804 |\n\n- one\n  - two";
        let expected = [
            "Harlow Mill",
            "- Line(4) It is a mill.",
            "- Line(5) It has 3 floors.",
            "Owners Line(13) Name: Ann; From: 1804",
            "Owners Line(15) one",
            "Owners Line(16) two",
        ];
        assert_eq!(read(Form::Markdown, text), expected);
    }

    #[test]
    fn html_loses_its_scripts_menus_and_footnote_marks() {
        let text = "<title>Mills | Home</title><script>x()</script><nav>Back</nav><h1>Harlow Mill</h1>\
            <p>It is <b>old</b> &amp; grey.<sup class=reference>[1]</sup><br>It leaks.<p hidden>No.</p>\
            <h2>Owners</h2><table><tr><th>Name<th>From<tr><td>Ann<td>1804</table>";
        let expected = [
            "Harlow Mill",
            "- Paragraph(1) It is old & grey.",
            "- Paragraph(1) It leaks.",
            "Owners Paragraph(2) Name: Ann; From: 1804",
        ];
        assert_eq!(read(Form::Html, text), expected);
    }
}
