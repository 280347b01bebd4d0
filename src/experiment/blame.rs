//! Names the first stage that lost a claim's answer, by rerunning it with each stage made unable to fail.

use anyhow::Result;

use super::{Checker, headline, repairs};
use crate::{
    analysis::{
        blame::{Finding, Repair, Stage, Trial},
        claims::Gold,
        run::Row,
    },
    trace::{Edit, Evidence, Label, MAX_GIVEN_SENTENCES, Passage, Place, Query, Retrieval, Trace, Verifiers},
};

/// A stage, and why it is blamed.
type Verdict = (Stage, String);

struct Inquiry<'a, C> {
    checker: &'a mut C,
    gold: &'a Gold,
    base: &'a Trace,
    trials: Vec<Trial>,
}

/// Blames a failure of a run, if these models repeat it.
pub fn blame(checker: &mut impl Checker, row: &Row, verifiers: Verifiers) -> Result<Finding> {
    let base = checker.check(&Query { verifiers, ..row.query.clone() })?;
    let label = headline(&base);
    let repeats =
        if row.gold.two_way { row.gold.accepts(label) == row.grade.right } else { row.predicted == Some(label) };
    if !repeats {
        let why = format!("These models say {label}, unlike the run, so there is nothing to trace.");
        return Ok(Finding { claim: row.key.clone(), stage: None, why, trials: Vec::new() });
    }
    diagnose(checker, row, &base)
}

/// Blames the failure that `base` shows. The gold evidence goes to the models in the reruns.
pub fn diagnose(checker: &mut impl Checker, row: &Row, base: &Trace) -> Result<Finding> {
    let mut inquiry = Inquiry { checker, gold: &row.gold, base, trials: Vec::new() };
    let (stage, why) = match inquiry.run()? {
        Some((stage, why)) => (Some(stage), why),
        None => (None, "These models get the label and the evidence right.".to_owned()),
    };
    Ok(Finding { claim: row.key.clone(), stage, why, trials: inquiry.trials })
}

