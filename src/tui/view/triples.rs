//! The Triples view: the graph, the words that a triple came from, and their dependency tree.

use ratatui::style::Style;

use super::{
    Plan, Scene,
    figures::counted,
    graph::{Drawing, Look, in_words},
    panes::Side,
};
use crate::{
    trace::{Graph, Node, NodeId, Role, Span, Tree, Triple},
    tui::{
        sheet::Sheet,
        state::Item,
        text::{Paint, fit, lit},
    },
};

pub const PLAN: Plan = Plan {
    caption: |_| Some(text!["Sentences are cut into triples, which join where they name the same thing."]),
    panes: &[(Side::Left, graph), (Side::Right, words), (Side::Right, tree), (Side::Right, neighbours)],
};

/// From this many triples on, the selection's neighbours are also drawn on their own.
const LARGE_GRAPH: usize = 30;

impl Scene<'_> {
    fn marks(&self, triple: &Triple) -> Vec<(Span, Style)> {
        let theme = self.theme;
        let parts =
            [(&triple.subject, theme.subject), (&triple.relation, theme.relation), (&triple.object, theme.object)];
        parts.into_iter().flat_map(|(part, style)| part.spans.iter().map(move |span| (*span, style))).collect()
    }

    /// Adds the sentences that some nodes came from, each once, with the nodes' words lit.
    pub(super) fn quote_nodes(&self, sheet: &mut Sheet, graph: &Graph, nodes: &[NodeId]) {
        let mut triples: Vec<_> = nodes.iter().flat_map(|node| node.triples()).collect();
        triples.sort_by_key(|triple| (triple.sentence != nodes[0].first.sentence, triple.sentence));
        for triples in triples.chunk_by(|a, b| a.sentence == b.sentence) {
            let found = triples.iter().filter_map(|id| graph.triple_named((*id).into()));
            self.quote(sheet, triples[0].sentence, &found.flat_map(|triple| self.marks(triple)).collect::<Vec<_>>());
        }
    }

    /// The selected triple's own edge, or a chain's two.
    fn is_selected(&self, edge: &Node) -> bool {
        matches!(self.selected, Some(Item::Node(node)) if node.triples().any(|triple| triple == edge.id.first))
    }
}

fn graph(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, graph) = (scene.theme, scene.trace.graph.as_ref()?);
    let (edges, chains) = (graph.edges(), graph.chains().count());
    let mut sheet = Sheet::new(format!("{}, {}", counted(edges.len(), "triple"), counted(chains, "chain")), width);
    let lead = |label: &str| theme.muted.paint(fit(label, 9));
    for (index, clause) in graph.clauses.iter().enumerate() {
        sheet.item(Item::Clause(index), text![lead("claim"), in_words(scene, &clause.triple)]);
    }
    if edges.is_empty() {
        sheet.line(theme.muted.paint("No sentence was read, so there is no graph."));
    }
    let room = scene.height.saturating_sub(graph.clauses.len() + chains + 4) * if width > 150 { 1 } else { 3 } / 3;
    let look = |edge: &Node| if scene.is_selected(edge) { Look::Heavy } else { Look::Plain };
    Drawing { scene, graph, edges, look: &look, room }.add_to(&mut sheet);

    for chain in graph.chains() {
        let id = theme.muted.paint(fit(chain.id.to_string(), 10));
        sheet.item(Item::Node(chain.id), text![lead("chain"), id, scene.path(graph, chain)]);
    }
    for (id, triple) in &graph.dropped {
        let words = theme.muted.crossed_out().paint(triple.to_string());
        sheet.item(Item::Node((*id).into()), text![lead("dropped"), theme.muted.paint(fit(id.to_string(), 10)), words]);
    }
    if graph.over_limit > 0 {
        sheet
            .line(theme.warning.paint(format!("The graph is full: {} left out.", counted(graph.over_limit, "triple"))));
    }
    Some(sheet)
}

