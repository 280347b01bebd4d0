//! Columns of prose that are drawn across the page, a line of each in turn.

use super::lines::{Fragment, Line};
use crate::language::is_closed;

/// A line of prose has this many words on average, and a table's header no more.
const PROSE_WORDS: usize = 3;
/// How far up a line may start and still count as the next one down.
const SLACK: f64 = 1.0;

pub fn in_reading_order(lines: Vec<Line>) -> Vec<Fragment> {
    let (mut ordered, mut rest) = (Vec::new(), &lines[..]);
    while let Some(first) = rest.first() {
        let Some(gutter) = gutter(rest) else {
            ordered.extend_from_slice(first);
            rest = &rest[1..];
            continue;
        };
        let is_parted = |pair: &[Line]| {
            let goes_down = pair[1][0].drop_from(&pair[0][0]).is_some_and(|drop| drop > -SLACK);
            goes_down && pair[1].iter().all(|fragment| !fragment.overlaps(gutter, gutter))
        };
        let (band, after) = rest.split_at(1 + rest.windows(2).take_while(|pair| is_parted(pair)).count());
        let side = |is_left: bool| -> Vec<Line> {
            let part =
                |line: &Line| line.iter().filter(|fragment| (fragment.left < gutter) == is_left).cloned().collect();
            band.iter().map(part).filter(|line: &Line| !line.is_empty()).collect()
        };
        let (left, right) = (side(true), side(false));
        if is_prose(&left) && is_prose(&right) && !opens_table(band) {
            ordered.extend(left.into_iter().flatten().chain(in_reading_order(right)));
        } else {
            ordered.extend(band.iter().flatten().cloned());
        }
        rest = after;
    }
    ordered
}

/// Just before the second column, if the first line has one, or the next line stands beside it.
fn gutter(lines: &[Line]) -> Option<f64> {
    let first = &lines[0][0];
    let beside =
        |next: &&Fragment| next.left > first.right && next.drop_from(first).is_some_and(|drop| drop.abs() < SLACK);
    let second = lines[0].get(1).or_else(|| lines.get(1)?.first().filter(beside))?;
    Some(((first.right + second.left) / 2.0).max(second.left - second.size))
}

fn is_prose(lines: &[Line]) -> bool {
    let fragments: Vec<_> = lines.iter().flatten().collect();
    let words: usize = fragments.iter().map(|fragment| fragment.word_count()).sum();
    let has_stop = fragments.iter().any(|fragment| is_closed(&fragment.text) || fragment.text.contains(". "));
    lines.len() > 1 && words >= PROSE_WORDS * fragments.len() && has_stop
}

/// It has a row of short headers, under which no sentence runs on across the gutter.
fn opens_table(band: &[Line]) -> bool {
    let has_header = band[0].iter().all(|fragment| fragment.word_count() <= PROSE_WORDS && !is_closed(&fragment.text));
    let runs_on = |line: &Line| line.len() > 1 && !is_closed(&line[0].text) && line[0].word_count() > PROSE_WORDS;
    has_header && !band.get(1).is_some_and(runs_on)
}
