//! The tantivy index, which has one document for each page.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result};
use tantivy::{
    DocAddress, Index, IndexWriter, ReloadPolicy, Searcher, TantivyDocument,
    collector::{Count, TopDocs},
    query::{BooleanQuery, Occur, Query, TermQuery},
    schema::{Field, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions, Value},
};
use unicode_normalization::UnicodeNormalization;

use super::{
    Background,
    roots::{Roots, is_gone},
    terms::{Term, fold, joined, terms},
    wiki::{Article, Wiki},
};
use crate::{
    files::hashed_name,
    trace::{Page, base_title},
};

pub const ID: Field = Field::from_field_id(0);
/// Each name that the page goes by, as joined stems.
pub const NAME: Field = Field::from_field_id(1);
/// The folded title, for completing what the user types.
pub const TITLE: Field = Field::from_field_id(2);
/// The name and version of the file that the page came from.
pub const FILE: Field = Field::from_field_id(3);
const WORDS: Field = Field::from_field_id(4);
const PAGE: Field = Field::from_field_id(5);

/// A title's words count this many times in BM25.
const TITLE_WEIGHT: usize = 3;
/// A little more than the least that tantivy takes.
const SMALL_WRITER_BYTES: usize = 20 << 20;

pub fn schema() -> Schema {
    let stems = TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(IndexRecordOption::WithFreqs);
    let mut schema = Schema::builder();
    for key in ["id", "name", "title", "file"] {
        schema.add_text_field(key, STRING);
    }
    schema.add_text_field("words", TextOptions::default().set_indexing_options(stems));
    schema.add_bytes_field("page", STORED);
    schema.build()
}

pub fn document(page: &Page, aliases: &[String], file: &str) -> Result<TantivyDocument> {
    let searchable = |text: &str| joined(terms(text).iter().filter(|term| !term.is_stop_word()));
    let mut document = TantivyDocument::new();
    document.add_text(ID, id_key(&page.id));
    document.add_text(TITLE, fold(&page.title));
    document.add_text(FILE, file);
    let aliases = aliases.iter().map(|alias| joined(&terms(alias)));
    names(page).into_iter().chain(aliases).for_each(|name| document.add_text(NAME, name));
    document.add_text(WORDS, (searchable(&page.title) + " ").repeat(TITLE_WEIGHT));
    page.lines.iter().for_each(|line| document.add_text(WORDS, searchable(&line.text)));
    document.add_bytes(PAGE, &postcard::to_stdvec(page)?);
    Ok(document)
}

/// FEVER's files spell one id in different Unicode forms.
pub fn id_key(id: &str) -> String {
    id.nfc().collect()
}

#[derive(Clone)]
pub struct Corpus {
    pub name: String,
    /// The day on which pages were last added.
    pub date: Option<String>,
    pub background: Option<Arc<Background>>,
    pub(super) searcher: Searcher,
    pub(super) roots: Arc<Roots>,
    /// For a live wiki: it, and the articles of it that the index holds.
    pub(super) wiki: Option<(Arc<Wiki>, Arc<[Article]>)>,
}

pub struct Hit {
    pub page: Page,
    pub bm25: f32,
}

impl Corpus {
    pub(super) fn new(name: &str, index: &Index) -> Result<Self> {
        let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let payload = index.load_metas()?.payload.unwrap_or_default();
        let mut parts = payload.splitn(3, ' ').skip(1);
        let (date, roots) = (parts.next().map(str::to_owned), parts.next().map(serde_json::from_str).transpose()?);
        let searcher = reader.searcher();
        let mut corpus =
            Self { name: name.to_owned(), date, background: None, searcher, roots: Arc::default(), wiki: None };
        match roots {
            Some(roots) => corpus.roots = Arc::new(roots),
            // Format 1 did not record them, so each of its files is one.
            None if corpus.date.is_some() => {
                let mut roots = Roots::default();
                corpus.files()?.keys().for_each(|file| roots.add(file));
                corpus.roots = Arc::new(roots);
            }
            None => {}
        }
        Ok(corpus)
    }

