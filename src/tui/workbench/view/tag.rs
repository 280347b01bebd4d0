//! The Tag view: one claim, its gold and predicted evidence, and a key for each tag.

use super::panel::Panel;
use crate::{
    analysis::{run::Row, study::Judgement},
    trace::Label,
    tui::{
        sheet::Sheet,
        text::{Paint, Text, concat, fit, join, spread, wrap},
        view::figures::{number, sign},
        workbench::{Workbench, quotes::Quote},
    },
};

const MOST_TAG_WIDTH: usize = 28;

pub fn fill(workbench: &Workbench, panel: &mut Panel) {
    let Some((index, row)) = workbench.selected() else { return };
    let judgement = workbench.judgement().unwrap_or_default();
    head(workbench, row, panel);
    evidence(workbench, row, panel);

    let is_done = |row: &&usize| workbench.study.my_judgement(**row).is_some_and(Judgement::is_done);
    let progress = format!(
        "Your tags: {} of {} claims judged",
        workbench.rows.iter().filter(is_done).count(),
        workbench.rows.len()
    );
    let state = match judgement.is_done() {
        true if workbench.study.is_outdated(&judgement) => ", this one to revisit",
        true if judgement.tags.is_empty() => ", this one with no tag",
        _ => "",
    };
    panel.foot = remarks(workbench, index, &judgement, panel);
    panel.foot.push(panel.rule(&(progress + state), panel.width));
    let keys = palette(workbench, &judgement, panel);
    panel.foot.extend(keys);
}

fn head(workbench: &Workbench, row: &Row, panel: &mut Panel) {
    let theme = panel.theme;
    let verifier = |name: &str, label: Option<Label>| {
        label.map(|label| text![theme.muted.paint(format!("  {name} ")), theme.label(label).paint(sign(label))])
    };
    let named = |label: Label| theme.named_as(label, row.name_of(label));
    let labels = text![
        theme.muted.paint("gold "),
        named(row.label),
        theme.muted.paint("  predicted "),
        row.predicted.map_or_else(|| theme.warning.paint(row.predicted_name()), named),
        row.confidence.map(|confidence| format!(" {}", number(confidence))),
        verifier("GLAF", row.glaf),
        verifier("LOREN", row.loren),
    ];
    let position =
        theme.muted.paint(format!("{}/{} · id {}", workbench.place.claim + 1, workbench.rows.len(), row.key));
    let mut claim =
        wrap(theme.strong.paint(&row.query.claim), panel.width.saturating_sub(position.width() + 2).max(20));
    claim[0] = spread(claim[0].clone(), position, panel.width);
    // The rest of a very long claim scrolls with the evidence, so the labels then go above it.
    let rest = claim.split_off(claim.len().min((panel.height / 4).max(1)));
    panel.sheet.head = claim;
    let at = if rest.is_empty() { panel.sheet.head.len() } else { 0 };
    panel.sheet.head.insert(at, labels);
    rest.into_iter().for_each(|line| panel.sheet.line(line));
}

fn evidence(workbench: &Workbench, row: &Row, panel: &mut Panel) {
    let (theme, mut number) = (panel.theme, 0);
    if let Some(error) = &row.error {
        panel.sheet.paragraph(theme.warning.paint(format!("It could not be checked: {error}")));
    }
    if let Some(claim) = &row.deciding_claim {
        panel.heading("The sentence that decided", panel.width, "");
        panel.sheet.hanging(None, text!["  "], claim);
    }
    for quotes in workbench.quotes.chunk_by(|a, b| heading(a, row) == heading(b, row)) {
        let title = heading(&quotes[0], row);
        panel.heading(title, panel.width, "");
        for quote in quotes {
            number += 1;
            let lead = text![
                theme.muted.paint(format!("{number:>2} ")),
                theme.gold.paint(if quote.is_gold { "★ " } else { "  " })
            ];
            let source = quote
                .place
                .as_ref()
                .map(|place| theme.accent.paint(format!("{} {}  ", place.title(), place.1).trim_start()));
            panel.sheet.hanging(None, lead, text![source, quote.text.clone()]);
        }
    }
    if workbench.quotes.is_empty() {
        panel.heading("Evidence", panel.width, "");
        panel.sheet.line(theme.muted.paint("  Neither the gold nor the run names a sentence."));
    } else if workbench.quotes.iter().all(|quote| quote.text.is_none()) {
        panel.sheet.paragraph(theme.muted.paint("  Their words show once a corpus has them: `hopscope corpus add`."));
    }
}

