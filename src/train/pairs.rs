//! Labelled claims, each with a sentence or two of evidence, found with no model.

use std::collections::HashMap;

use anyhow::Result;
use fastrand::Rng;
use serde::Serialize;

use super::variations::{difference, names, negated, other_value, shared_names, swapped, without};
use crate::{
    analysis::claims::{Claim, Gold},
    corpus::{Corpus, coverage, matches, terms},
    pipeline::search::Search,
    trace::{Evidence, Label, Passage, Query, Span, base_title, titled, whole_span},
};

/// A longer premise costs more than it teaches.
const MAX_PREMISE_CHARS: usize = 420;

#[derive(Clone, Serialize)]
pub struct Pair {
    pub evidence: Vec<Passage>,
    pub claim: String,
    pub label: Label,
    /// Where it is known which words are at fault. The evidence supports all that these leave out.
    pub details: Option<Vec<Detail>>,
}

/// Some words of a claim, and the verdict on them.
#[derive(Clone, Serialize)]
pub struct Detail {
    pub span: Span,
    /// `None` where they may be supported or open.
    pub label: Option<Label>,
    /// What the evidence has in their place.
    pub filler: Option<String>,
}

impl Detail {
    pub fn unknown(span: Span) -> Self {
        Self { span, label: None, filler: None }
    }

    pub fn of(claim: &str, words: &str, label: Label, filler: Option<&str>) -> Option<Self> {
        Some(Self { span: whole_span(claim, words)?, label: Some(label), filler: filler.map(str::to_owned) })
    }
}

/// The labels that the claims have, in turn.
pub fn balanced(corpus: &Corpus, claims: &[&(Claim, Gold)], count: usize) -> Result<Vec<Pair>> {
    let queue = |label| {
        let labelled = claims.iter().filter(move |(_, gold)| gold.label == Some(label));
        let mut pairs = labelled.filter_map(|labelled| Pair::of(corpus, labelled).transpose()).peekable();
        pairs.peek().is_some().then_some(pairs)
    };
    let mut queues: Vec<_> = Label::ALL.into_iter().filter_map(queue).collect();
    (0..queues.len()).cycle().take(count).map_while(|turn| queues[turn].next()).collect()
}

/// A true and a false claim about one sentence, with that sentence changed to say the false thing.
pub fn contrasts(corpus: &Corpus, claims: &[&(Claim, Gold)]) -> Result<Vec<Pair>> {
    let with = |label| claims.iter().filter(move |(_, gold)| gold.label == Some(label) && !gold.evidence.is_empty());
    let mut supported: HashMap<_, Vec<_>> = HashMap::new();
    with(Label::Supports)
        .for_each(|(claim, gold)| supported.entry(&gold.evidence[0]).or_default().push(&claim.query.claim));
    let mut pairs = Vec::new();
    for line @ (_, gold) in with(Label::Refutes) {
        let (Some(siblings), Some(refuted)) = (supported.get(&gold.evidence[0]), Pair::of(corpus, line)?) else {
            continue;
        };
        let premise = refuted.premise();
        let found = siblings.iter().find_map(|claim| Some((*claim, difference(claim, &refuted.claim, &premise)?)));
        if let Some((claim, (old, new))) = found {
            let changed = refuted.saying(&old, &new);
            let details = Detail::of(claim, &old, Label::Refutes, Some(&new)).map(|detail| vec![detail]);
            pairs.push(Pair { claim: claim.clone(), details, ..changed.clone() });
            pairs.push(Pair { label: Label::Supports, details: Some(Vec::new()), ..changed });
        }
    }
    Ok(pairs)
}

/// "Ann, a poet, lives in Oslo", from two claims about one page that each need another sentence.
pub fn joined(corpus: &Corpus, claims: &[&(Claim, Gold)], count: usize, random: &mut Rng) -> Result<Vec<Pair>> {
    let place = |gold: &Gold| gold.evidence.first().filter(|places| places.len() == 1).map(|places| places[0].clone());
    let mut described = HashMap::new();
    let mut pairs = Vec::new();
    for whole @ (claim, gold) in claims {
        let (Some(place), true) = (place(gold), pairs.len() < count) else { continue };
        let title = place.title();
        let Some(rest) = claim.query.claim.strip_prefix(base_title(&title)).filter(|rest| rest.starts_with(' ')) else {
            continue;
        };
        if let Some(what) = rest.strip_prefix(" is ").filter(|what| what.starts_with("a ") || what.starts_with("an ")) {
            described.insert(place.0, (place.1, what.trim_end_matches('.'), whole));
        } else if let Some((line, what, first)) = described.remove(&place.0)
            && line != place.1
            && rest[1..].starts_with(char::is_lowercase)
            && let (Some(first), Some(second)) = (Pair::of(corpus, first)?, Pair::of(corpus, whole)?)
        {
            let claim = format!("{}, {what},{rest}", base_title(&title));
            let label = if first.label == Label::Supports { second.label } else { first.label };
            // Half of the evidence proves nothing.
            let is_halved = label == Label::Supports && coverage(what, &second.premise()) == 0.0 && random.bool();
            let mut evidence = if is_halved { second.evidence } else { [first.evidence, second.evidence].concat() };
            random.shuffle(&mut evidence);
            pairs.push(Pair::new(evidence, claim, if is_halved { Label::NotEnoughInfo } else { label }));
        }
    }
    Ok(pairs)
}

