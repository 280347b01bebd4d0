//! Facts about one thing as an English sentence, in one of several shapes.

use super::grammar::{Drawer, Fact, GRAMMAR, Thing, pick};
use crate::{
    trace::{Label, Passage, Span, whole_span},
    train::pairs::Detail,
};

const AS_ROLE: f32 = 0.35;
const AS_ADJECTIVE: f32 = 0.7;
/// How often evidence says more of a value than the claim does, and starts with words that say nothing.
const ELABORATED: f32 = 0.25;
const WITH_ASIDE: f32 = 0.08;

/// A fact, its value, and the wording chosen for it.
#[derive(Clone)]
pub struct Statement {
    pub fact: &'static Fact,
    pub value: String,
    wording: String,
}

impl Statement {
    pub fn new(fact: &'static Fact, value: &str, drawer: &mut Drawer) -> Self {
        Self { fact, value: value.to_owned(), wording: pick(&fact.says, drawer.random).clone() }
    }

    pub fn with_any_value(fact: &'static Fact, drawer: &mut Drawer) -> Self {
        Self::new(fact, &drawer.value(&fact.value), drawer)
    }

    /// "was born in Oslo", with any words in the value's place.
    pub fn predicate(&self, value: &str) -> String {
        self.wording.replace("{}", value)
    }

    /// What is known of its words in `claim`. Where the evidence is silent on the value, it may or may not be on the verb.
    pub fn details(&self, claim: &str, label: Label, filler: Option<&str>) -> Vec<Detail> {
        let value =
            find(claim, &self.value).map(|span| Detail { span, label: Some(label), filler: filler.map(str::to_owned) });
        let words = self.wording.split(' ').chain(self.fact.role.iter().flat_map(|role| role.split(' ')));
        let unknown = words.filter(|_| label == Label::NotEnoughInfo).filter_map(|word| find(claim, word));
        value.into_iter().chain(unknown.map(Detail::unknown)).collect()
    }

    /// "in 1950" as "on 3 May 1950", and "Ann Lee" as "the poet Ann Lee".
    fn elaborate(&mut self, drawer: &mut Drawer) {
        let mut entry = |list| GRAMMAR.entry(list, drawer.random);
        self.wording = match &*self.fact.value {
            "year" => self.wording.replace("in {}", &format!("on {} {} {{}}", entry("1-28"), entry("month"))),
            "town" => self.wording.replace("{}", "the old town of {}"),
            "person" => self.wording.replace("by {}", &format!("by the {} {{}}", entry("job"))),
            _ => return,
        };
    }
}

/// A sentence of evidence, after its title. With `is_known`, an earlier one has named the thing.
pub fn evidence(thing: &Thing, statements: &[Statement], is_known: bool, drawer: &mut Drawer) -> Passage {
    let mut statements = statements.to_vec();
    for statement in &mut statements {
        if drawer.chance(ELABORATED) {
            statement.elaborate(drawer);
        }
    }
    let subject = match drawer.random.usize(..3) {
        _ if !is_known => thing.name.clone(),
        0 => thing.name.clone(),
        1 if thing.kind.name == "person" => thing.name.rsplit(' ').next().unwrap_or_default().to_owned(),
        1 => format!("the {}", thing.kind.nouns[0]),
        _ if thing.kind.name == "person" => ["he", "she"][thing.name.len() % 2].to_owned(),
        _ => "it".to_owned(),
    };
    let mut text = clause(thing, &subject, &statements, drawer);
    if drawer.chance(WITH_ASIDE) {
        text = format!("{} {text}", GRAMMAR.entry("aside", drawer.random));
    }
    Passage { title: title_of(thing), text: sentence(&text) }
}

pub fn title_of(thing: &Thing) -> String {
    capitalised(thing.name.trim_start_matches("the "))
}

