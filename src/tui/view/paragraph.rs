//! A pasted paragraph coloured by verdict, above what was found for the selected sentence.

use ratatui::layout::{Constraint, Layout, Rect};

use super::{Canvas, cells, figures::sign};
use crate::{
    trace::{Label, Span, Trace},
    tui::{
        sheet::{Sheet, Target},
        state::App,
        text::{Paint, Text, assemble, glyphs, join, line_breaks},
    },
};

pub fn draw(app: &App, canvas: &mut Canvas, area: Rect) {
    let (Some((paragraph, perusal)), theme) = (app.paragraph(), &app.theme) else { return };
    let trace_of =
        |index: usize| Some(&*app.recorder.session.records[app.record_of(paragraph.claims.get(index)?)?].trace);
    let labels: Vec<_> =
        (0..paragraph.sentences.len()).map(|index| Some(trace_of(index)?.verdict?.probs.label())).collect();

    let (mut text, mut marks) = (String::new(), Vec::new());
    for (index, (sentence, label)) in paragraph.sentences.iter().zip(&labels).enumerate() {
        let marked = format!("{}\u{a0}{sentence}", label.map_or("·", sign));
        let style = label.map_or(theme.muted, |label| theme.label(label));
        let span = Span::whole(&marked).shifted(marks.last().map_or(0, |(last, _): &(Span, _)| last.end + 1));
        marks.push((
            span,
            if index == perusal.selected { style.patch(theme.selection).bold().underlined() } else { style },
        ));
        text += &(marked + " ");
    }
    let (glyphs, width) = (glyphs(&text, &marks), usize::from(area.width.min(130)) - 4);
    let lines = line_breaks(&glyphs, width);
    let height = (lines.len() + 2).min(usize::from(area.height) / 2);
    let [above, below] = area.layout(&Layout::vertical([Constraint::Length(height as u16), Constraint::Fill(1)]));

    let count = |wanted: Option<Label>| labels.iter().filter(|label| **label == wanted).count();
    let tally = Label::ALL.map(|label| theme.label(label).paint(format!("{} {}", sign(label), count(Some(label)))));
    let left =
        (count(None) > perusal.failures.len()).then(|| theme.accent.paint(format!("  {} to check…", count(None))));
    let inside = canvas.frame(above, theme.accent, text![" paragraph  ", join(tally, "  "), left, " "]);
    let selected = lines
        .iter()
        .position(|line| glyphs[line.clone()].iter().any(|own| own.span.overlaps(marks[perusal.selected].0)));
    let first = selected.unwrap_or(0).saturating_sub(1).min(lines.len().saturating_sub(inside.height.into()));
    canvas.write(inside, lines[first..].iter().map(|line| assemble(&glyphs[line.clone()])));
    for (row, line) in lines[first..].iter().take(inside.height.into()).enumerate() {
        let mut column = 0;
        for glyph in &glyphs[line.clone()] {
            let sentence = marks.partition_point(|(span, _)| span.start <= glyph.span.start) - 1;
            canvas.target(cells(inside, row, column, glyph.width), Target::Choice(sentence));
            column += glyph.width;
        }
    }

    let claim = paragraph.claims.get(perusal.selected);
    let failure = claim.and_then(|claim| perusal.failures.get(claim)).or(app.worker.failure.as_ref());
    let mut sheet = Sheet::new("", width);
    claim.into_iter().for_each(|claim| sheet.labelled(theme.muted.paint("checked as"), claim));
    match (trace_of(perusal.selected), failure) {
        (Some(trace), _) => findings(app, trace, &mut sheet),
        (None, Some(why)) => sheet.paragraph(theme.warning.paint(why)),
        (None, None) => sheet.paragraph(theme.muted.paint("Working…")),
    }
    let title = format!(" sentence {} of {} ", perusal.selected + 1, labels.len());
    let inside = canvas.frame(below, theme.faint, theme.muted.paint(title));
    canvas.write(inside, sheet.rows.into_iter().map(|row| row.text));
}

fn findings(app: &App, trace: &Trace, sheet: &mut Sheet) {
    let theme = &app.theme;
    let mut fact = |label: &str, text: Text| sheet.labelled(theme.muted.paint(label), text);
    trace.verdict.into_iter().for_each(|verdict| fact("found", theme.verdict(verdict.probs)));
    if let Some(loren) = trace.loren.as_ref().filter(|loren| loren.culprits().next().is_some()) {
        fact("at fault", join(loren.culprits().map(|phrase| theme.refutes.paint(&phrase.probe.text)), ", "));
        loren.corrected.iter().for_each(|claim| fact("corrected", text![claim]));
    }
    for (_, sentence) in trace.retrieval.iter().flat_map(|retrieval| retrieval.read()) {
        let source = sentence.location.as_ref().unwrap_or(&sentence.title);
        fact("evidence", text![&sentence.text, theme.muted.paint(format!("  {source}"))]);
    }
}
