//! The triple graph: entities are its vertices and triples its edges. Chains join the sentences that meet in it.

use std::collections::HashMap;

use petgraph::{
    Direction,
    graph::{DiGraph, EdgeIndex, NodeIndex},
};

use crate::trace::{Node, NodeId, Part, Role, Triple, TripleId};

/// Each chain costs a pass of the encoder over its sentences.
const MAX_CHAINS: usize = 2;
const ARTICLES: [&str; 3] = ["the", "a", "an"];

/// A triple, and the title of its sentence's page.
pub struct Fact<'a> {
    pub id: TripleId,
    pub triple: Triple,
    pub title: &'a str,
    pub reworded: bool,
}

/// A word in lower case, and whether it is glued to a name before or after it.
struct Piece {
    word: String,
    capitalised: bool,
    ends_phrase: bool,
}

/// The entities' names, and the nodes: one for each fact, then one for each chain. `is_cut` forbids a chain.
pub fn connect(facts: &[Fact], claim: &str, is_cut: impl Fn(TripleId, TripleId) -> bool) -> (Vec<String>, Vec<Node>) {
    let mut graph = DiGraph::<String, usize>::new();
    let mut vertices: HashMap<Vec<String>, NodeIndex> = HashMap::new();
    let mut vertex = |name: &str, graph: &mut DiGraph<String, usize>| {
        *vertices.entry(key(name)).or_insert_with(|| graph.add_node(name.to_owned()))
    };
    let subjects: Vec<_> = facts.iter().map(|fact| vertex(subject_name(fact), &mut graph)).collect();
    let names: Vec<_> =
        graph.node_indices().filter(|&name| is_name(&graph[name])).map(|name| (name, key(&graph[name]))).collect();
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
    let mut links = Vec::new();
    for (bridge, name) in &names {
        // Two sentences about one subject meet too, if the claim needs that subject without naming it.
        let is_hidden = find(&claim, name).is_none();
        let leads_here = |&first: &usize| match subjects[first] == *bridge {
            true => is_hidden && overlap(&facts[first].triple.object.text, &claim) > 0,
            false => mentions(&pieces(&facts[first].triple.object.text), name),
        };
        for first in (0..facts.len()).filter(leads_here) {
            let onward = graph.edges_directed(*bridge, Direction::Outgoing).map(|edge| *edge.weight());
            let is_apart = |&second: &usize| facts[first].id.sentence != facts[second].id.sentence;
            links.extend(onward.filter(is_apart).map(|second| (first, bridge.index(), second)));
        }
    }
    // Those that speak most of the claim come first, and among them those whose object is just the bridge.
    let relevance = |fact: usize| overlap(&facts[fact].triple.to_string(), &claim);
    links.sort_by_cached_key(|&(first, bridge, second)| {
        let together = overlap(&format!("{} {}", facts[first].triple, facts[second].triple), &claim);
        (std::cmp::Reverse(together), ends(first).1 != bridge, first, second)
    });
    let mut joined: Vec<[usize; 2]> = Vec::new();
    for (first, bridge, second) in links {
        let (a, b) = (facts[first].id, facts[second].id);
        let pair = [a.sentence.min(b.sentence), a.sentence.max(b.sentence)];
        if joined.contains(&pair)
            || nodes.len() == facts.len() + MAX_CHAINS
            || relevance(first) == 0 && !extends(&nodes, a)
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
    let link = if first.subject == bridge { "and" } else { "which" };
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

/// "Edgar Howard Wright", on the page "Edgar Wright", goes by the title.
fn subject_name<'a>(fact: &'a Fact) -> &'a str {
    let title = fact.title.split(" (").next().unwrap_or_default().split(", ").next().unwrap_or_default();
    let subject = fact.triple.subject.text.split(", ").next().unwrap_or_default();
    let (own, wanted) = (key(subject), key(title));
    let is_title = !wanted.is_empty() && own.last() == wanted.last() && wanted.iter().all(|word| own.contains(word));
    if is_title && !pieces(subject).iter().any(|piece| is_preposition(piece) && !wanted.contains(&piece.word)) {
        title
    } else {
        &fact.triple.subject.text
    }
}

fn is_name(text: &str) -> bool {
    let is_pronoun = matches!(&*text.to_lowercase(), "he" | "she" | "it" | "they" | "this" | "i" | "we" | "you");
    pieces(text).iter().find(|piece| !ARTICLES.contains(&&*piece.word)).is_some_and(|piece| piece.capitalised)
        && !is_pronoun
}

fn key(name: &str) -> Vec<String> {
    pieces(name).into_iter().map(|piece| piece.word).skip_while(|word| ARTICLES.contains(&&**word)).collect()
}

fn pieces(text: &str) -> Vec<Piece> {
    let words: Vec<_> = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).collect();
    let piece = |(at, word): (usize, &&str)| {
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
        Piece {
            word: bare.trim_end_matches("'s").trim_end_matches("’s").to_lowercase(),
            capitalised: bare.starts_with(|c: char| !c.is_lowercase()),
            ends_phrase: at + 1 == words.len() || word.ends_with([',', ';']),
        }
    };
    words.iter().enumerate().map(piece).collect()
}

/// Where `text` has `name` whole. "Mexico" is not in "New Mexico", nor "New York" in "New York Times".
fn find(text: &[Piece], name: &[String]) -> Option<usize> {
    let is_glued = |before: usize| {
        let pair = (&text[before], text.get(before + 1));
        pair.0.capitalised
            && !pair.0.ends_phrase
            && !ARTICLES.contains(&&*pair.0.word)
            && pair.1.is_some_and(|next| next.capitalised)
    };
    let matches = |&at: &usize| text[at..at + name.len()].iter().map(|piece| &piece.word).eq(name);
    let is_whole = |&at: &usize| (at == 0 || !is_glued(at - 1)) && !is_glued(at + name.len() - 1);
    (0..(text.len() + 1).saturating_sub(name.len())).filter(matches).find(is_whole)
}

/// Whether `text` speaks of `name` itself. "the Rodney King riots" does not speak of Rodney King.
fn mentions(text: &[Piece], name: &[String]) -> bool {
    let closes = |end: usize| {
        text[end - 1].ends_phrase || is_preposition(&text[end]) || matches!(&*text[end].word, "and" | "or")
    };
    find(text, name).is_some_and(|at| closes(at + name.len()))
}

fn is_preposition(piece: &Piece) -> bool {
    matches!(&*piece.word, "of" | "in" | "by" | "for" | "from" | "on" | "at" | "to" | "with" | "near" | "about")
}

/// How many of the claim's longer words `text` has.
fn overlap(text: &str, claim: &[Piece]) -> usize {
    let own = pieces(text);
    claim
        .iter()
        .filter(|piece| {
            (piece.capitalised || piece.word.len() > 3)
                && !ARTICLES.contains(&&*piece.word)
                && own.iter().any(|other| other.word == piece.word)
        })
        .count()
}
