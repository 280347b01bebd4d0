//! The cheap half of retrieval: pages by title and BM25, and a shortlist of their sentences for the ranker.

use std::collections::HashSet;

use anyhow::Result;

use super::windows::windows_of_line;
use crate::{
    corpus::{Corpus, Hit, Mention, Term, coverage, terms},
    trace::{Origin, Page, PageHit, Sentence, Span},
};

const BM25_PAGES: usize = 10;
const MAX_NAMES: usize = 10;
const PAGES_PER_NAME: usize = 6;
const SHORTLIST: usize = 12;
const NEXT_HOP_SHORTLIST: usize = 6;
const PAGES_PER_BRIDGE: usize = 2;
/// For a search with only some of the claim's words: how many pages it takes, and how many of their sentences.
const PARTIAL_SEARCH_PAGES: usize = 4;
const PARTIAL_SEARCH_SHORTLIST: usize = 3;
/// A claim with more names than this is no simple statement, of which one name could be wrong.
const MAX_DOUBTED_NAMES: usize = 3;
/// How much of the first sentence, on each side of the bridge, the ranker sees with a second-hop sentence.
const BRIDGE_CONTEXT_CHARS: usize = 40;

/// The salience of a likely name, what the claim's first gains, and the most that a common word can have.
const NAME: f32 = 1.0;
const SUBJECT_BONUS: f32 = 0.8;
const COMMON_WORD: f32 = 0.9;
/// In a claim without capitals, words with this share of its rarity are taken for a name.
const UNCASED_NAME_WEIGHT: f32 = 0.3;
/// Each further page that goes by a name, and is not called just that, counts for this much of the one before.
const NAMESAKE_DECAY: f32 = 0.9;

/// A sentence's promise is its share of the claim's words, and these for its page's salience and BM25 score.
const SALIENCE_PROMISE: f32 = 0.3;
const BM25_PROMISE: f32 = 0.2;
/// A page's first sentence says what its subject is. It gains this much, and this much for the page's salience.
const LEAD_PROMISE: (f32, f32) = (0.05, 0.1);
/// In a later hop it counts this many times, and a little even with no word of the claim: "Tuscany" may be the "Italy" that is sought.
const NEXT_HOP_LEAD_FACTOR: f32 = 1.5;
const NEXT_HOP_LEAD_FLOOR: f32 = 0.01;
/// What a word of the claim beside a page's name is worth, against one in the page's own sentence.
const NEARNESS: f32 = 0.5;

/// One claim's search of a corpus.
pub struct Search<'a> {
    corpus: Corpus,
    claim: &'a str,
    words: Vec<Term>,
    /// Each word's share of the claim's rarity.
    weights: Vec<f32>,
    /// The pages whose sentences a later hop has weighed already.
    visited: HashSet<String>,
    pub pages: Vec<PageHit>,
    pub names: Vec<Span>,
}

/// A sentence for the ranker, not yet scored.
pub struct Candidate {
    pub sentence: Sentence,
    /// What the ranker reads.
    pub passage: String,
    promise: f32,
}

/// For each word of the claim: whether a text has it.
type Held = Vec<bool>;

impl Candidate {
    /// A sentence that needed no search.
    pub fn plain(sentence: Sentence) -> Self {
        Self::promising(sentence, 0.0)
    }

    fn promising(sentence: Sentence, promise: f32) -> Self {
        Self { passage: sentence.titled(), sentence, promise }
    }
}

impl<'a> Search<'a> {
    pub fn new(corpus: Corpus, claim: &'a str) -> Result<Self> {
        let words = terms(claim);
        let rarities = words.iter().map(|word| corpus.rarity(word)).collect::<Result<Vec<_>>>()?;
        let total = rarities.iter().sum::<f32>().max(f32::EPSILON);
        let weights = rarities.iter().map(|rarity| rarity / total).collect();
        Ok(Self { corpus, claim, words, weights, visited: HashSet::new(), pages: Vec::new(), names: Vec::new() })
    }

