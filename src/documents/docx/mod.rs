//! A Word file as it reads with all changes accepted: its body, text boxes, footnotes and endnotes.

mod xml;

use std::{collections::HashMap, io::Cursor, path::Path};

use anyhow::{Context, Result};
use xml::Element;
use zip::ZipArchive;

use super::{
    Document, Text, plain, read_whole,
    table::{MAX_COLUMN_SPAN, MAX_REPEATED_BYTES, Row},
};
use crate::{
    language::{lowered, raised},
    trace::Position,
};

/// Deleted and moved text, and the second copy of a text box, for older programs.
const LEFT_OUT: [&str; 3] = ["del", "moveFrom", "Fallback"];
/// Word's outline level for body text.
const BODY_LEVEL: usize = 9;

struct Reader<'a> {
    styles: HashMap<&'a str, &'a Element>,
    document: Document,
    paragraphs: usize,
}

pub fn document(bytes: &[u8]) -> Result<Document> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).context("it is not a whole .docx, or it needs a password")?;
    let mut part = |name: &str| -> Result<Option<Element>> {
        let Ok(member) = archive.by_name(&format!("word/{name}.xml")) else { return Ok(None) };
        let xml = String::from_utf8(read_whole(Path::new(name), member)?)?;
        Element::parse(&xml).map(Some).with_context(|| format!("its {name}.xml is damaged"))
    };
    let body = part("document")?.context("it is no Word file: it has no word/document.xml")?;
    let styles = part("styles")?.unwrap_or_default();
    let styles = styles.children.iter().filter_map(|style| Some((style.attribute("styleId")?, style))).collect();
    let mut reader = Reader { styles, document: Document::default(), paragraphs: 0 };
    reader.read(&body);
    for notes in [part("footnotes")?, part("endnotes")?].into_iter().flatten() {
        reader.read(&notes);
    }
    Ok(reader.document)
}

impl Reader<'_> {
    fn read(&mut self, element: &Element) {
        match element.name.as_str() {
            "p" => self.read_paragraph(element),
            "tbl" if element.all("tc").iter().all(|cell| cell.find(&["tbl"]).is_none()) => self.read_table(element),
            name if LEFT_OUT.contains(&name) => {}
            _ => element.children.iter().for_each(|child| self.read(child)),
        }
    }

    fn read_paragraph(&mut self, paragraph: &Element) {
        let words = words(paragraph);
        self.paragraphs += usize::from(!words.trim().is_empty());
        let style_id = paragraph.value(&["pPr", "pStyle"]).unwrap_or_default();
        let style = self.styles.get(style_id).copied();
        // A style's id is translated with Word, and its name is not.
        let style_name = style.and_then(|style| style.value(&["name"])).unwrap_or(style_id).to_lowercase();
        let number = |path: &[&str]| paragraph.value(path).or_else(|| style?.value(path))?.parse::<usize>().ok();
        let outline_level = number(&["pPr", "outlineLvl"]).filter(|level| *level < BODY_LEVEL).map(|level| level + 1);
        let named_level = style_name.strip_prefix("heading").and_then(|level| level.trim().parse().ok());
        let is_listed =
            number(&["pPr", "numPr", "numId"]).is_some_and(|list| list != 0) || style_name.starts_with("list");
        let typed_item = plain::after_marker(words.trim_start());
        let text = Text::at(typed_item.unwrap_or(&words).trim(), Position::Paragraph(self.paragraphs));
        if let Some(level) = (style_name == "title").then_some(0).or(outline_level).or(named_level) {
            self.document.add_heading(level, text);
        } else if is_listed || typed_item.is_some() || style_name.contains("quot") {
            let named_depth = style_name.rsplit(' ').next().and_then(|depth| depth.parse().ok());
            let depth = number(&["pPr", "numPr", "ilvl"]).map(|level| level.min(BODY_LEVEL) + 1);
            self.document.add_paragraph(depth.or(named_depth).unwrap_or(1).min(BODY_LEVEL), text);
        } else {
            self.document.add_paragraph(0, text);
        }
        // Text boxes hang in paragraphs.
        paragraph.children.iter().for_each(|child| self.read(child));
    }

    fn read_table(&mut self, table: &Element) {
        let mut rows: Vec<Row> = Vec::new();
        for row in table.all("tr").into_iter().filter(|row| row.find(&["trPr", "del"]).is_none()) {
            let mut cells = Vec::new();
            for cell in row.all("tc") {
                let is_merged =
                    cell.find(&["tcPr", "vMerge"]).is_some_and(|merge| merge.attribute("val") != Some("restart"));
                let above = rows
                    .last()
                    .and_then(|above| above.cells.get(cells.len()))
                    .filter(|text| is_merged && text.len() <= MAX_REPEATED_BYTES)
                    .cloned();
                let text = above.unwrap_or_else(|| cell.all("p").into_iter().map(words).collect::<Vec<_>>().join(" "));
                let span = cell.value(&["tcPr", "gridSpan"]).and_then(|span| span.parse().ok()).unwrap_or(1usize);
                cells.extend(std::iter::repeat_n(text, span.clamp(1, MAX_COLUMN_SPAN)));
            }
            let is_bold = rows.is_empty() && row.all("r").iter().all(|run| run.is_on(&["rPr", "b"]));
            let is_styled = rows.is_empty()
                && table.find(&["tblPr", "tblStyle"]).is_some_and(|style| {
                    let has_header_look =
                        table.find(&["tblPr", "tblLook"]).and_then(|look| look.attribute("firstRow")) == Some("1");
                    let style = style.attribute("val").and_then(|id| self.styles.get(id));
                    has_header_look && style.is_some_and(|style| style.find(&["tblStylePr"]).is_some())
                });
            let is_header = row.is_on(&["trPr", "tblHeader"]) || is_bold || is_styled;
            self.paragraphs += 1;
            rows.push(Row::new(cells, is_header.then_some(true), Position::Paragraph(self.paragraphs)));
        }
        self.document.add_table(rows, 0);
    }
}

fn words(paragraph: &Element) -> String {
    let mut text = String::new();
    add_children(paragraph, &mut text);
    text
}

fn add_children(element: &Element, text: &mut String) {
    for child in &element.children {
        match (child.name.as_str(), alignment(child)) {
            ("t", _) => *text += &child.text,
            ("tab" | "br" | "cr", _) => text.push(' '),
            ("noBreakHyphen", _) => text.push('-'),
            ("r", _) if ["vanish", "strike", "dstrike"].iter().any(|hidden| child.is_on(&["rPr", hidden])) => {}
            // An equation has elements for what a run has properties for.
            ("r", Some("superscript")) | ("sup", _) => {
                // Word splits runs anywhere, as in "10", "-", "12".
                let exponent_so_far =
                    text.rfind('^').filter(|at| text[at + 1..].chars().all(|c| c == '-' || c.is_numeric()));
                *text += &if exponent_so_far.is_some() { words(child) } else { raised(text, &words(child)) };
            }
            ("r", Some("subscript")) | ("sub", _) => *text += &lowered(text, &words(child)),
            ("den", _) => *text += &format!("/{}", words(child)),
            ("pPr" | "txbxContent", _) => {}
            (name, _) if LEFT_OUT.contains(&name) => {}
            _ => add_children(child, text),
        }
    }
}

/// A run may also be raised by some points, with no mark of being a superscript.
fn alignment(run: &Element) -> Option<&str> {
    let is_raised =
        run.value(&["rPr", "position"]).is_some_and(|points| points.parse().is_ok_and(|points: i32| points > 0));
    if is_raised { Some("superscript") } else { run.value(&["rPr", "vertAlign"]) }
}
