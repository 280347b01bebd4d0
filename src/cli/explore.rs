use std::path::PathBuf;

use anyhow::Result;

use super::{models::ModelArgs, output::note};
use crate::{
    analysis::claims::read_labelled,
    corpus::{BUILT_IN, Library},
    home::Home,
    pipeline::worker,
    tui::{self, ThemeName},
};

#[derive(clap::Args)]
pub struct Args {
    /// The corpus to retrieve evidence from
    #[arg(long, value_name = "NAME", default_value = BUILT_IN)]
    corpus: String,
    /// FEVER's claim lines to pick from, with their gold labels and evidence
    #[arg(long, value_name = "FILE")]
    claims: Option<PathBuf>,
    /// [default: the config file's, or the one that suits the terminal]
    #[arg(long, value_enum, ignore_case = true)]
    theme: Option<ThemeName>,
    /// Leave the mouse to the terminal
    #[arg(long)]
    no_mouse: bool,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> Result<()> {
    let home = Home::find()?;
    // A misspelt name is better told in the shell than on a screen that has nothing to show.
    if args.corpus != BUILT_IN {
        Library::new(&home).open(&args.corpus)?;
    }
    let claims = args.claims.as_deref().map(read_labelled).transpose()?.unwrap_or_default();
    let claims = claims.into_iter().map(|(claim, gold)| {
        let (id, text) = (claim.id.to_string(), claim.query.claim.clone());
        (tui::Claim { id, text, label: gold.label, evidence: gold.evidence }, claim.query)
    });
    let options = tui::Options {
        home: home.0,
        corpus: args.corpus,
        checkpoint: args.models.checkpoint.clone(),
        theme: args.theme,
        no_mouse: args.no_mouse,
        claims: claims.collect(),
        ..tui::Options::default()
    };
    open(options, args.models)
}

/// Runs the screen with a worker behind it, and then ends the process.
pub(super) fn open(options: tui::Options, models: ModelArgs) -> Result<()> {
    let (library, threads) = (Library::new(&Home(options.home.clone())), models.threads());
    let (requests, replies) = worker::spawn(library, move || models.backend(), threads)?;
    let result = tui::run(options, requests, replies).inspect_err(|error| note(format!("error: {error:#}")));
    exit_at_once(result.is_err().into())
}

/// An ordinary exit destroys libtorch's globals, and the worker would crash if it were still using them.
fn exit_at_once(status: i32) -> ! {
    #[expect(unsafe_code)]
    {
        unsafe extern "C" {
            safe fn _exit(status: i32) -> !;
        }
        _exit(status)
    }
}
