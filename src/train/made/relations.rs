//! A relation between two things, claimed in other words, the wrong way round, or of a third thing.

use fastrand::Rng;

use super::{
    grammar::{Drawer, GRAMMAR, Relation, pick},
    wording::{find, sentence},
};
use crate::{
    trace::{Label, Passage},
    train::pairs::{Detail, Pair},
};

/// How often a false claim has the relation the wrong way round, where it can have.
const REVERSED: f32 = 0.75;
/// How often the evidence also names a third thing.
const WITH_DISTRACTOR: f32 = 0.6;

pub fn relation(label: Label, random: &mut Rng) -> Pair {
    let mut drawer = Drawer::new(random);
    let relation = pick(&GRAMMAR.relations, drawer.random);
    let [a, b, c] = [0, 1, 1].map(|side| drawer.value(&relation.between[side]));
    let is_reversible = relation.between[0] == relation.between[1] && !relation.symmetric;
    let is_excluded =
        label == Label::Refutes && !relation.excludes.is_empty() && (relation.many || drawer.random.bool());
    let (subject, object) = match label {
        _ if is_excluded => (&a, &b),
        Label::Supports if relation.symmetric && drawer.random.bool() => (&b, &a),
        Label::Supports => (&a, &b),
        Label::Refutes if is_reversible && (relation.many || drawer.chance(REVERSED)) => (&b, &a),
        _ if relation.many == (label == Label::NotEnoughInfo) => (&a, &c),
        _ => return self::relation(label, drawer.random),
    };
    let worded = |wordings: &[String], [a, b]: [&str; 2], random: &mut Rng| {
        let named = pick(wordings, random).replace("{a}", a).replace("{b}", b).replace("{c}", &c);
        sentence(&GRAMMAR.filled(&named, random))
    };
    let mut texts = vec![worded(&relation.says, [&a, &b], drawer.random)];
    if !relation.beside.is_empty() && drawer.chance(WITH_DISTRACTOR) {
        texts.push(worded(&relation.beside, [&a, &b], drawer.random));
        drawer.random.shuffle(&mut texts);
    }
    let claim =
        worded(if is_excluded { &relation.excludes } else { relation.claimed() }, [subject, object], drawer.random);
    // Each name that stands in another's place is at fault.
    let misplaced = [(subject, &a), (object, &b)].into_iter().filter(|(claimed, found)| claimed != found);
    let detail = |(claimed, found): (&String, &String)| {
        Some(Detail { span: find(&claim, claimed)?, label: Some(label), filler: Some(found.clone()) })
    };
    let details = (!is_excluded).then(|| misplaced.filter(|_| label != Label::Supports).filter_map(detail).collect());
    let evidence = texts.into_iter().map(|text| Passage { title: String::new(), text }).collect();
    Pair { evidence, claim, label, details }
}

impl Relation {
    fn claimed(&self) -> &[String] {
        if self.implies.is_empty() { &self.says } else { &self.implies }
    }
}
