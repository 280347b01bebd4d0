//! A drawn screen as SVG or HTML.

use ratatui::{
    buffer::{Buffer, Cell},
    style::{Color, Modifier},
};
use unicode_width::UnicodeWidthStr;

use crate::analysis::report::escape::escaped;

pub const FONTS: &str = "'DejaVu Sans Mono', Menlo, Consolas, monospace";
/// A cell of 14-pixel text, in which the lines of boxes meet.
const CELL: (f32, f32) = (8.4, 16.5);
const MARGIN: f32 = 10.0;

/// Neighbouring cells of one style. Any character but ASCII stands alone, since a font may give it another width.
struct Run<'a> {
    column: usize,
    width: usize,
    text: String,
    first: &'a Cell,
}

/// The terminal's own text and background.
pub fn ground(is_dark: bool) -> [&'static str; 2] {
    if is_dark { ["#dadada", "#16181d"] } else { ["#1c1c1c", "#ffffff"] }
}

pub fn picture(screen: &Buffer, is_dark: bool) -> String {
    let (mut fills, mut texts) = (String::new(), String::new());
    for (row, runs) in rows(screen).enumerate() {
        for run in runs {
            let (x, y, width) =
                (MARGIN + run.column as f32 * CELL.0, MARGIN + row as f32 * CELL.1, run.width as f32 * CELL.0);
            let [ink, paper] = colours(run.first, is_dark);
            if paper != ground(is_dark)[1] {
                fills += &format!(
                    "<rect x=\"{x:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"{}\" fill=\"{paper}\"/>\n",
                    CELL.1
                );
            }
            if !run.text.trim().is_empty() {
                // Browsers collapse ordinary spaces, whatever xml:space says.
                let (style, text) = (font(run.first), escaped(&run.text).replace(' ', "\u{a0}"));
                texts += &format!(
                    "<text x=\"{x:.1}\" y=\"{}\" textLength=\"{width:.1}\" style=\"fill:{ink}{style}\">{text}</text>\n",
                    y + 13.0
                );
            }
        }
    }
    let [width, height] = [f32::from(screen.area.width) * CELL.0, f32::from(screen.area.height) * CELL.1]
        .map(|size| (size + 2.0 * MARGIN).round());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"{FONTS}\" font-size=\"14\">\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"{}\"/>\n<g shape-rendering=\"crispEdges\">\n{fills}</g>\n{texts}</svg>\n",
        ground(is_dark)[1]
    )
}

/// The inside of a `<pre>`. Each `<i>` is to be shown one cell wide for each of its `--w`.
pub fn markup(screen: &Buffer, is_dark: bool) -> String {
    let span = |run: Run| {
        let ([ink, paper], [own_ink, own_paper]) = (colours(run.first, is_dark), ground(is_dark));
        let mut style = font(run.first);
        style.extend((ink != own_ink).then(|| format!(";color:{ink}")));
        style.extend((paper != own_paper).then(|| format!(";background:{paper}")));
        let (style, text) = (style.trim_start_matches(';'), escaped(&run.text));
        match (run.text.is_ascii(), style.is_empty()) {
            (true, true) => text,
            (true, false) => format!("<span style=\"{style}\">{text}</span>"),
            (false, _) => format!("<i style=\"--w:{};{style}\">{text}</i>", run.width),
        }
    };
    rows(screen).map(|runs| runs.into_iter().map(span).collect::<String>().trim_end().to_owned() + "\n").collect()
}

fn rows(screen: &Buffer) -> impl Iterator<Item = Vec<Run<'_>>> {
    screen.content.chunks(screen.area.width.max(1).into()).map(|cells| {
        let (mut runs, mut column) = (Vec::<Run>::new(), 0);
        while let Some(cell) = cells.get(column) {
            let (symbol, width) = (cell.symbol(), cell.symbol().width().max(1));
            let is_alike = |run: &&mut Run| {
                run.first.style() == cell.style()
                    && (run.first.symbol() == symbol || run.text.is_ascii() && symbol.is_ascii())
            };
            match runs.last_mut().filter(is_alike) {
                Some(run) => (run.text, run.width) = (std::mem::take(&mut run.text) + symbol, run.width + width),
                None => runs.push(Run { column, width, text: symbol.to_owned(), first: cell }),
            }
            column += width;
        }
        runs
    })
}

fn colours(cell: &Cell, is_dark: bool) -> [String; 2] {
    let [ink, paper] = ground(is_dark).map(str::to_owned);
    let [ink, paper] = [hex(cell.fg).unwrap_or(ink), hex(cell.bg).unwrap_or(paper)];
    if cell.modifier.contains(Modifier::REVERSED) { [paper, ink] } else { [ink, paper] }
}

/// The themes keep to xterm's colour cube and greys, which are the same in every terminal.
fn hex(colour: Color) -> Option<String> {
    let [red, green, blue] = match colour {
        Color::Indexed(grey @ 232..) => [8 + 10 * (grey - 232); 3],
        Color::Indexed(cube @ 16..) => {
            [36, 6, 1].map(|unit| [0, 95, 135, 175, 215, 255][usize::from((cube - 16) / unit % 6)])
        }
        _ => return None,
    };
    Some(format!("#{red:02x}{green:02x}{blue:02x}"))
}

fn font(cell: &Cell) -> String {
    let rules = [
        (Modifier::BOLD, ";font-weight:bold"),
        (Modifier::ITALIC, ";font-style:italic"),
        (Modifier::DIM, ";opacity:.6"),
        (Modifier::UNDERLINED, ";text-decoration:underline"),
        (Modifier::CROSSED_OUT, ";text-decoration:line-through"),
    ];
    rules.into_iter().filter(|(modifier, _)| cell.modifier.contains(*modifier)).map(|(_, rule)| rule).collect()
}
