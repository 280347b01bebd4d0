//! Tests the blame itself: breaks one stage of the pipeline, hides how, and sees whether that stage is named.

use anyhow::Result;

use super::{
    Checker,
    blame::{diagnose, gold_group_read},
    headline,
    repairs::{is_from, words_lacking},
};
use crate::{
    analysis::{blame::Stage, features::folded, run::Row},
    trace::{
        Edit, Evidence, Label, Node, Opinion, POOL_SIZES, Page, Phrase, Place, Probs, Query, Sentence, Status, Trace,
        Verifiers,
    },
};

/// What became of one fault in one claim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Planted {
    pub fault: Stage,
    pub blamed: Option<Stage>,
}

/// The fault is in every rerun too, as a real one would be.
struct Faulty<'a, C> {
    sound: &'a mut C,
    stage: Stage,
    row: &'a Row,
    /// The words of the gold sentences, by which they are known wherever they come from.
    gold_texts: &'a [String],
}

/// The faults that made the label wrong. There are none unless the sound pipeline is right from the gold sentences.
pub fn plant(checker: &mut impl Checker, row: &Row, verifiers: Verifiers) -> Result<Vec<Planted>> {
    let query = Query { verifiers, ..row.query.clone() };
    let sound = checker.check(&query)?;
    let retrieval = sound.retrieval.clone().unwrap_or_default();
    if !row.gold.accepts(headline(&sound)) || gold_group_read(&retrieval, &row.gold).is_none() {
        return Ok(Vec::new());
    }
    let gold = retrieval.sentences.into_iter().filter(|sentence| row.gold.has(&sentence.place));
    let gold_texts: Vec<_> = gold.map(|sentence| sentence.text).collect();
    let mut planted = Vec::new();
    // Someone else's model reads sentences, and has none of the stages between those and the verdict.
    let is_ours = |stage: &Stage| matches!(stage, Stage::Triple | Stage::Pooling | Stage::Reader);
    for stage in Stage::ALL.into_iter().filter(|stage| sound.outside().is_none() || !is_ours(stage)) {
        // The other verifier often outvotes a fault in just one, which is then tried alone.
        let alone = match stage {
            Stage::Pooling => sound.glaf().map(|glaf| (Verifiers::Glaf, glaf.probs)),
            Stage::Reader => sound.loren().map(|loren| (Verifiers::Loren, loren.probs)),
            _ => None,
        };
        let alone = alone.filter(|(_, probs)| row.gold.accepts(probs.label())).map(|(alone, _)| alone);
        let mut faulty = Faulty { sound: checker, stage, row, gold_texts: &gold_texts };
        for verifiers in [verifiers].into_iter().chain(alone) {
            let broken = faulty.check(&Query { verifiers, ..query.clone() })?;
            if !row.gold.accepts(headline(&broken)) {
                planted.push(Planted { fault: stage, blamed: diagnose(&mut faulty, row, &broken)?.stage });
                break;
            }
        }
    }
    Ok(planted)
}

impl<C: Checker> Checker for Faulty<'_, C> {
    fn check(&mut self, query: &Query) -> Result<Trace> {
        let unedited = Query { edits: Vec::new(), ..query.clone() };
        let sound = self.sound.check(&unedited)?;
        let mut edits = self.sabotage(&sound)?;
        edits.extend(query.edits.iter().cloned());
        let mut trace = self.sound.check(&Query { edits, ..unedited })?;
        trace.query = query.clone();
        self.disguise(&mut trace);
        Ok(trace)
    }

    fn page(&self, id: &str) -> Result<Option<Page>> {
        self.sound.page(id)
    }
}

