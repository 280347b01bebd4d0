//! The cheap half of retrieval: pages by title and BM25, and a shortlist of their sentences for the ranker.

use std::collections::HashSet;

use anyhow::Result;

use super::windows::windows_of_line;
use crate::{
    corpus::{Corpus, Mention, Term, coverage, terms},
    trace::{Origin, Page, PageHit, Sentence, Span},
};

const BM25_PAGES: usize = 10;
const MAX_NAMES: usize = 10;
const PAGES_PER_NAME: usize = 6;
const SHORTLIST: usize = 12;
const SECOND_HOP_SHORTLIST: usize = 6;
const PAGES_PER_BRIDGE: usize = 2;
/// How much of the first sentence, on each side of the bridge, the ranker sees with a second-hop sentence.
const BRIDGE_CONTEXT_CHARS: usize = 40;
/// What a word of the claim beside a page's name is worth, against one in the page's own sentence.
const NEARNESS: f32 = 0.5;

/// One claim's search of a corpus.
pub struct Search<'a> {
    corpus: Corpus,
    claim: &'a str,
    words: Vec<Term>,
    /// Each word's share of the claim's rarity.
    weights: Vec<f32>,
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

impl Candidate {
    /// A sentence that needed no search.
    pub fn plain(sentence: Sentence) -> Self {
        Self { passage: sentence.titled(), sentence, promise: 0.0 }
    }
}

impl<'a> Search<'a> {
    pub fn new(corpus: Corpus, claim: &'a str) -> Result<Self> {
        let words = terms(claim);
        let rarities = words.iter().map(|word| corpus.rarity(word)).collect::<Result<Vec<_>>>()?;
        let total = rarities.iter().sum::<f32>().max(f32::EPSILON);
        let weights = rarities.iter().map(|rarity| rarity / total).collect();
        Ok(Self { corpus, claim, words, weights, pages: Vec::new(), names: Vec::new() })
    }

    pub fn first_hop(&mut self) -> Result<Vec<Candidate>> {
        let mut mentions: Vec<_> =
            self.corpus.mentions(&self.words)?.into_iter().map(|m| (self.salience(&m), m)).collect();
        self.names =
            mentions.iter().filter(|(salience, _)| *salience >= 1.0).map(|(_, mention)| mention.span).collect();
        // A claim is mostly about the first thing that it names.
        if let Some((salience, _)) = mentions.iter_mut().find(|(salience, _)| *salience >= 1.0) {
            *salience += 0.8;
        }
        mentions.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut found: Vec<(Page, Origin, f32)> = Vec::new();
        for (salience, mention) in mentions.iter().take(MAX_NAMES) {
            let phrase = mention.span.of(self.claim);
            let hits = self.corpus.search(
                &self.words,
                Some(&mention.name),
                if *salience >= 1.0 { PAGES_PER_NAME } else { 1 },
            )?;
            for (rank, hit) in hits.into_iter().enumerate() {
                let fit = if hit.page.title.eq_ignore_ascii_case(phrase) { 1.0 } else { 0.9f32.powi(rank as i32 + 1) };
                found.push((hit.page, Origin::Title { phrase: phrase.to_owned() }, salience * fit));
            }
        }
        let searched = self.corpus.search(&self.words, None, BM25_PAGES)?;
        let scores: Vec<_> = searched.iter().map(|hit| (hit.page.id.clone(), hit.bm25)).collect();
        found.extend(searched.into_iter().map(|hit| (hit.page, Origin::Bm25, 0.0)));

        let mut candidates = Vec::new();
        for (page, origin, salience) in found {
            let bm25 = scores.iter().find(|(id, _)| *id == page.id).map(|(_, score)| *score);
            if self.pages.iter().all(|known| known.id != page.id) {
                let sentences = self.sentences(&page, &origin);
                let prior = 0.3 * salience + 0.2 * bm25.map_or(0.0, |score| score / scores[0].1);
                self.record(&page, origin, bm25, &sentences);
                candidates.extend(sentences.into_iter().enumerate().map(|(position, (sentence, has))| {
                    let lead = if position == 0 { 0.05 + 0.1 * salience } else { 0.0 };
                    Candidate {
                        promise: self.share(|word| has[word]) + prior + lead,
                        passage: sentence.titled(),
                        sentence,
                    }
                }));
            }
        }
        Ok(shortlist(candidates, SHORTLIST))
    }

