//! Claims about invented things, whose labels are known phrase by phrase from how they were made.

mod chains;
mod comparisons;
mod details;
mod grammar;
mod relations;
mod two_things;
mod wording;

pub use chains::chain;
pub use comparisons::comparison;
pub use details::details;
pub use relations::relation;
pub use two_things::two_things;

/// Which of the grammar's facts an example is made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Facts {
    Training,
    /// It has one at least that training never sees.
    HeldOut,
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::trace::{Label, Probs};

    #[test]
    fn a_ranking_of_two_people_by_birth_has_the_label_that_their_years_give() {
        let (mut random, mut checked) = (Rng::with_seed(1), 0);
        for label in [Label::Supports, Label::Refutes].repeat(1_000) {
            let pair = two_things(label, &mut random);
            let Some((elder, younger)) = pair.claim.trim_end_matches('.').split_once(" was born before ") else {
                continue;
            };
            let year = |name: &str| {
                let text = &pair.evidence.iter().find(|passage| passage.text.starts_with(name)).unwrap().text;
                text.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 4).unwrap().to_owned()
            };
            assert_eq!(year(elder) < year(younger), label == Label::Supports, "{} / {}", pair.claim, pair.premise());
            checked += 1;
        }
        assert!(checked > 10);
    }

    #[test]
    fn a_made_claims_label_is_the_logic_of_its_details_and_each_filler_is_in_the_evidence() {
        let mut random = Rng::with_seed(1);
        for (turn, label) in Label::ALL.into_iter().cycle().take(900).enumerate() {
            let facts = if turn % 4 == 0 { Facts::HeldOut } else { Facts::Training };
            let pair = match turn % 7 {
                0 | 1 => details(label, facts, &mut random),
                2 => relation(label, &mut random),
                3 => comparison(label, &mut random),
                _ => chain(2 + turn % 5 % 3, label, facts, &mut random).pair,
            };
            let (premise, Some(marks)) = (pair.premise(), &pair.details) else { continue };
            let logic = Probs::conjunction(marks.iter().filter_map(|detail| detail.label).map(Probs::certain));
            assert_eq!((pair.label, logic.label()), (label, label), "{} / {premise}", pair.claim);
            assert!(!format!("{} {premise}", pair.claim).contains(['{', '}']), "{} / {premise}", pair.claim);
            for filler in marks.iter().filter_map(|detail| detail.filler.as_ref()) {
                assert!(premise.to_lowercase().contains(&filler.to_lowercase()), "{filler} / {premise}");
            }
        }
    }
}
