//! The phrases of a claim: names, noun phrases, verbs, modifiers, negations and quantifiers.

use std::ops::Range;

use super::{syntax::Syntax, words::REMARK};
use crate::trace::{PhraseKind, Span, Word};

/// Each phrase is a factor of the verdict and a row on the screen, so a long claim's neighbouring phrases are merged down to this many.
const MAX_PHRASES: usize = 16;
/// Prepositions that can make a claim false by themselves.
const LOADED_PREPOSITIONS: [&str; 8] = ["before", "after", "outside", "without", "except", "against", "below", "above"];
/// Those of them that deny their object, as a negation would.
const DENYING_PREPOSITIONS: [&str; 4] = ["outside", "without", "except", "against"];
/// They tie a sentence to the one before, and claim nothing.
#[rustfmt::skip]
const CONNECTIVES: [&str; 16] = [
    "also", "however", "additionally", "furthermore", "moreover", "meanwhile", "therefore", "thus", "hence", "overall",
    "nevertheless", "nonetheless", "consequently", "notably", "indeed", "respectively",
];
const NOMINAL: [&str; 4] = ["NOUN", "PROPN", "NUM", "SYM"];

/// The noun phrase that `span` is part of, or `span` itself.
pub fn phrase_around(text: &str, tree: &[Word], span: Span) -> Span {
    let syntax = Syntax::new(text, tree);
    let nouns = (0..tree.len()).filter(|&word| syntax.tagged(word, &NOMINAL));
    let phrases = nouns.map(|noun| syntax.span(&syntax.chunk(noun))).filter(|phrase| phrase.contains(span));
    phrases.max_by_key(|phrase| phrase.len()).unwrap_or(span)
}

/// What could fill a blank: each phrase of a sentence, and each number, month and adjective within one.
pub fn candidate_answers(text: &str, tree: &[Word]) -> Vec<(Span, PhraseKind)> {
    let syntax = Syntax::new(text, tree);
    let mut spans = syntax.unmerged_phrases();
    let is_detail = |&word: &usize| syntax.tagged(word, &["NUM", "ADJ"]) || syntax.is_time(word);
    spans.extend((0..tree.len()).filter(is_detail).map(|word| tree[word].span));
    spans.sort();
    spans.dedup();
    spans.into_iter().map(|span| (span, syntax.kind(span))).collect()
}

