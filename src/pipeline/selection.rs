//! Which of the ranked sentences make the cut: one at a time, each for its score and for what it adds to those before.

use crate::{
    corpus::terms,
    trace::{Origin, Sentence, Status, base_title, whole_span},
};

/// In the ranker's logits: what all of the claim's words are worth to the first sentence that has them.
const CLAIM_WORDS: f32 = 12.0;
/// The same for the first sentence of a page that the claim or a chosen sentence names, or that names a chosen one.
const LINKED_PAGE: f32 = 2.5;

struct Selection<'a> {
    claim: &'a str,
    sentences: &'a [Sentence],
    /// For each sentence and each content word of the claim: whether it has that.
    holds: Vec<Vec<bool>>,
    /// Each word's share of the claim, which is the larger the fewer sentences have it. It is 0 once a chosen one has.
    open: Vec<f32>,
    chosen: Vec<usize>,
}

/// Up to `count` of the sentences that were found and not dropped, in the order of choosing. A later hop comes after its source.
pub fn select(claim: &str, sentences: &[Sentence], count: usize) -> Vec<usize> {
    let mut selection = Selection::new(claim, sentences);
    loop {
        let paths = (0..sentences.len()).filter_map(|at| selection.path_to(at));
        let fitting = paths.filter(|path| selection.chosen.len() + path.len() <= count);
        let valued = fitting.map(|path| (selection.value(&path), path));
        let Some((_, best)) = valued.rev().max_by(|a, b| a.0.total_cmp(&b.0)) else { return selection.chosen };
        best.into_iter().for_each(|at| selection.take(at));
    }
}

/// The sentence that led to a later hop's, unless it was dropped.
pub fn source_of(sentence: &Sentence, sentences: &[Sentence]) -> Option<usize> {
    let Origin::SecondHop { from, .. } = &sentence.origin else { return None };
    sentences.iter().position(|other| other.place == *from && other.status != Status::Dropped)
}

impl<'a> Selection<'a> {
    fn new(claim: &'a str, sentences: &'a [Sentence]) -> Self {
        let words: Vec<_> = terms(claim).into_iter().filter(|word| !word.is_stop_word()).collect();
        let held_by = |sentence: &Sentence| {
            let found = terms(&sentence.titled());
            words.iter().map(|word| word.is_among(&found)).collect::<Vec<_>>()
        };
        let holds: Vec<_> = sentences.iter().map(held_by).collect();
        let rarity = |word: usize| {
            (sentences.len() as f32 / holds.iter().filter(|held| held[word]).count().max(1) as f32).ln_1p()
        };
        let rarities: Vec<_> = (0..words.len()).map(rarity).collect();
        let total: f32 = rarities.iter().sum();
        let open = rarities.iter().map(|rarity| rarity / total).collect();
        Self { claim, sentences, holds, open, chosen: Vec::new() }
    }

    /// The sentence, after those of its sources that are not chosen yet. `None` if it cannot be chosen.
    fn path_to(&self, at: usize) -> Option<Vec<usize>> {
        let sentence = &self.sentences[at];
        let is_found = sentence.origin != Origin::Added && !sentence.is_background();
        if !is_found || sentence.status == Status::Dropped || self.chosen.contains(&at) {
            return None;
        }
        let mut path = vec![at];
        while let Some(source) = source_of(&self.sentences[path[0]], self.sentences)
            && !self.chosen.contains(&source)
            && !path.contains(&source)
        {
            path.insert(0, source);
        }
        Some(path)
    }

    /// That of the path's last sentence.
    fn value(&self, path: &[usize]) -> f32 {
        let at = path[path.len() - 1];
        let sentence = &self.sentences[at];
        let words: f32 = self.open.iter().zip(&self.holds[at]).filter(|(_, held)| **held).map(|(share, _)| share).sum();
        let chosen = || self.chosen.iter().map(|&other| &self.sentences[other]);
        let is_new_page = chosen().all(|other| other.title != sentence.title);
        let is_linked = names(self.claim, sentence) || chosen().any(|other| are_linked(sentence, other));
        let gain = CLAIM_WORDS * words + if is_new_page && is_linked { LINKED_PAGE } else { 0.0 };
        // The ranker knows best where to start.
        sentence.score + if self.chosen.is_empty() { 0.0 } else { gain }
    }

    fn take(&mut self, at: usize) {
        self.open.iter_mut().zip(&self.holds[at]).filter(|(_, held)| **held).for_each(|(share, _)| *share = 0.0);
        self.chosen.push(at);
    }
}

fn are_linked(a: &Sentence, b: &Sentence) -> bool {
    names(&a.text, b) || names(&b.text, a)
}

/// Whether `text` spells out the title of the sentence's page.
fn names(text: &str, sentence: &Sentence) -> bool {
    let name = base_title(&sentence.title);
    name.contains(char::is_alphabetic) && whole_span(text, name).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{pipeline::windows::windows, trace::Place};

    fn ranked(rows: &[(f32, &str, &str)]) -> Vec<Sentence> {
        let sentence = |(&(score, title, text), line): (&(f32, &str, &str), u32)| Sentence {
            score,
            ..windows(Place(title.into(), line), title, text, &Origin::Bm25).remove(0)
        };
        rows.iter().zip(0..).map(sentence).collect()
    }

    #[test]
    fn the_other_half_of_a_claim_passes_a_better_sentence_that_adds_nothing() {
        let sentences = ranked(&[
            (3.0, "Ann", "She was born in Oslo."),
            (2.0, "Ann", "Oslo is where she was born."),
            (-1.0, "Bo", "He paints."),
        ]);
        assert_eq!(select("Ann was born in Oslo and Bo paints.", &sentences, 2), [0, 2]);
        assert_eq!(select("Ann was born in Oslo.", &sentences, 2), [0, 1]);
    }

    #[test]
    fn a_third_hop_comes_with_both_of_its_sources_or_not_at_all() {
        let mut sentences =
            ranked(&[(3.0, "Vik", "It is in Norway."), (1.0, "Bo", "He is from Vik."), (0.0, "Ann", "She met Bo.")]);
        for at in [0, 1] {
            sentences[at].origin = Origin::SecondHop { from: sentences[at + 1].place.clone(), mention: String::new() };
        }
        assert_eq!(select("Ann met a Norwegian.", &sentences, 3), [2, 1, 0]);
        assert_eq!(select("Ann met a Norwegian.", &sentences, 2), [2, 1]);
    }
}
