//! Paints each pane with its title, selection and scrolling.

use ratatui::layout::{Constraint, Layout, Rect};
use unicode_normalization::UnicodeNormalization;

use super::{
    Canvas, Scene, cells,
    figures::counted,
    inset,
    layout::{Slot, arrange, text_width},
};
use crate::tui::{
    actions::Action,
    sheet::{Pane, Sheet},
    state::{App, Item, Mode},
    text::{Paint, Text, cut},
};

/// Rows kept in sight around the selection.
const SCROLL_MARGIN: usize = 2;

/// What the focused pane's title says besides.
#[derive(Clone, Copy)]
struct Focus {
    /// The panes that have no room, not even for a title.
    hidden: usize,
}

pub fn draw_view(scene: &Scene, slots: &[Slot], canvas: &mut Canvas, area: Rect) {
    let (app, (panes, focus)) = (scene.app, arrange(scene, slots, area));
    let hidden = panes.iter().filter(|(_, place)| place.height == 0).count();
    for (index, (sheet, place)) in panes.into_iter().enumerate() {
        let has_focus = index == focus && !matches!(app.mode, Mode::Claim);
        paint(app, sheet, scene.selected, has_focus.then_some(Focus { hidden }), canvas, place);
    }
    if app.case.is_stale(scene.trace) {
        canvas.buffer.set_style(area, app.theme.faint);
    }
    light_matches(app, canvas, area);
}

/// Draws a sheet that is no view of a trace.
pub fn draw_alone(app: &App, sheet: Sheet, canvas: &mut Canvas, area: Rect) {
    paint(app, sheet, app.claim.offered.map(Item::Offer), None, canvas, area);
}

fn paint(app: &App, sheet: Sheet, selected: Option<Item>, focus: Option<Focus>, canvas: &mut Canvas, area: Rect) {
    let theme = &app.theme;
    let rows = |count: usize| Constraint::Length(count as u16);
    let stack = [rows(usize::from(!sheet.title.is_empty())), rows(sheet.head.len()), Constraint::Fill(1)];
    let [title, head, body] = area.layout(&Layout::vertical(stack));
    let lines = |area: Rect| Rect { x: area.x + 3, width: text_width(area) as u16, ..area };
    let selection = selected.and_then(|item| sheet.rows_of(item));

    let same_pane = app.drawn.panes.get(canvas.drawn.panes.len()).filter(|last| last.sheet.title == sheet.title);
    let offset = same_pane.map_or(sheet.start.saturating_sub(1), |last| last.offset);
    let mut pane = Pane { sheet, area, body: lines(body), offset, follows_selection: selection.is_some() };
    let height = usize::from(body.height);
    if let Some(selection) = &selection {
        let margin = SCROLL_MARGIN.min(height.saturating_sub(selection.len()) / 2);
        let lowest = (selection.end + margin).saturating_sub(height);
        pane.offset = pane.offset.max(lowest).min(selection.start.saturating_sub(margin));
    }
    pane.offset = pane.offset.min(pane.last_offset());

    canvas.write(inset(title, 1, 0), [rule(app, &pane, focus)]);
    canvas.write(lines(head), pane.sheet.head.iter().map(|line| theme.muted.paint(line.clone())));
    let visible = selection.iter().flat_map(|rows| rows.clone()).filter_map(|row| row.checked_sub(pane.offset));
    for (nth, row) in visible.enumerate() {
        let row = cells(inset(body, 1, 0), row, 0, body.width.into());
        canvas.buffer.set_style(row, theme.selection);
        canvas.write(row, (nth == 0).then(|| theme.accent.bold().paint("▸")));
    }
    canvas.write(pane.body, pane.sheet.rows[pane.offset..].iter().map(|row| row.text.clone()));
    canvas.drawn.panes.push(pane);
}

/// "─ Title ───── ↑ 3 ↓ 12", heavy where the focus is.
fn rule(app: &App, pane: &Pane, focus: Option<Focus>) -> Text {
    let theme = &app.theme;
    let (line, line_style, title_style) =
        if focus.is_some() { ("━", theme.accent, theme.accent.bold()) } else { ("─", theme.faint, theme.strong) };
    let hidden = match pane.body.height {
        0 => format!(" {} opens", app.keymap.name(Action::NextPane)),
        _ => [("↑", pane.offset), ("↓", pane.last_offset() - pane.offset)]
            .iter()
            .filter(|(_, rows)| *rows > 0)
            .map(|(arrow, rows)| format!(" {arrow} {rows}"))
            .collect(),
    };
    let others = focus.filter(|focus| focus.hidden > 0 && !app.cursor.zoomed);
    let others =
        others.map(|focus| format!("  {}: {}", app.keymap.name(Action::NextPane), counted(focus.hidden, "more pane")));
    let hidden = theme.muted.paint(text![hidden, others]);
    let room = usize::from(pane.area.width).saturating_sub(3 + hidden.width());
    let title = title_style.paint(text![" ", cut(&pane.sheet.title, room.saturating_sub(2)), " "]);
    let rest = line.repeat(room.saturating_sub(title.width()));
    text![line_style.paint(line), title, line_style.paint(rest), hidden]
}

fn light_matches(app: &App, canvas: &mut Canvas, area: Rect) {
    let wanted: Vec<_> = app.cursor.search.to_lowercase().nfc().map(String::from).collect();
    for row in area.rows().filter(|_| !wanted.is_empty()) {
        let symbols: Vec<_> = row.positions().map(|at| canvas.buffer[at].symbol().to_lowercase()).collect();
        for (from, _) in symbols.windows(wanted.len()).enumerate().filter(|(_, window)| *window == wanted) {
            canvas.buffer.set_style(cells(row, 0, from, wanted.len()), app.theme.found);
        }
    }
}
