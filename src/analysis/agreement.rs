//! What the taggers say together: each tag's count, their agreement, and the claims on which they differ.

use std::collections::BTreeSet;

use super::{
    sample::Sample,
    stats::{Estimate, Share, kappa},
    study::{Judgement, Study},
};

pub struct Tally {
    pub tag: String,
    /// Among the judged claims.
    pub share: Share,
    /// Weighted, if the claims are a stratified sample.
    pub estimate: Estimate,
    /// The rows that have it.
    pub rows: Vec<usize>,
}

/// Two taggers, and the claims that both have judged.
pub struct Pair<'a> {
    pub names: [&'a str; 2],
    pub shared: Vec<[&'a Judgement; 2]>,
}

impl Study {
    /// Each tagger who has judged a row, with the judgement.
    pub fn judgements(&self, row: usize) -> impl Iterator<Item = (&str, &Judgement)> {
        let answers = self.taggers.iter().filter_map(move |(name, judged)| Some((name.as_str(), judged.get(&row)?)));
        answers.filter(|(_, judgement)| judgement.is_done())
    }

    pub fn judged(&self) -> BTreeSet<usize> {
        self.taggers.values().flatten().filter(|(_, judgement)| judgement.is_done()).map(|(row, _)| *row).collect()
    }

    /// Whether half or more of those who judged a row gave it the tag. `None` if nobody has judged it.
    pub fn has_tag(&self, row: usize, tag: &str) -> Option<bool> {
        let votes: Share = self.judgements(row).map(|(_, judgement)| judgement.tags.contains_key(tag)).collect();
        (votes.total > 0).then_some(2 * votes.count >= votes.total)
    }

    pub fn disputed(&self) -> Vec<usize> {
        let differs = |row: &usize| {
            let sets = self.judgements(*row).map(|(_, judgement)| judgement.tags.keys().collect::<Vec<_>>());
            sets.collect::<BTreeSet<_>>().len() > 1
        };
        self.judged().into_iter().filter(differs).collect()
    }

    /// Each tag over the judged claims among `rows`, which are weighted as members of `sample` if there is one.
    pub fn tallies(&self, rows: &[usize], sample: Option<&Sample>) -> Vec<Tally> {
        let judged = self.judged();
        let counted: BTreeSet<_> = rows.iter().copied().filter(|row| judged.contains(row)).collect();
        let tally = |tag: String| {
            let rows: Vec<_> = counted.iter().copied().filter(|row| self.has_tag(*row, &tag) == Some(true)).collect();
            let share = Share::new(rows.len(), counted.len());
            let answer = |key: &str| self.has_tag(self.run.index_of(key).filter(|row| counted.contains(row))?, &tag);
            let estimate = sample.map_or(share.estimate(), |sample| sample.estimate(&sample.shares(answer)));
            Tally { tag, share, estimate, rows }
        };
        self.tag_names().into_iter().map(tally).collect()
    }

    /// Every two taggers who share a claim, those who share most first.
    pub fn pairs(&self) -> Vec<Pair<'_>> {
        let mut pairs = Vec::new();
        for (at, (first, theirs)) in self.taggers.iter().enumerate() {
            for (second, other) in self.taggers.iter().skip(at + 1) {
                let both = theirs.iter().filter_map(|(row, judgement)| Some([judgement, other.get(row)?]));
                let shared = both.filter(|both| both.iter().all(|judgement| judgement.is_done())).collect();
                pairs.push(Pair { names: [first, second], shared });
            }
        }
        pairs.retain(|pair| !pair.shared.is_empty());
        pairs.sort_by_key(|pair| std::cmp::Reverse(pair.shared.len()));
        pairs
    }
}

impl Pair<'_> {
    pub fn kappa(&self, tag: &str) -> Option<f64> {
        kappa(&self.answers(tag))
    }

    pub fn disagreements(&self, tag: &str) -> usize {
        self.answers(tag).iter().filter(|(first, second)| first != second).count()
    }

    fn answers(&self, tag: &str) -> Vec<(bool, bool)> {
        self.shared.iter().map(|both| both.map(|judgement| judgement.tags.contains_key(tag)).into()).collect()
    }
}
