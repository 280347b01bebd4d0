//! Trains a list of verifiers on the same data, and sets their scores side by side.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Job, Recipe, Workshop, heads::HELD_OUT_SETS, scores::Scores};
use crate::{
    analysis::{
        report::{Cell, Table},
        score::CAVEAT,
        stats::{Share, percent},
    },
    files::file_name,
};

/// Each row gets a checkpoint in `out`. One that an earlier run has finished is not trained again.
pub fn run(shop: &Workshop, rows: Vec<(String, Recipe)>, out: &Path) -> Result<Table> {
    let (mut results, count) = (Vec::new(), rows.len());
    for (name, recipe) in rows {
        let words: String = name.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        let job = Job::new(shop, recipe, out.join(format!("{:02}-{words:.60}", results.len() + 1)))?;
        let card = job.recipe.model().name();
        if job.recorded_scores(&card).is_none() {
            job.note(format!("Row {} of {count}: {name}", results.len() + 1));
            job.run().with_context(|| format!("the row {name:?}"))?;
        }
        results.push((name, job.recorded_scores(&card).context("a card has changed while the grid ran")?));
    }

    let [held_out, chains] = HELD_OUT_SETS.map(str::to_owned);
    let mut sets: Vec<_> = shop.tests.iter().map(|path| file_name(path)).collect();
    sets.extend(sets.is_empty().then_some(held_out));
    sets.push(chains);
    let of = |scores: &Value, set: &str| serde_json::from_value::<Scores>(scores[set].clone()).ok();
    let has_culprits =
        |set: &str| results.iter().any(|(_, scores)| of(scores, set).is_some_and(|row| row.culprit_f1.is_some()));
    let cell = |scores: &Value, set: &str| match of(scores, set)? {
        row if has_culprits(set) => {
            row.culprit_f1.map(|[mean, reach]| format!("{} ± {:.1}", percent(mean), 100.0 * reach))
        }
        row => Some(Share::new(row.right, row.claims).estimate().to_string()),
    };
    let row = |(name, scores): &(String, Value)| {
        let agreement = of(scores, &sets[0]).and_then(|row| row.agreement).map(|both| both.map(percent).join(" / "));
        let figures = sets.iter().map(|set| cell(scores, set)).chain([agreement]).map(Option::unwrap_or_default);
        [name.clone(), scores["examples"].to_string()].into_iter().chain(figures).map(Cell::Text).collect()
    };
    let heading =
        |set: &String| format!("{}{}", set.replace('_', " "), if has_culprits(set) { ", culprit F1" } else { "" });
    let headings = ["model", "examples"].map(str::to_owned).into_iter().chain(sets.iter().map(heading));
    Ok(Table {
        plot: None,
        title: "Grid".to_owned(),
        columns: headings.chain(["logic agrees, soft / hard".to_owned()]).collect(),
        rows: results.iter().map(row).collect(),
        note: format!("Accuracy, with 95% intervals for the choice of claims and not for the seed. {CAVEAT}"),
    })
}