    /// The most promising sentences, and the best of each page that the claim names.
    pub fn first_hop(&mut self) -> Result<Vec<Candidate>> {
        let mut found = self.named_pages()?;
        let searched = self.corpus.search(&self.words, None, BM25_PAGES)?;
        let scores: Vec<_> = searched.iter().map(|hit| (hit.page.id.clone(), hit.bm25)).collect();
        let searched = searched.into_iter().filter(|hit| !self.is_elsewhere(&hit.page));
        found.extend(searched.map(|hit| (hit.page, Origin::Bm25, 0.0)).collect::<Vec<_>>());

        let mut candidates = Vec::new();
        for (page, origin, salience) in found {
            if self.has_page(&page.id) {
                continue;
            }
            let bm25 = scores.iter().find(|(id, _)| *id == page.id).map(|(_, score)| *score);
            let prior = SALIENCE_PROMISE * salience + BM25_PROMISE * bm25.map_or(0.0, |score| score / scores[0].1);
            self.record(&page, origin.clone(), bm25);
            for (position, (sentence, held)) in self.sentences(&page, &origin).into_iter().enumerate() {
                let lead = if position == 0 { LEAD_PROMISE.0 + LEAD_PROMISE.1 * salience } else { 0.0 };
                candidates.push(Candidate::promising(sentence, self.share(|word| held[word]) + prior + lead));
            }
        }
        let mut rest = shortlist(candidates, usize::MAX);
        let mut best: Vec<_> = rest.drain(..SHORTLIST.min(rest.len())).collect();
        for name in &self.names {
            let is_named = |candidate: &Candidate| matches!(&candidate.sentence.origin, Origin::Title { phrase } if phrase == name.of(self.claim));
            if !best.iter().any(is_named) {
                best.extend(rest.iter().position(is_named).map(|at| rest.remove(at)));
            }
        }
        Ok(best)
    }

    /// Each with how surely the claim means it.
    fn named_pages(&mut self) -> Result<Vec<(Page, Origin, f32)>> {
        let mentions = self.corpus.mentions(&self.words)?.into_iter();
        let mut mentions: Vec<_> = mentions.map(|mention| (self.salience(&mention), mention)).collect();
        self.names = mentions.iter().filter(|(salience, _)| *salience >= NAME).map(|(_, name)| name.span).collect();
        // A claim is mostly about the first thing that it names.
        if let Some((salience, _)) = mentions.iter_mut().find(|(salience, _)| *salience >= NAME) {
            *salience += SUBJECT_BONUS;
        }
        mentions.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut found = Vec::new();
        for (salience, mention) in mentions.iter().take(MAX_NAMES) {
            let (phrase, limit) = (mention.span.of(self.claim), if *salience >= NAME { PAGES_PER_NAME } else { 1 });
            for (Hit { page, .. }, rank) in
                self.corpus.search(&self.words, Some(&mention.name), limit)?.into_iter().zip(1..)
            {
                let fit = if page.title.eq_ignore_ascii_case(phrase) { 1.0 } else { NAMESAKE_DECAY.powi(rank) };
                found.push((page, Origin::Title { phrase: phrase.to_owned() }, salience * fit));
            }
        }
        Ok(found)
    }

    /// "Liverpool, West Virginia", where the claim names the page "Liverpool" and has no word of West Virginia.
    fn is_elsewhere(&self, page: &Page) -> bool {
        page.title.split_once(", ").is_some_and(|(name, region)| {
            self.names.iter().any(|named| named.of(self.claim).eq_ignore_ascii_case(name))
                && coverage(region, self.claim) == 0.0
        })
    }

    /// For each name in turn, a sentence that has all the rest of the claim. What refutes a wrong name seldom mentions it.
    pub fn without_each_name(&mut self) -> Result<Vec<Candidate>> {
        if self.names.len() > MAX_DOUBTED_NAMES {
            return Ok(Vec::new());
        }
        let mut candidates = Vec::new();
        for name in &self.names {
            let rest: Held = self.words.iter().map(|word| !word.is_stop_word() && !name.contains(word.span)).collect();
            // One word alone is in too many sentences.
            if rest.iter().filter(|is_wanted| **is_wanted).count() > 1 {
                let whole = self.share(|word| rest[word]);
                let found = self.partial_search(&rest, &[])?.into_iter().take(1);
                candidates.extend(found.filter(|candidate| candidate.promise >= whole));
            }
        }
        self.record_pages(&candidates).map(|()| candidates)
    }

    /// Sentences that have the words which `known` lack, from pages that speak of their subjects too.
    pub fn open_words(&mut self, known: &[&Sentence]) -> Result<Vec<Candidate>> {
        let open: Held = self.held_by_all(known).iter().map(|is_held| !is_held).collect();
        let subjects: Vec<_> = known.iter().flat_map(|sentence| terms(&sentence.title)).collect();
        let candidates = self.partial_search(&open, &subjects)?;
        self.record_pages(&candidates).map(|()| candidates)
    }

