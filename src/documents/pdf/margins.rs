//! Running heads, page numbers and sideways stamps, which would break into the sentences around them.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;

use super::{commonest, lines::Line};
use crate::trace::answer::Aside;

/// A head or foot stands at least this far from the body, unless its type is smaller.
const CLEARANCE: f64 = 1.7;
const MAX_MARGIN_LINES: usize = 3;

pub struct Margin {
    pub kind: Aside,
    pub text: String,
    pub page: usize,
}

/// Removes them from the pages. A head that is repeated is returned once.
pub fn take_margins(pages: &mut [Vec<Line>]) -> Vec<Margin> {
    let key = |line: &Line| (without_page_number(&text_of(line)), line[0].baseline.round() as i64);
    let edges: Vec<_> = pages.iter().map(|lines| edge_lines(lines)).collect();
    let mut counts = HashMap::new();
    for (lines, edge) in pages.iter().zip(&edges) {
        edge.iter().for_each(|&index| *counts.entry(key(&lines[index])).or_insert(0) += 1);
    }
    let mut margins: Vec<Margin> = Vec::new();
    for (lines, edge) in pages.iter_mut().zip(edges) {
        let upright = main_turn(lines);
        for (index, line) in std::mem::take(lines).into_iter().enumerate() {
            let (text, page) = (text_of(&line), line[0].page);
            let is_numbered = line.len() > 1 && line.iter().any(|fragment| fragment.text == page.to_string());
            let is_at_edge = edge.contains(&index);
            if is_at_edge && without_page_number(&text).is_empty() {
                margins.push(Margin { kind: Aside::PageNumber, text, page });
            } else if is_at_edge && (is_numbered || counts[&key(&line)] > 1) || Some(line[0].turn) != upright {
                let text = without_page_number(&text);
                if margins.iter().all(|known| known.text != text) {
                    margins.push(Margin { kind: Aside::RunningHead, text, page });
                }
            } else {
                lines.push(line);
            }
        }
    }
    margins
}

fn main_turn(lines: &[Line]) -> Option<i8> {
    commonest(lines.iter().flatten().map(|fragment| (fragment.turn, fragment.text.len())))
}

/// The few lines at the top and at the bottom that a gap parts from the rest.
fn edge_lines(lines: &[Line]) -> Vec<usize> {
    let upright = main_turn(lines);
    let mut order: Vec<_> = (0..lines.len()).filter(|&index| Some(lines[index][0].turn) == upright).collect();
    order.sort_by(|&a, &b| lines[a][0].baseline.total_cmp(&lines[b][0].baseline));
    let is_gap = |pair: &[usize]| {
        let (outer, inner) = (&lines[pair[0]][0], &lines[pair[1]][0]);
        let distance = (outer.baseline - inner.baseline).abs();
        distance > CLEARANCE * outer.size
            || distance > outer.size && outer.size < inner.size && !outer.has_size(inner.size)
    };
    let before_gap =
        |order: &[usize]| order.windows(2).take(MAX_MARGIN_LINES).position(is_gap).map_or(0, |gap| gap + 1);
    let mut edge = order[..before_gap(&order)].to_vec();
    order.reverse();
    edge.extend(&order[..before_gap(&order)]);
    edge.sort_unstable();
    edge.dedup();
    edge
}

fn text_of(line: &Line) -> String {
    line.iter().map(|fragment| &*fragment.text).collect::<Vec<_>>().join(" ")
}

fn without_page_number(text: &str) -> String {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"[-–|·\s]*\b(?i:page\s+)?(?:[0-9]{1,3}|[ivx]{1,5})(?:\s*(?:of|/)\s*[0-9]+)?\b[-–|·\s]*";
        Regex::new(&format!("^{number}|{number}$")).unwrap()
    });
    NUMBER.replace_all(text, "").into_owned()
}
