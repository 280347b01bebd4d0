//! CSV and TSV as spreadsheets and scripts save them. The csv crate lets a stray quote swallow the rows below it.

use std::{
    collections::VecDeque,
    iter,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{
    Line, MAX_LINE_BYTES,
    header::Header,
    schema::{Records, Schema},
};

const SEPARATORS: [char; 4] = [',', '\t', ';', '|'];
/// Stands for the separator of a table with one column, whose commas are text.
const NO_SEPARATOR: char = '\x1f';
const UNCLOSED: &str = "a quote opens on this line and is not closed: close it, or double it within quotes";
const TOO_MANY_CELLS: &str =
    "the row has more cells than the header: put quotes around a cell that holds the separator";

pub struct Table {
    header: Header,
    separator: char,
}

impl Table {
    /// By the best header among these lines.
    pub fn find(lines: &[Line], schema: &Schema) -> Option<Self> {
        let readings = lines.iter().flat_map(|line| SEPARATORS.map(|separator| (line, separator)));
        let tables = readings.filter_map(|(line, separator)| {
            let cells = cells(line.text().ok()?.split('\r').next()?, separator)?;
            let (header, merit) = Header::of(line.number, &cells, schema)?;
            Some((Self { header, separator: if cells.len() == 1 { NO_SEPARATOR } else { separator } }, merit))
        });
        tables.max_by(|a, b| a.1.cmp(&b.1)).map(|(table, _)| table)
    }

    /// For one without a header: the separator that gives most of these lines a cell for each field, and tabs in a tie.
    pub fn implied(lines: &[Line], schema: &Schema) -> Option<Self> {
        let fitting = |separator: char| {
            let rows = lines.iter().filter_map(|line| cells(line.text().ok()?, separator));
            rows.filter(|cells| cells.len() == schema.fields.len()).count()
        };
        let separators = SEPARATORS.into_iter().filter(|separator| fitting(*separator) > 0);
        let separator = separators.max_by_key(|separator| (fitting(*separator), *separator == '\t'))?;
        Some(Self { header: Header::implied(schema), separator })
    }

    /// In a list of plain lines, one may happen to say "Summary".
    pub fn could_be_a_list(&self, first_line: usize) -> bool {
        self.header.width() == 1 && self.header.number > first_line
    }

    /// One JSON line for each row that is not empty.
    pub fn rows<'a>(self, path: &Path, lines: impl Iterator<Item = Result<Line>> + 'a) -> Result<Records<'a>> {
        self.header.refuse_repeats(path)?;
        let header = self.header.number;
        let lines = Box::new(lines.skip_while(move |line| line.as_ref().is_ok_and(|line| line.number < header)));
        let mut rows = Rows { table: self, path: path.to_owned(), lines, ahead: VecDeque::new() };
        if header > 0 {
            rows.look_ahead(0)?;
            rows.ahead.pop_front();
        }
        Ok(Box::new(iter::from_fn(move || rows.next().transpose())))
    }
}

struct Rows<'a> {
    table: Table,
    path: PathBuf,
    lines: Records<'a>,
    /// The lines that were read to find the end of a quote.
    ahead: VecDeque<Line>,
}

impl Rows<'_> {
    fn next(&mut self) -> Result<Option<Line>> {
        while let Some(first) = self.look_ahead(0)? {
            let number = first.number;
            let Ok(text) = first.text().map(str::to_owned) else { return Ok(self.ahead.pop_front()) };
            let cells = self.row(&text)?;
            if cells.as_ref().is_none_or(|cells| cells.iter().any(|cell| !cell.is_empty())) {
                let object = cells.ok_or(UNCLOSED).and_then(|cells| self.object(&cells));
                return Ok(Some(Line::new(&self.path, number, object)));
            }
        }
        Ok(None)
    }

    /// Takes the row that starts with the first line ahead, whose text this is.
    fn row(&mut self, first: &str) -> Result<Option<Vec<String>>> {
        let separator = self.table.separator;
        let (cells, count) = match cells(first, separator) {
            Some(cells) => (Some(cells), 1),
            None => match self.quoted_row(first)? {
                Some((cells, count)) => (Some(cells), count),
                // Scripts write TSV with no quoting, so there the quote is text.
                None if matches!(separator, '\t' | NO_SEPARATOR) => {
                    (Some(first.split(separator).map(|cell| cell.trim().to_owned()).collect()), 1)
                }
                None => (None, 1),
            },
        };
        self.ahead.drain(..count);
        Ok(cells)
    }

    /// A row with line breaks in its cells, and its number of lines. `None` if its quote is a stray one.
    fn quoted_row(&mut self, first: &str) -> Result<Option<(Vec<String>, usize)>> {
        let (separator, width) = (self.table.separator, self.table.header.width());
        let is_whole_row = |text: &str| separator == '\t' && text.split(separator).count() == width;
        let (mut row, mut last, mut are_whole_rows) = (first.to_owned(), self.ahead[0].number, is_whole_row(first));
        for count in 2.. {
            let Some(line) = self.look_ahead(count - 1)?.filter(|_| row.len() <= MAX_LINE_BYTES) else { break };
            let Ok(text) = line.text() else { break };
            // Blank lines matter within a cell.
            row.extend(iter::repeat_n('\n', line.number.saturating_sub(last).max(1)));
            row += text;
            (last, are_whole_rows) = (line.number, are_whole_rows && is_whole_row(text));
            match quoted(text, separator) {
                Quoted::Open => {}
                Quoted::Stray => break,
                Quoted::Closed(_, rest) if cells(rest, separator).is_none() => {}
                Quoted::Closed(..) => return Ok(cells(&row, separator).filter(|_| !are_whole_rows).zip(Some(count))),
            }
        }
        Ok(None)
    }

    fn look_ahead(&mut self, at: usize) -> Result<Option<&Line>> {
        while self.ahead.len() <= at
            && let Some(line) = self.lines.next().transpose()?
        {
            match line.text().ok().filter(|text| text.contains('\r')) {
                // Where some lines end in a bare CR, several have come as one.
                Some(text) => self.ahead.extend(
                    text.split('\r')
                        .zip(line.number..)
                        .map(|(text, at)| Line::new(&self.path, at, Ok(text.to_owned()))),
                ),
                None => self.ahead.push_back(line),
            }
        }
        Ok(self.ahead.get(at))
    }

    fn object(&self, cells: &[String]) -> Result<String, &'static str> {
        let has_more = cells.iter().skip(self.table.header.width()).any(|cell| !cell.is_empty());
        if has_more { Err(TOO_MANY_CELLS) } else { self.table.header.object(cells) }
    }
}

