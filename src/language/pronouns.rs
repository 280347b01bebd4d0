//! Makes each sentence of a text stand alone, by putting names in the place of what points back.

use anyhow::Result;

use super::syntax::Syntax;
use crate::trace::{Span, Tree, Word};

/// How many earlier mentions a pronoun may point to.
const REMEMBERED: usize = 8;
/// What a mention adds to its prominence as the subject, as an object or agent, and elsewhere. Each sentence halves the sum.
const PROMINENCE: [f32; 3] = [1.0, 0.7, 0.4];

/// What a pronoun says of the thing that it stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Man,
    Woman,
    Thing,
    Several,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub words: String,
    /// The sentence that it was first in.
    pub context: String,
    is_plural: bool,
    /// "film", after "Alien is a 1979 film".
    noun: Option<String>,
    /// What an earlier pronoun has shown it to be.
    kind: Option<Kind>,
    prominence: f32,
}

/// The mentions so far, the most prominent first.
#[derive(Default)]
pub struct Discourse(Vec<Mention>);

impl Discourse {
    /// The next sentence, on its own. `fits` says whether a mention could be of a kind.
    pub fn resolve(
        &mut self,
        text: &str,
        tree: &Tree,
        mut fits: impl FnMut(&Mention, Kind) -> Result<bool>,
    ) -> Result<String> {
        let syntax = Syntax::new(text, tree);
        let (mut own, mut changes) = (Vec::<(bool, Mention)>::new(), Vec::<(Span, String)>::new());
        for (word, &Word { head, span, .. }) in tree.iter().enumerate() {
            let is_main = |relations| syntax.is(word, relations) && head == syntax.root();
            let (is_subject, is_object) = (is_main(&["nsubj"]), is_main(&["obj", "iobj"]));
            let mut suits = |mention: &Mention, kind: Kind| match mention.kind {
                Some(known) => Ok(known == kind),
                None if kind == Kind::Several || mention.is_plural => Ok(kind == Kind::Several && mention.is_plural),
                None => fits(mention, kind),
            };
            let found = if let Some(kind) = pronoun(&syntax, word) {
                // "Ann praised her" is not about Ann, but "Ann sold her car" and "Ann said that she sings" may be.
                let within = own.iter().filter(|(is_subject, _)| !(is_object && *is_subject)).map(|(_, own)| own);
                if first(within, |mention| suits(mention, kind))?.is_some() {
                    continue;
                }
                let Some(mention) = first(self.0.iter(), |mention| suits(mention, kind))? else { continue };
                let mark = if mention.words.ends_with('s') && mention.is_plural { "'" } else { "'s" };
                changes.push((span, mention.words.clone() + if syntax.is(word, &["nmod:poss"]) { mark } else { "" }));
                Some(Mention { kind: Some(kind), ..mention.clone() })
            } else if let Some((span, mention)) = self.described(&syntax, word) {
                changes.push((span, mention.words.clone()));
                Some(mention.clone())
            } else {
                mention(&syntax, word, is_subject, &changes)
            };
            let is_agent = syntax.child(word, &["case"]).is_some_and(|case| syntax.says(case, &["by"]));
            let prominence = PROMINENCE[[is_subject, is_object || is_agent].iter().position(|is| *is).unwrap_or(2)];
            own.extend(found.map(|mention| (is_subject, Mention { prominence, ..mention })));
        }
        self.remember(own.into_iter().map(|(_, mention)| mention));
        let change =
            |text: String, (span, words): &(Span, String)| span.replaced(&text, &cased(words, span.start == 0));
        Ok(changes.iter().rfold(text.to_owned(), change))
    }

    fn remember(&mut self, mentions: impl Iterator<Item = Mention>) {
        self.0.iter_mut().for_each(|old| old.prominence /= 2.0);
        for new in mentions {
            match self.0.iter_mut().find(|old| old.words == new.words) {
                Some(old) => (old.prominence, old.kind) = (old.prominence + new.prominence, new.kind.or(old.kind)),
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
    let holds_clause =
        |head| syntax.child(head, &["ccomp", "csubj"]).is_some() && syntax.child(head, &["aux:pass", "cop"]).is_some();
    let is_empty =
        syntax.is(word, &["expl"]) || syntax.says(word, &["it"]) && syntax.words[word].head.is_some_and(holds_clause);
    (syntax.tagged(word, &["PRON"]) && !is_empty).then_some(kind)
}

/// The noun phrase that `word` heads, if it is a name or the sentence's subject.
fn mention(syntax: &Syntax, word: usize, is_subject: bool, changes: &[(Span, String)]) -> Option<Mention> {
    let is_name =
        syntax.tagged(word, &["PROPN"]) && !syntax.is(word, &["compound", "flat", "conj"]) && !syntax.is_time(word);
    let is_topic = is_subject && syntax.tagged(word, &["NOUN", "PROPN"]);
    let parts = syntax.children(word, &["det", "amod", "compound", "flat", "nummod", "nmod:poss", "conj"]);
    let of_name = syntax.children(word, &["nmod"]).into_iter().filter(|&own| {
        syntax.tagged(own, &["PROPN"]) && syntax.child(own, &["case"]).is_some_and(|case| syntax.says(case, &["of"]))
    });
    let range = parts.into_iter().chain(of_name).map(|part| syntax.subtree(part));
    let range = range.fold(word..word + 1, |all, part| all.start.min(part.start)..all.end.max(part.end));
    let span = syntax.span(&syntax.trimmed(range));
    let words = match changes.iter().find(|(changed, _)| changed.start == span.start) {
        Some((possessive, owner)) => Span::new(0, possessive.len()).replaced(span.of(syntax.text), owner),
        None => span.of(syntax.text).to_owned(),
    };
    let predicate =
        syntax.words[word].head.filter(|&head| is_subject && syntax.is_copular(head) && syntax.tagged(head, &["NOUN"]));
    let has_plural_verb = syntax.words[word].head.filter(|_| is_subject).is_some_and(|head| {
        syntax.children(head, &["cop", "aux"]).into_iter().any(|verb| syntax.says(verb, &["are", "were", "have"]))
    });
    let is_plural_noun =
        syntax.tagged(word, &["NOUN"]) && syntax.lower(word).ends_with('s') && !syntax.lower(word).ends_with("ss");
    (is_name || is_topic).then(|| Mention {
        words: match words.split_once(' ') {
            Some(("The" | "A" | "An" | "a" | "an", rest)) if !is_name => format!("the {rest}"),
            _ => words.clone(),
        },
        context: syntax.text.to_owned(),
        is_plural: syntax.child(word, &["conj"]).is_some() || is_plural_noun || has_plural_verb,
        noun: predicate.map(|head| syntax.lower(head)),
        kind: None,
        prominence: 0.0,
    })
}

fn cased(words: &str, opens_sentence: bool) -> String {
    words.strip_prefix("the ").filter(|_| opens_sentence).map_or(words.to_owned(), |rest| format!("The {rest}"))
}
