//! Glyphs to lines, and each line to the fragments that wide gaps part it into.

use unicode_normalization::UnicodeNormalization;

use super::{Glyph, commonest};
use crate::{
    documents::plain::after_marker,
    language::{lowered, raised},
};

/// A glyph further than this from the last one's baseline starts a line.
const SAME_LINE: f64 = 0.7;
const WORD_GAP: f64 = 0.15;
/// A wider gap parts cells or columns. After a space that is drawn, it may be a justified line's.
const CELL_GAP: f64 = 1.05;
const STRETCHED_SPACE: f64 = 2.5;
/// Where spaces are drawn, one glyph in this many at least, even a narrow gap without one parts cells.
const GLYPHS_PER_SPACE: usize = 12;
const NARROW_CELL_GAP: f64 = 0.35;
/// A superscript or subscript is smaller than this share of the line's size, and off its baseline by this much.
const SCRIPT_SIZE: f64 = 0.9;
const SCRIPT_SHIFT: f64 = 0.12;
/// Sizes that differ by less than this share are the same.
const SIZE_TOLERANCE: f64 = 0.06;
/// TeX draws an accent by itself, before its letter.
const ACCENTS: [(&str, char); 8] = [
    ("`", '\u{300}'),
    ("´", '\u{301}'),
    ("ˆ", '\u{302}'),
    ("˜", '\u{303}'),
    ("¨", '\u{308}'),
    ("˚", '\u{30a}'),
    ("ˇ", '\u{30c}'),
    ("¸", '\u{327}'),
];

/// From left to right, and never empty.
pub type Line = Vec<Fragment>;

#[derive(Clone, Debug)]
pub struct Fragment {
    pub text: String,
    pub page: usize,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// `None` if its letters have several.
    pub font: Option<u128>,
    pub turn: i8,
}

impl Fragment {
    pub fn word_count(&self) -> usize {
        self.text.split_whitespace().count()
    }

    pub fn has_size(&self, size: f64) -> bool {
        (self.size - size).abs() <= SIZE_TOLERANCE * size
    }

    /// How far below `upper` it stands, if that is on its page.
    pub fn drop_from(&self, upper: &Self) -> Option<f64> {
        (self.page == upper.page).then(|| (self.baseline - upper.baseline) / self.size)
    }

    pub fn is_beside(&self, earlier: &Self) -> bool {
        self.drop_from(earlier).is_some_and(|drop| drop.abs() < SAME_LINE) && self.left >= earlier.right
    }

    pub fn overlaps(&self, left: f64, right: f64) -> bool {
        self.left < right && left < self.right
    }

    pub fn append(&mut self, next: &Self) {
        self.text = format!("{} {}", self.text, next.text);
        (self.right, self.size) = (next.right, next.size);
        self.font = self.font.filter(|font| Some(*font) == next.font);
    }
}

/// The size that most of the text has.
pub fn body_size<'a>(fragments: impl Iterator<Item = &'a Fragment>) -> f64 {
    commonest(fragments.map(|fragment| (fragment.size.to_bits(), fragment.text.len()))).map_or(0.0, f64::from_bits)
}

pub fn lines(glyphs: &[Glyph], page: usize) -> Vec<Line> {
    let is_same_line = |last: &Glyph, next: &Glyph| {
        let size = last.size.max(next.size);
        last.turn == next.turn
            && (next.baseline - last.baseline).abs() < SAME_LINE * size
            && next.left > last.left - size
    };
    let draws_spaces = glyphs.iter().filter(|glyph| glyph.text == " ").count() * GLYPHS_PER_SPACE > glyphs.len();
    let cell_gap = if draws_spaces { NARROW_CELL_GAP } else { CELL_GAP };
    let is_same_fragment = |last: &Glyph, next: &Glyph| {
        let widest = if last.text == " " { STRETCHED_SPACE } else { cell_gap };
        next.left - last.right < widest * last.size.max(next.size)
    };
    let line = |glyphs: &[Glyph]| {
        let mut line = Line::new();
        for fragment in glyphs.chunk_by(is_same_fragment).filter_map(|glyphs| fragment(glyphs, page)) {
            match &mut line[..] {
                [marker] if after_marker(&format!("{} ", marker.text)) == Some("") => marker.append(&fragment),
                _ => line.push(fragment),
            }
        }
        line
    };
    glyphs.chunk_by(is_same_line).map(line).filter(|line| !line.is_empty()).collect()
}

fn fragment(glyphs: &[Glyph], page: usize) -> Option<Fragment> {
    let mut inked = glyphs.iter().filter(|glyph| !glyph.text.trim().is_empty() && glyph.size > 0.0);
    let (first, last) = (inked.clone().next()?, inked.clone().next_back()?);
    // Larger glyphs weigh more, or "10" would pass for the subscript of "-12".
    let size = commonest(inked.clone().map(|glyph| (glyph.size.to_bits(), glyph.size.powi(3) as usize)))?;
    let Glyph { size, baseline, font, turn, .. } = *inked.find(|glyph| glyph.size.to_bits() == size)?;
    let side = |glyph: &Glyph| {
        let shift = (glyph.baseline - baseline) / size;
        if glyph.size < SCRIPT_SIZE * size && shift.abs() > SCRIPT_SHIFT { shift.signum() as i8 } else { 0 }
    };
    let (mut text, mut last_glyph) = (String::new(), None);
    for run in glyphs.chunk_by(|a, b| side(a) == side(b)) {
        let words = words(run, last_glyph);
        text += &match side(&run[0]) {
            0 => words,
            ..0 => raised(&text, &words),
            _ => lowered(&text, &words),
        };
        last_glyph = run.last();
    }
    let is_one_font = glyphs.iter().all(|glyph| glyph.font == font || !glyph.text.contains(char::is_alphabetic));
    let (text, font) = (text.trim().nfc().collect(), is_one_font.then_some(font));
    Some(Fragment { text, page, left: first.left, right: last.right, baseline, size, font, turn })
}

fn words<'a>(glyphs: &'a [Glyph], mut last: Option<&'a Glyph>) -> String {
    let mut text = String::new();
    for glyph in glyphs {
        let gap = last.map_or(0.0, |last| (glyph.left - last.right) / last.size.max(glyph.size));
        let accent = ACCENTS.iter().find(|(accent, _)| gap < -WORD_GAP && text.ends_with(accent));
        if accent.is_some() {
            text.pop();
        } else if gap > WORD_GAP {
            text.push(' ');
        }
        for letter in glyph.text.chars() {
            match letter {
                'ﬀ'..='ﬆ' => text.extend(letter.nfkc()),
                'ı' if accent.is_some() => text.push('i'),
                '\u{ad}' | '‐' => text.push('-'),
                _ => text.push(letter),
            }
        }
        text.extend(accent.map(|(_, mark)| mark));
        last = Some(glyph);
    }
    text
}

/// Readies `text` for its next line: with a space, or by joining a word that the typesetter broke.
pub fn join_line(text: &mut String, next: &str) {
    match text.strip_suffix('-').and_then(|start| start.chars().next_back()) {
        Some(last) if last.is_lowercase() && next.starts_with(char::is_lowercase) => drop(text.pop()),
        Some(last) if last.is_alphanumeric() => {}
        _ => text.push(' '),
    }
}
