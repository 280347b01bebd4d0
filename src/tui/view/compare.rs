//! The Compare view: two traces side by side, stage by stage.

use super::{
    Plan, Scene,
    differences::{Difference, input, stages},
    layout::Slot,
};
use crate::{
    trace::Trace,
    tui::{
        sheet::Sheet,
        text::{Paint, Text, concat, fit, wrap},
        theme::Theme,
    },
};

pub const PLAN: Plan = Plan {
    caption,
    panes: &[Slot::left(side_by_side, "Two runs side by side, step by step, with what differs marked.")],
};

fn caption(scene: &Scene) -> Option<Text> {
    Some(match stages([scene.app.baseline()?, scene.trace]).into_iter().find(Difference::differs) {
        Some(Difference { name, step, .. }) => {
            let step = step.map(|step| format!(": {step}"));
            text!["They first differ at ", scene.theme.warning.paint(name), step, "."]
        }
        None => text!["They agree at every stage, to two decimals."],
    })
}

fn side_by_side(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, baseline) = (scene.theme, scene.app.baseline()?);
    let mut sheet = Sheet::new("Side by side", width);
    let (traces, half) = ([baseline, scene.trace], width.saturating_sub(3) / 2);
    let pair = |[left, right]: [Text; 2]| text![fit(left, half), theme.faint.paint(" │ "), right];
    let heading =
        |name: &str, trace: &Trace| text![fit(name, 8), trace.verdict.map(|verdict| theme.verdict(verdict.probs))];
    let name = if scene.app.pinned.is_some() { "pinned" } else { "before" };
    sheet.head.push(pair([heading(name, baseline), heading("now", scene.trace)]));

    for stage in [input(traces)].into_iter().chain(stages(traces)) {
        let state = if stage.differs() { theme.warning.paint("differs") } else { theme.muted.paint("the same") };
        let step = stage.step.as_ref().map(|step| theme.muted.paint(format!(" from {step}")));
        sheet.line(text![theme.strong.paint(fit(&stage.name, 11)), state, step]);
        if !stage.differs() {
            continue;
        }
        for [left, right] in aligned(&stage.lines[0], &stage.lines[1]) {
            let sides = [marked(theme, left, right, half), marked(theme, right, left, half)];
            for row in 0..sides[0].len().max(sides[1].len()) {
                sheet.line(pair(sides.each_ref().map(|side| text![side.get(row).cloned()])));
            }
        }
    }
    Some(sheet)
}

/// A line's rows. Where the other side has much the same line, the words that it lacks stand out.
fn marked(theme: &Theme, line: Option<&String>, other: Option<&String>, width: usize) -> Vec<Text> {
    let Some(line) = line else { return Vec::new() };
    if Some(line) == other {
        return vec![theme.muted.paint(format!("  {line}"))];
    }
    let is_shared = |word: &str| other.is_some_and(|other| other.split(' ').any(|known| known == word.trim_end()));
    let words: Vec<_> = line.split_inclusive(' ').map(|word| (word, is_shared(word))).collect();
    let is_alike = 2 * words.iter().filter(|(_, shared)| *shared).count() >= words.len();
    let word = |(word, shared): (&str, bool)| if is_alike && !shared { theme.warning.paint(word) } else { text![word] };
    let rows = wrap(concat(words.into_iter().map(word)), width.saturating_sub(2)).into_iter().enumerate();
    rows.map(|(nth, row)| text![theme.warning.paint(if nth == 0 { "≠ " } else { "  " }), row]).collect()
}

/// Pairs the lines that both sides have in the same order, and sets the others beside each other between those.
fn aligned<'a>(mut left: &'a [String], mut right: &'a [String]) -> Vec<[Option<&'a String>; 2]> {
    let mut rows = Vec::new();
    while !left.is_empty() || !right.is_empty() {
        let recurs = |side: &[String], other: &[String]| side.first().is_some_and(|line| other.contains(line));
        let advance = match (recurs(left, right), recurs(right, left)) {
            (true, false) => [false, true],
            (false, true) => [true, false],
            _ => [true, true],
        };
        let take = |side: &mut &'a [String], advance: bool| if advance { side.split_off_first() } else { None };
        rows.push([take(&mut left, advance[0]), take(&mut right, advance[1])]);
    }
    rows
}
