//! The Claims view: one line for each claim that matches.

use super::panel::Panel;
use crate::{
    analysis::run::Row,
    trace::Label,
    tui::{
        text::{Paint, Text, fit},
        theme::Theme,
        view::figures::{number, sign},
        workbench::Workbench,
    },
};

const MOST_ID_WIDTH: usize = 12;
/// From this width, blame and tags have columns of their own.
const WIDE: usize = 110;

pub fn fill(workbench: &Workbench, panel: &mut Panel) {
    let (theme, study) = (panel.theme, &workbench.study);
    let height = panel.height.saturating_sub(1);
    panel.first = workbench.place.claim.saturating_sub(height / 2).min(workbench.rows.len().saturating_sub(height));
    let window = &workbench.rows[panel.first..workbench.rows.len().min(panel.first + height)];
    let ids = window.iter().map(|row| study.run.rows[*row].key.chars().count());
    let (id_width, is_wide) = (ids.max().unwrap_or(0).clamp(6, MOST_ID_WIDTH) + 1, panel.width >= WIDE);
    let line = |[id, gold, predicted, confidence, found, blame, tags, claim]: [Text; 8]| {
        let marks = if is_wide { text![fit(blame, 9), fit(tags, 18), " "] } else { text![fit(tags, 4), " "] };
        let evidence = study.run.has_evidence.then(|| fit(found, 7));
        let confidence = workbench.summary.calibration_error().map(|_| fit(confidence, 5));
        text![fit(id, id_width), fit(gold, 6), fit(predicted, 6), confidence, evidence, marks, claim]
    };
    let headings = ["id", "gold", "pred", "conf", "evid.", "blame", "tags", "claim"];
    panel.sheet.head.push(theme.muted.paint(text!["  ", line(headings.map(|heading| text![heading]))]));

    for (position, &index) in (panel.first..).zip(window) {
        let (row, judgement) = (&study.run.rows[index], study.my_judgement(index).filter(|mine| mine.is_done()));
        let key = |name: &String| study.codebook.get(name).and_then(|tag| tag.key).unwrap_or('+');
        let tags = judgement.map(|mine| match mine.tags.keys() {
            names if names.len() == 0 => "·".to_owned(),
            names if is_wide => names.cloned().collect::<Vec<_>>().join(" "),
            names => names.map(key).collect(),
        });
        let predicted = row.predicted.map(|label| short(theme, row, label));
        let predicted = predicted.or_else(|| row.error.as_ref().map(|_| theme.warning.paint("error")));
        let cells = [
            theme.muted.paint(&row.key),
            short(theme, row, row.label),
            if row.is_wrong() { theme.strong.underlined().paint(predicted) } else { text![predicted] },
            text![row.confidence.map(number)],
            text![row.found.map(|found| if found {
                theme.muted.paint("found")
            } else {
                theme.warning.paint("missed")
            })],
            theme.muted.paint(study.findings.get(&index).and_then(|finding| finding.stage).map(|stage| stage.name())),
            theme.accent.paint(tags),
            text![&row.query.claim],
        ];
        panel.choice(line(cells), None, format!("{}: {}", position + 1, row.query.claim));
    }
}

fn short(theme: &Theme, row: &Row, label: Label) -> Text {
    let names = if row.two_way { ["SUP", "NOT", "NOT"] } else { ["SUP", "REF", "NEI"] };
    theme.label(label).paint(format!("{} {}", sign(label), names[label as usize]))
}
