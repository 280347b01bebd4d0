//! Where the Hops view stands.

use super::App;
use crate::trace::{Moment, NodeId};

/// What a heat map's cells say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Values {
    #[default]
    Weights,
    Ratios,
    Cosines,
}

impl Values {
    pub fn next(self) -> Self {
        match self {
            Self::Weights => Self::Ratios,
            Self::Ratios => Self::Cosines,
            Self::Cosines => Self::Weights,
        }
    }
}

impl App {
    /// Where the Hops view stands. If an edit has removed that step, it stands at the one before.
    pub fn moment(&self) -> Option<Moment<'_>> {
        let moments = Moment::all(self.case.latest(|trace| trace.glaf.is_some())?);
        moments.iter().rfind(|moment| moment.step <= self.cursor.step).or(moments.first()).copied()
    }

    /// The heat map's selected row and column. Until a column is chosen, it is the next hop of the best chain,
    /// or else the row's strongest other node.
    pub fn cell(&self) -> Option<(usize, usize)> {
        let moment = self.moment().filter(|_| self.cursor.view == super::View::Hops)?;
        let node = self.selected_node()?;
        let row = moment.position(node)?;
        let best = moment.best()?.id;
        let onward = best.second.filter(|_| node == best.first.into()).map(NodeId::from);
        let weights = &moment.attention()?.weights[row];
        let strongest =
            (0..weights.len()).filter(|&other| other != row).max_by(|a, b| weights[*a].total_cmp(&weights[*b]));
        Some((row, self.cursor.column.or(onward).and_then(|id| moment.position(id)).or(strongest).unwrap_or(row)))
    }
}
