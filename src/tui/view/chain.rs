//! The best reasoning chain, drawn on the graph.

use super::{Scene, graph::Look};
use crate::{
    trace::Node,
    tui::{sheet::Sheet, state::Moment},
};

/// The winning node's path is heavy, and what is out of play is grey. The title alone tells the path too.
pub fn sheet(scene: &Scene, moment: Moment, width: usize, room: usize) -> Option<Sheet> {
    let (best, graph, in_play) = (moment.best()?, moment.graph, moment.in_play());
    let is_on_path = |edge: &Node| best.id.holds(edge.id.first);
    let mut edges = graph.edges();
    if moment.hops.is_by_attention() {
        // The rest of the graph is in the Triples view, and would push a long chain off the screen.
        edges.retain(|edge| moment.hops.votes.iter().any(|vote| graph.nodes[vote.node].id.holds(edge.id.first)));
    }
    // The winning path comes first, so that it is what shows of a graph that does not fit.
    edges.sort_by_key(|edge| !is_on_path(edge));
    let live: std::collections::HashSet<_> = in_play.iter().flat_map(|node| node.id.triples()).collect();
    let look = |edge: &Node| match live.contains(&edge.id.first) {
        _ if is_on_path(edge) => Look::Heavy,
        true => Look::Plain,
        false => Look::Grey,
    };

    let members: Vec<_> = best.id.triples().filter_map(|id| graph.node_named(id.into())).collect();
    let mut stops: Vec<_> = members.iter().flat_map(|member| [member.subject, member.object]).collect();
    stops.dedup();
    let stops: Vec<_> = stops.iter().map(|&entity| &*graph.entities[entity]).filter(|name| !name.is_empty()).collect();
    let kind = if best.id.is_chain() { "chain" } else { "triple" };
    let mut sheet = Sheet::new(format!("Best {kind} {}: {}", best.id, stops.join(" → ")), width);
    scene.draw_graph(&mut sheet, &edges, room, &look);
    Some(sheet.without_items())
}
