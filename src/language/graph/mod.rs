//! The triple graph: entities are its vertices and triples its edges. Chains join the sentences that meet in it.

mod links;
mod names;

use std::collections::HashMap;

use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};

use self::{
    links::{Link, links},
    names::{find, is_name, is_preposition, key, overlap, pieces},
};
use crate::trace::{Node, NodeId, Part, Role, Triple, TripleId, base_title};

/// Each chain costs a pass of the encoder over its sentences.
const MAX_CHAINS: usize = 2;

/// A triple, and the title of its sentence's page.
pub struct Fact<'a> {
    pub id: TripleId,
    pub triple: Triple,
    pub title: &'a str,
    /// Its subject is the one that opens the page, so it is the title in other words.
    pub opens_page: bool,
    /// For a second hop: the sentence that led to it, and the words there that name its page.
    pub source: Option<(usize, &'a str)>,
    pub reworded: bool,
    /// It comes from the user's background triples.
    pub background: bool,
}

/// The entities' names, and the nodes: one for each fact, then one for each chain. `is_cut` forbids a chain.
pub fn connect(facts: &[Fact], claim: &str, is_cut: impl Fn(TripleId, TripleId) -> bool) -> (Vec<String>, Vec<Node>) {
    let mut graph = DiGraph::<String, usize>::new();
    let mut vertices: HashMap<Vec<String>, NodeIndex> = HashMap::new();
    let mut vertex = |name: &str, graph: &mut DiGraph<String, usize>| {
        *vertices.entry(key(name)).or_insert_with(|| graph.add_node(name.to_owned()))
    };
    let subjects: Vec<_> = facts.iter().map(|fact| vertex(subject_name(fact), &mut graph)).collect();
    // A subject goes by its page's title, and also by its own words.
    let spellings = facts.iter().zip(&subjects).flat_map(|(fact, vertex)| {
        [subject_name(fact), &fact.triple.subject.text]
            .map(|name| (fact.background || is_name(name)).then(|| (*vertex, key(name))))
    });
    let mut names: Vec<_> = spellings.flatten().filter(|(_, key)| !key.is_empty()).collect();
    names.sort();
    names.dedup();
    for (index, fact) in facts.iter().enumerate() {
        let object = pieces(&fact.triple.object.text);
        // "the rapper Lil Wayne" and "Lil Wayne, the rapper" are Lil Wayne, but "a song by Lil Wayne" is not.
        let is_it = |name: &[String]| {
            find(&object, name)
                .is_some_and(|at| object[at + name.len() - 1].ends_phrase && !object[..at].iter().any(is_preposition))
        };
        let known = names.iter().find(|(_, name)| is_it(name)).map(|(known, _)| *known);
        let object = known.unwrap_or_else(|| vertex(&fact.triple.object.text, &mut graph));
        graph.add_edge(subjects[index], object, index);
    }

    let ends = |fact: usize| {
        graph.edge_endpoints(EdgeIndex::new(fact)).map_or((0, 0), |(from, to)| (from.index(), to.index()))
    };
    let mut nodes: Vec<_> = (0..facts.len())
        .map(|index| {
            let (Fact { id, triple, reworded, .. }, (subject, object)) = (&facts[index], ends(index));
            Node { id: (*id).into(), triple: triple.clone(), subject, object, bridge: None, reworded: *reworded }
        })
        .collect();

    let claim = pieces(claim);
    let links = links(facts, &nodes, &names, &graph.node_weights().collect::<Vec<_>>(), &claim);
    let mut joined: Vec<[usize; 2]> = Vec::new();
    for Link { first, bridge, second, .. } in links {
        let (a, b) = (facts[first].id, facts[second].id);
        let pair = [a.sentence.min(b.sentence), a.sentence.max(b.sentence)];
        if joined.contains(&pair)
            || nodes.len() == facts.len() + MAX_CHAINS
            || overlap(&facts[first].triple.to_string(), &claim) == 0 && !extends(&nodes, a)
        {
            continue;
        }
        // A cut uses up the pair of sentences, or they would meet again by their next best triples.
        joined.push(pair);
        if !is_cut(a, b) {
            nodes.push(chain(&nodes[first], bridge, &nodes[second]));
        }
    }
    (graph.into_nodes_edges().0.into_iter().map(|vertex| vertex.weight).collect(), nodes)
}

/// The sentences that a node is read from: its own, or a chain's two after those of a chain that leads into it.
pub fn sentences_of(node: &Node, nodes: &[Node]) -> Vec<usize> {
    let Some(second) = node.id.second else { return vec![node.id.first.sentence] };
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
    let id = NodeId { first: first.id.first, second: Some(second.id.first) };
    Node { id, triple, subject: first.subject, object: second.object, bridge: Some(bridge), reworded: false }
}

/// "Edgar Howard Wright" and "Wright", on the page "Edgar Wright", go by the title.
fn subject_name<'a>(fact: &'a Fact) -> &'a str {
    let title = base_title(fact.title).split(", ").next().unwrap_or_default();
    let subject = fact.triple.subject.text.split(", ").next().unwrap_or_default();
    let (own, wanted) = (key(subject), key(title));
    let is_surname = own.len() == 1 && pieces(subject).len() == 1 && is_name(subject);
    let is_title = own.last() == wanted.last() && (is_surname || wanted.iter().all(|word| own.contains(word)));
    let is_plain = !pieces(subject).iter().any(|piece| is_preposition(piece) && !wanted.contains(&piece.word));
    let is_page = is_title || fact.opens_page && is_name(subject);
    if is_page && is_plain && !wanted.is_empty() { title } else { &fact.triple.subject.text }
}
