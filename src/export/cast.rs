//! The talk as an asciicast (version 2), timed as autoplay would.

use std::time::Duration;

use anyhow::Result;
use ratatui::{
    backend::{Backend, CrosstermBackend},
    buffer::Buffer,
};
use serde_json::json;

use super::{Camera, title};
use crate::{session::Session, trace::printable};

const CLEAR_AND_HIDE_CURSOR: &str = "\x1b[2J\x1b[?25l";
const SHOW_CURSOR: &str = "\x1b[?25h";

pub fn document(session: &Session, camera: Camera) -> Result<String> {
    // The theme decides on colour, and not the NO_COLOR of whoever exports.
    crossterm::style::force_color_output(true);
    let mut last = Buffer::empty((camera.shoot)(Default::default()).area);
    let (width, height) = (last.area.width, last.area.height);
    let mut lines = vec![json!({"version": 2, "width": width, "height": height, "title": printable(title(session))})];
    lines.push(json!([0.0, "o", CLEAR_AND_HIDE_CURSOR]));
    let mut time = Duration::ZERO;
    for stop in session.talk() {
        let (screen, mut bytes) = ((camera.shoot)(stop), Vec::new());
        CrosstermBackend::new(&mut bytes).draw(last.diff(&screen).into_iter())?;
        lines.push(json!([time.as_secs_f64(), "o", String::from_utf8(bytes)?]));
        (time, last) = (time + session.time_at(stop), screen);
    }
    lines.push(json!([time.as_secs_f64(), "o", format!("\x1b[{height};1H\r\n{SHOW_CURSOR}")]));
    Ok(lines.iter().map(|line| format!("{line}\n")).collect())
}
