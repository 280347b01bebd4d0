//! Tables, known by a row of short cells with more cells under them.

use super::lines::{Fragment, join_line};
use crate::{documents::table::Row, language::is_closed, trace::Position};

const MAX_HEADER_WORDS: usize = 6;
/// How far below a line the next one of its cell, the next cell and the next row may start.
const NEXT_LINE: f64 = 1.5;
const NEXT_CELL: f64 = 1.05;
const NEXT_ROW: f64 = 12.0;

/// The lines of one cell.
type Cell<'a> = Vec<&'a Fragment>;

/// The table that `fragments` open with, and how many of them it has.
pub fn table(fragments: &[Fragment]) -> Option<(Vec<Row>, usize)> {
    let header = first_row(fragments)?;
    let columns: Vec<_> = header.iter().map(|cell| (cell[0].left, right_of(cell))).collect();
    let mut used = header.iter().map(Vec::len).sum();
    let mut rows = vec![header];
    while let Some(row) = next_row(&fragments[used..], &fragments[used - 1], &columns) {
        used += row.iter().map(Vec::len).sum::<usize>();
        rows.push(row);
    }
    let font = |row: &[Cell]| row.iter().flatten().next_back().and_then(|fragment| fragment.font);
    let is_header_set_apart = font(&rows[0]) != font(rows.get(1)?);
    let to_row = |(index, cells): (usize, &Vec<Cell>)| {
        let page = cells.iter().flatten().next().map_or(1, |fragment| fragment.page);
        Row::new(
            cells.iter().map(text_of).collect(),
            (index == 0 && is_header_set_apart).then_some(true),
            Position::Page(page),
        )
    };
    Some((rows.iter().enumerate().map(to_row).collect(), used))
}

fn first_row(fragments: &[Fragment]) -> Option<Vec<Cell<'_>>> {
    let first = fragments.first()?;
    let mut cells = vec![vec![first]];
    for (last, next) in fragments.iter().zip(&fragments[1..]) {
        let cell = cells.last_mut()?;
        let words: usize = cell.iter().map(|fragment| fragment.word_count()).sum();
        if words > MAX_HEADER_WORDS || is_closed(&last.text) && words > 2 {
            return None;
        } else if is_next_line(next, last) && next.font == last.font && !last.text.ends_with(':') {
            cell.push(next);
        } else if next.left > right_of(cell) && next.drop_from(first).is_some_and(|drop| drop.abs() < NEXT_CELL) {
            cells.push(vec![next]);
        } else {
            break;
        }
    }
    (cells.len() > 1).then_some(cells)
}

/// It has two cells at least, each under one of the columns.
fn next_row<'a>(fragments: &'a [Fragment], above: &Fragment, columns: &[(f64, f64)]) -> Option<Vec<Cell<'a>>> {
    let first = fragments.first()?;
    if first.drop_from(above).is_some_and(|drop| !(0.0..NEXT_ROW).contains(&drop)) || !first.has_size(above.size) {
        return None;
    }
    let mut cells = vec![Cell::new(); columns.len()];
    let (mut last, mut lowest): (Option<(usize, &Fragment)>, _) = (None, first);
    for fragment in fragments {
        let Some(mut column) = column_of(fragment, columns) else { break };
        if let Some((last_column, last)) = last {
            if fragment.is_beside(last) {
                column = column.max(last_column + 1);
            }
            let is_next_cell = column > last_column && fragment.drop_from(lowest).is_some_and(|drop| drop < NEXT_CELL);
            let is_same_cell = column == last_column && is_next_line(fragment, last);
            if column >= columns.len() || !(is_next_cell || is_same_cell) {
                break;
            }
        }
        cells[column].push(fragment);
        last = Some((column, fragment));
        lowest = if fragment.baseline > lowest.baseline { fragment } else { lowest };
    }
    (cells.iter().filter(|cell| !cell.is_empty()).count() > 1).then_some(cells)
}

/// The nearest column, unless it lies across several.
fn column_of(fragment: &Fragment, columns: &[(f64, f64)]) -> Option<usize> {
    let distance = |index: usize| (columns[index].0 - fragment.right).max(fragment.left - columns[index].1);
    let crossed = columns.iter().filter(|(left, right)| fragment.overlaps(*left, *right)).count();
    (0..columns.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).filter(|_| crossed <= 1)
}

fn is_next_line(next: &Fragment, last: &Fragment) -> bool {
    next.drop_from(last).is_some_and(|drop| drop > 0.0 && drop < NEXT_LINE) && next.overlaps(last.left, last.right)
}

fn right_of(cell: &Cell) -> f64 {
    cell.iter().map(|fragment| fragment.right).fold(f64::MIN, f64::max)
}

fn text_of(cell: &Cell) -> String {
    let mut text = String::new();
    for fragment in cell {
        join_line(&mut text, &fragment.text);
        text += &fragment.text;
    }
    text
}
