//! Background triples, such as common sense and aliases: an index of a user's table, or of ConceptNet's assertions.

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use tantivy::{Index, IndexWriter};

use super::{
    Corpus,
    index::{document, schema},
    terms::{Term, joined, terms},
};
use crate::{
    files,
    files::{
        Lines, hashed_name, lock_folder,
        records::table,
        schema::{Columns, Schema},
        shown_path, version,
    },
    trace::{Line, Page, Place, Span, squeezed},
};

const WRITER_BYTES: usize = 200 << 20;
/// Of the triples about one name, those with most words of the other side are looked at.
const TRIPLES_PER_NAME: usize = 8;

const TABLE: Schema = Schema {
    fields: &[
        ("subject", &["subject", "head", "source"]),
        ("relation", &["relation", "predicate"]),
        ("object", &["object", "tail", "target"]),
    ],
    required: ("relation", "a triple needs a subject, a relation and an object"),
    value: |_, cell| cell.into(),
    columns: Columns::Known,
    takes_plain_lines: false,
};

/// ConceptNet's relations that state a fact. The others, such as RelatedTo, would only lead a verifier astray.
const RELATIONS: [(&str, &str); 16] = [
    ("IsA", "is a kind of"),
    ("InstanceOf", "is an instance of"),
    ("PartOf", "is part of"),
    ("HasA", "has"),
    ("UsedFor", "is used for"),
    ("CapableOf", "can"),
    ("NotCapableOf", "cannot"),
    ("AtLocation", "is located in"),
    ("Causes", "causes"),
    ("HasProperty", "is"),
    ("NotHasProperty", "is not"),
    ("MadeOf", "is made of"),
    ("CreatedBy", "is created by"),
    ("Synonym", "is also known as"),
    ("Antonym", "is the opposite of"),
    ("DistinctFrom", "is different from"),
];

/// Each triple is a page, with its subject as the title.
pub struct Background(pub(super) Corpus);

#[derive(Deserialize)]
struct Triple {
    subject: String,
    relation: String,
    object: String,
}

impl Background {
    /// Indexes the file under `cache`, unless that was done since it last changed.
    pub(super) fn open(path: &Path, cache: &Path) -> Result<Self> {
        let whole = path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
        let (name, file) = (whole.display().to_string(), fs::metadata(&whole)?);
        let versions = cache.join(hashed_name(&name));
        let folder = versions.join(version(&file));
        // Another process may be indexing the same file.
        let _lock = lock_folder(&versions)?;
        if !folder.exists() {
            fs::read_dir(&versions)?.flatten().for_each(|older| drop(fs::remove_dir_all(older.path())));
            let draft = tempfile::tempdir_in(&versions)?;
            build(path, draft.path())?;
            fs::rename(draft.path(), &folder)?;
        }
        let index = Index::open_in_dir(&folder).map_err(Into::into).and_then(|index| Corpus::new(&name, &index));
        index.map(Self).with_context(|| format!("the index of {name} is damaged: delete {}", versions.display()))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// For a trace, which holds no absolute path.
    pub fn shown_name(&self) -> String {
        shown_path(Path::new(self.name()))
    }

    /// The triples with one end in the claim, and the other in the evidence but not in the claim.
    /// Each comes with its line in the file, as a sentence, and with the place of its relation in that.
    pub fn bridges(&self, claim: &str, evidence: &str) -> Result<Vec<(Place, String, Span)>> {
        let (claim, evidence) = (terms(claim), terms(evidence));
        let padded = |words: &[Term]| format!(" {} ", joined(words));
        let (in_claim, in_evidence) = (padded(&claim), padded(&evidence));
        let has = |text: &str, name: &str| {
            let words: Vec<_> = terms(name).into_iter().skip_while(Term::is_stop_word).collect();
            !words.is_empty() && text.contains(&padded(&words))
        };
        let is_bridge = |from: &str, to: &str| has(&in_claim, from) && has(&in_evidence, to) && !has(&in_claim, to);
        let mut bridges = Vec::new();
        for (side, other) in [(&claim, &evidence), (&evidence, &claim)] {
            for mention in self.0.mentions(side)? {
                for Page { title, lines, .. } in
                    self.0.search(other, Some(&mention.name), TRIPLES_PER_NAME)?.into_iter().map(|hit| hit.page)
                {
                    let [Line { number, text: object, links, .. }] = &lines[..] else { continue };
                    let relation = Span::whole(&links[0]).shifted(title.chars().count() + 1);
                    let text = format!("{title} {} {object}.", links[0]);
                    let bridge = (Place("background".to_owned(), *number), text, relation);
                    if (is_bridge(&title, object) || is_bridge(object, &title)) && !bridges.contains(&bridge) {
                        bridges.push(bridge);
                    }
                }
            }
        }
        Ok(bridges)
    }
}

fn build(path: &Path, folder: &Path) -> Result<()> {
    let mut writer: IndexWriter = Index::create_in_dir(folder, schema())?.writer_with_num_threads(1, WRITER_BYTES)?;
    let first = Lines::open(path)?.next().transpose()?;
    let is_conceptnet = first.is_some_and(|line| line.text().is_ok_and(|text| text.starts_with("/a/[")));
    let lines = if is_conceptnet { Box::new(Lines::open(path)?) } else { table(path, TABLE)? };
    let mut count = 0;
    for line in lines {
        let line = line?;
        let row = || line.json().map(Some).with_context(|| TABLE.required.1);
        let Some(Triple { subject, relation, object }) = (if is_conceptnet { assertion(&line) } else { row() })? else {
            continue;
        };
        let [subject, relation, object] = [subject, relation, object].map(|part| squeezed(&part));
        ensure!(
            [&subject, &relation, &object].iter().all(|part| !part.is_empty()),
            "{}: {}",
            line.place,
            TABLE.required.1
        );
        let said = Line { number: line.number as u32, text: object, links: vec![relation], position: None };
        let alias = joined(terms(&subject).iter().skip_while(|word| word.is_stop_word()));
        let page = Page { id: line.number.to_string(), title: subject, lines: vec![said], source: None };
        writer.add_document(document(&page, &[alias], "")?)?;
        count += 1;
    }
    ensure!(count > 0, "{} holds no triples: give a subject, a relation and an object on each line", path.display());
    writer.commit()?;
    Ok(writer.wait_merging_threads()?)
}

/// `None` unless it is a fact in English. Its columns are an id, a relation and two concepts, such as /c/en/ice_cream/n.
fn assertion(line: &files::Line) -> Result<Option<Triple>> {
    let [_, relation, subject, object, ..] = line.text()?.split('\t').collect::<Vec<_>>()[..] else {
        bail!("{}: an assertion of ConceptNet has five columns, with tabs between them", line.place);
    };
    let words = |concept: &str| Some(concept.strip_prefix("/c/en/")?.split('/').next()?.replace('_', " "));
    let triple = || {
        let (_, relation) = RELATIONS.iter().find(|(name, _)| relation.strip_prefix("/r/") == Some(name))?;
        Some(Triple { subject: words(subject)?, relation: (*relation).to_owned(), object: words(object)? })
    };
    Ok(triple())
}
