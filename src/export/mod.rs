//! A session in other forms. Each only restates the traces, and in each people's text stays text.

pub mod answer;
mod cast;
mod dot;
mod figure;
pub mod findings;
mod page;
mod screen;
mod tables;
pub mod text;
mod wrap;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use ratatui::buffer::Buffer;

use crate::{
    analysis::report,
    files::extension,
    session::{Session, Stop},
    trace::printable,
};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Format {
    /// A session
    Json,
    /// What `check` prints, with the notes
    #[value(alias = "txt")]
    Text,
    /// The tables, without the attention weights
    #[value(alias = "md")]
    Markdown,
    /// Every number, one on each line
    Csv,
    /// The triple graph, for Graphviz
    #[value(alias = "gv")]
    Dot,
    /// One step, as a figure for a paper
    Svg,
    /// The same figure as a PDF
    Pdf,
    /// The explorer's screen, as an SVG picture
    Screen,
    /// One page that steps like the explorer
    #[value(alias = "htm")]
    Html,
    /// The talk, as an asciicast
    Cast,
}

/// Draws the explorer at a stop.
pub struct Camera<'a> {
    pub shoot: &'a mut dyn FnMut(Stop) -> Buffer,
    pub is_dark: bool,
}

impl Format {
    pub fn of_file(path: &Path) -> Result<Self> {
        let format = Self::from_str(&extension(path), true).ok();
        format.context("end the file's name in .json, .txt, .md, .csv, .dot, .svg, .pdf, .html or .cast")
    }
}

/// The pictures show one trace, at one place: the session's position.
pub fn export(session: &Session, format: Format, camera: Camera) -> Result<Vec<u8>> {
    ensure!(!session.records.is_empty(), "the session holds no trace");
    let shown = session.records.get(session.position.record).unwrap_or(&session.records[0]);
    let text = match format {
        Format::Json => session.to_json()?,
        Format::Text => plain(session),
        Format::Markdown => tables::report(session, false).written(report::Format::Markdown)?,
        Format::Csv => tables::report(session, true).written(report::Format::Csv)?,
        Format::Dot => session.records.iter().filter_map(|record| dot::graph(&record.trace)).collect(),
        Format::Svg => figure::svg(&shown.trace, session.position.spot)?,
        Format::Pdf => return figure::pdf(&figure::svg(&shown.trace, session.position.spot)?),
        Format::Screen => screen::picture(&(camera.shoot)(session.position), camera.is_dark),
        Format::Html => page::document(session, camera),
        Format::Cast => cast::document(session, camera)?,
    };
    Ok(text.into_bytes())
}

fn plain(session: &Session) -> String {
    let record = |index: usize| {
        let (record, before) = (&session.records[index], session.before(index));
        let is_unedited = |other: &&crate::session::Record| {
            other.trace.query.edits.is_empty() && other.trace.query.evidence == record.trace.query.evidence
        };
        let unedited = before.iter().rfind(is_unedited).filter(|_| !record.trace.query.edits.is_empty());
        let mut lines = text::summary(&record.trace, unedited.map(|other| &*other.trace));
        lines.extend(record.notes.iter().map(|(spot, note)| format!("note at {spot}: {note}")));
        lines.iter().map(|line| printable(line) + "\n").collect::<String>()
    };
    (0..session.records.len()).map(record).collect::<Vec<_>>().join("\n\n")
}

fn title(session: &Session) -> &str {
    if session.title.is_empty() { &session.records[0].trace.query.claim } else { &session.title }
}
