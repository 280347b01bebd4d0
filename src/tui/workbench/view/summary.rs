//! The Summary view: the official figures, the confusion matrix and the calibration plot.

use super::panel::Panel;
use crate::{
    analysis::{
        filter::both,
        stats::{Share, percent},
        summary::{BINS, Bin},
    },
    trace::Label,
    tui::{
        text::{Paint, Text, concat, fit, right, wrap},
        theme::HEAT_LEVELS,
        view::figures::sign,
        workbench::{View, Workbench},
    },
};

const SHORT_NAMES: [&str; 3] = ["supports", "refutes", "nei"];
const FIGURES_WIDTH: usize = 34;
const LABEL_WIDTH: usize = 20;
const CELL_WIDTH: usize = 11;

pub fn fill(workbench: &Workbench, panel: &mut Panel) {
    scores(workbench, panel);
    confusion(workbench, panel);
    calibration(workbench, panel);
    if workbench.problems().next().is_some() {
        panel.heading("Problems in the files", panel.width, "");
    }
    for line in workbench.problems().flat_map(|problem| wrap(problem, panel.width - 2)).collect::<Vec<_>>() {
        panel.choice(line, None, "");
    }
}

fn narrowed(workbench: &Workbench, filter: &str) -> Option<(View, String)> {
    Some((View::Claims, both(&workbench.place.filter, filter)))
}

fn scores(workbench: &Workbench, panel: &mut Panel) {
    let (theme, summary, has_evidence) = (panel.theme, &workbench.summary, workbench.study.run.has_evidence);
    let [fever, accuracy, precision, recall, f1] = summary.scores.named().map(|(_, value)| percent(value));
    let known = |value: String| if has_evidence { theme.strong.paint(value) } else { theme.muted.paint("n/a") };
    let figure = |name: &str, value: Text| fit(text!["  ", fit(name, LABEL_WIDTH - 2), right(value, 7)], FIGURES_WIDTH);
    let failures = |name: &str, share: Share| {
        text!["  ", fit(name, 20), right(share.count.to_string(), 7), right(percent(share.value()), 8)]
    };

    panel.heading("Scores (comparable with published ones only on FEVER's whole dump)", panel.width, "");
    let caption = format!("The label is wrong for {}. Enter lists those claims.", summary.wrong.estimate());
    panel.spot(FIGURES_WIDTH..FIGURES_WIDTH + 38, narrowed(workbench, "wrong"), caption);
    panel
        .sheet
        .line(text![figure("label accuracy", theme.strong.paint(accuracy)), failures("wrong label", summary.wrong)]);
    if has_evidence {
        let caption = "The label is right, but the evidence holds no whole gold group.";
        panel.spot(FIGURES_WIDTH..FIGURES_WIDTH + 38, narrowed(workbench, "incomplete"), caption);
    }
    let incomplete = has_evidence.then(|| failures("incomplete evidence", summary.incomplete));
    panel.sheet.line(text![figure("FEVER score", known(fever)), incomplete]);
    panel.sheet.line(match has_evidence {
        true => text![figure("evidence recall", known(recall)), "  precision ", known(precision), "   F1 ", known(f1)],
        false => theme.muted.paint("  The run names no evidence, so it has no evidence scores."),
    });
}

fn confusion(workbench: &Workbench, panel: &mut Panel) {
    let (theme, summary) = (panel.theme, &workbench.summary);
    let name = |label: Label| theme.label(label).paint(format!("{} {}", sign(label), SHORT_NAMES[label as usize]));
    let scores = |texts: [String; 3]| concat(texts.into_iter().zip([10, 8, 7]).map(|(text, width)| right(text, width)));
    let predicted = concat(Label::ALL.map(|label| right(name(label), CELL_WIDTH)));
    panel.heading("Confusion", panel.width, "");
    let columns = scores(["precision", "recall", "F1"].map(String::from));
    panel.sheet.line(theme.muted.paint(text![fit("  gold ↓ predicted →", LABEL_WIDTH), predicted, columns]));

    for gold in Label::ALL {
        let mut line = fit(text!["  ", name(gold)], LABEL_WIDTH);
        for predicted in Label::ALL {
            let cell = Share::new(summary.confusion[gold as usize][predicted as usize], summary.recall(gold).total);
            let filter = format!("gold:{} predicted:{}", SHORT_NAMES[gold as usize], SHORT_NAMES[predicted as usize]);
            let caption = format!("{} of the {gold} claims were called {predicted}.", percent(cell.value()));
            panel.spot(line.width()..line.width() + CELL_WIDTH, narrowed(workbench, &filter), caption);
            let (style, mark) = theme.heat(((cell.value().sqrt() * HEAT_LEVELS as f64) as usize).min(HEAT_LEVELS - 1));
            // The selection's own background would swallow a shade's dark digits.
            let style = if panel.spot_count() == workbench.place.spot + 1 { theme.strong } else { style };
            line = text![line, style.paint(right(format!("{} {mark}", cell.count), CELL_WIDTH))];
        }
        let own = [summary.precision(gold).value(), summary.recall(gold).value(), summary.f1(gold)];
        panel.sheet.line(text![line, scores(own.map(percent))]);
    }
}

fn calibration(workbench: &Workbench, panel: &mut Panel) {
    let (theme, summary) = (panel.theme, &workbench.summary);
    let Some(error) = summary.calibration_error() else {
        panel.heading("Calibration", panel.width, "");
        return panel.sheet.line(theme.muted.paint("  The run gives no confidences."));
    };
    let width = panel.width.saturating_sub(28).min(81);
    panel.heading(&format!("Calibration (expected error {})", percent(error)), panel.width, "");
    let legend =
        text![fit(" 0%", 5), fit("   ● right  │ as sure as it said", width.saturating_sub(7)), right("100%", 4)];
    panel.sheet.line(theme.muted.paint(text!["  confidence claims  right", legend]));
    for (index, bin) in summary.filled_bins().collect::<Vec<_>>().into_iter().rev() {
        let (from, to) = (Bin::floor(index), Bin::floor(index + 1));
        let filter = if index + 1 == BINS { format!("conf>={from}") } else { format!("conf>={from} conf<{to}") };
        let line = text![
            format!("{from:.1}–{to:.1}{:>10}{:>7} ", bin.right.total, percent(bin.right.value())),
            panel.gauge(bin.right.estimate(), bin.confidence(), 1.0, width + 1)
        ];
        let caption =
            format!("It was {} sure on average, and right for {}.", percent(bin.confidence()), bin.right.estimate());
        panel.choice(line, narrowed(workbench, &filter), caption);
    }
}
