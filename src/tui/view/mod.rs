//! Draws the state. Each view lists its panes, and each pane is a function from the scene to a sheet of rows.

mod account;
pub mod bars;
mod chain;
mod claim;
mod compare;
pub mod dialogs;
mod differences;
pub mod field;
pub mod figures;
mod graph;
mod growth;
mod heat;
mod help;
mod hops;
mod hops_detail;
mod layout;
mod matrix;
mod node_table;
mod notices;
mod outside;
mod pages;
mod panes;
mod paragraph;
mod phrases;
mod quotes;
mod sentences;
mod triples;
mod verdict;
mod welcome;

use layout::Slot;
use ratatui::{
    Frame,
    buffer::Buffer,
    layout::{Constraint, Layout, Position, Rect},
    style::Style,
    widgets::{Block, BorderType, Clear, Widget},
};

use super::{
    sheet::{Drawn, Target},
    state::{App, Claim, Item, Mode, View},
    text::{Paint, Text, cut, wrap},
    theme::{Theme, ThemeName, ascii},
};
use crate::trace::{Retrieval, Trace};

const LEAST_WIDTH: u16 = 40;
const LEAST_HEIGHT: u16 = 12;
const TALL_FROM: usize = 26;

/// A view of a trace.
struct Plan {
    /// One line that says what this step does.
    caption: fn(&Scene) -> Option<Text>,
    panes: &'static [Slot],
}

/// What the panes of one frame draw from.
struct Scene<'a> {
    app: &'a App,
    theme: &'a Theme,
    trace: &'a Trace,
    retrieval: &'a Retrieval,
    selected: Option<Item>,
    /// The claim file's entry for the trace's claim.
    gold: Option<&'a Claim>,
    /// The rows that all the panes share.
    height: usize,
    /// The panes stand in two columns.
    is_wide: bool,
}

impl<'a> Scene<'a> {
    fn of(app: &'a App, area: Rect) -> Option<Self> {
        let trace = app.shown()?;
        let (retrieval, selected) = (trace.retrieval.as_ref()?, app.selected());
        let gold = app.gold().filter(|claim| claim.text == trace.query.claim);
        let (height, is_wide) = (area.height.into(), layout::is_wide(area));
        Some(Self { app, theme: &app.theme, trace, retrieval, selected, gold, height, is_wide })
    }

    /// There are rows to spare for wrapping sentences and spacing paragraphs.
    fn is_tall(&self) -> bool {
        self.height >= TALL_FROM
    }

    /// Beside another pane, the heat map would have to hide columns. It gets about half of its own pane.
    fn needs_whole_width(&self, area: Rect) -> bool {
        let columns =
            self.app.moment().filter(|_| self.app.cursor.view == View::Hops).map_or(0, |moment| moment.columns().len());
        (columns + 1) * heat::CELL_WIDTH
            > usize::from(area.width) * usize::from(layout::LEFT_PERCENT) / 100 / 2 - heat::CELL_WIDTH
    }
}

/// A frame being drawn, and the record of where things went.
pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    drawn: Drawn,
    pub caret: Option<Position>,
}

impl Canvas<'_> {
    /// Writes lines from the top of `area`, as far as they fit.
    pub fn write(&mut self, area: Rect, lines: impl IntoIterator<Item = Text>) {
        for (row, line) in area.intersection(self.buffer.area).rows().zip(lines) {
            self.buffer.set_line(row.x, row.y, &cut(line, row.width.into()), row.width);
        }
    }

    /// Draws an empty box with a title, and returns its padded inside.
    pub fn frame(&mut self, area: Rect, style: Style, title: Text) -> Rect {
        Clear.render(area, self.buffer);
        Block::bordered().border_type(BorderType::Rounded).border_style(style).render(area, self.buffer);
        self.write(inset(area, 2, 0), [title]);
        inset(area, 2, 1)
    }

    fn target(&mut self, area: Rect, target: Target) {
        self.drawn.targets.push((area, target));
    }
}

pub fn draw(app: &App, frame: &mut Frame) -> Drawn {
    draw_with(app, frame, |canvas, area| draw_screen(app, canvas, area))
}

