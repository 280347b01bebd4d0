use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::screen::{ScreenArgs, corpus_of};
use crate::{session::Session, tui};

/// Play a session as a talk. With none, a two-minute tour that needs no model
#[derive(clap::Args)]
#[command(
    after_help = "Space or a clicker steps, z zooms, ctrl-n takes a claim from the audience, and Esc comes back.\n\n\
    Example:\n  hopscope demo talk.json --autoplay"
)]
pub struct Args {
    session: Option<PathBuf>,
    /// Step unaided, in a loop
    #[arg(long)]
    autoplay: bool,
    #[command(flatten)]
    screen: ScreenArgs,
}

pub fn run(args: Args) -> Result<()> {
    let session = args.session.as_deref().map_or_else(Session::tour, Session::read)?;
    ensure!(!session.records.is_empty(), "the session holds no trace");
    let recorded = corpus_of(&session);
    args.screen.open(tui::Options { session, talk: true, autoplay: args.autoplay, ..tui::Options::default() }, recorded)
}
