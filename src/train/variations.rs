//! Changes to a labelled claim and its evidence whose label is known, and cannot be told from the claim alone.

use fastrand::Rng;

use crate::{
    corpus::{Term, terms},
    trace::{Label, squeezed, whole_matches, whole_span},
};

/// Each excludes the others of its kind.
const KINDS: [&[&str]; 3] = [
    &[
        "January",
        "February",
        "March",
        "April",
        "May",
        "June",
        "July",
        "August",
        "September",
        "October",
        "November",
        "December",
    ],
    &["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"],
    &["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"],
];
/// With one of these, another value need not make a claim false.
const LOOSE: [&str; 16] = [
    "not", "never", "no", "before", "after", "than", "least", "most", "over", "under", "since", "until", "about",
    "around", "prior", "alive",
];
const MAX_SWAPPED_WORDS: usize = 4;

/// In FEVER a "not" nearly always means refuted, so these are the claims for which it does not.
pub fn negated(claim: &str, label: Label) -> Option<(String, Label)> {
    const UNSAFE: [&str; 9] = ["only", "and", "that", "which", "who", "all", "incapable", "unable", "yet"];
    let mut words: Vec<_> = claim.split_whitespace().collect();
    let verb = words.iter().position(|word| ["is", "was", "are", "were"].contains(word))?;
    let follows_name = verb > 0 && words[verb - 1].starts_with(char::is_uppercase) && words[0] != "There";
    if label == Label::Supports
        || !follows_name
        || words.iter().any(|word| UNSAFE.contains(word) || crate::language::is_negation(word))
    {
        return None;
    }
    words.insert(verb + 1, "not");
    Some((words.join(" "), if label == Label::Refutes { Label::Supports } else { label }))
}

/// A number or a month of a supported claim that its evidence has once, and another to put in its place.
pub fn other_value<'a>(claim: &'a str, evidence: &str, random: &mut Rng) -> Option<(&'a str, String)> {
    let is_once = |word: &&str| count(evidence, word) == 1 && count(claim, word) == 1;
    let other = |word: &'a str| match word.parse::<u32>() {
        Ok(number @ 2..=2100) => {
            let distance = random.u32(1..=if number > 1000 { 12 } else { number / 2 });
            Some((word, if random.bool() { number + distance } else { number - distance }.to_string()))
        }
        _ => Some((word, (*random.choice(*KINDS.iter().find(|kind| kind.contains(&word))?)?).to_owned())),
    };
    let values: Vec<_> =
        words(claim).filter(is_once).filter_map(other).filter(|(_, new)| count(evidence, new) == 0).collect();
    random.choice(values).filter(|_| !words(claim).any(|word| LOOSE.contains(&word)))
}

/// Where a supported and a refuted claim differ in a few words, and the evidence has the true ones: those, and the false ones.
pub fn difference(supported: &str, refuted: &str, evidence: &str) -> Option<(String, String)> {
    let [true_claim, other] =
        [supported, refuted].map(|claim| claim.trim_end_matches('.').split_whitespace().collect::<Vec<_>>());
    let is_same = |(a, b): &(&&str, &&str)| a == b || ["a", "an"].contains(a) && ["a", "an"].contains(b);
    let start = true_claim.iter().zip(&other).take_while(is_same).count();
    let end = true_claim[start..].iter().rev().zip(other[start..].iter().rev()).take_while(is_same).count();
    let [true_words, false_words] = [&true_claim, &other].map(|words| &words[start..words.len() - end]);
    let is_short = [true_words, false_words].iter().all(|words| (1..=MAX_SWAPPED_WORDS).contains(&words.len()));
    let (old, new) = (true_words.join(" "), false_words.join(" "));
    let is_plain = !words(supported).chain(words(refuted)).any(|word| LOOSE.contains(&word) || word == "only");
    (is_short && is_plain && start > 0 && count(evidence, &old) == 1 && count(evidence, &new) == 0)
        .then_some((old, new))
}

/// `text` with `new` wherever it has `old` as whole words.
pub fn swapped(text: &str, old: &str, new: &str) -> String {
    whole_matches(text, old)
        .collect::<Vec<_>>()
        .iter()
        .rfold(text.to_owned(), |text, &at| [&text[..at], new, &text[at + old.len()..]].concat())
}

/// The runs of capitalised words and numbers, but no lone "The" or "He".
pub fn names(text: &str) -> Vec<&str> {
    let is_name = |word: &&str| word.starts_with(|c: char| c.is_uppercase() || c.is_numeric());
    let all: Vec<_> = words(text).collect();
    let runs = all.chunk_by(|a, b| is_name(a) == is_name(b)).filter(|run| is_name(&run[0]));
    let names = runs.filter_map(|run| whole_span(text, &run.join(" "))).map(|span| span.of(text));
    names.filter(|name| !terms(name).iter().all(Term::is_stop_word)).collect()
}

/// The claim's names, but for one that opens it, that the evidence has once.
pub fn shared_names<'a>(claim: &'a str, evidence: &str) -> Vec<&'a str> {
    let is_plain = !words(claim).any(|word| LOOSE.contains(&word));
    names(claim).into_iter().filter(|name| is_plain && !claim.starts_with(name) && count(evidence, name) == 1).collect()
}

/// `text` without `name`, and without a preposition that leads to it.
pub fn without(text: &str, name: &str) -> String {
    let phrases = ["in", "by", "on", "from", "at", "and"].map(|word| format!("{word} {name}"));
    let phrase = phrases.iter().find(|phrase| count(text, phrase) == 1).map_or(name, String::as_str);
    squeezed(&swapped(text, phrase, "")).replace(" ,", ",").replace(",,", ",").replace(" .", ".")
}

fn count(text: &str, wanted: &str) -> usize {
    whole_matches(text, wanted).count()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_claims_give_evidence_that_turns_both_labels_round() {
        let evidence = "Ann is an English poet, read in England.";
        let (old, new) = difference("Ann is an English poet.", "Ann is a Welsh poet.", evidence).unwrap();
        assert_eq!(swapped(evidence, &old, &new), "Ann is an Welsh poet, read in England.");
        assert_eq!(difference("Ann is a poet.", "Ann is only a cook.", evidence), None);
    }

    #[test]
    fn a_value_is_changed_only_where_that_makes_the_claim_false() {
        let (evidence, mut random) = ("Ann was born in 1950.", Rng::with_seed(1));
        assert!(
            other_value("Ann was born in 1950.", evidence, &mut random)
                .is_some_and(|(old, new)| old == "1950" && new != old)
        );
        assert_eq!(other_value("Ann was not born after 1950.", evidence, &mut random), None);
    }
}
