//! Which reader a file needs.

use std::{
    fs::File,
    io::{Read, stdin},
    path::Path,
    sync::LazyLock,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex::Regex;

use super::{Document, docx, html, markdown, pdf, plain, records};
use crate::files::{decoded, extension, unpacked, unpacked_name};

const MAX_DOCUMENT_BYTES: u64 = 128 << 20;
/// Enough to tell a form by, and to reach tar's mark.
pub const OPENING_BYTES: u64 = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Plain,
    Markdown,
    Html,
    Pdf,
    Docx,
}

impl Form {
    pub fn named(path: &Path) -> Option<Self> {
        Some(match extension(&unpacked_name(path)).as_str() {
            "txt" | "text" | "rst" => Self::Plain,
            "md" | "markdown" => Self::Markdown,
            "html" | "htm" | "xhtml" => Self::Html,
            "pdf" => Self::Pdf,
            "docx" => Self::Docx,
            _ => return None,
        })
    }
}

/// A file's first words, in lower case.
pub fn start_of(opening: &[u8]) -> String {
    String::from_utf8_lossy(opening).trim_start_matches(['\u{feff}', ' ', '\r', '\n']).to_lowercase()
}

pub fn is_html(start: &str) -> bool {
    start.starts_with("<!doctype html") || start.starts_with("<html")
}

/// A document's bytes, unless there are too many to hold.
pub fn read_whole(path: &Path, source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_DOCUMENT_BYTES + 1).read_to_end(&mut bytes).with_context(|| path.display().to_string())?;
    ensure!(bytes.len() as u64 <= MAX_DOCUMENT_BYTES, "{}: a document may have 128 MiB at most", path.display());
    Ok(bytes)
}

impl Document {
    /// Any document, JSON or table that the user names. "-" is stdin.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = if crate::files::is_standard_stream(path) {
            read_whole(path, stdin())?
        } else {
            let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
            read_whole(path, unpacked(path, file))?
        };
        let (name, start) = (path.display(), start_of(&bytes[..bytes.len().min(OPENING_BYTES as usize)]));
        match (extension(&unpacked_name(path)).as_str(), Form::named(path)) {
            _ if start.starts_with("%pdf-") => Self::parse(path, Form::Pdf, &bytes),
            (_, Some(form)) => Self::parse(path, form, &bytes),
            ("doc" | "odt" | "rtf" | "pptx", _) => bail!("{name}: save it as .docx, PDF or text first"),
            ("xlsx" | "xls" | "ods", _) => bail!("{name}: save it as CSV first"),
            ("csv" | "tsv", _) => records::table(&text_of(path, &bytes)?).with_context(|| name.to_string()),
            (extension, _) if ["json", "jsonl", "ndjson"].contains(&extension) || start.starts_with('{') => {
                records::json(&text_of(path, &bytes)?).with_context(|| name.to_string())
            }
            _ => Self::parse(path, if is_html(&start) { Form::Html } else { Form::Plain }, &bytes),
        }
    }

    pub fn parse(path: &Path, form: Form, bytes: &[u8]) -> Result<Self> {
        let name = || path.display().to_string();
        let mut document = match form {
            Form::Plain => Self::of_text(text_of(path, bytes)?),
            Form::Markdown => {
                let file_text = text_of(path, bytes)?;
                let document = markdown::document(&file_text);
                Self { file_text, ..document }
            }
            Form::Html => html::document(&text_of(path, bytes)?),
            Form::Pdf => pdf::document(bytes).with_context(name)?,
            Form::Docx => docx::document(bytes).with_context(name)?,
        };
        document.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", name()));
        Ok(document)
    }

    /// Plain text, unless it has Markdown's marks, as a chat model's answer has whatever its file is called.
    pub fn of_text(file_text: String) -> Self {
        static MARKS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^#{1,6} \S|^```|^\|? ?:?-+:? ?\||\*\*\w[^*\n]*\*\*|\w\]\(http").unwrap());
        let read = if MARKS.is_match(&file_text) { markdown::document } else { plain::document };
        let document = read(&file_text);
        Self { file_text, ..document }
    }
}

/// With as many characters as the file has after its byte-order mark, so that offsets hold.
fn text_of(path: &Path, bytes: &[u8]) -> Result<String> {
    let bytes = read_whole(path, decoded(bytes))?;
    let is_binary = |byte: &u8| matches!(byte, 0..=6 | 0x0e..=0x19);
    ensure!(!bytes.iter().any(is_binary), "{}: it is binary, not text (or UTF-16 with no mark)", path.display());
    let text = String::from_utf8(bytes).map_err(|error| {
        let sound = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + sound.iter().filter(|byte| **byte == b'\n').count();
        anyhow!("{}:{line}: the line is not UTF-8: save the file as UTF-8", path.display())
    })?;
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}
