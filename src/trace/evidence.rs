//! What retrieval found, and why.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::Span;

/// A page's id as its corpus spells it, and a line number: FEVER's `[page, line]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Place(pub String, pub u32);

impl Place {
    /// The page's id as people write it.
    pub fn title(&self) -> String {
        super::spelling::title(&self.0)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.1 == other.1 && same_page(&self.0, &other.0)
    }
}

/// Claim files and corpora spell one id in different Unicode forms.
pub fn same_page(a: &str, b: &str) -> bool {
    a.nfc().eq(b.nfc())
}

/// A whole page of a corpus, in readable text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    pub id: String,
    pub title: String,
    pub lines: Vec<Line>,
    /// The file or address that it came from, unless its id says all.
    pub source: Option<String>,
}

impl Page {
    /// Where a person would look a sentence up: "notes/mill.md, line 12".
    pub fn location(&self, line: &Line) -> Option<String> {
        let source = self.source.as_ref()?;
        Some(match line.position {
            Some(Position::Line(number)) => format!("{source}, line {number}"),
            Some(Position::Page(number)) => format!("{source}, page {number}"),
            Some(Position::Paragraph(number)) => format!("{source}, paragraph {number}"),
            None => source.clone(),
        })
    }
}

/// A place in a file, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    Line(usize),
    Page(usize),
    Paragraph(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Line {
    pub number: u32,
    pub text: String,
    /// Titles of the pages that this sentence links to.
    pub links: Vec<String>,
    pub position: Option<Position>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Retrieval {
    /// Title matches first, then BM25's, then the second hop's.
    pub pages: Vec<PageHit>,
    /// Every sentence that the ranker scored, best first, and then those that edits added.
    /// Edits never reorder it, so an index here identifies a sentence.
    pub sentences: Vec<Sentence>,
    /// Where the claim names a page.
    pub names: Vec<Span>,
}

impl Retrieval {
    /// The sentences that made the cut, with their indices.
    pub fn evidence(&self) -> impl Iterator<Item = (usize, &Sentence)> {
        self.sentences.iter().enumerate().filter(|(_, s)| matches!(s.status, Status::Read | Status::Kept))
    }

    /// The sentences that the verifiers read, with their indices.
    pub fn read(&self) -> impl Iterator<Item = (usize, &Sentence)> {
        self.evidence().filter(|(_, s)| s.status == Status::Read)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PageHit {
    pub id: String,
    pub title: String,
    pub origin: Origin,
    /// Its BM25 score for the claim, if it was among BM25's hits.
    pub bm25: Option<f32>,
    /// The claim's words that the page contains.
    pub matched: Vec<String>,
}

/// Why a page or sentence was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// These words of the claim are the page's title.
    Title {
        phrase: String,
    },
    Bm25,
    /// The sentence at `from` links to the page or names it, as `mention`.
    SecondHop {
        from: Place,
        mention: String,
    },
    Given,
    Gold,
    /// An edit added it.
    Added,
    /// One of the user's background triples, which bridges the claim and the evidence. Its relation lies here in the text.
    Background {
        relation: Span,
    },
}

impl Origin {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Title { .. } => "title",
            Self::Bm25 => "BM25",
            Self::SecondHop { .. } => "2nd hop",
            Self::Given => "given",
            Self::Gold => "gold",
            Self::Added => "added",
            Self::Background { .. } => "backgr.",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sentence {
    /// For a given or added sentence: its title, and its position among them.
    pub place: Place,
    pub title: String,
    pub text: String,
    /// Its file and place, or its address and revision.
    pub location: Option<String>,
    pub origin: Origin,
    /// The ranker's logit.
    pub score: f32,
    /// Where `text` has a word of the claim.
    pub matched: Vec<Span>,
    pub status: Status,
    /// Set where a sentence too long for the encoder was split: this is window `.0` (from 1) of `.1`.
    pub window: Option<(usize, usize)>,
    /// The text as it was found, if an edit has changed it.
    pub reworded_from: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It made the cut, and its triples are in the graph.
    Read,
    /// It made the cut, but scored so far below the best sentence that the original heads skipped it.
    Kept,
    /// It missed the cut.
    Missed,
    /// An edit removed it.
    Dropped,
}

/// The models are trained on this form, and read it in a check.
pub fn titled(title: &str, text: &str) -> String {
    if title.is_empty() { text.to_owned() } else { format!("{title}: {text}") }
}

impl Sentence {
    /// The sentence as the models read it, after its title.
    pub fn titled(&self) -> String {
        titled(&self.title, &self.text)
    }

    pub fn is_background(&self) -> bool {
        matches!(self.origin, Origin::Background { .. })
    }

    pub fn is_in_corpus(&self) -> bool {
        !matches!(self.origin, Origin::Given | Origin::Added | Origin::Background { .. })
    }

    /// It is the first sentence of a page in the corpus.
    pub fn opens_page(&self) -> bool {
        self.is_in_corpus()
            && self.place.1 == 0
            && self.location.is_none()
            && self.window.is_none_or(|(part, _)| part == 1)
    }

    /// Where `text` starts within `titled`.
    pub fn text_offset(&self) -> usize {
        self.titled().chars().count() - self.text.chars().count()
    }
}
