//! Takes a file apart, through any archives and compression, into documents and records. Nothing is unpacked to disk.

use std::{
    fs::File,
    io::{Cursor, Read},
    path::{Component, Path},
};

use anyhow::{Context, Result, bail};

use super::{pieces::Piece, records};
use crate::{
    documents::{Form, OPENING_BYTES, is_html, read_whole, start_of},
    files::{
        Lines, extension,
        records::{binary_records, is_binary_table, records},
        unpacked, unpacked_name,
    },
};

/// Where the pieces go.
pub trait Sink {
    fn take(&mut self, piece: Piece) -> Result<()>;
    /// How many pieces it has taken.
    fn count(&self) -> usize;
    fn skip(&mut self, reason: String);
}

/// Runs `read`. If it fails before it has given a piece, the file is skipped; later, a part would pass for the whole.
pub fn or_skip<S: Sink>(sink: &mut S, read: impl FnOnce(&mut S) -> Result<()>) -> Result<()> {
    let before = sink.count();
    match read(sink) {
        Err(fault) if sink.count() == before => sink.skip(format!("{fault:#}")),
        other => other?,
    }
    Ok(())
}

/// `name` is what the file is called in messages and hits. One that the user named is read whatever its extension.
pub fn read_file(path: &Path, name: &Path, is_named: bool, sink: &mut impl Sink) -> Result<()> {
    let place = || name.display().to_string();
    let file = File::open(path).with_context(place)?;
    if is_binary_table(name) {
        let mut rows = binary_records(path, name, records::SCHEMA)?;
        return rows.try_for_each(|row| sink.take(Piece::Record(name.to_owned(), row?)));
    }
    if extension(name) != "zip" {
        return read_stream(name, file, is_named, true, sink);
    }
    let mut archive = zip::ZipArchive::new(file).with_context(|| format!("{}: it is not a whole zip", place()))?;
    for index in 0..archive.len() {
        let member = archive.by_index(index).with_context(place)?;
        if member.is_file() {
            read_member(name, &member.mangled_name(), member, sink)?;
        }
    }
    Ok(())
}

fn read_member(archive: &Path, member: &Path, mut bytes: impl Read, sink: &mut impl Sink) -> Result<()> {
    let parts = || member.components().filter(|part| matches!(part, Component::Normal(_)));
    // FEVER's own zip has macOS's hidden "._wiki-001.jsonl" beside each file.
    if parts().any(|part| part.as_os_str().as_encoded_bytes().starts_with(b".")) {
        return Ok(());
    }
    let name = parts().fold(archive.to_owned(), |name, part| name.join(part));
    or_skip(sink, |sink| read_stream(&name, &mut bytes as &mut dyn Read, false, false, sink))
}

fn read_stream(name: &Path, bytes: impl Read, is_named: bool, may_nest: bool, sink: &mut impl Sink) -> Result<()> {
    let place = name.display().to_string();
    let (mut bytes, mut opening) = (unpacked(name, bytes), Vec::new());
    bytes.by_ref().take(OPENING_BYTES).read_to_end(&mut opening).context(place.clone())?;
    let kind = Kind::of(name, &opening, is_named).context(place.clone())?;
    let bytes = Cursor::new(opening).chain(bytes);
    let lines = match kind {
        Kind::Document(form) => return sink.take(Piece::Document(name.to_owned(), form, read_whole(name, bytes)?)),
        Kind::Tar if !may_nest => bail!("{place}: it is an archive within an archive"),
        Kind::Tar => {
            for member in tar::Archive::new(bytes).entries().context(place.clone())? {
                let member = member.context(place.clone())?;
                if member.header().entry_type().is_file() {
                    let path = member.path()?.into_owned();
                    read_member(name, &path, member, sink)?;
                }
            }
            return Ok(());
        }
        Kind::Records => records(name, Lines::new(place, bytes), records::SCHEMA)?,
        Kind::Extracted => records::extracted(name, Lines::new(place, bytes)),
    };
    lines.into_iter().try_for_each(|line| sink.take(Piece::Record(name.to_owned(), line?)))
}

enum Kind {
    Document(Form),
    Records,
    /// WikiExtractor's own form.
    Extracted,
    Tar,
}

impl Kind {
    /// WikiExtractor's files, and many web addresses, have no extension, so their opening decides.
    fn of(name: &Path, opening: &[u8], is_named: bool) -> Result<Self> {
        let start = start_of(opening);
        let extension = extension(&unpacked_name(name));
        Ok(match (extension.as_str(), Form::named(name)) {
            _ if start.starts_with("<doc id=") => Self::Extracted,
            (_, Some(form)) => Self::Document(form),
            ("tar", _) => Self::Tar,
            ("jsonl" | "ndjson" | "json" | "csv" | "tsv", _) => Self::Records,
            ("doc" | "odt" | "rtf" | "pptx", _) => bail!("save it as .docx, PDF or text first"),
            ("xlsx" | "parquet", _) => bail!("unpack it first"),
            ("xls" | "ods", _) => bail!("save it as .xlsx or CSV first"),
            _ if start.starts_with("pk\u{3}") => {
                bail!("only a file whose name ends in .zip is unpacked, and not from within another")
            }
            _ if !is_named && !extension.is_empty() => bail!("hopscope does not read .{extension} files"),
            _ if start.starts_with('{') => Self::Records,
            _ if start.starts_with("%pdf") => Self::Document(Form::Pdf),
            _ if is_html(&start) => Self::Document(Form::Html),
            _ => Self::Document(Form::Plain),
        })
    }
}
