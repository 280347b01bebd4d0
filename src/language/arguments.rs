//! The subjects and objects of triples: how far a phrase reaches, and whom a clause is about.

use std::ops::Range;

use super::{syntax::Syntax, words::REMARK};
use crate::trace::{Part, Role, base_title};

const RELATIVE_PRONOUNS: [&str; 5] = ["who", "whom", "which", "that", "where"];
/// Nouns by which an article refers to its own subject, as in "the film".
const KINDS: [&str; 24] = [
    "album", "band", "book", "city", "club", "company", "country", "county", "episode", "film", "game", "group",
    "island", "language", "movie", "novel", "river", "series", "show", "single", "song", "species", "team", "town",
];

impl Syntax<'_> {
    /// The phrase that `head` heads, up to the first clause, apposition or conjunct, which give triples of their own.
    pub fn phrase(&self, head: usize) -> Range<usize> {
        let mut range = head..head + 1;
        let belongs = |&&child: &&usize| self.is(child, &["punct"]) || self.stays_with(head, child);
        for &child in self.all_children(head).iter().rev().filter(|&&child| child < head).take_while(belongs) {
            range.start = self.subtree(child).start;
        }
        for &child in self.all_children(head).iter().filter(|&&child| child > head).take_while(belongs) {
            // "Bill Gates and Paul Allen" stays whole inside a larger phrase.
            let last = self.conjuncts(child).last().copied().unwrap_or(child);
            range.end = self.phrase(last).end;
            if range.end < self.subtree(child).end {
                break;
            }
        }
        self.trimmed(range)
    }

    fn stays_with(&self, head: usize, child: usize) -> bool {
        let is_inner = ["det", "amod", "compound", "flat", "nummod", "nmod", "fixed", "dep"];
        let grades = self.is(child, &["advmod"]) && !self.is_negation(child) && !self.is_copular(head)
            || self.grades(head, child);
        self.is(child, &is_inner) || grades || self.is_part_of_name(child)
    }

    /// "very" in "is very tall", but not "also" in "is also a singer".
    pub fn grades(&self, head: usize, child: usize) -> bool {
        self.is(child, &["advmod"])
            && child + 1 == head
            && self.tagged(head, &["ADJ", "NUM"])
            && !self.is_negation(child)
    }

    /// "California" in "Los Angeles, California" and "8 Mile" in "the film 8 Mile" are no statements.
    pub fn is_part_of_name(&self, word: usize) -> bool {
        let Some(head) = self.words[word].head.filter(|_| self.is(word, &["appos"])) else { return false };
        let is_bare_name = self.tagged(word, &["PROPN", "NUM"]) && self.child(word, &["det", "nmod:poss"]).is_none();
        let follows_comma =
            self.subtree(word).take(1).chain(self.subtree(word).start.checked_sub(1)).any(|at| self.says(at, &[","]));
        is_bare_name && (self.tagged(head, &["PROPN", "NUM"]) || !follows_comma)
    }

    /// `word`, and what is coordinated with it short of a clause of its own.
    pub fn conjuncts(&self, word: usize) -> Vec<usize> {
        let others = self.children(word, &["conj"]).into_iter().filter(|&other| !self.is_predicate(other));
        [word].into_iter().chain(others).collect()
    }

    pub fn is_relative_pronoun(&self, word: usize) -> bool {
        self.says(word, &RELATIVE_PRONOUNS)
            && self.words[word].head.is_some_and(|clause| self.is(clause, &["acl", "advcl:relcl"]))
    }

    /// The head of the predicate's subject, which a participle or a conjunct borrows from further up.
    pub fn subject(&self, predicate: usize) -> Option<usize> {
        let named = self.children(predicate, &["nsubj", "csubj"]).pop();
        if let Some(named) = named.filter(|&named| !self.is_relative_pronoun(named)) {
            return Some(named);
        }
        let above = self.words[predicate].head?;
        if self.is(predicate, &["acl"]) || !self.is_predicate(above) && self.tagged(above, &["NOUN", "PROPN"]) {
            Some(self.referent(above))
        } else if self.is(predicate, &["xcomp"]) {
            self.child(above, &["obj", "iobj"]).or_else(|| self.subject(above))
        } else {
            self.subject(above)
        }
    }

    /// In "Up is a film made by Pixar", what Pixar made is Up.
    pub fn referent(&self, noun: usize) -> usize {
        let above = self.words[noun].head;
        let is_bare = self.tagged(noun, &["NOUN"]) && self.child(noun, &["det", "nmod:poss"]).is_none();
        let specifies =
            self.is(noun, &["nmod"]) && self.children(noun, &["case"]).iter().any(|&case| self.says(case, &["of"]));
        let found = if self.is_copular(noun) && self.child(noun, &["case"]).is_none() {
            self.subject(noun)
        } else if is_bare && (specifies || self.is(noun, &["conj"])) {
            above
                .map(|above| (above, self.referent(above)))
                .filter(|(above, referent)| above != referent)
                .map(|(_, referent)| referent)
        } else {
            None
        };
        found.unwrap_or(noun)
    }

    /// A subject's words, or the page's title where they stand for it.
    pub fn subject_part(&self, head: usize, title: &str) -> Part {
        let range = if self.is(head, &["csubj"]) { self.trimmed(self.subtree(head)) } else { self.phrase(head) };
        let name = base_title(title);
        let in_title = |word: usize| title.to_lowercase().split([' ', '(', ')']).any(|part| part == self.lower(word));
        let stands_for_title = match range.len() {
            1 => {
                self.says(head, &["he", "she", "it", "they"])
                    || self.tagged(head, &["PROPN"]) && name.ends_with(&format!(" {}", self.words[head].text))
            }
            2 => {
                self.says(range.start, &["the", "this"])
                    && self.tagged(head, &["NOUN"])
                    && (self.says(head, &KINDS) || in_title(head))
            }
            _ => false,
        };
        // Further on in a sentence, the owner is more often something that it has named.
        let is_owned = range.start == 0 && range.len() > 1 && self.says(0, &["its", "his", "her"]);
        let text = match (stands_for_title, is_owned) {
            (true, _) => Some(name.to_owned()),
            (_, true) => Some(format!("{name}'s {}", self.part(1..range.end).text)),
            _ => None,
        };
        let part = self.part(range);
        match text.filter(|_| !name.is_empty()) {
            Some(text) => Part { text, resolved: true, ..part },
            None => part,
        }
    }

    /// The preposition or conjunction that introduces `word`, with the rest of a fixed one ("because of").
    pub fn markers(&self, word: usize) -> Vec<usize> {
        self.children(word, &["case", "mark"])
            .into_iter()
            .filter(|&marker| marker < word)
            .flat_map(|marker| self.subtree(marker))
            .collect()
    }

    pub fn role(&self, argument: usize, markers: &[usize]) -> Role {
        let marked = |forms: &[&str]| markers.iter().any(|&marker| self.says(marker, forms));
        let is_clause = self.is_predicate(argument) && self.is(argument, &["advcl"]);
        if marked(&["because", "due", "owing"]) || is_clause && marked(&["since"]) {
            Role::Reason
        } else if self.is_time(argument) && (!markers.is_empty() || self.is(argument, &["obl"]))
            || marked(&["when", "while", "before", "after", "until", "during"])
        {
            Role::Time
        } else if is_clause && marked(&["to", "order", "so"])
            || marked(&["for"]) && !self.tagged(argument, &["PROPN", "PRON"])
        {
            Role::Purpose
        } else if !is_clause
            && marked(&["in", "at", "near", "from", "across", "outside", "inside", "throughout"])
            && self.tagged(argument, &["PROPN"])
        {
            Role::Place
        } else {
            Role::Predicate
        }
    }

    pub fn remarks(&self) -> impl Iterator<Item = usize> {
        (0..self.words.len()).filter(|&word| self.is(word, &[REMARK]))
    }
}