enum Quoted<'a> {
    /// The cell's text, and the rest of the row from its separator on.
    Closed(&'a str, &'a str),
    Open,
    /// A lone quote is followed by more of the cell, so the first one opened nothing.
    Stray,
}

/// How the text after an opening quote goes on.
fn quoted(text: &str, separator: char) -> Quoted<'_> {
    let mut quotes = text.match_indices('"').map(|(at, _)| at);
    while let Some(at) = quotes.next() {
        let rest = text[at + 1..].trim_start_matches(' ');
        if text[at + 1..].starts_with('"') {
            quotes.next();
        } else if rest.is_empty() || rest.starts_with(separator) {
            return Quoted::Closed(&text[..at], rest);
        } else {
            return Quoted::Stray;
        }
    }
    Quoted::Open
}

/// `None` while a quote is open.
fn cells(mut row: &str, separator: char) -> Option<Vec<String>> {
    let mut cells = Vec::new();
    loop {
        let (cell, rest) = match row.trim_start_matches(' ').strip_prefix('"').map(|text| quoted(text, separator)) {
            Some(Quoted::Open) => return None,
            Some(Quoted::Closed(cell, rest)) => (cell.trim().replace("\"\"", "\""), rest),
            Some(Quoted::Stray) | None => {
                let (cell, rest) = row.split_at(row.find(separator).unwrap_or(row.len()));
                (cell.trim().to_owned(), rest)
            }
        };
        cells.push(cell);
        let Some(rest) = rest.strip_prefix(separator) else { return Some(cells) };
        row = rest;
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Read};

    use super::*;
    use crate::files::{Lines, records::records, schema::Columns};

    const SCHEMA: Schema = Schema {
        fields: &[("id", &["id"]), ("text", &["text"])],
        required: ("text", "no text"),
        value: |_, cell| cell.into(),
        columns: Columns::Known,
        takes_plain_lines: false,
    };

    fn rows(bytes: impl Read + 'static) -> impl Iterator<Item = String> {
        let shown = |row: Result<Line>| row.and_then(|row| Ok(format!("{} {}", row.number, row.text()?)));
        let rows = records(Path::new("t.csv"), Lines::new("t.csv", bytes), SCHEMA).unwrap();
        rows.map(move |row| shown(row).unwrap_or_else(|fault| format!("{fault:#}")))
    }

    struct Endless(&'static str);

    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let lines = self.0.repeat((buffer.len() / self.0.len()).max(1));
            lines.as_bytes().read(buffer)
        }
    }

    #[test]
    fn each_row_knows_the_line_that_it_starts_on() {
        let table = b"Notes\n\nid,text\n\n1,\"a\n\nb\"\n,\n2,caf\xe9\n3,c\r4,d\n5,e,f";
        let rows: Vec<_> = rows(&table[..]).collect();
        assert_eq!(rows[0], r#"5 {"id":"1","text":"a\n\nb"}"#);
        let starts =
            ["t.csv:9: the line is not UTF-8", r#"10 {"id":"3""#, r#"11 {"id":"4""#, "t.csv:11: the row has more"];
        assert!(rows.len() == 5 && rows[1..].iter().zip(starts).all(|(row, start)| row.starts_with(start)), "{rows:?}");
    }

    #[test]
    fn a_table_is_never_held_whole() {
        let table = |start: &'static str| rows(start.as_bytes().chain(Endless("7,The mill burnt.\n")));
        assert_eq!(table("id,text\n").nth(99).unwrap(), r#"101 {"id":"7","text":"The mill burnt."}"#);
        assert_eq!(table("id,text\n1,\"open\n").next().unwrap(), format!("t.csv:2: {UNCLOSED}"));
    }

    #[test]
    fn a_stray_quote_swallows_no_row() {
        let texts = |table: &'static str| -> Vec<String> {
            let text =
                |row: String| row.split_once(r#""text":"#).map_or(row.clone(), |(_, text)| text.replace('\\', ""));
            rows(table.as_bytes()).map(text).collect()
        };
        assert_eq!(texts("id\ttext\n1\t\"A\n2\tB\n3\ta 12\" disc"), [r#"""A"}"#, r#""B"}"#, r#""a 12" disc"}"#]);
        assert_eq!(texts("id\ttext\n1\t\"A\n2\t12\""), [r#"""A"}"#, r#""12""}"#]);
        assert_eq!(texts("id\ttext\n1\t\"Help\" is a song\n2\t\"a\tb\nc\""), [r#"""Help" is a song"}"#, r#""atbnc"}"#]);
        assert_eq!(texts("id,text\n1,\"A\n2,\"B, C\""), [&format!("t.csv:2: {UNCLOSED}"), r#""B, C"}"#]);
    }
}
