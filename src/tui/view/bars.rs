//! The one-line bars: header, tabs, message and hints.

use std::{ffi::OsStr, path::Path};

use ratatui::layout::Rect;

use super::{Canvas, cells, figures::counted};
use crate::{
    trace::{Evidence, PLAIN, Setup},
    tui::{
        actions::{Action, COMMANDS, Group},
        message::Message,
        sheet::Target,
        state::{App, Mode, Progress, Stage, View},
        text::{Paint, Text, cut, join, spread, wrap},
        theme::Theme,
    },
};

const MESSAGE_ROWS: usize = 4;

pub fn header(app: &App, width: usize) -> Text {
    let theme = &app.theme;
    let evidence = &app.case.query().evidence;
    let mode = if *evidence == Evidence::Retrieved { theme.muted } else { theme.found }.paint(evidence.mode());
    let trace = app.case.finished();
    let mut facts = vec![mode];
    if let Some(setup) = app.setup() {
        let folder = Path::new(&setup.checkpoint).file_name().filter(|_| setup.checkpoint != "built-in");
        let weights = format!("{} {}", folder.map_or("weights".into(), OsStr::to_string_lossy), setup.weights);
        let device = format!("{} {}", setup.device, setup.precision);
        let date = setup.corpus_date.as_ref().map(|date| theme.muted.paint(format!(" of {date}")));
        facts.insert(0, text![cut(setup.corpus.split("://").last(), width / 5), date]);
        if let Some(model) = &setup.model {
            let name = if model.reads_for_glaf { "GLAF reads by" } else { "model" };
            let said = model.host().map_or(format!("{name} {}", model.spec), |host| format!("claims go to {host}"));
            facts.insert(0, theme.found.paint(cut(said, width / 2)));
        }
        let calibration = setup.calibration.as_ref().filter(|(name, _)| name != PLAIN);
        facts.extend(calibration.map(|(name, _)| theme.found.paint(format!("{name} calibration"))));
        facts.extend(setup.background.as_ref().map(|_| theme.found.paint("background triples")));
        facts.extend([&weights, &device, &setup.encoder].map(|fact| theme.muted.paint(fact)));
    }
    if app.worker.is_remote() {
        facts.insert(0, theme.found.paint("ONLINE"));
    }
    let status = match trace {
        Some(_) if app.recorder.is_replay => theme.found.paint("replay"),
        _ if app.worker.is_loading() => theme.accent.paint("loading the models…"),
        Some(trace) => theme.muted.paint(format!("{:.0} ms", trace.milliseconds.total())),
        None => Text::default(),
    };
    let facts = as_many_as_fit(facts, theme.faint.paint(" · "), width.saturating_sub(12 + status.width()));
    spread(text![theme.accent.bold().paint("hopscope"), "  ", facts], status, width)
}

pub fn tabs(app: &App, canvas: &mut Canvas, area: Rect) {
    let theme = &app.theme;
    let views = View::STAGES.into_iter().chain(app.baseline().map(|_| View::Compare));
    let mut used = 0;
    for view in views {
        let ready = app.case.fresh().is_some_and(|trace| view.can_show(trace));
        let number = view as usize + 1;
        let is_model = view == View::Hops && app.setup().is_some_and(Setup::is_outside);
        let name = if is_model { "Model".to_owned() } else { format!("{view:?}") };
        let tab = match view == app.cursor.view {
            true => theme.tab.paint(format!(" {number} {name} ")),
            false if area.width < 78 => theme.muted.paint(format!(" {number} ")),
            false if ready => text![theme.muted.paint(format!(" {number}")), format!(" {name} ")],
            false => theme.faint.paint(format!(" {number} {name} ")),
        };
        let place = cells(area, 0, used, tab.width());
        used += tab.width();
        canvas.write(place, [tab]);
        canvas.target(place, Target::Tab(view));
    }
    let note = match (app.shown(), app.talk.as_ref().filter(|_| !app.is_off_script())) {
        (Some(trace), _) if app.case.is_stale(trace) => theme.warning.paint("stale"),
        (_, Some(talk)) => theme.accent.paint(text![talk.plays_itself.then_some("▶ "), talk.progress()]),
        _ if let Some(count) = app.reruns_left() => theme.muted.paint(format!("{} left", counted(count, "rerun"))),
        (Some(_), _) if app.cursor.zoomed => theme.muted.paint("zoomed"),
        _ => return,
    };
    if let Some(from) = usize::from(area.width).checked_sub(note.width()).filter(|from| *from >= used) {
        canvas.write(cells(area, 0, from, note.width()), [note]);
    }
}

