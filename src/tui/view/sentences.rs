//! The Sentences view: the ranking, where the cut fell, and one sentence in detail.

use ratatui::style::Style;

use super::{
    Plan, Scene,
    figures::{IF_REMOVED_WIDTH, counted},
    pages::{gold, origin_name, whole_page},
    panes::Side,
};
use crate::{
    trace::{Origin, Sentence, Span, Status},
    tui::{
        sheet::Sheet,
        state::{Item, Removal},
        text::{Paint, Text, fit, lit, right},
    },
};

pub const PLAN: Plan = Plan {
    caption: |_| Some(text!["The ranker scores each sentence, and the verifiers read the best ones."]),
    panes: &[(Side::Left, ranking), (Side::Right, detail), (Side::Right, gold), (Side::Right, whole_page)],
};

impl Scene<'_> {
    pub(super) fn status(&self, status: Status) -> Text {
        self.status_style(status).paint(match status {
            Status::Read => "● read",
            Status::Kept => "○ kept",
            Status::Missed => "· missed",
            Status::Dropped => "✎ dropped",
        })
    }

    pub(super) fn status_style(&self, status: Status) -> Style {
        match status {
            Status::Read => self.theme.accent.bold(),
            Status::Kept => Style::new(),
            Status::Missed => self.theme.muted,
            Status::Dropped => self.theme.warning,
        }
    }

    pub(super) fn with_matches(&self, sentence: &Sentence) -> Text {
        lit(&sentence.text, &sentence.matched.iter().map(|span| (*span, self.theme.matched)).collect::<Vec<_>>())
    }

    /// Adds a sentence under its number and title, with some of its words lit.
    pub(super) fn quote(&self, sheet: &mut Sheet, index: usize, marks: &[(Span, Style)]) {
        let sentence = &self.retrieval.sentences[index];
        let number = self.theme.accent.paint(format!("{} ", index + 1));
        sheet.hanging(None, number, text![self.source(sentence), lit(&sentence.text, marks)]);
    }

    pub(super) fn source(&self, sentence: &Sentence) -> Text {
        self.theme.muted.paint((!sentence.title.is_empty()).then(|| format!("{}: ", sentence.title)))
    }
}

fn ranking(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, sentences) = (scene.theme, &scene.retrieval.sentences);
    let title = format!("{}, {} read", counted(sentences.len(), "sentence"), scene.retrieval.read().count());
    let mut sheet = Sheet::new(title, width);
    if sentences.is_empty() {
        sheet.paragraph(theme.muted.paint("There is no evidence. Add a sentence, or paste some."));
        return Some(sheet);
    }
    // In a narrow pane these two columns are left to the detail pane.
    let lead = |number: &str, star: Text, status: Text, score: &str, origin: &str, worth: Text| {
        let more = (width >= 100).then(|| text![fit(origin, 9), fit(worth, IF_REMOVED_WIDTH + 2)]);
        text![right(number, 3), " ", star, fit(status, 9), right(score, 6), "  ", more]
    };
    sheet.head.push(text![
        lead("", scene.gold_star("", None), text![""], "score", "found by", text!["if removed"]),
        "sentence"
    ]);
    let mut above_the_cut = true;
    for index in scene.retrieval.listed() {
        let (sentence, item) = (&sentences[index], Item::Sentence(index));
        if sentence.status == Status::Missed && std::mem::take(&mut above_the_cut) {
            sheet.line(theme.faint.paint(format!("{:╌^width$}", " the cut ")));
        }
        let lead = lead(
            &(index + 1).to_string(),
            scene.gold_star(&sentence.place.0, Some(sentence.place.1)),
            scene.status(sentence.status),
            &score(sentence),
            origin_name(&sentence.origin),
            scene.if_removed(Removal::Sentence(index)),
        );
        let words = text![scene.source(sentence), scene.with_matches(sentence)];
        match sentence.status {
            Status::Read | Status::Kept if scene.height >= 28 => sheet.hanging(Some(item), lead, words),
            Status::Read | Status::Kept => sheet.item(item, text![lead, words]),
            Status::Missed => sheet.item(item, theme.muted.paint(text![lead, scene.source(sentence), &sentence.text])),
            Status::Dropped => sheet.item(item, text![lead, theme.muted.crossed_out().paint(&sentence.text)]),
        }
    }
    Some(sheet)
}

/// An added sentence is read without being ranked.
fn score(sentence: &Sentence) -> String {
    if sentence.origin == Origin::Added { String::new() } else { format!("{:.2}", sentence.score).replace('-', "−") }
}

fn detail(scene: &Scene, width: usize) -> Option<Sheet> {
    let Item::Sentence(index) = scene.selected? else { return None };
    let (theme, sentence) = (scene.theme, &scene.retrieval.sentences[index]);
    let mut sheet = Sheet::new(format!("Sentence {}", index + 1), width);
    sheet.paragraph(scene.with_matches(sentence));
    let mut fact = |label: &str, text: Text| sheet.labelled(theme.muted.paint(label), text);
    if let Some(original) = &sentence.reworded_from {
        fact("was", text![original]);
    }
    fact("found", text![format!("{}: {}", origin_name(&sentence.origin), scene.why_found(&sentence.origin))]);
    if let Some((window, of)) = sentence.window {
        fact("split", theme.warning.paint(format!("too long for the encoder: this is part {window} of {of}")));
    }
    let lowest = scene.retrieval.evidence().filter(|(_, kept)| kept.origin != Origin::Added).last();
    match (sentence.status, lowest) {
        (Status::Read, _) => fact("if removed", scene.rerun(Removal::Sentence(index))),
        (Status::Kept, _) => fact("not read", text!["it scored too far below the best sentence"]),
        (Status::Missed, Some((_, lowest))) if lowest.score >= sentence.score => {
            fact("missed", text![format!("the cut by {:.2}", lowest.score - sentence.score)]);
        }
        _ => {}
    }
    Some(sheet)
}
