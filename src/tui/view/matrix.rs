//! The heat map of a matrix that someone else's model sent. A wide one continues in bands, one below the other.

use super::{
    Scene,
    figures::number,
    heat::{legend, shade},
};
use crate::{
    trace::Matrix,
    tui::{
        sheet::Sheet,
        state::Item,
        text::{Paint, Text, concat, cut, fit},
        theme::Theme,
    },
};

/// More than this would slow every frame.
const MAX_CELLS: usize = 8_192;
const MAX_ROWS: usize = 128;
const CELL_WIDTHS: (usize, usize) = (6, 9);

/// The selected matrix, or else the first.
pub fn sheet(scene: &Scene, width: usize) -> Option<Sheet> {
    let chosen = if let Some(Item::Matrix(index)) = scene.selected { index } else { 0 };
    let (theme, matrix) = (scene.theme, scene.trace.outside()?.said.attention.get(chosen)?);
    let rows = matrix.rows.len().min(MAX_ROWS);
    let columns: Vec<_> = (0..matrix.columns.len().min(MAX_CELLS / rows)).collect();
    let widest = |names: &[String]| names.iter().map(|name| text![name].width()).max().unwrap_or(0) + 1;
    let name_width = widest(&matrix.rows[..rows]).min(width / 4);
    let cell_width = (widest(&matrix.columns[..columns.len()]) + 1).clamp(CELL_WIDTHS.0, CELL_WIDTHS.1);

    let mut sheet = Sheet::new(format!("Attention: {}", matrix.name), width);
    sheet.head.push(legend(theme));
    if (rows, columns.len()) != (matrix.rows.len(), matrix.columns.len()) {
        let note = format!("Only the first {rows} rows and {} columns are drawn. The trace has all.", columns.len());
        sheet.paragraph(theme.warning.paint(note));
    }
    let means: Vec<f32> = matrix.weights[..rows].iter().map(|row| mean_size(row)).collect();
    for band in columns.chunks(((width - name_width) / cell_width).max(1)) {
        let heading = |&column: &usize| text![" ", fit(&matrix.columns[column], cell_width - 1)];
        sheet.line(theme.muted.paint(text![fit("", name_width), concat(band.iter().map(heading))]));
        for (row, mean) in means.iter().enumerate() {
            let cells = band.iter().map(|&column| cell(theme, matrix, (row, column), *mean, cell_width));
            sheet.line(text![fit(cut(&matrix.rows[row], name_width.saturating_sub(1)), name_width), concat(cells)]);
        }
    }
    Some(sheet)
}

/// What each cell of a row would hold if all were alike.
fn mean_size(row: &[f32]) -> f32 {
    row.iter().map(|weight| weight.abs()).sum::<f32>() / row.len() as f32
}

fn cell(theme: &Theme, matrix: &Matrix, (row, column): (usize, usize), mean: f32, width: usize) -> Text {
    let weight = matrix.weights[row][column];
    let (style, mark) = shade(theme, weight.abs() / mean);
    style.paint(fit(format!("{mark}{}", number(weight)), width))
}
