//! Rules that read triples off a dependency tree.

use std::ops::Range;

use super::{brackets::dates, syntax::Syntax};
use crate::trace::{Part, Role, Triple, Word};

/// A longer direct object is left out of the relation of the triples for its verb's other arguments.
const MAX_OBJECT_IN_RELATION: usize = 5;

/// Nouns that make an adverb with their preposition, as in "in turn", and are no object.
const ADVERBIAL_NOUNS: [&str; 8] =
    ["turn", "addition", "fact", "general", "particular", "contrast", "example", "instance"];
/// They stand for words elsewhere in the sentence, so a triple that hangs on one says nothing alone.
const WH_WORDS: [&str; 6] = ["what", "which", "who", "whom", "where", "whose"];

/// A relation that starts with one of these, or has two of the next in a row, comes from a wrong tree.
const NO_VERBS: [&str; 9] = ["", "of", "from", "like", "how", "with", "in", "at", "by"];
const COPULAS: [&str; 4] = ["is", "are", "was", "were"];
/// What they grade or point at is elsewhere.
const NO_OBJECTS: [&str; 8] = ["very", "so", "too", "more", "most", "this", "that", "those"];

/// A triple without its subject.
struct Statement {
    relation: Vec<usize>,
    object: Range<usize>,
    role: Role,
}

/// A sentence that gives no triple becomes one whole, so that nothing is lost.
pub fn triples(text: &str, tree: &[Word], title: &str) -> Vec<Triple> {
    let syntax = Syntax::new(text, tree);
    let mut triples = Vec::new();
    for (word, token) in tree.iter().enumerate() {
        if syntax.is_predicate(word) && !continues_verb(&syntax, word) {
            triples.extend(of_predicate(&syntax, word, title));
        }
        if let Some(head) = token.head.filter(|_| renames(&syntax, word)) {
            triples.extend(syntax.conjuncts(word).into_iter().map(|other| Triple {
                subject: syntax.subject_part(syntax.referent(head), title),
                relation: Part { text: "is".to_owned(), ..Part::default() },
                object: syntax.part(syntax.phrase(other)),
                role: Role::Predicate,
            }));
        }
    }
    for remark in syntax.remarks() {
        let is_name_part =
            |&word: &usize| syntax.is(word, &["flat", "compound", "nummod"]) || syntax.is_part_of_name(word);
        let mut upwards = std::iter::successors(tree[remark].head, |&word| tree[word].head);
        if let Some(host) =
            upwards.find(|word| !is_name_part(word)).filter(|&host| syntax.tagged(host, &["PROPN", "NOUN"]))
        {
            triples.extend(dates(text, tree[remark].span, &syntax.subject_part(host, title)));
        }
    }
    triples.retain(stands_alone);
    if triples.is_empty() {
        triples.push(Triple::whole_sentence(text, title));
    }
    triples
}

/// An apposition that says what its head is. Two names side by side are more often a list that the parser has misread.
fn renames(syntax: &Syntax, word: usize) -> bool {
    let is_name = |word: usize| syntax.tagged(word, &["PROPN"]);
    let is_listed = is_name(word) && (syntax.words[word].head.is_some_and(is_name) || syntax.conjuncts(word).len() > 1);
    syntax.is(word, &["appos"]) && !syntax.is_part_of_name(word) && !is_listed
}

fn stands_alone(Triple { subject, relation, object, .. }: &Triple) -> bool {
    let last_of_relation = relation.text.rsplit(' ').next().unwrap_or_default();
    let is_adverbial =
        relation.text.split(' ').any(|word| ["in", "for"].contains(&word)) && ADVERBIAL_NOUNS.contains(&&*object.text);
    let verbs: Vec<_> = relation.text.split(' ').collect();
    let is_garbled =
        NO_VERBS.contains(&verbs[0]) || verbs.windows(2).any(|pair| pair.iter().all(|word| COPULAS.contains(word)));
    !object.text.is_empty()
        && !is_garbled
        && !NO_OBJECTS.contains(&&*object.text)
        && !is_adverbial
        && [&subject.text, last_of_relation, &object.text].iter().all(|word| !WH_WORDS.contains(word))
}

pub fn of_predicate(syntax: &Syntax, predicate: usize, title: &str) -> Vec<Triple> {
    let Some(subject) = syntax.subject(predicate) else { return Vec::new() };
    let mut statements = statements(syntax, predicate, auxiliaries(syntax, predicate));
    statements.sort_by_key(|statement| (statement.object.start < predicate.min(subject), statement.object.start));
    let subjects = if syntax.is_predicate(subject) { vec![subject] } else { syntax.conjuncts(subject) };
    let triple = |subject: usize, statement: &Statement| Triple {
        subject: syntax.subject_part(subject, title),
        relation: relation(syntax, &statement.relation, subject.min(predicate)),
        object: syntax.part(statement.object.clone()),
        role: statement.role,
    };
    subjects
        .into_iter()
        .flat_map(|subject| statements.iter().map(move |statement| triple(subject, statement)))
        .collect()
}

