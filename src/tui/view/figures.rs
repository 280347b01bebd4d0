//! How numbers and labels are written, the same way everywhere.

use ratatui::style::Style;

use super::Scene;
use crate::{
    trace::{Label, Probs, Sentence},
    tui::{
        state::{Outcome, Removal},
        text::{Paint, Text, fit, join},
        theme::Theme,
    },
};

/// The columns that `Theme::probs` and `Scene::if_removed` take.
pub const PROBS_WIDTH: usize = 19;
pub const IF_REMOVED_WIDTH: usize = 10;
pub const METER_WIDTH: usize = 12;

/// Two decimals in three columns, and a fourth for a minus.
pub fn number(value: f32) -> String {
    let digits = format!("{:.2}", value.abs());
    let sign = if value <= -0.005 { "−" } else { "" };
    format!("{sign}{}", digits.strip_prefix('0').unwrap_or(&digits[..digits.len() - 1]))
}

pub fn signed(value: f32) -> String {
    if value <= -0.005 { number(value) } else { format!("+{}", number(value)) }
}

/// The ranker's logit.
pub fn score(sentence: &Sentence) -> String {
    format!("{:.2}", sentence.score).replace('-', "−")
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Tells the labels apart where colour cannot.
pub fn sign(label: Label) -> &'static str {
    match label {
        Label::Supports => "✓",
        Label::Refutes => "✗",
        Label::NotEnoughInfo => "?",
    }
}

impl Theme {
    /// "✓ SUPPORTS"
    pub fn named(&self, label: Label) -> Text {
        self.named_as(label, label.name())
    }

    pub fn named_as(&self, label: Label, name: &str) -> Text {
        self.label(label).bold().paint(format!("{} {name}", sign(label)))
    }

    /// "✓ SUPPORTS .97"
    pub fn verdict(&self, probs: Probs) -> Text {
        text![self.named(probs.label()), self.label(probs.label()).paint(format!(" {}", number(probs.confidence())))]
    }

    /// "✓ .97"
    pub fn brief(&self, probs: Probs) -> Text {
        self.chance(probs, probs.label())
    }

    /// "✓ .97  ✗ .02  ? .01"
    pub(super) fn probs(&self, probs: Probs) -> Text {
        join(Label::ALL.map(|label| self.chance(probs, label)), "  ")
    }

    pub(super) fn chance(&self, probs: Probs, label: Label) -> Text {
        let style = if label == probs.label() { self.label(label) } else { self.muted };
        style.paint(format!("{} {}", sign(label), number(probs.of(label))))
    }

    /// ".60 ━━━━━━────", in `width` columns.
    pub fn meter(&self, share: f32, style: Style, width: usize) -> Text {
        let length = width.saturating_sub(4);
        let filled = ((share * length as f32).round() as usize).min(length);
        text![number(share), " ", style.paint("━".repeat(filled)), self.faint.paint("─".repeat(length - filled))]
    }
}

impl Scene<'_> {
    /// The rerun without something, if it belongs to the trace on the screen.
    pub(super) fn outcome(&self, removal: Removal) -> Option<Outcome> {
        self.app.case.outcome(removal).filter(|_| !self.app.case.is_stale(self.trace))
    }

    /// The whole verdict of a rerun.
    pub(super) fn rerun(&self, removal: Removal) -> Option<Text> {
        match self.outcome(removal) {
            Some(Outcome::Verdict(probs)) => Some(self.theme.verdict(probs)),
            _ => Some(self.if_removed(removal)).filter(|text| !text.to_string().trim().is_empty()),
        }
    }

    /// How the headline label's probability moves without something, and the new label if it changes.
    pub(super) fn if_removed(&self, removal: Removal) -> Text {
        let theme = self.theme;
        let text = match (self.outcome(removal), self.trace.verdict) {
            (Some(Outcome::Verdict(without)), Some(verdict)) => {
                let label = verdict.probs.label();
                let change = signed(without.of(label) - verdict.probs.of(label));
                match without.label() {
                    same if same == label => text![change],
                    other => theme.label(other).bold().paint(format!("{change} → {}", sign(other))),
                }
            }
            (Some(Outcome::Failed), _) => theme.warning.paint("failed"),
            _ if self.app.worker.is_trying(removal) => theme.muted.paint("…"),
            _ => Text::default(),
        };
        fit(text, IF_REMOVED_WIDTH)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_width_and_have_no_negative_zero() {
        assert_eq!([0.974, 0.996, 0.0, -0.714, -0.001].map(number), [".97", "1.0", ".00", "−.71", ".00"]);
        assert_eq!([0.05, -0.001, -1.0].map(signed), ["+.05", "+.00", "−1.0"]);
    }
}
