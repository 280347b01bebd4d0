//! The list of keys, in as many columns as fit.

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

pub fn draw(app: &App, canvas: &mut Canvas, area: Rect) {
    let theme = &app.theme;
    let count = (text_width(inset(area, 1, 0)) / COLUMN_WIDTH).clamp(1, 3);
    let columns: Vec<Vec<Text>> = Group::ALL
        .chunks(Group::ALL.len().div_ceil(count))
        .map(|groups| groups.iter().flat_map(|group| section(app, *group)).collect())
        .collect();

    let mut sheet = Sheet::new("", 0);
    for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
        sheet.line(concat(columns.iter().map(|column| fit(column.get(row).cloned(), COLUMN_WIDTH))));
    }
    sheet.line(theme.strong.paint(format!("Edits, to type after {}", app.keymap.name(Action::Palette))));
    EDIT_SYNTAX.lines().for_each(|line| sheet.line(line));

    let (width, height) = ((count * COLUMN_WIDTH).max(74) + 6, sheet.rows.len() + 2);
    let area = area.centered(Constraint::Length(width as u16), Constraint::Length(height as u16));
    canvas.frame(area, theme.accent, theme.strong.paint(" keys "));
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
