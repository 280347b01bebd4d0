//! The attention heat map: every cell has its exact value, and wide maps scroll sideways with the selection.

use ratatui::style::Style;

use super::{figures::number, node_table::Table};
use crate::{
    trace::Edit,
    tui::{
        state::{Phase, Values},
        text::{Paint, Text, concat, fit},
        theme::{HEAT_LEVELS, Theme},
    },
};

pub const CELL_WIDTH: usize = 5;
/// Enough for a note beside a node that is out of play.
const LEAST_WIDTH: usize = 29;
/// The ratio to uniform at which each shade starts. Every map has this scale, so that two can be compared.
const SHADES_FROM: [f32; HEAT_LEVELS] = [0.0, 0.5, 0.8, 1.2, 1.5, 2.0, 3.0, 5.0];

/// Adds the nodes in play to the table. Returns the width of the map.
pub fn fill(table: &mut Table) -> Option<usize> {
    let (app, theme, moment) = (table.scene.app, table.scene.theme, table.moment);
    let (attention, columns, cell) = (moment.attention()?, moment.columns(), app.cell());
    // The weight on no node has a column of its own, which does not scroll.
    let fixed = usize::from(attention.axes.is_some());
    let count = (table.room() / CELL_WIDTH).saturating_sub(fixed).max(1).min(columns.len());
    let first = (cell.map_or(0, |(_, column)| column / count * count)).min(columns.len() - count);
    let shown = first..first + count;
    let width = ((count + fixed) * CELL_WIDTH).max(LEAST_WIDTH.min(table.room()));
    let left = table.start_of(width);
    let extent = |nth: usize| left + nth * CELL_WIDTH..left + (nth + 1) * CELL_WIDTH;
    table.sheet.columns = shown.clone().enumerate().map(|(nth, column)| (extent(nth), columns[column].id)).collect();

    let headings = |name: &dyn Fn(usize) -> String, last: &str| {
        let is_chosen = |column| cell.is_some_and(|(_, chosen)| chosen == column);
        let style = |column| if is_chosen(column) { theme.accent.bold() } else { theme.muted };
        let names = shown.clone().map(|column| style(column).paint(fit(name(column), CELL_WIDTH)));
        fit(text![concat(names), theme.muted.paint(last)], width)
    };
    let axes = if moment.step.phase == Phase::Fission { "object of ↓ looks at →" } else { "node ↓ takes in →" };
    let name = |column: usize| format!("{:^CELL_WIDTH$}", columns[column].id.first.to_string());
    table.heading(axes, headings(&name, if fixed > 0 { "none" } else { "" }), "if removed");
    let more = (count < columns.len()).then(|| format!("‹ columns {}–{} of {} ›", first + 1, shown.end, columns.len()));
    if more.is_some() || columns.iter().any(|node| node.id.is_chain()) {
        let second = |column: usize| columns[column].id.second.map(|second| format!("+{second}")).unwrap_or_default();
        table.heading(&more.unwrap_or_default(), headings(&second, ""), "");
    }

    let edits = &table.scene.trace.query.edits;
    for (row, node) in moment.in_play().into_iter().enumerate() {
        let paint = |weight: f32, score: f32, instead: Option<&str>, is_selected: bool| {
            let ratio = attention.ratio_to_uniform(row, weight);
            let value = instead.map_or_else(|| written(app.cursor.values, weight, ratio, score), str::to_owned);
            let (style, mark) = shade(theme, ratio);
            let (open, close, style) = if is_selected { ('[', ']', style.bold()) } else { (mark, ' ', style) };
            // A minus takes the opening mark's place.
            style.paint(format!("{}{close}", if value.chars().count() > 3 { value } else { format!("{open}{value}") }))
        };
        let of_column = |column: usize| {
            let other = columns[column].id;
            let is_cut = edits.contains(&Edit::Cut(node.id, other)) || edits.contains(&Edit::Cut(other, node.id));
            let instead =
                if moment.has_edge(node.id, other) { is_cut.then_some("cut") } else { (fixed > 0).then_some(" · ") };
            paint(attention.weights[row][column], attention.scores[row][column], instead, cell == Some((row, column)))
        };
        let none = attention.axes.as_ref().map(|axes| {
            // Unshaded, or the nodes that look at nothing would outshine the edges.
            let weight = axes.none[row];
            theme.muted.paint(format!(
                "{:>4} ",
                written(app.cursor.values, weight, attention.ratio_to_uniform(row, weight), 0.0)
            ))
        });
        table.row(node, true, fit(text![concat(shown.clone().map(of_column)), none], width));
    }
    Some(width)
}

fn written(values: Values, weight: f32, ratio: f32, score: f32) -> String {
    match values {
        Values::Weights => number(weight),
        Values::Ratios if ratio < 9.95 => format!("{ratio:.1}"),
        Values::Ratios => format!("{ratio:3.0}"),
        Values::Scores => number(score),
    }
}

/// The style and the mark of a weight that is `ratio` times the uniform one.
pub fn shade(theme: &Theme, ratio: f32) -> (Style, char) {
    theme.heat(SHADES_FROM.iter().rposition(|from| ratio >= *from).unwrap_or(0))
}

pub fn legend(theme: &Theme) -> Text {
    let shade = |(level, from): (usize, &f32)| {
        let (style, mark) = theme.heat(level);
        style.paint(format!("{mark}{from:.1} "))
    };
    text![concat(SHADES_FROM.iter().enumerate().map(shade)), theme.muted.paint(" × uniform")]
}
