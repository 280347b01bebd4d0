//! Text that stays text in HTML and SVG.

use crate::trace::printable;

/// Safe in an element, and in an attribute within double quotes.
pub fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
