//! A trace in plain text, numbered as edits name its parts.

use crate::{
    steps::consequences,
    trace::{Glaf, Graph, Hops, Loren, Origin, Outside, PLAIN, Probs, Retrieval, Status, Trace},
};

/// `unedited` is the trace without the query's edits.
pub fn summary(trace: &Trace, unedited: Option<&Trace>) -> Vec<String> {
    let Trace { query, setup, .. } = trace;
    let mut lines = vec![query.claim.clone(), String::new()];
    lines.extend(query.edits.iter().map(|edit| format!("edit      {edit}")));
    lines.extend(trace.verdict.map(|verdict| format!("verdict   {}", outcome(verdict.probs))));
    if let Some(unedited) = unedited {
        lines.extend(unedited.verdict.map(|verdict| format!("unedited  {}", outcome(verdict.probs))));
        lines.extend(consequences(unedited, trace).iter().map(|consequence| format!("          {consequence}")));
    }
    let sections = [
        trace.retrieval.as_ref().map(|retrieval| sentences(retrieval, query.evidence.mode(), setup.is_outside())),
        trace.glaf().zip(trace.graph.as_ref()).map(|(glaf, graph)| hops(glaf, graph)),
        trace.loren().map(phrases),
        trace.outside().map(|outside| model(outside, &query.claim)),
    ];
    for section in sections.into_iter().flatten() {
        lines.push(String::new());
        lines.extend(section);
    }
    let (corpus, time) = (&setup.corpus, trace.milliseconds.total());
    lines.push(String::new());
    let calibration = setup.calibration.iter().filter(|(name, _)| name != PLAIN);
    let calibration: String = calibration.map(|(name, _)| format!("{name} calibration · ")).collect();
    lines.push(format!(
        "corpus {corpus} · {calibration}{} · {} {} · {time:.0} ms",
        setup.encoder, setup.device, setup.precision
    ));
    lines
}

pub fn outcome(probs: Probs) -> String {
    let Probs { supports, refutes, nei } = probs;
    format!("{}  (supports {supports:.2}, refutes {refutes:.2}, not enough info {nei:.2})", probs.label())
}

fn sentences(retrieval: &Retrieval, mode: &str, is_outside: bool) -> Vec<String> {
    let mut lines = vec![format!("Sentences ({mode})")];
    for (at, sentence) in retrieval.evidence() {
        let origin = match &sentence.origin {
            Origin::Title { phrase } => format!("the claim names \"{phrase}\""),
            Origin::SecondHop { mention, .. } => format!("second hop through \"{mention}\""),
            Origin::Background { .. } => "background triple".to_owned(),
            other => other.name().to_owned(),
        };
        let status = if sentence.status == Status::Read { "read" } else { "not read" };
        let window = sentence.window.map_or(String::new(), |(part, parts)| format!(", window {part} of {parts}"));
        lines.push(format!("  {:<3} {}", at + 1, sentence.titled()));
        lines.push(format!("      score {:+.1}, {status}, {origin}{window}", sentence.score));
        lines.extend(sentence.location.iter().map(|location| format!("      {location}")));
    }
    if lines.len() == 1 {
        let so = if is_outside { "" } else { ", so there is not enough information" };
        lines.push(format!("  None was found{so}."));
    }
    lines
}

fn hops(glaf: &Glaf, graph: &Graph) -> Vec<String> {
    let mut lines = vec![format!("GLAF      {}", outcome(glaf.probs))];
    for (clause, hops) in graph.clauses.iter().zip(&glaf.clauses) {
        lines.push(format!("  claim {}", clause.triple));
        lines.extend(readings(hops, graph));
        for (at, node) in graph.nodes.iter().enumerate() {
            let round = hops.rounds.iter().rposition(|round| round.nodes.contains(&at)).unwrap_or(0) + 1;
            let fate = match hops.votes.iter().find(|vote| vote.node == at) {
                Some(vote) => format!("share {:.2}, {} {:.2}", vote.share, vote.probs.label(), vote.probs.confidence()),
                None => format!("dropped in round {round}"),
            };
            lines.push(format!("  {:<8} {}: {fate}", node.id, node.triple));
        }
    }
    lines
}

/// What attention had read, and by which edges.
fn readings(hops: &Hops, graph: &Graph) -> Vec<String> {
    let mut lines = Vec::new();
    for (vote, reading) in hops.votes.iter().zip(&hops.readings).filter(|_| hops.is_by_attention()) {
        let joins = graph.nodes[vote.node].joins.iter();
        let joins: String =
            joins.map(|join| format!(", {} {:.2} from {} to {}", join.by, join.weight, join.from, join.to)).collect();
        lines.push(format!("  read {}{joins}", reading.name()));
    }
    lines
}

fn model(outside: &Outside, claim: &str) -> Vec<String> {
    let said = &outside.said;
    let mut lines = vec![format!("Model     {}", outcome(said.probs))];
    lines.extend(said.warnings.iter().map(|warning| format!("  warning: {warning}")));
    lines.extend(said.rationale.iter().map(|rationale| format!("  rationale: {rationale}")));
    for marked in &said.spans {
        let label = marked.label.as_ref().map_or(String::new(), |label| format!(" ({label})"));
        lines.push(format!("  points at \"{}\"{label}", outside.words_of(marked, claim)));
    }
    for matrix in &said.attention {
        lines.push(format!("  attention: {}, {} × {}", matrix.name, matrix.rows.len(), matrix.columns.len()));
    }
    lines.extend((!outside.phrases.is_empty()).then(|| "  phrases, by rerunning it with each left out:".to_owned()));
    for (at, phrase) in outside.phrases.iter().enumerate() {
        let [judged, without] =
            [phrase.probs, phrase.without].map(|probs| format!("{} {:.2}", probs.label(), probs.confidence()));
        lines.push(format!("  {:<3} \"{}\": {judged}, and the claim without it is {without}", at + 1, phrase.text));
    }
    lines
}

fn phrases(loren: &Loren) -> Vec<String> {
    let mut lines = vec![format!("LOREN     {}", outcome(loren.probs))];
    for (at, phrase) in loren.phrases.iter().enumerate() {
        let answer = match &phrase.answer {
            Some(answer) => format!(", the reader answers \"{}\"", answer.text),
            None if phrase.probe.is_operator() => String::new(),
            None => ", the reader abstains".to_owned(),
        };
        let probs = phrase.probs;
        lines.push(format!(
            "  {:<3} \"{}\": {} {:.2}{answer}",
            at + 1,
            phrase.probe.text,
            probs.label(),
            probs.confidence()
        ));
    }
    lines.push(format!("  soft logic: {}", outcome(loren.logic)));
    lines.extend(loren.corrected.as_ref().map(|claim| format!("  corrected: {claim}")));
    lines
}