fn heading(quote: &Quote, row: &Row) -> &'static str {
    match (quote.is_predicted, quote.is_gold, row.found) {
        (true, ..) if row.gold.evidence.is_empty() => "Predicted evidence",
        (true, ..) => "Predicted evidence (★ is gold)",
        (false, false, _) => "The file's evidence",
        (false, true, Some(true)) => "Other gold evidence",
        (false, true, Some(false)) => "Gold evidence that was missed",
        (false, true, None) => "Gold evidence",
    }
}

/// What the program, other runs and other people say, each apart from the tagger's own tags.
fn remarks(workbench: &Workbench, index: usize, mine: &Judgement, panel: &Panel) -> Vec<Text> {
    let (theme, study) = (panel.theme, &workbench.study);
    let mut sheet = Sheet::new("", panel.width);
    let mut remark = |label: &str, text: Text| sheet.labelled(theme.muted.paint(label), text);
    if let Some(finding) = study.findings.get(&index) {
        let stage = finding.stage.map(|stage| theme.strong.paint(format!("{}. ", stage.name())));
        remark("suggested", text![stage, &finding.why]);
        let trials = finding.trials.iter().map(|trial| {
            let outcome = if trial.right { theme.supports.paint("right") } else { theme.muted.paint("wrong") };
            text![trial.with.name(), ": ", outcome]
        });
        if !finding.trials.is_empty() {
            remark("reruns", join(trials, ", "));
        }
    }
    if let Some(tags) = study
        .earlier
        .get(&index)
        .filter(|_| workbench.shows_others || !study.taggers.keys().any(|name| *name != study.tagger))
    {
        remark(
            "other runs",
            text![join(tags.iter().map(|tag| text![tag]), ", "), theme.muted.paint("  (= takes them over)")],
        );
    }
    for (name, judgement) in study.judgements(index).filter(|(name, _)| workbench.shows_others && *name != study.tagger)
    {
        let tags = if judgement.tags.is_empty() {
            text!["no tag"]
        } else {
            join(judgement.tags.keys().map(|tag| text![tag]), ", ")
        };
        remark(name, text![tags, (!judgement.note.is_empty()).then(|| format!(": {}", judgement.note))]);
    }
    for (tag, pointer) in mine.tags.iter().filter_map(|(tag, pointer)| Some((tag, pointer.as_ref()?))) {
        remark("pointer", text![format!("{tag} → {pointer}")]);
    }
    if !mine.note.is_empty() {
        remark("note", text![&mine.note]);
    }
    sheet.rows.into_iter().take(panel.height / 3).map(|row| row.text).collect()
}

fn palette(workbench: &Workbench, judgement: &Judgement, panel: &Panel) -> Vec<Text> {
    let (theme, codebook) = (panel.theme, &workbench.study.codebook);
    let mut names = workbench.study.tag_names();
    names.retain(|name| codebook.get(name).is_some() || judgement.tags.contains_key(name));
    let width = (names.iter().map(|name| text![name].width()).max().unwrap_or(0) + 4).min(MOST_TAG_WIDTH);
    let cell = |name: &String| {
        let key = codebook.get(name).and_then(|tag| tag.key).unwrap_or(' ');
        match judgement.tags.contains_key(name) {
            true => fit(theme.tab.paint(format!("{key}●{name} ")), width),
            false => fit(text![theme.accent.bold().paint(key.to_string()), " ", name], width),
        }
    };
    names.chunks((panel.width / width).max(1)).map(|names| concat(names.iter().map(cell))).collect()
}