pub fn message(app: &App, width: usize) -> Vec<Text> {
    app.message.iter().flat_map(|message| wrap(painted(message, &app.theme), width)).take(MESSAGE_ROWS).collect()
}

pub fn painted(message: &Message, theme: &Theme) -> Text {
    match message {
        Message::Warning(text) => theme.warning.paint(text),
        Message::Note(text) => theme.accent.paint(text),
    }
}

/// The keys that work here and now.
pub fn hints(app: &App, width: usize) -> Text {
    let hint = |(action, label): (Action, &str)| {
        let key = app.keymap.keys(action).find(|key| app.is_command_key(*key))?;
        app.allows(action).ok()?;
        Some(text![app.theme.accent.paint(key.to_string()), " ", app.theme.muted.paint(label)])
    };
    let by_table = |action: Action| (action, action.command().hint);
    let wanted: Vec<_> = match app.mode {
        Mode::Help => vec![(Action::Down, "scroll"), (Action::Back, "close")],
        Mode::Prompt(_) => vec![(Action::Submit, "apply"), (Action::Back, "cancel")],
        Mode::Picker(_) => vec![(Action::Submit, "choose"), (Action::Newer, "next"), (Action::Back, "cancel")],
        Mode::Paragraph => vec![(Action::Down, "next sentence"), (Action::Open, "explore it"), (Action::Back, "close")],
        Mode::Claim if app.is_off_script() => vec![by_table(Action::Submit), (Action::Back, "back to the talk")],
        Mode::Browse if app.talk.is_some() && !app.is_off_script() => {
            let steps =
                [Action::Forward, Action::Backward, Action::Explain, Action::Zoom, Action::Autoplay].map(by_table);
            steps.into_iter().chain([(Action::NewClaim, "your claim"), (Action::Quit, "quit")]).collect()
        }
        Mode::Claim if app.case.is_empty() => {
            vec![
                by_table(Action::Submit),
                (Action::Newer, "choose"),
                by_table(Action::PickClaim),
                (Action::Quit, "quit"),
            ]
        }
        Mode::Claim => [Action::Submit, Action::Complete, Action::Older, Action::PickClaim].map(by_table).into(),
        Mode::Browse if app.case.is_empty() => vec![by_table(Action::EditClaim), (Action::Quit, "quit")],
        Mode::Browse => {
            let listed = COMMANDS.iter().filter(|command| !command.hint.is_empty());
            let listed = listed.filter(|command| !matches!(command.group, Group::Typing | Group::Anywhere));
            let stop = (app.case.progress == Progress::Running).then_some((Action::Back, "stop"));
            let back = (app.stage == Stage::Visit).then_some((Action::Back, "workbench"));
            let back = back.or(app.is_off_script().then_some((Action::Back, "back to the talk")));
            back.into_iter()
                .chain(listed.map(|command| by_table(command.action)))
                .filter(|(action, _)| belongs(app, *action))
                .chain(stop.filter(|_| back.is_none()))
                .chain([by_table(Action::NewClaim), (Action::Quit, "quit")])
                .collect()
        }
    };
    let always = join([Action::Palette, Action::Help].map(by_table).into_iter().filter_map(hint), "  ");
    let room = width.saturating_sub(always.width() + 2);
    spread(as_many_as_fit(wanted.into_iter().filter_map(hint), text!["  "], room), always, width)
}

/// Keeps commands that work everywhere from crowding out a view's own.
fn belongs(app: &App, action: Action) -> bool {
    let view = app.cursor.view;
    match action {
        Action::Forward => view != View::Verdict,
        Action::Backward => view == View::Hops && app.cell().is_none() || view == View::Verdict,
        Action::NoEvidence | Action::PinTrace => matches!(view, View::Verdict | View::Compare),
        Action::Pool => view == View::Hops && app.cell().is_none() && !app.setup().is_some_and(Setup::is_outside),
        Action::Autoplay => false,
        Action::Add => view == View::Sentences,
        _ => true,
    }
}

pub fn as_many_as_fit(parts: impl IntoIterator<Item = Text>, separator: Text, width: usize) -> Text {
    let mut used = 0;
    let fits = |part: &Text| {
        used += part.width() + separator.width();
        used <= width + separator.width()
    };
    join(parts.into_iter().take_while(fits).collect::<Vec<_>>(), separator)
}
