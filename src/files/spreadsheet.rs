//! CSV and TSV as spreadsheets save them.

use std::{
    collections::VecDeque,
    io::{self, BufRead, Cursor, Read},
    iter,
    path::Path,
};

use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use serde_json::{Map, Value};

use super::{
    Line, MAX_LINE_BYTES,
    records::{Records, Schema},
};

const SEPARATORS: [u8; 4] = *b",\t;|";
/// Stands for the separator of a table with one column, whose commas are text.
const NO_SEPARATOR: u8 = 0x1f;
const UNCLOSED: &str = "a quote opens on this line and is not closed, so it swallows the rows below";

pub struct Header {
    /// Its line, or 0 if it is only implied.
    number: usize,
    separator: u8,
    schema: Schema,
    /// The field that each column holds, if it is one that we read.
    columns: Vec<Option<&'static str>>,
}

impl Header {
    /// The row that has the required column. Of several, the one with most known columns: a title may say "Claims".
    pub fn find(lines: &[Line], schema: Schema) -> Option<Self> {
        let readings = lines.iter().flat_map(|line| {
            SEPARATORS.into_iter().filter_map(|separator| {
                let cells = cells(line, separator)?;
                let separator = if cells.len() == 1 { NO_SEPARATOR } else { separator };
                Some(Self {
                    number: line.number,
                    separator,
                    schema,
                    columns: cells.iter().map(|heading| field_named(heading, schema)).collect(),
                })
            })
        });
        let headers = readings.filter(|header| header.columns.contains(&Some(schema.required.0)));
        headers.max_by_key(|header| (header.columns.iter().flatten().count(), header.number))
    }

    /// For a table without one: the separator that gives most of these lines a cell for each field, and tabs in a tie.
    pub fn implied(lines: &[Line], schema: Schema) -> Option<Self> {
        let fitting = |separator: &u8| {
            let rows = lines.iter().filter_map(|line| cells(line, *separator));
            rows.filter(|cells| cells.len() == schema.fields.len()).count()
        };
        let separator =
            SEPARATORS.into_iter().filter(|own| fitting(own) > 0).max_by_key(|own| (fitting(own), *own == b'\t'))?;
        Some(Self {
            number: 0,
            separator,
            schema,
            columns: schema.fields.iter().map(|(field, _)| Some(*field)).collect(),
        })
    }

    /// One JSON line for each row that is not empty.
    pub fn rows<'a>(self, path: &Path, lines: impl Iterator<Item = Result<Line>> + 'a) -> Result<Records<'a>> {
        for (at, field) in self.columns.iter().enumerate().filter_map(|(at, field)| Some((at, (*field)?))) {
            let place = format!("{}:{}", path.display(), self.number);
            ensure!(!self.columns[..at].contains(&Some(field)), "{place}: two columns hold the {field}: rename one");
        }
        let (path, header) = (path.to_owned(), self.number);
        let below = lines.skip_while(move |line| line.as_ref().is_ok_and(|line| line.number < header));
        let mut table = reader(Feed::new(Box::new(below)), self.separator);
        let (mut record, mut number) = (StringRecord::new(), 0);
        let mut next = move || {
            while table.get_ref().ready.is_empty() && table.read_record(&mut record)? {
                let Feed { row, ready, .. } = table.get_mut();
                // Where some lines end in a bare CR, several rows are one line to the feed.
                number = row.take().map_or(number + 1, |row| row.number);
                if number != header && record.iter().any(|cell| !cell.is_empty()) {
                    let place = ready.partition_point(|broken| broken.number < number);
                    ready.insert(place, Line::new(&path, number, self.object(&record)));
                }
            }
            anyhow::Ok(table.get_mut().ready.pop_front())
        };
        Ok(Box::new(iter::from_fn(move || next().transpose())))
    }

    fn object(&self, record: &StringRecord) -> Result<String, &'static str> {
        if record.iter().skip(self.columns.len()).any(|cell| !cell.is_empty()) {
            return Err("the row has more cells than the header: put quotes around a cell that holds the separator");
        }
        if record.len() < self.columns.len() && record.iter().any(|cell| cell.contains('\n')) {
            return Err(UNCLOSED);
        }
        let cells = self.columns.iter().zip(record).filter(|(_, cell)| !cell.is_empty());
        let fields =
            cells.filter_map(|(field, cell)| Some(((*field)?.to_owned(), (self.schema.value)((*field)?, cell)?)));
        let object: Map<_, _> = fields.collect();
        let (field, lack) = self.schema.required;
        object.contains_key(field).then(|| Value::Object(object).to_string()).ok_or(lack)
    }
}

/// Gives the CSV reader one line at a time, and so knows on which each row starts.
struct Feed<'a> {
    lines: Records<'a>,
    unread: Cursor<String>,
    last: usize,
    row: Option<Row>,
    /// The rows that have been read, and the lines between them that are no text.
    ready: VecDeque<Line>,
}

/// The row that is being read.
struct Row {
    place: String,
    number: usize,
    bytes: usize,
}

impl<'a> Feed<'a> {
    fn new(lines: Records<'a>) -> Self {
        Self { lines, unread: Cursor::default(), last: 0, row: None, ready: VecDeque::new() }
    }

    fn refill(&mut self) -> Result<()> {
        while let Some(line) = self.lines.next().transpose()? {
            let Ok(text) = line.text() else {
                self.ready.push_back(line);
                continue;
            };
            // Blank lines matter within a quoted cell.
            let text = "\n".repeat(self.row.as_ref().map_or(0, |_| line.number - self.last - 1)) + text + "\n";
            let row = self.row.get_or_insert(Row { place: line.place, number: line.number, bytes: 0 });
            ensure!(row.bytes <= MAX_LINE_BYTES, "{}: {UNCLOSED}", row.place);
            row.bytes += text.len();
            (self.unread, self.last) = (Cursor::new(text), line.number);
            break;
        }
        Ok(())
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.fill_buf()?.is_empty() {
            self.refill().map_err(|fault| io::Error::other(format!("{fault:#}")))?;
        }
        self.unread.read(buffer)
    }
}

fn reader<R: Read>(bytes: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).trim(Trim::All).from_reader(bytes)
}

fn cells(line: &Line, separator: u8) -> Option<StringRecord> {
    reader(line.text().ok()?.as_bytes(), separator).into_records().next()?.ok()
}

fn field_named(heading: &str, schema: Schema) -> Option<&'static str> {
    let heading = heading.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_' || c == '-', "");
    schema.fields.iter().find(|(_, headings)| headings.contains(&heading.as_str())).map(|(field, _)| *field)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{Lines, records::records};

    const SCHEMA: Schema = Schema {
        fields: &[("id", &["id"]), ("text", &["text"])],
        required: ("text", "no text"),
        value: |_, cell| Some(cell.into()),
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
}
