//! The claim box: the text, each phrase's verdict beneath it, and the headline on its lower edge.

use std::ops::Range;

use ratatui::{layout::Rect, style::Style};

use super::{
    Canvas, cells,
    field::Wrapped,
    figures::{number, sign},
    inset,
};
use crate::{
    trace::{Probs, Span, Trace},
    tui::{
        actions::Action,
        sheet::Target,
        state::{App, Item, Mode, Progress, View},
        text::{Glyph, Paint, Text, concat, cut, join, spaces},
    },
};

/// A phrase's place in the box, and its verdict.
struct Mark {
    span: Span,
    probs: Probs,
    style: Style,
}

pub struct Laid {
    text: Wrapped,
    marks: Vec<Mark>,
}

impl Laid {
    pub fn new(app: &App, screen: Rect) -> Self {
        let marks = marks(app);
        let mut styles: Vec<_> = marks.iter().map(|mark| (mark.span, mark.style)).collect();
        if app.case.fresh().is_none_or(|trace| !View::Phrases.can_show(trace)) {
            styles.clear();
        }
        if let Some(Item::Phrase(phrase)) = app.selected().filter(|_| !app.is_typing()) {
            styles.extend(styles.get(phrase).map(|(span, _)| (*span, app.theme.selection.bold())));
        }
        let (width, most_lines) = (usize::from(screen.width) - 4, usize::from(screen.height) / 10);
        Self { text: Wrapped::new(&app.claim.field, &styles, width, most_lines), marks }
    }

    pub fn height(&self) -> usize {
        2 + 2 * self.text.lines.len()
    }

    pub fn draw(&self, app: &App, canvas: &mut Canvas, area: Rect) {
        let (theme, focused) = (&app.theme, matches!(app.mode, Mode::Claim));
        let inside = canvas.frame(area, if focused { theme.accent } else { theme.faint }, self.title(app));
        let underlined = self.text.lines().zip(&self.text.lines).flat_map(|(text, line)| [text, self.underline(line)]);
        canvas.write(inside, underlined);
        if app.claim.field.text().is_empty() {
            canvas.write(inside, [theme.muted.paint("Type a claim to check, or paste a paragraph")]);
        }
        canvas.target(area, Target::Claim(usize::MAX));
        for (row, line) in self.text.lines.iter().enumerate() {
            let mut column = 0;
            for glyph in &self.text.glyphs[line.clone()] {
                canvas.target(cells(inside, 2 * row, column, glyph.width), Target::Claim(glyph.span.start));
                column += glyph.width;
            }
        }
        canvas.caret = focused.then(|| self.text.caret(inside, 2));

        let edges = inset(area, 2, 0);
        let gold = app.gold().filter(|_| app.claim.titles.is_empty()).map(|claim| {
            let label = claim.label.map(|label| theme.named_as(label, claim.label_name()));
            let label = label.map(|label| text![theme.gold.paint(" · gold "), label]);
            text![theme.muted.paint(format!("id {}", claim.id)), label]
        });
        for (row, text) in [(0, gold), (usize::from(area.height).saturating_sub(1), headline(app))] {
            let text = cut(text.map(|text| text![" ", text, " "]), edges.width.into());
            canvas.write(cells(edges, row, usize::from(edges.width) - text.width(), text.width()), [plain(text)]);
        }
    }

    fn title(&self, app: &App) -> Text {
        let theme = &app.theme;
        let title = match (&app.claim.titles[..], &app.mode) {
            ([first, others @ ..], Mode::Claim) => {
                let titles = [theme.strong.paint(first)].into_iter().chain(others.iter().map(|t| theme.muted.paint(t)));
                text![
                    theme.accent.paint(app.keymap.name(Action::Complete)),
                    " ",
                    join(titles, theme.faint.paint(" · "))
                ]
            }
            _ if self.text.hidden > 0 => theme.warning.paint(format!("claim, {} more lines", self.text.hidden)),
            _ => theme.muted.paint("claim"),
        };
        plain(text![" ", title, " "])
    }

