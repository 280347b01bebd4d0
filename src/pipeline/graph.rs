//! The second stage: parse the claim and the sentences that are read, and build the triple graph.

use anyhow::{Result, ensure};

use super::{
    Chains, Found, Stages,
    parse::{name_spans, title_spans},
    premises::Sources,
};
use crate::{
    language::{
        claim_triple,
        graph::{Fact, IsCut, connect},
        split_predicates, triples,
    },
    trace::{
        Clause, Edit, Graph, NodeId, Origin, Parse, Part, Passage, Query, Retrieval, Role, Sentence, Span, Status,
        Tree, Triple, TripleId, base_title,
    },
};

/// Attention grows with the square of this.
const MAX_TRIPLES: usize = 200;
const MAX_BRIDGES: usize = 16;

pub struct GraphBuilder<'a> {
    /// For the parser.
    pub(super) stages: &'a Stages,
    pub(super) chains: Chains,
}

impl Stages {
    pub fn graph_builder(&self) -> GraphBuilder<'_> {
        GraphBuilder { stages: self, chains: self.reach.chains }
    }
}

impl GraphBuilder<'_> {
    pub fn build(&self, query: &Query, retrieval: Retrieval) -> Result<Found> {
        let mut texts = vec![(query.claim.clone(), retrieval.names.clone())];
        // A name that may bridge two sentences is kept whole. No edit changes these, or the triples' numbers would change.
        let may_bridge = |sentence: &&Sentence| match sentence.origin {
            Origin::Given | Origin::Gold | Origin::SecondHop { .. } => true,
            Origin::Title { .. } | Origin::Bm25 => self.chains == Chains::Attention,
            Origin::Added | Origin::Background { .. } => false,
        };
        let titles = retrieval.sentences.iter().filter(may_bridge).take(MAX_BRIDGES).map(|sentence| &*sentence.title);
        let titles: Vec<_> = titles.filter(|title| base_title(title).contains(' ')).collect();
        let named = |sentence: &Sentence| {
            (sentence.text.clone(), name_spans(&sentence.text, titles.iter().copied().chain([&*sentence.title])))
        };
        texts.extend(retrieval.read().map(|(_, sentence)| named(sentence)));
        let mut trees = self.stages.parse(&texts)?;
        let claim_tree = trees.remove(0);
        let mut graph = Graph {
            clauses: self.clauses(&query.claim, &claim_tree, &retrieval.names)?,
            claim_tree,
            ..Graph::default()
        };

        let (mut facts, mut sources) = (Vec::new(), Sources::default());
        let read: Vec<_> = retrieval.read().collect();
        for (&(at, sentence), tree) in read.iter().zip(trees) {
            let mut found = match sentence.origin {
                Origin::Background { relation } if sentence.reworded_from.is_none() => {
                    vec![stated(&sentence.text, relation)]
                }
                _ => triples(&sentence.text, &tree, &sentence.title),
            };
            let opener = found.iter().find(|_| sentence.opens_page()).map(|triple| triple.subject.clone());
            let source = match &sentence.origin {
                Origin::SecondHop { from, mention } => {
                    let is_source = |other: &Sentence| other.place == *from && other.reworded_from.is_none();
                    read.iter().find(|(_, other)| is_source(other)).map(|(at, _)| (*at, &**mention))
                }
                _ => None,
            };
            for edit in &query.edits {
                let count = found.len();
                let is_missing = |id: &TripleId| id.sentence == at && id.triple >= count;
                ensure!(
                    !named_triples(edit).iter().any(is_missing),
                    "\"{edit}\": sentence {} has {count} triples",
                    at + 1
                );
            }
            let share = (MAX_TRIPLES.saturating_sub(facts.len()) / (read.len() - graph.parses.len())).max(1);
            graph.over_limit += found.len().saturating_sub(share);
            found.truncate(share);

            let (mut kept, mut removed) = (Vec::new(), Vec::new());
            for (id, triple) in (0..).map(|triple| TripleId { sentence: at, triple }).zip(found) {
                let fact = |triple: Triple, reworded| Fact {
                    id,
                    title: &sentence.title,
                    opens_page: opener.as_ref() == Some(&triple.subject),
                    source,
                    reworded,
                    background: sentence.is_background(),
                    triple,
                };
                match query
                    .edits
                    .iter()
                    .rfind(|edit| matches!(edit, Edit::DropTriple(kept) | Edit::RewordTriple(kept, _) if *kept == id))
                {
                    None => kept.push(fact(triple, false)),
                    Some(Edit::RewordTriple(_, parts)) => {
                        let [subject, relation, object] = parts.clone().map(|text| Part { text, ..Part::default() });
                        kept.push(fact(Triple { subject, relation, object, role: triple.role }, true));
                        removed.push(triple);
                    }
                    Some(_) => {
                        graph.dropped.push((id, triple.clone()));
                        removed.push(triple);
                    }
                }
            }
            sources.add(at, sentence, &tree, &kept, &removed);
            facts.extend(kept);
            graph.parses.push(Parse { sentence: at, tree });
        }
        query.edits.iter().try_for_each(|edit| check_sentences(edit, &retrieval))?;

        let is_cut = |a: TripleId, b: TripleId| {
            [(a, b), (b, a)].iter().any(|&(from, to)| query.edits.contains(&Edit::Cut(from.into(), to.into())))
        };
        let by_rule = (self.chains == Chains::Rules).then_some(&is_cut as IsCut);
        (graph.entities, graph.nodes) = connect(&facts, &query.claim, by_rule);
        Ok(Found { retrieval, graph, sources, choice: None })
    }

    /// The graph of just these sentences, in this order.
    pub fn build_from(&self, claim: &str, passages: &[Passage]) -> Result<Found> {
        self.build(&Query::new(claim), Retrieval::of_passages(claim, passages))
    }

    fn clauses(&self, claim: &str, tree: &Tree, names: &[Span]) -> Result<Vec<Clause>> {
        // Aggregation does for a conjunction what splitting it would.
        let Some(texts) = split_predicates(claim, tree).filter(|_| self.chains != Chains::Attention) else {
            return Ok(vec![Clause { text: claim.to_owned(), triple: claim_triple(claim, tree) }]);
        };
        let named = |text: String| {
            let names = names.iter().flat_map(|name| title_spans(&text, name.of(claim))).collect();
            (text, names)
        };
        let texts: Vec<_> = texts.into_iter().map(named).collect();
        let trees = self.stages.parse(&texts)?;
        Ok(texts
            .into_iter()
            .zip(trees)
            .map(|((text, _), tree)| Clause { triple: claim_triple(&text, &tree), text })
            .collect())
    }
}

