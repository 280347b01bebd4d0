//! One JSON object as pages: FEVER's, HotpotQA's, WikiExtractor's, or any with a title and a text.

use std::path::Path;

use anyhow::{Result, bail};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    fever,
    pages::{Pages, paginate, title_of_file},
};
use crate::{
    documents::Document,
    files,
    files::{
        Lines, literal,
        schema::{Columns, Records, Schema},
        without_entities,
    },
    trace::{Line, Page, Position},
};

const MAX_NUMBERED_SENTENCES: usize = 400;

pub const SCHEMA: Schema = Schema {
    fields: &[
        ("title", &["title"]),
        ("doc_id", &["docid"]),
        ("text", &["text", "content", "contents", "body"]),
        ("abstract", &["abstract"]),
    ],
    required: ("text", "the row has no text"),
    value: |_, cell| cell.into(),
    columns: Columns::Known,
    takes_plain_lines: false,
};

#[derive(Deserialize)]
struct Record {
    id: Option<Value>,
    /// What a data set's claims know the record by. A mere `id` is Wikipedia's, whose pages are known by title.
    #[serde(alias = "_id", alias = "docid")]
    doc_id: Option<Value>,
    /// Only FEVER has it.
    lines: Option<Value>,
    #[serde(alias = "Title", alias = "TITLE")]
    title: Option<Value>,
    #[serde(alias = "Text", alias = "TEXT")]
    text: Option<Value>,
    /// Where HotpotQA's abstracts keep their links.
    text_with_links: Option<Value>,
    #[serde(alias = "contents")]
    content: Option<Value>,
    body: Option<Value>,
    #[serde(alias = "passage", alias = "sentences")]
    r#abstract: Option<Value>,
}

pub fn pages(path: &Path, line: &files::Line) -> Result<Pages> {
    let record: Record = line.json()?;
    if let (Some(Value::String(id)), Some(Value::String(lines))) = (record.id, record.lines) {
        let (page, unnumbered_rows) = fever::Record { id, lines }.into_page();
        return Ok(Pages { pages: page.into_iter().collect(), unnumbered_rows, ..Pages::default() });
    }
    let title = match record.title {
        Some(Value::String(title)) if !title.trim().is_empty() => without_entities(title.trim()).into_owned(),
        Some(Value::Number(number)) => number.to_string(),
        _ => title_of_file(path),
    };
    let position = Position::Line(line.number);
    let text = record.text_with_links.or(record.text).or(record.content).or(record.body).or(record.r#abstract);
    // A table's cell may hold a list of sentences.
    let text = text.map(|text| text.as_str().and_then(literal::parse).filter(Value::is_array).unwrap_or(text));
    let is_numbered = text.as_ref().is_some_and(|text| text[0].is_string());
    let mut lines = match text {
        Some(Value::String(text)) => prose(&without_entities(&text), &title, position),
        Some(Value::Array(items)) => split_already(&items, &title),
        _ => bail!("{}: it has neither a \"text\", nor FEVER's \"id\" and \"lines\"", line.place),
    };
    lines.iter_mut().for_each(|line| line.position = Some(position));
    let id = match record.doc_id {
        Some(Value::String(id)) => id,
        Some(Value::Number(id)) => id.to_string(),
        _ => title.clone(),
    };
    let source = path.display().to_string();
    // Gold evidence names such a sentence by the record's id and its number, so the record stays one page.
    let pages = match is_numbered && (1..=MAX_NUMBERED_SENTENCES).contains(&lines.len()) {
        true => vec![Page { id, title, lines, source: Some(source) }],
        false => paginate(&id, &title, &source, vec![(None, lines)]),
    };
    Ok(Pages { pages, may_share_ids: true, ..Pages::default() })
}

/// WikiExtractor writes a paragraph on each line, and repeats the title on the first.
fn prose(text: &str, title: &str, position: Position) -> Vec<Line> {
    let mut paragraphs: Vec<String> = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && *line != title) {
        match paragraphs.last_mut().filter(|_| line.starts_with(char::is_lowercase)) {
            Some(wrapped) => *wrapped += &format!(" {}", unlinked(line).0),
            None => paragraphs.push(unlinked(line).0),
        }
    }
    Document::of_paragraphs(paragraphs, position).sections().into_iter().flat_map(|(_, lines)| lines).collect()
}

/// HotpotQA's sentences keep their numbers, since HoVer's gold refers to them. Its whole articles are in paragraphs,
/// of which the first is the title.
fn split_already(items: &[Value], title: &str) -> Vec<Line> {
    let is_title =
        |first: &Value| first.get(1).is_none() && first[0].as_str().is_some_and(|text| without_entities(text) == title);
    let items = &items[usize::from(items.first().is_some_and(is_title))..];
    let sentences = items.iter().flat_map(|item| item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice));
    let lines = sentences.zip(0..).map(|(sentence, number)| {
        let (text, links) = unlinked(&without_entities(sentence.as_str().unwrap_or_default().trim()));
        Line { number, text, links, position: None }
    });
    lines.filter(|line| !line.text.is_empty()).collect()
}

/// A text without WikiExtractor's `<a href="Title%20here">`, and the titles that those point to.
fn unlinked(text: &str) -> (String, Vec<String>) {
    let mut parts = text.split("<a href=\"");
    let (mut words, mut links) = (parts.next().unwrap_or_default().to_owned(), Vec::new());
    for part in parts {
        let (target, rest) = part.split_once("\">").unwrap_or(("", part));
        let target = percent_decode_str(target).decode_utf8_lossy();
        links.extend(
            target
                .split('#')
                .next()
                .filter(|title| !title.is_empty())
                .map(|title| without_entities(title).into_owned()),
        );
        words += rest;
    }
    (words.replace("</a>", ""), links)
}

/// WikiExtractor's `<doc id="12" title="…">` blocks, as the JSON lines that it writes with `--json`.
pub fn extracted<'a>(path: &'a Path, mut lines: Lines<'a>) -> Records<'a> {
    let mut next = move || -> Result<Option<files::Line>> {
        let Some(opening) = lines.next().transpose()? else { return Ok(None) };
        let title = opening.text()?.split_once(" title=\"").and_then(|(_, rest)| rest.trim_end().strip_suffix("\">"));
        let Some(title) = title else { bail!("{}: a <doc> with a title should start here", opening.place) };
        let mut text = String::new();
        for line in lines.by_ref() {
            match line?.text()?.trim() {
                "</doc>" => {
                    let record = json!({"title": title, "text": text});
                    return Ok(Some(files::Line::new(path, opening.number, Ok(record.to_string()))));
                }
                words => text.extend([words, "\n"]),
            }
        }
        bail!("{}: this <doc> is not closed, so the file was cut short", opening.place)
    };
    Box::new(std::iter::from_fn(move || next().transpose()))
}
