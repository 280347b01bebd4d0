//! An answer or a pasted paragraph, coloured by verdict, with the source's words for the selected sentence.

use ratatui::{
    layout::{Constraint, Layout, Rect},
    style::Style,
};

use super::{Canvas, cells, figures::sign};
use crate::{
    export::findings::Findings,
    session::Paragraph,
    trace::{Label, Span, answer},
    tui::{
        sheet::{Sheet, Target},
        state::{App, ParagraphState},
        text::{Glyph, Paint, Text, assemble, glyphs, join, line_breaks, lit},
        theme::Theme,
    },
};

/// From this width on, the source stands beside the answer.
const SIDE_BY_SIDE: u16 = 110;
/// A frame and its padding.
const FRAME_COLUMNS: u16 = 4;

/// A line of the answer: each glyph, and the sentence that it is in.
type Row = (Vec<Glyph>, Vec<usize>);

pub fn draw(app: &App, canvas: &mut Canvas, area: Rect) {
    let (Some((paragraph, paragraph_state)), theme) = (app.paragraph(), &app.theme) else { return };
    let findings_of = |(index, sentence): (usize, &String)| {
        Findings::of(sentence, &app.recorder.session.records[app.record_of(paragraph.claim(index)?)?].trace)
    };
    let findings: Vec<_> = paragraph.sentences.iter().enumerate().map(findings_of).collect();

    let halves = area.layout::<2>(&Layout::horizontal([Constraint::Fill(1); 2]));
    let width_of = |pane: Rect| usize::from(pane.width.saturating_sub(FRAME_COLUMNS));
    let is_wide = area.width >= SIDE_BY_SIDE;
    let rows =
        rows(theme, paragraph, &findings, paragraph_state.selected, width_of(if is_wide { halves[0] } else { area }));
    let height = (rows.len() + 2).min(usize::from(area.height) / 2) as u16;
    let [answer, source] = if is_wide {
        halves
    } else {
        area.layout(&Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]))
    };

    let inside = canvas.frame(answer, theme.accent, tally(theme, paragraph, paragraph_state, &findings));
    let selected = rows.iter().position(|(_, sentences)| sentences.contains(&paragraph_state.selected)).unwrap_or(0);
    let first =
        selected.saturating_sub(usize::from(inside.height) / 3).min(rows.len().saturating_sub(inside.height.into()));
    canvas.write(inside, rows[first..].iter().map(|(glyphs, _)| assemble(glyphs)));
    for (row, (glyphs, sentences)) in rows[first..].iter().take(inside.height.into()).enumerate() {
        let mut column = 0;
        for (glyph, sentence) in glyphs.iter().zip(sentences) {
            canvas.target(cells(inside, row, column, glyph.width), Target::Choice(*sentence));
            column += glyph.width;
        }
    }

    let mut sheet = Sheet::new("", width_of(source));
    let claim = paragraph.claim(paragraph_state.selected);
    let failure = claim.and_then(|claim| paragraph_state.failures.get(claim)).or(app.worker.failure.as_ref());
    claim.into_iter().for_each(|claim| sheet.labelled(theme.muted.paint("checked as"), claim));
    match (&findings[paragraph_state.selected], paragraph.reason_to_skip(paragraph_state.selected), failure) {
        (Some(findings), ..) => describe(theme, findings, &mut sheet),
        (_, Some(reason), _) => sheet.labelled(theme.muted.paint("skipped"), reason),
        (.., Some(why)) => sheet.paragraph(theme.warning.paint(why)),
        _ => sheet.paragraph(theme.muted.paint("Working…")),
    }
    let title = format!(" sentence {} of {} ", paragraph_state.selected + 1, findings.len());
    let inside = canvas.frame(source, theme.faint, theme.muted.paint(title));
    canvas.write(inside, sheet.rows.into_iter().map(|row| row.text));
}

fn tally(
    theme: &Theme,
    paragraph: &Paragraph,
    paragraph_state: &ParagraphState,
    findings: &[Option<Findings>],
) -> Text {
    let count = |label| findings.iter().flatten().filter(|found| found.probs.label() == label).count();
    let counts = Label::ALL.map(|label| theme.label(label).paint(format!("{} {}", sign(label), count(label))));
    let is_waiting = |index: &usize| {
        let has_failed = paragraph.claim(*index).is_some_and(|claim| paragraph_state.failures.contains_key(claim));
        findings[*index].is_none() && paragraph.reason_to_skip(*index).is_none() && !has_failed
    };
    let waiting = (0..findings.len()).filter(is_waiting).count();
    let left = (waiting > 0).then(|| theme.accent.paint(format!("  {waiting} to check…")));
    text![" paragraph  ", join(counts, "  "), left, " "]
}

/// Prose runs on, and each heading, item or row starts a line.
fn rows(
    theme: &Theme,
    paragraph: &Paragraph,
    findings: &[Option<Findings>],
    selected: usize,
    width: usize,
) -> Vec<Row> {
    let is_prose =
        |index: usize| paragraph.settings.get(index).is_none_or(|setting| setting.layout == answer::Layout::Prose);
    let (indices, mut rows): (Vec<_>, _) = ((0..findings.len()).collect(), Vec::new());
    for block in indices.chunk_by(|a, b| is_prose(*a) && is_prose(*b)) {
        let (mut all_glyphs, mut sentences) = Row::default();
        for &index in block {
            let label = findings[index].as_ref().map(|found| found.probs.label());
            let unchecked = if paragraph.reason_to_skip(index).is_some() { "–" } else { "·" };
            let indent =
                "\u{a0}\u{a0}".repeat(paragraph.settings.get(index).map_or(0, |setting| setting.lead_ins.len()));
            let lead = format!("{indent}{}\u{a0}", label.map_or(unchecked, sign));
            let (text, start) = (format!("{lead}{}", paragraph.sentences[index]), lead.chars().count());
            let style = label.map_or(theme.muted, |label| theme.label(label));
            let style = if index == selected { style.patch(theme.selection).bold().underlined() } else { style };
            let mut marks = vec![(Span::new(indent.chars().count(), text.chars().count()), style)];
            let faults = findings[index].iter().flat_map(Findings::lit);
            marks.extend(faults.map(|span| (span.shifted(start), Style::new().reversed().italic())));
            all_glyphs.extend(glyphs(&(text + " "), &marks));
            sentences.resize(all_glyphs.len(), index);
        }
        let lines = line_breaks(&all_glyphs, width).into_iter();
        rows.extend(lines.map(|line| (all_glyphs[line.clone()].to_vec(), sentences[line].to_vec())));
    }
    rows
}

fn describe(theme: &Theme, findings: &Findings, sheet: &mut Sheet) {
    let mut fact = |label: &str, text: Text| sheet.labelled(theme.muted.paint(label), text);
    fact("found", theme.verdict(findings.probs));
    findings.faults.iter().for_each(|fault| fact("at fault", theme.label(fault.label).paint(fault.describe())));
    findings.corrected.into_iter().for_each(|claim| fact("corrected", text![claim]));
    for quote in &findings.quotes {
        let marks: Vec<_> = quote.spans.iter().map(|span| (*span, Style::new().reversed())).collect();
        let name = if findings.probs.label() == Label::NotEnoughInfo { "nearest" } else { "evidence" };
        fact(name, text![lit(quote.text, &marks), theme.muted.paint(format!("  {}", quote.source))]);
    }
}