/// In "In 1970, she moved", the relation is "moved in": a preposition from before the clause's `start` goes last.
fn relation(syntax: &Syntax, words: &[usize], start: usize) -> Part {
    let (fronted, rest): (Vec<_>, Vec<_>) =
        words.iter().partition(|&&word| word < start && syntax.is(word, &["case", "mark", "fixed"]));
    let text = format!("{} {}", syntax.part(rest).text, syntax.part(fronted).text.to_lowercase());
    Part { text: text.trim().to_owned(), ..syntax.part(words.iter().copied()) }
}

/// "to win" in "failed to win" is part of its verb's relation, and "to win" in "ran to win" is its purpose.
fn continues_verb(syntax: &Syntax, word: usize) -> bool {
    let is_infinitive = syntax.markers(word).iter().any(|&marker| syntax.says(marker, &["to"]))
        && syntax.child(word, &["nsubj"]).is_none();
    syntax.is(word, &["xcomp", "csubj"]) || is_infinitive && syntax.is(word, &["advcl", "acl"])
}

/// The words before a predicate that belong in its relation. "was written and directed" lends its "was".
fn auxiliaries(syntax: &Syntax, predicate: usize) -> Vec<usize> {
    // The tree is the same for "was born in Rome and died in Oslo", so only the verb can tell.
    #[rustfmt::skip]
    const SELDOM_PASSIVE: [&str; 24] = [
        "appeared", "arrived", "became", "began", "came", "debuted", "died", "emigrated", "fled", "graduated", "grew",
        "immigrated", "lasted", "lived", "moved", "ran", "remained", "retired", "rose", "settled", "starred", "studied",
        "went", "worked",
    ];
    let first = syntax.words[predicate].head.filter(|_| syntax.is(predicate, &["conj"]));
    let stands_alone = syntax.child(predicate, &["aux", "cop", "nsubj", "obj"]).is_some();
    let is_active = syntax.says(predicate, &SELDOM_PASSIVE) && syntax.child(predicate, &["obl:agent"]).is_none();
    let fits = |aux: usize| !(is_active && syntax.is(aux, &["aux:pass"]));
    let lent = first.filter(|&first| !stands_alone && syntax.child(first, &["aux"]).is_some_and(fits));
    lent.map(|first| helpers(syntax, first)).unwrap_or_default()
}

/// Auxiliaries, copula, particle, negation, and the adverbs between the subject and the predicate.
fn helpers(syntax: &Syntax, predicate: usize) -> Vec<usize> {
    let start = syntax.child(predicate, &["nsubj", "cc"]).unwrap_or(0);
    let is_adverb = |child: usize| {
        syntax.is(child, &["advmod"])
            && !syntax.is_relative_pronoun(child)
            && !syntax.grades(predicate, child)
            && ((start..predicate).contains(&child) || syntax.is_negation(child))
    };
    let helps = |&child: &usize| syntax.is(child, &["aux", "cop", "compound:prt"]) || is_adverb(child);
    syntax.all_children(predicate).iter().copied().filter(helps).collect()
}

