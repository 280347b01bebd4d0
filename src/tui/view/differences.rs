//! Where two traces differ. Nothing is named by its number here, since two traces number things differently.

use super::figures::{counted, number, sign};
use crate::{
    trace::{Probs, Trace},
    tui::state::{Moment, Phase, View},
};

/// Half of the last decimal that the screen shows.
const TOLERANCE: f32 = 0.005;
const PAGES_NAMED: usize = 4;

pub struct Difference {
    pub name: String,
    /// What each trace has at this stage.
    pub lines: [Vec<String>; 2],
    /// Within Hops, the first step whose numbers differ.
    pub step: Option<String>,
}

impl Difference {
    pub fn differs(&self) -> bool {
        self.lines[0] != self.lines[1] || self.step.is_some()
    }
}

pub fn input(traces: [&Trace; 2]) -> Difference {
    let lines = traces.map(|Trace { query, setup, .. }| {
        let models = format!("{}, weights {}", setup.checkpoint, setup.weights);
        let facts = [query.claim.clone(), format!("{}, {}", setup.corpus, query.evidence.mode()), models];
        let model = setup.model.iter().map(|model| format!("--{} {}", model.option(), model.spec));
        facts.into_iter().chain(model).chain(query.edits.iter().map(|edit| format!("✎ {edit}"))).collect()
    });
    Difference { name: "Input".to_owned(), lines, step: None }
}

pub fn stages(traces: [&Trace; 2]) -> [Difference; 6] {
    View::STAGES.map(|stage| Difference {
        name: format!("{stage:?}"),
        lines: match (stage, traces) {
            (View::Pages, [left, right]) => [pages(left, right), pages(right, left)],
            _ => traces.map(|trace| summary(trace, stage)),
        },
        step: if stage == View::Hops { first_differing_step(traces) } else { None },
    })
}

fn first_differing_step(traces: [&Trace; 2]) -> Option<String> {
    let [left, right] = traces.map(Moment::all);
    let differ = |(a, b): &(Moment, Moment)| {
        let (x, y) = (numbers(*a), numbers(*b));
        a.step != b.step || x.len() != y.len() || x.iter().zip(y).any(|(x, y)| (x - y).abs() >= TOLERANCE)
    };
    left.into_iter().zip(right).find(differ).map(|(_, moment)| moment.name())
}

fn numbers(moment: Moment) -> Vec<f32> {
    match (moment.step.phase, moment.round()) {
        (Phase::Fission, Some(round)) => round.fission.weights.concat(),
        (Phase::Aggregation, Some(round)) => round.aggregation.weights.concat(),
        (_, Some(round)) => round.pooling.iter().flat_map(|pooled| [pooled.score, pooled.kept.into()]).collect(),
        (_, None) => {
            moment.hops.votes.iter().flat_map(|vote| [vote.share, vote.probs.supports, vote.probs.refutes]).collect()
        }
    }
}

fn pages(trace: &Trace, other: &Trace) -> Vec<String> {
    let [these, others] = [trace, other].map(|trace| {
        trace.retrieval.iter().flat_map(|found| &found.pages).map(|page| page.title.as_str()).collect::<Vec<_>>()
    });
    let (shared, only): (Vec<_>, Vec<_>) = these.into_iter().partition(|title| others.contains(title));
    let (named, unnamed) = only.split_at(only.len().min(PAGES_NAMED));
    let more = if unnamed.is_empty() { String::new() } else { format!(" and {} more", unnamed.len()) };
    let only = (!named.is_empty()).then(|| format!("{}{more}", named.join(" · ")));
    [format!("{} in both", counted(shared.len(), "page"))].into_iter().chain(only).collect()
}

fn summary(trace: &Trace, stage: View) -> Vec<String> {
    let brief = |probs: Probs| format!("{} {}", sign(probs.label()), number(probs.confidence()));
    let mut lines = Vec::new();
    match (stage, trace.outside()) {
        (View::Hops, Some(outside)) => {
            lines.extend([brief(outside.said.probs)].into_iter().chain(outside.said.rationale.clone()))
        }
        (View::Phrases, Some(outside)) => {
            lines.extend(outside.phrases.iter().map(|phrase| format!("{} {}", brief(phrase.probs), phrase.text)));
        }
        _ => {}
    }
    match (stage, trace) {
        (View::Sentences, Trace { retrieval: Some(retrieval), .. }) => {
            lines.extend(retrieval.read().map(|(_, sentence)| sentence.titled()));
        }
        (View::Triples, Trace { graph: Some(graph), .. }) => {
            lines.extend(graph.clauses.iter().map(|clause| format!("claim {}", clause.triple)));
            lines.extend(graph.edges().iter().map(|node| node.triple.to_string()));
        }
        (View::Hops, Trace { graph: Some(graph), .. }) => {
            for hops in trace.glaf().into_iter().flat_map(|glaf| &glaf.clauses) {
                let sizes = hops.rounds.iter().map(|round| round.nodes.len()).chain([hops.votes.len()]);
                let sizes: Vec<_> = sizes.map(|size| size.to_string()).collect();
                lines.push(format!("{} from {} nodes", brief(hops.probs), sizes.join(" → ")));
                lines.extend(hops.votes.iter().map(|vote| {
                    format!("{} share {} {}", brief(vote.probs), number(vote.share), graph.nodes[vote.node].triple)
                }));
            }
        }
        (View::Phrases, _) => lines.extend(trace.loren().into_iter().flat_map(|loren| &loren.phrases).map(|phrase| {
            let answer = phrase.answer.as_ref().map_or("no answer", |answer| &answer.text);
            format!("{} {} → {answer}", brief(phrase.probs), phrase.probe.text)
        })),
        (View::Verdict, Trace { opinions, verdict, .. }) => {
            lines
                .extend(opinions.0.iter().map(|opinion| format!("{} says {}", opinion.name(), brief(opinion.probs()))));
            lines.extend(
                verdict
                    .filter(|_| trace.outside().is_none())
                    .map(|verdict| format!("their mix {}", brief(verdict.probs))),
            );
        }
        _ => {}
    }
    lines
}
