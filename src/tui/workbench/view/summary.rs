//! The Summary view: the official figures, the confusion matrix and the calibration plot.

use super::panel::Panel;
use crate::{
    analysis::{
        filter::both,
        stats::{Share, percent},
        summary::{BINS, Bin},
    },
    tui::{
        text::{Paint, concat, fit, right, wrap},
        theme::HEAT_LEVELS,
        view::figures::sign,
        workbench::{View, Workbench},
    },
};

const FIGURES_WIDTH: usize = 34;
const LABEL_WIDTH: usize = 20;
const CELLS_WIDTH: usize = 33;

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
    let (theme, summary, run) = (panel.theme, &workbench.summary, &workbench.study.run);
    let scores = &summary.scores;
    let known = |value: Option<f64>| value.map_or(theme.muted.paint("n/a"), |value| theme.strong.paint(percent(value)));
    let figure = |name: &str, value| text!["  ", fit(name, LABEL_WIDTH - 2), right(known(value), 7)];
    let comparable = run.whole_corpus().map(|corpus| format!(" (comparable with published ones only on {corpus})"));
    panel.heading(&format!("Scores{}", comparable.unwrap_or_default()), panel.width, "");

    let wrong = format!("The label is wrong for {}. Enter lists those claims.", summary.wrong.estimate());
    let incomplete = "The label is right, but the evidence holds no whole gold group.";
    let errors = Share::new(scores.errors, scores.claims);
    let failures = [
        Some(("wrong label", summary.wrong, "wrong", &*wrong)),
        run.has_evidence.then_some(("incomplete evidence", summary.incomplete, "incomplete", incomplete)),
        (errors.count > 0).then_some(("errors", errors, "error", "These could not be checked, and count as wrong.")),
    ];
    let mut failures = failures.into_iter().flatten();
    let figures = [
        ("label accuracy", Some(scores.label_accuracy)),
        ("balanced accuracy", scores.balanced_accuracy),
        ("macro-F1", scores.macro_f1),
    ];
    for (name, value) in figures {
        let failure = failures.next().map(|(name, share, filter, caption)| {
            panel.spot(FIGURES_WIDTH..FIGURES_WIDTH + 38, narrowed(workbench, filter), caption);
            text!["  ", fit(name, 20), right(share.count.to_string(), 7), right(percent(share.value()), 8)]
        });
        panel.sheet.line(text![fit(figure(name, value), FIGURES_WIDTH), failure]);
    }
    panel.sheet.line(match run.has_evidence {
        true => {
            let evidence = [("   evidence recall ", scores.recall), ("  precision ", scores.precision)];
            text![
                figure("FEVER score", scores.fever_score),
                concat(evidence.map(|(name, value)| text![name, known(value)]))
            ]
        }
        false if run.names_evidence => {
            theme.muted.paint("  Evidence scores are n/a: they need both sides' sentence numbers.")
        }
        false => theme.muted.paint("  Evidence scores are n/a: the run names no evidence."),
    });
    let headlines =
        scores.official.iter().filter(|figure| !figure.name.ends_with("precision") && !figure.name.ends_with("recall"));
    let headlines: Vec<_> =
        headlines.map(|figure| text!["  ", fit(&figure.name, 25), right(known(figure.value), 7), " "]).collect();
    headlines.chunks(2).for_each(|pair| panel.sheet.line(concat(pair.to_vec())));
}

fn confusion(workbench: &Workbench, panel: &mut Panel) {
    let (theme, summary, run) = (panel.theme, &workbench.summary, &workbench.study.run);
    let name =
        |label| theme.label(label).paint(format!("{} {}", sign(label), run.filter_name(label).replace('_', " ")));
    let scores = |texts: [String; 3]| concat(texts.into_iter().zip([10, 8, 7]).map(|(text, width)| right(text, width)));
    let width = CELLS_WIDTH / run.labels().len();
    let predicted = concat(run.labels().iter().map(|label| right(name(*label), width)));
    panel.heading("Confusion", panel.width, "");
    let columns = scores(["precision", "recall", "F1"].map(String::from));
    panel.sheet.line(theme.muted.paint(text![fit("  gold ↓ predicted →", LABEL_WIDTH), predicted, columns]));

    for &gold in run.labels() {
        let mut line = fit(text!["  ", name(gold)], LABEL_WIDTH);
        for &predicted in run.labels() {
            let cell = Share::new(summary.confusion[gold as usize][predicted as usize], summary.recall(gold).total);
            let filter = format!("gold:{} predicted:{}", run.filter_name(gold), run.filter_name(predicted));
            let (share, gold, predicted) = (percent(cell.value()), run.name_of(gold), run.name_of(predicted));
            let caption = format!("{share} of the {gold} claims were called {predicted}.");
            panel.spot(line.width()..line.width() + width, narrowed(workbench, &filter), caption);
            let (style, mark) = theme.heat(((cell.value().sqrt() * HEAT_LEVELS as f64) as usize).min(HEAT_LEVELS - 1));
            // The selection's own background would swallow a shade's dark digits.
            let style = if panel.spot_count() == workbench.place.spot + 1 { theme.strong } else { style };
            line = text![line, style.paint(right(format!("{} {mark}", cell.count), width))];
        }
        let shares = [summary.precision(gold).value(), summary.recall(gold).value(), summary.f1(gold)];
        panel.sheet.line(text![line, scores(shares.map(percent))]);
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