impl Syntax<'_> {
    /// In the claim's order, and never overlapping.
    pub fn phrases(&self) -> Vec<Span> {
        let mut spans = self.whole_words(self.unmerged_phrases());
        while spans.len() > MAX_PHRASES {
            let shortest = (1..spans.len()).min_by_key(|&next| spans[next].end - spans[next - 1].start).unwrap_or(1);
            spans[shortest - 1].end = spans.remove(shortest).end;
        }
        spans
    }

    /// Joins what the parser has split of a word with hyphens, or of a date.
    fn whole_words(&self, spans: Vec<Span>) -> Vec<Span> {
        let is_date_part =
            |span: Span| self.words_in(span).all(|word| self.is_time(word) || self.tagged(word, &["NUM"]));
        let mut whole: Vec<Span> = Vec::new();
        for span in spans {
            let continues = |last: &&mut Span| match Span::new(last.end, span.start).of(self.text) {
                "" | "-" => !self.words_in(span).any(|word| self.is_negation(word)),
                " " | ", " => {
                    is_date_part(**last) && is_date_part(span) && self.has_month(Span::new(last.start, span.end))
                }
                _ => false,
            };
            match whole.last_mut().filter(continues) {
                Some(last) => last.end = span.end,
                None => whole.push(span),
            }
        }
        whole
    }

    fn unmerged_phrases(&self) -> Vec<Span> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        let mut add = |range: Range<usize>| {
            if !range.clone().any(|word| ranges.iter().any(|known| known.contains(&word))) {
                ranges.push(range);
            }
        };
        let words = || 0..self.words.len();
        // "broke out" and "took place in" have one verb each.
        let completes = |verb: usize| {
            let is_idiom = |&object: &usize| self.is_bare_noun(object) && self.says(object, &["place", "part"]);
            self.child(verb, &["compound:prt"]).or(self.child(verb, &["obj"]).filter(is_idiom)) == Some(verb + 1)
        };
        words().filter(|&word| completes(word)).for_each(|verb| add(verb..verb + 2));
        let is_attached = |word: usize| {
            self.words[word].head.is_some_and(|head| self.tagged(head, &NOMINAL) && self.chunk(head).contains(&word))
        };
        words()
            .filter(|&word| self.tagged(word, &NOMINAL) && !is_attached(word))
            .for_each(|word| add(self.chunk(word)));
        words().filter(|&word| self.tagged(word, &["ADJ"])).for_each(|word| add(self.chunk(word)));
        for word in words() {
            let is_content = self.tagged(word, &["VERB", "ADJ", "ADV"])
                && !self.says(word, &["is", "was", "has", "had", "have"])
                && !self.says(word, &CONNECTIVES);
            let is_loaded = self.is_negation(word) || self.is_quantifier(word) || self.says(word, &LOADED_PREPOSITIONS);
            if is_content || is_loaded || self.tagged(word, &NOMINAL) || self.is(word, &[REMARK]) {
                add(word..word + 1);
            }
        }
        let mut spans: Vec<_> = ranges.iter().map(|range| self.span(range)).collect();
        spans.retain(|span| span.of(self.text).contains(|c: char| c.is_alphanumeric() || "$€£%".contains(c)));
        spans.sort();
        if spans.is_empty() && !self.words.is_empty() {
            spans.push(self.span(&words()));
        }
        spans
    }

    /// The smallest phrase around `head`: its articles, adjectives and compounds, but no owner, and no preposition
    /// but the "of" in a name.
    fn chunk(&self, head: usize) -> Range<usize> {
        let joins = |&&child: &&usize| {
            let is_apart = self.is_negation(child) || self.is_quantifier(child);
            let is_date_part = self.tagged(child, &["NUM"]) && self.is(child, &["nmod:unmarked", "appos"]);
            let is_pronoun = self.is(child, &["nmod:poss"]) && self.tagged(child, &["PRON"]);
            let is_inner = self.is(child, &["det", "amod", "compound", "flat", "nummod", "punct", "nmod:desc"]);
            let is_of = |&case: &usize| self.says(case, &["of"]);
            let extends_name = [head, child].iter().all(|&word| self.tagged(word, &["PROPN"]))
                && self.child(child, &["case"]).as_ref().is_some_and(is_of);
            !is_apart && (is_inner || extends_name || is_date_part || is_pronoun || self.grades(head, child))
        };
        let children = self.all_children(head);
        let left = children.iter().rev().filter(|&&child| child < head).take_while(joins).last();
        let right = children
            .iter()
            .filter(|&&child| child > head)
            .take_while(joins)
            .filter(|&&child| !self.is(child, &["punct"]))
            .last();
        self.trimmed(
            left.map_or(head, |&child| self.subtree(child).start)
                ..right.map_or(head + 1, |&child| self.chunk(child).end),
        )
    }

    pub fn words_in(&self, span: Span) -> impl Iterator<Item = usize> + Clone {
        (0..self.words.len()).filter(move |&word| self.words[word].span.overlaps(span))
    }

    /// The word of `span` on which the others depend.
    pub fn head_of(&self, span: Span) -> Option<usize> {
        let is_top = |&word: &usize| self.words[word].head.is_none_or(|head| !self.words[head].span.overlaps(span));
        self.words_in(span).filter(is_top).max_by_key(|&word| !self.tagged(word, &["PUNCT", "DET"]))
    }

    pub fn kind(&self, span: Span) -> PhraseKind {
        match self.head_of(span) {
            _ if self.words_in(span).any(|word| self.is_negation(word)) => PhraseKind::Negation,
            _ if self.words_in(span).any(|word| self.is_quantifier(word)) => PhraseKind::Quantifier,
            Some(head) if self.is_time(head) || self.tagged(head, &["NUM", "SYM"]) => PhraseKind::Number,
            Some(head) if self.tagged(head, &["PROPN"]) => PhraseKind::Entity,
            Some(head) if self.tagged(head, &["NOUN", "PRON"]) => PhraseKind::Noun,
            Some(head) if self.tagged(head, &["VERB", "AUX"]) => PhraseKind::Verb,
            _ => PhraseKind::Modifier,
        }
    }

    /// Which of `phrases` take the fault of a negation that none of them holds: what follows it in its
    /// clause, or the verb itself where nothing else does.
    pub fn negated(&self, phrases: &[Span]) -> Vec<bool> {
        let mut negated = vec![false; phrases.len()];
        let is_held = |word: usize| phrases.iter().any(|phrase| phrase.overlaps(self.words[word].span));
        let denies = |word: usize| self.is_negation(word) || self.says(word, &DENYING_PREPOSITIONS);
        for negation in (0..self.words.len()).filter(|&word| denies(word) && !is_held(word)) {
            let clause = self.subtree(self.words[negation].head.unwrap_or(negation));
            let scope = Span::new(self.words[negation].span.end, self.span(&clause).end);
            let governed = || (0..phrases.len()).filter(|&phrase| phrases[phrase].overlaps(scope));
            let is_verb = |phrase: usize| self.kind(phrases[phrase]) == PhraseKind::Verb;
            let only_verbs = governed().all(is_verb);
            governed().filter(|&phrase| only_verbs || !is_verb(phrase)).for_each(|phrase| negated[phrase] = true);
        }
        negated
    }
}