    /// "━━━ ✓ .97 ━━━" under each phrase of a line, or as much of that as fits.
    fn underline(&self, line: &Range<usize>) -> Text {
        let mark_of = |glyph: &Glyph| self.marks.iter().position(|mark| mark.span.overlaps(glyph.span));
        concat(self.text.glyphs[line.clone()].chunk_by(|a, b| mark_of(a) == mark_of(b)).map(|run| {
            let width = run.iter().map(|glyph| glyph.width).sum();
            let Some(mark) = mark_of(&run[0]).map(|index| &self.marks[index]) else { return spaces(width) };
            let (sign, chance) = (sign(mark.probs.label()), number(mark.probs.confidence()));
            let labels =
                [format!(" {sign} {chance} "), format!("{sign} {chance}"), format!("{sign}{chance}"), sign.into()];
            let fits = |label: &&String| label.chars().count() + 2 * usize::from(label.starts_with(' ')) <= width;
            mark.style.paint(format!("{:━^width$}", labels.iter().find(fits).map_or("", String::as_str)))
        }))
    }
}

/// Keeps text on the border from taking the border's style.
fn plain(text: Text) -> Text {
    Style::reset().paint(text)
}

/// The newest phrase verdicts. Stale ones are greyed, and stay under the words that have not changed.
fn marks(app: &App) -> Vec<Mark> {
    let latest = app.case.latest(|trace| View::Phrases.can_show(trace));
    let Some((trace, phrases)) = latest.zip(latest.and_then(Trace::phrase_verdicts)) else {
        return Vec::new();
    };
    let [old, new] = [&trace.query.claim, &app.case.query().claim].map(|claim| claim.chars().collect::<Vec<_>>());
    let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let same_end =
        old[same_start..].iter().rev().zip(new[same_start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let moved = |at: usize| at + new.len() - old.len();
    let marks = phrases.into_iter().filter_map(|(span, probs)| {
        let span = match span {
            span if span.end <= same_start => span,
            span if span.start >= old.len() - same_end => Span::new(moved(span.start), moved(span.end)),
            _ => return None,
        };
        let style = if app.case.is_stale(trace) { app.theme.faint } else { app.theme.label(probs.label()) };
        Some(Mark { span, probs, style })
    });
    marks.collect()
}

/// The word "verdict" stands only before a label that holds for the claim as it is now.
fn headline(app: &App) -> Option<Text> {
    let theme = &app.theme;
    if let Some(trace @ Trace { verdict: Some(verdict), .. }) = app.case.fresh() {
        let [glaf, loren] = trace.verdicts();
        let part = |name, probs: Option<Probs>| probs.map(|probs| text![theme.muted.paint(name), theme.brief(probs)]);
        let disagree = glaf.zip(loren).is_some_and(|(glaf, loren)| glaf.label() != loren.label());
        return Some(text![
            "verdict ",
            theme.verdict(verdict.probs),
            part("   GLAF ", glaf),
            part("  LOREN ", loren),
            disagree.then(|| theme.warning.paint("  they disagree")),
        ]);
    }
    let state = match (&app.case.progress, app.case.fresh()) {
        _ if app.case.is_empty() || app.worker.failure.is_some() => return None,
        (Progress::Failed(_), _) => theme.warning.paint("the check failed"),
        (Progress::Stopped, _) => theme.warning.paint("stopped"),
        _ if app.worker.sends_claims() && app.case.is_being_typed() => {
            let to = if app.worker.is_remote() { "wiki" } else { "model's server" };
            theme.accent.paint(format!("{} sends it to the {to}", app.keymap.name(Action::Submit)))
        }
        _ if app.worker.is_loading() => theme.accent.paint("waiting for the models…"),
        (_, Some(trace)) if trace.glaf().is_some() => theme.accent.paint("judging the phrases…"),
        (_, Some(Trace { graph: Some(_), setup, .. })) if setup.is_outside() => {
            theme.accent.paint("asking your model…")
        }
        (_, Some(Trace { graph: Some(_), .. })) => theme.accent.paint("reading the chains…"),
        (_, Some(_)) => theme.accent.paint("parsing…"),
        (_, None) => theme.accent.paint("searching…"),
    };
    let last = app.case.latest(|trace| trace.verdict.is_some()).and_then(|trace| trace.verdict);
    let last = last.map(|last| format!("was {} {}   ", sign(last.probs.label()), number(last.probs.confidence())));
    Some(text![theme.muted.paint(last), state])
}
