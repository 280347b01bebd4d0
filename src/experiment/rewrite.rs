//! Rewrite tests: change a claim that the models get right in one known way, and see whether the verdict follows.

use anyhow::Result;
use serde::Serialize;

use super::{Checker, headline};
use crate::{
    analysis::{
        features::{NUMBER_WORDS, folded},
        run::Row,
    },
    trace::{Label, Query, Span, Trace, Verifiers, Word},
};

/// Far enough that "about 1990" and a span of years seldom still hold.
const YEARS_MOVED: u64 = 17;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Rewrite {
    /// Add or remove a negation: SUPPORTS and REFUTES must change places
    Negate,
    /// Put another name for the last one in a true claim: it must no longer be supported
    Name,
    /// Change the last number in a true claim: it must no longer be supported
    Number,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub id: String,
    pub rewrite: Rewrite,
    pub claim: String,
    pub rewritten: String,
    pub before: Label,
    pub after: Label,
    pub passed: bool,
}

/// Tries those of `rewrites` that apply. `names` are stand-ins, of which the first that is new to the claim is used.
pub fn test(
    checker: &mut impl Checker,
    row: &Row,
    verifiers: Verifiers,
    rewrites: &[Rewrite],
    names: &[String],
) -> Result<Vec<Outcome>> {
    let base = checker.check(&Query { verifiers, ..row.query.clone() })?;
    let mut outcomes = Vec::new();
    for &rewrite in rewrites.iter().filter(|rewrite| headline(&base) == row.label && rewrite.suits(row)) {
        let Some(rewritten) = rewrite.apply(&base, names) else { continue };
        let after =
            headline(&checker.check(&Query { claim: rewritten.clone(), phrases: None, ..base.query.clone() })?);
        let passed = after != row.label && (rewrite != Rewrite::Negate || after != Label::NotEnoughInfo);
        let (id, claim) = (row.key.clone(), row.query.claim.clone());
        outcomes.push(Outcome { id, rewrite, claim, rewritten, before: row.label, after, passed });
    }
    Ok(outcomes)
}

impl Rewrite {
    pub const ALL: [Self; 3] = [Self::Negate, Self::Name, Self::Number];

    /// Whether the gold label tells what the rewritten claim's must be.
    pub fn suits(self, row: &Row) -> bool {
        let has_any = |features: &[&str]| features.iter().any(|feature| row.features.has(feature));
        match self {
            // "Some are" and "some are not" can both hold, and "A and B" fails in more ways than one.
            Self::Negate => {
                row.label != Label::NotEnoughInfo && !row.gold.two_way && !has_any(&["quantifier", "conjunction"])
            }
            Self::Name => row.label == Label::Supports && !has_any(&["negation"]),
            Self::Number => {
                let is_bound =
                    [" at least ", " over ", " under ", " since "].iter().any(|words| row.words.contains(words));
                row.label == Label::Supports
                    && has_any(&["number"])
                    && !has_any(&["negation", "comparison"])
                    && !is_bound
            }
        }
    }

    fn apply(self, base: &Trace, names: &[String]) -> Option<String> {
        let (claim, tree) = (&base.query.claim, &base.graph.as_ref()?.claim_tree);
        match self {
            Self::Negate => negated(claim, tree),
            Self::Number => with_other_number(claim, tree),
            Self::Name => {
                let evidence =
                    base.retrieval.iter().flat_map(|found| found.evidence()).map(|(_, sentence)| sentence.titled());
                let known = folded(&evidence.chain([claim.clone()]).collect::<Vec<_>>().join(" "));
                with_other_name(claim, tree, names.iter().find(|name| !known.contains(&folded(name)))?)
            }
        }
    }
}

fn negated(claim: &str, tree: &[Word]) -> Option<String> {
    let root = tree.iter().position(|word| word.head.is_none())?;
    let of_root =
        || tree.iter().enumerate().filter(|(at, word)| *at == root || word.head == Some(root)).map(|(_, word)| word);
    if let Some(negation) = of_root().find(|word| matches!(&*word.text.to_lowercase(), "not" | "never" | "n't" | "n’t"))
    {
        let kept = Span::new(0, negation.span.start).of(claim).trim_end();
        // "can't" and "won't" do not leave a word behind.
        let is_broken = [" ca", " wo", " sha", " ai"].iter().any(|stump| kept.ends_with(stump));
        return (!is_broken).then(|| Span::new(kept.chars().count(), negation.span.end).replaced(claim, ""));
    }
    let is_be = |word: &Word| matches!(&*word.text, "is" | "are" | "was" | "were");
    let (at, words) = match of_root().find(|word| word.tag == "AUX" || is_be(word)) {
        Some(auxiliary) => (auxiliary.span.end, " not"),
        // Unlike "did not", it leaves the verb's form alone.
        None if tree[root].tag == "VERB" && root > 0 => (tree[root].span.start, "never "),
        None => return None,
    };
    Some(Span::new(at, at).replaced(claim, words))
}