/// A background triple is known, and needs no parser. Its sentence is its three parts with a full stop.
fn stated(text: &str, relation: Span) -> Triple {
    let spans = [Span::new(0, relation.start - 1), relation, Span::new(relation.end + 1, text.chars().count() - 1)];
    let [subject, relation, object] =
        spans.map(|span| Part { text: span.of(text).to_owned(), spans: vec![span], resolved: false });
    Triple { subject, relation, object, role: Role::Predicate }
}

/// An edit may name the triples of a sentence that another edit has dropped, and then does nothing.
fn check_sentences(edit: &Edit, retrieval: &Retrieval) -> Result<()> {
    let count = retrieval.sentences.len();
    for TripleId { sentence: at, .. } in named_triples(edit) {
        ensure!(at < count, "\"{edit}\" names a sentence that is not among the {count} found");
        let has_triples = matches!(retrieval.sentences[at].status, Status::Read | Status::Dropped);
        ensure!(
            has_triples,
            "\"{edit}\": sentence {0} is not in the graph, and \"read {0}\" would bring it in",
            at + 1
        );
    }
    Ok(())
}

fn named_triples(edit: &Edit) -> Vec<TripleId> {
    let nodes: Vec<NodeId> = match edit {
        Edit::DropTriple(id) | Edit::RewordTriple(id, _) => vec![(*id).into()],
        Edit::Pin(node) => vec![*node],
        Edit::Cut(a, b) | Edit::Link(a, b) => vec![*a, *b],
        _ => Vec::new(),
    };
    nodes.into_iter().flat_map(NodeId::triples).collect()
}
