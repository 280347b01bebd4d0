//! What surrounds every view: the header, filter, tabs, message and hints. And the help.

use ratatui::layout::Rect;

use super::{Drawn, Target, panel::Panel};
use crate::{
    analysis::{filter::vocabulary, stats::percent},
    tui::{
        field::Field,
        text::{Paint, Text, fit, spread, wrap},
        theme::Theme,
        view::{
            Canvas,
            bars::{as_many_as_fit, painted},
            cells,
            field::Wrapped,
        },
        workbench::{Mode, View, Workbench, actions::COMMANDS},
    },
};

const MESSAGE_ROWS: usize = 3;
const FILTER_LABEL: &str = "filter ";
const KEYS_WIDTH: usize = 18;

pub fn header(workbench: &Workbench, theme: &Theme, width: usize) -> Text {
    let run = &workbench.study.run;
    let name = run.name();
    let mode = if run.mode().contains("GOLD") { theme.found } else { theme.muted };
    let mut facts = vec![mode.paint(run.mode()), text![&*name]];
    if let Some(manifest) = &run.manifest {
        facts.extend(
            [&manifest.setup.corpus, &format!("weights {}", manifest.setup.weights)]
                .map(|fact| theme.muted.paint(fact)),
        );
    }
    facts.push(theme.muted.paint(format!("run {}", run.id)));
    let tagger = theme.muted.paint(format!("tagger {}", workbench.study.tagger));
    let facts = as_many_as_fit(facts, theme.faint.paint(" · "), width.saturating_sub(11 + tagger.width()));
    spread(text![theme.accent.bold().paint("hopscope"), "  ", facts], tagger, width)
}

pub fn filter(workbench: &Workbench, theme: &Theme, canvas: &mut Canvas, area: Rect, drawn: &mut Drawn) {
    let (matching, all) = (workbench.rows.len(), workbench.study.run.rows.len());
    let wrong =
        (matching > 0 && area.width >= 70).then(|| format!(", {} wrong", percent(workbench.summary.wrong.value())));
    let count = text![theme.strong.paint(matching.to_string()), theme.muted.paint(text![format!(" of {all}"), wrong])];
    let place = cells(
        area,
        0,
        FILTER_LABEL.len(),
        usize::from(area.width).saturating_sub(FILTER_LABEL.len() + count.width() + 2),
    );
    let laid = |field: &Field, marks: &[_]| Wrapped::new(field, marks, place.width.into(), 1);
    let (label, words) = match &workbench.mode {
        Mode::Filter { field, fault, .. } => {
            let marks = Vec::from_iter(fault.as_ref().map(|fault| (fault.span, theme.warning.underlined())));
            let text = laid(field, &marks);
            canvas.caret = Some(text.caret(place, 1));
            (theme.accent.bold(), text![text.lines().next()])
        }
        _ if workbench.place.filter.is_empty() => {
            (theme.muted, theme.faint.paint("/ to type one, such as: wrong negation"))
        }
        _ => (theme.muted, theme.accent.paint(&workbench.place.filter)),
    };
    canvas.write(area, [spread(text![label.paint(FILTER_LABEL), words], count, area.width.into())]);
    drawn.targets.push((place, Target::Filter));
}

pub fn tabs(workbench: &Workbench, theme: &Theme, canvas: &mut Canvas, area: Rect, drawn: &mut Drawn) {
    let mut used = 0;
    for (number, view) in (1..).zip(View::ALL) {
        let tab = match view == workbench.place.view {
            true => theme.tab.paint(format!(" {number} {view:?} ")),
            false if area.width < 62 => theme.muted.paint(format!(" {number} ")),
            false => text![theme.muted.paint(format!(" {number}")), format!(" {view:?} ")],
        };
        let place = cells(area, 0, used, tab.width());
        used += tab.width();
        canvas.write(place, [tab]);
        drawn.targets.push((place, Target::Tab(view)));
    }
}

pub fn message(workbench: &Workbench, theme: &Theme, width: usize) -> Vec<Text> {
    let text = match (&workbench.message, &workbench.mode) {
        (Some(message), _) => painted(message, theme),
        (None, Mode::Filter { fault: Some(fault), .. }) => theme.warning.paint(&fault.message),
        (None, Mode::Filter { .. }) => {
            theme.muted.paint("wrong  gold:refutes  conf>0.9  hops>1  missed  \"text\"  or  not  ( )")
        }
        (None, _) => return Vec::new(),
    };
    wrap(text, width).into_iter().take(MESSAGE_ROWS).collect()
}

pub fn hints(workbench: &Workbench, theme: &Theme, width: usize) -> Text {
    let hint = |(key, label): (&str, &str)| text![theme.accent.paint(key), " ", theme.muted.paint(label)];
    let wanted = match workbench.mode {
        Mode::Help => vec![("j", "scroll"), ("esc", "close")],
        Mode::Filter { .. } | Mode::Prompt(_) => vec![("enter", "apply"), ("esc", "cancel")],
        Mode::Browse => {
            let listed = COMMANDS
                .iter()
                .filter(|command| command.views.contains(&workbench.place.view) && !command.hint.is_empty());
            let mut hints: Vec<_> =
                listed.map(|command| (command.keys.split(' ').next().unwrap_or_default(), command.hint)).collect();
            if workbench.place.view == View::Claims {
                hints.splice(0..1, [("3", "tag")]);
            }
            hints
        }
    };
    let help = hint((if workbench.is_typing() { "f1" } else { "?" }, "help"));
    let room = width.saturating_sub(help.width() + 2);
    spread(as_many_as_fit(wanted.into_iter().map(hint), text!["  "], room), help, width)
}

pub fn help(workbench: &Workbench, panel: &mut Panel) {
    let (theme, view) = (panel.theme, workbench.place.view);
    let lead = |name: &str| text!["  ", theme.accent.paint(fit(name, KEYS_WIDTH))];
    panel.heading("Filter: conditions side by side must all hold; also or, not and ( )", panel.width, "");
    vocabulary().for_each(|(word, meaning)| panel.sheet.hanging(None, lead(&word), meaning));
    let filter_words = std::mem::take(&mut panel.sheet.rows);

    panel.heading(&format!("Keys of the {view:?} view; the filter's words are below"), panel.width, "");
    if view == View::Tag {
        panel.sheet.hanging(None, lead("a tag's letter"), "Give the claim that tag, or take it away");
    }
    for command in COMMANDS.iter().filter(|command| command.views.contains(&view)) {
        panel.sheet.hanging(None, lead(command.keys), command.help);
    }
    panel.sheet.gap();
    panel.sheet.rows.extend(filter_words);
    panel.sheet.gap();
    panel.sheet.paragraph(format!("Tags, slices and samples are in {}", workbench.study.folder.display()));
}