    /// The share of the claim's rarity that none of these sentences has.
    pub fn share_lacking(&self, known: &[&Sentence]) -> f32 {
        let held = self.held_by_all(known);
        self.share(|word| !held[word])
    }

    /// Searches for the `wanted` words of the claim and `others`. A sentence's promise is its share of the former.
    fn partial_search(&self, wanted: &Held, others: &[Term]) -> Result<Vec<Candidate>> {
        let words = self.words.iter().zip(wanted).filter(|(_, is_wanted)| **is_wanted).map(|(word, _)| word);
        let query: Vec<_> = words.chain(others).cloned().collect();
        let mut candidates = Vec::new();
        for Hit { page, .. } in self.corpus.search(&query, None, PARTIAL_SEARCH_PAGES)? {
            let known = self
                .pages
                .iter()
                .find(|hit| hit.id == page.id)
                .filter(|hit| matches!(hit.origin, Origin::Title { .. }));
            let origin = known.map_or(Origin::Bm25, |hit| hit.origin.clone());
            for (sentence, held) in self.sentences(&page, &origin).into_iter().filter(|_| !self.is_elsewhere(&page)) {
                candidates.push(Candidate::promising(sentence, self.share(|word| held[word] && wanted[word])));
            }
        }
        candidates.retain(|candidate| candidate.promise > 0.0);
        Ok(shortlist(candidates, PARTIAL_SEARCH_SHORTLIST))
    }

    /// Sentences of the pages that `sources` link to or name, while the claim has words that the source lacks.
    pub fn next_hop(&mut self, sources: &[&Sentence]) -> Result<Vec<Candidate>> {
        let mut candidates = Vec::new();
        self.corpus = self.corpus.around(sources.iter().map(|source| &*source.text))?;
        for source in sources {
            if self.share_lacking(&[source]) == 0.0 {
                continue;
            }
            for (page, mention) in self.neighbours(source)? {
                let is_named = |hit: &PageHit| hit.id == page.id && matches!(hit.origin, Origin::Title { .. });
                if page.id != source.place.0 && !self.pages.iter().any(is_named) && self.visited.insert(page.id.clone())
                {
                    candidates.extend(self.onward_sentences(source, &page, mention));
                }
            }
        }
        let candidates = shortlist(candidates, NEXT_HOP_SHORTLIST);
        self.record_pages(&candidates).map(|()| candidates)
    }

    /// Those of `page` that add something to `source`, which names the page at `mention` or else links to it.
    fn onward_sentences(&self, source: &Sentence, page: &Page, mention: Option<Span>) -> Vec<Candidate> {
        let words = mention.map_or(&*page.title, |mention| mention.of(&source.text));
        let origin = Origin::SecondHop { from: source.place.clone(), mention: words.to_owned() };
        let around = mention.unwrap_or(Span::new(BRIDGE_CONTEXT_CHARS, BRIDGE_CONTEXT_CHARS));
        let context =
            words_within(&source.text, Span::new(around.start.saturating_sub(BRIDGE_CONTEXT_CHARS), around.end));
        let (known, titled, near) =
            (self.held_by(&source.titled()), self.held_by(&source.title), self.held_by(context));
        // What refutes "directed by a chef" has no word of the claim, but its page is named beside "directed".
        let nearness = NEARNESS * self.share(|word| near[word] && !titled[word]);

        let mut candidates = Vec::new();
        for (position, (sentence, held)) in self.sentences(page, &origin).into_iter().enumerate() {
            let gain = self.share(|word| held[word] && !known[word]);
            let promise =
                if position == 0 { (gain + nearness) * NEXT_HOP_LEAD_FACTOR + NEXT_HOP_LEAD_FLOOR } else { gain };
            if promise > 0.0 {
                let passage = format!("{} … {context} » {}", source.title, sentence.titled());
                candidates.push(Candidate { promise, passage, sentence });
            }
        }
        candidates
    }

