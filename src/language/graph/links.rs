//! Which triples of different sentences meet, and so may be read together.

use std::cmp::Reverse;

use petgraph::graph::NodeIndex;

use super::{
    Fact,
    names::{Piece, find, is_name, key, mentions, overlap, pieces, shared},
};
use crate::trace::Node;

/// Why two triples of different sentences may form a chain, from the best reason down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Meeting {
    /// Retrieval followed the one's object to the other's page. The ranker's order of these sentences decides.
    SecondHop(usize),
    /// One names the other's subject, or both are about something that the claim needs without naming it.
    Named,
    /// Both are about the claim's subject, and each has words of the claim that the other lacks.
    SameSubject,
    /// Both speak of something that the claim does not name, and each has words of the claim that the other lacks.
    SameName,
}

/// Two facts that may form a chain, and the entity at which they meet.
pub struct Link {
    meeting: Meeting,
    pub first: usize,
    pub bridge: usize,
    pub second: usize,
}

/// The best first. `nodes` are those of the facts, and `names` are the ways to spell each subject.
pub fn links(
    facts: &[Fact],
    nodes: &[Node],
    names: &[(NodeIndex, Vec<String>)],
    entities: &[&String],
    claim: &[Piece],
) -> Vec<Link> {
    let has: Vec<_> = facts.iter().map(|fact| shared(&fact.triple.to_string(), claim)).collect();
    let parts: Vec<_> =
        facts.iter().map(|fact| [&fact.triple.subject, &fact.triple.object].map(|part| pieces(&part.text))).collect();
    let together = |a: usize, b: usize| has[a].iter().zip(&has[b]).filter(|(a, b)| **a || **b).count();
    let about_subject: Vec<_> = facts.iter().map(|fact| overlap(&fact.triple.subject.text, claim)).collect();
    let link = |first: usize, second: usize| {
        let (subject, object) = (nodes[second].subject, &parts[first][1]);
        let spellings = || names.iter().filter(|(entity, _)| entity.index() == subject).map(|(_, name)| name);
        let adds = |this: usize, other: usize| together(this, other) > together(other, other);
        let complement = adds(first, second) && adds(second, first);
        let led_here = |(from, words)| from == facts[first].id.sentence && overlap(words, object) > 0;
        let meeting = if !facts[first].reworded && facts[second].source.is_some_and(led_here) {
            spellings().next().map(|_| Meeting::SecondHop(facts[second].id.sentence))
        } else if nodes[first].subject != subject {
            spellings().any(|name| mentions(object, name)).then_some(Meeting::Named)
        } else if spellings().next().is_none() {
            None
        } else if spellings().all(|name| find(claim, name).is_none()) {
            (overlap(&facts[first].triple.object.text, claim) > 0).then_some(Meeting::Named)
        } else {
            complement.then_some(Meeting::SameSubject)
        };
        let by_name = || {
            let (entity, name) = (entities[nodes[first].object], key(entities[nodes[first].object]));
            let is_hidden = is_name(entity) && entity.contains(char::is_uppercase) && find(claim, &name).is_none();
            let is_shared = is_hidden && parts[second].iter().any(|part| mentions(part, &name));
            is_shared.then_some((Meeting::SameName, nodes[first].object))
        };
        let found = meeting.map(|meeting| (meeting, subject));
        let (meeting, bridge) = found.or_else(|| (complement && about_subject[first] > 0).then(by_name)?)?;
        Some(Link { meeting, first, bridge, second })
    };
    let pairs = (0..facts.len()).flat_map(|first| (0..facts.len()).map(move |second| (first, second)));
    let apart = pairs.filter(|&(first, second)| facts[first].id.sentence != facts[second].id.sentence);
    let mut links: Vec<_> = apart.filter_map(|(first, second)| link(first, second)).collect();
    // Of one kind, those that speak most of the claim come first, and then those whose object is just the bridge.
    links.sort_by_key(|link| {
        (link.meeting, Reverse(together(link.first, link.second)), nodes[link.first].object != link.bridge)
    });
    links
}