impl<C: Checker> Faulty<'_, C> {
    fn sabotage(&mut self, sound: &Trace) -> Result<Vec<Edit>> {
        let sentences = sound.retrieval.as_ref().map_or(&[][..], |retrieval| &retrieval.sentences);
        let those =
            |is: &dyn Fn(&Sentence) -> bool| (0..sentences.len()).filter(|at| is(&sentences[*at])).collect::<Vec<_>>();
        let gold = those(&|sentence| self.gold_texts.contains(&sentence.text));
        Ok(match (self.stage, &sound.query.evidence) {
            (Stage::Page, Evidence::Retrieved) => {
                those(&|sentence| self.is_gold_page(&sentence.place.0)).into_iter().map(Edit::DropSentence).collect()
            }
            (Stage::Sentence, Evidence::Retrieved | Evidence::Given(_)) => {
                gold.into_iter().map(Edit::DropSentence).collect()
            }
            (Stage::Triple, _) => gold.into_iter().flat_map(|sentence| lose_best_triples(sound, sentence)).collect(),
            (Stage::Pooling, _) => self.pool_badly(sound, &gold, sentences.len())?,
            (Stage::Reader, _) => self.answer_badly(sound),
            _ => Vec::new(),
        })
    }

    /// Pooling keeps only nodes of another sentence.
    fn pool_badly(&mut self, sound: &Trace, gold: &[usize], sentences: usize) -> Result<Vec<Edit>> {
        let Some(other) = (0..sentences).rev().find(|at| !gold.contains(at)) else { return Ok(Vec::new()) };
        let mut edits = vec![Edit::ReadSentence(other)];
        let with_other =
            self.sound.check(&Query { edits: edits.clone(), verifiers: Verifiers::Glaf, ..sound.query.clone() })?;
        let others = nodes(&with_other).iter().filter(|node| is_from(node, &[other]) && !is_from(node, gold));
        edits.extend(others.take(POOL_SIZES[2]).map(|node| Edit::Pin(node.id)));
        edits.extend((edits.len() > 1).then(|| Edit::Pool(vec![0; POOL_SIZES.len()])));
        Ok(edits)
    }

    /// The reader answers a true claim's questions with the titles of other pages, and agrees with a false claim.
    fn answer_badly(&self, sound: &Trace) -> Vec<Edit> {
        let phrases = sound.loren().map_or(&[][..], |loren| &loren.phrases);
        let titles = sound.retrieval.iter().flat_map(|retrieval| &retrieval.pages).map(|hit| &hit.title);
        let mut others = titles.filter(|title| !words_lacking(title, &self.row.words).is_empty()).rev().cycle();
        let mut answer = |phrase: &Phrase| match self.row.label {
            Label::Supports => others.next().cloned(),
            _ => Some(phrase.probe.text.clone()),
        };
        let asked = phrases.iter().enumerate().filter(|(_, phrase)| !phrase.probe.is_operator());
        asked.map(|(at, phrase)| Edit::Answer(at, answer(phrase))).collect()
    }

    /// Leaves the trace as a pipeline with a real fault would have written it.
    fn disguise(&self, trace: &mut Trace) {
        if let Some(retrieval) = &mut trace.retrieval {
            retrieval.pages.retain(|hit| self.stage != Stage::Page || !self.is_gold_page(&hit.id));
            let dropped = retrieval.sentences.iter_mut().filter(|sentence| sentence.status == Status::Dropped);
            dropped.for_each(|sentence| sentence.status = Status::Missed);
        }
        trace.graph.iter_mut().for_each(|graph| graph.dropped.clear());
        if self.stage == Stage::Verifier {
            let swap = |probs: &mut Probs| std::mem::swap(&mut probs.supports, &mut probs.refutes);
            for opinion in &mut trace.opinions.0 {
                match opinion {
                    Opinion::Glaf(glaf) => swap(&mut glaf.probs),
                    Opinion::Loren(loren) => swap(&mut loren.probs),
                    Opinion::Outside(outside) => swap(&mut outside.said.probs),
                }
            }
            trace.verdict.iter_mut().for_each(|verdict| swap(&mut verdict.probs));
        }
    }

    fn is_gold_page(&self, id: &str) -> bool {
        self.row.gold.evidence.iter().flatten().any(|place| place.is_same(&Place(id.to_owned(), place.1)))
    }
}

/// The extractor misses the half of a sentence's triples that are most like the claim.
fn lose_best_triples(sound: &Trace, sentence: usize) -> Vec<Edit> {
    let mut kept: Vec<_> =
        nodes(sound).iter().filter(|node| !node.id.is_chain() && is_from(node, &[sentence])).collect();
    kept.sort_by_cached_key(|node| words_lacking(&sound.query.claim, &folded(&node.triple.to_string())).len());
    kept.iter().take(kept.len().div_ceil(2)).map(|node| Edit::DropTriple(node.id.first)).collect()
}

fn nodes(trace: &Trace) -> &[Node] {
    trace.graph.as_ref().map_or(&[], |graph| &graph.nodes)
}
