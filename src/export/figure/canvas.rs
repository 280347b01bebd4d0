//! An SVG picture that grows downwards.

use crate::{analysis::report::escape::escaped, export::wrap::lines};

/// At a column of 8 cm, the letters are then 7 points high.
const WIDTH: f32 = 420.0;
const FONT_SIZE: f32 = 13.0;
/// A generous mean, since the reader's machine chooses the font.
const LETTER_WIDTH: f32 = 0.56 * FONT_SIZE;
const FONTS: &str = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif";
pub const LINE: f32 = 16.0;
pub const MARGIN: f32 = 8.0;
/// From the top of a line to where its letters stand.
pub const BASELINE: f32 = 12.0;
pub const BLUE: &str = "#08519c";

pub const PLAIN: &str = "";
pub const BOLD: &str = r#"font-weight="bold""#;
pub const MUTED: &str = r##"fill="#444""##;

pub struct Canvas {
    shapes: String,
    /// Where drawing ends on the right. Only a heat map of many columns moves it.
    pub right: f32,
    /// The top of what is drawn next.
    pub y: f32,
}

impl Default for Canvas {
    fn default() -> Self {
        Self { shapes: String::new(), right: WIDTH - MARGIN, y: MARGIN }
    }
}

impl Canvas {
    pub fn shape(&mut self, element: String) {
        self.shapes += &(element + "\n");
    }

    pub fn rectangle(&mut self, (x, y): (f32, f32), (width, height): (f32, f32), attributes: &str) {
        self.shape(format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" {attributes}/>"#));
    }

    pub fn text(&mut self, (x, y): (f32, f32), text: &str, attributes: &str) {
        self.shape(format!(r#"<text x="{x}" y="{y}" {attributes}>{}</text>"#, escaped(text)));
    }

    /// `text` in lines that fit between `left` and the right edge.
    pub fn wrapped<'a>(&self, left: f32, text: &'a str) -> Vec<&'a str> {
        lines(text, ((self.right - left) / LETTER_WIDTH) as usize)
    }

    pub fn paragraph(&mut self, left: f32, text: &str, attributes: &str) {
        for line in self.wrapped(left, text) {
            self.text((left, self.y + BASELINE), line, attributes);
            self.y += LINE;
        }
    }

    /// A paragraph that hangs from a bold label.
    pub fn labelled(&mut self, label: &str, label_width: f32, text: &str, attributes: &str) {
        self.text((MARGIN, self.y + BASELINE), label, BOLD);
        self.paragraph(MARGIN + label_width, text, attributes);
    }

    pub fn gap(&mut self) {
        self.y += LINE / 2.0;
    }

    pub fn rule(&mut self) {
        self.gap();
        self.shape(format!(r##"<path d="M{MARGIN} {}H{}" stroke="#999" stroke-width="0.5"/>"##, self.y, self.right));
        self.gap();
    }

    pub fn finish(self, title: &str) -> String {
        let (width, height, shapes) = (self.right + MARGIN, self.y + MARGIN, self.shapes);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"{FONTS}\" font-size=\"{FONT_SIZE}\">\n<title>{}</title>\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{shapes}</svg>\n",
            escaped(title)
        )
    }
}

pub fn width_of(text: &str) -> f32 {
    unicode_width::UnicodeWidthStr::width(text) as f32 * LETTER_WIDTH
}
