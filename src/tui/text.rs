//! Styled text. Every string is made printable and composed on its way in, and is cut only between graphemes.

use std::ops::Range;

use ratatui::{
    style::Style,
    text::{Line, Span as Run},
};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::trace::{Span, printable};

pub type Text = Line<'static>;

/// Joins strings and texts.
macro_rules! text {
    ($($part:expr),* $(,)?) => {
        $crate::tui::text::concat([$($crate::tui::text::IntoText::into_text($part)),*])
    };
}

pub trait IntoText {
    fn into_text(self) -> Text;
}

impl IntoText for Text {
    fn into_text(self) -> Text {
        self
    }
}

impl IntoText for &str {
    fn into_text(self) -> Text {
        Run::raw(printable(self).nfc().collect::<String>()).into()
    }
}

impl IntoText for &String {
    fn into_text(self) -> Text {
        self.as_str().into_text()
    }
}

impl IntoText for String {
    fn into_text(self) -> Text {
        self.as_str().into_text()
    }
}

impl<T: IntoText> IntoText for Option<T> {
    fn into_text(self) -> Text {
        self.map(T::into_text).unwrap_or_default()
    }
}

pub trait Paint {
    /// Lays this style under whatever styles `text` has.
    fn paint(self, text: impl IntoText) -> Text;
}

impl Paint for Style {
    fn paint(self, text: impl IntoText) -> Text {
        text.into_text().into_iter().map(|run| Run::styled(run.content, self.patch(run.style))).collect()
    }
}

pub fn concat(parts: impl IntoIterator<Item = Text>) -> Text {
    parts.into_iter().flatten().collect()
}

pub fn join(parts: impl IntoIterator<Item = Text>, separator: impl IntoText) -> Text {
    let separator = separator.into_text();
    concat(parts.into_iter().flat_map(|part| [separator.clone(), part]).skip(1))
}

pub fn spaces(width: usize) -> Text {
    Run::raw(" ".repeat(width)).into()
}

/// At most `width` columns, ending in an ellipsis if something was left out.
pub fn cut(text: impl IntoText, width: usize) -> Text {
    let text = text.into_text();
    if text.width() <= width {
        return text;
    }
    let mut used = 1;
    let fits = |glyph: &Glyph| {
        used += glyph.width;
        used <= width
    };
    let kept: Vec<_> = glyphs_of(&text).take_while(fits).collect();
    let style = kept.last().map(|glyph| glyph.style).unwrap_or_default();
    text![assemble(&kept), (width > 0).then(|| style.paint("…"))]
}

/// Exactly `width` columns, flush left.
pub fn fit(text: impl IntoText, width: usize) -> Text {
    let text = cut(text, width);
    let padding = spaces(width.saturating_sub(text.width()));
    text![text, padding]
}

/// Exactly `width` columns, flush right.
pub fn right(text: impl IntoText, width: usize) -> Text {
    let text = cut(text, width);
    text![spaces(width.saturating_sub(text.width())), text]
}

/// `left` and `right` at the two ends of a line. `left` gives way.
pub fn spread(left: impl IntoText, right: Text, width: usize) -> Text {
    text![fit(left, width.saturating_sub(right.width() + 1)), " ", right]
}

pub fn wrap(text: impl IntoText, width: usize) -> Vec<Text> {
    let glyphs: Vec<_> = glyphs_of(&text.into_text()).collect();
    line_breaks(&glyphs, width).into_iter().map(|line| assemble(&glyphs[line])).collect()
}

/// `text` with each marked span in its style.
pub fn lit(text: &str, marks: &[(Span, Style)]) -> Text {
    assemble(&glyphs(text, marks))
}

/// One grapheme, ready for the screen.
#[derive(Clone, Debug)]
pub struct Glyph {
    symbol: String,
    style: Style,
    pub width: usize,
    /// Its characters in the text that it came from.
    pub span: Span,
}

pub fn glyphs(text: &str, marks: &[(Span, Style)]) -> Vec<Glyph> {
    let mut span = Span::default();
    let glyph = |grapheme: &str| {
        span = Span::new(span.end, span.end + grapheme.chars().count());
        let marks = marks.iter().filter(|(mark, _)| mark.overlaps(span));
        let style = marks.fold(Style::new(), |style, (_, mark)| style.patch(*mark));
        let symbol: String = grapheme.nfc().collect();
        Glyph { width: symbol.width(), symbol, style, span }
    };
    printable(text).graphemes(true).map(glyph).collect()
}

fn glyphs_of(text: &Text) -> impl Iterator<Item = Glyph> {
    text.iter().flat_map(|run| {
        let glyph = |symbol: &str| Glyph {
            symbol: symbol.to_owned(),
            style: run.style,
            width: symbol.width(),
            span: Span::default(),
        };
        run.content.graphemes(true).map(glyph)
    })
}

pub fn assemble(glyphs: &[Glyph]) -> Text {
    let run = |run: &[Glyph]| Run::styled(run.iter().map(|g| g.symbol.as_str()).collect::<String>(), run[0].style);
    glyphs.chunk_by(|a, b| a.style == b.style).map(run).collect()
}

/// Splits glyphs into lines of `width` columns, after a space where there is one. There is always a line.
pub fn line_breaks(glyphs: &[Glyph], width: usize) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let (mut start, mut after_space, mut used) = (0, 0, 0);
    for (index, glyph) in glyphs.iter().enumerate() {
        while used + glyph.width > width && index > start {
            let end = if after_space > start { after_space } else { index };
            lines.push(start..end);
            start = end;
            used = glyphs[start..index].iter().map(|glyph| glyph.width).sum();
        }
        used += glyph.width;
        if glyph.symbol == " " {
            after_space = index + 1;
        }
    }
    lines.push(start..glyphs.len());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_highlight_never_parts_a_letter_from_its_accent() {
        let text = lit("Pene\u{301}lope", &[(Span::new(0, 4), Style::new().bold())]);
        assert_eq!(text.iter().map(|run| &run.content).collect::<Vec<_>>(), ["Pené", "lope"]);
    }

    #[test]
    fn wrapping_keeps_every_character_and_every_width() {
        let source = "A 日本語 sentence 🙂 with averyveryverylongword in it";
        for width in 2..30 {
            let lines = wrap(source, width);
            assert!(lines.iter().all(|line| line.width() <= width), "{width}");
            assert_eq!(concat(lines).to_string(), source);
            assert_eq!(fit(source, width).width(), width);
        }
    }
}
