//! The things that a sentence mentions, and how prominent each is.

use super::Kind;
use crate::{language::syntax::Syntax, trace::Span};

/// What a mention adds to its prominence. Each sentence halves the sum.
pub(super) const AS_SUBJECT: f32 = 1.0;
const AS_OBJECT: f32 = 0.7;
const ELSEWHERE: f32 = 0.4;
pub(super) const AS_PLACE: f32 = 0.1;
const PLACE_PREPOSITIONS: [&str; 8] = ["in", "at", "from", "near", "over", "across", "along", "between"];

#[derive(Clone, Debug)]
pub struct Mention {
    pub words: String,
    /// The sentence that it was first in.
    pub context: String,
    pub(super) is_plural: bool,
    /// "A bridge" is none that was mentioned before.
    pub(super) is_new: bool,
    /// "film", after "Alien is a 1979 film".
    pub(super) noun: Option<String>,
    /// What an earlier pronoun has shown it to be.
    pub(super) kind: Option<Kind>,
    pub(super) prominence: f32,
}

impl Mention {
    pub(super) fn unknown(kind: Kind, prominence: f32) -> Self {
        let (words, context) = Default::default();
        Self {
            words,
            context,
            is_plural: kind == Kind::Several,
            is_new: true,
            noun: None,
            kind: Some(kind),
            prominence,
        }
    }

    /// "The Tarn Ferry" is "Tarn Ferry", and so is "the ferry". "Crane" is "Ann Crane".
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let bare = |words: &str| words.to_lowercase().trim_start_matches("the ").to_owned();
        let (name, later) = (bare(&self.words), bare(&other.words));
        let is_short_for = (other.words.starts_with("the ") || !later.contains(' '))
            && !name.contains(" of ")
            && name.ends_with(&format!(" {later}"));
        !name.is_empty() && !other.is_new && (name == later || is_short_for)
    }
}

pub(super) fn prominence(syntax: &Syntax, word: usize) -> f32 {
    let follows =
        |prepositions: &[&str]| syntax.child(word, &["case"]).is_some_and(|case| syntax.says(case, prepositions));
    if syntax.is(word, &["nsubj"]) && syntax.words[word].head == syntax.root() {
        AS_SUBJECT
    } else if syntax.is(word, &["nsubj", "obj", "iobj"]) || follows(&["by"]) {
        AS_OBJECT
    } else if follows(&PLACE_PREPOSITIONS) {
        AS_PLACE
    } else {
        ELSEWHERE
    }
}

/// The noun phrase that `word` heads, if it is a name or an argument of a verb.
pub(super) fn mention(syntax: &Syntax, word: usize, is_subject: bool, changes: &[(Span, String)]) -> Option<Mention> {
    let is_name =
        syntax.tagged(word, &["PROPN"]) && !syntax.is(word, &["compound", "flat", "conj"]) && !syntax.is_time(word);
    let is_argument = syntax.is(word, &["nsubj", "obj", "obl"]) && !syntax.is_time(word);
    let is_topic = is_argument && syntax.tagged(word, &["NOUN", "PROPN"]);
    let parts = syntax.children(word, &["det", "amod", "compound", "flat", "nummod", "nmod:poss", "conj"]);
    let of_name = syntax
        .children(word, &["nmod"])
        .into_iter()
        .filter(|&part| syntax.child(part, &["case"]).is_some_and(|case| syntax.says(case, &["of"])));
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
            Some(("The" | "A" | "An" | "a" | "an" | "This" | "These", rest)) if !is_name => format!("the {rest}"),
            _ => words.clone(),
        },
        context: syntax.text.to_owned(),
        is_new: syntax.child(word, &["det"]).is_some_and(|article| syntax.says(article, &["a", "an", "another"])),
        is_plural: syntax.child(word, &["conj"]).is_some() || is_plural_noun || has_plural_verb,
        noun: predicate.map(|head| syntax.lower(head)),
        kind: None,
        prominence: 0.0,
    })
}