/// Gives `paint` the window, if it is large enough.
pub fn draw_with(app: &App, frame: &mut Frame, paint: impl FnOnce(&mut Canvas, Rect)) -> Drawn {
    let area = frame.area();
    let mut canvas = Canvas { buffer: frame.buffer_mut(), drawn: Drawn::default(), caret: None };
    if area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT {
        let note = format!("hopscope needs a window of {LEAST_WIDTH}×{LEAST_HEIGHT} at least.");
        canvas.write(area, wrap(note, area.width.into()));
    } else {
        paint(&mut canvas, area);
    }
    if app.theme.name == ThemeName::Ascii {
        for cell in &mut canvas.buffer.content {
            ascii(cell.symbol()).map(|symbol| cell.set_symbol(symbol));
        }
    }
    let Canvas { drawn, caret, .. } = canvas;
    if let Some(caret) = caret {
        frame.set_cursor_position(caret);
    }
    drawn
}

fn draw_screen(app: &App, canvas: &mut Canvas, area: Rect) {
    let width = usize::from(area.width - 2);
    let claim = claim::Laid::new(app, area);
    let notices = notices::above_the_view(app, width);
    let (spacing, has_claim) = (usize::from(area.height >= 30), usize::from(!app.case.is_empty()));
    let rows = |count: usize| Constraint::Length(count as u16);
    let note = notices::note(app, width, usize::from(area.height) / 6);
    let [header, claim_box, notice_rows, tabs, caption, body, note_rows, hints] = area.layout(&Layout::vertical([
        rows(1),
        rows(claim.height()),
        rows(notices.len().max(spacing)),
        rows(has_claim),
        rows(has_claim + has_claim * spacing),
        Constraint::Fill(1),
        rows(note.len()),
        rows(1),
    ]));

    canvas.write(inset(header, 1, 0), [bars::header(app, width)]);
    claim.draw(app, canvas, claim_box);
    canvas.write(inset(notice_rows, 1, 0), notices);
    canvas.write(inset(note_rows, 1, 0), note);
    bars::tabs(app, canvas, inset(tabs, 1, 0));
    canvas.write(inset(hints, 1, 0), [bars::hints(app, width)]);
    if let Some(scene) = Scene::of(app, body).filter(|_| notices::failure(app).is_none()) {
        let plan = plan(app.cursor.view, scene.trace);
        canvas.write(inset(caption, 2, 0), (plan.caption)(&scene).map(|text| Style::new().italic().paint(text)));
        panes::draw_view(&scene, plan.panes, canvas, body);
    } else {
        panes::draw_alone(app, welcome::sheet(app, layout::text_width(body), body.height.into()), canvas, body);
    }

    // A message lies over the view's last rows, so that nothing moves when it comes and goes.
    let message = bars::message(app, width);
    let below_header = Rect { height: hints.y.saturating_sub(claim_box.y), ..claim_box };
    let [above_messages, message_rows] =
        below_header.layout(&Layout::vertical([Constraint::Fill(1), rows(message.len())]));
    if matches!(app.mode, Mode::Paragraph) {
        paragraph::draw(app, canvas, below_header);
    }
    Clear.render(message_rows, canvas.buffer);
    canvas.write(inset(message_rows, 1, 0), message);
    match &app.mode {
        Mode::Help => help::draw(app, canvas, above_messages),
        Mode::Prompt(prompt) => {
            dialogs::draw_prompt(app, &prompt.title, &prompt.field, &prompt.help, canvas, above_messages)
        }
        Mode::Picker(picker) => dialogs::draw_picker(app, picker, canvas, above_messages),
        Mode::Claim | Mode::Browse | Mode::Paragraph => {}
    }
}

fn plan(view: View, trace: &Trace) -> Plan {
    match view {
        View::Pages => pages::PLAN,
        View::Sentences => sentences::PLAN,
        View::Triples => triples::PLAN,
        View::Hops if trace.outside().is_some() => outside::MODEL,
        View::Phrases if trace.outside().is_some() => outside::PHRASES,
        View::Hops => hops::PLAN,
        View::Phrases => phrases::PLAN,
        View::Verdict => verdict::PLAN,
        View::Compare => compare::PLAN,
    }
}

pub fn inset(area: Rect, columns: u16, rows: u16) -> Rect {
    area.inner(ratatui::layout::Margin::new(columns, rows))
}

/// A stretch of one row of `area`.
pub fn cells(area: Rect, row: usize, from: usize, width: usize) -> Rect {
    let (x, y) = (area.x.saturating_add(from as u16), area.y.saturating_add(row as u16));
    Rect::new(x, y, width as u16, 1).intersection(area)
}
