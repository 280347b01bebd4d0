//! A table's rows as sentences. Without its header a cell says little.

use std::ops::Range;

use super::{Document, Kind, Text};
use crate::trace::{
    Position,
    answer::{Aside, Cell},
    squeezed,
};

/// A cell that spans more columns than this counts as this many.
pub const MAX_COLUMN_SPAN: usize = 64;
/// A longer cell that spans rows is read with the first of them only.
pub const MAX_REPEATED_BYTES: usize = 400;
/// Every row repeats its headers.
const MAX_HEADER_CHARS: usize = 200;

pub struct Row {
    /// One for each column. A cell that spans several is repeated.
    pub cells: Vec<String>,
    /// `None` where the file does not say.
    pub is_header: Option<bool>,
    pub position: Position,
    pub origin: Option<Range<usize>>,
}

impl Row {
    pub fn new(cells: Vec<String>, is_header: Option<bool>, position: Position) -> Self {
        Self { cells, is_header, position, origin: None }
    }

    /// It has one text, like a caption or the name of a group of rows.
    fn is_label(&self) -> bool {
        let mut filled = self.cells.iter().filter(|cell| !cell.is_empty());
        let first = filled.next();
        filled.all(|cell| Some(cell) == first)
    }
}

impl Document {
    /// `depth` is that of the text around the table.
    pub(super) fn add_table(&mut self, mut rows: Vec<Row>, depth: usize) {
        rows.iter_mut().flat_map(|row| &mut row.cells).for_each(|cell| *cell = squeezed(cell));
        rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));
        mark_header(&mut rows);
        self.close_lists(depth);
        let last_body_row = rows.iter().rposition(|row| row.is_header != Some(true));
        let is_one_column = rows.iter().all(|row| row.cells.len() == 1);
        let (mut headers, mut is_in_head) = (Vec::<String>::new(), false);
        for (index, row) in rows.into_iter().enumerate() {
            let is_header = row.is_header == Some(true) && Some(index) < last_body_row;
            let spans_table = row.cells.len() == 1
                || !row.cells[0].is_empty() && row.cells[1..].iter().all(|cell| *cell == row.cells[0]);
            let is_label = !is_one_column && row.is_label() && (spans_table || headers.is_empty() && !is_header);
            let (kind, depth, words) = if is_label {
                (
                    Kind::Paragraph,
                    depth + 1,
                    row.cells.iter().find(|cell| !cell.is_empty()).cloned().unwrap_or_default(),
                )
            } else if is_header || row.cells == headers {
                headers = stacked(if is_in_head { &headers } else { &[] }, &row.cells);
                (Kind::Aside(Aside::TableHeader), depth, row.cells.join("; ").trim_matches([';', ' ']).to_owned())
            } else {
                let cells = cells(&headers, &row.cells);
                let words = sentence(&cells);
                (Kind::Row(cells), depth + 2, words)
            };
            is_in_head = is_header;
            let mut text = Text::default();
            text.push(&words, row.position, row.origin);
            self.add(kind, depth, text);
        }
        self.add(Kind::End, depth, Text::default());
    }
}

pub fn sentence(cells: &[Cell]) -> String {
    let words = |Cell { header, value }: &Cell| match header.trim_end_matches(':') {
        "" => value.clone(),
        header => format!("{header}: {value}"),
    };
    cells.iter().map(words).collect::<Vec<_>>().join("; ")
}

/// Where the file marks no header, the first row is one, unless it looks like the others.
fn mark_header(rows: &mut [Row]) {
    let Some(first) = rows.iter().position(|row| !row.is_label()) else { return };
    if rows[first].is_header.is_some() || rows.iter().any(|row| row.is_header == Some(true)) {
        return;
    }
    let has_digit = |cell: &String| cell.contains(char::is_numeric);
    let is_year = |cell: &String| cell.parse().is_ok_and(|year: u16| (1000..2200).contains(&year));
    let (cells, below) = (&rows[first].cells, &rows[first + 1..]);
    rows[first].is_header = Some(match &cells[..] {
        // Two columns are as often names and values.
        [_, second] => !has_digit(second) && below.iter().all(|row| row.cells.get(1).is_none_or(has_digit)),
        _ => !cells.iter().any(|cell| cell.starts_with(char::is_numeric) && !is_year(cell)),
    });
}

/// A second row of headers refines the first: "Toll" above "Summer" and "Winter".
fn stacked(upper: &[String], lower: &[String]) -> Vec<String> {
    let join = |(column, lower): (usize, &String)| {
        let header = match upper.get(column) {
            Some(upper) if upper != lower => squeezed(&format!("{upper} {lower}")),
            _ => lower.clone(),
        };
        match header.char_indices().nth(MAX_HEADER_CHARS) {
            Some((end, _)) => format!("{} […]", &header[..end]),
            None => header,
        }
    };
    lower.iter().enumerate().map(join).collect()
}

fn cells(headers: &[String], values: &[String]) -> Vec<Cell> {
    if let ([], [name, value]) = (headers, values)
        && !value.is_empty()
    {
        return vec![Cell { header: name.clone(), value: value.clone() }];
    }
    let cell = |(column, value): (usize, &String)| Cell {
        header: headers.get(column).cloned().unwrap_or_default(),
        value: value.clone(),
    };
    let mut cells: Vec<_> = values.iter().enumerate().map(cell).filter(|cell| !cell.value.is_empty()).collect();
    cells.dedup();
    cells
}
