//! A report as a LaTeX document. Each table needs only `booktabs` and `tabularx`, so it can be pasted into a paper.

use unicode_normalization::UnicodeNormalization;

use super::{Report, Table};
use crate::trace::printable;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,tabularx}
\begin{document}
";

/// A table cannot break across pages.
const ROWS_IN_A_TABLE: usize = 20;
const CHARS_IN_A_COLUMN: usize = 2_000;
/// LaTeX stops if many more wait for a place.
const MOST_FLOATS: usize = 16;
/// A column with a longer text wraps.
const LONG_TEXT: usize = 34;
/// A longer word, such as a hash, may break anywhere.
const LONG_WORD: usize = 24;

pub fn document(report: &Report) -> String {
    let floats: Vec<_> = report.tables.iter().flat_map(floats).collect();
    let tables = floats.chunks(MOST_FLOATS).map(<[String]>::concat).collect::<Vec<_>>().join("\n\\clearpage\n");
    format!("{PREAMBLE}\\section*{{{}}}\n{tables}\n\\end{{document}}\n", escaped(&report.title))
}

fn floats(table: &Table) -> Vec<String> {
    let kind = |column| match table.is_text(column) {
        true if table.longest(column) > LONG_TEXT => r">{\raggedright\arraybackslash}X",
        true => "l",
        false => "r",
    };
    let kinds: String = (0..table.columns.len()).map(kind).collect();
    let (name, width) = if kinds.contains('X') { ("tabularx", r"{\linewidth}") } else { ("tabular", "") };
    let line = |cells: Vec<String>| cells.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" & ") + " \\\\\n";
    let (head, title, note) = (line(table.columns.clone()), escaped(&table.title), escaped(&table.note));
    let part = |rows: &[Vec<super::Cell>]| {
        let body: String = rows.iter().map(|row| line(row.iter().map(ToString::to_string).collect())).collect();
        format!(
            "\n\\begin{{table}}[!htbp]\n\\centering\\small\n\\begin{{{name}}}{width}{{{kinds}}}\n\\toprule\n{head}\
             \\midrule\n{body}\\bottomrule\n\\end{{{name}}}\n\\caption{{{title}. {note}}}\n\\end{{table}}\n"
        )
    };
    let longest = (0..table.columns.len()).map(|column| table.longest(column)).max().unwrap_or(0);
    let rows = (CHARS_IN_A_COLUMN / longest.max(1)).clamp(1, ROWS_IN_A_TABLE);
    table.rows.chunks(rows).map(part).collect()
}

fn escaped(text: &str) -> String {
    let word = |word: &str| {
        let joint = if word.chars().count() > LONG_WORD { r"\allowbreak{}" } else { "" };
        let chars: Vec<_> = word.chars().collect();
        let next = chars.iter().skip(1).map(Some).chain([None]);
        let pieces: Vec<_> =
            chars.iter().zip(next).map(|(letter, next)| character(*letter, next == Some(letter))).collect();
        pieces.chunks(8).map(<[String]>::concat).collect::<Vec<_>>().join(joint)
    };
    printable(text).nfc().collect::<String>().split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn character(c: char, is_doubled: bool) -> String {
    let command = match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => return format!("\\{c}"),
        // A row's end would take the first three as its options, and the others join into ligatures.
        '[' | ']' | '*' => return format!("{{{c}}}"),
        '-' | '\'' | ',' | '<' | '>' if is_doubled => return format!("{c}{{}}"),
        '\\' => r"\textbackslash{}",
        '~' => r"\textasciitilde{}",
        '^' => r"\textasciicircum{}",
        '`' => r"\textasciigrave{}",
        '"' => r"\textquotedbl{}",
        '–' => "--",
        '—' => "---",
        '…' => r"\dots{}",
        '“' => "``",
        '”' => "''",
        '‘' => "`",
        '’' => "'",
        // pdfLaTeX stops at a character that its fonts lack, so those are written by number.
        ' '..='~' | '¡'..='ž' if !"ĦħĸĿŀŉŦŧ".contains(c) => return c.to_string(),
        _ => return format!("{{[}}U+{:04X}{{]}}", u32::from(c)),
    };
    command.to_owned()
}
