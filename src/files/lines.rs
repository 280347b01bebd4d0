//! Text files, line by line or whole.

use std::{
    fs::File,
    io::{BufRead, BufReader, Cursor, Read},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;

use super::unpacked;

pub const MAX_LINE_BYTES: usize = 16 << 20;
const MAX_WHOLE_BYTES: usize = 512 << 20;
pub(super) const BINARY: &str = "it is binary data, or UTF-16 without a byte-order mark: give text in UTF-8";

/// The lines of a text that are not blank. An `Err` item means that the rest cannot be read.
pub struct Lines<'a> {
    name: String,
    reader: Option<Box<dyn BufRead + 'a>>,
    number: usize,
}

pub struct Line {
    /// "FILE:NUMBER", for messages.
    pub place: String,
    pub number: usize,
    /// A line that is too long or is not text spoils only itself.
    text: Result<String, &'static str>,
}

impl<'a> Lines<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Self::new(path.display().to_string(), unpacked(path, file)))
    }

    pub fn new(name: impl Into<String>, bytes: impl Read + 'a) -> Self {
        Self { name: name.into(), reader: Some(Box::new(BufReader::with_capacity(1 << 16, decoded(bytes)))), number: 0 }
    }

    /// The next line, even if it is blank.
    pub fn next_line(&mut self) -> Option<Result<Line>> {
        self.number += 1;
        let place = format!("{}:{}", self.name, self.number);
        let reader = self.reader.as_mut()?;
        match read_line(reader) {
            // Old Macs, and Excel's "CSV (Macintosh)", end lines in a bare CR, so the whole file has come as one line.
            Ok(Some(Ok(text)))
                if self.number == 1 && text.contains('\r') && reader.fill_buf().is_ok_and(<[u8]>::is_empty) =>
            {
                *reader = Box::new(Cursor::new(text.replace('\r', "\n")));
                self.number = 0;
                self.next_line()
            }
            Ok(text) => Some(Ok(Line { place, number: self.number, text: text? })),
            Err(error) => {
                self.reader = None;
                Some(Err(error).context(place))
            }
        }
    }
}

impl Iterator for Lines<'_> {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Result<Line>> {
        let is_blank = |line: &Result<Line>| matches!(line, Ok(Line { text: Ok(text), .. }) if text.trim().is_empty());
        std::iter::from_fn(|| self.next_line()).find(|line| !is_blank(line))
    }
}

impl Line {
    /// A line that was made from another form of file, in which it starts at line `number`.
    pub fn new(path: &Path, number: usize, text: Result<String, &'static str>) -> Self {
        Self { place: format!("{}:{number}", path.display()), number, text }
    }

    pub fn text(&self) -> Result<&str> {
        self.text.as_deref().map_err(|cause| anyhow!("{}: {cause}", self.place))
    }

    /// It has a control character that no text file has.
    pub(super) fn is_binary(&self) -> bool {
        let is_foreign = |byte: u8| byte.is_ascii_control() && !b"\t\n\x0b\x0c\r\x1b".contains(&byte);
        self.text.as_ref().map_or_else(|cause| *cause == BINARY, |text| text.bytes().any(is_foreign))
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let text = self.text()?;
        ensure!(text.trim_start().starts_with('{'), "{}: this is not a JSON object, as each line must be", self.place);
        // serde counts lines within the one that it was given.
        serde_json::from_str(text)
            .map_err(|error| anyhow!("{}: {}", self.place, error.to_string().replace(" line 1 ", " ")))
    }
}

fn read_line(reader: &mut impl BufRead) -> std::io::Result<Option<Result<String, &'static str>>> {
    let mut bytes = Vec::new();
    if reader.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
        return Ok(None);
    }
    if bytes.pop_if(|byte| *byte == b'\n').is_none() && bytes.len() > MAX_LINE_BYTES {
        reader.skip_until(b'\n')?;
        return Ok(Some(Err("the line is longer than the limit of 16 MiB")));
    }
    while bytes.pop_if(|byte| *byte == b'\r').is_some() {}
    if bytes.contains(&0) {
        return Ok(Some(Err(BINARY)));
    }
    Ok(Some(String::from_utf8(bytes).map_err(|_| "the line is not UTF-8: save the file as UTF-8")))
}

/// UTF-8 without a byte-order mark, from UTF-8 or marked UTF-16.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// With each line on its own number, so that positions in the text are those of the file.
pub fn whole_text(lines: impl IntoIterator<Item = Result<Line>>) -> Result<String> {
    let (mut text, mut number) = (String::new(), 1);
    for line in lines {
        let line = line?;
        text.extend(std::iter::repeat_n('\n', line.number - number));
        text += line.text()?;
        ensure!(text.len() <= MAX_WHOLE_BYTES, "{}: only JSON lines and tables may have more than 512 MiB", line.place);
        number = line.number;
    }
    Ok(text)
}

pub fn read_text(path: &Path) -> Result<String> {
    whole_text(Lines::open(path)?)
}

/// Reads the text of the TOML file at `path`. An error names the file and the line.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
        anyhow!("{}:{line}: {}", path.display(), error.message())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Vec<String> {
        let show =
            |line: Line| line.text().map_or_else(|error| error.to_string(), |text| format!("{} {text}", line.number));
        Lines::new("f", bytes).map(|line| show(line.unwrap())).collect()
    }

    #[test]
    fn files_read_alike_however_they_were_saved() {
        let utf16: Vec<u8> = "\u{feff}é\r\n\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            "é\n\nb\n".as_bytes(),
            "é\r\rb\r".as_bytes(),
            "é\r\r\n\r\r\nb".as_bytes(),
            "\u{feff}é\r\n \t\r\nb".as_bytes(),
            &utf16,
        ] {
            assert_eq!(read(bytes), ["1 é", "3 b"]);
        }
    }

    #[test]
    fn a_bad_line_spoils_only_itself() {
        let longest = vec![b'x'; MAX_LINE_BYTES];
        let lines = read(&[b"caf\xe9\n", &longest[..], b"x\n", &longest, b"\nok"].concat());
        assert!(lines[0].starts_with("f:1: the line is not UTF-8"));
        assert!(lines[1].starts_with("f:2: the line is longer"));
        assert_eq!(lines[2].len(), "3 ".len() + MAX_LINE_BYTES);
        assert_eq!(lines[3], "4 ok");
    }
}
