//! A figure as a PDF, with its fonts embedded.

use anyhow::{Result, anyhow, ensure};
use svg2pdf::{ConversionOptions, PageOptions, usvg};

/// The figure's units to the inch, which makes its page as wide as a column of 8 cm.
const UNITS_PER_INCH: f32 = 133.0;

pub fn pdf(svg: &str) -> Result<Vec<u8>> {
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_system_fonts();
    let tree = usvg::Tree::from_str(svg, &options)?;
    // Text that has no font is left out in silence.
    ensure!(
        tree.has_text_nodes(),
        "a PDF needs one of the fonts Helvetica, Arial, Liberation Sans and DejaVu Sans: install one, or export an .svg"
    );
    let page = PageOptions { dpi: UNITS_PER_INCH };
    svg2pdf::to_pdf(&tree, ConversionOptions::default(), page).map_err(|fault| anyhow!("cannot make the PDF: {fault}"))
}
