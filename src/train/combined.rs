//! Pairs made of two of the data's claims, or of one and a sentence that it does not need.

use anyhow::Result;
use fastrand::Rng;

use super::{
    pairs::{Pair, likely},
    variations::names,
};
use crate::{
    corpus::{Corpus, coverage},
    trace::{Label, Passage, Probs, base_title},
};

/// How often two true claims come with the evidence of only one.
const HALVED: f32 = 0.3;
const MAX_BYSTANDERS: usize = 2;
/// A longer one costs more than it teaches.
const MAX_BYSTANDER_CHARS: usize = 260;

/// Both claims as one, in two sentences or with "and". Its label is the logic of theirs.
pub fn conjoined(first: &Pair, second: &Pair, random: &mut Rng) -> Pair {
    let mut both = [first, second];
    random.shuffle(&mut both);
    let (opening, closing) = (both[0].claim.trim_end_matches('.'), &both[1].claim);
    let link =
        if closing.starts_with(base_title(&both[1].evidence[0].title)) { [". ", " and ", ", and "] } else { [". "; 3] };
    let claim = format!("{opening}{}{closing}", link[random.usize(..link.len())]);
    let mut evidence = [&first.evidence[..], &second.evidence].concat();
    random.shuffle(&mut evidence);
    Pair::new(evidence, claim, Probs::conjunction(both.map(|pair| Probs::certain(pair.label))).label())
}

/// The same, but now and then two true claims lose the evidence of one, which leaves them open.
pub fn conjoined_or_halved(first: &Pair, second: &Pair, random: &mut Rng) -> Pair {
    let pair = conjoined(first, second, random);
    match pair.label == Label::Supports && random.f32() < HALVED {
        true => Pair::new(first.evidence.clone(), pair.claim, Label::NotEnoughInfo),
        false => pair,
    }
}

/// With other sentences that a search finds. They cannot undo what the gold settles.
pub fn crowded(corpus: &Corpus, pair: &Pair, random: &mut Rng) -> Result<Pair> {
    let mut found = likely(corpus, &pair.claim)?;
    found.retain(|other| {
        other.text.len() < MAX_BYSTANDER_CHARS && pair.evidence.iter().all(|gold| gold.text != other.text)
    });
    let count = random.usize(1..=MAX_BYSTANDERS);
    let mut evidence = [pair.evidence.clone(), random.choose_multiple(found, count)].concat();
    random.shuffle(&mut evidence);
    Ok(Pair { evidence, ..pair.clone() })
}

/// With the opening sentence of each page that the claim names. Saying who someone is does not show what they did.
pub fn introduced(corpus: &Corpus, pair: &Pair, random: &mut Rng) -> Result<Option<Pair>> {
    let mut leads = Vec::new();
    for name in names(&pair.claim) {
        let is_new = pair.evidence.iter().all(|passage| coverage(name, &passage.title) < 1.0);
        leads.extend(lead_of(corpus, name)?.filter(|_| is_new));
    }
    let mut evidence = [pair.evidence.clone(), random.choose_multiple(leads, MAX_BYSTANDERS)].concat();
    random.shuffle(&mut evidence);
    Ok((evidence.len() > pair.evidence.len()).then(|| Pair { evidence, ..pair.clone() }))
}

pub fn lead_of(corpus: &Corpus, name: &str) -> Result<Option<Passage>> {
    let page = corpus.page_titled(name)?.filter(|_| name.starts_with(char::is_uppercase));
    let lead = page.and_then(|page| Some(Passage { text: page.lines.into_iter().next()?.text, title: page.title }));
    Ok(lead.filter(|lead| lead.text.len() < MAX_BYSTANDER_CHARS && !lead.text.contains("may refer to")))
}

/// What is true of one page's subject, claimed of another's, with a sentence of each. Every word is there, and nothing is settled.
pub fn of_another_subject(pair: &Pair, other: &Pair, random: &mut Rng) -> Option<Pair> {
    let ([passage], [others]) = (&pair.evidence[..], &other.evidence[..]) else { return None };
    let (subject, stranger) = (base_title(&passage.title), base_title(&others.title));
    let predicate = pair.claim.strip_prefix(subject).filter(|rest| rest.starts_with(' ') && !subject.is_empty())?;
    let is_apart = coverage(predicate, &others.text) == 0.0 && coverage(stranger, &pair.premise()) == 0.0;
    // "Is a film" may well be refuted by what the other is.
    let is_event = !predicate.starts_with(" is ") && !predicate.starts_with(" was ");
    let mut evidence = vec![passage.clone(), others.clone()];
    random.shuffle(&mut evidence);
    (is_apart && is_event).then(|| Pair::new(evidence, format!("{stranger}{predicate}"), Label::NotEnoughInfo))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(title: &str, text: &str, claim: &str, label: Label) -> Pair {
        Pair::new(vec![Passage { title: title.into(), text: text.into() }], claim.into(), label)
    }

    #[test]
    fn two_claims_as_one_are_refuted_if_either_is_and_open_with_half_of_their_evidence() {
        let sings = pair("Ann", "She sings.", "Ann sings.", Label::Supports);
        let [paints, never] = [("Bo paints.", Label::Supports), ("Bo never paints.", Label::Refutes)]
            .map(|(claim, label)| pair("Bo", "He paints.", claim, label));
        for mut random in (0..20).map(Rng::with_seed) {
            assert_eq!(conjoined_or_halved(&sings, &never, &mut random).label, Label::Refutes);
            let both = conjoined_or_halved(&sings, &paints, &mut random);
            assert_eq!(both.label, [Label::NotEnoughInfo, Label::Supports][both.evidence.len() - 1]);
        }
        let borrowed = of_another_subject(&sings, &paints, &mut Rng::with_seed(1)).unwrap();
        assert_eq!((&*borrowed.claim, borrowed.label), ("Bo sings.", Label::NotEnoughInfo));
    }
}