impl<C: Checker> Inquiry<'_, C> {
    fn run(&mut self) -> Result<Option<Verdict>> {
        let (base, nothing) = (self.base, Retrieval::default());
        let retrieval = base.retrieval.as_ref().unwrap_or(&nothing);
        let is_right = self.gold.accepts(headline(base));
        let needed = if self.gold.label == Some(Label::NotEnoughInfo) {
            Vec::new()
        } else if self.gold.evidence.is_empty() || base.query.evidence != Evidence::Retrieved {
            retrieval.read().map(|(index, _)| index).collect()
        } else {
            if !is_right {
                self.rerun_on_gold()?;
            }
            match gold_group_read(retrieval, self.gold) {
                Some(sentences) => sentences,
                None => return self.blame_retrieval(retrieval).map(Some),
            }
        };
        if is_right {
            return Ok(None);
        }
        for examine in [Self::blame_triples, Self::blame_pooling, Self::blame_reader] {
            if let Some(verdict) = examine(self, &needed)? {
                return Ok(Some(verdict));
            }
        }
        let why = if needed.is_empty() {
            "No sentence settles the claim, and the verifiers took one to."
        } else if self.trials.iter().any(|trial| trial.right && trial.with == Repair::GoldSentences) {
            "The gold sentences were read, and alone they give the right label: the others misled the verifiers."
        } else {
            "The sentences that settle the claim were read and kept, and were misjudged."
        };
        Ok(Some((Stage::Verifier, why.to_owned())))
    }

    /// With every sentence of the gold pages for the ranker to choose from, and then with the gold sentences alone.
    fn rerun_on_gold(&mut self) -> Result<()> {
        let places = self.gold.places();
        let (mut passages, mut has_sentence) = (Vec::new(), false);
        for (at, Place(id, _)) in places.iter().enumerate() {
            let is_new = places[..at].iter().all(|earlier| earlier.0 != *id);
            let Some(page) = self.checker.page(id)?.filter(|_| is_new) else { continue };
            has_sentence |= page.lines.iter().any(|line| self.gold.has(&Place(id.clone(), line.number)));
            passages.extend(page.lines.into_iter().map(|line| Passage { title: page.title.clone(), text: line.text }));
        }
        passages.truncate(MAX_GIVEN_SENTENCES);
        if has_sentence {
            for (with, evidence) in
                [(Repair::GoldPages, Evidence::Given(passages)), (Repair::GoldSentences, Evidence::Gold(places))]
            {
                self.rerun(with, Query { evidence, ..self.base.query.clone() })?;
            }
        }
        Ok(())
    }

    fn blame_retrieval(&self, retrieval: &Retrieval) -> Result<Verdict> {
        let is_hit = |place: &Place| retrieval.pages.iter().any(|hit| place.is_same(&Place(hit.id.clone(), place.1)));
        let rank = |place: &Place| retrieval.sentences.iter().position(|found| found.place.is_same(place));
        let is_read = |place: &Place| retrieval.read().any(|(_, found)| found.place.is_same(place));
        // The group that came closest.
        let distance = |group: &&Vec<Place>| {
            let unread = group.iter().filter(|place| !is_read(place));
            (
                group.iter().filter(|place| !is_hit(place)).count(),
                unread.map(|place| rank(place).unwrap_or(usize::MAX)).max(),
            )
        };
        let group = self.gold.evidence.iter().min_by_key(distance).map_or(&[][..], Vec::as_slice);
        if let Some(place) = group.iter().find(|place| !is_hit(place)) {
            let fate =
                if self.checker.page(&place.0)?.is_some() { "was not retrieved" } else { "is not in the corpus" };
            return Ok((Stage::Page, format!("The page “{}” {fate}.", place.title())));
        }
        let unread = group.iter().find(|place| !is_read(place)).map(|place| {
            let fate = rank(place)
                .map_or("never reached the ranker".to_owned(), |at| format!("ranked {}, and was not read", at + 1));
            format!("Line {} of “{}” {fate}.", place.1, place.title())
        });
        Ok((Stage::Sentence, unread.unwrap_or_default()))
    }

    fn blame_triples(&mut self, needed: &[usize]) -> Result<Option<Verdict>> {
        // Someone else's model gets whole sentences, so no triple can fail it.
        let loss = repairs::words_in_no_triple(self.base, needed).filter(|_| self.base.outside().is_none());
        let Some(loss) = loss else { return Ok(None) };
        if loss.edits.is_empty() {
            return Ok(Some((Stage::Triple, "A sentence that settles the claim gave no triple.".to_owned())));
        }
        let after = self.edited(Repair::WholeSentences, loss.edits)?;
        let helped = if self.is_wrong(self.base, Verifiers::Glaf) { Verifiers::Glaf } else { Verifiers::Loren };
        let why = format!("No triple holds “{}”, and the whole sentence as a node corrects the verifier.", loss.words);
        Ok((!self.is_wrong(&after, helped)).then_some((Stage::Triple, why)))
    }

    fn blame_pooling(&mut self, needed: &[usize]) -> Result<Option<Verdict>> {
        let dropped = repairs::dropped_nodes(self.base, needed).filter(|_| self.is_wrong(self.base, Verifiers::Glaf));
        let Some((pins, none_was_kept)) = dropped else { return Ok(None) };
        let after = self.edited(Repair::PinnedNodes, pins)?;
        let why = if none_was_kept {
            "Pooling dropped every node of the sentences that settle the claim."
        } else {
            "Pooling dropped nodes of the sentences that settle the claim, and GLAF is right if they are kept."
        };
        Ok((none_was_kept || !self.is_wrong(&after, Verifiers::Glaf)).then(|| (Stage::Pooling, why.to_owned())))
    }

    fn blame_reader(&mut self, needed: &[usize]) -> Result<Option<Verdict>> {
        let misread = repairs::wrong_answers(self.base, needed, self.gold);
        let Some(loss) = misread.filter(|_| self.is_wrong(self.base, Verifiers::Loren)) else { return Ok(None) };
        let after = self.edited(Repair::CorrectedAnswers, loss.edits)?;
        let why = format!("LOREN is right once the reader's answer for “{}” is corrected.", loss.words);
        Ok((!self.is_wrong(&after, Verifiers::Loren)).then_some((Stage::Reader, why)))
    }

    /// Whether that verifier ran and erred.
    fn is_wrong(&self, trace: &Trace, verifier: Verifiers) -> bool {
        let [glaf, loren] = trace.verdicts();
        let probs = if verifier == Verifiers::Glaf { glaf } else { loren };
        probs.is_some_and(|probs| !self.gold.accepts(probs.label()))
    }

    fn edited(&mut self, with: Repair, edits: Vec<Edit>) -> Result<Trace> {
        self.rerun(with, Query { edits, ..self.base.query.clone() })
    }

    fn rerun(&mut self, with: Repair, query: Query) -> Result<Trace> {
        let trace = self.checker.check(&query)?;
        self.trials.push(Trial { with, right: self.gold.accepts(headline(&trace)) });
        Ok(trace)
    }
}

/// The sentences of every gold group that the verifiers read whole, unless there is no such group.
pub(super) fn gold_group_read(retrieval: &Retrieval, gold: &Gold) -> Option<Vec<usize>> {
    let is_read = |place: &Place| retrieval.read().any(|(_, sentence)| sentence.place.is_same(place));
    let places: Vec<_> = gold.evidence.iter().filter(|group| group.iter().all(is_read)).flatten().collect();
    let read = retrieval.read().filter(|(_, sentence)| places.iter().any(|place| sentence.place.is_same(place)));
    Some(read.map(|(index, _)| index).collect::<Vec<_>>()).filter(|sentences| !sentences.is_empty())
}
