//! What a reader of a web page would read: no scripts, menus or footnote marks.

use std::mem::take;

use scraper::{ElementRef, Html, Node};

use super::{
    Document, Kind, Text,
    table::{MAX_COLUMN_SPAN, MAX_REPEATED_BYTES, Row},
};
use crate::{
    language::{lowered, raised},
    trace::{Position, answer::Aside, squeezed},
};

const HIDDEN: [&str; 12] =
    ["head", "script", "style", "template", "noscript", "nav", "button", "select", "svg", "del", "s", "annotation"];
/// MediaWiki's footnotes, edit links, contents and signposts.
const HIDDEN_CLASSES: [&str; 6] = ["reference", "references", "mw-editsection", "toc", "hatnote", "navbox"];
const BLOCKS: [&str; 31] = [
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "hr",
    "li",
    "main",
    "ol",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "td",
    "th",
    "tr",
    "ul",
];
/// What lies in one of these belongs to the text before it.
const NESTING: [&str; 5] = ["ul", "ol", "dl", "dd", "blockquote"];
const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];
/// Browsers nest no deeper either.
const MAX_LEVEL: usize = 512;

#[derive(Default)]
struct Reader {
    document: Document,
    text: String,
    paragraphs: usize,
    depth: usize,
}

pub fn document(source: &str) -> Document {
    let (html, mut reader) = (Html::parse_document(source), Reader::default());
    reader.read(html.root_element(), 0);
    let named = |name| html.root_element().descendent_elements().find(|element| element.value().name() == name);
    // A page's <title> often has the site's name too.
    let mut titles = ["h1", "title"].into_iter().filter_map(named).map(|element| squeezed(&words(element, 0)));
    Document { title: titles.find(|title| !title.is_empty()), ..reader.document }
}

impl Reader {
    fn read(&mut self, element: ElementRef, level: usize) {
        let name = element.value().name();
        let heading = HEADINGS.iter().position(|heading| *heading == name);
        if is_hidden(element) {
            return;
        } else if level >= MAX_LEVEL || ["br", "sup", "sub", "msup"].contains(&name) {
            return add_words(element, level, &mut self.text);
        } else if heading.is_none() && !BLOCKS.contains(&name) {
            return self.read_children(element, level);
        }
        self.end_paragraph();
        if let Some(heading) = heading {
            let text = Text::at(&squeezed(&words(element, level)), Position::Paragraph(self.paragraphs + 1));
            self.document.add_heading(heading + 1, text);
        } else if name == "pre" && element.child_elements().any(|child| child.value().name() == "code") {
            let text = Text::at(&words(element, level), Position::Paragraph(self.paragraphs + 1));
            self.document.add(Kind::Aside(Aside::Code), self.depth, text);
        } else if name == "table" && !is_layout(element) {
            self.read_table(element, level);
        } else {
            let nesting = usize::from(NESTING.contains(&name));
            self.depth += nesting;
            self.read_children(element, level);
            self.end_paragraph();
            self.depth -= nesting;
        }
    }

    fn read_children(&mut self, element: ElementRef, level: usize) {
        for child in element.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(text), _) => self.text += text,
                (_, Some(child)) => self.read(child, level + 1),
                _ => {}
            }
        }
    }

    fn read_table(&mut self, table: ElementRef, level: usize) {
        descendants(table, &["caption"]).for_each(|caption| self.read(caption, level + 1));
        let (mut rows, is_marked) = (Vec::new(), descendants(table, &["th"]).next().is_some());
        // For each column: the cell that reaches down into this row, and how many rows it has left.
        let mut columns: Vec<(String, usize)> = Vec::new();
        for row in descendants(table, &["tr"]).filter(|row| !is_hidden(*row)) {
            let mut column = 0;
            for cell in row.child_elements() {
                let span = |name| cell.attr(name).and_then(|count| count.parse().ok()).unwrap_or(1usize).max(1);
                for _ in 0..span("colspan").min(MAX_COLUMN_SPAN) {
                    column += columns[column..].iter().take_while(|(_, left)| *left > 0).count();
                    columns.resize(columns.len().max(column + 1), Default::default());
                    let text = words(cell, level);
                    let rows =
                        if column < MAX_COLUMN_SPAN && text.len() <= MAX_REPEATED_BYTES { span("rowspan") } else { 1 };
                    columns[column] = (text, rows);
                    column += 1;
                }
            }
            let cells = columns.iter().map(|(words, _)| words.clone()).collect();
            for (words, left) in &mut columns {
                *left = left.saturating_sub(1);
                if *left == 0 {
                    words.clear();
                }
            }
            columns.truncate(columns.iter().rposition(|(_, left)| *left > 0).map_or(0, |last| last + 1));
            let is_in_head = row.parent().and_then(ElementRef::wrap).is_some_and(|part| part.value().name() == "thead");
            let is_header = is_in_head
                || row.child_elements().all(|cell| cell.value().name() == "th" || words(cell, level).trim().is_empty());
            self.paragraphs += usize::from(!is_header);
            let position = Position::Paragraph(self.paragraphs + usize::from(is_header));
            rows.push(Row::new(cells, (is_marked || is_in_head).then_some(is_header), position));
        }
        self.document.add_table(rows, self.depth);
    }

    fn end_paragraph(&mut self) {
        self.paragraphs += usize::from(!self.text.trim().is_empty());
        let text = Text::at(&take(&mut self.text), Position::Paragraph(self.paragraphs));
        self.document.add_paragraph(self.depth, text);
    }
}

fn descendants<'a>(element: ElementRef<'a>, names: &'a [&str]) -> impl Iterator<Item = ElementRef<'a>> {
    element.descendent_elements().skip(1).filter(|inner| names.contains(&inner.value().name()))
}

fn is_hidden(element: ElementRef) -> bool {
    let element = element.value();
    let is_marked = element.attr("hidden").is_some() || element.classes().any(|class| HIDDEN_CLASSES.contains(&class));
    is_marked || HIDDEN.contains(&element.name())
}

/// A table that holds a page's columns, and no data.
fn is_layout(table: ElementRef) -> bool {
    let has = |names: &[&str]| descendants(table, names).next().is_some();
    let has_long_cell = || descendants(table, &["td"]).any(|cell| descendants(cell, &["p", "li"]).nth(1).is_some());
    has(&["table"]) || !has(&["th"]) && (has(&HEADINGS) || has_long_cell())
}

fn words(element: ElementRef, level: usize) -> String {
    let mut text = String::new();
    add_words(element, level, &mut text);
    text
}

fn add_words(element: ElementRef, level: usize, text: &mut String) {
    if level >= MAX_LEVEL {
        return text.extend(element.text());
    }
    let name = element.value().name();
    let gap = if name == "br" || BLOCKS.contains(&name) { " " } else { "" };
    let mut inner = String::new();
    let target = if ["sup", "sub"].contains(&name) { &mut inner } else { &mut *text };
    *target += gap;
    let exponent = element.child_elements().nth(1).filter(|_| name == "msup");
    for child in element.children() {
        match (child.value(), ElementRef::wrap(child)) {
            (Node::Text(words), _) => *target += words,
            (_, Some(child)) if Some(child) == exponent => *target += &format!("^{}", words(child, level + 1)),
            (_, Some(child)) if !is_hidden(child) => add_words(child, level + 1, target),
            _ => {}
        }
    }
    *target += gap;
    match name {
        "sup" => *text += &raised(text, &inner),
        "sub" => *text += &lowered(text, &inner),
        _ => {}
    }
}
