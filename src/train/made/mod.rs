//! Claims about invented things, whose labels are known phrase by phrase from how they were made.

mod chains;
mod comparisons;
mod details;
mod grammar;
mod relations;
mod wording;

pub use chains::chain;
pub use comparisons::comparison;
pub use details::details;
pub use relations::relation;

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
            let (premise, marks) = (pair.premise(), pair.details.as_ref().unwrap());
            let logic = Probs::conjunction(marks.iter().filter_map(|detail| detail.label).map(Probs::certain));
            assert_eq!((pair.label, logic.label()), (label, label), "{} / {premise}", pair.claim);
            assert!(!format!("{} {premise}", pair.claim).contains(['{', '}']), "{} / {premise}", pair.claim);
            for filler in marks.iter().filter_map(|detail| detail.filler.as_ref()) {
                assert!(premise.to_lowercase().contains(&filler.to_lowercase()), "{filler} / {premise}");
            }
        }
    }
}
