//! Slices: how often the label is wrong inside a filter and outside it, and which filters do worst.

use std::collections::HashMap;

use super::{
    features::FEATURES,
    filter::{Fault, Mask},
    stats::{Estimate, Share, Z},
    study::Study,
};

/// Besides one for each feature of the wording.
const BUILT_IN: [(&str, &str); 5] = [
    ("multi-evidence", "multi-evidence"),
    ("multi-sentence", "hops>1"),
    ("multi-page", "pages>1"),
    ("long", "length>12"),
    ("short", "length<6"),
];

const COMMON_WORDS: usize = 60;
const LEAST_CLAIMS: usize = 20;
const SUGGESTIONS: usize = 8;
/// Some hundreds of slices are tried, so a suggestion must stand this many standard errors above the rest.
const SEARCH_Z: f64 = 3.5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slice {
    pub name: String,
    pub filter: String,
    /// Wrong labels among its claims, and among all the others.
    pub inside: Share,
    pub outside: Share,
}

impl Slice {
    pub fn excess(&self) -> Estimate {
        self.inside.minus(self.outside, Z)
    }
}

impl Study {
    pub fn slice(&self, name: &str, filter: &str) -> Result<Slice, Fault> {
        let (mut inside, mut outside) = (Share::default(), Share::default());
        for (row, matches) in self.run.rows.iter().zip(self.mask(filter)?) {
            if matches { inside.add(row.is_wrong()) } else { outside.add(row.is_wrong()) }
        }
        Ok(Slice { name: name.to_owned(), filter: filter.to_owned(), inside, outside })
    }

    /// Those that hold a claim of this run.
    pub fn built_in_slices(&self) -> Vec<Slice> {
        let slices = built_in().filter_map(|(name, filter)| self.slice(name, filter).ok());
        slices.filter(|slice| slice.inside.total > 0).collect()
    }

    /// Tries each property of the claims, alone and under each gold label, and keeps the surest excesses of errors.
    pub fn worst_slices(&self) -> Vec<Slice> {
        let mask = |filter: String| Some((self.mask(&filter).ok()?, filter));
        let labels = self.run.labels().iter().map(|label| mask(format!("gold:{}", self.run.filter_name(*label))));
        let labels: Vec<_> = labels.collect();
        let properties = built_in().map(|(_, filter)| filter.to_owned()).chain(self.common_words());
        let wrong: Mask = self.run.rows.iter().map(|row| row.is_wrong()).collect();
        let (everything, all) = (vec![true; wrong.len()], wrong.iter().copied().collect::<Share>());

        let mut found = Vec::new();
        // Under a label, a property must also beat the rest of that label, or every slice of a weak class would show.
        let mut consider = |filter: String, members: &Mask, within: &Mask| {
            let (inside, others) = split(&wrong, members, within);
            let rest = Share::new(all.count - inside.count, all.total - inside.total);
            let surely = inside.minus(others, SEARCH_Z).low.min(inside.minus(rest, SEARCH_Z).low);
            if inside.total >= LEAST_CLAIMS && others.total > 0 && surely > 0.0 {
                found.push((surely, filter));
            }
        };
        for (members, filter) in labels.iter().flatten() {
            consider(filter.clone(), members, &everything);
        }
        for (members, filter) in properties.filter_map(mask) {
            labels.iter().flatten().for_each(|(within, label)| consider(format!("{label} {filter}"), &members, within));
            consider(filter, &members, &everything);
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.iter().filter_map(|(_, filter)| self.slice(filter, filter).ok()).take(SUGGESTIONS).collect()
    }

    /// Filters for the words that most claims have.
    fn common_words(&self) -> Vec<String> {
        let mut counts = HashMap::<&str, usize>::new();
        // The commonest words of a few thousand claims are those of the whole run.
        for row in self.run.rows.iter().step_by(self.run.rows.len().div_ceil(10_000)) {
            row.words.split_ascii_whitespace().for_each(|word| *counts.entry(word).or_default() += 1);
        }
        let mut words: Vec<_> = counts.into_iter().filter(|(word, _)| word.len() > 2).collect();
        words.sort_by_key(|&(word, count)| (std::cmp::Reverse(count), word));
        words.iter().take(COMMON_WORDS).map(|(word, _)| format!("word:{word}")).collect()
    }
}

fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    BUILT_IN.into_iter().chain(FEATURES.iter().map(|feature| (feature.name, feature.name)))
}

/// Among the rows `within`, the errors of `own` and of the others.
fn split(wrong: &Mask, members: &Mask, within: &Mask) -> (Share, Share) {
    let mut shares = [Share::default(); 2];
    for ((wrong, members), within) in wrong.iter().zip(members).zip(within) {
        let share = &mut shares[usize::from(!members)];
        share.count += usize::from(wrong & within);
        share.total += usize::from(*within);
    }
    shares.into()
}
