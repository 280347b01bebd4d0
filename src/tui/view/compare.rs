//! The Compare view: two traces side by side, stage by stage.

use super::{
    Plan, Scene,
    figures::{number, sign},
    panes::Side,
};
use crate::{
    trace::{Probs, Trace},
    tui::{
        sheet::Sheet,
        state::View,
        text::{Paint, Text, fit, wrap},
    },
};

pub const PLAN: Plan = Plan { caption, panes: &[(Side::Left, side_by_side)] };

fn caption(scene: &Scene) -> Option<Text> {
    let baseline = scene.app.baseline()?;
    Some(match View::STAGES.into_iter().find(|stage| summary(baseline, *stage) != summary(scene.trace, *stage)) {
        Some(stage) => text!["They first differ at ", scene.theme.warning.paint(format!("{stage:?}")), "."],
        None => text!["They agree at every stage, to two decimals."],
    })
}

fn side_by_side(scene: &Scene, width: usize) -> Option<Sheet> {
    let theme = scene.theme;
    let mut sheet = Sheet::new("Side by side", width);
    let Some(baseline) = scene.app.baseline() else {
        sheet.line(theme.muted.paint("Pin a trace or make an edit, and it will be compared here."));
        return Some(sheet);
    };
    let (traces, half) = ([baseline, scene.trace], width.saturating_sub(3) / 2);
    let pair = |[left, right]: [Text; 2]| text![fit(left, half), theme.faint.paint(" │ "), right];
    let heading =
        |name: &str, trace: &Trace| text![fit(name, 8), trace.verdict.map(|verdict| theme.verdict(verdict.probs))];
    let name = if scene.app.pinned.is_some() { "pinned" } else { "before" };
    sheet.head.push(pair([heading(name, baseline), heading("now", scene.trace)]));

    let stages = View::STAGES.map(|stage| (format!("{stage:?}"), traces.map(|trace| summary(trace, stage))));
    for (name, [left, right]) in [("Input".to_owned(), traces.map(input))].into_iter().chain(stages) {
        if left == right {
            sheet.line(text![theme.strong.paint(name), theme.muted.paint("  the same")]);
            continue;
        }
        sheet.line(text![theme.strong.paint(name), theme.warning.paint("  differs")]);
        for sides in aligned(&left, &right) {
            let [left, right] = sides.map(|line| match line {
                Some(line) if sides[0] == sides[1] => vec![theme.muted.paint(format!("  {line}"))],
                Some(line) => {
                    let lines = wrap(line, half.saturating_sub(2)).into_iter().enumerate();
                    lines
                        .map(|(nth, line)| text![theme.warning.paint(if nth == 0 { "≠ " } else { "  " }), line])
                        .collect()
                }
                None => Vec::new(),
            });
            for row in 0..left.len().max(right.len()) {
                sheet.line(pair([&left, &right].map(|side| text![side.get(row).cloned()])));
            }
        }
    }
    Some(sheet)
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

fn input(trace: &Trace) -> Vec<String> {
    let (query, setup) = (&trace.query, &trace.setup);
    let source = format!("{} · {} · weights {}", setup.corpus, query.evidence.mode(), setup.weights);
    [query.claim.clone(), source].into_iter().chain(query.edits.iter().map(|edit| format!("✎ {edit}"))).collect()
}

/// A stage's result as lines of text. They have no numbers that name things, which differ between traces.
fn summary(trace: &Trace, stage: View) -> Vec<String> {
    let brief = |probs: Probs| format!("{} {}", sign(probs.label()), number(probs.confidence()));
    let mut lines = Vec::new();
    match (stage, trace) {
        (View::Pages, Trace { retrieval: Some(retrieval), .. }) => {
            lines.extend(retrieval.pages.iter().map(|page| page.title.clone()));
        }
        (View::Sentences, Trace { retrieval: Some(retrieval), .. }) => {
            lines.extend(retrieval.read().map(|(_, sentence)| format!("{}: {}", sentence.title, sentence.text)));
        }
        (View::Triples, Trace { graph: Some(graph), .. }) => {
            lines.extend(graph.clauses.iter().map(|clause| format!("claim {}", clause.triple)));
            lines.extend(graph.nodes.iter().map(|node| node.triple.to_string()));
        }
        (View::Hops, Trace { graph: Some(graph), glaf: Some(glaf), .. }) => {
            for hops in &glaf.clauses {
                let sizes: Vec<_> = hops.rounds.iter().map(|round| round.nodes.len().to_string()).collect();
                lines.push(format!("{} from nodes {} → {}", brief(hops.probs), sizes.join(" → "), hops.votes.len()));
                lines.extend(hops.votes.iter().map(|vote| {
                    format!("{} share {} {}", brief(vote.probs), number(vote.share), graph.nodes[vote.node].triple)
                }));
            }
        }
        (View::Phrases, Trace { loren: Some(loren), .. }) => lines.extend(loren.phrases.iter().map(|phrase| {
            let answer = phrase.answer.as_ref().map_or("no answer", |answer| &answer.text);
            format!("{} {} → {answer}", brief(phrase.probs), phrase.probe.text)
        })),
        (View::Verdict, Trace { glaf, loren, verdict, .. }) => {
            lines.extend(glaf.iter().map(|glaf| format!("{} GLAF", brief(glaf.probs))));
            lines.extend(loren.iter().map(|loren| format!("{} LOREN", brief(loren.probs))));
            lines.extend(verdict.iter().map(|verdict| format!("{} mixed", brief(verdict.probs))));
        }
        _ => {}
    }
    lines
}
