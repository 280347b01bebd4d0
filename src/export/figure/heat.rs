//! One step's attention as a heat map, with a colour bar and the words of every row and column.

use super::canvas::{BASELINE, BLUE, BOLD, Canvas, LINE, MARGIN, PLAIN, width_of};
use crate::{steps::Moment, trace::Node};

/// The narrowest cell holds ".00", and a wider one is no clearer beyond the widest.
const CELL_WIDTHS: (f32, f32) = (26.0, 44.0);
const CELL_HEIGHT: f32 = 20.0;
const SMALL: &str = r#"font-size="11" text-anchor="middle""#;
const HEADING: &str = r#"font-size="10" text-anchor="middle""#;
/// From this weight on, a cell is too dark for black figures.
const DARK: f32 = 0.6;
const COLOUR_BAR_WIDTH: f32 = 120.0;

/// The shade is the weight itself, from white at 0 to blue at 1. Returns the triples that it names.
pub fn draw<'a>(canvas: &mut Canvas, moment: Moment<'a>) -> Vec<&'a Node> {
    let Some(attention) = moment.attention() else { return Vec::new() };
    let (rows, columns) = (moment.in_play(), moment.columns());
    let mut headings: Vec<_> = columns.iter().map(|node| node.id.to_string()).collect();
    headings.extend(attention.axes.iter().map(|_| "none".to_owned()));
    let left = MARGIN + widest(rows.iter().map(|node| node.id.to_string()));
    let least = CELL_WIDTHS.0.max(widest(columns.iter().map(|node| node.id.to_string())) - MARGIN);
    let width = ((canvas.right - left) / headings.len() as f32).min(CELL_WIDTHS.1).max(least).floor();
    canvas.right = canvas.right.max(left + width * headings.len() as f32);

    canvas.paragraph(MARGIN, &format!("Attention of each row to each column: {}.", moment.name()), PLAIN);
    let starts = || (0u16..).map(|column| left + f32::from(column) * width);
    for (x, heading) in starts().zip(&headings) {
        canvas.text((x + width / 2.0, canvas.y + LINE), heading, HEADING);
    }
    canvas.y += CELL_HEIGHT;
    for (row, node) in rows.iter().enumerate() {
        let baseline = canvas.y + BASELINE + (CELL_HEIGHT - LINE) / 2.0;
        canvas.text((MARGIN, baseline), &node.id.to_string(), &format!(r#"font-size="11" {BOLD}"#));
        let weights = attention.weights[row].iter().chain(attention.axes.iter().map(|axes| &axes.none[row]));
        for (x, weight) in starts().zip(weights) {
            let shade = format!(r##"fill="{BLUE}" fill-opacity="{weight:.3}" stroke="#ccc" stroke-width="0.5""##);
            canvas.rectangle((x, canvas.y), (width, CELL_HEIGHT), &shade);
            let ink = if *weight > DARK { "#fff" } else { "#000" };
            let value = format!("{weight:.2}");
            canvas.text(
                (x + width / 2.0, baseline),
                value.strip_prefix('0').unwrap_or("1"),
                &format!(r#"{SMALL} fill="{ink}""#),
            );
        }
        canvas.y += CELL_HEIGHT;
    }
    colour_bar(canvas, left, attention.ratio_to_uniform(0, 1.0).recip());

    let mut triples = moment.graph.edges();
    triples.retain(|edge| rows.iter().chain(&columns).any(|node| node.id.holds(edge.id.first)));
    let label_width = widest(triples.iter().map(|edge| edge.id.to_string()));
    for edge in &triples {
        canvas.labelled(&edge.id.to_string(), label_width, &edge.triple.to_string(), PLAIN);
    }
    triples
}

fn colour_bar(canvas: &mut Canvas, left: f32, uniform: f32) {
    canvas.gap();
    canvas.shape(format!(
        r##"<linearGradient id="weight"><stop stop-color="#fff"/><stop offset="1" stop-color="{BLUE}"/></linearGradient>"##
    ));
    let (start, baseline) = (left + LINE, canvas.y + BASELINE);
    canvas.text((left, baseline), "0", PLAIN);
    canvas.rectangle((start, canvas.y + 2.0), (COLOUR_BAR_WIDTH, BASELINE), r##"fill="url(#weight)" stroke="#ccc""##);
    canvas.paragraph(start + COLOUR_BAR_WIDTH + MARGIN, &format!("1; uniform is {uniform:.2}"), PLAIN);
    canvas.gap();
}

/// With a margin after it.
fn widest(labels: impl Iterator<Item = String>) -> f32 {
    labels.map(|label| width_of(&label)).fold(0.0, f32::max).ceil() + MARGIN
}