/// What the clause says of its subject. `lead` holds the relation's words from the verbs above it.
fn statements(syntax: &Syntax, predicate: usize, lead: Vec<usize>) -> Vec<Statement> {
    let mut verb = [lead, helpers(syntax, predicate)].concat();
    let is_copular = syntax.is_copular(predicate);
    if !is_copular {
        verb.push(predicate);
    }
    // In "wrote and directed Up", the arguments of the last verb are the first one's too.
    let is_bare =
        |word: usize| syntax.children(word, &["obj", "obl", "xcomp", "ccomp"]).iter().all(|&child| child < word);
    let sharer = syntax
        .children(predicate, &["conj"])
        .into_iter()
        .find(|&other| !is_bare(other) && syntax.child(other, &["nsubj", "aux"]).is_none());
    // The parser may also hang them on the first.
    let is_beyond =
        |first: &usize| syntax.children(*first, &["obj", "obl"]).first().is_some_and(|&child| child > predicate);
    let lender = syntax.words[predicate].head.filter(|_| syntax.is(predicate, &["conj"])).filter(is_beyond);
    let owner = sharer.or(lender).filter(|_| !is_copular && is_bare(predicate)).unwrap_or(predicate);

    let complements = if is_copular { vec![predicate] } else { syntax.children(owner, &["iobj", "obj", "xcomp"]) };
    let (chained, complements): (Vec<_>, Vec<_>) =
        complements.into_iter().partition(|&word| word != predicate && syntax.is_predicate(word));
    let mut statements = Vec::new();
    let mut relation = verb.clone();
    for &complement in &complements {
        statements.extend(about(syntax, &relation, complement, predicate));
        let span = syntax.phrase(complement);
        if span.len() <= MAX_OBJECT_IN_RELATION && !syntax.is_relative_pronoun(complement) {
            relation.extend(syntax.markers(complement).into_iter().chain(span));
        }
    }
    let direct = statements.len();

    let verbs = chained.into_iter().chain(syntax.children(predicate, &["xcomp"]).into_iter().filter(|_| is_copular));
    for next in verbs {
        statements.extend(self::statements(syntax, next, [relation.clone(), syntax.markers(next)].concat()));
    }
    for oblique in syntax.children(owner, &["obl"]) {
        statements.extend(about(syntax, &relation, oblique, predicate));
    }
    for clause in syntax.children(owner, &["ccomp", "advcl"]) {
        let markers = syntax.markers(clause);
        let whole = syntax.trimmed(syntax.subtree(clause));
        let start =
            markers.iter().map(|marker| marker + 1).filter(|&start| start <= clause).max().unwrap_or(whole.start);
        // A participle with no conjunction ("Born in Rome, she …") gives triples of its own instead.
        if !markers.is_empty() || syntax.is(clause, &["ccomp"]) {
            let role = syntax.role(clause, &markers);
            statements.push(Statement {
                relation: [relation.clone(), markers].concat(),
                object: start..whole.end,
                role,
            });
        }
    }

    // "took place" and "is able" say nothing without what follows them.
    let is_idiom = matches!(complements[..], [only] if syntax.is_bare_noun(only));
    if is_idiom && statements.len() > direct {
        statements.drain(..direct);
    }
    if statements.is_empty() && !syntax.is(predicate, &["acl"]) {
        let adverb = syntax
            .children(predicate, &["advmod"])
            .into_iter()
            .find(|adverb| !verb.contains(adverb) && *adverb > predicate);
        let mut object = adverb.map_or(predicate..predicate, |adverb| syntax.trimmed(syntax.subtree(adverb)));
        // With nothing after it, the participle of "was completed" is the object.
        if object.is_empty()
            && verb.iter().any(|&word| syntax.is(word, &["aux"]))
            && verb.iter().max() == Some(&predicate)
        {
            verb.retain(|&word| word != predicate);
            object = predicate..predicate + 1;
        }
        statements.push(Statement { relation: verb, object, role: Role::Predicate });
    }
    statements
}

/// A statement for each conjunct of an argument, and for each name or date that hangs off a copula's.
fn about(syntax: &Syntax, relation: &[usize], argument: usize, predicate: usize) -> Vec<Statement> {
    let mut statements = Vec::new();
    let antecedent = syntax.words[predicate].head.filter(|_| syntax.is_relative_pronoun(argument));
    let conjuncts = syntax.conjuncts(argument);
    if let markers @ [between] = &syntax.markers(argument)[..]
        && syntax.says(*between, &["between"])
    {
        let object = syntax.phrase(argument).start..syntax.phrase(conjuncts[conjuncts.len() - 1]).end;
        return vec![Statement {
            relation: [relation, markers].concat(),
            object,
            role: syntax.role(argument, markers),
        }];
    }
    for word in conjuncts {
        let has_case = syntax.children(word, &["case"]).into_iter().any(|case| case < word);
        let mut markers = syntax.markers(if has_case { word } else { argument });
        markers.retain(|&marker| !syntax.is(marker, &["mark"]));
        let relation = [relation, &markers].concat();
        let (object, role) = (syntax.phrase(antecedent.unwrap_or(word)), syntax.role(word, &markers));

        let is_named = |&detail: &usize| {
            detail > word && syntax.phrase(detail).any(|at| syntax.tagged(at, &["PROPN"])) || syntax.is_time(detail)
        };
        let details = syntax.children(word, &["nmod"]).into_iter().filter(|_| argument == predicate).filter(is_named);
        let details: Vec<_> = details.filter(|&detail| !syntax.markers(detail).is_empty()).collect();
        let core = object.start..details.first().map_or(object.end, |&detail| syntax.subtree(detail).start);
        statements.push(Statement { relation: relation.clone(), object, role });
        for detail in details {
            statements.extend(about(
                syntax,
                &relation.iter().copied().chain(core.clone()).collect::<Vec<_>>(),
                detail,
                predicate,
            ));
        }
    }
    statements
}
