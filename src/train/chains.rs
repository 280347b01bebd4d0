//! Two-hop claims about invented names. Nine FEVER claims in ten need one sentence, so FEVER alone teaches no chains.

use fastrand::Rng;

use crate::trace::{Evidence, Label, Passage, Query};

/// The ways to reach one kind of bridge entity, and the things that can be said of it.
struct Family {
    /// What follows the subject, before the bridge.
    links: &'static [&'static str],
    /// What follows the bridge in its own sentence, how a claim describes it by that, and values that exclude each other.
    facts: &'static [(&'static str, &'static str, &'static [&'static str])],
    /// Each of these may end the bridge's name.
    endings: &'static [&'static str],
}

const COUNTRIES: &[&str] =
    &["Norway", "Chile", "Kenya", "Japan", "Portugal", "Canada", "India", "Hungary", "Peru", "Egypt"];
const CITIES: &[&str] =
    &["Oslo", "Lima", "Nairobi", "Osaka", "Lisbon", "Toronto", "Madras", "Vienna", "Dublin", "Perth"];
const YEARS: &[&str] = &["1851", "1887", "1902", "1926", "1938", "1949", "1957", "1964", "1973", "1988"];

const FAMILIES: [Family; 3] = [
    Family {
        links: &[
            "is a novel by",
            "was directed by",
            "was founded by",
            "is married to",
            "was designed by",
            "is a song written by",
            "was coached by",
            "is named after",
            "was discovered by",
            "is the daughter of",
            "was produced by",
            "stars",
        ],
        facts: &[
            ("is a writer from {}", "a writer from {}", COUNTRIES),
            ("was born in {}", "someone who was born in {}", CITIES),
            ("was born in {}", "a person born in {}", YEARS),
            ("died in {} after a long illness", "someone who died in {}", YEARS),
            ("is a retired teacher who is a native of {}", "a native of {}", COUNTRIES),
        ],
        endings: &[],
    },
    Family {
        links: &[
            "was born in",
            "is a museum located in",
            "took place in",
            "is a festival held in",
            "grew up in",
            "was filmed in",
            "is a company based in",
            "is buried in",
        ],
        facts: &[
            ("is a town in {}", "a town in {}", COUNTRIES),
            ("is the largest port of {}", "the largest port of {}", COUNTRIES),
            ("is a village that was founded in {}", "a village founded in {}", YEARS),
            ("lies in the north of {}", "a place in {}", COUNTRIES),
        ],
        endings: &["", "", " County", " Bay"],
    },
    Family {
        links: &[
            "works for",
            "was published by",
            "is owned by",
            "is a member of",
            "was built by",
            "is a brand of",
            "signed with",
            "was released by",
        ],
        facts: &[
            ("is a company headquartered in {}", "a company headquartered in {}", CITIES),
            ("was established in {}", "an organisation established in {}", YEARS),
            ("is a firm from {}", "a firm from {}", COUNTRIES),
            ("was dissolved in {}", "a group that was dissolved in {}", YEARS),
        ],
        endings: &[" Group", " Media", " Works", ""],
    },
];

/// Every fourth link and fact is kept out of training, to score on.
pub fn chain(label: Label, held_out: bool, random: &mut Rng) -> Query {
    let family = &FAMILIES[random.usize(..FAMILIES.len())];
    let mut pick = |count: usize| {
        random.choice((0..count).filter(|at| (at % 4 == 3) == held_out).collect::<Vec<_>>()).unwrap_or(0)
    };
    let (link, (fact, description, values)) =
        (family.links[pick(family.links.len())], family.facts[pick(family.facts.len())]);
    let (claimed, other) = {
        let first = random.usize(..values.len());
        (values[first], values[(first + random.usize(1..values.len())) % values.len()])
    };
    let subject = format!("{} {}", word(random), word(random));
    let [bridge, stranger] = [(); 2].map(|()| match random.choice(family.endings) {
        Some(ending) => word(random) + ending,
        None => format!("{} {}", word(random), word(random)),
    });

    let about = |name: &str, value: &str| Passage {
        title: name.to_owned(),
        text: format!("{name} {}.", fact.replace("{}", value)),
    };
    let mut sentences = vec![Passage { title: subject.clone(), text: format!("{subject} {link} {bridge}.") }];
    match label {
        Label::Supports => sentences.push(about(&bridge, claimed)),
        Label::Refutes => sentences.push(about(&bridge, other)),
        Label::NotEnoughInfo if random.f32() < 0.15 => {}
        Label::NotEnoughInfo => sentences.push(about(&stranger, if random.f32() < 0.7 { claimed } else { other })),
    }
    // A bystander, of whom the opposite holds.
    if random.f32() < 0.3 {
        let bystander = format!("{} {}", word(random), word(random));
        sentences.push(about(&bystander, if label == Label::Supports { other } else { claimed }));
    }
    random.shuffle(&mut sentences);
    Query {
        evidence: Evidence::Given(sentences),
        ..Query::new(format!("{subject} {link} {}.", description.replace("{}", claimed)))
    }
}

fn word(random: &mut Rng) -> String {
    const STARTS: [&str; 14] =
        ["Bar", "Cal", "Dor", "El", "Fen", "Gal", "Hes", "Kor", "Lun", "Mar", "Nev", "Ors", "Tal", "Vin"];
    const MIDDLES: [&str; 6] = ["", "a", "e", "i", "o", "u"];
    const ENDS: [&str; 10] = ["den", "lia", "mont", "nor", "ra", "sey", "ton", "vik", "wen", "zo"];
    [&STARTS[..], &MIDDLES, &ENDS].map(|part| part[random.usize(..part.len())]).concat()
}
