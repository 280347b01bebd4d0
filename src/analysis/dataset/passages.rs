//! A claim's own evidence as sentences, from a text, a list of texts or a list of records.

use serde_json::Value;

use super::{
    labels::text_of,
    names::{Names, Record, TEXT, TITLE, holds_word, named, value_named},
};
use crate::{
    documents::{Document, section_title},
    files::without_entities,
    trace::{Passage, Position, is_url, spelling},
};

/// Beside a record's text, these say nothing that a claim could rest on.
const LABELLING_WORDS: Names = &["title", "page", "id", "url", "question", "query", "source", "score", "section"];
const MAX_TITLE_CHARS: usize = 120;
/// Such as a title, a number and a text.
const MAX_TUPLE: usize = 4;

/// Gathers the passages of one claim.
pub struct Passages {
    found: Vec<Passage>,
    /// Otherwise each item of a list stays one passage, since a file or a user counts them.
    splits_items: bool,
}

impl Passages {
    /// `title` is for those that have none.
    pub fn of(value: &Value, title: &str, splits_items: bool) -> Vec<Passage> {
        let mut passages = Self { found: Vec::new(), splits_items };
        match value {
            Value::String(text) => passages.add_prose(text, title),
            Value::Object(record) if !is_passage(record) => match rows_of_columns(record) {
                Some(rows) => passages.add(&rows, title),
                None => passages.add_facts(value, title),
            },
            _ => passages.add(value, title),
        }
        passages.found
    }

    fn add(&mut self, value: &Value, title: &str) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add_item(item, title)),
            _ => self.add_item(value, title),
        }
    }

    fn add_item(&mut self, item: &Value, title: &str) {
        match item {
            Value::String(text) if self.splits_items => self.add_prose(text, title),
            Value::String(text) => self.push(title, text.clone()),
            Value::Array(parts) => match parts.split_first() {
                Some((Value::String(first), rest)) if is_title(first) && (1..MAX_TUPLE).contains(&rest.len()) => {
                    let texts = rest.iter().filter(|part| part.as_str().is_none_or(|text| !is_reference(text)));
                    texts.for_each(|text| self.add(text, &spelling::title(first)));
                }
                _ => self.add(item, title),
            },
            Value::Object(record) => self.add_record(record, item, title),
            _ => {}
        }
    }

    fn add_record(&mut self, record: &Record, whole: &Value, title: &str) {
        let title = &value_named(record, TITLE).map_or_else(|| title.to_owned(), text_of);
        let question = value_named(record, &["question"]).and_then(Value::as_str);
        match (value_named(record, TEXT), question.zip(value_named(record, &["answers", "answer"]))) {
            (_, Some((question, answers))) => self.add_answers(question, answers, title),
            (Some(text), None) => self.add(text, title),
            (None, None) => self.add_facts(whole, title),
        }
    }

    /// "No" says nothing without its question, so the two are one passage.
    fn add_answers(&mut self, question: &str, answers: &Value, title: &str) {
        let question = question.trim().trim_end_matches(['?', '.']);
        for answer in answers.as_array().map_or(std::slice::from_ref(answers), Vec::as_slice) {
            let parts: Vec<_> = match answer.as_object() {
                Some(record) => {
                    let reasons = record.iter().filter(|(key, _)| holds_word(key, &["explanation"]));
                    let parts = value_named(record, &["answer", "text"]).into_iter().chain(reasons.map(|(_, why)| why));
                    parts.filter(|part| !part.is_null()).map(text_of).collect()
                }
                None => vec![text_of(answer)],
            };
            self.push(title, format!("{question}? {}", parts.join(". ")));
        }
    }

    fn add_facts(&mut self, record: &Value, title: &str) {
        self.add_document(&Document::of_json(record), title);
    }

    /// A line may start with its page's title and a tab.
    fn add_prose(&mut self, text: &str, title: &str) {
        let paragraphs = paragraphs(text);
        let titled = paragraphs.iter().map(|paragraph| {
            let titled = paragraph.split_once('\t').filter(|(first, rest)| is_title(first) && !rest.contains('\t'));
            titled.unwrap_or((title, paragraph))
        });
        for page in titled.collect::<Vec<_>>().chunk_by(|a, b| a.0 == b.0) {
            let words = page.iter().map(|(_, words)| unlinked(&without_entities(words)));
            self.add_document(&Document::of_paragraphs(words, Position::Line(1)), page[0].0);
        }
    }

    /// Under a title, the models take a pronoun to mean that. Without one, it needs the sentence before.
    fn add_document(&mut self, document: &Document, title: &str) {
        let sections = if title.is_empty() { document.sections_with_antecedents() } else { document.sections() };
        for (heading, lines) in sections {
            let title = section_title(title, heading.as_deref().filter(|heading| !heading.is_empty()));
            lines.into_iter().for_each(|line| self.push(&title, line.text));
        }
    }

    fn push(&mut self, title: &str, text: String) {
        self.found.push(Passage { title: title.to_owned(), text });
    }
}

