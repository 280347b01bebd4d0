//! Makes each sentence of a text stand alone, by putting names in the place of what points back.

mod mentions;

use anyhow::Result;
pub use mentions::Mention;
use mentions::{AS_PLACE, AS_SUBJECT, mention, prominence};

use super::{chatter::capitalised, syntax::Syntax};
use crate::trace::{Span, Tree};

/// How many earlier mentions a pronoun may point to.
const REMEMBERED: usize = 8;
/// A pronoun is replaced only by a mention this prominent, which leads the next that fits by this factor.
const LEAST_PROMINENCE: f32 = 0.45;
const CLEAR_LEAD: f32 = 1.5;
/// "Some customers" and "no bridge" are nothing that a later sentence could repeat.
const QUANTIFIERS: [&str; 12] =
    ["no", "some", "many", "few", "most", "several", "any", "each", "every", "other", "another", "such"];
/// With these, "it" mostly stands for nothing.
const IMPERSONAL_VERBS: [&str; 12] = [
    "seems", "seemed", "appears", "appeared", "takes", "took", "rains", "rained", "raining", "snows", "snowed",
    "depends",
];

/// What a pronoun says of the thing that it stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Man,
    Woman,
    Thing,
    Several,
}

pub struct Resolved {
    pub text: String,
    /// A pronoun was left as it is, since it could stand for several things or for none that was found.
    pub is_unsure: bool,
}

/// The mentions so far, the most prominent first.
#[derive(Default)]
pub struct Discourse(Vec<Mention>);

impl Discourse {
    /// Makes a heading's name as prominent as the last sentence's subject would be.
    pub fn turn_to(&mut self, topic: &str, is_new: bool) {
        if is_new {
            self.0.clear();
        }
        let (words, context) = (topic.to_owned(), topic.to_owned());
        let mention =
            Mention { words, context, is_plural: false, is_new: false, noun: None, kind: None, prominence: AS_SUBJECT };
        self.remember([mention].into_iter());
    }

    /// The next sentence, on its own. `fits` says whether a mention could be of a kind.
    pub fn resolve(
        &mut self,
        text: &str,
        tree: &Tree,
        mut fits: impl FnMut(&Mention, Kind) -> Result<bool>,
    ) -> Result<Resolved> {
        let syntax = Syntax::new(text, tree);
        let (mut mentions, mut changes) = (Vec::<Mention>::new(), Vec::<(Span, String)>::new());
        let mut is_unsure = false;
        for (word, head) in tree.iter().map(|word| word.head).enumerate() {
            let prominence = prominence(&syntax, word);
            let mut suits = |mention: &Mention, kind: Kind| match mention.kind {
                Some(known) => Ok(known == kind),
                None if kind == Kind::Several || mention.is_plural => Ok(kind == Kind::Several && mention.is_plural),
                None => fits(mention, kind),
            };
            let found = if let Some(kind) = pronoun(&syntax, word) {
                // "Ann praised her" is not about Ann, but "Ann sold her car" and "Ann said that she sings" may be.
                let is_object = syntax.is(word, &["obj", "iobj"]) && head == syntax.root();
                let could_bind =
                    |near: &&Mention| near.prominence > AS_PLACE && !(is_object && near.prominence == AS_SUBJECT);
                if first(mentions.iter().filter(could_bind), |near| suits(near, kind))?.is_some() {
                    continue;
                }
                let Some(mention) = self.clear_antecedent(|mention| suits(mention, kind))? else {
                    is_unsure = true;
                    // Whoever it is, they are now the most prominent, and a later pronoun is as unsure.
                    mentions.push(Mention::unknown(kind, prominence));
                    continue;
                };
                changes.push(replacement(&syntax, word, mention));
                Some(Mention { kind: Some(kind), is_new: false, ..mention.clone() })
            } else if let Some((span, mention)) = self.described(&syntax, word) {
                changes.push((span, mention.words.clone()));
                Some(Mention { is_new: false, ..mention.clone() })
            } else {
                mention(&syntax, word, prominence == AS_SUBJECT, &changes)
            };
            mentions.extend(found.map(|mention| Mention { prominence, ..mention }));
        }
        self.remember(mentions.into_iter());
        let change =
            |text: String, (span, words): &(Span, String)| span.replaced(&text, &cased(words, span.start == 0));
        Ok(Resolved { text: changes.iter().rfold(text.to_owned(), change), is_unsure })
    }

    fn clear_antecedent(&self, mut suits: impl FnMut(&Mention) -> Result<bool>) -> Result<Option<&Mention>> {
        let mut mentions = self.0.iter();
        let prominent = mentions.by_ref().take_while(|mention| mention.prominence >= LEAST_PROMINENCE);
        let Some(best) = first(prominent, &mut suits)? else { return Ok(None) };
        let rival = first(mentions.take_while(|other| other.prominence * CLEAR_LEAD > best.prominence), suits)?;
        let can_be_repeated = best
            .words
            .split(' ')
            .next()
            .is_some_and(|word| !word.is_empty() && !QUANTIFIERS.contains(&&*word.to_lowercase()));
        Ok((rival.is_none() && can_be_repeated).then_some(best))
    }

