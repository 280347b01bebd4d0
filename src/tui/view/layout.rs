//! Where a view's panes go. Short of room, they take turns.

use ratatui::layout::{Constraint, Layout, Rect};

use super::Scene;
use crate::tui::{
    sheet::Sheet,
    text::{Paint, wrap},
};

const TWO_COLUMNS_FROM: u16 = 150;
pub const LEFT_PERCENT: u16 = 58;
/// One pane is opened for each so many rows. The rest may show only their titles until they are focused.
const ROWS_FOR_EACH: usize = 7;
/// With fewer rows than this left over, a spare pane is not worth opening.
const LEAST_SPARE_ROWS: usize = 6;

/// Fills a pane of the given width, unless it has nothing to show.
type Fill = fn(&Scene, usize) -> Option<Sheet>;

/// A pane of a view, and its column in a wide window.
#[derive(Clone, Copy)]
pub struct Slot {
    fill: Fill,
    /// What the pane shows, in one sentence for someone who is new to it.
    about: &'static str,
    column: usize,
    is_spare: bool,
}

impl Slot {
    pub const fn left(fill: Fill, about: &'static str) -> Self {
        Self { fill, about, column: 0, is_spare: false }
    }

    pub const fn right(fill: Fill, about: &'static str) -> Self {
        Self { fill, about, column: 1, is_spare: false }
    }

    /// It gets only the rows that the others leave, until it is focused.
    pub const fn spare(self) -> Self {
        Self { is_spare: true, ..self }
    }

    fn sheet(&self, scene: &Scene, width: usize) -> Option<Sheet> {
        let mut sheet = (self.fill)(scene, width)?;
        if scene.app.cursor.explains {
            sheet.head.splice(..0, wrap(scene.theme.accent.italic().paint(self.about), width));
        }
        Some(sheet)
    }
}

pub fn is_wide(area: Rect) -> bool {
    area.width >= TWO_COLUMNS_FROM
}

/// What is left of a pane beside the selection's marker and the right margin.
pub fn text_width(area: Rect) -> usize {
    usize::from(area.width).saturating_sub(4)
}

/// The panes that have something to show, each with its place, and the index of the focused one.
pub fn arrange(scene: &Scene, slots: &[Slot], area: Rect) -> (Vec<(Sheet, Rect)>, usize) {
    let zoomed = scene.app.cursor.zoomed;
    let split = is_wide(area) && !zoomed && !scene.needs_whole_width(area) && slots.iter().any(|slot| slot.column > 0);
    let halves = Layout::horizontal([Constraint::Percentage(LEFT_PERCENT), Constraint::Fill(1)]).spacing(1);
    let columns: [Rect; 2] = if split { area.layout(&halves) } else { [area; 2] };
    let filled = slots.iter().filter_map(|slot| {
        let column = columns[slot.column];
        Some((slot.is_spare, (slot.sheet(scene, text_width(column))?, column)))
    });
    let (is_spare, mut panes): (Vec<_>, Vec<_>) = filled.unzip();
    let focus = scene.app.cursor.pane.min(panes.len().saturating_sub(1));

    let gap = usize::from(area.height >= 24);
    for column in &columns[..=usize::from(split)] {
        let members: Vec<_> = (0..panes.len()).filter(|&index| panes[index].1.x == column.x).collect();
        let need = |&index: &usize| Need { rows: panes[index].0.height() + gap, is_spare: is_spare[index] };
        let first = members.iter().position(|&index| index == focus).unwrap_or(0);
        let heights = share(&members.iter().map(need).collect::<Vec<_>>(), first, area.height.into(), zoomed);
        let mut y = column.y;
        for (index, height) in members.into_iter().zip(heights) {
            panes[index].1 = Rect { y, height: (height - gap * usize::from(height > 1)) as u16, ..*column };
            y += height as u16;
        }
    }
    (panes, focus)
}

struct Need {
    /// With its title.
    rows: usize,
    is_spare: bool,
}

/// Shares rows among stacked panes. Pane `first` is served first, and the others in turn.
fn share(needs: &[Need], first: usize, rows: usize, zoomed: bool) -> Vec<usize> {
    let turns = (0..needs.len()).map(|turn| (first + turn) % needs.len());
    let (spare, main): (Vec<_>, Vec<_>) = turns.partition(|&pane| needs[pane].is_spare && pane != first);
    if zoomed || main.is_empty() || rows < main.len() + ROWS_FOR_EACH {
        return (0..needs.len()).map(|pane| if pane == first { rows } else { 0 }).collect();
    }
    let mut heights: Vec<_> = (0..needs.len()).map(|pane| usize::from(main.contains(&pane))).collect();
    let mut left = rows - main.len();
    let mut grow = |pane: usize, most: usize, least: usize| {
        let wanted = needs[pane].rows - heights[pane];
        let more = if left >= least.min(wanted) { wanted.min(most).min(left) } else { 0 };
        heights[pane] += more;
        left -= more;
        more
    };
    // The open panes grow together, the first one faster. The others get what they leave.
    let (open, waiting) = main.split_at((rows / ROWS_FOR_EACH).clamp(1, main.len()));
    while open.iter().map(|&pane| grow(pane, if pane == first { 3 } else { 2 }, 0)).sum::<usize>() > 0 {}
    for &pane in waiting {
        grow(pane, rows, 2);
    }
    for pane in spare {
        grow(pane, rows, LEAST_SPARE_ROWS);
    }
    heights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panes_take_turns_and_a_spare_one_waits_for_room_or_the_focus() {
        let needs = [(20, false), (10, false), (8, false), (9, true)].map(|(rows, is_spare)| Need { rows, is_spare });
        assert_eq!(share(&needs, 0, 16, false), [10, 5, 1, 0]);
        assert_eq!(share(&needs, 3, 16, false), [5, 1, 1, 9]);
        assert_eq!(share(&needs, 0, 40, false), [20, 10, 8, 0]);
        assert_eq!(share(&needs, 0, 50, false), [20, 10, 8, 9]);
        assert_eq!(share(&needs, 1, 50, true), [0, 50, 0, 0]);
    }
}
