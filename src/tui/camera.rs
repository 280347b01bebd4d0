//! Draws the explorer with no terminal, for exports.

use anyhow::Result;
use ratatui::{Terminal, backend::TestBackend, buffer::Buffer, layout::Rect};

use super::{Options, ThemeName, config::Config, state::App, view};
use crate::{
    export::{self, Camera, Format},
    session::{Session, Stop},
};

pub const USUAL_SIZE: (u16, u16) = (120, 44);

pub fn export(session: &Session, format: Format, theme: ThemeName, (columns, rows): (u16, u16)) -> Result<Vec<u8>> {
    let mut app =
        App::new(Options { session: session.clone(), ..Options::default() }, Config::default(), theme, Vec::new());
    // One more row takes the hints, which are left out since their keys would do nothing.
    let mut terminal = Terminal::new(TestBackend::new(columns, rows + 1))?;
    let mut shoot = |stop: Stop| -> Buffer {
        app.replay(stop);
        let Ok(frame) = terminal.draw(|frame| drop(view::draw(&app, frame)));
        let mut screen = frame.buffer.clone();
        screen.resize(Rect::new(0, 0, columns, rows));
        screen
    };
    export::export(session, format, Camera { shoot: &mut shoot, is_dark: theme != ThemeName::Light })
}
