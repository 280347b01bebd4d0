//! The attention heat map: every cell has its exact value, and wide maps scroll sideways with the selection.

use super::{figures::number, hops::Table};
use crate::{
    trace::{Attention, Edit},
    tui::{
        state::{Phase, Values},
        text::{Paint, Text, concat, fit},
        theme::{HEAT_LEVELS, Theme},
    },
};

const CELL_WIDTH: usize = 5;
/// Enough for a note beside a node that is out of play.
const LEAST_WIDTH: usize = 29;
/// The ratio to uniform at which each shade starts. Every map has this scale, so that two can be compared.
const SHADES_FROM: [f32; HEAT_LEVELS] = [0.0, 0.5, 0.8, 1.2, 1.5, 2.0, 3.0, 5.0];

/// Adds the nodes in play to the table. Returns the width of the map.
pub fn fill(table: &mut Table) -> Option<usize> {
    let (app, theme, moment) = (table.scene.app, table.scene.theme, table.moment);
    let (attention, nodes, cell) = (moment.attention()?, moment.in_play(), app.cell());
    let count = (table.room() / CELL_WIDTH).max(1).min(nodes.len());
    let first = (cell.map_or(0, |(_, column)| column / count * count)).min(nodes.len() - count);
    let shown = first..first + count;
    let width = (count * CELL_WIDTH).max(LEAST_WIDTH.min(table.room()));
    let left = table.start_of(width);
    let extent = |nth: usize| left + nth * CELL_WIDTH..left + (nth + 1) * CELL_WIDTH;
    table.sheet.columns = shown.clone().enumerate().map(|(nth, column)| (extent(nth), nodes[column].id)).collect();

    let headings = |name: &dyn Fn(usize) -> String| {
        let is_chosen = |column| cell.is_some_and(|(_, chosen)| chosen == column);
        let style = |column| if is_chosen(column) { theme.accent.bold() } else { theme.muted };
        fit(concat(shown.clone().map(|column| style(column).paint(fit(name(column), CELL_WIDTH)))), width)
    };
    let axes = if moment.step.phase == Phase::Fission { "object of ↓ looks at →" } else { "node ↓ takes in →" };
    table.heading(
        axes,
        headings(&|column| format!("{:^CELL_WIDTH$}", nodes[column].id.first.to_string())),
        "if removed",
    );
    let more = (count < nodes.len()).then(|| format!("‹ columns {}–{} of {} ›", first + 1, shown.end, nodes.len()));
    if more.is_some() || nodes.iter().any(|node| node.id.is_chain()) {
        let second = |column: usize| nodes[column].id.second.map(|second| format!("+{second}")).unwrap_or_default();
        table.heading(&more.unwrap_or_default(), headings(&second), "");
    }

    let edits = &table.scene.trace.query.edits;
    for (row, node) in nodes.iter().enumerate() {
        let paint = |column: usize| {
            let (ratio, other) = (ratio_to_uniform(attention, row, column), nodes[column].id);
            let is_cut = edits.contains(&Edit::Cut(node.id, other)) || edits.contains(&Edit::Cut(other, node.id));
            let value = match app.cursor.values {
                _ if is_cut && row != column => "cut".to_owned(),
                Values::Weights => number(attention.weights[row][column]),
                Values::Ratios if ratio < 9.95 => format!("{ratio:.1}"),
                Values::Ratios => format!("{ratio:3.0}"),
                Values::Cosines => number(attention.cosines[row][column]),
            };
            let (style, mark) = theme.heat(SHADES_FROM.iter().rposition(|from| ratio >= *from).unwrap_or(0));
            let (open, close, style) =
                if cell == Some((row, column)) { ('[', ']', style.bold()) } else { (mark, ' ', style) };
            // A minus takes the opening mark's place.
            style.paint(format!("{}{close}", if value.chars().count() > 3 { value } else { format!("{open}{value}") }))
        };
        table.row(node, true, fit(concat(shown.clone().map(paint)), width));
    }
    Some(width)
}

pub fn ratio_to_uniform(attention: &Attention, row: usize, column: usize) -> f32 {
    attention.weights[row][column] * attention.weights[row].len() as f32
}

pub fn legend(theme: &Theme) -> Text {
    let shade = |(level, from): (usize, &f32)| {
        let (style, mark) = theme.heat(level);
        style.paint(format!("{mark}{from:.1} "))
    };
    text![concat(SHADES_FROM.iter().enumerate().map(shade)), theme.muted.paint(" × uniform")]
}
