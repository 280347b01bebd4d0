//! The third stage: read each premise of the graph with each clause, and let GLAF reason over the nodes.

use anyhow::Result;

use super::{
    Found, Stages,
    verifiers::{AnyGlaf, Either},
};
use crate::{
    corpus::coverage,
    neural::glaf::{Clues, Controls, NodeInput, NodeSigns, Pass, Scene},
    trace::{Clause, Edit, Glaf, Hops, Label, Node, NodeId, Probs, Reading, Triple},
};

impl Stages {
    pub(super) fn glaf(&mut self, model: &AnyGlaf, found: &Found, edits: &[Edit]) -> Result<Glaf> {
        let controls = controls(edits, &found.graph.nodes);
        let hops = |clause: &Clause| {
            let hops = match model {
                Either::Head(head) => {
                    self.scene(clause, found)?.map(|(scene, readings)| head.reason(&scene, &controls, readings))
                }
                Either::Paper(paper) => found.clues(clause).map(|clues| paper.reason(&clues, &controls)).transpose()?,
            };
            let probs = Probs::certain(Label::NotEnoughInfo);
            Ok(hops.unwrap_or(Hops { readings: Vec::new(), rounds: Vec::new(), votes: Vec::new(), probs }))
        };
        let clauses = found.graph.clauses.iter().map(hops).collect::<Result<Vec<_>>>()?;
        Ok(Glaf { probs: Probs::conjunction(clauses.iter().map(|hops| hops.probs)), clauses })
    }

    /// `None` where the graph is empty.
    pub fn scene(&mut self, clause: &Clause, found: &Found) -> Result<Option<(Scene, Vec<Reading>)>> {
        let Found { retrieval, graph, sources } = found;
        let (premises, owners) = sources.of_nodes(&graph.nodes);
        let passes = self.read(&clause.text, premises.iter().map(|premise| premise.text.clone()))?;
        let claimed = clause.triple.parts();
        let statement = format!("{} {}", claimed[1].text, claimed[2].text);
        let signs: Vec<_> =
            premises.iter().map(|premise| premise.signs(&clause.text, &claimed[0].text, retrieval, graph)).collect();
        let names =
            graph.entities.iter().map(|name| self.encoders.verifier.spelling(name)).collect::<Result<Vec<_>>>()?;

        let node = |(node, &pass): (&Node, &usize)| NodeInput {
            pass,
            parts: sources.spans(node, &premises[pass]).map(|spans| passes[pass].of_premise(&spans)),
            names: [node.subject, node.object].map(|entity| names[entity].clone()),
            signs: NodeSigns {
                premise: signs[pass],
                same_subject: coverage(&claimed[0].text, &node.triple.subject.text),
                same_statement: coverage(
                    &statement,
                    &format!("{} {}", node.triple.relation.text, node.triple.object.text),
                ),
                part_of_pass: (owners.iter().filter(|&&other| other == pass).count() as f32).recip(),
            },
        };
        let scene = Scene {
            nodes: graph.nodes.iter().zip(&owners).map(node).collect(),
            passes: passes
                .iter()
                .map(|pass| Pass { gist: pass.gist.clone(), claim: claimed.map(|part| pass.of_claim(&part.spans)) })
                .collect(),
        };
        let readings = premises.iter().zip(&passes).map(|(premise, pass)| premise.reading(pass)).collect();
        Ok((!scene.nodes.is_empty()).then_some((scene, readings)))
    }
}

impl Found {
    /// What the paper's GLAF reads. `None` where the graph is empty.
    pub fn clues(&self, clause: &Clause) -> Option<Clues> {
        let words = |triple: &Triple| triple.parts().map(|part| part.text.clone());
        let triples: Vec<_> = self.graph.nodes.iter().map(|node| words(&node.triple)).collect();
        (!triples.is_empty()).then(|| Clues { claim: words(&clause.triple), triples })
    }
}

/// An edit whose node a later edit has removed does nothing.
fn controls(edits: &[Edit], nodes: &[Node]) -> Controls {
    let index = |id: &NodeId| nodes.iter().position(|node| node.id == *id);
    let mut controls = Controls::default();
    for edit in edits {
        match edit {
            Edit::Pool(sizes) => controls.pool_sizes = Some(sizes.clone()),
            Edit::Pin(node) => controls.pinned.extend(index(node)),
            Edit::Cut(a, b) => controls.cuts.extend(index(a).zip(index(b))),
            _ => {}
        }
    }
    controls
}
