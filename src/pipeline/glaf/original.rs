//! GLAF with chains by rule, and the paper's. Each has a verdict on every clause, and those combine by soft logic.

use anyhow::{Result, bail};

use crate::{
    corpus::coverage,
    neural::tasks::glaf::{Controls, NodeFeatures, NodeInput, PaperGlaf, PaperGlafInput, Pass, RuleGlaf, Scene},
    pipeline::{
        Found, Stages,
        verifier::{Case, Verifier},
    },
    trace::{Clause, Edit, Glaf, Hops, Node, NodeId, Opinion, Probs, Reading, Triple},
};

impl Verifier for RuleGlaf {
    fn verify(&self, stages: &Stages, case: &Case) -> Result<Opinion> {
        by_clauses(case, |clause, controls| {
            Ok(stages.scene(clause, case.found)?.map(|(scene, readings)| self.reason(&scene, controls, readings)))
        })
    }
}

impl Verifier for PaperGlaf {
    fn verify(&self, _: &Stages, case: &Case) -> Result<Opinion> {
        by_clauses(case, |clause, controls| {
            case.found.paper_glaf_input(clause).map(|input| self.reason(&input, controls)).transpose()
        })
    }
}

/// `reason` gives `None` where the graph is empty.
fn by_clauses(case: &Case, mut reason: impl FnMut(&Clause, &Controls) -> Result<Option<Hops>>) -> Result<Opinion> {
    let graph = &case.found.graph;
    let controls = controls(&case.query.edits, &graph.nodes)?;
    let hops = |clause| Ok(reason(clause, &controls)?.unwrap_or_else(|| Hops::of_readings(Vec::new(), Vec::new())));
    let clauses = graph.clauses.iter().map(hops).collect::<Result<Vec<_>>>()?;
    Ok(Opinion::Glaf(Glaf { probs: Probs::conjunction(clauses.iter().map(|hops| hops.probs)), clauses }))
}

impl Stages {
    /// `None` where the graph is empty.
    pub fn scene(&self, clause: &Clause, found: &Found) -> Result<Option<(Scene, Vec<Reading>)>> {
        let Found { retrieval, graph, sources, .. } = found;
        let (premises, owners) = sources.of_nodes(&graph.nodes);
        let passes = self.read(&clause.text, premises.iter().map(|premise| premise.text.clone()))?;
        let claimed = clause.triple.parts();
        let statement = format!("{} {}", claimed[1].text, claimed[2].text);
        let features: Vec<_> =
            premises.iter().map(|premise| premise.features(&clause.text, &claimed[0].text, retrieval, graph)).collect();
        let names =
            graph.entities.iter().map(|name| self.encoders.verifier.spelling(name)).collect::<Result<Vec<_>>>()?;

        let node = |(node, &pass): (&Node, &usize)| NodeInput {
            pass,
            parts: sources.spans(node, &premises[pass]).map(|spans| passes[pass].of_premise(&spans)),
            names: [node.subject, node.object].map(|entity| names[entity].clone()),
            features: NodeFeatures {
                premise: features[pass],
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
                .map(|pass| Pass { pooled: pass.pooled.clone(), claim: claimed.map(|part| pass.of_claim(&part.spans)) })
                .collect(),
        };
        let readings = premises.iter().zip(&passes).map(|(premise, pass)| premise.reading(pass)).collect();
        Ok((!scene.nodes.is_empty()).then_some((scene, readings)))
    }
}

impl Found {
    /// What the paper's GLAF reads. `None` where the graph is empty.
    pub fn paper_glaf_input(&self, clause: &Clause) -> Option<PaperGlafInput> {
        let words = |triple: &Triple| triple.parts().map(|part| part.text.clone());
        let triples: Vec<_> = self.graph.nodes.iter().map(|node| words(&node.triple)).collect();
        (!triples.is_empty()).then(|| PaperGlafInput { claim: words(&clause.triple), triples })
    }
}

/// An edit whose node a later edit has removed does nothing.
fn controls(edits: &[Edit], nodes: &[Node]) -> Result<Controls> {
    let index = |id: &NodeId| nodes.iter().position(|node| node.id == *id);
    let mut controls = Controls::default();
    for edit in edits {
        match edit {
            Edit::Pool(sizes) => controls.pool_sizes = Some(sizes.clone()),
            Edit::Pin(node) => controls.pinned.extend(index(node)),
            Edit::Cut(a, b) => controls.cuts.extend(index(a).zip(index(b))),
            Edit::Flatten(layer) => controls.flat.push(*layer),
            Edit::Link(..) => bail!("\"{edit}\": in this checkpoint's GLAF, attention makes no chains"),
            _ => {}
        }
    }
    Ok(controls)
}
