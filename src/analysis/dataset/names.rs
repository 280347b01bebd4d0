//! The names that data sets give their fields, and the user's own.

use serde_json::{Map, Value};

use crate::files::schema::plain_name;

pub type Record = Map<String, Value>;

/// Each list has the surest name first, as `plain_name` gives it.
pub type Names = &'static [&'static str];

pub const ID: Names = &["id", "uid", "claimid", "uniqueid", "pairid", "exampleid", "idx", "sourceid"];
pub const CLAIM: Names = &[
    "claim",
    "claims",
    "claimtext",
    "statement",
    "hypothesis",
    "sentence2",
    "response",
    "answer",
    "summary",
    "generation",
    "generatedtext",
    "output",
    "sentence",
    "text",
];
/// A claim under one of these is a model's whole text.
pub const ANSWER: Names = &["response", "answer", "summary", "generation", "generatedtext", "output"];
pub const LABEL: Names = &[
    "label",
    "goldlabel",
    "gold",
    "verdict",
    "claimlabel",
    "responselabel",
    "veracity",
    "rating",
    "supported",
    "issupported",
    "consistent",
    "isconsistent",
    "faithful",
    "isfaithful",
    "isfactual",
    "hallucinated",
    "ishallucinated",
    "hallucination",
    "labels",
    "hallucinationlabels",
];
/// Whatever words these hold are evidence.
pub const EVIDENCE: Names = &[
    "sentences",
    "goldevidence",
    "evidence",
    "evidences",
    "evidencetext",
    "evidencesentence",
    "evidencesentences",
    "goldevidencetext",
    "premise",
    "premises",
    "sentence1",
    "passages",
    "passage",
    "contexts",
    "retrievedcontexts",
    "documents",
    "document",
    "docs",
    "doc",
    "knowledge",
    "grounding",
    "retrievedevidence",
];
/// These are evidence only if they hold whole sentences: a `source` may be "Facebook", and a `context` "a speech".
pub const LIKELY_EVIDENCE: Names = &[
    "context",
    "source",
    "sources",
    "sourcetext",
    "sourceinfo",
    "article",
    "abstract",
    "maintext",
    "paragraph",
    "paragraphs",
    "reference",
    "references",
    "questions",
    "table",
    "tabletext",
    "dialogue",
    "text",
    "content",
    "input",
];
/// A field whose name holds one of these is as likely to be evidence.
pub const EVIDENCE_WORDS: Names = &["evidence", "passage", "document", "premise", "snippet", "excerpt"];
/// Evidence only in a file that has no other, since its writer knew the label.
pub const EXPLANATION: Names = &["explanation"];
/// A field whose name holds one of these is prose, and no evidence.
pub const REMARK_WORDS: Names = &[
    "note",
    "comment",
    "remark",
    "justification",
    "rationale",
    "reason",
    "explanation",
    "meta",
    "before",
    "claim",
    "question",
    "prompt",
    "edits",
    "predict",
    "trace",
    "glaf",
    "loren",
    "error",
    "original",
];
/// The sentences of a corpus that settle the claim.
pub const PLACES: Names = &["evidence", "supportingfacts", "goldevidence"];
/// Those of the claim's own sentences that do.
pub const NEEDED: Names = &["supportingsentences", "needed"];
/// The pages of a corpus that it is about.
pub const PAGES: Names = &["citeddocids", "docids", "docid", "evidencedocid", "evidencewikiurl", "evidencepages"];
pub const TITLE: Names =
    &["title", "wikipediapage", "page", "pagetitle", "doctitle", "articletitle", "tablecaption", "article"];
/// Within one piece of evidence.
pub const TEXT: Names = &[
    "text",
    "sentences",
    "sentence",
    "evidence",
    "passages",
    "passage",
    "content",
    "contents",
    "pagecontent",
    "snippet",
    "abstract",
    "paragraph",
    "body",
    "context",
    "document",
];
pub const PREDICTED_LABEL: Names = &["predictedlabel", "predicted", "prediction", "predlabel", "pred"];
pub const PREDICTED_EVIDENCE: Names = &["predictedevidence", "predictedsp", "predevidence"];
pub const CONFIDENCE: Names = &["confidence"];

// What the user says of a file, where the usual names and spellings will not do.
/// Those of `keys` that have one of the names, in the order of the names.
pub fn named<'a>(keys: impl IntoIterator<Item = &'a String>, names: &[&str]) -> Vec<String> {
    let rank = |key: &'a String| {
        let plain = plain_name(key);
        Some((names.iter().position(|name| *name == plain)?, key))
    };
    let mut found: Vec<_> = keys.into_iter().filter_map(rank).collect();
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().map(|(_, key)| key.clone()).collect()
}

pub fn holds_word(key: &str, words: Names) -> bool {
    let plain = plain_name(key);
    words.iter().any(|word| plain.contains(word))
}

/// The value under a key, or at a path such as "meta.id", unless it is null.
pub fn value_at<'a>(record: &'a Record, path: &str) -> Option<&'a Value> {
    let nested = || {
        let (key, rest) = path.split_once('.')?;
        value_at(record.get(key)?.as_object()?, rest)
    };
    record.get(path).or_else(nested).filter(|value| !value.is_null())
}

/// The first value that a record has under one of these names.
pub fn value_named<'a>(record: &'a Record, names: &[&str]) -> Option<&'a Value> {
    named(record.keys(), names).iter().find_map(|key| value_at(record, key))
}
