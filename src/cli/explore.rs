use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{
    answer::read_answer,
    screen::{ScreenArgs, corpus_of},
};
use crate::{
    analysis::dataset::{Dataset, Mapping},
    home::Home,
    session::Store,
    tui,
};

#[derive(clap::Args)]
pub struct Args {
    /// A session to reopen, or a trace from `check --json`
    #[arg(value_parser = existing)]
    session: Option<PathBuf>,
    /// Reopen the session that saved itself last
    #[arg(long, conflicts_with = "session")]
    resume: bool,
    /// A data set's claims to pick from, with their gold labels and evidence
    #[arg(long, value_name = "FILE")]
    claims: Option<PathBuf>,
    /// Open this answer or draft, and check each of its sentences
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    mapping: Mapping,
    #[command(flatten)]
    screen: ScreenArgs,
}

fn existing(name: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(name)).filter(|path| path.exists()).ok_or("there is no such file, and no such command")
}

pub fn run(args: Args) -> Result<()> {
    let folder = Home::find()?.sessions();
    let latest = || Store::latest(&folder).with_context(|| format!("there is no session in {}", folder.display()));
    let path = if args.resume { Some(latest()?) } else { args.session };
    let (session, store) = path.map(|path| Store::open(&path, folder)).transpose()?.unzip();
    let dataset = args.claims.map(|path| Dataset::open(&path, &args.mapping)).transpose()?;
    dataset.iter().try_for_each(|dataset| args.screen.admit(dataset, session.is_some()))?;
    let claims = dataset.map(Dataset::labelled).transpose()?.unwrap_or_default();
    let claims = claims.into_iter().map(|(claim, gold)| {
        let (id, text) = (claim.id.to_string(), claim.query.claim.clone());
        (tui::Claim { id, text, label: gold.label, two_way: gold.two_way, evidence: gold.evidence }, claim.query)
    });
    let (recorded, session) = (session.as_ref().and_then(corpus_of), session.unwrap_or_default());
    let units = args.file.map(|path| read_answer(&path, tui::MAX_SENTENCES)).transpose()?.unwrap_or_default();
    let answer = units.into_iter().map(|unit| unit.statement).collect();
    args.screen
        .open(tui::Options { claims: claims.collect(), answer, session, store, ..tui::Options::default() }, recorded)
}
