//! The Sentences view: the ranking, where the cut fell, and one sentence in detail.

use ratatui::style::Style;

use super::{
    Plan, Scene,
    figures::{IF_REMOVED_WIDTH, counted, score},
    layout::Slot,
    pages::{gold, whole_page},
};
use crate::{
    trace::{Sentence, Status},
    tui::{
        sheet::Sheet,
        state::{Item, Removal},
        text::{Paint, Text, fit, lit, right},
    },
};

pub const PLAN: Plan = Plan {
    caption: |_| Some(text!["Sentences go into the graph for their scores, and for what they add."]),
    panes: &[
        Slot::left(
            ranking,
            "A small model scores how likely each sentence is to be evidence: above 0 is likely. Those above the cut go on.",
        ),
        Slot::right(detail, "How the selected sentence was found, and what the verdict would be without it."),
        Slot::right(gold, "The sentences that the data set marks as evidence, and what became of each."),
        Slot::right(whole_page, "The whole page. A number beside a sentence is its rank.").spare(),
    ],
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
}

fn ranking(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, sentences) = (scene.theme, &scene.retrieval.sentences);
    let title = format!("{}, {} read", counted(sentences.len(), "sentence"), scene.retrieval.read().count());
    let mut sheet = Sheet::new(title, width);
    if sentences.is_empty() {
        sheet.paragraph(theme.muted.paint("There is no evidence. Add a sentence, or paste some."));
        return Some(sheet);
    }
    let number_width = sentences.len().to_string().len();
    let lead = |number: &str, star: Text, status: Text, score: &str, origin: &str, worth: Text| {
        // A narrow pane leaves this column to the detail pane.
        let worth = (width >= 100).then(|| fit(worth, IF_REMOVED_WIDTH + 2));
        text![right(number, number_width), " ", star, fit(status, 9), right(score, 6), "  ", fit(origin, 8), worth]
    };
    sheet.head.push(text![
        lead("", scene.gold_star("", None), text![""], "score", "origin", text!["if removed"]),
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
            sentence.origin.name(),
            scene.if_removed(Removal::Sentence(index)),
        );
        let (is_kept, marks) = (sentence.status != Status::Missed, scene.matches(sentence));
        let wraps = is_listed_whole(scene, sentence);
        let words = scene.titled(sentence, if is_kept { &marks } else { &[] }, if wraps { width } else { width / 5 });
        let (lead, words) = match sentence.status {
            Status::Read | Status::Kept => (lead, words),
            Status::Missed => (theme.muted.paint(lead), theme.muted.paint(words)),
            Status::Dropped => (lead, theme.muted.crossed_out().paint(&sentence.text)),
        };
        if wraps { sheet.hanging(Some(item), lead, words) } else { sheet.item(item, text![lead, words]) }
    }
    Some(sheet)
}

/// Short of room, only the selected sentence's own pane has all its words.
fn is_listed_whole(scene: &Scene, sentence: &Sentence) -> bool {
    scene.is_tall() && (scene.is_wide || sentence.status != Status::Missed && scene.gold.is_none())
}

fn detail(scene: &Scene, width: usize) -> Option<Sheet> {
    let Item::Sentence(index) = scene.selected? else { return None };
    let (theme, sentence) = (scene.theme, &scene.retrieval.sentences[index]);
    let mut sheet = Sheet::new(format!("Sentence {}", index + 1), width);
    if !sentence.title.is_empty() {
        sheet.title += &format!(", from {}", sentence.title);
    }
    if !is_listed_whole(scene, sentence) || sentence.status == Status::Dropped {
        sheet.paragraph(lit(&sentence.text, &scene.matches(sentence)));
    }
    let mut fact = |label: &str, text: Text| sheet.labelled(theme.muted.paint(label), text);
    if let Some(original) = &sentence.reworded_from {
        fact("was", text![original]);
    }
    fact("found", text!["because ", scene.why_found(&sentence.origin)]);
    sentence.location.iter().for_each(|location| fact("source", text![location]));
    if let Some((window, of)) = sentence.window {
        fact("split", theme.warning.paint(format!("too long for the encoder: this is part {window} of {of}")));
    }
    let lowest = scene.retrieval.evidence().map(|(_, kept)| kept.score).reduce(f32::min);
    match (sentence.status, lowest) {
        (Status::Read, _) => {
            scene.rerun(Removal::Sentence(index)).into_iter().for_each(|rerun| fact("if removed", rerun))
        }
        (Status::Kept, _) => fact("not read", text!["it scored too far below the best sentence"]),
        (Status::Missed, Some(lowest)) if lowest >= sentence.score => {
            fact("missed", text![format!("the cut by {:.2}", lowest - sentence.score)]);
        }
        (Status::Missed, _) => {
            fact("missed", text!["its place went to one that adds more words of the claim, or a new page"])
        }
        (Status::Dropped, _) => {}
    }
    Some(sheet)
}