/// A record that is a text with its labels, unlike one whose every field is a fact.
fn is_passage(record: &Record) -> bool {
    let texts = named(record.keys(), TEXT);
    let has_one_title = value_named(record, TITLE).is_none_or(|title| !title.is_array());
    has_one_title && texts.len() == 1 && record.keys().all(|key| *key == texts[0] || holds_word(key, LABELLING_WORDS))
}

/// Hugging Face stores a list of records as a record of lists.
pub fn rows_of_columns(record: &Record) -> Option<Value> {
    let count = record.values().next()?.as_array()?.len();
    let row = |at: usize| record.iter().map(|(key, column)| (key.clone(), column[at].clone())).collect::<Record>();
    let are_columns =
        record.len() > 1 && record.values().all(|column| column.as_array().is_some_and(|column| column.len() == count));
    are_columns.then(|| (0..count).map(row).collect())
}

fn is_title(text: &str) -> bool {
    let is_sentence = text.trim_end().ends_with(['.', '!', '?']) && text.split_whitespace().count() > 3;
    text.chars().count() <= MAX_TITLE_CHARS && !is_sentence && text.contains(char::is_alphanumeric)
}

/// An address or a sentence's number.
fn is_reference(text: &str) -> bool {
    is_url(text) || text.parse::<i64>().is_ok()
}

/// Each line is one, unless it goes on with the sentence of the line above.
fn paragraphs(text: &str) -> Vec<String> {
    let (mut paragraphs, mut is_open) = (Vec::<String>::new(), false);
    for line in text.lines().map(str::trim) {
        match paragraphs.last_mut().filter(|_| is_open && line.starts_with(char::is_lowercase) && !line.contains('\t'))
        {
            Some(wrapped) => wrapped.extend([" ", line]),
            None => paragraphs.push(line.to_owned()),
        }
        is_open = !line.is_empty() && !line.ends_with(['.', '!', '?']);
    }
    paragraphs
}

/// Wikipedia's `[[Target|words]]` and `[[words]]`, as their words.
fn unlinked(text: &str) -> String {
    let mut parts = text.split("[[");
    let mut words = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once("]]") {
            Some((link, rest)) => words.extend([link.rsplit('|').next().unwrap_or(link), rest]),
            None => words.extend(["[[", part]),
        }
    }
    words
}

/// Each item is one passage with a text, so that positions in the list are those of the passages.
pub fn has_texts(value: &Value) -> bool {
    let has_text = |item: &Value| match item {
        Value::Object(record) => value_named(record, TEXT).is_some_and(|text| text.is_string() || text.is_array()),
        _ => item.is_string() || item.is_array(),
    };
    value.as_array().map_or(value.is_string() || value.is_object(), |items| items.iter().all(has_text))
}

/// The words of the longest text within a value.
pub fn most_words(value: &Value) -> usize {
    match value {
        Value::String(text) => text.split_whitespace().count(),
        Value::Array(items) => items.iter().map(most_words).max().unwrap_or(0),
        Value::Object(record) => record.values().map(most_words).max().unwrap_or(0),
        _ => 0,
    }
}
