//! Breaking a label into lines, for pictures that do not do so themselves.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Lines of `width` columns at most, broken at spaces where there are any.
pub fn lines(text: &str, width: usize) -> Vec<&str> {
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while rest.width() > width {
        let mut used = 0;
        let is_past = |letter: char| {
            used += letter.width().unwrap_or(0);
            used > width.max(2)
        };
        let Some(end) = rest.find(is_past) else { break };
        let line = rest[..end].rsplit_once(' ').map_or(&rest[..end], |(words, _)| words);
        lines.push(line);
        rest = rest[line.len()..].trim_start();
    }
    lines.push(rest);
    lines
}