    pub(super) fn in_memory(name: &str, documents: impl Iterator<Item = Result<TantivyDocument>>) -> Result<Self> {
        let index = Index::create_in_ram(schema());
        let mut writer: IndexWriter = index.writer_with_num_threads(1, SMALL_WRITER_BYTES)?;
        for document in documents {
            writer.add_document(document?)?;
        }
        writer.commit()?;
        Self::new(name, &index)
    }

    pub fn page_count(&self) -> u64 {
        self.searcher.num_docs()
    }

    /// Changes whenever the pages of a stored corpus do.
    pub fn version(&self) -> Option<String> {
        self.date.as_ref().map(|_| format!("{:.8}", hashed_name(&self.segments())))
    }

    /// Changes whenever a search may find something else: with the pages, and with the background triples.
    pub fn state(&self) -> Option<String> {
        let triples = self.background.as_ref().map(|background| background.0.segments());
        let parts: Vec<_> = self.version().into_iter().chain(triples).collect();
        (!parts.is_empty()).then(|| format!("{:.8}", hashed_name(&parts.join(" "))))
    }

    fn segments(&self) -> String {
        format!("{:?}", self.searcher.generation().segments())
    }

    /// Of a wiki, it gives only a page that has been fetched already.
    pub fn page(&self, id: &str) -> Result<Option<Page>> {
        let ids = [id.to_owned()].into_iter().chain(self.roots.stored(id));
        let found = ids.filter_map(|id| self.first(ID, &id_key(&id)).transpose()).next().transpose()?;
        Ok(found.or_else(|| self.wiki.as_ref()?.0.fetched_page(id)))
    }

    /// Each file that some page is from, with its value of `FILE`.
    pub(super) fn files(&self) -> Result<BTreeMap<String, String>> {
        let mut files = BTreeMap::new();
        for segment in self.searcher.segment_readers() {
            let index = segment.inverted_index(FILE)?;
            let mut stream = index.terms().stream()?;
            while let Some((key, _)) = stream.next() {
                // A term outlives its pages until their segment is merged.
                let key = String::from_utf8_lossy(key);
                if let Some((file, _)) = key.rsplit_once('\0')
                    && self.searcher.search(&has(FILE, &key), &Count)? > 0
                {
                    files.insert(file.to_owned(), key.to_string());
                }
            }
        }
        Ok(files)
    }

    /// The page with this title, in any letter case.
    pub fn page_titled(&self, title: &str) -> Result<Option<Page>> {
        self.first(TITLE, &fold(title))
    }

    /// The best pages for `words` by BM25. With a `name`, only pages that go by it.
    pub fn search(&self, words: &[Term], name: Option<&str>, limit: usize) -> Result<Vec<Hit>> {
        let mut stems: Vec<_> = words.iter().filter(|word| !word.is_stop_word()).map(|word| &word.stem).collect();
        stems.sort();
        stems.dedup();
        let wanted = stems.into_iter().map(|stem| (Occur::Should, has(WORDS, stem)));
        let query = BooleanQuery::new(wanted.chain(name.map(|name| (Occur::Must, has(NAME, name)))).collect());
        self.best(&query, limit)
    }

    /// The pages of a file that has gone are passed over, and crowd out no other.
    fn best(&self, query: &dyn Query, limit: usize) -> Result<Vec<Hit>> {
        let (mut hits, mut seen) = (Vec::new(), 0);
        while hits.len() < limit {
            let wanted = limit.max(seen);
            let found = self.searcher.search(query, &TopDocs::with_limit(wanted).and_offset(seen).order_by_score())?;
            for &(bm25, address) in &found {
                hits.extend(self.shown(self.load(address)?).map(|page| Hit { page, bm25 }));
            }
            if found.len() < wanted {
                break;
            }
            seen += wanted;
        }
        hits.truncate(limit);
        Ok(hits)
    }

