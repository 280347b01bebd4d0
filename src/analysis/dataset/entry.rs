//! One record as a claim and its gold answer, which are kept apart so that one cannot leak into the other.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    Raw,
    labels::{Meaning, text_of},
    layout::Layout,
    names::{Record, value_at},
    passages::{Passages, has_texts, most_words},
    places::{Pointers, among},
};
use crate::{
    analysis::claims::{Benchmark, Claim, Gold, Id},
    files::{schema::plain_name, without_entities},
    trace::{Edit, Evidence, Passage, Place, Query, Span},
};

pub struct Entry {
    /// "FILE:LINE", for messages.
    pub place: String,
    /// A file that is only for scoring need have no claims, and one that is only for checking no sound labels.
    pub claim: Result<Claim>,
    pub gold: Result<Gold>,
    /// Whose official figures suit its gold.
    pub benchmark: Benchmark,
    /// The pages of a corpus that it names, spelt as in the file.
    pub pages: Vec<String>,
}

impl Layout {
    pub(super) fn entry(&self, Raw { place, number, id, record }: Raw) -> Result<Entry> {
        let id = id.map_or_else(|| parsed::<Id>(&record, &self.id), |id| Ok(Some(id))).context(place.clone())?;
        let passages = self.passages(&record);
        let found = self.places.iter().find_map(|key| Some((key, Pointers::of(value_at(&record, key)?)?)));
        let (key, pointers) = found.unzip();
        let benchmark = match pointers.as_ref().and_then(|pointers| pointers.page_labels.as_ref()) {
            Some(labels) => Benchmark::SciFact { labels: labels.clone() },
            None if key.is_some_and(|key| plain_name(key) == "supportingfacts") => {
                Benchmark::Hover { hops: record.get("num_hops").and_then(|hops| text_of(hops).parse().ok()) }
            }
            None => Benchmark::Fever,
        };
        let pages = if passages.is_some() {
            Vec::new()
        } else {
            self.pages(&record, pointers.as_ref().unwrap_or(&Pointers::default()))
        };
        let gold = self.gold(&record, id.clone(), pointers, passages.as_deref());
        let claim = self.claim(&record, id.unwrap_or(Id::Number(number.into())), passages);
        let placed = |fault: anyhow::Error| anyhow!("{place}: {fault:#}");
        Ok(Entry { claim: claim.map_err(placed), gold: gold.map_err(placed), benchmark, pages, place })
    }

    fn claim(&self, record: &Record, id: Id, passages: Option<Vec<Passage>>) -> Result<Claim> {
        let claim: String = parsed(record, &self.claim)?.with_context(|| {
            let keys: Vec<_> = record.keys().map(String::as_str).collect();
            format!("it has no claim: give --field claim=NAME, if that is one of {}", keys.join(", "))
        })?;
        if let Some((key, sentences)) = first(record, &self.sentences).filter(|(key, _)| *key == "sentences") {
            ensure!(has_texts(sentences), "{key}: give a text, or a list of texts or of {{\"title\", \"text\"}}");
        }
        let phrases: Option<Vec<(usize, usize)>> = parsed(record, &self.phrases)?;
        let (edits, fault) = match first(record, &self.edits).map(|(_, edits)| read_edits(edits)) {
            Some(Err(fault)) => (Vec::new(), Some(fault)),
            Some(Ok(edits)) => (edits, None),
            None => (Vec::new(), None),
        };
        let query = Query {
            evidence: passages.map_or(Evidence::Retrieved, Evidence::Given),
            phrases: phrases.map(|phrases| phrases.into_iter().map(|(start, end)| Span::new(start, end)).collect()),
            edits,
            ..Query::new(claim)
        };
        // Phrases and edits count within one sentence's check.
        let is_plain = query.phrases.is_none() && query.edits.is_empty();
        let by_sentence = is_plain && record.get("by_sentence").and_then(Value::as_bool).unwrap_or(self.are_answers);
        Ok(Claim { id, query, by_sentence, fault })
    }

