use std::{
    io::{IsTerminal, Write, stdout},
    num::NonZero,
    path::PathBuf,
};

use anyhow::{Result, bail, ensure};

use super::output::inert_json;
use crate::{
    export::Format,
    files::{is_same_file, is_standard_stream, write_output},
    session::{Session, Spot, Stop},
    tui::{ThemeName, camera},
};

/// Write a session or a trace in another form
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hopscope export talk.json -o talk.html\n  \
    hopscope export talk.json --trace 2 --at 'round 1 aggregation' -o figure.svg")]
pub struct Args {
    /// A session, or traces from `check --json` or `run --traces`
    file: PathBuf,
    /// [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: the one that the output's name asks for, or text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Only this trace of the session, counted from 1 [default: all; in a picture, where the session stands]
    #[arg(long, value_name = "N")]
    trace: Option<NonZero<usize>>,
    /// The step that a picture shows, such as phrases or 'round 2 fission'
    #[arg(long, value_name = "STEP")]
    at: Option<Spot>,
    /// The screen's size, in screen, html and cast [default: 120x44]
    #[arg(long, value_name = "COLUMNSxROWS", value_parser = size)]
    size: Option<(u16, u16)>,
    #[arg(long, value_enum, ignore_case = true, default_value = "dark")]
    theme: ThemeName,
}

fn size(text: &str) -> Result<(u16, u16), &'static str> {
    let size = text.split_once(['x', 'X', '×']).and_then(|(columns, rows)| columns.parse().ok().zip(rows.parse().ok()));
    size.filter(|size| matches!(size, (40..=400, 12..=200))).ok_or("give a size from 40x12 to 400x200")
}

pub fn run(mut args: Args) -> Result<()> {
    args.output.take_if(|path| is_standard_stream(path));
    let format = args.format.map_or_else(|| args.output.as_deref().map_or(Ok(Format::Text), Format::of_file), Ok)?;
    ensure!(
        args.output.iter().all(|output| !is_same_file(output, &args.file)),
        "the output would replace the file that is read"
    );
    let mut session = Session::read(&args.file)?;
    if let Some(number) = args.trace.map(NonZero::get) {
        ensure!(number <= session.records.len(), "{} has {} traces", args.file.display(), session.records.len());
        let position = Stop { record: 0, ..session.position };
        session = Session { records: vec![session.records.swap_remove(number - 1)], position, ..Session::default() };
    }
    if let Some(spot) = args.at {
        let Stop { record, .. } = session.position;
        let has_it = record < session.records.len() && session.steps(record).contains(&Stop { record, spot });
        ensure!(has_it, "that trace has no step \"{spot}\"");
        session.position.spot = spot;
    }
    let bytes = camera::export(&session, format, args.theme, args.size.unwrap_or(camera::USUAL_SIZE))?;
    match args.output {
        Some(path) => write_output(&path, &bytes),
        None if format == Format::Pdf && stdout().is_terminal() => {
            bail!("a PDF is no text: name a file for it with -o")
        }
        None if format == Format::Json => {
            Ok(stdout().write_all(inert_json(str::from_utf8(&bytes)?.trim_end()).as_bytes())?)
        }
        None => Ok(stdout().write_all(&bytes)?),
    }
}