    fn remember(&mut self, mentions: impl Iterator<Item = Mention>) {
        self.0.iter_mut().for_each(|old| old.prominence /= 2.0);
        for new in mentions {
            let mut same = self.0.iter_mut().filter(|old| old.is_same(&new));
            // "Curie" is neither of two Curies.
            match same.next().filter(|first| first.words == new.words || same.next().is_none()) {
                Some(old) => {
                    old.prominence += new.prominence;
                    (old.kind, old.noun) = (new.kind.or(old.kind), new.noun.or(old.noun.take()));
                }
                None => self.0.push(new),
            }
        }
        self.0.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
        self.0.truncate(REMEMBERED);
    }

    /// "The film", where an earlier sentence has called something a film.
    fn described(&self, syntax: &Syntax, word: usize) -> Option<(Span, &Mention)> {
        let &[article] = syntax.all_children(word) else { return None };
        let mention = self.0.iter().find(|mention| mention.noun == Some(syntax.lower(word)))?;
        (article + 1 == word && syntax.says(article, &["the", "this"]))
            .then(|| (syntax.span(&(article..word + 1)), mention))
    }
}

/// The characters to replace, and the words for them. A verb that leans on the pronoun is written out.
fn replacement(syntax: &Syntax, word: usize, mention: &Mention) -> (Span, String) {
    let (span, name) = (syntax.words[word].span, &mention.words);
    if syntax.is(word, &["nmod:poss"]) {
        return (span, format!("{name}{}", if name.ends_with('s') && mention.is_plural { "'" } else { "'s" }));
    }
    let Some(next) = syntax.words.get(word + 1).filter(|next| next.span.start == span.end) else {
        return (span, name.clone());
    };
    let main_verb = next.head.map(|head| syntax.lower(head)).unwrap_or_default();
    let is_before_been = syntax.words.get(word + 2).is_some_and(|after| after.text == "been");
    let verb = match syntax.lower(word + 1).as_str() {
        "'ve" => "have",
        "'re" => "are",
        "'ll" => "will",
        "'d" if is_before_been || main_verb.ends_with("ed") || main_verb.ends_with("en") => "had",
        "'d" => "would",
        "'s" if is_before_been || next.relation == "aux" && !main_verb.ends_with("ing") => "has",
        "'s" => "is",
        _ => return (span, name.clone()),
    };
    (Span::new(span.start, next.span.end), format!("{name} {verb}"))
}

fn first<'a>(
    mentions: impl Iterator<Item = &'a Mention>,
    mut suits: impl FnMut(&Mention) -> Result<bool>,
) -> Result<Option<&'a Mention>> {
    for mention in mentions {
        if suits(mention)? {
            return Ok(Some(mention));
        }
    }
    Ok(None)
}

fn pronoun(syntax: &Syntax, word: usize) -> Option<Kind> {
    let kind = match syntax.lower(word).as_str() {
        "he" | "him" | "his" => Kind::Man,
        "she" | "her" => Kind::Woman,
        "it" | "its" => Kind::Thing,
        "they" | "them" | "their" => Kind::Several,
        _ => return None,
    };
    // The "it" of "it is said that" stands for nothing, and "It" may be a title.
    let is_impersonal = |head| {
        let is_infinitive =
            |clause: &usize| syntax.child(*clause, &["mark"]).is_some_and(|mark| syntax.says(mark, &["to", "that"]));
        let has_clause = syntax.child(head, &["ccomp", "csubj"]).is_some();
        let judges_action =
            syntax.tagged(head, &["ADJ"]) && syntax.children(head, &["xcomp", "advcl"]).iter().any(is_infinitive);
        let is_linked = syntax.child(head, &["aux:pass", "cop"]).is_some();
        is_linked && (has_clause || judges_action)
            || syntax.says(head, &IMPERSONAL_VERBS)
                && !syntax.all_children(head).iter().any(|&child| syntax.says(child, &["place"]))
    };
    let is_empty =
        syntax.is(word, &["expl"]) || syntax.says(word, &["it"]) && syntax.words[word].head.is_some_and(is_impersonal);
    // A speaker's pronouns point to what the speaker had in mind.
    let before = Span::new(0, syntax.words[word].span.start).of(syntax.text);
    let is_quoted = before.matches(['"', '“', '”']).count() % 2 == 1;
    (syntax.tagged(word, &["PRON"]) && !is_empty && !is_quoted).then_some(kind)
}

fn cased(words: &str, opens_sentence: bool) -> String {
    match words.strip_prefix("The ") {
        _ if opens_sentence => capitalised(words),
        Some(name) => format!("the {name}"),
        None => words.to_owned(),
    }
}
