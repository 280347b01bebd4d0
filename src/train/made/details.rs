//! A claim of up to four details about one thing, each of which the evidence confirms, contradicts or leaves out.

use fastrand::Rng;

use super::{
    Facts,
    grammar::{Drawer, Fact, GRAMMAR, Thing, pick},
    wording::{Statement, clause, evidence, find, sentence},
};
use crate::{
    trace::{Label, Passage},
    train::pairs::{Detail, Pair},
};

const DETAIL_COUNTS: [usize; 7] = [1, 1, 2, 2, 3, 3, 4];
/// In a false or open claim, how often each further detail has a fault too.
const FURTHER_FAULT: f32 = 0.3;
/// How often a value that is not confirmed stands in the evidence all the same: in another fact, or about another thing.
const VALUE_ELSEWHERE: f32 = 0.25;
const ABOUT_ANOTHER: f32 = 0.15;
/// How often a person or place that the claim names has a sentence of its own, which settles nothing.
const INTRODUCED: f32 = 0.4;
/// Half of what people paste has no title.
const UNTITLED: f32 = 0.5;

pub fn details(label: Label, facts: Facts, random: &mut Rng) -> Pair {
    let mut drawer = Drawer::new(random);
    // People have the most facts, and the most claims are about them.
    let kind = if drawer.chance(0.15) { &GRAMMAR.kinds[0] } else { pick(&GRAMMAR.kinds, drawer.random) };
    let thing = drawer.thing(kind);
    let mut spare = kind.facts(facts, drawer.random);
    // The first detail decides the label.
    let decides =
        |fact: &&Fact| (label != Label::Refutes || !fact.many) && (facts == Facts::Training || kind.holds_out(fact));
    let Some(first) = spare.iter().position(decides) else { return details(label, facts, drawer.random) };
    spare.swap(0, first);
    let count = (*pick(&DETAIL_COUNTS, drawer.random)).min(spare.len() - 1);
    let claimed: Vec<_> = spare.drain(..count).collect();

    let (mut stated, mut known, mut about_others) = (Vec::new(), Vec::new(), Vec::new());
    for (at, fact) in claimed.into_iter().enumerate() {
        let statement = Statement::with_any_value(fact, &mut drawer);
        let verdict = if at == 0 { label } else { further_verdict(label, fact, &mut drawer) };
        let filler = match verdict {
            Label::Supports => Some(statement.value.clone()),
            Label::Refutes => Some(drawer.value(&fact.value)),
            Label::NotEnoughInfo => fact.many.then(|| drawer.value(&fact.value)),
        };
        let twin = spare.iter().position(|other| other.value == fact.value && !share_words(other, fact));
        known.extend(filler.as_ref().map(|filler| Statement::new(fact, filler, &mut drawer)));
        match twin {
            _ if verdict == Label::Supports => {}
            Some(twin) if drawer.chance(VALUE_ELSEWHERE) => {
                let is_same = filler.is_some() || drawer.random.bool();
                let value = if is_same { statement.value.clone() } else { drawer.value(&fact.value) };
                known.push(Statement::new(spare.remove(twin), &value, &mut drawer));
            }
            _ if drawer.chance(ABOUT_ANOTHER) => about_others.push(statement.clone()),
            _ => {}
        }
        stated.push((statement, verdict, filler));
    }
    let extras = drawer.random.usize(usize::from(known.is_empty())..=2);
    let is_apart = |fact: &&Fact| stated.iter().all(|(statement, ..)| !is_akin(fact, statement.fact));
    known.extend(
        spare.into_iter().filter(is_apart).take(extras).map(|fact| Statement::with_any_value(fact, &mut drawer)),
    );

    let mut passages = sentences(&thing, known, &mut drawer);
    for statement in about_others {
        passages.push(evidence(&drawer.look_alike(&thing), &[statement], false, &mut drawer));
    }
    if passages.is_empty() {
        return details(label, facts, drawer.random);
    }
    for (statement, ..) in &stated {
        if let Some(kind) = GRAMMAR.kind(&statement.fact.value).filter(|_| drawer.chance(INTRODUCED)) {
            let aside = Statement::with_any_value(kind.facts(facts, drawer.random)[0], &mut drawer);
            passages.push(evidence(&Thing { kind, name: statement.value.clone() }, &[aside], false, &mut drawer));
        }
    }
    if drawer.chance(UNTITLED) {
        passages.iter_mut().for_each(|passage| passage.title.clear());
    }

    drawer.random.shuffle(&mut stated);
    let statements: Vec<_> = stated.iter().map(|(statement, ..)| statement.clone()).collect();
    let claim = sentence(&clause(&thing, &thing.name, &statements, &mut drawer));
    let subject = find(&claim, &thing.name).map(|span| Detail { span, label: Some(Label::Supports), filler: None });
    let marks =
        stated.iter().flat_map(|(statement, verdict, filler)| statement.details(&claim, *verdict, filler.as_deref()));
    let details = Some(marks.chain(subject).collect());
    Pair { evidence: passages, claim, label, details }
}

fn further_verdict(claim: Label, fact: &Fact, drawer: &mut Drawer) -> Label {
    match claim {
        _ if claim == Label::Supports || !drawer.chance(FURTHER_FAULT) => Label::Supports,
        Label::Refutes if !fact.many && drawer.random.bool() => Label::Refutes,
        _ => Label::NotEnoughInfo,
    }
}

/// The statements in sentences of up to three each.
fn sentences(thing: &Thing, mut statements: Vec<Statement>, drawer: &mut Drawer) -> Vec<Passage> {
    drawer.random.shuffle(&mut statements);
    let mut passages = Vec::new();
    while !statements.is_empty() {
        let some: Vec<_> = statements.drain(..drawer.random.usize(1..=3).min(statements.len())).collect();
        passages.push(evidence(thing, &some, !passages.is_empty(), drawer));
    }
    passages
}

/// They have a wording in common.
fn share_words(a: &Fact, b: &Fact) -> bool {
    a.says.iter().any(|wording| b.says.contains(wording))
}

/// One might be read as bearing on the other, as a country does on a nationality.
fn is_akin(a: &Fact, b: &Fact) -> bool {
    let is_origin = |fact: &Fact| ["country", "nationality"].contains(&&*fact.value);
    is_origin(a) && is_origin(b) || a.value == b.value && share_words(a, b)
}
