//! Shows training as it goes: curves on a terminal, and a line now and then in a log.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Layout, Rect},
    symbols::Marker,
    widgets::{Axis, Block, Chart, Dataset, GraphType, Widget},
};

use crate::{cli::output::note, neural::Metrics, train::Progress};

const AREA: Rect = Rect::new(0, 0, 78, 10);
/// Steps are averaged into at most this many points.
const POINTS: usize = 50;

pub struct Plot {
    bar: ProgressBar,
    shown: Cell<Instant>,
}

impl Default for Plot {
    fn default() -> Self {
        let style =
            ProgressStyle::with_template("{msg}\n{bar:40} {pos}/{len}, {eta} left").expect("it is a sound template");
        Self {
            bar: ProgressBar::no_length().with_style(style).with_finish(indicatif::ProgressFinish::AndClear),
            shown: Instant::now().into(),
        }
    }
}

impl Plot {
    pub fn show(&self, progress: Progress) {
        let (title, done, total, metrics) = match progress {
            Progress::Note(text) => return self.bar.suspend(|| note(text)),
            Progress::Prepared { done, total } => ("making examples".to_owned(), done, total, &[][..]),
            Progress::Stepped { name, done, total, metrics } => (name.to_owned(), done, total, metrics),
        };
        let pause = Duration::from_millis(if self.bar.is_hidden() { 30_000 } else { 200 });
        if self.shown.get().elapsed() < pause && done < total {
            return;
        }
        self.shown.set(Instant::now());
        let curves = curves(metrics, done);
        let [loss, accuracy] = curves.each_ref().map(|points| points.last().map(|(_, value)| value));
        let title = loss
            .zip(accuracy)
            .map_or(title.clone(), |(loss, accuracy)| format!("{title}: loss {loss:.3}, accuracy {accuracy:.3}"));
        if self.bar.is_hidden() {
            return note(format!("{title} ({done} of {total})"));
        }
        if (done as u64) < self.bar.position() || self.bar.length() != Some(total as u64) {
            self.bar.set_length(total as u64);
            self.bar.set_position(done as u64);
            self.bar.reset_eta();
        }
        self.bar.set_message(if metrics.is_empty() { title } else { format!("{}{title}", drawn(&curves, total)) });
        self.bar.set_position(done as u64);
    }
}

/// The loss and the accuracy, by step. `metrics` ends at step `done`.
fn curves(metrics: &[Metrics], done: usize) -> [Vec<(f64, f64)>; 2] {
    let size = metrics.len().div_ceil(POINTS).max(1);
    [|step: &Metrics| step.loss, |step: &Metrics| step.accuracy].map(|value: fn(&Metrics) -> f64| {
        let mean = |some: &[Metrics]| some.iter().map(value).sum::<f64>() / some.len() as f64;
        metrics.rchunks(size).enumerate().map(|(back, some)| ((done - back * size) as f64, mean(some))).rev().collect()
    })
}

fn drawn(curves: &[Vec<(f64, f64)>; 2], total: usize) -> String {
    let mut buffer = Buffer::empty(AREA);
    let areas = Layout::horizontal([Constraint::Fill(1); 2]).spacing(2).areas::<2>(AREA);
    for ((points, title), area) in curves.iter().zip(["loss", "accuracy on the training batches"]).zip(areas) {
        let values = || points.iter().map(|(_, value)| *value);
        let bounds = [values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max) + 1e-6];
        Chart::new(vec![Dataset::default().marker(Marker::Braille).graph_type(GraphType::Line).data(points)])
            .block(Block::new().title(title))
            .x_axis(Axis::default().bounds([0.0, total as f64]))
            .y_axis(Axis::default().bounds(bounds).labels(bounds.map(|end| format!("{end:.2}"))))
            .render(area, &mut buffer);
    }
    let line = |cells: &[ratatui::buffer::Cell]| {
        cells.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n"
    };
    buffer.content.chunks(AREA.width.into()).map(line).collect()
}