fn words(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, graph) = (scene.theme, scene.trace.graph.as_ref()?);
    let id = match scene.selected? {
        Item::Node(id) => id,
        Item::Clause(index) => {
            let (clause, mut sheet) = (&graph.clauses[index], Sheet::new(format!("Claim triple {}", index + 1), width));
            sheet.paragraph(lit(&clause.text, &scene.marks(&clause.triple)));
            return Some(sheet);
        }
        _ => return None,
    };
    let (triple, node) = (graph.triple_named(id)?, graph.node_named(id));
    let mut sheet = Sheet::new(format!("{} {id}", if id.second.is_some() { "Chain" } else { "Triple" }), width);
    scene.quote_nodes(&mut sheet, graph, &[id]);
    let mut note = |text: String| sheet.paragraph(theme.muted.paint(text));
    if let Some(bridge) = node.and_then(|node| node.bridge) {
        note(format!("The two triples meet at “{}”.", graph.entities[bridge]));
    } else if node.is_some_and(|node| node.reworded) {
        note(format!("You reworded it as {triple}, which is read as a sentence of its own."));
    } else if triple.role == Role::Sentence {
        note("This sentence gave no triple, so all of it is one node.".to_owned());
    }
    for part in [&triple.subject, &triple.object].into_iter().filter(|part| part.resolved) {
        if let Some(span) = part.spans.first() {
            note(format!(
                "“{}” stands for “{}”.",
                span.of(&scene.retrieval.sentences[id.first.sentence].text),
                part.text
            ));
        }
    }
    Some(sheet)
}

fn tree(scene: &Scene, width: usize) -> Option<Sheet> {
    let graph = scene.trace.graph.as_ref().filter(|_| scene.app.cursor.shows_tree)?;
    let (title, tree, marks) = match scene.selected? {
        Item::Node(id) => {
            let parse = graph.parses.iter().find(|parse| parse.sentence == id.first.sentence)?;
            let marks = scene.marks(graph.triple_named(id.first.into())?);
            (format!("Dependency tree of sentence {}", parse.sentence + 1), &parse.tree, marks)
        }
        _ => ("Dependency tree of the claim".to_owned(), &graph.claim_tree, Vec::new()),
    };
    let mut sheet = Sheet::new(title, width);
    add_dependents(scene, &mut sheet, tree, None, "", &marks);
    Some(sheet)
}

fn add_dependents(
    scene: &Scene,
    sheet: &mut Sheet,
    tree: &Tree,
    head: Option<usize>,
    rails: &str,
    marks: &[(Span, Style)],
) {
    let theme = scene.theme;
    let mut dependents =
        tree.iter().enumerate().filter(|(_, word)| word.head == head && word.tag != "PUNCT").peekable();
    while let Some((index, word)) = dependents.next() {
        let (joint, rail) = match (head, dependents.peek()) {
            (None, _) => ("", ""),
            (_, Some(_)) => ("├─ ", "│  "),
            (_, None) => ("╰─ ", "   "),
        };
        let style =
            marks.iter().find(|(span, _)| span.overlaps(word.span)).map(|(_, style)| *style).unwrap_or_default();
        let grammar = theme.muted.paint(format!("  {} · {}", word.relation, word.tag));
        sheet.line(text![theme.faint.paint(format!("{rails}{joint}")), style.paint(&word.text), grammar]);
        add_dependents(scene, sheet, tree, Some(index), &format!("{rails}{rail}"), marks);
    }
}

/// The selected triple, with the edges that lead to it and on from it.
fn neighbours(scene: &Scene, width: usize) -> Option<Sheet> {
    let graph = scene.trace.graph.as_ref().filter(|graph| graph.nodes.len() >= LARGE_GRAPH)?;
    let focus = graph.node_named(scene.app.selected_node()?)?;
    let mut edges = graph.edges();
    edges.retain(|edge| {
        scene.is_selected(edge) || edge.object == focus.subject || [edge.subject, edge.object].contains(&focus.object)
    });
    let mut sheet = Sheet::new(format!("Around {}", focus.id), width);
    let look = |edge: &Node| if scene.is_selected(edge) { Look::Heavy } else { Look::Plain };
    Drawing { scene, graph, edges, look: &look, room: 0 }.add_to(&mut sheet);
    Some(sheet)
}
