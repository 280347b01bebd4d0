//! All that an edit changed besides the verdict, found by comparing the traces before and after it.

use crate::trace::{Label, Trace};

/// Past this, the rest of a list is only counted.
const MOST_NAMED: usize = 3;

/// Both are traces of one claim on the same evidence. Each consequence is a few words.
pub fn consequences(before: &Trace, after: &Trace) -> Vec<String> {
    let mut all = Vec::new();
    let mut compare = |list: fn(&Trace) -> Vec<String>, gone: &str, new: &str| {
        let (before, after) = (list(before), list(after));
        all.extend(only_in(&before, &after).map(|names| format!("{gone} {names}")));
        all.extend(only_in(&after, &before).map(|names| format!("{new} {names}")));
    };
    compare(texts_read, "no longer read:", "now read:");
    compare(chains, "chains gone:", "new chains:");
    compare(sentences, "out of the graph: sentence", "into the graph: sentence");
    let labels = phrase_labels(before).into_iter().zip(phrase_labels(after)).zip(1..);
    all.extend(
        labels.filter(|((old, new), _)| old != new).map(|((_, new), number)| format!("phrase {number} is now {new}")),
    );
    all
}

fn only_in(these: &[String], those: &[String]) -> Option<String> {
    let names: Vec<_> = these.iter().filter(|name| !those.contains(name)).map(String::as_str).collect();
    let (named, unnamed) = names.split_at(names.len().min(MOST_NAMED));
    let more = if unnamed.is_empty() { String::new() } else { format!(" and {} more", unnamed.len()) };
    (!named.is_empty()).then(|| named.join(", ") + &more)
}

fn texts_read(trace: &Trace) -> Vec<String> {
    let readings = trace.glaf().into_iter().flat_map(|glaf| glaf.clauses.first()).flat_map(|hops| &hops.readings);
    readings.map(|reading| reading.name()).collect()
}

fn chains(trace: &Trace) -> Vec<String> {
    trace.graph.iter().flat_map(|graph| graph.chains()).map(|node| node.id.to_string()).collect()
}

fn sentences(trace: &Trace) -> Vec<String> {
    trace.retrieval.iter().flat_map(|retrieval| retrieval.read()).map(|(at, _)| (at + 1).to_string()).collect()
}

fn phrase_labels(trace: &Trace) -> Vec<Label> {
    trace.loren().into_iter().flat_map(|loren| &loren.phrases).map(|phrase| phrase.probs.label()).collect()
}