    fn passages(&self, record: &Record) -> Option<Vec<Passage>> {
        let is_text = |key: &String, value: &Value| {
            key == "sentences"
                || self.evidence_field.as_ref() == Some(key)
                || (most_words(value) > 1 && Pointers::of(value).is_none())
        };
        let mut values = self.sentences.iter().filter_map(|key| Some((key, value_at(record, key)?)));
        let Some((key, value)) = values.find(|(key, value)| is_text(key, value)) else {
            return self.evidence_field.as_ref().map(|_| Vec::new());
        };
        let title = first(record, &self.title).map(|(_, title)| text_of(title)).unwrap_or_default();
        Some(Passages::of(value, &title, key != "sentences" && self.needed.is_empty()))
    }

    fn gold(
        &self,
        record: &Record,
        id: Option<Id>,
        pointers: Option<Pointers>,
        passages: Option<&[Passage]>,
    ) -> Result<Gold> {
        if let Some((first, second)) = &self.rival_labels {
            bail!("both {first} and {second} hold a label, and they differ: choose with --field label=NAME");
        }
        // A plain list may be one of addresses, which say where the evidence is and settle nothing.
        let is_nested = |value: &Value| value.get(0).is_some_and(Value::is_array);
        if let Some((key, _)) = first(record, &self.places)
            .filter(|(_, value)| pointers.is_none() && passages.is_none() && is_nested(value))
        {
            bail!("{key}: give groups of [annotation, id, page, line], or pairs of [page, line]");
        }
        let pointers = pointers.unwrap_or_default();
        let meaning = first(record, &self.label).map(|(key, label)| self.labels.read(key, label)).transpose();
        let meaning = meaning.map_err(anyhow::Error::msg)?.or(pointers.label().map(Meaning::Is));
        let plain =
            |Place(page, line)| Place(if page.contains('&') { without_entities(&page).into() } else { page }, line);
        let evidence = match passages.zip(first(record, &self.needed)) {
            Some((passages, (_, needed))) => among(passages, needed),
            None => pointers.groups.into_iter().map(|group| group.into_iter().map(plain).collect()).collect(),
        };
        Ok(Gold {
            id,
            label: meaning.and_then(Meaning::label),
            evidence,
            two_way: meaning == Some(Meaning::NotSupported),
            culprits: marks(record, "culprits"),
            unsupported: marks(record, "unsupported").into_iter().map(|(start, end)| Span::new(start, end)).collect(),
        })
    }

    /// Evidence that is neither words nor places is a list of ids or addresses.
    fn pages(&self, record: &Record, pointers: &Pointers) -> Vec<String> {
        let mut pages: Vec<_> = pointers.groups.iter().flatten().map(|place| place.0.clone()).collect();
        pages.extend(pointers.pages.iter().cloned());
        for value in self.pages.iter().chain(&self.places).filter_map(|key| value_at(record, key)) {
            let ids = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
            pages.extend(ids.filter(|id| id.is_number() || most_words(id) > 0 && id.is_string()).map(text_of));
        }
        pages.dedup();
        pages
    }
}

fn first<'a>(record: &'a Record, keys: &'a [String]) -> Option<(&'a String, &'a Value)> {
    keys.iter().find_map(|key| Some((key, value_at(record, key)?)))
}

fn parsed<T: DeserializeOwned>(record: &Record, keys: &[String]) -> Result<Option<T>> {
    first(record, keys).map(|(key, value)| T::deserialize(value).with_context(|| key.clone())).transpose()
}

/// Only training and its scores use these, so a field of that name with something else in it is passed over.
fn marks<T: DeserializeOwned>(record: &Record, key: &str) -> Vec<T> {
    record.get(key).and_then(|marks| serde::Deserialize::deserialize(marks).ok()).unwrap_or_default()
}

fn read_edits(edits: &Value) -> Result<Vec<Edit>, String> {
    let edits = edits.as_array().map_or(std::slice::from_ref(edits), Vec::as_slice).iter().map(text_of);
    edits.map(|edit| edit.parse().map_err(|cause| format!("the edit {edit:?}: {cause}"))).collect()
}
