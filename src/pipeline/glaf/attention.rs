//! GLAF's default form: attention chooses the texts, and the encoder's reading of each is its vote.

use anyhow::{Result, bail, ensure};

use crate::{
    language::graph::joined,
    neural::tasks::glaf::attention::{Chain, Edge, Edits, GraphAttention, Growth},
    pipeline::{
        Found, Stages,
        premises::Premise,
        verifier::{Case, Verifier},
    },
    trace::{Edit, Glaf, Hops, Join, MAX_CHAIN, Node, NodeId, Opinion, Query, Reading, Round},
};

pub struct AttentionGlaf;

/// What GLAF's rounds leave for both verifiers to read.
#[derive(Default)]
pub struct Choice {
    rounds: Vec<Round>,
    /// Indices into `Graph::nodes`, each with its share in the last pooling.
    kept: Vec<(usize, f32)>,
}

impl Verifier for AttentionGlaf {
    fn verify(&self, stages: &Stages, case: &Case) -> Result<Opinion> {
        let Some(Choice { rounds, kept }) = &case.found.choice else {
            bail!("the graph has not been through GLAF's rounds")
        };
        let readings = case.reading_model.map_or_else(|| stages.readings(case), |model| model.readings(case))?;
        let read = kept.iter().zip(readings).map(|(&(node, share), reading)| (node, share, reading));
        let hops = Hops::of_readings(rounds.clone(), read.collect());
        Ok(Opinion::Glaf(Glaf { probs: hops.probs, clauses: vec![hops] }))
    }
}

impl Stages {
    /// Runs the rounds, and adds the chains that they make to the graph. The large encoder has no part in this.
    pub(in crate::pipeline) fn choose_texts(
        &self,
        model: &GraphAttention,
        query: &Query,
        found: &mut Found,
    ) -> Result<()> {
        let Some((input, sentences)) = self.graph_input(&query.claim, found)? else {
            found.choice = Some(Choice::default());
            return Ok(());
        };
        let triples = &mut found.graph.nodes;
        let Growth { nodes, rounds, kept } = model.grow(&input, &edits(&query.edits, triples, &sentences)?);
        let chains: Vec<_> = nodes[triples.len()..].iter().filter_map(|chain| node_of(chain, triples)).collect();
        triples.extend(chains);
        found.choice = Some(Choice { rounds, kept });
        Ok(())
    }

    /// The encoder's calibrated verdict on each of the chosen texts.
    pub(in crate::pipeline) fn readings(&self, case: &Case) -> Result<Vec<Reading>> {
        let texts = case.found.chosen_texts();
        let passes = self.read(&case.query.claim, texts.iter().map(|(premise, _)| premise.text.clone()))?;
        let readings = texts.iter().zip(passes).map(|((premise, _), pass)| premise.reading(&pass));
        Ok(readings.map(|reading| Reading { probs: case.calibration.readings.of(reading.probs), ..reading }).collect())
    }
}

impl Found {
    /// Each with its share. Where no attention has chosen, it is all the evidence as one text.
    pub(in crate::pipeline) fn chosen_texts(&self) -> Vec<(Premise, f32)> {
        let text =
            |&(node, share): &(usize, f32)| (self.sources.of_sentences(self.graph.nodes[node].id.sentences()), share);
        match &self.choice {
            Some(choice) => choice.kept.iter().map(text).collect(),
            None if self.graph.nodes.is_empty() => Vec::new(),
            None => vec![(self.sources.joined(), 1.0)],
        }
    }
}

fn node_of(chain: &Chain, triples: &[Node]) -> Option<Node> {
    let id = |triple: usize| triples[triple].id.first;
    let join = |&Edge { by, from, to, weight, round }: &Edge| Join { by, from: id(from), to: id(to), weight, round };
    let members: Vec<_> = chain.triples.iter().map(|&triple| &triples[triple]).collect();
    let name = NodeId::of(&chain.triples.iter().copied().map(id).collect::<Vec<_>>())?;
    Some(joined(&members, name, chain.edges.iter().map(join).collect()))
}

/// `sentences` are those in the graph. An edit whose triple another edit has removed does nothing.
fn edits(all: &[Edit], triples: &[Node], sentences: &[usize]) -> Result<Edits> {
    let indices = |nodes: &[NodeId]| -> Option<Vec<_>> {
        let named = nodes.iter().flat_map(|node| node.triples());
        named.map(|id| triples.iter().position(|triple| triple.id.first == id)).collect()
    };
    let sentence_of = |triple: usize| sentences.iter().position(|at| *at == triples[triple].id.first.sentence);
    let mut edits = Edits::default();
    for edit in all {
        match edit {
            Edit::Pool(sizes) => edits.pool_sizes = Some(sizes.clone()),
            Edit::Flatten(layer) => edits.flat.push(*layer),
            Edit::Pin(node) => edits.pinned.extend(indices(&[*node])),
            Edit::Cut(a, b) => {
                ensure_apart(edit, *a, *b)?;
                let apart =
                    a.sentences().chain(b.sentences()).map(|at| sentences.iter().position(|other| *other == at));
                let Some(apart) = apart.collect::<Option<Vec<_>>>() else { continue };
                let holds =
                    |linked: &[usize], at: &usize| linked.iter().any(|&triple| sentence_of(triple) == Some(*at));
                edits.linked.retain(|linked| !apart.iter().all(|at| holds(linked, at)));
                edits.apart.push(apart);
            }
            Edit::Link(a, b) => {
                ensure_apart(edit, *a, *b)?;
                let length = a.triples().chain(b.triples()).count();
                ensure!(length <= MAX_CHAIN, "\"{edit}\": a chain has {MAX_CHAIN} sentences at most");
                let new = indices(&[*a, *b]).filter(|linked| !edits.linked.contains(linked));
                edits.linked.extend(new);
            }
            _ => {}
        }
    }
    Ok(edits)
}

fn ensure_apart(edit: &Edit, a: NodeId, b: NodeId) -> Result<()> {
    let sentences: Vec<_> = a.sentences().chain(b.sentences()).collect();
    match sentences.iter().enumerate().find(|(at, sentence)| sentences[..*at].contains(sentence)) {
        Some((_, twice)) => bail!("\"{edit}\" names sentence {} twice, and a sentence is always read whole", twice + 1),
        None => Ok(()),
    }
}