    /// Sentences of the pages that `sources` link to or name, while the claim has words that the source lacks.
    pub fn second_hop(&mut self, sources: &[&Sentence]) -> Result<Vec<Candidate>> {
        let mut candidates = Vec::new();
        let mut visited = HashSet::new();
        self.corpus = self.corpus.around(sources.iter().map(|source| &*source.text))?;
        for source in sources {
            let (known, titled) = (self.has_words(&source.titled()), self.has_words(&source.title));
            if self.share(|word| !known[word]) == 0.0 {
                continue;
            }
            for (page, mention) in self.neighbours(source)? {
                let is_named = |hit: &PageHit| hit.id == page.id && matches!(hit.origin, Origin::Title { .. });
                if page.id == source.place.0 || self.pages.iter().any(is_named) || !visited.insert(page.id.clone()) {
                    continue;
                }
                let words = mention.map_or(&*page.title, |mention| mention.of(&source.text));
                let origin = Origin::SecondHop { from: source.place.clone(), mention: words.to_owned() };
                let around = mention.unwrap_or(Span::new(BRIDGE_CONTEXT_CHARS, BRIDGE_CONTEXT_CHARS));
                let context = words_within(
                    &source.text,
                    Span::new(around.start.saturating_sub(BRIDGE_CONTEXT_CHARS), around.end),
                );
                let near = self.has_words(context);
                for (position, (sentence, has)) in self.sentences(&page, &origin).into_iter().enumerate() {
                    // What refutes "directed by a chef" has no word of the claim, but its page is named beside "directed".
                    let nearness =
                        if position == 0 { NEARNESS * self.share(|word| near[word] && !titled[word]) } else { 0.0 };
                    let gain = self.share(|word| has[word] && !known[word]) + nearness;
                    if gain > 0.0 {
                        let passage = format!("{} … {context} » {}", source.title, sentence.titled());
                        candidates.push(Candidate {
                            promise: gain * if position == 0 { 1.5 } else { 1.0 },
                            passage,
                            sentence,
                        });
                    }
                }
            }
        }
        let candidates = shortlist(candidates, SECOND_HOP_SHORTLIST);
        for Candidate { sentence, .. } in &candidates {
            if self.pages.iter().all(|known| known.id != sentence.place.0)
                && let Some(page) = self.corpus.page(&sentence.place.0)?
            {
                self.record(&page, sentence.origin.clone(), None, &self.sentences(&page, &sentence.origin));
            }
        }
        Ok(candidates)
    }

    /// The pages that a sentence points to, with the words that name each.
    fn neighbours(&self, source: &Sentence) -> Result<Vec<(Page, Option<Span>)>> {
        let own = terms(&source.text);
        let has_content = |span: Span| own.iter().any(|word| span.contains(word.span) && !word.is_stop_word());
        let is_name = |mention: &Mention| mention.capitalised && !mention.nested && has_content(mention.span);
        let mut pages = Vec::new();
        for mention in self.corpus.mentions(&own)?.into_iter().filter(is_name) {
            let hits = self.corpus.search(&self.words, Some(&mention.name), PAGES_PER_BRIDGE)?;
            pages.extend(hits.into_iter().map(|hit| (hit.page, Some(mention.span))));
        }
        let lines = self.corpus.page(&source.place.0)?.map(|page| page.lines).unwrap_or_default();
        for link in lines.iter().filter(|line| line.number == source.place.1).flat_map(|line| &line.links) {
            pages.extend(self.corpus.page_titled(link)?.map(|page| (page, None)));
        }
        Ok(pages)
    }

    /// From 1 up for what is likely a name, and less for a common word that happens to be a title.
    fn salience(&self, mention: &Mention) -> f32 {
        let weight = self.share(|word| mention.span.contains(self.words[word].span));
        let is_uncased = !self.claim.chars().skip(1).any(char::is_uppercase);
        let opens_claim =
            self.words.iter().take_while(|word| word.span.start < mention.span.start).all(Term::is_stop_word);
        let is_number = mention.span.of(self.claim).chars().all(|c| c.is_ascii_digit());
        let is_name = (mention.capitalised && !is_number) || opens_claim || (is_uncased && weight > 0.3);
        if is_name && !mention.nested && (weight > 0.0 || mention.span.len() > 3) { 1.0 } else { weight.min(0.9) }
    }

    fn record(&mut self, page: &Page, origin: Origin, bm25: Option<f32>, sentences: &[(Sentence, Vec<bool>)]) {
        let matched = (0..self.words.len())
            .filter(|&word| self.weights[word] > 0.0 && sentences.iter().any(|(_, has)| has[word]));
        let matched = matched.map(|word| self.words[word].span.of(self.claim).to_owned()).collect();
        self.pages.push(PageHit { id: page.id.clone(), title: page.title.clone(), origin, bm25, matched });
    }

    /// A page's sentences, each with which of the claim's words it or the title has.
    fn sentences(&self, page: &Page, origin: &Origin) -> Vec<(Sentence, Vec<bool>)> {
        // A page that the claim calls by an alias carries it, or no model could tell that both are one thing.
        let title = match origin {
            Origin::Title { phrase } if coverage(phrase, &page.title) < 1.0 => format!("{} ({phrase})", page.title),
            _ => page.title.clone(),
        };
        let split = page.lines.iter().flat_map(|line| windows_of_line(page, line, &title, origin));
        let with_words = |sentence: Sentence| {
            let has = self.has_words(&sentence.titled());
            (sentence, has)
        };
        split.map(with_words).collect()
    }

    fn has_words(&self, text: &str) -> Vec<bool> {
        let own = terms(text);
        self.words.iter().map(|word| own.iter().any(|term| term.stem == word.stem)).collect()
    }

    fn share(&self, counts: impl Fn(usize) -> bool) -> f32 {
        (0..self.words.len()).filter(|&word| counts(word)).map(|word| self.weights[word]).sum()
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
