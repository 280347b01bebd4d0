//! A tagger's file is a journal of changes. What they now say of a claim is those changes, replayed in time order.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::Codebook;
use crate::trace::Place;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Microseconds since 1970. It orders the changes, whatever order a merge leaves the lines in.
    pub at: i64,
    pub run: String,
    pub claim: String,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Change {
    Add {
        tag: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pointer: Option<Pointer>,
    },
    Remove {
        tag: String,
    },
    Note {
        text: String,
    },
    /// The claim has been judged, even if no tag applies.
    Seen,
    Unseen,
}

/// What a tag is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pointer {
    Phrase(String),
    Sentence(Place),
}

/// What one tagger says of one claim.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Judgement {
    /// By today's names.
    pub tags: BTreeMap<String, Option<Pointer>>,
    pub note: String,
    pub seen: bool,
    /// When it last changed.
    pub at: i64,
    /// By the names in the file. Taking one of two merged tags away must not take the other.
    written: BTreeMap<String, Option<Pointer>>,
}

impl Judgement {
    pub fn is_done(&self) -> bool {
        self.seen || !self.tags.is_empty()
    }

    pub(super) fn apply(&mut self, event: Event, codebook: &Codebook) {
        self.at = event.at;
        match event.change {
            Change::Add { tag, pointer } => drop(self.written.insert(tag, pointer)),
            Change::Remove { tag } => drop(self.written.remove(&tag)),
            Change::Note { text } => self.note = text,
            Change::Seen => self.seen = true,
            Change::Unseen => self.seen = false,
        }
        self.tags.clear();
        for (name, pointer) in &self.written {
            let known = self.tags.entry(codebook.resolve(name).to_owned()).or_default();
            *known = known.take().or_else(|| pointer.clone());
        }
    }

    /// The changes that take a tag away, under each name that it was given by.
    pub fn removal(&self, tag: &str, codebook: &Codebook) -> Vec<Change> {
        let names = self.written.keys().filter(|name| codebook.resolve(name) == tag);
        names.map(|name| Change::Remove { tag: name.clone() }).collect()
    }

    /// The change that would undo `change`, were it made now.
    pub fn undoing(&self, change: &Change) -> Change {
        match change {
            Change::Add { tag, .. } | Change::Remove { tag } => match self.written.get(tag) {
                Some(pointer) => Change::Add { tag: tag.clone(), pointer: pointer.clone() },
                None => Change::Remove { tag: tag.clone() },
            },
            Change::Note { .. } => Change::Note { text: self.note.clone() },
            Change::Seen | Change::Unseen if self.seen => Change::Seen,
            Change::Seen | Change::Unseen => Change::Unseen,
        }
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Phrase(words) => write!(f, "“{words}”"),
            Self::Sentence(place) => write!(f, "{}, line {}", place.title(), place.1),
        }
    }
}
