//! The things that can be selected in each view.

use super::{App, Moment, View, forest};
use crate::{
    trace::{NodeId, Retrieval, Status, Trace},
    tui::item::Item,
};

impl Retrieval {
    /// The sentences' indices, with those that missed the cut last.
    pub(in crate::tui) fn listed(&self) -> Vec<usize> {
        let mut indices: Vec<_> = (0..self.sentences.len()).collect();
        indices.sort_by_key(|&index| self.sentences[index].status == Status::Missed);
        indices
    }
}

impl App {
    /// What the current view lists, from top to bottom.
    pub fn items(&self) -> Vec<Item> {
        let Some(trace @ Trace { retrieval: Some(retrieval), graph, .. }) = self.shown() else { return Vec::new() };
        match (self.cursor.view, graph, trace.outside()) {
            (View::Pages, ..) => (0..retrieval.pages.len()).map(Item::Page).collect(),
            (View::Sentences, ..) => retrieval.listed().into_iter().map(Item::Sentence).collect(),
            (View::Triples, Some(graph), _) => {
                let edges = forest(&graph.edges()).iter().flat_map(|tree| tree.in_order()).collect::<Vec<_>>();
                let nodes = edges.into_iter().chain(graph.chains()).map(|node| node.id);
                let nodes = nodes.chain(graph.dropped.iter().map(|(id, _)| NodeId::from(*id)));
                (0..graph.clauses.len()).map(Item::Clause).chain(nodes.map(Item::Node)).collect()
            }
            (View::Hops, Some(graph), Some(outside)) => {
                let matrices = Some(outside.said.attention.len()).filter(|count| *count > 1).unwrap_or(0);
                (0..matrices).map(Item::Matrix).chain(graph.nodes.iter().map(|node| Item::Node(node.id))).collect()
            }
            (View::Hops, ..) => self.moment().iter().flat_map(|now| now.rows()).map(|n| Item::Node(n.id)).collect(),
            (View::Phrases, ..) => {
                (0..trace.phrase_verdicts().map_or(0, |phrases| phrases.len())).map(Item::Phrase).collect()
            }
            (View::Verdict, ..) => retrieval.read().map(|(index, _)| Item::Sentence(index)).collect(),
            _ => Vec::new(),
        }
    }

    /// What the user chose, if this view lists it; otherwise what matters most in it.
    pub fn selected(&self) -> Option<Item> {
        let items = self.items();
        let trace = self.shown()?;
        let telling = match self.cursor.view {
            View::Hops => self.moment().and_then(|moment| moment.protagonist()).map(Item::Node),
            View::Triples => {
                let best = Moment::deciding(trace).and_then(Moment::best).map(|node| Item::Node(node.id.first.into()));
                best.or_else(|| items.iter().copied().find(|item| matches!(item, Item::Node(_))))
            }
            View::Phrases => trace.phrase_verdicts().and_then(|phrases| {
                let support = |index: &usize| phrases[*index].1.supports;
                (0..phrases.len()).min_by(|a, b| support(a).total_cmp(&support(b))).map(Item::Phrase)
            }),
            _ => None,
        };
        let mut candidates = self.cursor.chosen.iter().rev().copied().chain(telling);
        candidates.find(|item| items.contains(item)).or(items.first().copied())
    }

    pub fn selected_node(&self) -> Option<NodeId> {
        if let Item::Node(node) = self.selected()? { Some(node) } else { None }
    }

    /// The id of the corpus page that the Pages or Sentences view has selected.
    pub fn selected_page(&self) -> Option<&str> {
        let retrieval = self.shown()?.retrieval.as_ref()?;
        match (self.cursor.view, self.selected()?) {
            (_, Item::Page(page)) => Some(&retrieval.pages[page].id),
            (View::Sentences, Item::Sentence(index)) => {
                let sentence = &retrieval.sentences[index];
                sentence.is_in_corpus().then_some(&sentence.place.0)
            }
            _ => None,
        }
    }

    /// An item's words, to search and to copy.
    pub(super) fn words_of(&self, item: Item) -> Option<String> {
        let trace = self.shown()?;
        Some(match item {
            Item::Offer(_) => return None,
            Item::Page(page) => trace.retrieval.as_ref()?.pages[page].title.clone(),
            Item::Sentence(index) => trace.retrieval.as_ref()?.sentences[index].titled(),
            Item::Clause(clause) => trace.graph.as_ref()?.clauses[clause].triple.to_string(),
            Item::Node(node) => format!("{node} {}", trace.graph.as_ref()?.triple_named(node)?),
            Item::Phrase(phrase) => trace.phrase_verdicts()?[phrase].0.of(&trace.query.claim).to_owned(),
            Item::Matrix(matrix) => trace.outside()?.said.attention[matrix].name.clone(),
        })
    }
}
