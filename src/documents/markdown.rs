//! CommonMark with GitHub's tables. Pictures and what is struck out are left out.

use std::{mem::take, ops::Range};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{Document, Kind, Text, html, plain, table::Row};
use crate::{
    language::{is_closed, lowered, raised},
    trace::{Position, answer::Aside},
};

/// A line in bold is a heading below all others.
const BOLD_LEVEL: usize = 7;

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    line_starts: Vec<usize>,
    document: Document,
    text: Text,
    depth: usize,
    hidden: usize,
    /// The text is an item by a bullet that Markdown does not know.
    is_bulleted: bool,
    is_fenced: bool,
    /// How to write the words within a `<sup>` or `<sub>`.
    script: Option<fn(&str, &str) -> String>,
    is_link: bool,
    cells: Vec<String>,
    rows: Vec<Row>,
}

pub fn document(source: &str) -> Document {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    // Two spaces have as many bytes, so offsets hold.
    let source = &source.replace('\u{a0}', "  ");
    let line_starts = source.match_indices('\n').map(|(at, _)| at + 1).collect();
    let mut reader = Reader { source, line_starts, ..Reader::default() };
    Parser::new_ext(source, options).into_offset_iter().for_each(|(event, range)| reader.take(event, range));
    reader.document
}

impl Reader<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Image { .. } | Tag::Strikethrough) => self.hidden += 1,
            Event::End(TagEnd::Image | TagEnd::Strikethrough) => self.hidden -= 1,
            Event::Start(Tag::Link { .. }) => self.is_link = true,
            Event::End(TagEnd::Link) => self.is_link = false,
            Event::Text(words) | Event::Code(words) if self.hidden == 0 => self.add_words(&words, range),
            Event::TaskListMarker(false) => self.add_words("Not done: ", range),
            Event::InlineHtml(tag) => match tag.to_lowercase().trim_matches(['<', '>', ' ']) {
                "sup" => self.script = Some(raised),
                "sub" => self.script = Some(lowered),
                "/sup" | "/sub" => self.script = None,
                name if name.starts_with("br") => self.text.words.push(' '),
                _ => {}
            },
            Event::SoftBreak | Event::HardBreak => self.break_line(range.end),
            Event::Start(Tag::List(_) | Tag::BlockQuote(_)) => {
                self.end_paragraph();
                self.depth += 1;
            }
            Event::End(TagEnd::List(_) | TagEnd::BlockQuote(_)) => self.depth -= 1,
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_paragraph();
                // Indented text is prose as often as it is code.
                self.is_fenced = matches!(kind, CodeBlockKind::Fenced(_));
            }
            Event::End(TagEnd::CodeBlock) if self.is_fenced => {
                self.document.add(Kind::Aside(Aside::Code), self.depth, take(&mut self.text));
            }
            Event::End(TagEnd::Paragraph) if self.depth == 0 && is_bold_heading(&self.source[range.clone()]) => {
                self.document.add_heading(BOLD_LEVEL, take(&mut self.text));
            }
            Event::Start(Tag::Table(_) | Tag::Heading { .. } | Tag::Paragraph | Tag::HtmlBlock)
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::CodeBlock) => self.end_paragraph(),
            Event::End(TagEnd::HtmlBlock) => self.add_html(range),
            Event::End(TagEnd::MetadataBlock(_)) => self.add_front_matter(),
            Event::End(TagEnd::Heading(level)) => self.document.add_heading(level as usize, take(&mut self.text)),
            Event::End(TagEnd::TableCell) => self.cells.push(take(&mut self.text).words),
            Event::End(end @ (TagEnd::TableHead | TagEnd::TableRow)) => {
                let row = Row::new(take(&mut self.cells), Some(end == TagEnd::TableHead), self.position(range.start));
                let origin = range.start..range.start + self.source[range].trim_end().len();
                self.rows.push(Row { origin: Some(origin), ..row });
            }
            Event::End(TagEnd::Table) => self.document.add_table(take(&mut self.rows), self.depth),
            _ => {}
        }
    }

    fn add_words(&mut self, mut words: &str, mut range: Range<usize>) {
        if self.text.words.is_empty()
            && words.starts_with('•')
            && let Some(item) = plain::after_marker(words)
        {
            (range.start, words, self.is_bulleted) = (range.start + words.len() - item.len(), item, true);
        }
        let is_citation = self.is_link && words.len() <= 2 && words.parse::<u8>().is_ok();
        let words = match self.script {
            Some(write) => write(&self.text.words, words),
            None if is_citation => format!("[{words}]"),
            None => words.to_owned(),
        };
        self.text.push(&words, self.position(range.start), Some(range));
    }

    /// Chat models start a new point on a new line, with a bullet or a bold label, and leave no blank line before it.
    fn break_line(&mut self, next_start: usize) {
        let next = self.source[next_start..].lines().next().unwrap_or_default().trim_start();
        let is_labelled = next.starts_with("**") && (next.contains(":**") || next.contains("**:"));
        let is_footnote = next.starts_with('[') && plain::after_marker(next).is_some();
        let is_finished = is_closed(&self.text.words) || self.text.words.ends_with(':') || self.is_bulleted;
        if is_footnote && is_finished {
            self.end_paragraph();
            self.is_bulleted = true;
        } else if is_labelled || next.starts_with('•') {
            self.end_paragraph();
        } else {
            self.text.words.push('\n');
        }
    }

    fn end_paragraph(&mut self) {
        let depth = self.depth + usize::from(take(&mut self.is_bulleted));
        self.script = None;
        self.document.add_paragraph(depth, take(&mut self.text));
    }

    fn add_html(&mut self, range: Range<usize>) {
        self.document.close_lists(self.depth);
        for block in html::document(&self.source[range.clone()]).blocks {
            let mut text = Text::default();
            text.push(&block.text.words, self.position(range.start), Some(range.clone()));
            match block.kind {
                Kind::Heading(level) => self.document.add_heading(level, text),
                kind => self.document.add(kind, self.depth + block.depth, text),
            }
        }
    }

    /// Text between two rules at the top of a file is prose, unless it has keys.
    fn add_front_matter(&mut self) {
        let words = &self.text.words;
        if !words.lines().next().is_some_and(|line| line.split(' ').next().is_some_and(|key| key.ends_with(':'))) {
            return self.end_paragraph();
        }
        let title = words.lines().find_map(|line| line.strip_prefix("title:"));
        self.document.title = title.map(|title| title.trim().trim_matches(['"', '\'']).to_owned());
        self.document.add(Kind::Aside(Aside::Code), 0, take(&mut self.text));
    }

    fn position(&self, byte: usize) -> Position {
        Position::Line(1 + self.line_starts.partition_point(|&start| start <= byte))
    }
}

fn is_bold_heading(paragraph: &str) -> bool {
    let words = paragraph.trim().strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    words.is_some_and(|words| !words.contains(['*', '\n']) && plain::could_be_title(words))
}
