//! Which of a file's fields hold what, as its first records show.

use anyhow::{Result, bail};
use serde_json::Value;

use super::{
    labels::{Labels, Meaning, text_of},
    mapping::Mapping,
    names,
    names::{Names, Record, holds_word, named, value_at},
    passages::most_words,
    places::Pointers,
};
use crate::files::schema::plain_name;

/// A text of this many words is taken for a sentence, and a shorter one for a name or a category.
const SENTENCE_WORDS: usize = 8;
/// How many of a file's own spellings of labels are reported.
const SPELLINGS_TOLD: usize = 6;

/// Each field has the keys to look under, of which the first that a record has counts.
pub struct Layout {
    pub id: Vec<String>,
    pub claim: Vec<String>,
    pub label: Vec<String>,
    pub sentences: Vec<String>,
    pub title: Vec<String>,
    pub places: Vec<String>,
    pub needed: Vec<String>,
    pub pages: Vec<String>,
    pub phrases: Vec<String>,
    pub edits: Vec<String>,
    pub labels: Labels,
    pub are_answers: bool,
    /// The field that gives every claim its evidence, even where it is empty.
    pub evidence_field: Option<String>,
    /// A field of prose that has no usual name, in a file with no other evidence.
    pub unread: Option<String>,
    /// Two fields that disagree on the label.
    pub rival_labels: Option<(String, String)>,
    pub description: String,
}

/// The first records of a file.
struct Sample<'a> {
    records: &'a [&'a Record],
    keys: Vec<String>,
    mapping: &'a Mapping,
}

impl Layout {
    pub fn of(records: &[&Record], mapping: &Mapping) -> Result<Self> {
        let sample = Sample::new(records, mapping);
        let mut claim = sample.keys_of("claim", names::CLAIM)?;
        claim.truncate(1);
        let mut label = sample.keys_of("label", names::LABEL)?;
        let labels = Labels::new(&mapping.labels, label.iter().take(1).flat_map(|key| sample.values(key)));
        let rival_labels = sample.rivals(&label, &labels);
        label.truncate(1);

        let (mut sentences, mut places) = (sample.chosen("sentences")?, sample.keys_of("evidence", names::PLACES)?);
        // Under `--field evidence=`, people name the evidence's words as readily as its places.
        if sentences.is_none() && mapping.chosen("evidence").is_some() && places.iter().any(|key| sample.has_words(key))
        {
            sentences = Some(places.clone());
        }
        places.retain(|key| !sample.has_words(key));
        let points_to_corpus = places.iter().any(|key| sample.values(key).any(|value| Pointers::of(value).is_some()));
        let is_chosen = sentences.is_some();
        let mut sentences =
            sentences.unwrap_or_else(|| sample.evidence(&claim, points_to_corpus).into_iter().collect());
        let evidence_field = sentences.first().filter(|key| *key != "sentences").cloned();
        let has_none = sentences.is_empty() && !points_to_corpus && !is_chosen;
        let mut title = sample.keys_of("title", names::TITLE)?;
        title.retain(|key| {
            evidence_field.as_ref().is_some_and(|field| field != key) || mapping.chosen("title").is_some()
        });
        title.retain(|key| sample.values(key).all(|value| value.is_string() && most_words(value) < 4 * SENTENCE_WORDS));

        let mut layout = Self {
            id: sample.ids()?,
            are_answers: claim.iter().any(|key| holds_word(key, names::ANSWER)),
            needed: sample.keys_of("needed", names::NEEDED)?,
            pages: if mapping.chosen("evidence").is_some() { Vec::new() } else { named(&sample.keys, names::PAGES) },
            phrases: sample.keys_of("phrases", &["phrases"])?,
            edits: sample.keys_of("edits", &["edits"])?,
            unread: sample.unread_prose(&claim).filter(|_| has_none),
            sentences: Vec::new(),
            description: String::new(),
            claim,
            label,
            title,
            places,
            labels,
            evidence_field,
            rival_labels,
        };
        layout.description = layout.describe(&sample, sentences.first());
        // A later line may have a field that none of the first has.
        if !is_chosen {
            sentences.extend(["sentences", "evidence"].map(String::from));
        }
        layout.sentences = sentences;
        for (field, keys) in [
            ("id", &mut layout.id),
            ("claim", &mut layout.claim),
            ("label", &mut layout.label),
            ("evidence", &mut layout.places),
            ("phrases", &mut layout.phrases),
            ("edits", &mut layout.edits),
        ] {
            keys.extend(mapping.chosen(field).is_none().then(|| field.to_owned()));
        }
        Ok(layout)
    }

    /// In the words of `--field` and `--label`, so that the user can change what is wrong.
    fn describe(&self, sample: &Sample, sentences: Option<&String>) -> String {
        let fields = [
            ("id", self.id.first()),
            ("claim", self.claim.first()),
            ("label", self.label.first()),
            ("sentences", sentences),
            ("title", self.title.first()),
            ("evidence", self.places.first()),
            ("needed", self.needed.first()),
        ];
        let fields: Vec<_> =
            fields.iter().filter_map(|(ours, theirs)| Some(format!("{ours}={}", (*theirs)?))).collect();
        let mut spellings = Vec::new();
        for (key, value) in self.label.iter().flat_map(|key| sample.values(key).map(move |value| (key, value))) {
            let theirs = match value.as_array() {
                Some(spans) => if spans.is_empty() { "no span" } else { "any span" }.to_owned(),
                None => text_of(value),
            };
            let ours = self.labels.read(key, value).map(Meaning::name).ok();
            let told =
                ours.filter(|ours| plain_name(ours) != plain_name(&theirs)).map(|ours| format!("{theirs}={ours}"));
            spellings.extend(told.filter(|told| spellings.len() < SPELLINGS_TOLD && !spellings.contains(told)));
        }
        let labels = if spellings.is_empty() { String::new() } else { format!("; labels {}", spellings.join(", ")) };
        let remark = match sentences {
            None => " The claims bring no sentences of their own.",
            Some(key) if holds_word(key, names::EXPLANATION) => {
                " An explanation may give the label away: to search a corpus instead, give --field sentences="
            }
            Some(_) => "",
        };
        let manner = if self.are_answers { " Each claim is a text, and is checked sentence by sentence." } else { "" };
        format!("fields {}{labels}.{manner}{remark}", fields.join(", "))
    }
}

