//! The triple graph: entities are its vertices and triples its edges.

mod chains;
mod links;
mod names;

use std::collections::HashMap;

pub use chains::sentences_of;
pub use names::is_name;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};

use self::{
    chains::add_chains,
    links::links,
    names::{find, is_preposition, key, pieces},
};
use crate::trace::{Join, Node, NodeId, Part, Role, Triple, TripleId, base_title};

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

/// Forbids a chain of two triples.
pub type IsCut<'a> = &'a dyn Fn(TripleId, TripleId) -> bool;

/// The entities' names, and a node for each fact. With `by_rule`, the chains that the joining rules make follow those.
pub fn connect(facts: &[Fact], claim: &str, by_rule: Option<IsCut>) -> (Vec<String>, Vec<Node>) {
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
            Node {
                id: (*id).into(),
                triple: triple.clone(),
                subject,
                object,
                bridge: None,
                reworded: *reworded,
                joins: Vec::new(),
            }
        })
        .collect();

    if let Some(is_cut) = by_rule {
        let claim = pieces(claim);
        let links = links(facts, &nodes, &names, &graph.node_weights().collect::<Vec<_>>(), &claim);
        add_chains(&mut nodes, facts, links, &claim, is_cut);
    }
    (graph.into_nodes_edges().0.into_iter().map(|vertex| vertex.weight).collect(), nodes)
}

/// The node for a chain that GLAF's attention has made of `members`, which are single triples.
pub fn joined(members: &[&Node], id: NodeId, joins: Vec<Join>) -> Node {
    let plain = |text: &str| Part { text: text.to_owned(), ..Part::default() };
    let (first, last) = (members[0], members[members.len() - 1]);
    let mut relation = first.triple.relation.text.clone();
    for pair in members.windows(2) {
        let [before, next] = [&pair[0].triple, &pair[1].triple];
        relation += &format!(" {} → {} {}", before.object.text, next.subject.text, next.relation.text);
    }
    let triple = Triple {
        subject: plain(&first.triple.subject.text),
        relation: plain(&relation),
        object: plain(&last.triple.object.text),
        role: Role::Predicate,
    };
    let bridge = Some(members[1].subject).filter(|&subject| subject == first.object);
    Node { id, triple, subject: first.subject, object: last.object, bridge, reworded: false, joins }
}

/// "Edgar Howard Wright" and "Wright", on the page "Edgar Wright", go by the title.
fn subject_name<'a>(fact: &'a Fact) -> &'a str {
    let title = base_title(fact.title).split(", ").next().unwrap_or_default();
    let subject = fact.triple.subject.text.split(", ").next().unwrap_or_default();
    let (name, wanted) = (key(subject), key(title));
    let is_surname = name.len() == 1 && pieces(subject).len() == 1 && is_name(subject);
    let is_title = name.last() == wanted.last() && (is_surname || wanted.iter().all(|word| name.contains(word)));
    let is_plain = !pieces(subject).iter().any(|piece| is_preposition(piece) && !wanted.contains(&piece.word));
    let is_page = is_title || fact.opens_page && is_name(subject);
    if is_page && is_plain && !wanted.is_empty() { title } else { &fact.triple.subject.text }
}
