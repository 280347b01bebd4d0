//! A claim about two things, each of which has a sentence of its own: that they are alike, or that one exceeds the other.

use fastrand::Rng;

use super::{
    Facts,
    grammar::{Drawer, Fact, GRAMMAR, Thing, pick},
    wording::{Statement, evidence, find, sentence, title_of},
};
use crate::{
    trace::{Label, Passage},
    train::pairs::{Detail, Pair},
};

/// How often the claim ranks the two, and does not liken them.
const RANKED: f32 = 0.55;
const UNTITLED: f32 = 0.25;

/// The evidence has the two sentences that the claim needs. For NOT ENOUGH INFO, one of them says something else.
pub fn two_things(label: Label, random: &mut Rng) -> Pair {
    let mut drawer = Drawer::new(random);
    let mut pair = if drawer.chance(RANKED) { ranked(label, &mut drawer) } else { alike(label, &mut drawer) };
    drawer.random.shuffle(&mut pair.evidence);
    if drawer.chance(UNTITLED) {
        pair.evidence.iter_mut().for_each(|passage| passage.title.clear());
    }
    pair
}

/// "Ann is older than Bo", from their years of birth.
fn ranked(label: Label, drawer: &mut Drawer) -> Pair {
    let measure = pick(&GRAMMAR.measures, drawer.random);
    let kind = GRAMMAR.kind(&measure.of).expect("a test reads the grammar");
    let things = [drawer.thing(kind), drawer.thing(kind)];
    let [least, most] = measure.range;
    let low = drawer.random.u32(least..most);
    let values = [low, drawer.random.u32(low + 1..=most)];

    let mut stated = |thing: &Thing, value: u32| {
        let wording = pick(&measure.says, drawer.random).replace("{a}", &thing.name).replace("{}", &value.to_string());
        Passage { title: title_of(thing), text: sentence(&GRAMMAR.filled(&wording, drawer.random)) }
    };
    let mut passages = vec![stated(&things[0], values[0]), stated(&things[1], values[1])];
    if label == Label::NotEnoughInfo {
        let silent = drawer.random.usize(..2);
        passages[silent] = without_numbers(&things[silent], drawer);
    }

    let claims_less = drawer.random.bool();
    let wording = pick(if claims_less { &measure.less } else { &measure.more }, drawer.random);
    let subject = usize::from(claims_less == (label == Label::Refutes));
    let claim = sentence(&wording.replace("{a}", &things[subject].name).replace("{b}", &things[1 - subject].name));
    // Which word of a wrong ranking is at fault is anyone's guess.
    Pair::new(passages, claim, label)
}

fn without_numbers(thing: &Thing, drawer: &mut Drawer) -> Passage {
    let is_name = |fact: &&Fact| GRAMMAR.kind(&fact.value).is_some();
    let fact = thing.kind.facts(Facts::Training, drawer.random).into_iter().find(is_name);
    let statement = Statement::with_any_value(fact.expect("every kind has a fact that names another thing"), drawer);
    evidence(thing, &[statement], false, drawer)
}

/// "Ann and Bo both live in Oslo"
fn alike(label: Label, drawer: &mut Drawer) -> Pair {
    let kind = pick(&GRAMMAR.kinds, drawer.random);
    let mut facts = kind.facts(Facts::Training, drawer.random);
    facts.sort_by_key(|fact| fact.many && label == Label::Refutes);
    let claimed = Statement::with_any_value(facts[0], drawer);
    let Some(other_fact) = facts.iter().find(|fact| fact.value != claimed.fact.value) else {
        return alike(label, drawer);
    };
    let odd = match label {
        Label::Supports => Statement::new(claimed.fact, &claimed.value, drawer),
        Label::Refutes => Statement::with_any_value(claimed.fact, drawer),
        Label::NotEnoughInfo => Statement::with_any_value(other_fact, drawer),
    };
    let filler = (label != Label::NotEnoughInfo).then(|| odd.value.clone());
    let mut things = [drawer.thing(kind), drawer.thing(kind)];
    let even = Statement::new(claimed.fact, &claimed.value, drawer);
    let passages = vec![evidence(&things[0], &[even], false, drawer), evidence(&things[1], &[odd], false, drawer)];

    drawer.random.shuffle(&mut things);
    let (names, predicate) = (format!("{} and {}", things[0].name, things[1].name), claimed.predicate(&claimed.value));
    let claim = sentence(&match drawer.random.usize(..3) {
        0 => format!("both {names} {}", plural(&predicate)),
        1 => format!("{names} both {}", plural(&predicate)),
        _ => format!("like {}, {} {predicate}", things[0].name, things[1].name),
    });
    let mut details = claimed.details(&claim, label, filler.as_deref());
    if label != Label::Supports {
        details.extend(find(&claim, "both").map(Detail::unknown));
    }
    Pair { evidence: passages, claim, label, details: Some(details) }
}

/// "lives in Oslo" as "live in Oslo".
fn plural(predicate: &str) -> String {
    let (verb, rest) = predicate.split_once(' ').unwrap_or((predicate, ""));
    let verb = match verb {
        "is" => "are",
        "was" => "were",
        "has" => "have",
        "carries" => "carry",
        "passes" | "crosses" | "reaches" => verb.trim_end_matches("es"),
        _ => verb.strip_suffix('s').unwrap_or(verb),
    };
    format!("{verb} {rest}")
}
