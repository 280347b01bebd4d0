//! GLAF's reasoning as a row of steps, and what is true at each.

use crate::trace::{Attention, Graph, Hops, Joiner, Layer, Node, NodeId, Pooled, Round, Trace};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub clause: usize,
    /// The vote comes after the last round.
    pub round: usize,
    pub phase: Phase,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Before the rounds: the chains that they will lead to, and what the encoder read.
    #[default]
    Chain,
    Fission,
    Aggregation,
    Pooling,
    Vote,
}

impl Step {
    pub const LAST: Self = Self { clause: usize::MAX, round: usize::MAX, phase: Phase::Vote };
}

/// One claim triple's hops, stopped at a step.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub graph: &'a Graph,
    pub hops: &'a Hops,
    pub step: Step,
}

impl<'a> Moment<'a> {
    /// Every step of every claim triple, in order.
    pub fn all(trace: &'a Trace) -> Vec<Self> {
        let (Some(graph), Some(glaf)) = (&trace.graph, trace.glaf()) else { return Vec::new() };
        let mut moments = Vec::new();
        for (clause, hops) in glaf.clauses.iter().enumerate() {
            let at = |round, phase| Self { graph, hops, step: Step { clause, round, phase } };
            moments.extend(hops.is_by_attention().then(|| at(0, Phase::Chain)));
            for round in 0..hops.rounds.len() {
                moments.extend([Phase::Fission, Phase::Aggregation, Phase::Pooling].map(|phase| at(round, phase)));
            }
            moments.push(at(hops.rounds.len(), Phase::Vote));
        }
        moments
    }

    /// The vote of the claim triple that decides GLAF's label.
    pub fn deciding(trace: &'a Trace) -> Option<Self> {
        let label = trace.glaf()?.probs.label();
        let votes = Self::all(trace).into_iter().filter(|moment| moment.step.phase == Phase::Vote);
        votes.max_by(|a, b| a.hops.probs.of(label).total_cmp(&b.hops.probs.of(label)))
    }

    /// "claim triple 1 of 2 · round 1 of 3 · fission"
    pub fn name(self) -> String {
        let (Step { clause, round, phase }, clauses) = (self.step, self.graph.clauses.len());
        let clause = if clauses > 1 { format!("claim triple {} of {clauses} · ", clause + 1) } else { String::new() };
        match phase {
            Phase::Chain => format!("{clause}what was read"),
            Phase::Vote => format!("{clause}the vote"),
            _ => format!("{clause}round {} of {} · {phase:?}", round + 1, self.hops.rounds.len()).to_lowercase(),
        }
    }

    pub fn round(self) -> Option<&'a Round> {
        self.hops.rounds.get(self.step.round).filter(|_| self.step.phase != Phase::Chain)
    }

    pub fn attention(self) -> Option<&'a Attention> {
        match self.step.phase {
            Phase::Fission => Some(&self.round()?.fission),
            Phase::Aggregation => Some(&self.round()?.aggregation),
            Phase::Chain | Phase::Pooling | Phase::Vote => None,
        }
    }

    pub fn layer(self) -> Option<Layer> {
        match self.step.phase {
            Phase::Fission => Some(Layer::Fission),
            Phase::Aggregation => Some(Layer::Aggregation),
            Phase::Pooling => Some(Layer::Pooling),
            Phase::Chain | Phase::Vote => None,
        }
    }

    /// The nodes in play, in the order of the heat map's rows, or of pooling's or the vote's own numbers.
    pub fn in_play(self) -> Vec<&'a Node> {
        match (self.round(), self.attention()) {
            (Some(round), Some(attention)) => self.nodes(attention.axes_among(&round.nodes).0),
            (Some(round), None) => self.nodes(&round.nodes),
            (None, _) => self.hops.votes.iter().map(|vote| &self.graph.nodes[vote.node]).collect(),
        }
    }

    /// The heat map's, if this step has one.
    pub fn columns(self) -> Vec<&'a Node> {
        let map = self.round().zip(self.attention());
        map.map_or(Vec::new(), |(round, attention)| self.nodes(attention.axes_among(&round.nodes).1))
    }

    /// Attention that makes chains has no edges within a sentence, which is always read whole.
    pub fn has_edge(self, from: NodeId, to: NodeId) -> bool {
        from != to && !(self.hops.is_by_attention() && from.sentences().any(|sentence| sentence == to.first.sentence))
    }

    fn nodes(self, indices: &[usize]) -> Vec<&'a Node> {
        indices.iter().map(|&index| &self.graph.nodes[index]).collect()
    }

    /// The chains that this step's attention made, each with the node that it grew from.
    pub fn made(self) -> Vec<(NodeId, &'a Node)> {
        let by = if self.step.phase == Phase::Fission { Joiner::Fission } else { Joiner::Aggregation };
        let grown = |chain: &'a Node| {
            chain.joins.last().filter(|join| (join.round, join.by) == (self.step.round, by))?;
            let triples: Vec<_> = chain.id.triples().collect();
            Some((NodeId::of(&triples[..triples.len() - 1])?, chain))
        };
        self.graph.chains().filter(|_| self.attention().is_some()).filter_map(grown).collect()
    }

    /// Positions in `in_play`, in the order to list them: as they are in a heat map, and else the best first.
    pub fn order(self) -> Vec<usize> {
        let merit = |position: &usize| match (self.step.phase, self.round()) {
            (Phase::Pooling, Some(round)) => round.pooling[*position].score,
            (Phase::Chain | Phase::Vote, _) => self.hops.votes[*position].share,
            _ => 0.0,
        };
        let mut order: Vec<_> = (0..self.in_play().len()).collect();
        order.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        order
    }

    /// The nodes that earlier rounds dropped, each with its round. The nearest misses come first.
    pub fn dropped(self) -> Vec<(&'a Node, usize, Pooled)> {
        let mut dropped = Vec::new();
        for (number, round) in self.hops.rounds.iter().enumerate().take(self.step.round) {
            let lost = round.nodes.iter().zip(&round.pooling).filter(|(_, pooled)| !pooled.kept);
            dropped.extend(lost.map(|(node, pooled)| (&self.graph.nodes[*node], number, *pooled)));
        }
        dropped.sort_by(|a, b| b.1.cmp(&a.1).then(b.2.score.total_cmp(&a.2.score)));
        dropped
    }

    pub fn rows(self) -> Vec<&'a Node> {
        let in_play = self.in_play();
        let listed = self.order().into_iter().map(|position| in_play[position]);
        listed.chain(self.dropped().into_iter().map(|(node, ..)| node)).collect()
    }

    /// Every node: the voters by their shares, and then the others by how long they lasted.
    pub fn by_importance(self) -> Vec<&'a Node> {
        Self { step: Step { round: self.hops.rounds.len(), phase: Phase::Vote, ..self.step }, ..self }.rows()
    }

    /// The node with the largest share of the vote.
    pub fn best(self) -> Option<&'a Node> {
        self.by_importance().first().copied()
    }

    /// The node to watch: the best one, or as much of it as there is so far.
    pub fn protagonist(self) -> Option<NodeId> {
        let best = self.best()?.id;
        let triples: Vec<_> = best.triples().collect();
        let mut starts = (1..=triples.len()).filter_map(|length| NodeId::of(&triples[..length]));
        let is_in_play = |start: &NodeId| self.position(*start).is_some();
        if self.step.phase == Phase::Fission { starts.find(is_in_play) } else { starts.rfind(is_in_play) }
            .or(Some(best))
    }

    pub fn position(self, id: NodeId) -> Option<usize> {
        self.in_play().iter().position(|node| node.id == id)
    }
}
