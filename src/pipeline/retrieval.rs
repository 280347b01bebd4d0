//! The first stage: find and rank sentences, apply the edits to them, and choose which to read.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use super::{
    Chains, Reach, Stages,
    parse::{name_spans, title_spans},
    search::{Candidate, Search},
    selection::{select, source_of},
    windows::{windows, windows_of_line},
};
use crate::{
    corpus::{Corpus, matches, terms},
    trace::{
        Edit, Evidence, MAX_CHAIN, Origin, PageHit, Passage, Place, Query, REPORTED, Retrieval, Sentence, Span, Status,
        squeezed,
    },
};

/// Of given sentences, so many go into the graph. The middle of a chain may have no word of the claim, and so rank low.
const GIVEN_IN_GRAPH: usize = 16;
/// How far below the best sentence, in the ranker's logits, one is still worth a second hop, or a pass of an original head.
const READ_MARGIN: f32 = 2.5;
/// A second-hop sentence is never evidence alone, so it scores lower.
const SECOND_HOP_READ_MARGIN: f32 = 5.0;
const SECOND_HOP_SOURCES: usize = 2;
/// A claim gets two hops, and one more for each so many of its content words.
const WORDS_PER_HOP: usize = 7;
/// There is no further hop once the chosen sentences lack less than this share of the claim.
const LEAST_LACKING: f32 = 0.05;
const BACKGROUND_TRIPLES: usize = 2;

impl Retrieval {
    /// These sentences in this order, all read and none ranked.
    pub(super) fn of_passages(claim: &str, passages: &[Passage]) -> Self {
        let numbered = passages.iter().zip(0..).map(|(passage, at)| (Place(passage.title.clone(), at), passage));
        let given = numbered.flat_map(|(place, passage)| windows(place, &passage.title, &passage.text, &Origin::Given));
        let sentences: Vec<_> = given.map(|sentence| Sentence { status: Status::Read, ..sentence }).collect();
        Self { pages: Vec::new(), names: titles_in(claim, &sentences), sentences }
    }
}

/// Where the claim names the page of one of the best sentences.
fn titles_in(claim: &str, sentences: &[Sentence]) -> Vec<Span> {
    let mut names = name_spans(claim, sentences.iter().take(REPORTED).map(|sentence| &*sentence.title));
    names.retain(|name| name.of(claim).starts_with(|c: char| !c.is_lowercase()));
    names
}

pub struct Retriever<'a> {
    /// For the ranker.
    pub(super) stages: &'a Stages,
    pub(super) corpus: &'a Corpus,
    pub(super) reach: Reach,
    /// Whether to rank given sentences even if all will be reported.
    pub(super) ranks_few: bool,
}

impl Stages {
    pub fn retriever(&self) -> Retriever<'_> {
        Retriever { stages: self, corpus: &self.corpus, reach: self.reach, ranks_few: true }
    }
}

