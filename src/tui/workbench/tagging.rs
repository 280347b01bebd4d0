//! Tagging. Each change is on the disk before its confirmation is even composed.

use anyhow::{Context, Result, ensure};

use super::{View, Workbench};
use crate::analysis::study::{Change, Judgement, Pointer};

impl Workbench {
    pub(super) fn toggle_tag(&mut self, key: char) -> Result<()> {
        let codebook = &self.study.codebook;
        let tag = codebook.tags.iter().find(|tag| tag.key == Some(key));
        let tag = tag.with_context(|| format!("No tag has the key {key}."))?.name.clone();
        let removal = self.judgement()?.removal(&tag, codebook);
        if removal.is_empty() {
            self.record(vec![Change::Add { tag: tag.clone(), pointer: None }], &format!("{tag} added"))?;
            self.last_tag = Some(tag);
            Ok(())
        } else {
            self.record(removal, &format!("{tag} removed"))
        }
    }

    pub(super) fn mark_done(&mut self) -> Result<()> {
        let (index, _) = self.claim()?;
        if self.is_pending(index) {
            let what = if self.judgement()?.tags.is_empty() { "judged, with no tag" } else { "tags confirmed" };
            self.record(vec![Change::Seen], what)?;
        }
        self.next_untagged();
        Ok(())
    }

    pub(super) fn next_untagged(&mut self) {
        let onward = (1..=self.rows.len()).map(|step| (self.place.claim + step) % self.rows.len());
        match onward.into_iter().find(|position| self.is_pending(self.rows[*position])) {
            Some(position) => self.select(position),
            None => self.note("You have judged every claim that matches. W writes the report."),
        }
    }

    pub(super) fn undo(&mut self) -> Result<()> {
        let (row, changes) = self.undo.last().cloned().context("There is nothing to undo.")?;
        self.study.record(row, changes).context("NOT saved")?;
        self.undo.pop();
        if let Some(position) = self.rows.iter().position(|listed| *listed == row) {
            self.select(position);
        }
        self.note(format!("Saved: your last change to claim {} is undone.", self.study.run.rows[row].key));
        Ok(())
    }

    pub(super) fn adopt_earlier_tags(&mut self) -> Result<()> {
        let (earlier, mine) = (self.study.earlier.get(&self.claim()?.0), self.judgement()?);
        let new = earlier.into_iter().flatten().filter(|tag| !mine.tags.contains_key(*tag));
        let changes: Vec<_> = new.map(|tag| Change::Add { tag: tag.clone(), pointer: None }).collect();
        ensure!(!changes.is_empty(), "No other run has more tags on this claim.");
        self.record(changes, "earlier tags added")
    }

    /// The tag that was added last, or else the claim's first.
    pub(super) fn tag_to_point(&self) -> Result<String> {
        let tags = self.judgement()?.tags;
        let last = self.last_tag.clone().filter(|tag| tags.contains_key(tag));
        last.or(tags.into_keys().next()).context("Give the claim a tag first.")
    }

    /// `target` is a sentence's number, words of the claim, or nothing.
    pub(super) fn point_tag(&mut self, tag: &str, target: &str) -> Result<()> {
        let sentence = target.parse::<usize>().ok().and_then(|number| self.quotes.get(number.checked_sub(1)?));
        let words = target.trim_matches('"');
        let pointer = match sentence {
            Some(quote) => {
                quote.place.clone().map(Pointer::Sentence).or_else(|| quote.text.clone().map(Pointer::Phrase))
            }
            None if words.is_empty() => None,
            None => {
                let is_there = self.claim()?.1.query.claim.to_lowercase().contains(&words.to_lowercase());
                ensure!(is_there, "“{words}” is neither in the claim nor the number of a sentence.");
                Some(Pointer::Phrase(words.to_owned()))
            }
        };
        let mut changes = self.judgement()?.removal(tag, &self.study.codebook);
        changes.retain(|change| !matches!(change, Change::Remove { tag: name } if name == tag));
        // First, so that a write that is cut short cannot leave the claim without the tag.
        changes.insert(0, Change::Add { tag: tag.to_owned(), pointer });
        self.record(changes, &format!("pointer of {tag}"))
    }

    pub(super) fn record(&mut self, changes: Vec<Change>, what: &str) -> Result<()> {
        let (index, _) = self.claim()?;
        let undo = self.study.record(index, changes).context("NOT saved")?;
        self.undo.push((index, undo));
        self.note(format!("Saved: {what} (claim {}).", self.study.run.rows[index].key));
        Ok(())
    }

    pub(super) fn judgement(&self) -> Result<Judgement> {
        Ok(self.study.my_judgement(self.claim()?.0).cloned().unwrap_or_default())
    }

    /// Goes back to the claim that the tagger changed last, within its sample if it has one.
    pub(super) fn resume(&mut self) {
        let Some((index, _)) = self.study.mine().max_by_key(|(_, judgement)| judgement.at) else { return };
        let (row, run) = (&self.study.run.rows[index], &self.study.run.id);
        let holding = self
            .study
            .samples
            .iter()
            .filter(|(_, drawn)| drawn.run == *run && drawn.claims().any(|key| key == row.key));
        let sample = holding.min_by_key(|(_, drawn)| drawn.claims().count()).map(|(name, _)| format!("sample:{name}"));
        let filter = sample.or(row.has_failed().then(|| "failed".to_owned())).unwrap_or_default();
        if self.go_to(View::Tag, &filter).is_ok() {
            self.select(self.rows.iter().position(|listed| *listed == index).unwrap_or(0));
            self.note("This is the claim that you changed last. Esc shows the whole run.");
        }
    }

    fn is_pending(&self, row: usize) -> bool {
        self.study.my_judgement(row).is_none_or(|judgement| !judgement.is_done() || self.study.is_outdated(judgement))
    }
}
