//! Draws the workbench. Each view is a function from the state to a panel of lines.

mod bars;
mod claims;
mod codebook;
mod panel;
mod shares;
mod summary;
mod tag;

use panel::{Panel, Spot};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
};

use super::{Mode, View, Workbench};
use crate::tui::{
    state::App,
    view::{Canvas, dialogs, draw_with, inset},
};

/// Lines any longer are hard to follow across.
const MOST_WIDTH: usize = 150;

/// The last frame, which the arrow keys and the mouse work from.
#[derive(Default)]
pub struct Drawn {
    pub spots: Vec<Spot>,
    pub targets: Vec<(Rect, Target)>,
    /// The rows that scroll, and how many more lines there are than that.
    pub height: usize,
    pub overflow: usize,
}

#[derive(Clone, Copy)]
pub enum Target {
    Tab(View),
    Filter,
    Spot(usize),
}

impl Workbench {
    /// The theme is the explorer's.
    pub(in crate::tui) fn draw(&mut self, explorer: &App, frame: &mut Frame) {
        let mut drawn = Drawn::default();
        draw_with(explorer, frame, |canvas, area| self.draw_screen(explorer, canvas, area, &mut drawn));
        if !drawn.spots.is_empty() && !self.place.view.lists_claims() {
            self.place.spot = self.place.spot.min(drawn.spots.len() - 1);
        }
        self.drawn = drawn;
    }

    fn draw_screen(&self, explorer: &App, canvas: &mut Canvas, area: Rect, drawn: &mut Drawn) {
        let (theme, inner) = (&explorer.theme, inset(area, 1, 0));
        let (width, is_spacious) = (usize::from(inner.width), area.height >= 32);
        let message = bars::message(self, theme, width);
        let rows = |count: usize| Constraint::Length(count as u16);
        let bar = 1 + usize::from(is_spacious);
        let stack = [rows(bar), rows(bar), rows(bar), Constraint::Fill(1), rows(message.len().max(1)), rows(1)];
        let [header, filter, tabs, body, caption, hints] = inner.layout(&Layout::vertical(stack));

        canvas.write(header, [bars::header(self, theme, width)]);
        bars::filter(self, theme, canvas, filter, drawn);
        bars::tabs(self, theme, canvas, tabs, drawn);
        canvas.write(hints, [bars::hints(self, theme, width)]);

        let mut panel = Panel::new(theme, width.min(MOST_WIDTH), body.height.into(), is_spacious);
        match self.place.view {
            _ if matches!(self.mode, Mode::Help) => bars::help(self, &mut panel),
            View::Codebook => codebook::fill(self, &mut panel),
            View::Slices => shares::slices(self, &mut panel),
            _ if self.rows.is_empty() => panel.sheet.paragraph("No claim matches the filter. Esc goes back."),
            View::Summary => summary::fill(self, &mut panel),
            View::Claims => claims::fill(self, &mut panel),
            View::Tag => tag::fill(self, &mut panel),
            View::Blame => shares::funnel(self, &mut panel),
        }
        let explanation = panel.caption(self.cursor());
        panel.paint(self.cursor(), self.place.scroll, canvas, body, drawn);
        canvas.write(caption, if message.is_empty() { Vec::from_iter(explanation) } else { message });

        if let Mode::Prompt(prompt) = &self.mode {
            let over = Rect { y: body.y, height: body.height, ..area };
            dialogs::draw_prompt(explorer, &prompt.title, &prompt.field, &prompt.help, canvas, over);
        }
    }
}
