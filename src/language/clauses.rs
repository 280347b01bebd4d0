//! The claim's own triples: one for each of its predicates.

use super::{syntax::Syntax, triples::of_predicate};
use crate::trace::{Triple, Word};

const MAX_CLAUSES: usize = 4;

/// "A was founded by B and sold to C" as two sentences. A claim that cannot be split safely stays whole.
pub fn split_predicates(claim: &str, tree: &[Word]) -> Option<Vec<String>> {
    let syntax = Syntax::new(claim, tree);
    let root = syntax.root().filter(|_| tree.iter().filter(|word| word.head.is_none()).count() == 1)?;
    let subject = syntax.child(root, &["nsubj"]).filter(|&subject| subject < root)?;
    let others: Vec<_> =
        syntax.children(root, &["conj"]).into_iter().filter(|&other| syntax.is_predicate(other)).collect();
    let first = syntax.trimmed(0..syntax.subtree(*others.first()?).start);
    let conjunctions = || others.iter().flat_map(|&other| syntax.children(other, &["cc"]));

    let all_must_hold =
        conjunctions().count() > 0 && conjunctions().all(|word| syntax.says(word, &["and", "but", "yet"]));
    let shares_object = first.end == root + 1 && !syntax.is_copular(root);
    let has_own_start = |&other: &usize| syntax.child(other, &["nsubj", "aux", "cop"]).is_some();
    let has_scope = first.clone().any(|word| syntax.is_negation(word) || syntax.is_quantifier(word));
    let ends_claim = syntax.trimmed(0..tree.len()).end <= syntax.subtree(*others.last()?).end;
    if !all_must_hold
        || shares_object
        || has_scope && !others.iter().all(has_own_start)
        || !ends_claim
        || others.len() >= MAX_CLAUSES
    {
        return None;
    }

    let words = |range| syntax.span(&syntax.trimmed(range)).of(claim);
    let subject_words = words(syntax.subtree(subject));
    let clause = |&other: &usize| {
        let whole = syntax.subtree(other);
        let start = syntax.child(other, &["cc"]).filter(|&word| word < other).map_or(whole.start, |word| word + 1);
        match syntax.child(other, &["nsubj"]).filter(|&subject| subject < other) {
            Some(subject) if syntax.says(subject, &["he", "she", "it", "they"]) => {
                format!("{subject_words} {}.", words(subject + 1..whole.end))
            }
            Some(_) => format!("{}.", words(start..whole.end)),
            None => {
                // "was founded by B and sold to C" lends its "was"; "was born in B and died in C" must not.
                let is_passive = syntax.child(other, &["obl:agent"]).is_some();
                let lends =
                    |&aux: &usize| !has_own_start(&other) && (is_passive || !syntax.is(aux, &["aux:pass", "cop"]));
                let lent = syntax.children(root, &["aux", "cop"]).into_iter().filter(lends);
                let lent: String = lent.map(|aux| format!("{} ", tree[aux].text)).collect();
                format!("{subject_words} {lent}{}.", words(start..whole.end))
            }
        }
    };
    Some([format!("{}.", words(first))].into_iter().chain(others.iter().map(clause)).collect())
}

/// The main predicate's triple, with all that follows the relation as its object.
pub fn claim_triple(claim: &str, tree: &[Word]) -> Triple {
    let syntax = Syntax::new(claim, tree);
    let Some(mut triple) = syntax.root().and_then(|root| of_predicate(&syntax, root, "").into_iter().next()) else {
        return Triple::whole_sentence(claim, "");
    };
    let end = syntax.trimmed(0..tree.len()).end;
    let follows_relation = triple.object.spans.first() > triple.relation.spans.last().max(triple.subject.spans.last());
    if let Some(start) =
        tree.iter().position(|word| triple.object.spans.first().is_some_and(|span| span.start == word.span.start))
        && follows_relation
    {
        triple.object = syntax.part(start..end);
    }
    triple
}
