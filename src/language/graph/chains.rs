//! Chains by rule, which only the original GLAF reads. By default, attention makes the chains.

use super::{
    Fact, IsCut,
    links::Link,
    names::{Piece, overlap},
};
use crate::trace::{Node, NodeId, Part, Role, Triple, TripleId};

/// Each chain costs a pass of the encoder over its sentences.
const MAX_CHAINS: usize = 2;

/// `nodes` are those of the facts, and `links` come best first.
pub fn add_chains(nodes: &mut Vec<Node>, facts: &[Fact], links: Vec<Link>, claim: &[Piece], is_cut: IsCut) {
    let mut joined: Vec<[usize; 2]> = Vec::new();
    for Link { first, bridge, second, .. } in links {
        let (a, b) = (facts[first].id, facts[second].id);
        let pair = [a.sentence.min(b.sentence), a.sentence.max(b.sentence)];
        if joined.contains(&pair)
            || nodes.len() == facts.len() + MAX_CHAINS
            || overlap(&facts[first].triple.to_string(), claim) == 0 && !extends(nodes, a)
        {
            continue;
        }
        // A cut uses up the pair of sentences, or they would meet again by their next best triples.
        joined.push(pair);
        if !is_cut(a, b) {
            nodes.push(chain(&nodes[first], bridge, &nodes[second]));
        }
    }
}

/// The sentences that a node is read from: its own, or a chain's two after those of a chain that leads into it.
pub fn sentences_of(node: &Node, nodes: &[Node]) -> Vec<usize> {
    let Some(second) = node.id.second.filter(|_| node.joins.is_empty()) else { return node.id.sentences().collect() };
    let leads_in = |other: &&Node| other.id.second.is_some_and(|end| end.sentence == node.id.first.sentence);
    let before = nodes.iter().find(leads_in).map(|other| other.id.first.sentence);
    before.into_iter().chain([node.id.first.sentence, second.sentence]).collect()
}

/// Whether a chain already ends in the sentence of `triple`.
fn extends(nodes: &[Node], triple: TripleId) -> bool {
    nodes.iter().any(|node| node.id.second.is_some_and(|end| end.sentence == triple.sentence))
}

fn chain(first: &Node, bridge: usize, second: &Node) -> Node {
    let plain = |text: &str| Part { text: text.to_owned(), ..Part::default() };
    let link = match bridge {
        _ if second.subject != bridge => format!("and {}", second.triple.subject.text),
        _ if first.subject == bridge => "and".to_owned(),
        _ => "which".to_owned(),
    };
    let relation =
        format!("{} {}, {link} {}", first.triple.relation.text, first.triple.object.text, second.triple.relation.text);
    let triple = Triple {
        subject: plain(&first.triple.subject.text),
        relation: plain(relation.trim()),
        object: plain(&second.triple.object.text),
        role: Role::Predicate,
    };
    let id = NodeId { second: Some(second.id.first), ..first.id };
    Node {
        id,
        triple,
        subject: first.subject,
        object: second.object,
        bridge: Some(bridge),
        reworded: false,
        joins: Vec::new(),
    }
}
