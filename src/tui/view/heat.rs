//! The attention heat map: every cell has its exact value, and wide maps scroll sideways with the selection.

use super::{figures::number, hops::Table};
use crate::{
    trace::Edit,
    tui::{
        state::Phase,
        text::{Paint, Text, concat, fit},
        theme::HEAT_LEVELS,
    },
};

const CELL_WIDTH: usize = 5;
/// Enough for a note beside a node that is out of play.
const LEAST_WIDTH: usize = 29;

/// Adds the nodes in play to the table. Returns the width of the map.
pub fn fill(table: &mut Table) -> Option<usize> {
    let (app, theme, moment) = (table.scene.app, table.scene.theme, table.moment);
    let (attention, nodes, cell) = (moment.attention()?, moment.in_play(), app.cell());
    let count = (table.room() / CELL_WIDTH).clamp(1, nodes.len());
    let first = (cell.map_or(0, |(_, column)| column / count * count)).min(nodes.len() - count);
    let shown = first..first + count;
    let width = (count * CELL_WIDTH).max(LEAST_WIDTH.min(table.room()));

    let headings = |name: &dyn Fn(usize) -> String| {
        let heading = |column| {
            let style =
                if cell.is_some_and(|(_, chosen)| chosen == column) { theme.accent.bold() } else { theme.muted };
            style.paint(fit(name(column), CELL_WIDTH))
        };
        fit(concat(shown.clone().map(heading)), width)
    };
    let more = if count < nodes.len() {
        format!("‹ {}–{} of {} ›", first + 1, shown.end, nodes.len())
    } else {
        String::new()
    };
    let axes = if moment.step.phase == Phase::Fission { "object of ↓ looks at →" } else { "node ↓ takes in →" };
    let values = if app.cursor.shows_cosines { "raw cosines" } else { "weights" };
    table.heading(axes, headings(&|column| format!(" {}", nodes[column].id.first)), "if removed");
    table.heading(
        &format!("{values}  {more}"),
        headings(&|column| nodes[column].id.second.map(|second| format!("+{second}")).unwrap_or_default()),
        "",
    );

    let edits = &table.scene.trace.query.edits;
    for (row, node) in nodes.iter().enumerate() {
        let paint = |column: usize| {
            let (weight, other) = (attention.weights[row][column], nodes[column].id);
            let value = match edits.contains(&Edit::Cut(node.id, other)) || edits.contains(&Edit::Cut(other, node.id)) {
                true => "cut".to_owned(),
                false => number(if app.cursor.shows_cosines { attention.cosines[row][column] } else { weight }),
            };
            let (style, mark) = theme.heat(level(weight));
            let (open, close, style) =
                if cell == Some((row, column)) { ('[', ']', style.bold()) } else { (mark, ' ', style) };
            style.paint(format!("{}{close}", if value.chars().count() > 3 { value } else { format!("{open}{value}") }))
        };
        table.row(node, true, fit(concat(shown.clone().map(paint)), width));
    }
    Some(width)
}

/// The scale is the same for every map, so that two can be compared. The root spreads out the small weights.
fn level(weight: f32) -> usize {
    ((weight.sqrt() * HEAT_LEVELS as f32) as usize).min(HEAT_LEVELS - 1)
}

/// Each shade with the weight at which it starts.
pub fn legend(theme: &crate::tui::theme::Theme) -> Text {
    concat((0..HEAT_LEVELS).map(|level| {
        let (style, mark) = theme.heat(level);
        style.paint(format!("{mark}{} ", number((level as f32 / HEAT_LEVELS as f32).powi(2))))
    }))
}
