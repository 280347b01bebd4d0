//! A claim that needs a chain of sentences, among look-alikes. Nine FEVER claims in ten need one sentence, so FEVER teaches no chains.

use fastrand::Rng;

use super::{
    Facts,
    grammar::{Drawer, Fact, GRAMMAR, Thing, pick},
    wording::{Statement, clause, description, evidence, find, sentence},
};
use crate::{
    trace::{Label, Passage},
    train::pairs::{Detail, Pair},
};

/// How often a sentence of the chain has a second fact, a thing of it has a sentence besides, and the claim opens with "The director of".
const SECOND_FACT: f32 = 0.3;
const SIDE_SENTENCE: f32 = 0.35;
const OPENS_WITH_ROLE: f32 = 0.4;
const UNTITLED: f32 = 0.3;

pub struct Chain {
    /// Its evidence has the look-alikes too, in no order.
    pub pair: Pair,
    /// The sentences that lead from the claim's subject as far as the chain goes, in that order.
    pub path: Vec<usize>,
}

/// A thing, and the fact that leads on from it.
struct Link {
    thing: Thing,
    statement: Statement,
}

/// The chain of `length` sentences is whole, has another value at its end, or is broken, as `label` says.
pub fn chain(length: usize, label: Label, facts: Facts, random: &mut Rng) -> Chain {
    let mut drawer = Drawer::new(random);
    let links = loop {
        if let Some(links) = links(length, facts, &mut drawer) {
            break links;
        }
        drawer = Drawer::new(drawer.random);
    };
    let last = &links[length - 1].statement;
    let other_value = drawer.value(&last.fact.value);
    let found = if label == Label::Refutes { &other_value } else { &last.value };
    let reach = if label == Label::NotEnoughInfo { drawer.random.usize(1..length) } else { length };

    // Each sentence, and its place on the path.
    let mut sentences: Vec<(Option<usize>, Passage)> = Vec::new();
    for (at, Link { thing, statement }) in links.iter().enumerate() {
        let value = if at + 1 == length { found } else { &statement.value };
        let is_other = |fact: &&Fact| {
            fact.value != statement.fact.value || fact.says.iter().all(|says| !statement.fact.says.contains(says))
        };
        let mut others = thing.kind.facts(facts, drawer.random).into_iter().filter(is_other);
        let mut statements = vec![Statement::new(statement.fact, value, &mut drawer)];
        if drawer.chance(SECOND_FACT) {
            statements.extend(others.next().map(|fact| Statement::with_any_value(fact, &mut drawer)));
            drawer.random.shuffle(&mut statements);
        }
        // The chain breaks where a sentence is about a look-alike, or is missing.
        if at != reach {
            sentences.push(((at < reach).then_some(at), evidence(thing, &statements, false, &mut drawer)));
        } else if drawer.chance(0.75) {
            sentences.push((None, evidence(&drawer.look_alike(thing), &statements, false, &mut drawer)));
        }
        if let Some(fact) = others.next().filter(|_| drawer.chance(SIDE_SENTENCE)) {
            let side = Statement::with_any_value(fact, &mut drawer);
            sentences.push((None, evidence(thing, &[side], false, &mut drawer)));
        }
    }
    let rival_value = if label == Label::Supports { &other_value } else { &last.value };
    let start = drawer.random.usize(..length);
    sentences.extend(rivals(&links[start..], rival_value, &mut drawer).into_iter().map(|passage| (None, passage)));
    if drawer.chance(UNTITLED) {
        sentences.iter_mut().for_each(|(_, passage)| passage.title.clear());
    }
    drawer.random.shuffle(&mut sentences);

    let claim = claim(&links, &mut drawer);
    let mut details = last.details(&claim, label, (reach == length).then_some(found));
    if reach < length {
        // All between the subject and the value may be open.
        let subject = find(&claim, &links[0].thing.name);
        let words = claim.split(' ').filter_map(|word| find(&claim, word.trim_end_matches('.')));
        details
            .extend(words.filter(|word| subject.is_none_or(|subject| !subject.overlaps(*word))).map(Detail::unknown));
    }
    let path = (0..reach).filter_map(|step| sentences.iter().position(|(at, _)| *at == Some(step))).collect();
    let evidence = sentences.into_iter().map(|(_, passage)| passage).collect();
    Chain { pair: Pair { evidence, claim, label, details: Some(details) }, path }
}

