//! The kinds of thing and the facts of `assets/facts.toml`, and values drawn for them.

use std::{collections::HashMap, sync::LazyLock};

use fastrand::Rng;
use serde::Deserialize;

use super::Facts;

/// One fact in this many is kept out of training.
const HELD_OUT_EVERY: usize = 5;

pub static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| toml::from_str(include_str!("../../../assets/facts.toml")).expect("a test reads the grammar"));

#[derive(Deserialize)]
pub struct Grammar {
    lists: HashMap<String, Vec<String>>,
    pub kinds: Vec<Kind>,
    pub relations: Vec<Relation>,
    pub measures: Vec<Measure>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measure {
    pub of: String,
    pub range: [u32; 2],
    pub says: Vec<String>,
    pub less: Vec<String>,
    pub more: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Relation {
    pub between: [String; 2],
    pub says: Vec<String>,
    pub implies: Vec<String>,
    pub excludes: Vec<String>,
    pub beside: Vec<String>,
    pub symmetric: bool,
    pub many: bool,
}

#[derive(Deserialize)]
pub struct Kind {
    pub name: String,
    pub nouns: Vec<String>,
    facts: Vec<Fact>,
}

#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fact {
    pub value: String,
    pub says: Vec<String>,
    pub role: Option<String>,
    #[serde(default)]
    pub adjective: bool,
    #[serde(default)]
    pub many: bool,
}

/// A named thing of some kind.
#[derive(Clone)]
pub struct Thing {
    pub kind: &'static Kind,
    pub name: String,
}

/// Draws names and values for one example, and none that could be taken for an earlier one.
pub struct Drawer<'a> {
    pub random: &'a mut Rng,
    drawn: Vec<String>,
}

impl Grammar {
    pub fn kind(&'static self, name: &str) -> Option<&'static Kind> {
        self.kinds.iter().find(|kind| kind.name == name)
    }

    /// An entry of a list, with its own lists and ranges filled in.
    pub fn entry(&self, list: &str, random: &mut Rng) -> String {
        let range = list.split_once('-').and_then(|(low, high)| low.parse::<u32>().ok().zip(high.parse().ok()));
        if let Some((low, high)) = range {
            return random.u32(low..=high).to_string();
        }
        self.filled(pick(&self.lists[list], random).as_str(), random)
    }

    /// With an entry in the place of each {list}.
    pub fn filled(&self, pattern: &str, random: &mut Rng) -> String {
        let (mut rest, mut text) = (pattern, String::new());
        while let Some((before, (inner, after))) = rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
        {
            text = text + before + &self.entry(inner, random);
            rest = after;
        }
        text + rest
    }
}

impl Kind {
    /// In no order. Training gets none of the held-out ones.
    pub fn facts(&'static self, facts: Facts, random: &mut Rng) -> Vec<&'static Fact> {
        let mut all: Vec<_> =
            self.facts.iter().filter(|fact| facts == Facts::HeldOut || !self.holds_out(fact)).collect();
        random.shuffle(&mut all);
        all
    }

    pub fn holds_out(&self, fact: &Fact) -> bool {
        self.facts.iter().skip(HELD_OUT_EVERY - 1).step_by(HELD_OUT_EVERY).any(|other| other == fact)
    }
}

impl<'a> Drawer<'a> {
    /// A short list may be used up, and then its last draw has to do.
    const TRIES: usize = 50;

    pub fn new(random: &'a mut Rng) -> Self {
        Self { random, drawn: Vec::new() }
    }

    pub fn value(&mut self, list: &str) -> String {
        let mut value = String::new();
        for _ in 0..Self::TRIES {
            value = GRAMMAR.entry(list, self.random);
            if !self.drawn.iter().any(|known| known.contains(&value) || value.contains(known)) {
                break;
            }
        }
        self.drawn.push(value.clone());
        value
    }

    pub fn thing(&mut self, kind: &'static Kind) -> Thing {
        Thing { kind, name: self.value(&kind.name) }
    }

    /// Another thing of its kind, whose name often has the same first word.
    pub fn look_alike(&mut self, thing: &Thing) -> Thing {
        let mut other = self.thing(thing.kind);
        let (first, last) = (thing.name.split_once(' '), other.name.split_once(' '));
        if let Some(((first, _), (_, last))) =
            first.zip(last).filter(|_| thing.kind.name == "person" && self.random.bool())
        {
            other.name = format!("{first} {last}");
        }
        other
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.random.f32() < probability
    }
}

pub fn pick<'a, T>(items: &'a [T], random: &mut Rng) -> &'a T {
    &items[random.usize(..items.len())]
}
