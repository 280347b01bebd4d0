//! A report in GitHub's Markdown, with its columns lined up so that it reads well as plain text.

use unicode_width::UnicodeWidthStr;

use super::{Report, Table};
use crate::trace::printable;

/// A longer cell does not widen its column.
const MOST_PADDING: usize = 40;

pub fn document(report: &Report) -> String {
    let tables = report.tables.iter().map(|table| format!("\n## {}\n\n{}", escaped(&table.title), table.markdown()));
    format!("# {}\n{}", escaped(&report.title), tables.collect::<String>())
}

impl Table {
    pub fn markdown(&self) -> String {
        let head = self.columns.iter().map(|column| escaped(column)).collect();
        let body = self.rows.iter().map(|row| row.iter().map(|cell| escaped(&cell.to_string())).collect());
        let mut rows: Vec<Vec<String>> = [head].into_iter().chain(body).collect();
        let width =
            |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).clamp(3, MOST_PADDING);
        let columns: Vec<_> = (0..self.columns.len()).map(|column| (width(column), self.is_text(column))).collect();
        let rule = |&(width, is_text): &(usize, bool)| "-".repeat(width - 1) + if is_text { "-" } else { ":" };
        rows.insert(1, columns.iter().map(rule).collect());

        let padded = |(cell, &(width, is_text)): (&String, &(usize, bool))| {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if is_text { format!("| {cell}{padding} ") } else { format!("| {padding}{cell} ") }
        };
        let lines = rows.iter().map(|row| row.iter().zip(&columns).map(padded).collect::<String>() + "|\n");
        lines.chain((!self.note.is_empty()).then(|| format!("\n{}\n", escaped(&self.note)))).collect()
    }
}

fn escaped(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>|&~$#@".contains(c).then_some('\\').into_iter().chain([c]);
    // A bare address would become a link.
    printable(text).chars().flat_map(escape).collect::<String>().replace("://", "\\://").replace("www.", "www\\.")
}
