//! A year or an amount, and a bound, range, decade or century that does or does not hold it.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::{
    Facts,
    grammar::{Drawer, Fact, GRAMMAR, pick},
    wording::{find, sentence},
};
use crate::{
    trace::{Label, Passage},
    train::pairs::{Detail, Pair},
};

const YEARS: RangeInclusive<u32> = 1620..=2020;
const AMOUNTS: RangeInclusive<u32> = 12..=900;
/// How far from the true year, and in percent from the true amount, a range may be drawn.
const SPREAD: u32 = 40;

/// Some words, and the numbers of which they are true.
struct Range {
    words: String,
    holds: RangeInclusive<u32>,
}

/// For NOT ENOUGH INFO, the evidence has the range and the claim a number within it.
pub fn comparison(label: Label, random: &mut Rng) -> Pair {
    let mut drawer = Drawer::new(random);
    let kind = pick(&GRAMMAR.kinds, drawer.random);
    let is_numeric = |fact: &&Fact| match &*fact.value {
        "year" => fact.says.iter().all(|wording| wording.ends_with(" in {}")),
        "count" | "thousands" => true,
        _ => false,
    };
    let Some(fact) = kind.facts(Facts::Training, drawer.random).into_iter().find(is_numeric) else {
        return comparison(label, drawer.random);
    };
    let (name, is_year) = (drawer.thing(kind).name, fact.value == "year");
    let value = drawer.random.u32(if is_year { YEARS } else { AMOUNTS });
    let range = loop {
        let range = if is_year { period_near(value, drawer.random) } else { amount_near(value, drawer.random) };
        if range.holds.contains(&value) == (label != Label::Refutes) {
            break range;
        }
    };
    let exact = if is_year { format!("in {value}") } else { value.to_string() };
    let (claimed, found) = if label == Label::NotEnoughInfo { (exact, range.words) } else { (range.words, exact) };
    let mut worded = |words: &str| {
        let wording = pick(&fact.says, drawer.random).replace(if is_year { "in {}" } else { "{}" }, words);
        sentence(&format!("{name} {wording}"))
    };
    let (claim, text) = (worded(&claimed), worded(&found));
    let filler = Some(found.trim_start_matches("in ").to_owned());
    let details = find(&claim, &claimed).map(|span| vec![Detail { span, label: Some(label), filler }]);
    Pair { evidence: vec![Passage { title: String::new(), text }], claim, label, details }
}

fn period_near(year: u32, random: &mut Rng) -> Range {
    let near = random.u32(year - SPREAD..=year + SPREAD);
    let (decade, century, end) = (near / 10 * 10, near / 100 + 1, near + random.u32(2..SPREAD));
    let (words, holds) = match random.usize(..5) {
        0 => (format!("before {near}"), 0..=near - 1),
        1 => (format!("after {near}"), near + 1..=u32::MAX),
        2 => (format!("in the {decade}s"), decade..=decade + 9),
        3 => (
            format!("in the {century}{} century", if century == 21 { "st" } else { "th" }),
            century * 100 - 100..=century * 100 - 1,
        ),
        _ => (format!("between {near} and {end}"), near..=end),
    };
    Range { words, holds }
}

fn amount_near(amount: u32, random: &mut Rng) -> Range {
    let step = if amount < 100 { 5 } else { 50 };
    let near = (amount * random.u32(100 - SPREAD..=100 + SPREAD) / 100).next_multiple_of(step);
    let end = near + step * random.u32(1..=3);
    let (words, holds) = match random.usize(..5) {
        0 => (format!("{} {near}", pick(&["more than", "over"], random)), near + 1..=u32::MAX),
        1 => (format!("{} {near}", pick(&["less than", "fewer than", "under"], random)), 0..=near - 1),
        2 => (format!("at least {near}"), near..=u32::MAX),
        3 => (format!("at most {near}"), 0..=near),
        _ => (format!("between {near} and {end}"), near..=end),
    };
    Range { words, holds }
}
