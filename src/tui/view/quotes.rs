//! Triples and sentences in running text, the same way in every view.

use ratatui::style::Style;

use super::{Scene, figures::number};
use crate::{
    trace::{Graph, Node, NodeId, Part, Reading, Sentence, Span, Triple},
    tui::{
        sheet::Sheet,
        text::{Paint, Text, concat, cut, fit, join, lit},
    },
};

/// Kept on each side of a stretch that an excerpt leaves out.
const CONTEXT_WORDS: usize = 3;

type Marks = Vec<(Span, Style)>;

impl Scene<'_> {
    fn parts<'a>(&self, triple: &'a Triple) -> [(Style, &'a Part); 3] {
        let theme = self.theme;
        [(theme.subject, &triple.subject), (theme.relation, &triple.relation), (theme.object, &triple.object)]
    }

    /// A triple with each part in its colour.
    pub(super) fn in_words(&self, triple: &Triple) -> Text {
        let parts = self.parts(triple).into_iter().filter(|(_, part)| !part.text.is_empty());
        join(parts.map(|(style, part)| style.paint(&part.text)), " ")
    }

    /// Where a triple's words lie in its sentence.
    pub(super) fn marks(&self, triple: &Triple) -> Marks {
        let parts = self.parts(triple).into_iter();
        parts.flat_map(|(style, part)| part.spans.iter().map(move |span| (*span, style))).collect()
    }

    /// A node in words: subject, relation and object, and for a chain on from there.
    pub(super) fn path(&self, graph: &Graph, node: &Node) -> Text {
        text![&node.triple.subject.text, " ", self.hops_of(graph, node)]
    }

    /// The same in `width` columns. Many nodes share a subject, so that gives way first.
    pub(super) fn short_path(&self, graph: &Graph, node: &Node, width: usize) -> Text {
        let hops = self.hops_of(graph, node);
        let room = width.saturating_sub(hops.width() + 1).max(width / 3);
        fit(text![cut(&node.triple.subject.text, room), " ", hops], width)
    }

    /// All but the first subject. A later one is named unless it is the object before it.
    fn hops_of(&self, graph: &Graph, node: &Node) -> Text {
        let (mut words, mut last_object) = (Text::default(), None);
        for member in node.id.triples().filter_map(|id| graph.node_named(id.into())) {
            let Triple { subject, relation, object, .. } = &member.triple;
            let link = last_object.replace(member.object).map(|last| match last == member.subject {
                true => self.theme.muted.paint(" → "),
                false => text![self.theme.muted.paint(" + "), &subject.text, " "],
            });
            words = text![words, link, self.theme.relation.paint(&relation.text), " ", &object.text];
        }
        words
    }

    pub(super) fn matches(&self, sentence: &Sentence) -> Marks {
        sentence.matched.iter().map(|span| (*span, self.theme.matched)).collect()
    }

    /// A sentence after its title, which is cut to `title_width`.
    pub(super) fn titled(&self, sentence: &Sentence, marks: &[(Span, Style)], title_width: usize) -> Text {
        let title = (!sentence.title.is_empty()).then(|| text![cut(&sentence.title, title_width), ": "]);
        text![self.theme.muted.paint(title), lit(&sentence.text, marks)]
    }

    /// Adds some words of a sentence, after its number.
    pub(super) fn quote(&self, sheet: &mut Sheet, index: usize, words: Text) {
        sheet.hanging(None, self.theme.accent.paint(format!("{} ", index + 1)), words);
    }

    /// A sentence with some of its words lit. Where rows are few, long stretches between those are left out.
    pub(super) fn excerpt(&self, sentence: &Sentence, marks: &[(Span, Style)]) -> Text {
        if self.is_tall() || self.app.cursor.zoomed {
            return self.titled(sentence, marks, usize::MAX);
        }
        concat(lit(&sentence.text, marks).into_iter().map(|run| {
            let words: Vec<_> = run.content.split(' ').collect();
            match words.len().checked_sub(CONTEXT_WORDS) {
                Some(last) if last > 2 * CONTEXT_WORDS && run.style == Style::new() => {
                    text![words[..CONTEXT_WORDS].join(" "), self.theme.muted.paint(" … "), words[last..].join(" ")]
                }
                _ => run.into(),
            }
        }))
    }

    /// Adds the sentences that some nodes came from, each once, with the nodes' words lit.
    pub(super) fn quote_nodes(&self, sheet: &mut Sheet, graph: &Graph, nodes: &[NodeId]) {
        let mut triples: Vec<_> = nodes.iter().flat_map(|node| node.triples()).collect();
        let order: Vec<_> = triples.iter().map(|triple| triple.sentence).collect();
        triples.sort_by_key(|triple| order.iter().position(|sentence| *sentence == triple.sentence));
        for triples in triples.chunk_by(|a, b| a.sentence == b.sentence) {
            let found = triples.iter().filter_map(|id| graph.triple_named((*id).into()));
            let (index, marks) = (triples[0].sentence, found.flat_map(|triple| self.marks(triple)).collect::<Marks>());
            self.quote(sheet, index, self.excerpt(&self.retrieval.sentences[index], &marks));
        }
    }

    /// Adds a pass of the encoder: its sentences, its own verdict, and the words exactly as it got them.
    pub(super) fn add_reading(&self, sheet: &mut Sheet, reading: &Reading, share: Option<f32>) {
        let share = share.map(|share| format!("  share {}", number(share)));
        sheet.line(text![self.theme.probs(reading.probs), "  ", self.theme.accent.paint(reading.name()), share]);
        sheet.hanging(None, text!["  "], self.theme.muted.paint(&reading.premise));
    }

    /// A pane of the sentences that the verifiers read, if there are any.
    pub(super) fn evidence(
        &self,
        title: &str,
        width: usize,
        words: impl Fn(usize, &Sentence) -> Text,
    ) -> Option<Sheet> {
        let mut sheet = Sheet::new(title, width);
        self.retrieval.read().for_each(|(index, sentence)| self.quote(&mut sheet, index, words(index, sentence)));
        (!sheet.rows.is_empty()).then_some(sheet)
    }
}
