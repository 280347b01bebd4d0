//! Places the panes, and paints each with its title, selection and scrolling. Short of room, they take turns.

use ratatui::layout::{Constraint, Layout, Rect};
use unicode_normalization::UnicodeNormalization;

use super::{Canvas, Fill, Scene, cells, inset};
use crate::tui::{
    sheet::{Pane, Sheet},
    state::{App, Item, Mode},
    text::{Paint, Text, cut},
};

const TWO_COLUMNS_FROM: u16 = 160;
/// One pane is opened for each so many rows. The rest may show only their titles until they are focused.
const ROWS_FOR_EACH: usize = 7;
/// Rows kept in sight around the selection.
const SCROLL_MARGIN: usize = 2;

/// Where a pane goes in a wide window.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

/// What is left of a pane beside the selection's marker and the right margin.
pub fn text_width(area: Rect) -> usize {
    usize::from(area.width).saturating_sub(4)
}

pub fn draw_view(scene: &Scene, fills: &[(Side, Fill)], canvas: &mut Canvas, area: Rect) {
    let (app, zoomed) = (scene.app, scene.app.cursor.zoomed);
    let split = area.width >= TWO_COLUMNS_FROM && !zoomed && fills.iter().any(|(side, _)| *side == Side::Right);
    let halves = Layout::horizontal([Constraint::Percentage(58), Constraint::Fill(1)]);
    let columns: [Rect; 2] = if split { area.layout(&halves) } else { [area; 2] };
    let filled = fills.iter().filter_map(|(side, fill)| {
        let column = columns[*side as usize];
        Some((column, fill(scene, text_width(column))?))
    });
    let (mut areas, sheets): (Vec<_>, Vec<_>) = filled.unzip();
    let focus = app.cursor.pane.min(sheets.len().saturating_sub(1));

    for column in &columns[..=usize::from(split)] {
        let members: Vec<_> = (0..sheets.len()).filter(|&index| areas[index].x == column.x).collect();
        let wanted: Vec<_> = members.iter().map(|&index| sheets[index].head.len() + sheets[index].rows.len()).collect();
        let first = members.iter().position(|&index| index == focus).unwrap_or(0);
        let mut y = column.y;
        for (index, height) in members.into_iter().zip(heights(&wanted, first, column.height.into(), zoomed)) {
            areas[index] = Rect { y, height: height as u16, ..*column };
            y += height as u16;
        }
    }
    for (index, (sheet, area)) in sheets.into_iter().zip(areas).enumerate() {
        let spaced = is_spacious(scene.height);
        let area = Rect { height: area.height - u16::from(spaced && area.height > 1), ..area };
        paint(app, sheet, scene.selected, index == focus && !matches!(app.mode, Mode::Claim), canvas, area);
    }
    if app.case.is_stale(scene.trace) {
        canvas.buffer.set_style(area, app.theme.faint);
    }
    light_matches(app, canvas, area);
}

/// Draws a sheet that is no view of a trace.
pub fn draw_alone(app: &App, sheet: Sheet, canvas: &mut Canvas, area: Rect) {
    paint(app, sheet, app.claim.offered.map(Item::Offer), false, canvas, area);
}

fn is_spacious(rows: usize) -> bool {
    rows >= 24
}

/// Shares rows among stacked panes, titles included. Pane `first` is served first, and the others in turn.
fn heights(wanted: &[usize], first: usize, rows: usize, zoomed: bool) -> Vec<usize> {
    if zoomed || wanted.is_empty() || rows < wanted.len() + ROWS_FOR_EACH {
        return (0..wanted.len()).map(|pane| if pane == first { rows } else { 0 }).collect();
    }
    let whole = |pane: usize| 1 + wanted[pane] + usize::from(is_spacious(rows));
    let turns: Vec<_> = (0..wanted.len()).map(|turn| (first + turn) % wanted.len()).collect();
    let (open, waiting) = turns.split_at((rows / ROWS_FOR_EACH).clamp(1, turns.len()));
    let mut heights = vec![1; wanted.len()];
    let mut spare = rows - wanted.len();
    // The open panes grow together, the first one faster. The others get what they leave.
    while spare > 0 && open.iter().any(|&pane| heights[pane] < whole(pane)) {
        for &pane in open {
            let more = (whole(pane) - heights[pane]).min(if pane == first { 3 } else { 2 }).min(spare);
            heights[pane] += more;
            spare -= more;
        }
    }
    for &pane in waiting {
        let more = (whole(pane) - 1).min(spare);
        heights[pane] += more;
        spare -= more;
    }
    heights
}

fn paint(app: &App, sheet: Sheet, selected: Option<Item>, focused: bool, canvas: &mut Canvas, area: Rect) {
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

    canvas.write(inset(title, 1, 0), [rule(app, &pane, focused)]);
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
fn rule(app: &App, pane: &Pane, focused: bool) -> Text {
    let theme = &app.theme;
    let (line, line_style, title_style) =
        if focused { ("━", theme.accent, theme.accent.bold()) } else { ("─", theme.faint, theme.strong) };
    let hidden = match pane.body.height {
        0 => format!(" {} opens", app.keymap.name(crate::tui::actions::Action::NextPane)),
        _ => [("↑", pane.offset), ("↓", pane.last_offset() - pane.offset)]
            .iter()
            .filter(|(_, rows)| *rows > 0)
            .map(|(arrow, rows)| format!(" {arrow} {rows}"))
            .collect(),
    };
    let hidden = theme.muted.paint(hidden);
    let room = usize::from(pane.area.width).saturating_sub(3 + hidden.width());
    let title = title_style.paint(cut(format!(" {} ", pane.sheet.title), room));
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
