//! A report as one long CSV table, with a line for each cell, which a spreadsheet or a script can pivot.

use anyhow::Result;

use super::{Cell, Report};
use crate::trace::printable;

/// Without it, Excel takes UTF-8 for its own code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn document(report: &Report) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::from(BYTE_ORDER_MARK));
    writer.write_record(["table", "row", "column", "value", "low", "high"])?;
    for table in &report.tables {
        let title = inert(&table.title);
        for row in &table.rows {
            for (column, cell) in table.columns.iter().zip(row).skip(1) {
                let [value, low, high] = values(cell);
                writer.write_record([&title, &inert(&row[0].to_string()), column, &value, &low, &high])?;
            }
        }
        if !table.note.is_empty() {
            writer.write_record([&title, "", "note", &inert(&table.note), "", ""])?;
        }
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn values(cell: &Cell) -> [String; 3] {
    let decimal = |number: f64| format!("{number:.6}");
    let value = match cell {
        Cell::Estimate(estimate) => return [estimate.value, estimate.low, estimate.high].map(decimal),
        Cell::Text(text) => inert(text),
        Cell::Count(count) => count.to_string(),
        Cell::Share(number) | Cell::Number(Some(number)) => decimal(*number),
        Cell::Number(None) => String::new(),
    };
    [value, String::new(), String::new()]
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula.
fn inert(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
