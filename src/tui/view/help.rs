//! The list of keys, in as many columns as fit, and what the signs mean.

use ratatui::layout::{Constraint, Rect};

use super::{Canvas, inset, layout::text_width, panes};
use crate::{
    trace::EDIT_SYNTAX,
    tui::{
        actions::{Action, COMMANDS, Group},
        sheet::Sheet,
        state::App,
        text::{Paint, Text, concat, fit},
    },
};

const COLUMN_WIDTH: usize = 62;
const KEYS_WIDTH: usize = 17;
const EDITS_WIDTH: usize = 22;
/// That of the legend's longest row.
const LEAST_WIDTH: usize = 74;
const SIGNS: [(&str, &str); 9] = [
    ("✓ ✗ ?", "Supports, refutes, not enough info"),
    ("✓ .97", "That label's probability, from 0 to 1"),
    ("● ○ ·", "A sentence was read; kept but not read; missed"),
    ("★", "The data set marks it as evidence (gold)"),
    ("✎", "You changed it"),
    ("1.2", "The second triple of sentence 1"),
    ("1.2+3.3", "A chain: sentences 1 and 3, read together"),
    ("−.29 → ✗", "Without it the verdict loses .29, and turns to refutes"),
    ("↗", "It has edges of its own, drawn elsewhere"),
];

pub fn draw(app: &App, canvas: &mut Canvas, area: Rect) {
    let theme = &app.theme;
    let count = (text_width(inset(area, 1, 0)) / COLUMN_WIDTH).clamp(1, 3);
    let columns: Vec<Vec<Text>> = Group::ALL
        .chunks(Group::ALL.len().div_ceil(count))
        .map(|groups| groups.iter().flat_map(|group| section(app, *group)).collect())
        .collect();

    let mut sheet = Sheet::new("", (count * COLUMN_WIDTH).max(LEAST_WIDTH).min(text_width(inset(area, 1, 0))));
    for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
        sheet.line(concat(columns.iter().map(|column| fit(column.get(row).cloned(), COLUMN_WIDTH))));
    }
    sheet.line(theme.strong.paint("Signs"));
    SIGNS.iter().for_each(|&(sign, meaning)| sheet.line(text![theme.accent.paint(fit(sign, KEYS_WIDTH)), meaning]));
    sheet.gap();
    sheet.line(theme.strong.paint(format!("Edits, to type after {}", app.keymap.name(Action::Palette))));
    for (edit, meaning) in EDIT_SYNTAX.lines().filter_map(|line| line.split_once("  ")) {
        sheet.hanging(None, fit(edit, EDITS_WIDTH), meaning.trim_start());
    }

    let (width, height) = ((count * COLUMN_WIDTH).max(LEAST_WIDTH) + 6, sheet.rows.len() + 2);
    let area = area.centered(Constraint::Length(width as u16), Constraint::Length(height as u16));
    canvas.frame(area, theme.accent, theme.strong.paint(" keys and signs "));
    canvas.drawn.panes.clear();
    panes::draw_alone(app, sheet, canvas, inset(area, 1, 1));
    if canvas.drawn.panes.iter().any(|pane| pane.offset < pane.last_offset()) {
        canvas.write(Rect { y: area.bottom() - 1, ..inset(area, 2, 0) }, [text![" ↓ more "]]);
    }
}

fn section(app: &App, group: Group) -> Vec<Text> {
    let commands = COMMANDS.iter().filter(|command| command.group == group);
    let rows = commands.map(|c| text![app.theme.accent.paint(fit(app.keymap.listed(c.action), KEYS_WIDTH)), c.help]);
    [app.theme.strong.paint(group.title())].into_iter().chain(rows).chain([Text::default()]).collect()
}
