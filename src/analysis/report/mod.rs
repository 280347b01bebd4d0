//! A study's tables, and the four forms that they are written in. In each, people's text stays text.

mod csv;
pub mod escape;
pub mod html;
mod latex;
mod markdown;
mod plots;
mod tables;
mod tagged;

use std::{fmt, path::Path};

use anyhow::Result;

use super::stats::{Estimate, percent};
use crate::{files::write_atomically, trace::printable};

pub struct Report {
    pub title: String,
    pub tables: Vec<Table>,
}

pub struct Table {
    pub title: String,
    /// How to read it, and what it rests on.
    pub note: String,
    pub columns: Vec<String>,
    /// The first cell names its row.
    pub rows: Vec<Vec<Cell>>,
    pub plot: Option<Plot>,
}

pub enum Cell {
    Text(String),
    Count(usize),
    Share(f64),
    /// `None` where it has no value.
    Number(Option<f64>),
    Estimate(Estimate),
}

pub enum Plot {
    /// One for each row, with its interval.
    Bars(Vec<(String, Estimate)>),
    /// Each bin's mean confidence, and its accuracy.
    Calibration(Vec<(f64, Estimate)>),
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Markdown,
    Csv,
    Latex,
    Html,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Markdown, Self::Csv, Self::Latex, Self::Html];

    pub fn extension(self) -> &'static str {
        ["md", "csv", "tex", "html"][self as usize]
    }
}

impl Report {
    pub fn written(&self, format: Format) -> Result<String> {
        Ok(match format {
            Format::Markdown => markdown::document(self),
            Format::Csv => csv::document(self)?,
            Format::Latex => latex::document(self),
            Format::Html => html::document(self),
        })
    }

    pub fn save_all(&self, folder: &Path) -> Result<()> {
        Format::ALL.into_iter().try_for_each(|form| {
            write_atomically(&folder.join("report").with_extension(form.extension()), self.written(form)?.as_bytes())
        })
    }
}

impl Table {
    pub fn new(
        title: &str,
        note: impl Into<String>,
        columns: &[&str],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let columns = columns.iter().map(|column| (*column).to_owned()).collect();
        Self { title: title.to_owned(), note: note.into(), columns, rows: rows.into_iter().collect(), plot: None }
    }

    /// Plots the first estimate of each row.
    fn with_bars(self) -> Self {
        let estimate = |cell: &Cell| if let Cell::Estimate(estimate) = cell { Some(*estimate) } else { None };
        let bars = self.rows.iter().filter_map(|row| Some((row[0].to_string(), row.iter().find_map(estimate)?)));
        Self { plot: Some(Plot::Bars(bars.collect())), ..self }
    }

    fn is_text(&self, column: usize) -> bool {
        self.rows.iter().all(|row| matches!(row[column], Cell::Text(_)))
    }

    fn longest(&self, column: usize) -> usize {
        self.rows.iter().map(|row| row[column].to_string().chars().count()).max().unwrap_or(0)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(&printable(text)),
            Self::Count(count) => count.fmt(f),
            Self::Share(share) => f.write_str(&percent(*share)),
            Self::Number(Some(number)) => write!(f, "{number:.2}"),
            Self::Number(None) => f.write_str("n/a"),
            Self::Estimate(estimate) => estimate.fmt(f),
        }
    }
}

pub(super) fn text(text: impl Into<String>) -> Cell {
    Cell::Text(text.into())
}