/// `None` where the way leads to a thing that has no fitting fact.
fn links(length: usize, facts: Facts, drawer: &mut Drawer) -> Option<Vec<Link>> {
    let kind = pick(&GRAMMAR.kinds, drawer.random);
    let (mut thing, mut links) = (drawer.thing(kind), Vec::<Link>::new());
    for step in 1..=length {
        let fits = |fact: &&Fact| !fact.many && (step == length || GRAMMAR.kind(&fact.value).is_some());
        let fact = thing.kind.facts(facts, drawer.random).into_iter().find(fits)?;
        let statement = Statement::with_any_value(fact, drawer);
        let next = Thing { kind: GRAMMAR.kind(&fact.value).unwrap_or(kind), name: statement.value.clone() };
        links.push(Link { thing: std::mem::replace(&mut thing, next), statement });
    }
    let has_held_out = links.iter().any(|link| link.thing.kind.holds_out(link.statement.fact));
    (facts == Facts::Training || has_held_out).then_some(links)
}

/// The same facts about look-alikes, ending in `value`.
fn rivals(links: &[Link], value: &str, drawer: &mut Drawer) -> Vec<Passage> {
    let things: Vec<_> = links.iter().map(|link| drawer.look_alike(&link.thing)).collect();
    let mut passages = Vec::new();
    for (at, link) in links.iter().enumerate() {
        let value = things.get(at + 1).map_or(value, |next| &next.name);
        let statement = Statement::new(link.statement.fact, value, drawer);
        passages.push(evidence(&things[at], &[statement], false, drawer));
    }
    passages
}

/// It names the first thing and the last value, and only describes what lies between.
fn claim(links: &[Link], drawer: &mut Drawer) -> String {
    let (mut subject, mut links) = (links[0].thing.name.clone(), links);
    while let [Link { statement, .. }, _, ..] = links
        && let Some(role) = statement.fact.role.as_ref().filter(|_| drawer.chance(OPENS_WITH_ROLE))
    {
        (subject, links) = (format!("the {role} of {subject}"), &links[1..]);
    }
    if let [only] = links {
        return sentence(&clause(&only.thing, &subject, std::slice::from_ref(&only.statement), drawer));
    }
    let mut object = links[links.len() - 1].statement.value.clone();
    for link in links[1..].iter().rev() {
        object = description(&link.thing, &link.statement.predicate(&object), drawer);
    }
    sentence(&format!("{subject} {}", links[0].statement.predicate(&object)))
}

impl Chain {
    /// With the sentences that GLAF might put together: the path, and now and then one that is not on it.
    pub fn as_read(&self, random: &mut Rng) -> Pair {
        let mut read = self.path.clone();
        let others = (0..self.pair.evidence.len()).filter(|at| !self.path.contains(at));
        let is_broken = self.pair.label == Label::NotEnoughInfo;
        if random.f32() < if is_broken { 0.55 } else { 0.3 } {
            // The one that says most of the claim, as aggregation would choose.
            let says = |at: &usize| crate::corpus::coverage(&self.pair.claim, &self.pair.evidence[*at].text);
            read.extend(others.max_by(|a, b| says(a).total_cmp(&says(b))));
        }
        Pair { evidence: read.iter().map(|&at| self.pair.evidence[at].clone()).collect(), ..self.pair.clone() }
    }

    /// With a part of a whole chain, or only its look-alikes, which settles nothing.
    pub fn in_part(&self, random: &mut Rng) -> Pair {
        let missing = *pick(&self.path, random);
        let mut read: Vec<_> = self.path.iter().copied().filter(|&at| at != missing).collect();
        if read.is_empty() || random.f32() < 0.3 {
            read = random
                .choice((0..self.pair.evidence.len()).filter(|at| !self.path.contains(at)).collect::<Vec<_>>())
                .into_iter()
                .collect();
        }
        let evidence = read.iter().map(|&at| self.pair.evidence[at].clone()).collect();
        Pair { evidence, claim: self.pair.claim.clone(), label: Label::NotEnoughInfo, details: None }
    }
}