impl Pair {
    /// Of a supported claim, every word is known to be supported.
    pub fn new(evidence: Vec<Passage>, claim: String, label: Label) -> Self {
        Self { evidence, claim, label, details: (label == Label::Supports).then(Vec::new) }
    }

    /// With its own sentences, if it brings any. `None` where the gold is more than one sentence, or one on each of two pages.
    pub fn of(corpus: &Corpus, (claim, gold): &(Claim, Gold)) -> Result<Option<Self>> {
        let (Query { claim, evidence: source, .. }, Some(label)) = (claim.query.clone(), gold.label) else {
            return Ok(None);
        };
        if let Evidence::Given(evidence) = source {
            return Ok(Some(Self::new(evidence, claim, label)).filter(|pair| !pair.evidence.is_empty()));
        }
        let mut evidence = Vec::new();
        match gold.evidence.first().map(Vec::as_slice) {
            _ if label == Label::NotEnoughInfo => evidence.extend(likely(corpus, &claim)?.into_iter().take(1)),
            Some(places) if places.len() == 1 || places.len() == 2 && places[0].0 != places[1].0 => {
                for place in places {
                    let Some(page) = corpus.page(&place.0)? else { return Ok(None) };
                    let Some(line) = page.lines.into_iter().find(|line| line.number == place.1) else {
                        return Ok(None);
                    };
                    evidence.push(Passage { title: page.title, text: line.text });
                }
            }
            _ => {}
        }
        Ok(Some(Self::new(evidence, claim, label))
            .filter(|pair| (1..=MAX_PREMISE_CHARS).contains(&pair.premise().len())))
    }

    pub fn premise(&self) -> String {
        self.evidence.iter().map(|passage| titled(&passage.title, &passage.text)).collect::<Vec<_>>().join(" ")
    }

    /// Pasted evidence has no titles. Its "it" or "the film" is what the claim is about, if the page was.
    pub fn untitle(&mut self) {
        let is_safe =
            |passage: &Passage| coverage(base_title(&passage.title), &format!("{} {}", self.claim, passage.text)) > 0.6;
        if self.evidence.iter().all(is_safe) {
            self.evidence.iter_mut().for_each(|passage| passage.title.clear());
        }
    }

    /// With this label for the claim, and for each of its marked details.
    pub fn relabelled(mut self, label: Label) -> Self {
        self.details.iter_mut().flatten().for_each(|detail| detail.label = Some(label));
        Self { label, ..self }
    }

    /// As people type in a hurry: in lower case, and with no full stop.
    pub fn type_hastily(&mut self) {
        self.claim = self.claim.trim_end_matches('.').to_ascii_lowercase();
    }

    /// With `new` in the place of `old` in the evidence.
    fn saying(&self, old: &str, new: &str) -> Self {
        let change = |passage: &Passage| Passage {
            title: swapped(&passage.title, old, new),
            text: swapped(&passage.text, old, new),
        };
        Self { evidence: self.evidence.iter().map(change).collect(), ..self.clone() }
    }

    /// One side changed, which refutes, and both, which supports.
    pub fn with_other_values(&self, random: &mut Rng) -> Vec<Self> {
        let found = other_value(&self.claim, &self.premise(), random).filter(|_| self.label == Label::Supports);
        let Some((old, new)) = found else { return Vec::new() };
        let (changed, claim) = (self.saying(old, &new), swapped(&self.claim, old, &new));
        let (one_side, claimed, found) = match random.bool() {
            true => (changed.clone(), old, &*new),
            false => (Self { claim: claim.clone(), ..self.clone() }, &*new, old),
        };
        let details = Detail::of(&one_side.claim, claimed, Label::Refutes, Some(found)).map(|detail| vec![detail]);
        vec![Self { label: Label::Refutes, details, ..one_side }, Self { claim, ..changed }]
    }

    /// A name or number that the claim has right is cut from the evidence. A refuted claim then has two faults.
    pub fn with_a_cut(&self, random: &mut Rng) -> Option<Self> {
        let ([Passage { title, text }], Some(details)) = (&self.evidence[..], &self.details) else { return None };
        let is_free = |name: &&str| {
            let is_marked = whole_span(&self.claim, name)
                .is_none_or(|span| details.iter().any(|detail| detail.span.overlaps(span)));
            !is_marked && coverage(name, title) == 0.0
        };
        let name = random.choice(shared_names(&self.claim, text).into_iter().filter(is_free).collect::<Vec<_>>())?;
        let text = without(text, name);
        let keeps_fillers =
            details.iter().filter_map(|detail| detail.filler.as_ref()).all(|filler| text.contains(filler));
        let cut = Detail::of(&self.claim, name, Label::NotEnoughInfo, None)?;
        (keeps_fillers && coverage(name, &text) == 0.0).then(|| Self {
            evidence: vec![Passage { title: title.clone(), text }],
            claim: self.claim.clone(),
            label: if self.label == Label::Refutes { Label::Refutes } else { Label::NotEnoughInfo },
            details: Some(details.iter().cloned().chain([cut]).collect()),
        })
    }

