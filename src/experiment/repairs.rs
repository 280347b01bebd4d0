//! Looks in a trace for what a stage lost, and spells the edits that would give it back.
//! `needed` is always the sentences that settle the claim.

use crate::{
    analysis::{claims::Gold, features::folded},
    trace::{Edit, Label, Node, Phrase, Trace},
};

pub struct Loss {
    /// The words concerned, for the explanation.
    pub words: String,
    pub edits: Vec<Edit>,
}

const WORDS_SHOWN: usize = 5;

/// The edits put each such sentence into the graph whole. There are none if no needed sentence has a node.
pub fn words_in_no_triple(trace: &Trace, needed: &[usize]) -> Option<Loss> {
    let (retrieval, graph) = (trace.retrieval.as_ref()?, trace.graph.as_ref()?);
    let (mut lost, mut edits) = (Vec::new(), Vec::new());
    for &index in needed {
        let sentence = &retrieval.sentences[index];
        let nodes: Vec<_> = graph.nodes.iter().filter(|node| !node.id.is_chain() && is_from(node, &[index])).collect();
        let held: String = nodes.iter().map(|node| node.triple.to_string()).collect();
        let missing = words_lacking(&sentence.text, &folded(&(held + &sentence.title)));
        if let Some((first, others)) = nodes.split_first().filter(|_| !missing.is_empty()) {
            let whole = [sentence.title.clone(), ":".to_owned(), sentence.text.trim_end_matches('.').to_owned()];
            edits.push(Edit::RewordTriple(first.id.first, whole));
            // The whole sentence stands in for its other triples too, unless a chain runs through them.
            let is_chained = graph.nodes.iter().any(|node| node.id.is_chain() && is_from(node, &[index]));
            edits.extend(others.iter().filter(|_| !is_chained).map(|node| Edit::DropTriple(node.id.first)));
        }
        lost.extend(missing);
    }
    let has_no_node = !needed.is_empty() && !graph.nodes.iter().any(|node| is_from(node, needed));
    lost.truncate(WORDS_SHOWN);
    (has_no_node || !edits.is_empty()).then(|| Loss { words: lost.join(", "), edits })
}

/// Pins for the needed nodes that pooling dropped, and whether some part of the claim kept none of them.
pub fn dropped_nodes(trace: &Trace, needed: &[usize]) -> Option<(Vec<Edit>, bool)> {
    let (graph, glaf) = (trace.graph.as_ref()?, trace.glaf()?);
    let nodes = graph.nodes.iter().enumerate().filter(|(_, node)| is_from(node, needed));
    let was_dropped = |index: usize| glaf.clauses.iter().any(|hops| hops.votes.iter().all(|vote| vote.node != index));
    let pins: Vec<_> = nodes.filter(|(index, _)| was_dropped(*index)).map(|(_, node)| Edit::Pin(node.id)).collect();
    let kept_none =
        glaf.clauses.iter().any(|hops| !hops.votes.iter().any(|vote| is_from(&graph.nodes[vote.node], needed)));
    (!pins.is_empty()).then_some((pins, kept_none))
}

/// The answers that a faultless reader would not have given.
///
/// Corrections are made from the gold label, so they would sway any verifier. They count only if the encoder, reading
/// the evidence itself, had the right label, which shows that the answer was there to be found.
pub fn wrong_answers(trace: &Trace, needed: &[usize], gold: &Gold) -> Option<Loss> {
    let (retrieval, loren) = (trace.retrieval.as_ref()?, trace.loren()?);
    let readings = loren.readings.iter().map(|(reading, _)| reading);
    let of_needed =
        readings.clone().filter(|reading| reading.sentences.iter().any(|sentence| needed.contains(sentence)));
    readings.take(1).chain(of_needed).find(|reading| gold.accepts(reading.probs.label()))?;

    let titled = needed.iter().map(|index| retrieval.sentences[*index].titled());
    let evidence = titled.collect::<Vec<_>>().join(" ");
    let all_read = folded(&retrieval.read().map(|(_, sentence)| sentence.titled()).collect::<Vec<_>>().join(" "));
    // Where phrases are decoded, their own verdicts say little of their answers.
    let is_decoded = !loren.rounds.is_empty();
    let said =
        |phrase: &Phrase| if is_decoded { phrase.premise_probs } else { Some(phrase.probs) }.map(|probs| probs.label());
    let none_refutes = loren.phrases.iter().all(|phrase| said(phrase) != Some(Label::Refutes));
    let correction = |phrase: &Phrase| match gold.label? {
        Label::Supports => (said(phrase) != Some(Label::Supports)).then(|| Some(phrase.probe.text.clone())),
        // The gold does not say which words contradict the phrase, so the answer is all of them.
        Label::Refutes => {
            let is_suspect = !words_lacking(&phrase.probe.text, &folded(&evidence)).is_empty();
            (none_refutes && is_suspect).then(|| Some(evidence.clone()))
        }
        Label::NotEnoughInfo => {
            let is_unfounded =
                said(phrase) == Some(Label::Refutes) || !words_lacking(&phrase.probe.text, &all_read).is_empty();
            (phrase.answer.is_some() && is_unfounded).then_some(None)
        }
    };
    let asked = loren.phrases.iter().enumerate().filter(|(_, phrase)| !phrase.probe.is_operator());
    let corrected =
        asked.filter_map(|(at, phrase)| Some((phrase.probe.text.as_str(), Edit::Answer(at, correction(phrase)?))));
    let (words, edits): (Vec<_>, Vec<_>) = corrected.unzip();
    (!edits.is_empty()).then(|| Loss { words: words.join("”, “"), edits })
}

pub fn is_from(node: &Node, sentences: &[usize]) -> bool {
    node.id.triples().any(|triple| sentences.contains(&triple.sentence))
}

/// The words of `text` that are not in the folded `other`. Short words other than numbers say too little to count.
pub fn words_lacking(text: &str, other: &str) -> Vec<String> {
    let counts = |word: &&str| word.chars().count() > 3 || word.contains(|c: char| c.is_ascii_digit());
    let words = folded(text);
    words.split(' ').filter(counts).filter(|word| !other.contains(&format!(" {word} "))).map(str::to_owned).collect()
}
