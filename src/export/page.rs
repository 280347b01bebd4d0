//! One HTML page with the explorer's own screen at every step. It loads nothing, and without scripts shows them all.

use super::{
    Camera,
    screen::{FONTS, ground, markup},
    title,
};
use crate::{analysis::report::escape::escaped, session::Session};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub fn document(session: &Session, camera: Camera) -> String {
    let (mut options, mut screens, mut size) = (String::new(), String::new(), (0, 0));
    for (index, record) in session.records.iter().enumerate() {
        let edits: String = record.trace.query.edits.iter().map(|edit| format!(" · {edit}")).collect();
        options +=
            &format!("<option>{}</option>", escaped(&format!("{}. {}{edits}", index + 1, record.trace.query.claim)));
        for stop in session.steps(index) {
            let (screen, view) = ((camera.shoot)(stop), stop.spot.view as usize + 1);
            size = (screen.area.width, screen.area.height);
            let markup = markup(&screen, camera.is_dark);
            screens += &format!(
                "<pre data-record=\"{index}\" data-view=\"{view}\" title=\"{}\">\n{markup}</pre>\n",
                stop.spot
            );
        }
    }
    let ([ink, paper], (columns, rows), title) = (ground(camera.is_dark), size, escaped(title(session)));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n:root {{ --ink: {ink}; --paper: {paper}; --fonts: {FONTS}; --columns: {columns}; --rows: {rows}; }}\n\
         {STYLE}</style>\n</head>\n<body>\n<nav hidden>\n<button id=\"back\">‹ back</button><button id=\"next\">next ›</button>\n\
         <select aria-label=\"claim\">{options}</select>\n<output></output>\n<small>space and ← → step · 1–7 views</small>\n</nav>\n\
         {screens}<script>\n{SCRIPT}</script>\n</body>\n</html>\n"
    )
}
