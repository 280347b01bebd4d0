//! What a reader of a web page would read: no scripts, menus or footnote marks.

use scraper::{ElementRef, Html, Node};

use super::{Block, Document, row, squeezed};
use crate::trace::Position;

const HIDDEN: [&str; 13] =
    ["head", "script", "style", "template", "noscript", "nav", "footer", "button", "select", "svg", "pre", "del", "s"];
/// MediaWiki's footnotes, edit links, contents and signposts.
const HIDDEN_CLASSES: [&str; 6] = ["reference", "references", "mw-editsection", "toc", "hatnote", "navbox"];
const INLINE: [&str; 24] = [
    "a", "abbr", "b", "bdi", "cite", "code", "data", "dfn", "em", "font", "i", "ins", "kbd", "mark", "q", "small",
    "span", "strong", "sub", "sup", "time", "tt", "u", "wbr",
];
const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];
/// Browsers nest no deeper either.
const MAX_DEPTH: usize = 512;

#[derive(Default)]
struct Reader {
    document: Document,
    text: String,
    paragraphs: usize,
    column_headings: Vec<String>,
}

pub fn document(source: &str) -> Document {
    let (html, mut reader) = (Html::parse_document(source), Reader::default());
    reader.read(html.root_element(), 0);
    let Document { title, mut blocks } = reader.document;
    let named = |name| html.root_element().descendent_elements().find(|element| element.value().name() == name);
    // A page's <title> often has the site's name too.
    let mut given = ["h1", "title"].into_iter().filter_map(named).map(|element| squeezed(&words(element, 0)));
    let given = given.find(|given| !given.is_empty());
    if let Some(heading) = title.filter(|heading| Some(heading) != given.as_ref()) {
        blocks.insert(0, Block::Heading(heading));
    }
    Document { title: given, blocks }
}

impl Reader {
    fn read(&mut self, element: ElementRef, depth: usize) {
        let name = element.value().name();
        if is_hidden(element, depth) {
            return;
        } else if name == "br" {
            return self.text.push(' ');
        } else if !INLINE.contains(&name) {
            self.end_paragraph();
        }
        if HEADINGS.contains(&name) {
            return self.document.add_heading(&words(element, depth));
        } else if name == "table" {
            self.column_headings.clear();
        } else if name == "tr" && !is_layout(element) {
            return self.read_row(element, depth);
        }
        for child in element.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(text), _) => self.text += text,
                (_, Some(child)) => self.read(child, depth + 1),
                _ => {}
            }
        }
        if !INLINE.contains(&name) {
            self.end_paragraph();
        }
    }

    fn read_row(&mut self, element: ElementRef, depth: usize) {
        let cells: Vec<_> = element.child_elements().map(|cell| words(cell, depth)).collect();
        if cells.len() > 1 && element.child_elements().all(|cell| cell.value().name() == "th") {
            self.column_headings = cells;
        } else {
            self.text = row(&self.column_headings, &cells);
            self.end_paragraph();
        }
    }

    fn end_paragraph(&mut self) {
        self.paragraphs += usize::from(!self.text.trim().is_empty());
        self.document.add_text(std::mem::take(&mut self.text), Position::Paragraph(self.paragraphs));
    }
}

fn is_hidden(element: ElementRef, depth: usize) -> bool {
    let own = element.value();
    let is_marked = own.attr("hidden").is_some() || own.classes().any(|class| HIDDEN_CLASSES.contains(&class));
    depth > MAX_DEPTH || is_marked || HIDDEN.contains(&own.name())
}

/// A row that holds a page's columns, and no data.
fn is_layout(row: ElementRef) -> bool {
    row.descendent_elements()
        .any(|inner| ["p", "table"].iter().chain(&HEADINGS).any(|name| *name == inner.value().name()))
}

fn words(element: ElementRef, depth: usize) -> String {
    let parts = element.children().map(|child| match (child.value(), ElementRef::wrap(child)) {
        (Node::Text(text), _) => text.to_string(),
        (_, Some(child)) if is_hidden(child, depth + 1) => String::new(),
        (_, Some(child)) if INLINE.contains(&child.value().name()) => words(child, depth + 1),
        (_, Some(child)) => format!(" {} ", words(child, depth + 1)),
        _ => String::new(),
    });
    parts.collect()
}
