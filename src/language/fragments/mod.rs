//! Headings, labelled values, items and rows as whole sentences, since the verifiers were trained on nothing else.

mod grammar;
mod labels;

use anyhow::Result;
use grammar::{closed, is_past, needs_more};

use super::{
    chatter::{capitalised, claimed},
    doubt::{denies, denying_heading, supposes},
    is_closed,
};
use crate::trace::{
    Tree,
    answer::{Layout, Setting, introduced},
};

const MAX_LABEL_WORDS: usize = 5;

pub enum Worded {
    /// It had a subject, which later pronouns may point to.
    Sentence(String),
    Completed(String),
    NoClaim(&'static str),
}

pub struct Wording<'a> {
    pub parse: &'a mut dyn FnMut(&str) -> Result<Tree>,
}

impl Wording<'_> {
    /// The name that the innermost lead-in or heading gives to what is talked about.
    pub fn topic(&mut self, setting: &Setting) -> Result<Option<String>> {
        for context in setting.headings.iter().chain(&setting.lead_ins).rev() {
            let name = context.trim_end_matches([':', '.']);
            let topic = if self.is_name(name)? { Some(name.to_owned()) } else { self.announced(context)? };
            if topic.is_some() {
                return Ok(topic);
            }
        }
        Ok(None)
    }

    /// The name in "Here is what I found about Selby Pier:".
    pub fn announced(&mut self, text: &str) -> Result<Option<String>> {
        let leads = [" about ", "verview of ", "ummary of "];
        let Some((_, name)) = leads.iter().find_map(|lead| text.trim_end_matches([':', '.']).split_once(lead)) else {
            return Ok(None);
        };
        Ok(self.is_name(name)?.then(|| name.to_owned()))
    }

    /// `next` is the statement that `text` introduces, if it is a lead-in.
    pub fn word(&mut self, text: &str, setting: &Setting, topic: Option<&str>, next: Option<&str>) -> Result<Worded> {
        let worded = match &setting.layout {
            Layout::Row(cells) => Worded::Completed(self.row(cells, topic)?),
            Layout::Heading => self.heading(text, topic)?,
            Layout::LeadIn if !is_closed(text) && !text.contains(": ") => self.lead_in(text, next)?,
            Layout::Item | Layout::LeadIn => self.item(text, setting, topic)?,
            _ => self.statement(text, topic)?,
        };
        let contexts: Vec<_> = denying_heading(setting).into_iter().chain(&setting.lead_ins).collect();
        let those_that = |test: fn(&str) -> bool| {
            contexts.iter().copied().filter(|context| test(context)).cloned().collect::<Vec<_>>()
        };
        let (conditions, denials) = (those_that(supposes), those_that(denies));
        Ok(match worded {
            Worded::Sentence(text) if !conditions.is_empty() => Worded::Sentence(introduced(&conditions, &text)),
            Worded::Sentence(text) if setting.layout == Layout::Item && !denials.is_empty() => {
                Worded::Sentence(introduced(&denials, &format!("that {text}")))
            }
            other => other,
        })
    }

    fn heading(&mut self, text: &str, topic: Option<&str>) -> Result<Worded> {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let text = text.split_once(". ").filter(|(number, _)| number.len() <= 2).map_or(text, |(_, rest)| rest);
        let asks = ["How ", "Why ", "What ", "When ", "Where ", "Who "].iter().any(|word| text.starts_with(word));
        let has_figure = text.contains(['%', '$', '€', '£'])
            || text.split(' ').any(|word| word.matches(char::is_numeric).count() > 2);
        let opens_with_verb = text.split(' ').next().is_some_and(|first| is_past(&first.to_lowercase()));
        let states = (has_figure || opens_with_verb) && text.split(' ').count() > 2;
        Ok(match self.statement(text, topic)? {
            _ if asks || text.split(' ').count() < 3 && !text.contains(char::is_numeric) => {
                Worded::NoClaim("a heading")
            }
            Worded::Sentence(_)
                if !states && !self.has_subject(text)? && !self.has_subject(&text.to_lowercase())? =>
            {
                Worded::NoClaim("a heading")
            }
            Worded::Completed(_) if text.contains(": ") && !text.contains(char::is_numeric) => {
                Worded::NoClaim("a heading")
            }
            worded => worded,
        })
    }

    /// Items that are no sentences are checked with their lead-in. Before others it is checked by itself.
    fn lead_in(&mut self, text: &str, next: Option<&str>) -> Result<Worded> {
        let clause = text.trim_end_matches(':');
        let points_ahead =
            ["following", "follows", "these", "below"].iter().any(|cue| clause.to_lowercase().contains(cue));
        let stands_alone = self.has_subject(clause)? && !needs_more(clause) && !changes_meaning(clause);
        Ok(
            if stands_alone
                && (!points_ahead || clause.contains(char::is_numeric))
                && self.has_subject(next.unwrap_or(clause))?
            {
                Worded::Sentence(closed(clause))
            } else {
                Worded::NoClaim("a lead-in, read with its items")
            },
        )
    }

    fn item(&mut self, text: &str, setting: &Setting, topic: Option<&str>) -> Result<Worded> {
        let lead_in =
            setting.lead_ins.last().filter(|lead_in| !is_closed(lead_in)).and_then(|lead_in| claimed(lead_in).ok());
        let lead_in =
            lead_in.as_deref().map(|lead_in| lead_in.trim_end_matches(':')).filter(|lead_in| Some(*lead_in) != topic);
        let is_fragment = !self.has_subject(text)?;
        let value = text.trim_end_matches([',', ';']);
        match lead_in {
            Some(lead_in) if is_fragment && needs_more(lead_in) => {
                let whole = format!("{lead_in} {}", self.uncapitalised(value)?);
                Ok(self.predicate(&whole, topic)?.map_or_else(|| Worded::Sentence(closed(&whole)), Worded::Completed))
            }
            Some(lead_in) if is_fragment && !is_closed(text) && self.has_subject(lead_in)? && !text.contains(": ") => {
                Ok(Worded::Completed(closed(&format!("{lead_in}: {}", self.uncapitalised(value)?))))
            }
            _ => match (self.statement(text, topic)?, lead_in) {
                (Worded::Sentence(_), Some(label))
                    if !is_closed(text) && self.is_short_phrase(label)? && self.is_short_phrase(text)? =>
                {
                    Ok(Worded::Completed(self.labelled(label, value, topic)?))
                }
                (worded, _) => Ok(worded),
            },
        }
    }

    fn statement(&mut self, text: &str, topic: Option<&str>) -> Result<Worded> {
        let label = text.split_once(": ").filter(|(label, _)| label.split(' ').count() <= MAX_LABEL_WORDS);
        let Some((label, value)) = label else {
            return Ok(self.predicate(text, topic)?.map_or_else(|| Worded::Sentence(closed(text)), Worded::Completed));
        };
        let is_name = self.is_name(label)?;
        if label.contains(' ') && self.has_subject(label)? || changes_meaning(label) {
            Ok(Worded::Sentence(closed(text)))
        } else if self.has_subject(value)? {
            // "Safety: The pier has rails" claims nothing about safety.
            let needs_label = is_name || label.contains(char::is_numeric);
            Ok(Worded::Sentence(closed(&if needs_label { text.to_owned() } else { capitalised(value) })))
        } else if let Some(sentence) = self.predicate(value, if is_name { Some(label) } else { topic })? {
            Ok(Worded::Completed(sentence))
        } else if is_name || label.contains(char::is_numeric) || !self.is_short_phrase(value)? {
            Ok(Worded::Completed(closed(text)))
        } else {
            Ok(Worded::Completed(self.labelled(label, value, topic)?))
        }
    }
}

/// What stands under it is denied, supposed or only reported.
fn changes_meaning(context: &str) -> bool {
    denies(context) || supposes(context)
}
