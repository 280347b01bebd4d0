//! The glyphs that a PDF's pages draw, in the order in which they are drawn.

use std::{
    collections::HashSet,
    f64::consts::FRAC_PI_2,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Result, anyhow};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, InterpreterWarning, SoftMask, TransformExt,
    font::{self, GlyphRun},
    hayro_cmap::BfString,
    hayro_syntax::{
        LoadPdfError, Pdf,
        object::{self, Dict},
        page::Page,
    },
    interpret_page,
    kurbo::{Affine, BezPath, Point, Rect},
};

use super::{Glyph, PageText, quietly};
use crate::files::decoded;

const UNITS_PER_EM: f64 = 1000.0;
/// TeX's bitmap fonts name no letters. Their codes are Latin-1's, with these ligatures from 11 (OT1) or 27 (T1).
const TEX_LIGATURES: [&str; 5] = ["ff", "fi", "fl", "ffi", "ffl"];
const TEX_MARKS: [(u8, char); 5] = [(16, '“'), (17, '”'), (21, '–'), (22, '—'), (136, '•')];
/// Such a font may also have an em of any size. A letter is about half an em wide.
const MAX_LETTER_EMS: f64 = 3.0;
const LETTERS_PER_EM: f64 = 2.0;

pub fn pages(bytes: &[u8]) -> Result<Vec<PageText>> {
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => anyhow!("it needs a password"),
        LoadPdfError::Invalid => anyhow!("it is not a whole PDF"),
    })?;
    let cache = InterpreterCache::new();
    let damaged = || PageText { fault: Some("it is damaged"), ..PageText::default() };
    Ok(pdf.pages().iter().map(|page| quietly(|| read_page(page, &cache)).unwrap_or_else(damaged)).collect())
}

fn read_page<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> PageText {
    let lacks_font = Arc::new(AtomicBool::new(false));
    let flag = lacks_font.clone();
    let warning_sink = Arc::new(move |warning| {
        flag.fetch_or(matches!(warning, InterpreterWarning::UnsupportedFont), Ordering::Relaxed);
    });
    let settings = InterpreterSettings { warning_sink, ..InterpreterSettings::default() };
    let (width, height) = page.render_dimensions();
    let area = Rect::new(0.0, 0.0, width.into(), height.into());
    let mut context = Context::new(page.initial_transform(true).to_kurbo(), area, cache, page.xref(), settings);
    let mut collector = Collector::default();
    interpret_page(page, &mut context, &mut collector);
    let glyphs = collector.glyphs;
    let fault = if lacks_font.load(Ordering::Relaxed) || glyphs.iter().any(|glyph| glyph.text == "\u{fffd}") {
        Some("a font does not say which letters it draws, so some are missing")
    } else if glyphs.is_empty() && collector.has_image {
        Some("it is a picture with no text, as with a scan")
    } else if glyphs.is_empty() {
        // The library reads past damage without a word.
        Some("it has no text, so it is blank or damaged")
    } else {
        None
    };
    PageText { glyphs, fault }
}

#[derive(Default)]
struct Collector {
    glyphs: Vec<Glyph>,
    /// Text is drawn twice for an outline, or to look bold.
    drawn: HashSet<(i64, i64, String)>,
    /// For each open piece of marked content, the text that stands for all its glyphs, if it has one.
    actual_texts: Vec<Option<String>>,
    has_image: bool,
}

impl Device<'_> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        let widths: Vec<f64> = run.glyphs().iter().map(|glyph| advance(glyph)).collect();
        let mean_width = widths.iter().sum::<f64>() / widths.len() as f64;
        let em = if mean_width > MAX_LETTER_EMS * UNITS_PER_EM { mean_width * LETTERS_PER_EM } else { UNITS_PER_EM };
        for (glyph, width) in run.glyphs().iter().zip(widths) {
            let transform = props.transform * glyph.transform();
            // Sideways text is turned upright, and keeps its turn so that it joins no other.
            let quarters = ((transform * Point::new(1.0, 0.0) - transform * Point::ZERO).atan2() / FRAC_PI_2).round();
            let upright = Affine::rotate(-quarters * FRAC_PI_2) * transform;
            let [origin, end, top] =
                [Point::ZERO, Point::new(width, 0.0), Point::new(0.0, em)].map(|point| upright * point);
            let actual = self.actual_texts.iter_mut().flatten().next().map(std::mem::take);
            let text = actual.unwrap_or_else(|| letters(glyph));
            let font = match &**glyph {
                font::Glyph::Outline(outline) => outline.identifier().font_key(),
                font::Glyph::Type3(_) => 0,
            };
            if self.drawn.insert((origin.x.round() as i64, origin.y.round() as i64, text.clone())) {
                let (size, turn) = ((top.y - origin.y).abs(), (quarters as i8).rem_euclid(4));
                self.glyphs.push(Glyph { text, left: origin.x, right: end.x, baseline: origin.y, size, font, turn });
            }
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|properties| properties.get::<object::String>(b"ActualText"));
        self.actual_texts.push(actual.and_then(|text| std::io::read_to_string(decoded(text.as_bytes())).ok()));
    }

    fn end_marked_content(&mut self) {
        self.actual_texts.pop();
    }

    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {
        self.has_image = true;
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}

fn advance(glyph: &font::Glyph) -> f64 {
    let width = match glyph {
        font::Glyph::Outline(outline) => outline.advance_width(),
        font::Glyph::Type3(drawn) => drawn.advance_width(),
    };
    width.map_or(UNITS_PER_EM / LETTERS_PER_EM, f64::from)
}

fn letters(glyph: &font::Glyph) -> String {
    let is_bitmap = matches!(glyph, font::Glyph::Type3(_));
    match (glyph.as_unicode(), u8::try_from(glyph.char_code()).ok().filter(|_| is_bitmap)) {
        (Some(BfString::Char(letter)), _) => letter.into(),
        (Some(BfString::String(letters)), _) => letters,
        (None, Some(code @ (b' '..=b'z' | 0xc0..=0xfe))) => char::from(code).into(),
        (None, Some(code @ (11..=15 | 27..=31))) => TEX_LIGATURES[usize::from(code % 16 - 11)].to_owned(),
        (None, code) => TEX_MARKS
            .iter()
            .find(|(mark, _)| Some(*mark) == code)
            .map_or(char::REPLACEMENT_CHARACTER, |(_, sign)| *sign)
            .into(),
    }
}
