use std::path::PathBuf;

use anyhow::Result;

use super::models::ModelArgs;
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
    #[arg(long, value_enum)]
    theme: Option<ThemeName>,
    /// Leave the mouse to the terminal
    #[arg(long)]
    no_mouse: bool,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> Result<()> {
    let home = Home::find()?;
    let claims = args.claims.as_deref().map(read_labelled).transpose()?.unwrap_or_default();
    let claims = claims.into_iter().map(|(claim, gold)| tui::Claim {
        id: claim.id.to_string(),
        text: claim.query.claim,
        label: gold.label,
        evidence: gold.evidence,
    });
    let (requests, replies) = worker::spawn(Library::new(&home), args.models.backend()?, args.models.threads())?;
    let options = tui::Options {
        home: home.0,
        corpus: args.corpus,
        checkpoint: args.models.checkpoint,
        theme: args.theme,
        no_mouse: args.no_mouse,
        claims: claims.collect(),
        workbench: None,
    };
    tui::run(options, requests, replies)
}