impl Retriever<'_> {
    pub fn retrieve(&self, query: &Query) -> Result<Retrieval> {
        let is_searched = query.evidence == Evidence::Retrieved;
        let corpus = if is_searched { self.corpus.about(&query.claim)? } else { self.corpus.clone() };
        let mut search = Search::new(corpus, &query.claim)?;
        let mut sentences = match &query.evidence {
            Evidence::Retrieved => self.all_hops(&query.claim, &mut search)?,
            Evidence::Given(passages) => {
                let given = Retrieval::of_passages(&query.claim, passages).sentences.into_iter();
                let unread = given.map(|sentence| Candidate::plain(Sentence { status: Status::Missed, ..sentence }));
                let unread = without_copies(unread.collect());
                match self.ranks_few || unread.len() > REPORTED {
                    true => self.ranked(&query.claim, unread)?,
                    false => unread.into_iter().map(|candidate| candidate.sentence).collect(),
                }
            }
            Evidence::Gold(places) => {
                let gold = self.look_up(places, &mut search.pages)?;
                self.ranked(&query.claim, gold.into_iter().map(Candidate::plain).collect())?
            }
        };
        let mut demanded = self.add_background(&query.claim, &mut sentences, is_searched)?;
        demanded.extend(self.apply_edits(query, &mut sentences)?);
        self.choose(&query.claim, &mut sentences, &demanded, is_searched);
        for sentence in &mut sentences {
            sentence.matched = matches(&sentence.text, &query.claim);
        }
        let names = if is_searched { search.names } else { titles_in(&query.claim, &sentences) };
        Ok(Retrieval { pages: search.pages, names, sentences })
    }

    /// Follows the best sentences to the pages that they name, and then goes on from those that are chosen.
    fn all_hops(&self, claim: &str, search: &mut Search) -> Result<Vec<Sentence>> {
        let mut candidates = search.first_hop()?;
        candidates.extend(search.without_each_name()?);
        let mut sentences = self.ranked(claim, candidates)?;
        let second = search.next_hop(&sources(&sentences))?;
        merge(&mut sentences, self.ranked(claim, second)?);

        let content_words = terms(claim).iter().filter(|word| !word.is_stop_word()).count();
        for _ in 2..MAX_CHAIN.min(2 + content_words / WORDS_PER_HOP) {
            let chosen: Vec<_> = select(claim, &sentences, MAX_CHAIN).into_iter().map(|at| &sentences[at]).collect();
            if search.share_lacking(&chosen) < LEAST_LACKING {
                break;
            }
            let mut candidates = search.next_hop(&chosen)?;
            candidates.extend(search.open_words(&chosen)?);
            merge(&mut sentences, self.ranked(claim, candidates)?);
        }
        Ok(sentences)
    }

    fn ranked(&self, claim: &str, candidates: Vec<Candidate>) -> Result<Vec<Sentence>> {
        let candidates = without_copies(candidates);
        let scores = self.stages.rank(claim, candidates.iter().map(|candidate| candidate.passage.clone()))?;
        let mut sentences: Vec<_> =
            candidates.into_iter().zip(scores).map(|(found, score)| Sentence { score, ..found.sentence }).collect();
        sentences.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(sentences)
    }

    /// Appends the background triples that best link the claim to what would be read, and returns their indices.
    fn add_background(&self, claim: &str, sentences: &mut Vec<Sentence>, retrieved: bool) -> Result<Vec<usize>> {
        let Some(background) = &self.corpus.background else { return Ok(Vec::new()) };
        let mut trial = sentences.clone();
        self.choose(claim, &mut trial, &[], retrieved);
        let read: Vec<_> =
            trial.iter().filter(|sentence| sentence.status == Status::Read).map(Sentence::titled).collect();
        let bridges = background.bridges(claim, &read.join(" "))?.into_iter().flat_map(|(place, text, relation)| {
            windows(place, "", &text, &Origin::Background { relation })
                .into_iter()
                .filter(|window| window.window.is_none())
        });
        let count = sentences.len();
        let ranked = self.ranked(claim, bridges.map(Candidate::plain).collect())?;
        sentences.extend(ranked.into_iter().take(BACKGROUND_TRIPLES));
        Ok((count..sentences.len()).collect())
    }

    /// Models that were trained on a set number of sentences read that many, whatever their scores.
    fn choose(&self, claim: &str, sentences: &mut [Sentence], demanded: &[usize], retrieved: bool) {
        let by_attention = self.reach.chains == Chains::Attention;
        let usual = if by_attention && !retrieved { GIVEN_IN_GRAPH } else { REPORTED };
        let chosen = select(claim, sentences, self.reach.sentences.unwrap_or(usual));
        let only_near_best = retrieved && self.reach.sentences.is_none() && !by_attention;
        let read = if only_near_best { near_best(sentences, &chosen) } else { chosen.clone() };
        for (at, sentence) in
            sentences.iter_mut().enumerate().filter(|(_, sentence)| sentence.status != Status::Dropped)
        {
            if read.contains(&at) || demanded.contains(&at) {
                sentence.status = Status::Read;
            } else if chosen.contains(&at) {
                sentence.status = Status::Kept;
            }
        }
    }

    /// The gold sentences that the corpus has.
    fn look_up(&self, places: &[Place], pages: &mut Vec<PageHit>) -> Result<Vec<Sentence>> {
        let mut sentences: Vec<Sentence> = Vec::new();
        for place in places {
            let Some(page) = self.corpus.page(&place.0)? else { continue };
            let place = Place(page.id.clone(), place.1);
            if let Some(line) = page.lines.iter().find(|line| line.number == place.1)
                && sentences.iter().all(|known| known.place != place)
            {
                sentences.extend(windows_of_line(&page, line, &page.title, &Origin::Gold));
            }
            if pages.iter().all(|known| known.id != page.id) {
                pages.push(PageHit {
                    id: page.id,
                    title: page.title,
                    origin: Origin::Gold,
                    bm25: None,
                    matched: Vec::new(),
                });
            }
        }
        let corpus = &self.corpus.name;
        ensure!(
            places.is_empty() || !sentences.is_empty(),
            "the corpus {corpus} has none of this claim's gold sentences"
        );
        Ok(sentences)
    }

    /// Returns the sentences that edits want read, whatever their scores.
    fn apply_edits(&self, query: &Query, sentences: &mut Vec<Sentence>) -> Result<Vec<usize>> {
        let mut demanded = Vec::new();
        for edit in &query.edits {
            let count = sentences.len();
            let missing = || format!("\"{edit}\" names a sentence that is not among the {count} found");
            match edit {
                Edit::DropSentence(at) => sentences.get_mut(*at).with_context(missing)?.status = Status::Dropped,
                Edit::ReadSentence(at) => {
                    sentences.get_mut(*at).with_context(missing)?.status = Status::Missed;
                    demanded.push(*at);
                }
                Edit::RewordSentence(at, text) => {
                    let sentence = sentences.get_mut(*at).with_context(missing)?;
                    let before = std::mem::replace(&mut sentence.text, text.clone());
                    sentence.reworded_from.get_or_insert(before);
                    sentence.status = Status::Missed;
                    demanded.push(*at);
                }
                Edit::AddSentence(passage) => {
                    let place = Place(passage.title.clone(), count as u32);
                    let added = windows(place, &passage.title, &passage.text, &Origin::Added);
                    sentences.extend(self.ranked(&query.claim, added.into_iter().map(Candidate::plain).collect())?);
                    demanded.extend(count..sentences.len());
                }
                _ => {}
            }
        }
        Ok(demanded)
    }
}

