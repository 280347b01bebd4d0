//! Headings, labelled values, items and rows as whole sentences, since the verifiers were trained on nothing else.

use anyhow::Result;

use super::{
    chatter::{capitalised, claimed},
    doubt::{denies, denying_heading, supposes},
    is_closed,
    syntax::Syntax,
};
use crate::trace::{
    Tree,
    answer::{Cell, Layout, Setting, introduced},
};

const MAX_LABEL_WORDS: usize = 5;
const MAX_VALUE_WORDS: usize = 10;
const MAX_NAME_WORDS: usize = 7;
const PREPOSITIONS: [&str; 15] =
    ["after", "under", "since", "to", "by", "in", "on", "at", "for", "of", "with", "from", "as", "into", "near"];
const IRREGULAR_PARTICIPLES: [&str; 14] = [
    "born", "built", "made", "written", "known", "sold", "held", "led", "won", "found", "taken", "given", "shot",
    "rebuilt",
];
/// Past forms that never follow "was".
const ACTIVE_ONLY: [&str; 22] = [
    "was",
    "were",
    "had",
    "became",
    "began",
    "wrote",
    "took",
    "gave",
    "grew",
    "rose",
    "fell",
    "sank",
    "went",
    "died",
    "lived",
    "moved",
    "worked",
    "served",
    "studied",
    "retired",
    "graduated",
    "starred",
];
/// What follows these without a preposition is a place.
const PLACING: [&str; 5] = ["born", "died", "located", "based", "headquartered"];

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
        let has_figure = text.split(' ').count() > 2 && text.contains(char::is_numeric);
        Ok(match self.statement(text, topic)? {
            _ if asks || text.split(' ').count() < 3 && !text.contains(char::is_numeric) => {
                Worded::NoClaim("a heading")
            }
            Worded::Sentence(_)
                if !has_figure && !self.has_subject(text)? && !self.has_subject(&text.to_lowercase())? =>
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
                Ok(Worded::Completed(self.predicate(&whole, topic)?.unwrap_or_else(|| closed(&whole))))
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

    /// The first cell names what the others are about.
    fn row(&mut self, cells: &[Cell], topic: Option<&str>) -> Result<String> {
        let is_generic =
            |cell: &Cell| ["value", "details", "detail", "information"].contains(&&*cell.header.to_lowercase());
        match cells {
            [cell] => self.labelled(&cell.header, &cell.value, topic),
            [name, value] if is_generic(value) => self.labelled(&name.value, &value.value, topic),
            _ => {
                let words = |cell: &Cell| {
                    if cell.header.is_empty() { cell.value.clone() } else { format!("{}: {}", cell.header, cell.value) }
                };
                let Some((first, others)) =
                    cells.split_first().filter(|(_, others)| others.iter().all(|cell| !cell.header.is_empty()))
                else {
                    return Ok(cells.iter().map(words).collect::<Vec<_>>().join("; "));
                };
                let mut clauses = Vec::new();
                for cell in others {
                    let clause = self.labelled(&cell.header, &cell.value, Some(&first.value))?;
                    clauses.push(clause.trim_end_matches('.').replacen(
                        "The ",
                        if clauses.is_empty() { "The " } else { "the " },
                        1,
                    ));
                }
                Ok(closed(&clauses.join(", and ")))
            }
        }
    }

    /// "Opened" or "Designer", and its value.
    fn labelled(&mut self, label: &str, value: &str, topic: Option<&str>) -> Result<String> {
        let (name, value) = (lower_case_words(label), value.trim_end_matches('.'));
        let first = name.split(' ').next().unwrap_or_default();
        let sentence = if name.is_empty() {
            value.to_owned()
        } else if is_past(first) && (name == first || needs_more(&name)) {
            let auxiliary = if ACTIVE_ONLY.contains(&first) { "" } else { "was " };
            let subject = topic.map(|topic| format!("{topic} {auxiliary}")).unwrap_or_default();
            format!("{subject}{name} {}{value}", if name == first { preposition(first, value) } else { "" })
        } else {
            let verb =
                if name.ends_with('s') && !name.ends_with("ss") && !name.ends_with("us") { "include" } else { "is" };
            let owner = topic.map(|topic| format!(" of {topic}")).unwrap_or_default();
            format!("The {name}{owner} {verb} {}", self.uncapitalised(value)?)
        };
        Ok(closed(&capitalised(&sentence)))
    }

    /// "Won a prize" or "Not open to cars", after its subject.
    fn predicate(&mut self, text: &str, subject: Option<&str>) -> Result<Option<String>> {
        let (Some(subject), false) = (subject, self.has_subject(text)?) else { return Ok(None) };
        let mut words = text
            .split(' ')
            .map(str::to_lowercase)
            .skip_while(|word| ["not", "never", "also", "first"].contains(&&**word));
        let (Some(first), Some(second)) = (words.next(), words.next()) else { return Ok(None) };
        let rest = text.chars().take(1).flat_map(char::to_lowercase).chain(text.chars().skip(1)).collect::<String>();
        let before_preposition = PREPOSITIONS.contains(&&*second);
        let auxiliary = if is_past(&first) {
            if before_preposition && !ACTIVE_ONLY.contains(&&*first) { "was " } else { "" }
        } else if first.ends_with('s') && !first.ends_with("ss") && self.is_tagged(text, &first, &["VERB", "AUX"])? {
            ""
        } else if before_preposition && self.is_tagged(text, &first, &["ADJ"])? {
            "is "
        } else {
            return Ok(None);
        };
        // "Related topics" has a participle too, but is a noun phrase.
        let is_attribute = is_past(&first) && !before_preposition && text.split(' ').count() < 3;
        Ok((!is_attribute).then(|| closed(&capitalised(&format!("{subject} {auxiliary}{rest}")))))
    }

    pub fn has_subject(&mut self, text: &str) -> Result<bool> {
        let tree = (self.parse)(text)?;
        let syntax = Syntax::new(text, &tree);
        Ok(syntax.root().is_some_and(|root| syntax.child(root, &["nsubj", "csubj", "expl"]).is_some()))
    }

    /// It names a thing or an amount, and is no sentence or instruction.
    fn is_short_phrase(&mut self, text: &str) -> Result<bool> {
        let tree = (self.parse)(text)?;
        let is_verbal = tree.iter().any(|word| word.head.is_none() && word.tag == "VERB");
        let opens_as_order = text.split(' ').nth(1).is_some_and(|second| ["the", "a", "your"].contains(&second));
        Ok(text.split(' ').count() <= MAX_VALUE_WORDS && !is_verbal && !opens_as_order && !self.has_subject(text)?)
    }

    fn is_tagged(&mut self, text: &str, word: &str, tags: &[&str]) -> Result<bool> {
        let tree = (self.parse)(text)?;
        Ok(tree.iter().find(|found| found.text.to_lowercase() == word).is_some_and(|found| tags.contains(&&*found.tag)))
    }

    /// Headings and labels have capitals whatever they say, so the tagger sees them in lower case.
    fn is_name(&mut self, text: &str) -> Result<bool> {
        let words: Vec<_> = text.split(' ').collect();
        let is_small = |word: &&str| PREPOSITIONS.contains(word) || ["the", "and", "de", "van", "von"].contains(word);
        let is_capitalised = words.iter().all(|word| is_small(word) || !word.starts_with(char::is_lowercase));
        if !is_capitalised || words.len() > MAX_NAME_WORDS || text.contains(':') || is_past(&words[0].to_lowercase()) {
            return Ok(false);
        }
        let tree = (self.parse)(&format!("We talked about {}.", text.to_lowercase()))?;
        Ok(tree.iter().any(|word| word.tag == "PROPN"))
    }

    fn uncapitalised(&mut self, value: &str) -> Result<String> {
        let (first, rest) = value.split_at(value.find(' ').unwrap_or(value.len()));
        let is_common = !rest.trim_start().starts_with(char::is_uppercase) && !self.is_name(first)?;
        Ok(if is_common { lower_case_words(first) + rest } else { value.to_owned() })
    }
}

/// What stands under it is denied, supposed or only reported.
fn changes_meaning(context: &str) -> bool {
    denies(context) || supposes(context)
}

/// What joins "opened" to "1911", "3 May 1911" or "Ann Crane", with its space.
fn preposition(participle: &str, value: &str) -> &'static str {
    let words: Vec<_> = value.split([' ', ',']).collect();
    if PREPOSITIONS.contains(&words[0]) {
        ""
    } else if words.len() > 2 && words.iter().take(2).any(|word| word.parse::<u8>().is_ok()) {
        "on "
    } else if value.contains(char::is_numeric) || PLACING.contains(&participle) {
        "in "
    } else {
        "by "
    }
}

/// It breaks off where an object should follow.
fn needs_more(lead_in: &str) -> bool {
    let verbs = [
        "include",
        "includes",
        "included",
        "including",
        "is",
        "are",
        "was",
        "were",
        "has",
        "have",
        "that",
        "can",
        "should",
        "must",
    ];
    lead_in.rsplit_once(' ').is_some_and(|(_, last)| PREPOSITIONS.contains(&last) || verbs.contains(&last))
}

fn is_past(word: &str) -> bool {
    let is_regular = word.len() > 3 && word.ends_with("ed") && !word.ends_with("eed");
    is_regular || IRREGULAR_PARTICIPLES.contains(&word) || ACTIVE_ONLY.contains(&word)
}

/// "ISBN" and "WiFi" keep their capitals.
fn lower_case_words(text: &str) -> String {
    let lower =
        |word: &str| if word.chars().skip(1).any(char::is_uppercase) { word.to_owned() } else { word.to_lowercase() };
    text.split(' ').map(lower).collect::<Vec<_>>().join(" ")
}

fn closed(text: &str) -> String {
    if is_closed(text) { text.to_owned() } else { format!("{}.", text.trim_end_matches([':', ',', ';'])) }
}
