//! The parser may give any projective tree, so the rules must take any.

use std::ops::Range;

use fastrand::Rng;

use super::{
    graph::{Fact, connect},
    *,
};
use crate::trace::{Span, Tree, TripleId};

const WORDS: &str =
    "Ann Rome the of in to and not only was who , . 's 1999 May place it (born_1950) (1900–1990) () 🙂 é";
const TAGS: &str = "NOUN PROPN VERB AUX ADJ ADV ADP NUM PRON PUNCT DET";
const RELATIONS: &str = "nsubj csubj obj iobj obl obl:agent xcomp ccomp advcl acl acl:relcl conj cc cop aux appos nmod case \
    mark det amod advmod compound compound:prt flat nummod punct fixed";

fn pick(list: &str, random: &mut Rng) -> String {
    random.choice(list.split(' ').collect::<Vec<_>>()).unwrap().replace('_', " ")
}

/// Cuts `range` into subtrees, and hangs each on `head`.
fn attach(heads: &mut [Option<usize>], range: Range<usize>, head: Option<usize>, random: &mut Rng) {
    if !range.is_empty() {
        let end = if head.is_some() { random.usize(range.start + 1..=range.end) } else { range.end };
        let top = random.usize(range.start..end);
        heads[top] = head;
        for (part, head) in [(range.start..top, Some(top)), (top + 1..end, Some(top)), (end..range.end, head)] {
            attach(heads, part, head, random);
        }
    }
}

fn sentence(random: &mut Rng) -> (String, Tree) {
    let text = (0..random.usize(1..14)).map(|_| pick(WORDS, random)).collect::<Vec<_>>().join(" ");
    let tokens = split_words(&text, &[]);
    let count = tokens.iter().filter(|token| token.form.is_some()).count();
    let mut heads = vec![None; count];
    attach(&mut heads, 0..count, None, random);
    let word =
        |head: Option<usize>| (pick(TAGS, random), head, head.map_or("root".to_owned(), |_| pick(RELATIONS, random)));
    let tree = assemble(&text, &tokens, heads.into_iter().map(word));
    (text, tree)
}

#[test]
fn any_tree_gives_triples_and_phrases_within_its_text() {
    let mut random = Rng::with_seed(1);
    for _ in 0..20_000 {
        let (text, tree) = sentence(&mut random);
        let is_within = |span: &Span| span.start <= span.end && Span::whole(&text).contains(*span);
        let found = triples(&text, &tree, "Ann (poet)");
        assert!(!found.is_empty(), "{tree:?}");
        for triple in found.iter().chain([&claim_triple(&text, &tree)]) {
            assert!(triple.parts().iter().flat_map(|part| &part.spans).all(is_within), "{tree:?}");
        }
        let phrases = probes(&text, &tree, None);
        assert!(!phrases.is_empty() && phrases.iter().all(|probe| is_within(&probe.span)), "{tree:?}");
        assert!(phrases.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start), "{tree:?}");
        assert!(phrase_around(&text, &tree, tree[0].span).contains(tree[0].span));
        assert!(split_predicates(&text, &tree).is_none_or(|clauses| clauses.len() > 1));

        let fact = |(at, triple)| Fact {
            id: TripleId { sentence: at % 3, triple: at },
            triple,
            title: "Ann (poet)",
            opens_page: false,
            source: None,
            reworded: false,
            background: false,
        };
        let (entities, nodes) = connect(
            &found.into_iter().enumerate().map(fact).collect::<Vec<_>>(),
            "Ann was in Rome",
            Some(&|_, _| false),
        );
        assert!(nodes.iter().all(|node| node.subject.max(node.object) < entities.len()));
    }
}

#[test]
fn a_deep_tree_of_any_relation_is_got_through_and_keeps_its_span() {
    const DEPTH: usize = 70;
    let text = ["word"; DEPTH].join(" ");
    let tokens = split_words(&text, &[]);
    for (relation, tag) in
        RELATIONS.split_whitespace().flat_map(|name| ["NOUN", "PROPN", "VERB"].map(|tag| (name, tag)))
    {
        for goes_left in [true, false] {
            let head =
                |word: usize| if goes_left { word.checked_sub(1) } else { Some(word + 1).filter(|next| *next < DEPTH) };
            let words =
                (0..DEPTH).map(head).map(|head| (tag.to_owned(), head, head.map_or("root", |_| relation).to_owned()));
            let tree = assemble(&text, &tokens, words);
            let syntax = syntax::Syntax::new(&text, &tree);
            assert_eq!(syntax.subtree(syntax.root().unwrap()), 0..DEPTH);
            assert!(!triples(&text, &tree, "").is_empty() && !probes(&text, &tree, None).is_empty());
            assert!(split_predicates(&text, &tree).is_none_or(|clauses| clauses.len() > 1));
            assert_eq!(pronouns::Discourse::default().resolve(&text, &tree, |_, _| Ok(true)).unwrap().text, text);
        }
    }
}
