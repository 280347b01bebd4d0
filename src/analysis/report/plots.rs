//! The page's plots, as inline SVG.

use super::{Plot, escape::escaped};
use crate::{analysis::stats::Estimate, trace::Span};

const LABEL_WIDTH: f64 = 230.0;
const LABEL_CHARS: usize = 30;
const BARS_WIDTH: f64 = 480.0;
const ROW_HEIGHT: f64 = 22.0;
const SQUARE: f64 = 280.0;
const MARGIN: f64 = 56.0;

/// `title` must be escaped already.
pub fn svg(title: &str, plot: &Plot) -> String {
    let (width, height, shapes) = match plot {
        Plot::Bars(rows) => (LABEL_WIDTH + BARS_WIDTH + 30.0, (rows.len() + 1) as f64 * ROW_HEIGHT, bars(rows)),
        Plot::Calibration(points) => (SQUARE + 1.5 * MARGIN, SQUARE + MARGIN, calibration(points)),
    };
    let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
    format!("<svg role=\"img\" aria-label=\"Plot: {title}\" {size}>\n{shapes}</svg>\n")
}

fn bars(rows: &[(String, Estimate)]) -> String {
    let tenths = rows.iter().map(|(_, estimate)| (estimate.high * 10.0).ceil() as usize).max().unwrap_or(0).max(1);
    let x = |share: f64| LABEL_WIDTH + BARS_WIDTH * share * 10.0 / tenths as f64;
    let bottom = rows.len() as f64 * ROW_HEIGHT;
    let mut shapes = String::new();
    for tenth in 0..=tenths {
        let at = x(tenth as f64 / 10.0);
        shapes += &line("grid", (at, 0.0), (at, bottom));
        shapes += &label("middle", (at, bottom + 16.0), &format!("{}%", 10 * tenth));
    }
    for (row, (name, estimate)) in rows.iter().enumerate() {
        let middle = (row as f64 + 0.5) * ROW_HEIGHT;
        let (top, width) = (middle - 7.0, x(estimate.value) - LABEL_WIDTH);
        shapes += &label("end", (LABEL_WIDTH - 8.0, middle + 4.0), Span::new(0, LABEL_CHARS).of(name));
        shapes +=
            &format!("<rect class=\"bar\" x=\"{LABEL_WIDTH}\" y=\"{top}\" width=\"{width:.1}\" height=\"14\"/>\n");
        shapes += &line("range", (x(estimate.low), middle), (x(estimate.high), middle));
    }
    shapes
}

fn calibration(points: &[(f64, Estimate)]) -> String {
    let at = |confidence: f64, accuracy: f64| (MARGIN + SQUARE * confidence, 10.0 + SQUARE * (1.0 - accuracy));
    let mut shapes = line("ideal", at(0.0, 0.0), at(1.0, 1.0));
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let name = format!("{}%", 100.0 * share);
        shapes += &(line("grid", at(share, 0.0), at(share, 1.0)) + &line("grid", at(0.0, share), at(1.0, share)));
        shapes += &(label("middle", at(share, -0.07), &name) + &label("end", at(-0.02, share - 0.015), &name));
    }
    shapes += &(label("middle", at(0.5, -0.14), "confidence") + &label("start", at(0.02, 0.94), "accuracy"));
    for (confidence, accuracy) in points {
        let (x, y) = at(*confidence, accuracy.value);
        shapes += &line("range", at(*confidence, accuracy.low), at(*confidence, accuracy.high));
        shapes += &format!("<circle class=\"bar\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"5\"/>\n");
    }
    shapes
}

fn line(class: &str, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> String {
    format!("<line class=\"{class}\" x1=\"{x1:.1}\" y1=\"{y1:.1}\" x2=\"{x2:.1}\" y2=\"{y2:.1}\"/>\n")
}

fn label(anchor: &str, (x, y): (f64, f64), text: &str) -> String {
    format!("<text text-anchor=\"{anchor}\" x=\"{x:.1}\" y=\"{y:.1}\">{}</text>\n", escaped(text))
}