/// All the statements, of which there is one at least, about `subject`, which stands for `thing`.
pub fn clause(thing: &Thing, subject: &str, statements: &[Statement], drawer: &mut Drawer) -> String {
    if let [Statement { fact: Fact { role: Some(role), .. }, value, .. }] = statements
        && drawer.chance(AS_ROLE)
    {
        return match (subject, drawer.random.bool()) {
            ("it", _) => format!("its {role} is {value}"),
            ("he", _) => format!("his {role} is {value}"),
            ("she", _) => format!("her {role} is {value}"),
            (_, true) => format!("the {role} of {subject} is {value}"),
            (_, false) => format!("{value} is the {role} of {subject}"),
        };
    }
    let (adjectives, others): (Vec<_>, Vec<_>) =
        statements.iter().partition(|statement| statement.fact.adjective && drawer.chance(AS_ADJECTIVE));
    let mut predicates = merged(others.iter().map(|statement| statement.predicate(&statement.value)));
    let relative = relative_pronoun(thing);
    if !adjectives.is_empty() {
        let words: Vec<_> = adjectives.iter().map(|statement| &*statement.value).collect();
        let start = format!("{subject} is {}", with_article(&format!("{} {}", words.join(" "), thing.kind.nouns[0])));
        return match &predicates[..] {
            [] => start,
            [only] if participle(only).is_some() => format!("{start} {}", participle(only).unwrap_or_default()),
            _ => format!("{start} {relative} {}", listed(&predicates)),
        };
    }
    let is_pronoun = matches!(subject, "he" | "she" | "it");
    if predicates.len() == 1 || drawer.random.bool() {
        return format!("{subject} {}", listed(&predicates));
    }
    let first = predicates.remove(0);
    match participle(&first) {
        Some(participle) if drawer.random.bool() => format!("{participle}, {subject} {}", listed(&predicates)),
        _ if is_pronoun => format!("{subject} {first}, and {}", listed(&predicates)),
        Some(participle) if drawer.random.bool() => format!("{subject}, {participle}, {}", listed(&predicates)),
        _ => format!("{subject}, {relative} {first}, {}", listed(&predicates)),
    }
}

/// "a town that lies in Peru"
pub fn description(thing: &Thing, predicate: &str, drawer: &mut Drawer) -> String {
    let noun = match thing.kind.name == "person" {
        true => pick(&["someone", "a person"], drawer.random).to_string(),
        false => with_article(&thing.kind.nouns[0]),
    };
    match (participle(predicate), predicate.strip_prefix("is in ")) {
        (Some(participle), _) if drawer.random.bool() => format!("{noun} {participle}"),
        (_, Some(place)) => format!("{noun} in {place}"),
        _ => format!("{noun} {} {predicate}", if thing.kind.name == "person" { "who" } else { "that" }),
    }
}

pub fn sentence(clause: &str) -> String {
    capitalised(clause) + "."
}

/// Where `claim` first has these words, in any letter case.
pub fn find(claim: &str, words: &str) -> Option<Span> {
    whole_span(&claim.to_lowercase(), &words.to_lowercase())
}

/// "was born in Oslo" and "was born in 1950" become "was born in Oslo in 1950".
fn merged(predicates: impl Iterator<Item = String>) -> Vec<String> {
    let mut merged: Vec<String> = Vec::new();
    for predicate in predicates {
        let verb = [" in ", " by ", " on "].iter().filter_map(|marker| predicate.find(marker)).min();
        let same_verb = verb.filter(|&end| end > "is".len()).and_then(|end| {
            merged.iter_mut().find(|known| known.starts_with(&predicate[..=end])).map(|known| (known, end))
        });
        match same_verb {
            Some((known, end)) => *known += &predicate[end..],
            None => merged.push(predicate),
        }
    }
    merged
}

fn participle(predicate: &str) -> Option<&str> {
    let rest = predicate.strip_prefix("was ").or(predicate.strip_prefix("is "))?;
    let (verb, _) = rest.split_once(' ')?;
    (verb.ends_with("ed") || ["born", "built", "written", "made", "held", "set"].contains(&verb)).then_some(rest)
}

fn listed(items: &[String]) -> String {
    match items {
        [] | [_] => items.concat(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

fn relative_pronoun(thing: &Thing) -> &'static str {
    if thing.kind.name == "person" { "who" } else { "which" }
}

fn with_article(noun: &str) -> String {
    let starts_with_vowel = noun.to_lowercase().starts_with(['a', 'e', 'i', 'o']);
    format!("{} {noun}", if starts_with_vowel { "an" } else { "a" })
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
