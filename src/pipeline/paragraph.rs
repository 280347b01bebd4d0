//! A text as claims that each stand alone.

use anyhow::Result;

use super::{Engine, Stages};
use crate::{
    language::{
        claimed,
        fragments::{Worded, Wording},
        opens_references,
        pronouns::{Discourse, Kind, Mention},
    },
    neural::use_all_threads_by_default,
    trace::{
        Label, MAX_CLAIM_CHARS, Query, Tree,
        answer::{Claim, Layout, Statement},
    },
};

/// Two sentences that are longer than this together are checked apart.
const MAX_JOINED_CHARS: usize = 500;
/// Where the encoder hardly knows, a name of two words is more often a person's. Of a bridge or a mill it is far surer than this.
const FULL_NAME_LEAN: f32 = 0.35;

#[derive(Default)]
struct Reading {
    discourse: Discourse,
    topic: Option<String>,
    /// What the answer has said that it is about. A heading or lead-in may name something else.
    announced: Option<String>,
    /// The last claim, if it was a sentence of the same section.
    last: Option<String>,
}

impl Engine {
    /// What each of a text's statements claims, in words that stand alone. `query` says how a claim would be checked.
    pub fn claims_of(&mut self, statements: &[Statement], query: &dyn Fn(&str) -> Query) -> Result<Vec<Claim>> {
        use_all_threads_by_default();
        let mut reading = Reading::default();
        let claim = |(index, statement)| self.claim_of(statement, statements.get(index + 1), &mut reading, query);
        statements.iter().enumerate().map(claim).collect()
    }

    fn claim_of(
        &mut self,
        Statement { text, setting }: &Statement,
        next: Option<&Statement>,
        reading: &mut Reading,
        query: &dyn Fn(&str) -> Query,
    ) -> Result<Claim> {
        let mut wording = Wording { parse: &mut |text| self.stages.tree_of(text) };
        let is_cited = [setting.headings.last(), setting.lead_ins.last()]
            .into_iter()
            .flatten()
            .any(|context| opens_references(context));
        let text = match (&setting.layout, claimed(text)) {
            (Layout::Aside(aside), _) => return Ok(Claim::Skipped(aside.name().to_owned())),
            // It will be refused when it is checked.
            _ if text.chars().count() > MAX_CLAIM_CHARS => return Ok(Claim::Made(text.clone())),
            _ if is_cited && (setting.layout == Layout::Item || !wording.has_subject(text)?) => {
                return Ok(Claim::Skipped("a reference".to_owned()));
            }
            (Layout::Row(_), Err(_)) => text.clone(),
            (_, Err(reason)) => {
                reading.announced = wording.announced(text)?.or(reading.announced.take());
                return Ok(Claim::Skipped(reason.to_owned()));
            }
            (_, Ok(text)) => text,
        };
        let topic = wording.topic(setting)?.or_else(|| reading.announced.clone());
        let worded = wording.word(&text, setting, topic.as_deref(), next.map(|next| &*next.text))?;
        let (last, is_new_topic) = (reading.last.take(), topic != reading.topic);
        if let Some(topic) = topic.as_ref().filter(|_| is_new_topic || !matches!(worded, Worded::Sentence(_))) {
            reading.discourse.turn_to(topic, is_new_topic);
        }
        reading.topic = topic;
        let sentence = match worded {
            Worded::NoClaim(reason) => return Ok(Claim::Skipped(reason.to_owned())),
            Worded::Completed(claim) => return Ok(Claim::Made(claim)),
            Worded::Sentence(sentence) => sentence,
        };
        let tree = self.stages.tree_of(&sentence)?;
        let resolved =
            reading.discourse.resolve(&sentence, &tree, |mention, kind| self.stages.could_be(mention, kind))?;
        let is_short = |last: &String| last.chars().count() + resolved.text.chars().count() <= MAX_JOINED_CHARS;
        // A sentence that is not supported would pass its fault on to this one.
        let claim = match last.filter(|last| resolved.is_unsure && is_short(last) && self.supports(&query(last))) {
            Some(last) => format!("{last} {}", resolved.text),
            None => resolved.text,
        };
        reading.last = Some(claim.clone());
        Ok(Claim::Made(claim))
    }

    /// A check that fails here fails again, and is reported, as a claim of its own.
    fn supports(&mut self, query: &Query) -> bool {
        let verdict = self.check(query).ok().and_then(|trace| trace.verdict);
        verdict.is_some_and(|verdict| verdict.probs.label() == Label::Supports)
    }
}

impl Stages {
    fn tree_of(&mut self, text: &str) -> Result<Tree> {
        Ok(self.parse(&[(text.to_owned(), Vec::new())])?.remove(0))
    }

    /// No list of names tells a man from a company, but the verifier can.
    fn could_be(&mut self, mention: &Mention, kind: Kind) -> Result<bool> {
        let support = |noun: &str| -> Result<f32> {
            let passes = self.read(&format!("{} is {noun}.", mention.words), [mention.context.clone()].into_iter())?;
            let probs = passes[0].pooled.probs();
            Ok(probs.supports - probs.refutes)
        };
        let capitalised: Vec<_> = mention.words.split(' ').map(|word| word.starts_with(char::is_uppercase)).collect();
        let lean = if capitalised == [true, true] { FULL_NAME_LEAN } else { 0.0 };
        let is_person = support("a person")? + lean > support("not a person")?;
        Ok(match kind {
            Kind::Man => is_person && support("a man")? > -0.5,
            Kind::Woman => is_person && support("a woman")? > -0.5,
            Kind::Thing | Kind::Several => !is_person,
        })
    }
}
