//! The one-line bars: header, tabs, message and hints.

use ratatui::layout::Rect;

use super::{Canvas, cells};
use crate::{
    trace::Evidence,
    tui::{
        actions::{Action, COMMANDS, Group},
        sheet::Target,
        state::{App, Message, Mode, Progress, Stage, View},
        text::{Paint, Text, join, spread, wrap},
    },
};

const MESSAGE_ROWS: usize = 4;

pub fn header(app: &App, width: usize) -> Text {
    let theme = &app.theme;
    let evidence = &app.case.query().evidence;
    let mode = if *evidence == Evidence::Retrieved { theme.muted } else { theme.found }.paint(evidence.mode());
    let mut facts = vec![mode];
    if let Some(setup) = &app.worker.setup {
        let weights = format!("weights {}", setup.weights);
        let device = format!("{} {}", setup.device, setup.precision);
        facts.insert(0, text![&setup.corpus]);
        facts.extend([&weights, &device, &setup.encoder].map(|fact| theme.muted.paint(fact)));
        facts.extend((setup.checkpoint != "built-in").then(|| theme.muted.paint(&setup.checkpoint)));
    }
    let status = match (&app.worker.loading, app.case.finished()) {
        (Some(_), _) => theme.accent.paint("loading…"),
        (_, Some(trace)) => theme.muted.paint(format!("{:.0} ms", trace.milliseconds.total())),
        _ => Text::default(),
    };
    let facts = as_many_as_fit(facts, theme.faint.paint(" · "), width.saturating_sub(11 + status.width()));
    spread(text![theme.accent.bold().paint("hopscope"), "  ", facts], status, width)
}

pub fn tabs(app: &App, canvas: &mut Canvas, area: Rect) {
    let theme = &app.theme;
    let views = View::STAGES.into_iter().chain(app.baseline().map(|_| View::Compare));
    let mut used = 0;
    for view in views {
        let ready = app.case.fresh().is_some_and(|trace| view.can_show(trace));
        let number = view as usize + 1;
        let tab = match view == app.cursor.view {
            true => theme.tab.paint(format!(" {number} {view:?} ")),
            false if area.width < 78 => theme.muted.paint(format!(" {number} ")),
            false if ready => text![theme.muted.paint(format!(" {number}")), format!(" {view:?} ")],
            false => theme.faint.paint(format!(" {number} {view:?} ")),
        };
        let place = cells(area, 0, used, tab.width());
        used += tab.width();
        canvas.write(place, [tab]);
        canvas.target(place, Target::Tab(view));
    }
    let note = match app.shown() {
        Some(trace) if app.case.is_stale(trace) => theme.warning.paint("stale"),
        Some(_) if app.cursor.zoomed => theme.muted.paint("zoomed"),
        _ => return,
    };
    if let Some(from) = usize::from(area.width).checked_sub(note.width()).filter(|from| *from >= used) {
        canvas.write(cells(area, 0, from, note.width()), [note]);
    }
}

pub fn message(app: &App, width: usize) -> Vec<Text> {
    let text = match (&app.message, &app.worker.loading) {
        (Some(Message::Warning(text)), _) => app.theme.warning.paint(text),
        (Some(Message::Note(text)), _) | (None, Some(text)) => app.theme.accent.paint(text),
        (None, None) => return Vec::new(),
    };
    wrap(text, width).into_iter().take(MESSAGE_ROWS).collect()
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
            back.into_iter()
                .chain(listed.map(|command| by_table(command.action)))
                .filter(|(action, _)| belongs(app, *action))
                .chain(stop.filter(|_| back.is_none()))
                .chain([(Action::Quit, "quit")])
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
        Action::Pool => view == View::Hops && app.cell().is_none(),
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
