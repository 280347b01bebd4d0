//! Pairs predictions with gold claims, and reports by line whatever does not pair.

use std::collections::{HashMap, hash_map::Entry};

use anyhow::{Result, ensure};

/// Beyond this many cases of one kind, only their number is given.
const CASES_LISTED: usize = 10;

/// A record of a file.
pub struct Placed<T> {
    pub place: String,
    /// 7 and "7" are one id, since other tools turn one into the other.
    pub id: Option<String>,
    pub value: T,
}

#[derive(Debug, Default)]
pub struct Problems {
    /// A score would mislead: a claim has no prediction, or has two.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
}

/// For each gold claim, the index of its prediction.
pub fn join<P, G>(predicted: &[Placed<P>], gold: &[Placed<G>], problems: &mut Problems) -> Result<Vec<Option<usize>>> {
    if tells_nothing(predicted) || tells_nothing(gold) {
        let counts = format!("there are {} predictions for {} claims", predicted.len(), gold.len());
        ensure!(predicted.len() == gold.len(), "{counts}, and the ids cannot tell the rows apart");
        problems.warnings.push("the ids cannot tell the rows apart, so they are joined by position".to_owned());
        return Ok((0..gold.len()).map(Some).collect());
    }
    let mut repeats = Vec::new();
    let claims = index(gold, &mut repeats);
    let lines_up = |(row, claim): (&Placed<P>, &Placed<G>)| claim.id.is_none() || row.id == claim.id;
    if predicted.len() == gold.len() && predicted.iter().zip(gold).all(lines_up) {
        list(&mut problems.warnings, repeats, "joined by position");
        return Ok((0..gold.len()).map(Some).collect());
    }
    let rows = index(predicted, &mut repeats);
    list(&mut problems.faults, repeats, "left out");

    let unknown = predicted.iter().filter_map(|row| {
        let id = row.id.as_deref().filter(|id| !claims.contains_key(id))?;
        Some(format!("{}: no gold claim has the id {id}", row.place))
    });
    list(&mut problems.warnings, unknown, "left out");
    let missing = gold.iter().filter_map(|claim| {
        let id = claim.id.as_deref().filter(|id| !rows.contains_key(id))?;
        Some(format!("{}: the claim {id} has no prediction", claim.place))
    });
    list(&mut problems.faults, missing, "left out");

    let partner = |(at, claim): (usize, &Placed<G>)| {
        let id = claim.id.as_deref().filter(|id| claims[id] == at)?;
        rows.get(id).copied()
    };
    Ok(gold.iter().enumerate().map(partner).collect())
}

fn tells_nothing<T>(rows: &[Placed<T>]) -> bool {
    rows.iter().all(|row| row.id == rows[0].id) && (rows.len() > 1 || rows[0].id.is_none())
}

/// Where each id first stands.
fn index<'a, T>(rows: &'a [Placed<T>], repeats: &mut Vec<String>) -> HashMap<&'a str, usize> {
    let mut first = HashMap::<&str, usize>::with_capacity(rows.len());
    for (at, Placed { place, id, .. }) in rows.iter().enumerate() {
        match id.as_deref().map(|id| first.entry(id)) {
            None => repeats.push(format!("{place}: this line has no id")),
            Some(Entry::Occupied(used)) => {
                repeats.push(format!("{place}: the id {} is already used at {}", used.key(), rows[*used.get()].place));
            }
            Some(Entry::Vacant(free)) => drop(free.insert(at)),
        }
    }
    first
}

/// Adds the first few cases, each with what became of it, and then how many more there are.
pub fn list(messages: &mut Vec<String>, cases: impl IntoIterator<Item = String>, outcome: &str) {
    let mut cases = cases.into_iter();
    messages.extend(cases.by_ref().take(CASES_LISTED).map(|case| format!("{case} ({outcome})")));
    if let more @ 1.. = cases.count() {
        messages.push(format!("and {more} more of that kind ({outcome})"));
    }
}
