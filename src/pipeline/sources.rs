//! The documents that an answer is checked against. They are split once, and each claim is given its share of them.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, ensure};

use crate::{
    corpus::terms,
    files::hashed_name,
    trace::{Evidence, Origin, Page, Passage, Trace},
};

/// The ranker scores every sentence that is given. Of longer sources it gets those that share most with the claim.
const MAX_PASSAGES: usize = 40;
const MAX_SENTENCES: usize = 200_000;
/// A sentence next to a matching one often has the rest of the fact, so it gets this share of the match.
const NEIGHBOUR_SHARE: f32 = 0.25;

pub struct Sources {
    files: String,
    version: String,
    passages: Vec<Passage>,
    /// Where each passage first stands.
    locations: HashMap<Passage, Option<String>>,
    /// The passages that have each stem.
    postings: HashMap<String, Vec<usize>>,
}

impl Sources {
    /// Copies of a sentence count once.
    pub fn new(pages: &[Page]) -> Result<Self> {
        let count: usize = pages.iter().map(|page| page.lines.len()).sum();
        ensure!(
            count <= MAX_SENTENCES,
            "the sources have {count} sentences, and the limit is {MAX_SENTENCES}: use `corpus add`"
        );
        let (mut passages, mut locations, mut postings) = (Vec::new(), HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (page, line) in pages.iter().flat_map(|page| page.lines.iter().map(move |line| (page, line))) {
            let passage = Passage { title: page.title.clone(), text: line.text.clone() };
            if !locations.contains_key(&passage) {
                for stem in stems(&format!("{} {}", passage.title, passage.text)) {
                    postings.entry(stem).or_default().push(passages.len());
                }
                locations.insert(passage.clone(), page.location(line));
                passages.push(passage);
            }
        }
        let files: BTreeSet<_> = pages.iter().filter_map(|page| page.source.as_deref()).collect();
        let files = if files.len() == 1 { files.into_iter().collect() } else { format!("{} sources", files.len()) };
        let version = hashed_name(&format!("{passages:?}"));
        Ok(Self { files, version, passages, locations, postings })
    }

    /// The file's name, or how many there are.
    pub fn files(&self) -> &str {
        &self.files
    }

    /// What the explorer calls them. It changes when they do, so no verdict on their old text passes for a current one.
    pub fn name(&self) -> String {
        format!("{} #{:.4}", self.files, self.version)
    }

    /// No corpus has a space in its name.
    pub fn is_name(name: &str) -> bool {
        name.contains(" #")
    }

    /// In the order in which the sources have it.
    pub fn evidence_for(&self, claim: &str) -> Evidence {
        let mut scores = vec![0.0; self.passages.len()];
        for having in stems(claim).iter().filter_map(|stem| self.postings.get(stem)) {
            let rarity = (1.0 + self.passages.len() as f32 / having.len() as f32).ln();
            having.iter().for_each(|&index| scores[index] += rarity);
        }
        let beside = |index: usize| scores.get(index).copied().unwrap_or(0.0f32);
        let score =
            |index: usize| scores[index] + NEIGHBOUR_SHARE * beside(index.wrapping_sub(1)).max(beside(index + 1));
        let mut best: Vec<_> = (0..scores.len()).collect();
        best.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        best.truncate(MAX_PASSAGES);
        best.sort_unstable();
        Evidence::Given(best.into_iter().map(|index| self.passages[index].clone()).collect())
    }

    /// Adds the file and line to each sentence of a trace whose evidence came from `evidence_for`.
    pub fn locate(&self, trace: &mut Trace) {
        let (Evidence::Given(passages), Some(retrieval)) = (&trace.query.evidence, &mut trace.retrieval) else {
            return;
        };
        for sentence in retrieval.sentences.iter_mut().filter(|sentence| sentence.origin == Origin::Given) {
            let passage = passages.get(sentence.place.1 as usize);
            sentence.location = passage.and_then(|passage| self.locations.get(passage)?.clone());
        }
    }
}

fn stems(text: &str) -> BTreeSet<String> {
    terms(text).into_iter().filter(|term| !term.is_stop_word()).map(|term| term.stem).collect()
}