fn with_other_name(claim: &str, tree: &[Word], name: &str) -> Option<String> {
    let last = tree.chunk_by(|a, b| a.tag == b.tag).rfind(|words| words[0].tag == "PROPN")?;
    Some(Span::new(last[0].span.start, last[last.len() - 1].span.end).replaced(claim, name))
}

fn with_other_number(claim: &str, tree: &[Word]) -> Option<String> {
    let other = |word: &Word| match word.text.replace(',', "").parse::<u64>() {
        Ok(year @ 1000..2100) => Some((year - YEARS_MOVED).to_string()),
        Ok(day @ 1..=28) => Some((day % 27 + 2).to_string()),
        Ok(29..=31) => Some("11".to_owned()),
        Ok(number) => Some(number.checked_mul(3)?.checked_add(1)?.to_string()),
        Err(_) => {
            let at = NUMBER_WORDS.iter().position(|number| *number == word.text)?;
            Some(NUMBER_WORDS[(at + 3) % NUMBER_WORDS.len()].to_owned())
        }
    };
    let mut numbers = tree.iter().rev().filter(|word| word.tag == "NUM");
    numbers.find_map(|word| Some(word.span.replaced(claim, &other(word)?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is written as TEXT/TAG, with a star after the root, on which all the others hang.
    fn rewritten(parsed: &str, rewrite: impl Fn(&str, &[Word]) -> Option<String>) -> Option<String> {
        let root = parsed.split(' ').position(|word| word.ends_with('*'));
        let (mut claim, mut tree) = (String::new(), Vec::new());
        for (at, word) in parsed.split(' ').enumerate() {
            let (text, tag) = word.trim_end_matches('*').split_once('/').unwrap();
            claim += if at == 0 || text == "n't" { "" } else { " " };
            let (span, head) = (Span::whole(text).shifted(claim.chars().count()), root.filter(|root| *root != at));
            tree.push(Word { text: text.into(), span, tag: tag.into(), head, relation: String::new() });
            claim += text;
        }
        rewrite(&claim, &tree)
    }

    #[test]
    fn a_negation_is_added_or_taken_away() {
        let cases = [
            ("Zoë/PROPN is/AUX tall/ADJ*", Some("Zoë is not tall")),
            ("Zoë/PROPN has/AUX been/AUX paid/VERB*", Some("Zoë has not been paid")),
            ("Zoë/PROPN wrote/VERB* it/PRON", Some("Zoë never wrote it")),
            ("Zoë/PROPN is/AUX not/PART tall/ADJ*", Some("Zoë is tall")),
            ("Zoë/PROPN is/AUX n't/PART tall/ADJ*", Some("Zoë is tall")),
            ("Zoë/PROPN ca/AUX n't/PART swim/VERB*", None),
            ("Tall/ADJ Zoë/PROPN*", None),
        ];
        for (parsed, expected) in cases {
            assert_eq!(rewritten(parsed, negated).as_deref(), expected);
        }
    }

    #[test]
    fn the_last_name_or_number_is_replaced() {
        let parsed = "Zoë/PROPN met/VERB* Ann/PROPN Lee/PROPN in/ADP 1990/NUM";
        let named = rewritten(parsed, |claim, tree| with_other_name(claim, tree, "Oslo"));
        assert_eq!(named.unwrap(), "Zoë met Oslo in 1990");
        assert_eq!(rewritten(parsed, with_other_number).unwrap(), "Zoë met Ann Lee in 1973");
        assert_eq!(rewritten("It/PRON has/VERB* two/NUM", with_other_number).unwrap(), "It has five");
        assert_eq!(rewritten("Apollo/PROPN 13/PROPN flew/VERB*", with_other_number), None);
    }
}