/// Copies of a sentence count once, so that they neither crowd out the others nor outvote them.
fn without_copies(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let mut seen = HashSet::new();
    candidates.retain(|candidate| seen.insert(squeezed(&candidate.passage)));
    candidates
}

/// Where the second hop starts: at the best sentences, and at one that ties the claim's own page to another of the best.
fn sources(ranked: &[Sentence]) -> Vec<&Sentence> {
    let near_best =
        ranked.iter().take(SECOND_HOP_SOURCES).filter(|sentence| sentence.score > ranked[0].score - READ_MARGIN);
    let mut sources: Vec<_> = near_best.collect();
    let is_named = |sentence: &Sentence| matches!(sentence.origin, Origin::Title { .. });
    let names_other = |sentence: &Sentence| {
        sources.iter().any(|other| !is_named(other) && !title_spans(&sentence.text, &other.title).is_empty())
    };
    let tie = ranked.iter().find(|sentence| is_named(sentence) && names_other(sentence));
    sources.extend(tie.filter(|tie| !sources.contains(tie)));
    sources
}

/// Adds a later hop's sentences. One that was found before takes the new way to it, if it scores about as well by that.
fn merge(sentences: &mut Vec<Sentence>, found: Vec<Sentence>) {
    for onward in found {
        let leads_on =
            |known: &Sentence| matches!(&known.origin, Origin::SecondHop { from, .. } if *from == onward.place);
        let is_new_way = matches!(onward.origin, Origin::SecondHop { .. }) && !sentences.iter().any(leads_on);
        match sentences.iter_mut().find(|known| (&known.place, known.window) == (&onward.place, onward.window)) {
            Some(known) if is_new_way && onward.score > known.score - READ_MARGIN => {
                *known = Sentence { score: known.score.max(onward.score), ..onward }
            }
            Some(_) => {}
            None => sentences.push(onward),
        }
    }
    sentences.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// Those of the `chosen` that score near the best, each second hop with the sentence that led to it.
fn near_best(sentences: &[Sentence], chosen: &[usize]) -> Vec<usize> {
    let best = chosen.iter().map(|&at| sentences[at].score).fold(f32::MIN, f32::max);
    let mut near = Vec::new();
    for &at in chosen {
        let source = source_of(&sentences[at], sentences);
        if sentences[at].score > best - if source.is_some() { SECOND_HOP_READ_MARGIN } else { READ_MARGIN } {
            near.extend(source.into_iter().chain([at]));
        }
    }
    near
}