    /// A stored page as it leaves the corpus, unless its file has gone.
    fn shown(&self, mut page: Page) -> Option<Page> {
        match page.source.take() {
            Some(source) if is_gone(&source) => return None,
            Some(source) => (page.id, page.source) = (self.roots.shown(page.id), Some(self.roots.shown(source))),
            // FEVER's gold has its ids decomposed, and its scorer matches them letter for letter.
            None if self.date.is_some() && !page.id.is_ascii() => page.id = page.id.nfd().collect(),
            None => {}
        }
        Some(page)
    }

    /// How much finding this word says: its inverse document frequency.
    pub fn rarity(&self, word: &Term) -> Result<f32> {
        let pages = self.count(WORDS, &word.stem)? as f32;
        Ok(if word.is_stop_word() { 0.0 } else { (1.0 + self.searcher.num_docs() as f32 / (pages + 1.0)).ln() })
    }

    pub(super) fn count(&self, field: Field, key: &str) -> Result<u64> {
        Ok(self.searcher.doc_freq(&tantivy::Term::from_field_text(field, key))?)
    }

    pub(super) fn first(&self, field: Field, key: &str) -> Result<Option<Page>> {
        Ok(self.best(&*has(field, key), 1)?.pop().map(|hit| hit.page))
    }

    /// As the index has it, with its whole path.
    pub(super) fn stored(&self, field: Field, key: &str) -> Result<Option<Page>> {
        let found = self.searcher.search(&has(field, key), &TopDocs::with_limit(1).order_by_score())?;
        found.first().map(|&(_, address)| self.load(address)).transpose()
    }

    fn load(&self, address: DocAddress) -> Result<Page> {
        let read = || -> Result<Page> {
            let document: TantivyDocument = self.searcher.doc(address)?;
            Ok(postcard::from_bytes(document.get_first(PAGE).and_then(|page| page.as_bytes()).unwrap_or_default())?)
        };
        read().with_context(|| format!("the corpus {} is damaged: remove it and add it again", self.name))
    }
}

fn has(field: Field, key: &str) -> Box<dyn Query> {
    Box::new(TermQuery::new(tantivy::Term::from_field_text(field, key), IndexRecordOption::WithFreqs))
}

const ALIAS_CUES: [&str; 4] = ["also known as ", "also called ", "commonly known as ", "better known as "];

/// The title with and without its bracket or article, and the alias that the first sentence gives.
pub fn names(page: &Page) -> Vec<String> {
    let base = base_title(&page.title);
    let lead = page.lines.first().map_or("", |line| &line.text);
    let opening = [" is ", " was ", " are ", " were "]
        .iter()
        .filter_map(|verb| lead.find(verb))
        .min()
        .map_or("", |end| &lead[..end]);
    let alias = ALIAS_CUES.iter().find_map(|cue| opening.split_once(cue)?.1.split([',', ')', '(', ';']).next());
    let spellings = [
        Some(&*page.title),
        Some(base),
        base.strip_prefix("The "),
        alias.map(|alias| alias.trim_start_matches("the ")),
    ];
    let mut names: Vec<_> =
        spellings.into_iter().flatten().map(|name| joined(&terms(name))).filter(|name| !name.is_empty()).collect();
    names.dedup();
    names
}

impl Corpus {
    /// The files, folders and addresses that it was made from.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.roots.paths()
    }

    /// The files whose pages give no evidence, since they have been deleted or moved.
    pub fn gone_files(&self) -> Result<Vec<String>> {
        let mut gone = Vec::new();
        for (file, key) in self.files()?.into_iter().filter(|(file, _)| is_gone(file)) {
            // FEVER's pages are known by their ids alone, and outlive the dump.
            gone.extend(self.stored(FILE, &key)?.and_then(|page| page.source).map(|_| file));
        }
        Ok(gone)
    }

    /// For the user, if a whole source has gone.
    pub fn warning(&self) -> Option<String> {
        let source = self.sources().find(|source| is_gone(source))?;
        self.gone_files()
            .ok()?
            .iter()
            .any(|file| file.starts_with(source))
            .then(|| format!("warning: {source} has gone or moved, and gives the corpus {} no evidence", self.name))
    }
}
