//! The Triples view: the graph, the words that a triple came from, and their dependency tree.

use ratatui::style::Style;

use super::{Plan, Scene, figures::counted, graph::Look, layout::Slot};
use crate::{
    trace::{Node, Role, Span, Tree},
    tui::{
        sheet::Sheet,
        state::Item,
        text::{Paint, fit, lit},
    },
};

pub const PLAN: Plan = Plan {
    caption: |_| Some(text!["Sentences are cut into triples, which join where they name the same thing."]),
    panes: &[
        Slot::left(graph, "Each arrow is one short fact, called a triple. 2.1 is the first triple of sentence 2."),
        Slot::right(
            |scene, width| scene.app.cursor.shows_tree.then(|| tree(scene, width))?,
            "The sentence's grammar, from which its triples were read: each word under the one that it depends on.",
        ),
        Slot::right(words, "The sentence that the selected triple came from, with its three parts lit."),
        Slot::right(neighbours, "The selected triple, with those that lead to it and on from it."),
        Slot::right(by_sentence, "The same triples, listed under their sentences.").spare(),
        Slot::right(
            |scene, width| (scene.is_wide && !scene.app.cursor.shows_tree).then(|| tree(scene, width))?,
            "The sentence's grammar, from which its triples were read: each word under the one that it depends on.",
        )
        .spare(),
    ],
};

/// From this many triples on, the selection's neighbours are also drawn on their own.
const LARGE_GRAPH: usize = 30;

impl Scene<'_> {
    /// The selected triple's own edge, or a chain's.
    fn is_selected(&self, edge: &Node) -> bool {
        matches!(self.selected, Some(Item::Node(node)) if node.holds(edge.id.first))
    }

    fn look(&self, edge: &Node) -> Look {
        if self.is_selected(edge) { Look::Heavy } else { Look::Plain }
    }
}

fn graph(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, graph) = (scene.theme, scene.trace.graph.as_ref()?);
    let (edges, chains) = (graph.edges(), graph.chains().count());
    let mut sheet = Sheet::new(format!("{}, {}", counted(edges.len(), "triple"), counted(chains, "chain")), width);
    let lead = |label: &str| theme.muted.paint(fit(label, 8));
    for (index, clause) in graph.clauses.iter().enumerate() {
        sheet.item(Item::Clause(index), text![lead("claim"), scene.in_words(&clause.triple)]);
    }
    if edges.is_empty() {
        sheet.line(theme.muted.paint("No sentence was read, so there is no graph."));
    }
    let other_rows = 2 + graph.clauses.len() + chains + graph.dropped.len() + if scene.is_wide { 0 } else { 6 };
    scene.draw_graph(&mut sheet, &edges, scene.height.saturating_sub(other_rows), &|edge| scene.look(edge));

    for chain in graph.chains() {
        let id = theme.muted.paint(format!("{:<9} ", chain.id));
        sheet.hanging(Some(Item::Node(chain.id)), text![lead("chain"), id], scene.path(graph, chain));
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
    let mut sheet = Sheet::new(format!("{} {id}", if id.is_chain() { "Chain" } else { "Triple" }), width);
    scene.quote_nodes(&mut sheet, graph, &[id]);
    let mut note = |text: String| sheet.paragraph(theme.muted.paint(text));
    if let Some(bridge) = node.and_then(|node| node.bridge) {
        note(format!("Its first two triples meet at “{}”.", graph.entities[bridge]));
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
    let graph = scene.trace.graph.as_ref()?;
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
    scene.draw_graph(&mut sheet, &edges, 0, &|edge| scene.look(edge));
    Some(sheet)
}

/// Each sentence that was read, with the triples that it gave.
fn by_sentence(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, edges) = (scene.theme, scene.trace.graph.as_ref()?.edges());
    let mut sheet = Sheet::new("Sentence by sentence", width);
    for (index, sentence) in scene.retrieval.read() {
        scene.quote(&mut sheet, index, scene.titled(sentence, &[], width));
        for edge in edges.iter().filter(|edge| edge.id.first.sentence == index) {
            let style = if scene.is_selected(edge) { theme.accent.bold() } else { theme.muted };
            sheet.hanging(None, style.paint(format!("  {:<5}", edge.id)), scene.in_words(&edge.triple));
        }
        sheet.gap();
    }
    sheet.rows.pop().map(|_| sheet)
}
