//! Asking for a phrase, as a cloze and as a question, and putting an answer in its place.

use super::syntax::Syntax;
use crate::trace::{BLANK, PhraseKind, Probe, Role, Span, Word, squeezed};

/// A probe for each of the claim's phrases, or for each of `given` in its order.
pub fn probes(claim: &str, tree: &[Word], given: Option<&[Span]>) -> Vec<Probe> {
    let syntax = Syntax::new(claim, tree);
    let spans = given.map_or_else(|| syntax.phrases(), <[Span]>::to_vec);
    let probe = |(&span, negated): (&Span, bool)| Probe {
        text: span.of(claim).to_owned(),
        span,
        kind: syntax.kind(span),
        negated,
        cloze: span.replaced(claim, BLANK),
        question: question(&syntax, span),
    };
    spans.iter().zip(syntax.negated(&spans)).map(probe).collect()
}

/// The claim with `answer` for the phrase. With no answer, the phrase gives way to words that claim nothing.
pub fn fill(claim: &str, probe: &Probe, answer: Option<&str>) -> String {
    let vague = match probe.kind {
        PhraseKind::Verb => "did something with",
        PhraseKind::Modifier => "",
        _ if probe.is_operator() => "",
        _ => "something",
    };
    squeezed(&probe.span.replaced(claim, answer.unwrap_or(vague)))
}

fn question(syntax: &Syntax, phrase: Span) -> String {
    let (text, kind) = (syntax.text, syntax.kind(phrase));
    let head = syntax.head_of(phrase);
    let markers = head.map(|head| syntax.markers(head)).unwrap_or_default();
    let role = head.map_or(Role::Predicate, |head| syntax.role(head, &markers));
    // "in 1975" is asked for by "when", but "after 1975" keeps its preposition.
    let absorbed = markers
        .first()
        .filter(|&&marker| matches!(role, Role::Time | Role::Place) && syntax.says(marker, &["in", "on", "at"]));
    let asker = match kind {
        _ if absorbed.is_some() && role == Role::Place => "where",
        PhraseKind::Number if head.is_some_and(|head| syntax.is_time(head)) => "when",
        _ if absorbed.is_some() => "when",
        PhraseKind::Number => "how many",
        PhraseKind::Entity => "who or what",
        PhraseKind::Verb => "did what",
        PhraseKind::Modifier => "how",
        PhraseKind::Negation | PhraseKind::Quantifier if syntax.words_in(phrase).count() == 1 => "really",
        PhraseKind::Noun | PhraseKind::Negation | PhraseKind::Quantifier => "what",
    };
    let gap = Span::new(
        absorbed.map_or(phrase.start, |&marker| syntax.words[marker].span.start.min(phrase.start)),
        phrase.end,
    );

    // With an auxiliary to move, the question takes its usual order; otherwise it echoes the claim.
    let auxiliary =
        syntax.root().and_then(|root| syntax.child(root, &["aux", "cop"])).map(|word| syntax.words[word].span);
    let is_nominal = matches!(kind, PhraseKind::Entity | PhraseKind::Noun | PhraseKind::Number);
    let asked = match auxiliary.filter(|auxiliary| is_nominal && auxiliary.end <= gap.start) {
        Some(auxiliary) => {
            format!("{asker} {} {}", auxiliary.of(text), auxiliary.replaced(&gap.replaced(text, ""), ""))
        }
        None => gap.replaced(text, asker),
    };
    let asked = squeezed(asked.trim_end_matches(['.', '!', '?', ' ']));
    let mut letters = asked.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['?']).collect()
}
