//! Where the Hops view stands.

use super::App;
use crate::{steps::Moment, trace::NodeId};

/// What a heat map's cells say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Values {
    #[default]
    Weights,
    Ratios,
    Scores,
}

impl Values {
    pub fn next(self) -> Self {
        match self {
            Self::Weights => Self::Ratios,
            Self::Ratios => Self::Scores,
            Self::Scores => Self::Weights,
        }
    }
}

impl App {
    /// Where the Hops view stands. If an edit has removed that step, it stands at the one before.
    pub fn moment(&self) -> Option<Moment<'_>> {
        let moments = Moment::all(self.case.latest(|trace| super::View::Hops.can_show(trace))?);
        moments.iter().rfind(|moment| moment.step <= self.cursor.step).or(moments.first()).copied()
    }

    /// The heat map's selected row and column. Until a column is chosen, it is the next hop of the best chain,
    /// or else the row's strongest other node.
    pub fn cell(&self) -> Option<(usize, usize)> {
        let moment = self.moment().filter(|_| self.cursor.view == super::View::Hops)?;
        let node = self.selected_node()?;
        let row = moment.position(node)?;
        let (weights, columns) = (&moment.attention()?.weights[row], moment.columns());
        let best: Vec<_> = moment.best()?.id.triples().collect();
        let length = node.triples().count();
        let onward = best
            .get(length)
            .filter(|_| node.triples().eq(best[..length].iter().copied()))
            .map(|&next| NodeId::from(next));
        let chosen = self.cursor.column.or(onward).and_then(|id| columns.iter().position(|column| column.id == id));
        let strongest = (0..weights.len())
            .filter(|&other| columns[other].id != node)
            .max_by(|a, b| weights[*a].total_cmp(&weights[*b]));
        Some((row, chosen.or(strongest).unwrap_or(0)))
    }

    /// The nodes of the selected cell, if there can be an edge between them.
    pub(super) fn edge(&self) -> Option<(NodeId, NodeId)> {
        let (moment, (row, column)) = (self.moment()?, self.cell()?);
        let (from, to) = (moment.in_play()[row].id, moment.columns()[column].id);
        moment.has_edge(from, to).then_some((from, to))
    }
}
