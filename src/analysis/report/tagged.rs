//! The end of a report: what each tag means, every claim that has it, and the analysts' notes.

use std::collections::BTreeSet;

use super::{Cell, Table, text};
use crate::analysis::study::Study;

const COLUMNS: [&str; 5] = ["id", "gold", "predicted", "claim", "notes"];

pub fn tables(study: &Study, rows: &[usize]) -> Vec<Table> {
    let definition = |tag: &str| study.codebook.get(tag).map_or("It is not in the codebook.", |tag| &tag.definition);
    let tallies = study.tallies(rows, None);
    let is_judged = tallies.first().is_some_and(|tally| tally.share.total > 0);
    let definitions =
        tallies.iter().filter(|_| is_judged).map(|tally| vec![text(&tally.tag), text(definition(&tally.tag))]);
    let mut tables = vec![Table::new("Codebook", "When each tag applies.", &["tag", "definition"], definitions)];
    for tally in &tallies {
        let claims = tally.rows.iter().map(|row| claim(study, *row));
        tables.push(Table::new(&format!("Claims tagged {}", tally.tag), definition(&tally.tag), &COLUMNS, claims));
    }
    let listed: BTreeSet<_> = tallies.iter().flat_map(|tally| &tally.rows).collect();
    let others = rows.iter().filter(|row| !listed.contains(row) && !notes(study, **row).is_empty());
    tables.push(Table::new(
        "Other notes",
        "On claims that have no tag.",
        &COLUMNS,
        others.map(|row| claim(study, *row)),
    ));
    tables
}

fn claim(study: &Study, index: usize) -> Vec<Cell> {
    let row = &study.run.rows[index];
    [&row.key, row.gold_name(), row.predicted_name(), &row.query.claim, &notes(study, index)].map(text).into()
}

/// Each with its tagger's name, and with what they pointed their tags at.
fn notes(study: &Study, row: usize) -> String {
    let judgements = study.taggers.iter().filter_map(|(name, judgements)| Some((name, judgements.get(&row)?)));
    let notes = judgements.filter_map(|(name, judgement)| {
        let pointers =
            judgement.tags.iter().filter_map(|(tag, pointer)| Some(format!("{tag} at {}", pointer.as_ref()?)));
        let parts: Vec<_> =
            Some(judgement.note.clone()).filter(|note| !note.is_empty()).into_iter().chain(pointers).collect();
        (!parts.is_empty()).then(|| format!("{name}: {}", parts.join("; ")))
    });
    notes.collect::<Vec<_>>().join(" / ")
}