    /// The pages that a sentence points to, with the words that name each.
    fn neighbours(&self, source: &Sentence) -> Result<Vec<(Page, Option<Span>)>> {
        let words = terms(&source.text);
        // A year is the title of a page, and of a film or two.
        let is_content = |word: &Term| !word.is_stop_word() && word.stem.contains(char::is_alphabetic);
        let has_content = |span: Span| words.iter().any(|word| span.contains(word.span) && is_content(word));
        let is_name = |mention: &Mention| mention.capitalised && !mention.nested && has_content(mention.span);
        let mut pages = Vec::new();
        for mention in self.corpus.mentions(&words)?.into_iter().filter(is_name) {
            let hits = self.corpus.search(&self.words, Some(&mention.name), PAGES_PER_BRIDGE)?;
            pages.extend(hits.into_iter().map(|hit| (hit.page, Some(mention.span))));
        }
        let lines = self.corpus.page(&source.place.0)?.map(|page| page.lines).unwrap_or_default();
        for link in lines.iter().filter(|line| line.number == source.place.1).flat_map(|line| &line.links) {
            pages.extend(self.corpus.page_titled(link)?.map(|page| (page, None)));
        }
        Ok(pages)
    }

    /// `NAME` for what is likely one, and less for a common word that happens to be a title.
    fn salience(&self, mention: &Mention) -> f32 {
        let weight = self.share(|word| mention.span.contains(self.words[word].span));
        let is_uncased = !self.claim.chars().skip(1).any(char::is_uppercase);
        let opens_claim =
            self.words.iter().take_while(|word| word.span.start < mention.span.start).all(Term::is_stop_word);
        let is_number = mention.span.of(self.claim).chars().all(|c| c.is_ascii_digit());
        let is_name =
            (mention.capitalised && !is_number) || opens_claim || (is_uncased && weight > UNCASED_NAME_WEIGHT);
        // "The Who" has only stop words, and so has "It".
        let has_substance = weight > 0.0 || mention.span.len() > "The".len();
        if is_name && !mention.nested && has_substance { NAME } else { weight.min(COMMON_WORD) }
    }

    fn has_page(&self, id: &str) -> bool {
        self.pages.iter().any(|known| known.id == id)
    }

    fn record_pages(&mut self, candidates: &[Candidate]) -> Result<()> {
        for Candidate { sentence, .. } in candidates {
            if !self.has_page(&sentence.place.0)
                && let Some(page) = self.corpus.page(&sentence.place.0)?
            {
                self.record(&page, sentence.origin.clone(), None);
            }
        }
        Ok(())
    }

    fn record(&mut self, page: &Page, origin: Origin, bm25: Option<f32>) {
        let texts: Vec<_> = page.lines.iter().map(|line| &*line.text).collect();
        let held = self.held_by(&format!("{} {}", title_as_read(page, &origin), texts.join(" ")));
        let matched = (0..self.words.len()).filter(|&word| self.weights[word] > 0.0 && held[word]);
        let matched = matched.map(|word| self.words[word].span.of(self.claim).to_owned()).collect();
        self.pages.push(PageHit { id: page.id.clone(), title: page.title.clone(), origin, bm25, matched });
    }

    /// A page's sentences, each with which of the claim's words it or the title has.
    fn sentences(&self, page: &Page, origin: &Origin) -> Vec<(Sentence, Held)> {
        let title = title_as_read(page, origin);
        let with_words = |sentence: Sentence| {
            let held = self.held_by(&sentence.titled());
            (sentence, held)
        };
        page.lines.iter().flat_map(|line| windows_of_line(page, line, &title, origin)).map(with_words).collect()
    }

    fn held_by(&self, text: &str) -> Held {
        let found = terms(text);
        self.words.iter().map(|word| word.is_among(&found)).collect()
    }

    fn held_by_all(&self, sentences: &[&Sentence]) -> Held {
        self.held_by(&sentences.iter().map(|sentence| sentence.titled()).collect::<Vec<_>>().join(" "))
    }

    fn share(&self, counts: impl Fn(usize) -> bool) -> f32 {
        (0..self.words.len()).filter(|&word| counts(word)).map(|word| self.weights[word]).sum()
    }
}

/// A page that the claim calls by an alias carries it, or no model could tell that both are one thing.
fn title_as_read(page: &Page, origin: &Origin) -> String {
    match origin {
        Origin::Title { phrase } if coverage(phrase, &page.title) < 1.0 => format!("{} ({phrase})", page.title),
        _ => page.title.clone(),
    }
}

fn shortlist(mut candidates: Vec<Candidate>, size: usize) -> Vec<Candidate> {
    candidates.sort_by(|a, b| b.promise.total_cmp(&a.promise));
    candidates.truncate(size);
    candidates
}

/// `span`'s words, less a first one that it may have cut.
fn words_within(text: &str, span: Span) -> &str {
    let words = span.of(text);
    if span.start == 0 { words } else { words.split_once(' ').map_or(words, |(_, rest)| rest) }
}