    /// A supported claim, with one of its names or numbers replaced by another that the evidence has.
    pub fn with_a_name_misplaced(&self, random: &mut Rng) -> Option<Self> {
        let premise = self.premise();
        let old = random.choice(
            names(&self.claim).into_iter().filter(|name| coverage(name, &premise) == 1.0).collect::<Vec<_>>(),
        )?;
        let is_number = |name: &str| name.contains(char::is_numeric);
        let fits = |name: &&str| is_number(name) == is_number(old) && coverage(name, &self.claim) == 0.0;
        let new = random.choice(names(&premise).into_iter().filter(fits).collect::<Vec<_>>())?;
        let claim = swapped(&self.claim, old, new);
        let details = Some(vec![Detail::of(&claim, new, Label::Refutes, Some(old))?]);
        Some(Self { evidence: self.evidence.clone(), claim, label: Label::Refutes, details })
    }

    /// With the claim as its own evidence, but for the filler of its first refuted detail.
    pub fn answered(&self) -> Option<Self> {
        let detail = self.details.as_ref()?.iter().find(|detail| detail.label == Some(Label::Refutes))?;
        let evidence =
            vec![Passage { title: String::new(), text: detail.span.replaced(&self.claim, detail.filler.as_ref()?) }];
        Some(Self { evidence, claim: self.claim.clone(), label: Label::Refutes, details: Some(vec![detail.clone()]) })
    }

    /// What the evidence has in the place of some words of the claim, if those hold a detail that it has anything for.
    pub fn answer_for(&self, span: Span) -> Option<String> {
        let detail =
            self.details.iter().flatten().find(|detail| detail.span.overlaps(span) && detail.filler.is_some())?;
        let [before, after] = [Span::new(span.start, detail.span.start), Span::new(detail.span.end, span.end)]
            .map(|rest| rest.of(&self.claim));
        Some(format!("{before}{}{after}", detail.filler.as_ref()?))
    }

    pub fn negated(&self) -> Option<Self> {
        negated(&self.claim, self.label).map(|(claim, label)| Self::new(self.evidence.clone(), claim, label))
    }

    /// The verdict on some words of the claim, which is that on the worst detail among them. `None` where it is unknown.
    pub fn verdict_on(&self, span: Span) -> Option<Label> {
        let within = || self.details.iter().flatten().filter(|detail| detail.span.overlaps(span));
        let worst = [Label::Refutes, Label::NotEnoughInfo, Label::Supports];
        let worst = worst.into_iter().find(|label| within().any(|detail| detail.label == Some(*label)));
        worst.or((self.details.is_some() && within().next().is_none()).then_some(Label::Supports))
    }

    /// A supported claim with its last words masked in the evidence, as dropping a triple does.
    pub fn masked(&self) -> Option<Self> {
        let last = terms(&self.claim).into_iter().rfind(|word| !word.is_stop_word())?.span.of(&self.claim);
        let [Passage { title, text }] = &self.evidence[..] else { return None };
        let places = matches(text, last);
        let text = places.iter().rfold(text.clone(), |text, place| place.replaced(&text, "…"));
        (self.label == Label::Supports && !places.is_empty() && coverage(last, title) == 0.0).then(|| Self {
            evidence: vec![Passage { title: title.clone(), text }],
            claim: self.claim.clone(),
            label: Label::NotEnoughInfo,
            details: Detail::of(&self.claim, last, Label::NotEnoughInfo, None).map(|detail| vec![detail]),
        })
    }

    /// With a sentence that shares words with the claim, and is about something else.
    pub fn off_subject(&self, corpus: &Corpus) -> Result<Option<Self>> {
        let subject = base_title(&self.evidence[0].title);
        let is_other = |passage: &Passage| {
            coverage(subject, &format!("{} {}", passage.title, passage.text)) < 0.5
                && passage.text.len() < MAX_PREMISE_CHARS
        };
        let is_unnamed = |passage: &Passage| coverage(base_title(&passage.title), &self.claim) < 0.6;
        let other = likely(corpus, &self.claim)?.into_iter().find(|passage| is_other(passage) && is_unnamed(passage));
        let pair = |other| Self::new(vec![other], self.claim.clone(), Label::NotEnoughInfo);
        Ok(other.filter(|_| coverage(subject, &self.claim) == 1.0).map(pair))
    }
}

/// The search's shortlist, which needs no model.
pub fn likely(corpus: &Corpus, claim: &str) -> Result<Vec<Passage>> {
    let found = Search::new(corpus.clone(), claim)?.first_hop()?.into_iter();
    Ok(found.map(|candidate| Passage { title: candidate.sentence.title, text: candidate.sentence.text }).collect())
}
