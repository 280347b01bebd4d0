//! A text's content words and names, for comparing triples with each other and with the claim.

use crate::{
    corpus::{Term, share_among, terms},
    trace::Span,
};

/// What a name counts for that is part of another, as a surname is, and what it counts for at most if they only overlap.
const PART_OF_NAME: f32 = 0.7;
const OVERLAPPING_NAME: f32 = 0.5;

/// A run of capitalised words, as stems.
pub type Name = Vec<String>;

pub struct Words {
    pub terms: Vec<Term>,
    pub names: Vec<Name>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let all = terms(text);
        let is_capitalised = |term: &Term| !term.is_stop_word() && term.span.of(text).starts_with(char::is_uppercase);
        let (mut names, mut last_end): (Vec<Name>, _) = (Vec::new(), None);
        for term in all.iter().filter(|term| is_capitalised(term)) {
            let goes_on = last_end.is_some_and(|end| {
                [" ", "-", ". ", " of ", " of the "].contains(&Span::new(end, term.span.start).of(text))
            });
            match names.last_mut().filter(|_| goes_on) {
                Some(name) => name.push(term.stem.clone()),
                None => names.push(vec![term.stem.clone()]),
            }
            last_end = Some(term.span.end);
        }
        Self { terms: all.into_iter().filter(|term| !term.is_stop_word()).collect(), names }
    }

    pub fn has(&self, stem: &str) -> bool {
        self.terms.iter().any(|term| term.stem == stem)
    }

    /// The share of these words that `other` has.
    pub fn share_in(&self, other: &Self) -> f32 {
        share_among(&self.terms, &other.terms)
    }

    /// Its names that the claim only describes, or does not speak of.
    pub fn names_beyond(&self, claim: &Self) -> Vec<Name> {
        self.names.iter().filter(|name| !name.iter().all(|stem| claim.has(stem))).cloned().collect()
    }
}

/// 1 if the two lists have a name in common, and less the less alike their nearest names are.
pub fn best_match<'a>(these: &[Name], those: impl Iterator<Item = &'a Name>) -> f32 {
    let likeness = |a: &Name, b: &Name| {
        let (shared, shorter, longer) =
            (a.iter().filter(|stem| b.contains(stem)).count(), a.len().min(b.len()), a.len().max(b.len()));
        match shared {
            _ if shared >= longer => 1.0,
            _ if shared >= shorter => PART_OF_NAME,
            _ => OVERLAPPING_NAME * shared as f32 / longer as f32,
        }
    };
    those.flat_map(|other| these.iter().map(move |name| likeness(name, other))).fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_itself_best_then_its_part_and_then_a_look_alike() {
        let names = Words::of("the rector of the University of Vik, Ann Berg").names;
        let matches = ["by Ann Berg", "Berg", "Ann Holm", "the University of Oslo", "in 1950"];
        assert_eq!(matches.map(|text| best_match(&names, Words::of(text).names.iter())), [1.0, 0.7, 0.25, 0.25, 0.0]);
    }
}