impl<'a> Sample<'a> {
    fn new(records: &'a [&'a Record], mapping: &'a Mapping) -> Self {
        let mut seen = std::collections::HashSet::new();
        let keys = records.iter().flat_map(|record| record.keys()).filter(|key| seen.insert(*key)).cloned().collect();
        Self { records, keys, mapping }
    }

    fn values(&self, key: &str) -> impl Iterator<Item = &'a Value> {
        self.records.iter().filter_map(move |record| value_at(record, key))
    }

    /// The user's key for a field, if they have given one. The list is empty if they want none.
    fn chosen(&self, field: &str) -> Result<Option<Vec<String>>> {
        let Some(name) = self.mapping.chosen(field) else { return Ok(None) };
        if name.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let exact = self.values(name).next().map(|_| name.to_owned());
        match exact.or_else(|| named(&self.keys, &[&plain_name(name)]).into_iter().next()) {
            Some(key) => Ok(Some(vec![key])),
            None => bail!("it has no field {name:?} for --field {field}, only {}", self.keys.join(", ")),
        }
    }

    fn keys_of(&self, field: &str, usual: Names) -> Result<Vec<String>> {
        Ok(self.chosen(field)?.unwrap_or_else(|| named(&self.keys, usual)))
    }

    fn ids(&self) -> Result<Vec<String>> {
        let mut ids = self.keys_of("id", names::ID)?;
        if ids.is_empty() && self.mapping.chosen("id").is_none() {
            let paths = named(&self.keys, &["meta", "metadata"]).into_iter().map(|key| key + ".id");
            ids.extend(paths.filter(|path| self.values(path).next().is_some()));
        }
        Ok(ids)
    }

    /// The field with the evidence's words, if there is one.
    fn evidence(&self, claim: &[String], points_to_corpus: bool) -> Option<String> {
        let sure = named(&self.keys, names::EVIDENCE).into_iter();
        let mut sure =
            sure.filter(|key| self.has_words(key) || (key == "sentences" && self.values(key).next().is_some()));
        let alike =
            self.keys.iter().filter(|key| holds_word(key, names::EVIDENCE_WORDS) && !holds_word(key, &["predict"]));
        let likely = named(&self.keys, names::LIKELY_EVIDENCE).into_iter().chain(alike.cloned());
        let mut likely = likely.chain(named(&self.keys, names::EXPLANATION)).filter(|_| !points_to_corpus);
        sure.find(|key| !claim.contains(key))
            .or_else(|| likely.find(|key| !claim.contains(key) && self.has_sentences(key)))
    }

    /// It holds neither mere ids nor places in a corpus.
    fn has_words(&self, key: &str) -> bool {
        self.values(key).any(|value| most_words(value) > 1 && Pointers::of(value).is_none())
    }

    /// Most of its values that say anything are a sentence or more, or a record of several facts.
    fn has_sentences(&self, key: &str) -> bool {
        let is_sentence = |value: &Value| match value {
            Value::String(text) if text.trim_end().ends_with('.') => most_words(value) > 1,
            Value::Array(items) if items.iter().any(|item| item.as_str().is_some_and(|text| text.ends_with('.'))) => {
                true
            }
            Value::Array(items)
                if items.iter().any(|item| item.get("answers").is_some() || item.get("text").is_some()) =>
            {
                true
            }
            Value::Object(record) if record.len() > 2 || !named(record.keys(), names::TEXT).is_empty() => true,
            _ => most_words(value) >= SENTENCE_WORDS,
        };
        let filled: Vec<_> = self.values(key).filter(|value| most_words(value) > 0).collect();
        2 * filled.iter().filter(|value| is_sentence(value) && Pointers::of(value).is_none()).count() > filled.len()
    }

    fn unread_prose(&self, claim: &[String]) -> Option<String> {
        let others = self.keys.iter().filter(|key| !claim.contains(key) && !holds_word(key, names::REMARK_WORDS));
        others
            .filter(|key| self.values(key).any(|value| most_words(value) > 2))
            .find(|key| self.has_sentences(key))
            .cloned()
    }

    fn rivals(&self, keys: &[String], labels: &Labels) -> Option<(String, String)> {
        let (first, others) = keys.split_first()?;
        let meaning = |record: &Record, key: &str| match value_at(record, key)? {
            value @ Value::String(_) => labels.read(key, value).ok()?.label(),
            _ => None,
        };
        let disagrees = |other: &&String| {
            self.records
                .iter()
                .any(|record| meaning(record, first).zip(meaning(record, other)).is_some_and(|(a, b)| a != b))
        };
        Some((first.clone(), others.iter().find(disagrees)?.clone()))
    }
}
