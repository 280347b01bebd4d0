//! The table in an .xlsx workbook.

use std::{collections::BTreeMap, fs::File, io::BufReader, path::Path};

use anyhow::{Context, Result, bail};
use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx, open_workbook};

use super::{
    Line,
    header::Header,
    schema::{LINES_ABOVE_HEADER, Records, Schema},
};

/// A stray cell at the sheet's far edge would otherwise make its row very long.
const MAX_COLUMNS: usize = 1_000;

/// The rows that are not empty, by their numbers.
type Sheet = BTreeMap<usize, Vec<String>>;

/// Of the one visible sheet that has the required column.
pub fn rows(path: &Path, name: &Path, schema: &Schema) -> Result<Records<'static>> {
    let unreadable = || format!("cannot read {} as a workbook", name.display());
    let mut workbook: Xlsx<_> = open_workbook(path).with_context(unreadable)?;
    let mut found: Option<(String, Header, Sheet)> = None;
    for about in workbook.sheets_metadata().to_vec() {
        if about.typ != SheetType::WorkSheet || about.visible != SheetVisible::Visible {
            continue;
        }
        let sheet = read(&mut workbook, &about.name).with_context(unreadable)?;
        let headers = sheet.iter().take(LINES_ABOVE_HEADER).filter_map(|(row, cells)| Header::of(*row, cells, schema));
        let Some((header, _)) = headers.max_by(|a, b| a.1.cmp(&b.1)) else { continue };
        if let Some((first, ..)) = found {
            let (file, second, column) = (name.display(), about.name, schema.required.0);
            bail!("{file}: the sheets {first:?} and {second:?} both have a {column} column: hide one of them");
        }
        found = Some((about.name, header, sheet));
    }
    let (_, header, mut sheet) = found.with_context(|| schema.lacks_header(name))?;
    header.refuse_repeats(name)?;
    let (name, below) = (name.to_owned(), sheet.split_off(&(header.number + 1)));
    Ok(Box::new(below.into_iter().map(move |(row, cells)| Ok(Line::new(&name, row, header.object(&cells))))))
}

/// Cell by cell, since a whole range would hold the empty ones too.
fn read(workbook: &mut Xlsx<BufReader<File>>, name: &str) -> Result<Sheet> {
    let (mut cells, mut sheet) = (workbook.worksheet_cells_reader(name)?, Sheet::new());
    while let Some(cell) = cells.next_cell()? {
        let (row, column) = cell.get_position();
        let (column, text) = (column as usize, Data::from(cell.get_value().clone()).to_string());
        if column < MAX_COLUMNS && !text.trim().is_empty() {
            let row = sheet.entry(row as usize + 1).or_default();
            row.resize(row.len().max(column + 1), String::new());
            row[column] = text.trim().to_owned();
        }
    }
    Ok(sheet)
}
