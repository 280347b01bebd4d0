//! Evidence that points into a corpus, in the shapes that data sets give it.

use serde_json::Value;

use super::{
    labels::{read_label, text_of},
    names::{Record, TEXT, value_named},
    passages::rows_of_columns,
};
use crate::trace::{Label, Passage, Place};

#[derive(Debug, Default)]
pub struct Pointers {
    /// Any one group settles the claim.
    pub groups: Vec<Vec<Place>>,
    /// SciFact gives each page a label of its own.
    pub page_labels: Option<Vec<(String, Label)>>,
    /// Pages that are named without a sentence.
    pub pages: Vec<String>,
}

impl Pointers {
    /// `None` if the value is anything else, such as the evidence's words.
    pub fn of(value: &Value) -> Option<Self> {
        let mut pointers = Self::default();
        match value {
            Value::Object(record) if pointers.add_pages(record).is_some() => {}
            Value::Object(record) => return Self::of(&rows_of_columns(record)?),
            Value::Array(items) if items.iter().all(|item| place(item).is_some()) => pointers.add_group(items)?,
            Value::Array(groups) => {
                for group in groups {
                    pointers.add_group(group.get("content").unwrap_or(group).as_array()?)?;
                }
            }
            _ => return None,
        }
        Some(pointers)
    }

    /// A group with a part that is no sentence, such as a table's cell, can never be found.
    fn add_group(&mut self, entries: &[Value]) -> Option<()> {
        let entries = entries.iter().map(place).collect::<Option<Vec<_>>>()?;
        let pages = entries.iter().filter(|(_, line)| line.is_none()).filter_map(|(page, _)| page.clone());
        self.pages.extend(pages);
        let group = entries.into_iter().map(|(page, line)| Some(Place(page?, line?))).collect::<Option<Vec<_>>>();
        self.groups.extend(group.filter(|group| !group.is_empty()));
        Some(())
    }

    /// `{page: [{"sentences": [4], "label": "SUPPORT"}]}`. A prediction has one such record, and no list.
    fn add_pages(&mut self, pages: &Record) -> Option<()> {
        let mut labels = Vec::new();
        for (page, rationales) in pages.iter().filter(|(_, rationales)| !rationales.is_null()) {
            let rationales = rationales.as_array().map_or(std::slice::from_ref(rationales), Vec::as_slice);
            for rationale in rationales {
                let lines = rationale.get("sentences")?.as_array()?.iter();
                self.groups.push(lines.map(|line| Some(Place(page.clone(), number(line)?))).collect::<Option<_>>()?);
            }
            labels.push((page.clone(), read_label(rationales.first()?.get("label")?.as_str()?)?));
        }
        self.page_labels = Some(labels);
        Some(())
    }

    /// What the pages' labels come to. Where there are none, or they differ, the claim is open.
    pub fn label(&self) -> Option<Label> {
        let labels = self.page_labels.as_ref()?.iter().map(|(_, label)| *label);
        let mut decisive = labels.filter(|label| *label != Label::NotEnoughInfo);
        let agreed = decisive.next().filter(|first| decisive.all(|label| label == *first));
        Some(agreed.unwrap_or(Label::NotEnoughInfo))
    }
}

/// A page and a line, either of which may be missing.
fn place(entry: &Value) -> Option<(Option<String>, Option<u32>)> {
    let is_line = |line: &Value| line.is_null() || line.is_number() || number(line).is_some();
    let (page, line) = match entry {
        // FEVER's starts with the ids of an annotation and of the evidence.
        Value::Array(parts) => match &parts[..] {
            [page @ (Value::String(_) | Value::Number(_)), line] if is_line(line) => (page, line),
            // Retrievers add their score.
            [page @ Value::String(_), line, Value::Number(_)] if is_line(line) => (page, line),
            [_, _, page @ (Value::String(_) | Value::Null), line] if is_line(line) => (page, line),
            _ => return None,
        },
        Value::Object(record) if value_named(record, TEXT).is_none_or(Value::is_number) => (
            value_named(record, &["title", "page", "docid", "key"])?,
            value_named(record, &["sentid", "sentenceid", "sentence", "line", "value"])
                .filter(|line| line.is_number())?,
        ),
        Value::String(id) => return element(id),
        _ => return None,
    };
    Some(((!page.is_null()).then(|| text_of(page)), number(line)))
}

/// FEVEROUS's "Page_sentence_3" or "Page_cell_0_1_2".
fn element(id: &str) -> Option<(Option<String>, Option<u32>)> {
    let kinds = ["_sentence_", "_header_cell_", "_cell_", "_item_", "_table_caption_", "_section_"];
    let (kind, (page, position)) = kinds.into_iter().find_map(|kind| Some((kind, id.rsplit_once(kind)?)))?;
    let is_position = position.chars().all(|c| c.is_ascii_digit() || c == '_');
    is_position.then(|| (Some(page.to_owned()), position.parse().ok().filter(|_| kind == kinds[0])))
}

/// Data frames write 7 as 7.0, and some scripts as "7".
fn number(value: &Value) -> Option<u32> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    number.filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as u32)
}

/// Gold groups among the claim's own passages, each named as `run` names it. They are given by position, in one list
/// or several, or as pairs of a title and a position among the passages with that title.
pub fn among(passages: &[Passage], needed: &Value) -> Vec<Vec<Place>> {
    let Some(items) = needed.as_array() else { return Vec::new() };
    let position = |item: &Value| match item.get(0).and_then(Value::as_str) {
        Some(title) => {
            let mut titled = (0..passages.len()).filter(|at| passages[*at].title == title);
            titled.nth(number(item.get(1)?)? as usize)
        }
        None => number(item).map(|at| at as usize),
    };
    let place = |item: &Value| position(item).and_then(|at| Some(Place(passages.get(at)?.title.clone(), at as u32)));
    let group =
        |items: &Vec<Value>| items.iter().map(place).collect::<Option<Vec<_>>>().filter(|group| !group.is_empty());
    let is_one_group = items.iter().all(|item| item.is_number() || item.get(0).is_some_and(Value::is_string));
    if is_one_group {
        group(items).into_iter().collect()
    } else {
        items.iter().filter_map(Value::as_array).filter_map(group).collect()
    }
}
