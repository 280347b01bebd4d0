//! What must be said whichever view is open: the last change and its effect, and a subject that the corpus lacks.

use crate::{
    steps::consequences,
    trace::{Evidence, Origin, Trace, Word},
    tui::{
        actions::Action,
        state::{App, Progress},
        text::{Paint, Text, cut, spread, wrap},
    },
};

pub fn above_the_view(app: &App, width: usize) -> Vec<Text> {
    let offer = format!(" {} gets evidence from Wikipedia.", app.key_name(Action::Wikipedia));
    let offer = (!app.worker.is_remote()).then(|| app.theme.accent.paint(offer));
    let unknown = app.case.fresh().and_then(unknown_subject).map(|notice| {
        let room = width.saturating_sub(offer.as_ref().map_or(0, Text::width)).max(width / 2);
        text![cut(app.theme.warning.paint(notice), room), offer]
    });
    change(app, width).into_iter().chain(side_effects(app, width)).chain(unknown).collect()
}

/// The session's note on this step, in `most_rows` rows beneath a rule.
pub fn note(app: &App, width: usize, most_rows: usize) -> Vec<Text> {
    let Some(note) = app.stop().and_then(|stop| app.recorder.session.note(stop)) else { return Vec::new() };
    let mut rows = wrap(app.theme.strong.paint(note), width - 2);
    if rows.len() > most_rows {
        let rest = rows.split_off(most_rows - 1);
        rows.push(cut(crate::tui::text::concat(rest), width - 2));
    }
    [app.theme.accent.paint("─".repeat(width))].into_iter().chain(rows.into_iter().map(|row| text![" ", row])).collect()
}

/// Why there is nothing to show, if something went wrong.
pub fn failure(app: &App) -> Option<&str> {
    match &app.case.progress {
        Progress::Failed(why) => Some(why),
        _ => app.worker.failure.as_deref().filter(|_| app.case.finished().is_none()),
    }
}

/// "✎ drop 2 · pin 1.1        before ✓ SUPPORTS .94 → after ? NOT ENOUGH INFO .71"
fn change(app: &App, width: usize) -> Option<Text> {
    let (theme, query, before) = (&app.theme, app.case.query(), app.case.before());
    let mut changes = Vec::new();
    if let Some((before, setup)) = before.zip(app.setup()) {
        let undone = before.query.edits.iter().filter(|edit| !query.edits.contains(edit));
        changes.extend((before.setup.corpus != setup.corpus).then(|| format!("corpus {}", setup.corpus)));
        changes.extend((before.setup.weights != setup.weights).then(|| format!("weights {}", setup.weights)));
        changes.extend((before.query.evidence != query.evidence).then(|| query.evidence.mode().to_owned()));
        changes.extend(undone.map(|edit| format!("without {edit}")));
    }
    changes.extend(query.edits.iter().rev().map(ToString::to_string));
    let effect = before.and_then(|trace| trace.verdict).map(|before| {
        let after = app.case.fresh().and_then(|trace| trace.verdict).map(|after| after.probs);
        let show = |probs| if width < 100 { theme.brief(probs) } else { theme.verdict(probs) };
        let after = after.map_or_else(|| theme.muted.paint("…"), show);
        text![theme.muted.paint(" before "), show(before.probs), theme.muted.paint(" → after "), after]
    });
    (!changes.is_empty())
        .then(|| spread(text![theme.accent.paint(" ✎ "), changes.join(" · ")], text![effect, " "], width))
}

/// "no longer read: sentences 1 + 2 · now read: sentence 1 · chains gone: 1.1+2.1"
fn side_effects(app: &App, width: usize) -> Option<Text> {
    let (before, after) = (app.case.before()?, app.case.finished()?);
    let is_comparable = before.query.evidence == after.query.evidence && before.setup.numbers_like(&after.setup);
    let all = Some(consequences(before, after)).filter(|all| is_comparable && !all.is_empty())?;
    Some(cut(app.theme.muted.paint(format!("   {}", all.join(" · "))), width))
}

/// The proper nouns of the claim's subject are in no title that it names, and in none of the evidence.
fn unknown_subject(trace: &Trace) -> Option<String> {
    let (retrieval, graph) = (trace.retrieval.as_ref()?, trace.graph.as_ref()?);
    let subject = &graph.clauses.first()?.triple.subject.text;
    let is_known = |word: &Word| {
        retrieval.names.iter().any(|name| name.overlaps(word.span))
            || retrieval
                .evidence()
                .any(|(_, found)| found.title.contains(&word.text) || found.text.contains(&word.text))
    };
    let mut names = graph.claim_tree.iter().filter(|word| word.tag == "PROPN" && subject.contains(&word.text));
    let notice = if names.any(|word| !is_known(word)) {
        format!(" This corpus has no page on “{subject}”.")
    } else if retrieval.names.is_empty() {
        " This corpus has no page that the claim names.".to_owned()
    } else {
        return None;
    };
    let is_from_sources = retrieval.sentences.iter().any(|sentence| sentence.origin == Origin::Given);
    (trace.query.evidence == Evidence::Retrieved && !is_from_sources).then_some(notice)
}
