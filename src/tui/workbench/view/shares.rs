//! The Slices and Blame views, which show where the errors lie.

use super::panel::Panel;
use crate::{
    analysis::{filter::both, stats::percent},
    trace::shell_word,
    tui::{
        text::{Paint, fit, right},
        workbench::{View, Workbench},
    },
};

pub fn slices(workbench: &Workbench, panel: &mut Panel) {
    let theme = panel.theme;
    let name_width = (panel.width / 3).clamp(12, 36);
    let width = panel.width.saturating_sub(name_width + 37).min(61);
    let highs = workbench
        .slices
        .iter()
        .filter(|(_, slice)| slice.inside.total > 0)
        .map(|(_, slice)| slice.inside.estimate().high);
    let top = (highs.fold(0.1, f64::max) * 10.0).ceil() / 10.0;
    let scale = text![fit("0%", width.saturating_sub(4)), right(format!("{:.0}%", 100.0 * top), 4)];
    let columns = text![right("claims", 7), right("wrong ● (95%)", 20), right("rest │", 7), " ", scale];

    for group in workbench.slices.chunk_by(|a, b| a.0 == b.0) {
        panel.heading(group[0].0, name_width + 2, columns.clone());
        for (_, slice) in group {
            let figures = match slice.inside.total {
                0 => theme.muted.paint("  no claim of this run"),
                claims => text![
                    right(claims.to_string(), 7),
                    right(slice.inside.estimate().to_string(), 20),
                    right((slice.outside.total > 0).then(|| percent(slice.outside.value())), 7),
                    " ",
                    panel.gauge(slice.inside.estimate(), slice.outside.value(), top, width),
                ],
            };
            let excess = slice.excess();
            let caption = match slice.inside.total.min(slice.outside.total) {
                0 => slice.filter.clone(),
                _ => format!(
                    "{}: {:+.1} points ({}) against the rest.",
                    slice.filter,
                    100.0 * excess.value,
                    excess.interval()
                ),
            };
            panel.choice(
                text![fit(&slice.name, name_width), figures],
                Some((View::Claims, slice.filter.clone())),
                caption,
            );
        }
    }
}

pub fn funnel(workbench: &Workbench, panel: &mut Panel) {
    let (theme, study) = (panel.theme, &workbench.study);
    let steps = study.funnel(&workbench.rows);
    let Some(blamed) = steps.first().map(|step| step.reached) else {
        let files = study.run.predictions.iter().chain([&study.run.gold]);
        let files: Vec<_> = files.map(|path| shell_word(&path.to_string_lossy())).collect();
        panel.heading("Blame", panel.width, "");
        if study.run.manifest.is_none() && !study.run.is_ours {
            return panel.sheet.paragraph("Blame reruns a system stage by stage, and this is another system's file.");
        }
        panel
            .sheet
            .paragraph("None of these claims has been blamed. Blame reruns hopscope's own models on each failure:");
        panel.sheet.gap();
        panel.sheet.hanging(None, text!["  "], theme.accent.paint(format!("hopscope blame {}", files.join(" "))));
        panel.sheet.gap();
        return panel
            .sheet
            .paragraph("Give it the same --study, if any. It can run beside this, and any key shows its progress.");
    };
    let failures = workbench.summary.wrong.count + workbench.summary.incomplete.count;
    panel.heading(
        &format!("The first stage that lost the answer, for {blamed} of {failures} failures"),
        panel.width,
        "",
    );
    let width = panel.width.saturating_sub(53).clamp(4, 70);
    let columns = text![
        fit("  stage", 11),
        right("reach", 6),
        " ",
        fit("█ go on  ░ lost", width),
        right("lost", 5),
        right("share (95%)", 20)
    ];
    panel.sheet.line(theme.muted.paint(text![columns, right("put right", 10)]));
    for step in steps {
        let length = |count: usize| (count * width + blamed / 2) / blamed;
        let (whole, kept) = (length(step.reached), length(step.reached - step.lost.count));
        let line = text![
            fit(step.stage.name(), 9),
            right(step.reached.to_string(), 6),
            " ",
            fit(text![theme.accent.paint("█".repeat(kept)), theme.warning.paint("░".repeat(whole - kept))], width),
            right(step.lost.count.to_string(), 5),
            right(step.lost.estimate().to_string(), 20),
            right(format!("{}/{}", step.repaired.count, step.repaired.total), 10),
        ];
        let filter = both(&workbench.place.filter, &format!("blame:{}", step.stage.name()));
        panel.choice(line, Some((View::Claims, filter)), step.stage.meaning());
    }
    panel.sheet.gap();
    panel.sheet.paragraph(theme.muted.paint(
        "These are the program's suggestions, and never count as tags. They come from reruns that were given the gold \
         evidence. “Put right” is how many of a stage's wrong labels one of the reruns corrected.",
    ));
}
