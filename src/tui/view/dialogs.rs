//! Prompts and pickers, in a box over the view.

use ratatui::layout::{Constraint, Rect};

use super::{Canvas, cells, field::Wrapped, inset};
use crate::{
    trace::EDIT_SYNTAX,
    tui::{
        field::Field,
        sheet::Target,
        state::{App, Choice, Picker},
        text::{Paint, Text, fit, spread, wrap},
    },
};

const MOST_WIDTH: u16 = 110;
const MOST_CHOICES: usize = 20;
const MOST_LABEL_WIDTH: usize = 24;

pub fn draw_prompt(app: &App, title: &str, field: &Field, help: &str, canvas: &mut Canvas, area: Rect) {
    let help = wrap(app.theme.muted.paint(help), inner_width(area));
    let below = draw_field(app, title, field, help.len(), canvas, area);
    canvas.write(below, help);
}

pub fn draw_picker(app: &App, picker: &Picker, canvas: &mut Canvas, area: Rect) {
    let (theme, width) = (&app.theme, inner_width(area));
    if let Some(edit) = picker.typed_edit() {
        let verb = picker.field.text().split_whitespace().next().unwrap_or_default().to_lowercase();
        let usage = EDIT_SYNTAX.lines().filter(|line| line.starts_with(&verb)).map(|line| theme.muted.paint(line));
        let mut lines =
            wrap(edit.map_or_else(|fault| text![fault], |edit| theme.accent.paint(format!("✎ {edit}"))), width);
        lines.extend(usage);
        let below = draw_field(app, &picker.title, &picker.field, lines.len(), canvas, area);
        return canvas.write(below, lines);
    }

    let count = picker.matches().len();
    let title = if count > MOST_CHOICES { format!("{} ({count})", picker.title) } else { picker.title.clone() };
    let list = draw_field(app, &title, &picker.field, count.clamp(1, MOST_CHOICES), canvas, area);
    canvas.write(list, (count == 0).then(|| theme.muted.paint("Nothing matches.")));
    let height = usize::from(list.height);
    let first = picker.selected.saturating_sub(height / 2).min(count.saturating_sub(height));
    let shown: Vec<_> = picker.matches().enumerate().skip(first).take(height).collect();
    let label_width = shown.iter().map(|(_, entry)| text![&entry.label].width()).max().unwrap_or(0);
    for (row, (index, entry)) in shown.into_iter().enumerate() {
        let (keys, style) = match entry.choice {
            Choice::Action(action) if app.allows(action).is_err() => (app.keymap.listed(action), theme.muted),
            Choice::Action(action) => (app.keymap.listed(action), Default::default()),
            _ => Default::default(),
        };
        let marker = theme.accent.paint(if index == picker.selected { "▸ " } else { "  " });
        let label = style.bold().paint(fit(&entry.label, label_width.min(MOST_LABEL_WIDTH)));
        let line = spread(text![marker, label, "  ", style.paint(&entry.detail)], theme.accent.paint(keys), width);
        let place = cells(list, row, 0, width);
        canvas.write(place, [if index == picker.selected { theme.selection.paint(line) } else { line }]);
        canvas.target(place, Target::Choice(index));
    }
}

fn inner_width(area: Rect) -> usize {
    usize::from(area.width.min(MOST_WIDTH)).saturating_sub(4)
}

/// Draws a box at the foot of `area` with the field in it. Returns the space for up to `rows` rows beneath the field.
fn draw_field(app: &App, title: &str, field: &Field, rows: usize, canvas: &mut Canvas, area: Rect) -> Rect {
    let theme = &app.theme;
    let text = Wrapped::new(field, &[], inner_width(area), usize::from(area.height) / 3);
    let lines = text.lines().len();
    // The claim stays in sight above a long list.
    let height = ((lines + rows + 3) as u16).min(area.height.saturating_sub(4).max(6)).min(area.height);
    let area = Rect { y: area.bottom() - height, height, ..area }.centered_horizontally(Constraint::Max(MOST_WIDTH));
    let inside = canvas.frame(area, theme.accent, theme.strong.paint(format!(" {title} ")));
    let rule: Text = theme.faint.paint("─".repeat(inside.width.into()));
    canvas.write(inside, text.lines().chain([rule]));
    canvas.caret = Some(text.caret(inside, 1));
    let taken = (lines as u16 + 1).min(inside.height);
    Rect { y: inside.y + taken, height: inside.height - taken, ..inset(area, 2, 1) }
}
